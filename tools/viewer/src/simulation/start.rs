//! From the arguments to a battle that is ready to be shown.

use std::path::Path;

use throng_battle::{Battle, Scenario, Simd, Team};
use throng_frontend::{Failure, Recording, SetUp, ViewArguments, outputs, teams};
use throng_scene::Art;

use super::Simulation;
use super::drivers::{Driver, LocalDriver, OfflineDriver};
use super::presenter::Presenter;
use super::quick_save::QuickSave;

/// Creates the battle, and runs its first ticks on the current rayon pool. `scenario` is `None` for a snapshot.
pub fn battle(
    arguments: &ViewArguments,
    mut scenario: Option<Scenario>,
    set_up: &SetUp,
) -> Result<Simulation<LocalDriver>, Failure> {
    let art = scenario.as_ref().map(Art::load).transpose()?.unwrap_or_default();
    let is_played = arguments.screenshot.is_none() && !arguments.spectate;
    if let Some(scenario) = scenario.as_mut().filter(|_| is_played && arguments.load.is_none()) {
        let rules = scenario.rules();
        let team = arguments.team.or(teams::with_armies(rules).first().copied());
        let player = team.map(|team| teams::player_of(rules, team));
        teams::assign_controllers(scenario, player.as_slice());
    }
    let load = arguments.load.as_deref();
    let battle =
        arguments.battle.start_or_resume(scenario.as_ref(), load, Simd::detect(), set_up)?;
    let teams = battle.teams();
    let is_free = |team: &&Team| {
        battle.rules().teams.iter().all(|it| it.team != team.0 || it.controller.is_none())
    };
    let usual = teams.iter().find(is_free).or(teams.first()).copied();
    let viewer = arguments.team.map(Team).or(usual.filter(|_| is_played));
    check_team(&battle, viewer)?;
    let saves =
        QuickSave::new(arguments.save.as_deref(), &arguments.battle.scenario, set_up.clone());
    let record = |path: &Path| {
        let mut taken = vec![&*arguments.battle.scenario, saves.path()];
        taken.extend(scenario.iter().flat_map(Scenario::files).chain(load));
        outputs::check(path, &taken).and_then(|()| Recording::create(path))
    };
    let recording = arguments.record.as_deref().map(record).transpose()?;
    let tick = battle.runner().tick().saturating_add(arguments.battle.ticks.unwrap_or(0));
    let driver = LocalDriver::new(battle, saves, recording, arguments.paused);
    let mut simulation = present(driver, art, viewer, tick)?;
    simulation.presenter.warn_if_controlled(simulation.driver.battle());
    Ok(simulation)
}

pub fn present<D: OfflineDriver>(
    driver: D,
    art: Art,
    viewer: Option<Team>,
    tick: u64,
) -> Result<Simulation<D>, Failure> {
    let presenter = Presenter::new(driver.battle(), art, viewer);
    let mut simulation = Simulation { driver, presenter };
    simulation.run_to(tick)?;
    simulation.presenter.reset_view(simulation.driver.battle());
    Ok(simulation)
}

pub fn check_team(battle: &Battle, viewer: Option<Team>) -> Result<(), Failure> {
    let teams = battle.teams();
    let Some(Team(team)) = viewer.filter(|team| !teams.contains(team)) else { return Ok(()) };
    let known: Vec<String> = teams.iter().map(|team| team.0.to_string()).collect();
    Err(Failure::Other(format!("there is no team {team}, only {}", known.join(", "))))
}
