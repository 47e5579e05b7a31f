//! Flies the projectiles among bodies, and strains or pushes what they hit.

use throng_ecs::{Commands, Entity, World};
use throng_math::{Vec3, min};
use throng_physics::destruction::{Cluster, Destructible, DestructionQueue, Effect, assets};
use throng_physics::fields::{Falloff, Field, Ramp};
use throng_physics::{Body, CollisionWorld, Filter, Forces, Motion, Pose, Quat, Velocity};

use super::{LOOSE, Loose, PIECES};
use crate::combat::fly_projectiles::{BodyHit, fly_among};
use crate::rules::Impact;
use crate::state::{Projectile, Roster};

pub(crate) fn run(world: &World, commands: &mut Commands) {
    if world.query::<&Projectile>().iter().next().is_none() {
        return;
    }
    let shapes = CollisionWorld::of(world);
    let trace = |from: Vec3, to: Vec3| {
        let hit = shapes.trace(from, to, &Filter::objects([PIECES, LOOSE])).ok()??;
        let share = if hit.distance > 0.0 { hit.distance / from.distance(to) } else { 0.0 };
        Some(BodyHit { share, body: hit.entity, shape: hit.shape })
    };
    let roster = world.resource::<Roster>();
    for (projectile, body_hit) in fly_among(world, commands, Some(&trace)) {
        let Some(impact) = roster.projectiles[projectile.type_index()].1.impact else { continue };
        let (along, speed) = projectile.velocity.normalize_and_length();
        if let Some(centre) = centroid(world, body_hit.body, body_hit.shape) {
            strain(&mut world.resource_mut(), &impact, centre, along);
            if impact.grind > 0.0 && is_rubble(world, body_hit.body, &roster) {
                grind(&mut world.resource_mut(), centre, impact.grind);
            }
        } else if let Some((loose, forces)) =
            world.lookup::<(&Loose, &mut Forces)>().get_mut(body_hit.body)
        {
            // The body cannot fly off faster than the projectile came.
            forces.impulse += along * min(impact.impulse, loose.mass * speed);
        }
    }
}

/// The centroid of a body's shape, if the shape is a piece. Fields are sampled there, so a field with that centre
/// strains even a large piece in full.
fn centroid(world: &World, body: Entity, shape: u32) -> Option<Vec3> {
    let instance = world.get::<Cluster>(body).ok()?.instance();
    let asset = world.get::<Destructible>(instance).ok()?.asset();
    let (_, collection) = assets(world).into_iter().find(|(id, _)| *id == asset)?;
    let (_, leaf) = collection.leaves().nth(shape as usize)?;
    Some(world.get::<Pose>(body).ok()?.transform(leaf.centroid()))
}

fn strain(queue: &mut DestructionQueue, impact: &Impact, centre: Vec3, along: Vec3) {
    let fading =
        |peak| Field::radial_falloff(centre, impact.radius, Ramp::new(Falloff::Linear, peak));
    let effects = [
        Some(Effect::ExternalStrain(fading(impact.impulse))),
        (impact.wear > 0.0).then(|| Effect::InternalStrain(fading(impact.impulse * impact.wear))),
        (impact.scatter > 0.0)
            .then(|| Effect::LinearVelocity(Field::uniform(along) * fading(impact.scatter))),
    ];
    // Past the queue's limit, the rest of a tick's strikes do nothing.
    effects.into_iter().flatten().for_each(|effect| _ = queue.apply(effect));
}

fn is_rubble(world: &World, body: Entity, roster: &Roster) -> bool {
    let resting = roster.rules.physics.unwrap_or_default().resting_speed;
    world.get::<Body>(body).is_ok_and(|it| it.motion == Motion::DYNAMIC)
        && world.get::<Velocity>(body).is_ok_and(|it| it.linear.length() < resting)
}

/// Removes rubble near a point. No shot could reach what lies under a heap, so that is removed too.
fn grind(queue: &mut DestructionQueue, centre: Vec3, reach: f32) {
    const DEPTH: f32 = 100.0;
    let (middle, half) = (centre - Vec3::Z * DEPTH, Vec3::new(reach, reach, DEPTH + reach));
    let column = Field::box_falloff(middle, Quat::IDENTITY, half, Ramp::new(Falloff::None, 1.0));
    _ = queue.apply(Effect::Kill(column));
}
