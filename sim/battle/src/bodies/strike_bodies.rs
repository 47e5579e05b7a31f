//! Flies the projectiles among bodies, and strains or pushes what they hit.

use throng_ecs::{Commands, World};
use throng_math::Vec3;
use throng_physics::{CollisionWorld, Filter};

use super::impact::strike;
use super::{LOOSE, PIECES};
use crate::combat::fly_projectiles::{BodyHit, fly_among};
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
        if let Some(impact) = &roster.projectiles[projectile.type_index()].1.impact {
            strike(world, impact, body_hit.body, body_hit.shape, projectile.velocity);
        }
    }
}
