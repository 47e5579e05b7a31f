//! A moving body hurts and pushes the units in its way, by the momentum that it gives them.

use throng_ecs::{Commands, World};
use throng_math::Vec3;
use throng_physics::{CollisionWorld, Filter, Forces, Hit};

use super::pieces::{Piece, by_body, is_any_moving, pieces};
use super::queries::volume;
use super::{LOOSE, PIECES};
use crate::map::Battlefield;
use crate::rules::{Damage, Physics};
use crate::state::Hits;

pub(crate) fn run(world: &World, _: &mut Commands) {
    if !is_any_moving(world) {
        return;
    }
    let battlefield = Battlefield::of(world);
    let rules = battlefield.roster.rules.physics.unwrap_or_default();
    let pieces = pieces(world, |it| it.is_dynamic && !it.is_asleep);
    let mut shapes = None;
    for (own, mass) in by_body(&pieces) {
        // The momentum that the body has lost to earlier units.
        let mut recoil = Vec3::ZERO;
        for (index, piece) in in_the_way(own, &battlefield, &rules) {
            let shapes = shapes.get_or_insert_with(|| CollisionWorld::of(world));
            let Some(touch) = touch(piece, index, shapes, &battlefield) else { continue };
            let closing = (piece.velocity_at(touch.point) + recoil / mass).dot(touch.normal);
            if closing < rules.resting_speed {
                continue;
            }
            // The two meet without a bounce.
            let unit = battlefield.unit(index).0;
            let inverse_mass = 1.0 / battlefield.rules_of(index).spec.body_mass();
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

/// The units that a body may reach in this tick, each once and with the first piece that may.
fn in_the_way<'p>(
    own: &'p [Piece],
    battlefield: &Battlefield<'_>,
    rules: &Physics,
) -> Vec<(usize, &'p Piece)> {
    let mut found = Vec::new();
    for piece in own.iter().filter(|it| it.velocity.linear.length() >= rules.resting_speed) {
        let step = piece.velocity.linear / battlefield.roster.rate();
        let (low, high) = (piece.bounds.low, piece.bounds.high);
        let (low, high) = (low.min(low + step), high.max(high + step));
        battlefield.space().in_box(low.truncate(), high.truncate(), |index| {
            let is_near = battlefield.unit(index).1.gap_to_box(low, high) == 0.0;
            found.extend(is_near.then_some((index, piece)));
        });
    }
    found.sort_by_key(|&(index, _)| index);
    found.dedup_by_key(|&mut (index, _)| index);
    found
}

/// Where a piece's body meets a unit in this tick. The unit is swept, in the body's frame.
fn touch(
    piece: &Piece,
    index: usize,
    shapes: &CollisionWorld,
    battlefield: &Battlefield<'_>,
) -> Option<Hit> {
    let (volume, pose) = volume(&battlefield.unit(index).1);
    let end = pose.position - piece.velocity_at(pose.position) / battlefield.roster.rate();
    let hits = shapes.sweep_all(volume, pose, end, &Filter::objects([PIECES, LOOSE])).ok()?;
    hits.into_iter().find(|hit| hit.entity == piece.body)
}
