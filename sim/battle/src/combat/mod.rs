//! From seeing an enemy to its death.
//!
//! `find_targets` picks a target. `attack` and `use_abilities` queue a blow or a projectile, whose blows
//! `fly_projectiles` queues. `apply_damage` and `afflict` take health. They and `expire` list the casualties, which
//! `bury` removes. Hits, abilities and `spread_auras` queue effects, which `apply_effects` gives in the next tick.

pub(crate) mod afflict;
mod aiming;
pub(crate) mod apply_damage;
pub(crate) mod apply_effects;
pub(crate) mod attack;
pub(crate) mod bury;
mod chase;
pub(crate) mod collect_loot;
pub(crate) mod expire;
pub(crate) mod find_targets;
pub(crate) mod fly_projectiles;
mod health;
pub(crate) mod restore_health;
pub(crate) mod rouse;
pub(crate) mod spread_auras;
pub(crate) mod sum_up_activities;
pub(crate) mod tally_shots;
pub(crate) mod use_abilities;

use throng_ecs::World;

use crate::state::{Afflictions, Blows, Casualties, Effects, Hits};

pub(crate) fn install(world: &mut World) {
    world.insert_resource(Afflictions::default());
    world.insert_resource(Blows::default());
    world.insert_resource(Casualties::default());
    world.insert_resource(Effects::default());
    world.insert_resource(Hits::default());
    world.insert_resource(tally_shots::Incoming::default());
}
