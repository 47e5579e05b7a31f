//! A moving body hurts and pushes the units in its way, by the momentum that it gives them.

use throng_ecs::{Commands, World};
use throng_math::Vec3;
use throng_physics::{Activity, CollisionWorld, Filter, Forces, Hit, Velocity};

use super::queries::volume;
use super::solids::{Part, by_body, parts};
use super::{LOOSE, PIECES};
use crate::map::Battlefield;
use crate::rules::{Damage, Physics};
use crate::state::Hits;

pub(crate) fn run(world: &World, _: &mut Commands) {
    if !is_astir(world) {
        return;
    }
    let field = Battlefield::of(world);
    let rules = field.roster.rules.physics.unwrap_or_default();
    let parts = parts(world, |it| it.is_dynamic && !it.is_asleep);
    let mut shapes = None;
    for (own, mass) in by_body(&parts) {
        // What the body has lost to the units before this one.
        let mut recoil = Vec3::ZERO;
        for (index, part) in in_the_way(own, &field, &rules) {
            let shapes = shapes.get_or_insert_with(|| CollisionWorld::of(world));
            let Some(touch) = touch(part, index, shapes, &field) else { continue };
            let closing = (part.velocity_at(touch.point) + recoil / mass).dot(touch.normal);
            if closing < rules.resting_speed {
                continue;
            }
            // The two meet without a bounce.
            let unit = field.unit(index).0;
            let inverse_mass = field.roster[unit.kind].gait.inverse_mass;
            let impulse = closing / (inverse_mass + 1.0 / mass);
            let push = touch.normal.truncate() * (impulse * inverse_mass * rules.stagger);
            let damage =
                Damage { knockback: push.length(), ..Damage::normal(impulse * rules.harm) };
            world.resource_mut::<Hits>().strike(None, unit.entity, push, damage);
            recoil -= touch.normal * impulse;
        }
        if recoil != Vec3::ZERO
            && let Some(forces) = world.lookup::<&mut Forces>().get_mut(own[0].body)
        {
            forces.impulse += recoil;
        }
    }
}

/// Whether any body moves. It is all that a scene at rest costs.
fn is_astir(world: &World) -> bool {
    let mut bodies = world.query::<(&Activity, &Velocity)>();
    bodies
        .iter()
        .any(|(&activity, &velocity)| activity == Activity::AWAKE && velocity != Velocity::ZERO)
}

/// The units that a body may reach in this tick, each once and with the first part that may.
fn in_the_way<'p>(
    own: &'p [Part],
    field: &Battlefield<'_>,
    rules: &Physics,
) -> Vec<(usize, &'p Part)> {
    let mut found = Vec::new();
    for part in own.iter().filter(|it| it.velocity.linear.length() >= rules.resting_speed) {
        let step = part.velocity.linear / field.roster.rate();
        let (low, high) = (part.bounds.low, part.bounds.high);
        let (low, high) = (low.min(low + step), high.max(high + step));
        field.grid.space.in_box(low.truncate(), high.truncate(), |index| {
            let is_near = field.unit(index).1.gap_to_box(low, high) == 0.0;
            found.extend(is_near.then_some((index, part)));
        });
    }
    found.sort_by_key(|&(index, _)| index);
    found.dedup_by_key(|&mut (index, _)| index);
    found
}

/// Where a part's body meets a unit in this tick. As the body sees it, the unit is what moves.
fn touch(
    part: &Part,
    index: usize,
    shapes: &CollisionWorld,
    field: &Battlefield<'_>,
) -> Option<Hit> {
    let (volume, pose) = volume(&field.unit(index).1);
    let end = pose.position - part.velocity_at(pose.position) / field.roster.rate();
    let hits = shapes.sweep_all(volume, pose, end, &Filter::objects([PIECES, LOOSE])).ok()?;
    hits.into_iter().find(|hit| hit.entity == part.body)
}
