//! Puts the crate's modules together: the resources that each installs, and the whole tick in order.

use throng_crowd::Simd;
use throng_ecs::{Commands, Processor, World};
use throng_sim::{FloatMode, Runner, Stage};

use crate::combat::{
    afflict, apply_damage, apply_effects, attack, bury, collect_loot, expire, find_targets,
    fly_projectiles, restore_health, rouse, spread_auras, sum_up_activities, tally_shots,
    use_abilities,
};
use crate::command::commander::Commander;
use crate::command::regiments::{close_ranks, lead_regiments, weigh_morale};
use crate::command::{carry_out_orders, controller, give_timed_orders, respond};
use crate::map::{build_grid, crowding, lift_fog, place_obstacles, sort_rows};
use crate::movement::{
    fall, find_footing, gauge_crowds, keep_posts, knock_back, march, move_units, pitch_camps,
    refresh_routes, track_progress,
};
use crate::rules::Rules;
use crate::spawning::{change_types, send_waves, spawn};
use crate::state::{Events, Modifiers, Roster, Terrain, UnitTypeError};
use crate::victory::judge;
use crate::{combat, command, dormancy, map, movement, spawning, state, victory};

/// Controllers run before this processor, and a game's own orders after it.
pub(crate) const CARRY_OUT_ORDERS: &str = "carry_out_orders";
/// In a battle with scripts, controllers run before this processor, so that the scripts see their orders.
pub(crate) const SCRIPT_ORDERS: &str = "script_orders";
/// A game's own orders are carried out just before this.
pub(crate) const SEND_WAVES: &str = "send_waves";

/// With fewer units and projectiles than this, a second thread slows a tick.
const PARALLEL_THRESHOLD: usize = 8192;

/// Gives a world the resources of a battle that has not begun.
pub(crate) fn install(
    world: &mut World,
    rules: Rules,
    terrain: Terrain,
    simd: Simd,
) -> Result<(), UnitTypeError> {
    state::install(world, rules, terrain)?;
    map::install(world, simd);
    spawning::install(world);
    movement::install(world);
    combat::install(world);
    command::install(world);
    #[cfg(feature = "physics")]
    crate::bodies::install(world);
    victory::install(world);
    world.on_restore(after_restore);
    Ok(())
}

/// Brings what is not saved up to date with the state. Anything else that is not saved is rebuilt in each tick.
fn after_restore(world: &World) {
    let _mode = FloatMode::standard();
    world.resource_mut::<Roster>().update_table(&world.resource::<Modifiers>());
    place_obstacles::update_ground(world);
    crowding::apply(world);
    #[cfg(feature = "script")]
    crate::scripting::drop_folders(world);
}

/// A runner with the processors that the world's rules need.
pub(crate) fn runner(world: World) -> Runner {
    let rate = world.resource::<Roster>().rules.tick_rate;
    let mut runner = Runner::new(world, rate);
    runner.set_parallel_threshold(PARALLEL_THRESHOLD);
    for (stage, processor) in processors() {
        runner.schedule_mut().push(stage, processor).expect("the stage list is valid");
    }
    #[cfg(feature = "physics")]
    if runner.world().resource::<Roster>().rules.has_bodies() {
        add_bodies(runner.schedule_mut()).expect("the stage list is valid");
    }
    #[cfg(feature = "script")]
    if runner.world().resource::<Roster>().rules.is_scripted() {
        let reviews_hits = crate::scripting::script_hits::is_needed(runner.world());
        add_scripts(runner.schedule_mut(), reviews_hits).expect("the stage list is valid");
    }
    runner
}

