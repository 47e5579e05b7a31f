//! From the arguments to a replay that is ready to be shown.

use std::path::Path;

use throng_battle::{Scenario, Simd, Team};
use throng_frontend::{BattlePlayback, Failure, SetUp, ViewArguments, note};
use throng_scene::Art;

use crate::simulation::Simulation;
use crate::simulation::drivers::ReplayDriver;
use crate::simulation::quick_save::QuickSave;
use crate::simulation::start::{check_team, present};

/// Opens a replay, and seeks to the first tick to show, on the current rayon pool.
pub fn start(
    arguments: &ViewArguments,
    path: &Path,
    set_up: &SetUp,
) -> Result<Simulation<ReplayDriver>, Failure> {
    let (flags, unsuitable) = (&arguments.battle, |cause| Failure::Unsuitable(path.into(), cause));
    if flags.has_changes() || arguments.record.is_some() {
        let cause = "a replay takes no --seed, --units, --map, --set, --swap or --record";
        return Err(unsuitable(cause.into()));
    }
    let playback = BattlePlayback::open(path, Simd::detect(), set_up)?;
    let (battle, viewer) = (playback.battle(), arguments.team.map(Team));
    let art = match arguments.optional_scenario()? {
        Some(scenario) if battle.resembles(&scenario) => Art::load(&scenario)?,
        None if arguments.load.is_none() => built_in_art(|_, scenario| battle.resembles(scenario)),
        _ => {
            let cause = "it is a replay of another scenario; name it in place of the scenario";
            return Err(unsuitable(cause.into()));
        }
    };
    check_team(battle, viewer)?;
    let tick = playback.start_tick("--tick", flags.ticks)?;
    playback.notes().iter().for_each(|text| note(text));
    let saves = QuickSave::new(arguments.save.as_deref(), path, set_up.clone());
    present(ReplayDriver::new(playback, saves, arguments.paused), art, viewer, tick)
}

/// The art of the first built-in scenario that passes a test, or else the default. It opens no file.
pub fn built_in_art(test: impl Fn(&str, &Scenario) -> bool) -> Art {
    let passed = |name| Scenario::load(name).ok().filter(|scenario| test(name, scenario));
    Scenario::built_in().find_map(passed).and_then(|it| Art::load(&it).ok()).unwrap_or_default()
}
