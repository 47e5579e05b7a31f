//! What an [`Impact`] does to the piece or the loose body that it lands on.

use throng_ecs::{Entity, World};
use throng_math::{Vec3, min};
use throng_physics::destruction::{Cluster, Destructible, DestructionQueue, Effect, assets};
use throng_physics::fields::{Falloff, Field, Ramp};
use throng_physics::{Body, Forces, Motion, Pose, Quat, Velocity};

use super::Loose;
use crate::rules::Impact;
use crate::state::Roster;

/// Lands an impact on one shape of a body. `velocity` is that of what hit it.
pub(super) fn strike(world: &World, impact: &Impact, body: Entity, shape: u32, velocity: Vec3) {
    let (along, speed) = velocity.normalize_and_length();
    if let Some(centre) = centroid(world, body, shape) {
        strain(&mut world.resource_mut(), impact, centre, along);
        if impact.grind > 0.0 && is_rubble(world, body) {
            grind(&mut world.resource_mut(), centre, impact.grind);
        }
    } else if let Some((loose, forces)) = world.lookup::<(&Loose, &mut Forces)>().get_mut(body) {
        // The body cannot fly off faster than what hit it.
        forces.impulse += along * min(impact.impulse, loose.mass * speed);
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

/// Strains and throws the pieces round a point. `along` is a unit vector.
pub(super) fn strain(queue: &mut DestructionQueue, impact: &Impact, centre: Vec3, along: Vec3) {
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

/// Whether a body is free to move, and at rest.
pub(super) fn is_rubble(world: &World, body: Entity) -> bool {
    let resting = world.resource::<Roster>().rules.physics.unwrap_or_default().resting_speed;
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
