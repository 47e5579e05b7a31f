//! The fragments and resources that more than one *area* (a folder of this crate) uses. No processor is here.
//!
//! The name in a type's `#[channel]` is hashed and saved, as are the names and order of its fields. None of these ever
//! changes, so a stable name can differ from the name of its type.

mod activity;
mod attack;
mod attack_cycle;
mod calendar;
mod capsule;
mod caster;
mod damage;
mod dormancy;
mod effects;
mod elements;
mod events;
mod loot;
mod motion;
pub mod orders;
mod outcome;
pub(crate) mod parts;
mod projectile;
mod regiments;
mod roster;
mod rows;
mod spawns;
mod squads;
mod stagger;
mod statistics;
mod task_outputs;
mod terrain;
mod unit;
mod unit_lookup;
mod unit_report;

use throng_ecs::World;

pub use self::activity::*;
pub use self::attack::*;
pub use self::attack_cycle::*;
pub(crate) use self::calendar::*;
pub(crate) use self::capsule::*;
pub use self::caster::*;
pub use self::damage::*;
pub(crate) use self::dormancy::*;
pub use self::effects::*;
pub use self::elements::*;
pub use self::events::*;
pub use self::loot::*;
pub use self::motion::*;
pub use self::outcome::*;
pub use self::projectile::*;
pub use self::regiments::*;
pub(crate) use self::roster::*;
pub(crate) use self::rows::*;
pub use self::spawns::*;
pub(crate) use self::squads::*;
pub(crate) use self::stagger::*;
pub use self::statistics::*;
pub(crate) use self::task_outputs::*;
pub(crate) use self::terrain::*;
pub use self::unit::*;
pub(crate) use self::unit_lookup::*;
pub use self::unit_report::*;
use crate::rules::{Rules, RulesInForce};

/// Adds the rules, the terrain, and the resources that no one area owns.
pub(crate) fn install(
    world: &mut World,
    rules: Rules,
    terrain: Terrain,
) -> Result<(), UnitTypeError> {
    rules.declare(world).expect("the rules were checked");
    let mut roster = Roster::new(&rules, world)?;
    let modifiers = roster.first_modifiers();
    roster.update_table(&modifiers);
    world.insert_resource(modifiers);
    world.insert_resource(roster);
    world.insert_resource(RulesInForce(rules));
    world.insert_resource(terrain);
    world.insert_resource(Events::default());
    world.insert_resource(Statistics::default());
    world.insert_resource(TaskOutputs::default());
    Ok(())
}