/// The tick of every battle. Games insert their own processors by these names, so a name never changes.
fn processors() -> Vec<(Stage, Processor)> {
    vec![
        (Stage::Orders, Processor::new("clear_events", clear_events)),
        (Stage::Orders, Processor::new("forget_grid", build_grid::forget)),
        (Stage::Orders, Processor::new("place_obstacles", place_obstacles::run)),
        (Stage::Orders, Processor::new("give_timed_orders", give_timed_orders::run)),
        (Stage::Orders, controller::processor::<Commander>()),
        (Stage::Orders, Processor::new(CARRY_OUT_ORDERS, carry_out_orders::run)),
        (Stage::Orders, Processor::new(SEND_WAVES, send_waves::run)),
        (Stage::Orders, Processor::new("spawn_troops", spawn::before_grid)),
        (Stage::Grid, Processor::new("apply_effects", apply_effects::run)),
        (Stage::Grid, Processor::new("build_grid", build_grid::run)),
        (Stage::Grid, Processor::new("lift_fog", lift_fog::run)),
        (Stage::Grid, Processor::new("weigh_morale", weigh_morale::run)),
        (Stage::Grid, Processor::new("refresh_routes", refresh_routes::run)),
        (Stage::Grid, Processor::new("gauge_crowds", gauge_crowds::run)),
        (Stage::Grid, Processor::new("lead_regiments", lead_regiments::run)),
        (Stage::Sense, Processor::new("rouse", rouse::run)),
        (Stage::Sense, Processor::new("tally_shots", tally_shots::run)),
        (Stage::Sense, Processor::new("find_targets", find_targets::new())),
        (Stage::Behaviour, Processor::new("spread_auras", spread_auras::run)),
        (Stage::Behaviour, Processor::new("use_abilities", use_abilities::run)),
        (Stage::Behaviour, Processor::new("attack", attack::run)),
        (Stage::Behaviour, Processor::new("keep_posts", keep_posts::run)),
        (Stage::Behaviour, Processor::new("march", march::run)),
        (Stage::Behaviour, Processor::new("spawn_shots", spawn::after_grid)),
        (Stage::Projectile, Processor::new("fly_projectiles", fly_projectiles::run)),
        (Stage::Damage, Processor::new("apply_damage", apply_damage::run)),
        (Stage::Damage, Processor::new("afflict", afflict::run)),
        (Stage::Damage, Processor::new("restore_health", restore_health::run)),
        (Stage::Damage, Processor::new("respond", respond::run)),
        (Stage::Damage, Processor::new("expire", expire::run)),
        (Stage::Damage, Processor::new("bury", bury::run)),
        (Stage::Damage, Processor::new("close_ranks", close_ranks::run)),
        (Stage::Damage, Processor::new("collect_loot", collect_loot::run)),
        (Stage::Move, Processor::new("knock_back", knock_back::run)),
        (Stage::Move, Processor::new("find_footing", find_footing::run)),
        (Stage::Move, Processor::new("move_units", move_units::new())),
        (Stage::Move, Processor::new("fall", fall::run)),
        (Stage::PostSim, Processor::new("track_progress", track_progress::run)),
        (Stage::PostSim, Processor::new("pitch_camps", pitch_camps::run)),
        (Stage::PostSim, Processor::new("note_routes", refresh_routes::note_use)),
        (Stage::PostSim, Processor::new("spawn_remains", spawn::after_grid)),
        (Stage::PostSim, Processor::new("update_dormancy", dormancy::run)),
        (Stage::PostSim, Processor::new("change_types", change_types::run)),
        (Stage::PostSim, Processor::new("sum_up_activities", sum_up_activities::run)),
        (Stage::PostSim, Processor::new("judge", judge::run)),
        (Stage::PostSim, Processor::new("sort_rows", sort_rows::run)),
    ]
}

fn clear_events(world: &World, _: &mut Commands) {
    world.resource_mut::<Events>().0.clear();
}

/// The further processors of a battle with bodies.
#[cfg(feature = "physics")]
fn add_bodies(schedule: &mut throng_sim::Schedule) -> Result<(), throng_sim::ScheduleError> {
    use crate::bodies::{
        block_ways, crush_units, land_blows, place_targets, place_walls, send_fields,
        settle_bodies, strike_bodies,
    };

    schedule.replace("fly_projectiles", Processor::new("fly_projectiles", strike_bodies::run))?;
    schedule.insert_before("apply_damage", Processor::new("crush_units", crush_units::run))?;
    schedule.push(Stage::Damage, Processor::new("land_blows", land_blows::run))?;
    schedule.push(Stage::Damage, Processor::new("send_fields", send_fields::run))?;
    schedule.push(Stage::Damage, throng_physics::destruction::break_collections())?;
    schedule.push(Stage::Damage, Processor::new("place_walls", place_walls::run))?;
    schedule.push(Stage::Move, throng_physics::step_bodies())?;
    schedule.insert_before("judge", Processor::new("settle_bodies", settle_bodies::run))?;
    schedule.insert_before("judge", Processor::new("place_targets", place_targets::run))?;
    schedule.insert_before("judge", Processor::new("block_ways", block_ways::run))
}

/// The further processors of a battle with scripts.
#[cfg(feature = "script")]
fn add_scripts(
    schedule: &mut throng_sim::Schedule,
    reviews_hits: bool,
) -> Result<(), throng_sim::ScheduleError> {
    use crate::scripting::{script_events, script_hits, script_orders};

    if reviews_hits {
        schedule.replace("apply_damage", Processor::new("apply_damage", script_hits::run))?;
    }
    schedule.insert_before(CARRY_OUT_ORDERS, Processor::new(SCRIPT_ORDERS, script_orders::run))?;
    schedule.insert_before("spawn_remains", Processor::new("script_events", script_events::run))
}
