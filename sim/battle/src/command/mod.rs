//! Orders for units, and who gives them: players, the scenario and computer players.

mod assign;
pub(crate) mod carry_out_orders;
pub(crate) mod commander;
pub(crate) mod controller;
pub(crate) mod give_timed_orders;
pub(crate) mod picked;
pub(crate) mod regiments;
pub(crate) mod respond;
mod run_length;
pub(crate) mod selector;
mod unit_settings;

use throng_ecs::World;

use crate::state::Regiments;

pub(crate) fn install(world: &mut World) {
    world.insert_resource(carry_out_orders::OrderedSpawns::default());
    world.insert_resource(Regiments::default());
    world.insert_resource(controller::ControllerStates::default());
}
