//! From the arguments to a battle that is ready to be shown.

use std::path::Path;

use throng_battle::{Battle, Scenario, Simd, Team};
use throng_scene::Art;

use super::SharedSetUp;
#[cfg(not(target_arch = "wasm32"))]
use super::drivers::Replayed;
use super::drivers::{Driver, Local, Solo};
use super::presenter::Presenter;
use super::quick_save::QuickSave;
use super::simulation::Simulation;
use crate::arguments::ViewArguments;
use crate::contacts::Exact;
use crate::failure::Failure;
use crate::recording::Recording;
use crate::seating::{fielded, player_of, seat};
use crate::{launch, outputs};

impl ViewArguments {
    /// The replay that stands in for the scenario, or is loaded with it.
    pub fn replay(&self) -> Option<&Path> {
        let file = Some(self.battle.scenario.as_path()).filter(|it| !launch::is_built_in(it));
        self.load.as_deref().or(file).filter(|path| launch::is_replay(path))
    }

    /// The scenario, unless a snapshot or a replay stands in for it.
    pub fn written(&self) -> Result<Option<Scenario>, Failure> {
        let stands_in = self.load.is_none() && self.replay().is_some();
        if stands_in { Ok(None) } else { self.battle.written() }
    }

    /// Sets the battle up, and runs its first ticks on the current rayon pool.
    pub fn start(&self, set_up: &SharedSetUp) -> Result<Simulation<Local>, Failure> {
        self.start_from(self.written()?, set_up)
    }

    /// The same, with this as the scenario that the arguments name.
    pub fn start_from(
        &self,
        mut scenario: Option<Scenario>,
        set_up: &SharedSetUp,
    ) -> Result<Simulation<Local>, Failure> {
        let art = scenario.as_ref().map(Art::load).transpose()?.unwrap_or_default();
        let is_played = self.screenshot.is_none() && !self.spectate;
        if let Some(scenario) = scenario.as_mut().filter(|_| is_played && self.load.is_none()) {
            let rules = scenario.rules();
            let team = self.team.or(fielded(rules).first().copied());
            let player = team.map(|team| player_of(rules, team));
            seat(scenario, player.as_slice());
        }
        let battle = self.battle.begin(
            scenario.as_ref(),
            self.load.as_deref(),
            Simd::detect(),
            &**set_up,
        )?;
        let teams = battle.teams();
        let is_free = |team: &&Team| {
            battle.rules().teams.iter().all(|it| it.team != team.0 || it.controller.is_none())
        };
        let usual = teams.iter().find(is_free).or(teams.first()).copied();
        let viewer = self.team.map(Team).or(usual.filter(|_| is_played));
        check_team(&battle, viewer)?;
        let saves = QuickSave::new(self.save.as_deref(), &self.battle.scenario, set_up.clone());
        let record = |path: &Path| {
            Exact::Replay.check_battle(&battle)?;
            let mut taken = vec![&*self.battle.scenario, saves.path()];
            taken.extend(scenario.iter().flat_map(Scenario::files).chain(self.load.as_deref()));
            outputs::check(path, &taken).and_then(|()| Recording::create(path))
        };
        let recording = self.record.as_deref().map(record).transpose()?;
        let tick = battle.runner().tick().saturating_add(self.battle.ticks.unwrap_or(0));
        let driver = Local::new(battle, saves, recording, self.paused);
        let mut simulation = present(driver, art, viewer, tick)?;
        simulation.presenter.warn_if_led(simulation.driver.battle());
        Ok(simulation)
    }

    /// Opens a replay, and goes to its first picture on the current rayon pool.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn start_replay(
        &self,
        path: &Path,
        set_up: &SharedSetUp,
    ) -> Result<Simulation<Replayed>, Failure> {
        let (flags, unsuitable) = (&self.battle, |cause| Failure::Unsuitable(path.into(), cause));
        if flags.has_changes() || self.record.is_some() {
            let cause = "a replay takes no --seed, --units, --map, --set, --swap or --record";
            return Err(unsuitable(cause.into()));
        }
        let playback = crate::playback::BattlePlayback::open(path, Simd::detect(), set_up)?;
        let (battle, viewer) = (playback.battle(), self.team.map(Team));
        let art = match self.written()? {
            Some(scenario) if battle.resembles(&scenario) => Art::load(&scenario)?,
            None if self.load.is_none() => built_in_art(|_, scenario| battle.resembles(scenario)),
            _ => {
                let cause = "it is a replay of another scenario; name it in place of the scenario";
                return Err(unsuitable(cause.into()));
            }
        };
        check_team(battle, viewer)?;
        let (first, last) = (playback.replay().first_tick(), playback.replay().last_tick());
        let tick = flags.ticks.unwrap_or(first);
        if !(first..=last).contains(&tick) {
            playback.check_intact()?;
            let cause = format!("`--tick {tick}` is outside the replay's ticks, {first} to {last}");
            return Err(unsuitable(cause));
        }
        playback.notes().iter().for_each(|text| crate::terminal::note(text));
        let saves = QuickSave::new(self.save.as_deref(), path, set_up.clone());
        present(Replayed::new(playback, saves, self.paused), art, viewer, tick)
    }
}

/// The art of the first built-in scenario that passes a test, or else the default. It opens no file.
pub fn built_in_art(test: impl Fn(&str, &Scenario) -> bool) -> Art {
    let passed = |name| Scenario::load(name).ok().filter(|scenario| test(name, scenario));
    Scenario::built_in().find_map(passed).and_then(|it| Art::load(&it).ok()).unwrap_or_default()
}

fn present<D: Solo>(
    driver: D,
    art: Art,
    viewer: Option<Team>,
    tick: u64,
) -> Result<Simulation<D>, Failure> {
    let presenter = Presenter::new(driver.battle(), art, viewer);
    let mut simulation = Simulation { driver, presenter };
    simulation.run_to(tick)?;
    simulation.presenter.survey(simulation.driver.battle());
    Ok(simulation)
}

fn check_team(battle: &Battle, viewer: Option<Team>) -> Result<(), Failure> {
    let teams = battle.teams();
    let Some(Team(team)) = viewer.filter(|team| !teams.contains(team)) else { return Ok(()) };
    let known: Vec<String> = teams.iter().map(|team| team.0.to_string()).collect();
    Err(Failure::Viewer(format!("there is no team {team}, only {}", known.join(", "))))
}
