//! The battle's tick, in order.

use throng_ecs::Processor;
use throng_sim::Stage;

use crate::commander::Commander;
use crate::processors::{
    afflict, apply_damage, attack, build_grid, bury, carry_out_orders, collect_loot, expire, fall,
    find_targets, fly_projectiles, give_timed_orders, judge, knock_back, lift_fog, march,
    move_units, pitch_camps, place_obstacles, refresh_routes, rouse, send_waves, sort_rows, spawn,
    track_progress,
};
use crate::{controller, events};

/// Controllers run before this processor, and a game's own orders after it.
pub(crate) const CARRY_OUT_ORDERS: &str = "carry_out_orders";
/// In a battle with scripts they run before this one, so that the scripts hear their orders.
pub(crate) const SCRIPT_ORDERS: &str = "script_orders";
/// A game's own orders are carried out just before this.
pub(crate) const SEND_WAVES: &str = "send_waves";

pub(crate) fn stages() -> Vec<(Stage, Processor)> {
    vec![
        (Stage::Orders, Processor::new("clear_events", events::clear)),
        (Stage::Orders, Processor::new("forget_grid", build_grid::forget)),
        (Stage::Orders, Processor::new("place_obstacles", place_obstacles::run)),
        (Stage::Orders, Processor::new("give_timed_orders", give_timed_orders::run)),
        (Stage::Orders, controller::processor::<Commander>()),
        (Stage::Orders, Processor::new(CARRY_OUT_ORDERS, carry_out_orders::run)),
        (Stage::Orders, Processor::new(SEND_WAVES, send_waves::run)),
        (Stage::Orders, Processor::new("spawn_troops", spawn::before_grid)),
        (Stage::Grid, Processor::new("build_grid", build_grid::run)),
        (Stage::Grid, Processor::new("lift_fog", lift_fog::run)),
        (Stage::Grid, Processor::new("refresh_routes", refresh_routes::run)),
        (Stage::Sense, Processor::new("rouse", rouse::run)),
        (Stage::Sense, Processor::new("find_targets", find_targets::run)),
        (Stage::Behaviour, Processor::new("attack", attack::run)),
        (Stage::Behaviour, Processor::new("march", march::run)),
        (Stage::Behaviour, Processor::new("spawn_shots", spawn::after_grid)),
        (Stage::Projectile, Processor::new("fly_projectiles", fly_projectiles::run)),
        (Stage::Damage, Processor::new("apply_damage", apply_damage::run)),
        (Stage::Damage, Processor::new("afflict", afflict::run)),
        (Stage::Damage, Processor::new("expire", expire::run)),
        (Stage::Damage, Processor::new("bury", bury::run)),
        (Stage::Damage, Processor::new("collect_loot", collect_loot::run)),
        (Stage::Move, Processor::new("knock_back", knock_back::run)),
        (Stage::Move, Processor::new("move_units", move_units::new())),
        (Stage::Move, Processor::new("fall", fall::run)),
        (Stage::PostSim, Processor::new("track_progress", track_progress::run)),
        (Stage::PostSim, Processor::new("pitch_camps", pitch_camps::run)),
        (Stage::PostSim, Processor::new("note_routes", refresh_routes::note_use)),
        (Stage::PostSim, Processor::new("spawn_remains", spawn::after_grid)),
        (Stage::PostSim, Processor::new("judge", judge::run)),
        (Stage::PostSim, Processor::new("sort_rows", sort_rows::run)),
    ]
}

/// What a battle with bodies has besides. No other pays for these.
#[cfg(feature = "physics")]
pub(crate) fn add_bodies(
    schedule: &mut throng_sim::Schedule,
) -> Result<(), throng_sim::ScheduleError> {
    use crate::bodies::{block_ways, crush_units, send_fields, settle_bodies, strike_bodies};

    schedule.replace("fly_projectiles", Processor::new("fly_projectiles", strike_bodies::run))?;
    schedule.insert_before("apply_damage", Processor::new("crush_units", crush_units::run))?;
    schedule.push(Stage::Damage, Processor::new("send_fields", send_fields::run))?;
    schedule.push(Stage::Damage, throng_physics::destruction::break_collections())?;
    schedule.push(Stage::Move, throng_physics::step_bodies())?;
    schedule.insert_before("judge", Processor::new("settle_bodies", settle_bodies::run))?;
    schedule.insert_before("judge", Processor::new("block_ways", block_ways::run))
}

/// What a battle with scripts has besides. No other pays for these.
#[cfg(feature = "script")]
pub(crate) fn add_scripts(
    schedule: &mut throng_sim::Schedule,
) -> Result<(), throng_sim::ScheduleError> {
    use crate::scripts::{script_events, script_orders};

    schedule.insert_before(CARRY_OUT_ORDERS, Processor::new(SCRIPT_ORDERS, script_orders::run))?;
    schedule.insert_before("spawn_remains", Processor::new("script_events", script_events::run))
}
