//! From seeing an enemy to its death.
//!
//! `find_targets` picks a target, and `attack` queues a hit or a projectile, whose hits `fly_projectiles` queues.
//! `apply_damage` and `afflict` take health. They and `expire` list the casualties, which `bury` removes.

pub(crate) mod afflict;
pub(crate) mod apply_damage;
pub(crate) mod attack;
pub(crate) mod bury;
pub(crate) mod collect_loot;
pub(crate) mod expire;
pub(crate) mod find_targets;
pub(crate) mod fly_projectiles;
mod health;
pub(crate) mod rouse;

use throng_ecs::World;

use crate::state::{Afflictions, Casualties, Hits};

pub(crate) fn install(world: &mut World) {
    world.insert_resource(Afflictions::default());
    world.insert_resource(Casualties::default());
    world.insert_resource(Hits::default());
}
