//! Runs the battle at the player's pace, and reports on it.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;
use serde_json::json;
use throng_battle::orders::{Action, UnitOrder};
use throng_battle::{Battle, Event, Outcome, Team};
use throng_ecs::{Entity, Probe};
use throng_scene::{Art, Scene};
use throng_sim::{Pacer, Stage};

use super::messages::{Report, Request};
use super::quick_save::QuickSave;
use super::roll_call::Clerk;
use crate::clock;
use crate::failure::Failure;
use crate::stopwatch::Stopwatch;
use crate::terminal::note;

const SPEEDS: (f32, f32) = (0.125, 16.0);
/// The roll call and the times are refreshed this often.
const REFRESH: Duration = Duration::from_millis(250);
/// Of the ticks that are skipped, those in so many last seconds leave corpses and effects.
const MEMORY: u64 = 15;
/// The most ticks that can be due at once. A browser asks only once in a picture.
const CATCH_UP: u32 = if cfg!(target_arch = "wasm32") { 4 } else { 1 };

pub struct Simulation {
    battle: Battle,
    art: Art,
    scene: Scene,
    viewer: Option<Team>,
    saves: QuickSave,
    pacer: Pacer,
    paced_at: Option<Duration>,
    /// The ticks that the pacer has asked for, and that have not begun.
    due: u32,
    /// When the tick under way began, and about how long one takes.
    began: Duration,
    cost: Duration,
    stopwatch: Stopwatch,
    timed_ticks: u32,
    refreshed: Duration,
    selection: Arc<[Entity]>,
    /// The tick of the last order.
    ordered_for: Option<u64>,
    flow_area: Option<(Vec2, f32)>,
    clerk: Clerk,
    report: Report,
}

impl Simulation {
    pub fn new(battle: Battle, art: Art, viewer: Option<Team>, saves: QuickSave) -> Self {
        let (scene, pacer) = (Scene::new(&battle, &art), Pacer::new(battle.rules().tick_rate));
        let (paced_at, began, cost, refreshed, selection, flow_area, clerk, report) =
            Default::default();
        let (stopwatch, timed_ticks) = (Stopwatch::new(), 0);
        let mut simulation = Self {
            battle,
            art,
            scene,
            viewer,
            saves,
            pacer,
            paced_at,
            due: 0,
            began,
            cost,
            stopwatch,
            timed_ticks,
            refreshed,
            selection,
            ordered_for: None,
            flow_area,
            clerk,
            report,
        };
        simulation.introduce();
        simulation
    }

    pub fn battle(&self) -> &Battle {
        &self.battle
    }

    pub fn into_battle(self) -> Battle {
        self.battle
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.pacer.set_paused(is_paused);
        self.due = 0;
    }

    /// What `--json` prints. Call it only between ticks.
    pub fn summary(&mut self) -> Result<serde_json::Value, Failure> {
        let (hash, battle) = (self.battle.runner_mut().hash()?.to_string(), &self.battle);
        Ok(json!({
            "tick": battle.runner().tick(), "hash": hash, "alive": battle.alive(),
            "speed": self.pacer.speed(), "paused": self.pacer.is_paused(),
        }))
    }

    pub fn report(&self) -> Report {
        let (speed, is_paused) = (self.pacer.speed(), self.pacer.is_paused());
        Report { speed, is_paused, interval: self.period().max(self.cost), ..self.report.clone() }
    }

    /// Requests must wait while this is so.
    pub fn is_in_mid_tick(&self) -> bool {
        self.battle.runner().next_stage() != Stage::Orders
    }

    /// How long there is nothing to do, unless a request comes.
    pub fn idle_time(&self) -> Duration {
        let left = self.period().mul_f32(1.0 - self.pacer.fraction());
        let spent = self.paced_at.map_or(left, |then| clock::now().saturating_sub(then));
        if self.pacer.is_paused() { self.period() } else { left.saturating_sub(spent) }
    }

    /// Runs ticks at once.
    pub fn skip(&mut self, ticks: u64) -> Result<(), Failure> {
        for left in (0..ticks).rev() {
            self.battle.runner_mut().step(&mut self.stopwatch)?;
            self.timed_ticks = self.timed_ticks.saturating_add(1);
            if left <= MEMORY * u64::from(self.report.rate) {
                self.observe();
            }
        }
        self.refresh();
        Ok(())
    }

    /// Runs the stages of a tick that is due, until it ends or `deadline` has passed. Says whether it ended.
    pub fn work(&mut self, deadline: Duration) -> Result<bool, Failure> {
        if !self.is_in_mid_tick() {
            let now = clock::now();
            if self.due == 0 {
                let then = self.paced_at.replace(now).unwrap_or(now);
                self.due = self.pacer.advance(now.saturating_sub(then));
            }
            let Some(due) = self.due.checked_sub(1) else { return Ok(false) };
            (self.due, self.began) = (due, now);
        }
        while self.battle.runner_mut().step_stage(&mut self.stopwatch)?.is_none() {
            if clock::now() > deadline {
                return Ok(false);
            }
        }
        self.timed_ticks += 1;
        self.observe();
        if self.pacer.is_paused() || clock::now().abs_diff(self.refreshed) >= REFRESH {
            self.refresh();
        }
        self.cost = (3 * self.cost + clock::now().saturating_sub(self.began)) / 4;
        Ok(true)
    }

    /// Call it only between ticks.
    pub fn handle(&mut self, requests: Vec<Request>) {
        // A moving camera asks for the flow in every picture, so that waits for a tick if one is coming.
        let is_still = self.pacer.is_paused() || self.paced_at.is_none();
        let is_stale = |it: &Request| {
            matches!(it, Request::Select(_)) || (is_still && matches!(it, Request::ShowFlow(_)))
        };
        let needs_refresh = requests.iter().any(is_stale);
        requests.into_iter().for_each(|request| self.carry_out(request));
        if needs_refresh {
            self.refresh();
        }
    }

    fn carry_out(&mut self, request: Request) {
        match request {
            Request::Select(units) => self.selection = units,
            Request::ShowFlow(area) => self.flow_area = area,
            Request::Order { action, queued } => self.order(action, queued),
            Request::TogglePause => self.set_paused(!self.pacer.is_paused()),
            Request::Step => {
                if !self.pacer.is_paused() {
                    self.set_paused(true);
                }
                self.pacer.single_step();
            }
            Request::Hasten(factor) => {
                self.pacer.set_speed((self.pacer.speed() * factor).clamp(SPEEDS.0, SPEEDS.1))
            }
            Request::Save => {
                // The window may have closed, and then nobody sees what is said in it.
                let said = self.save().inspect_err(|it| note(&it.to_string()));
                self.say(&said.unwrap_or_else(|failure| failure.to_string()));
            }
            Request::Load => match self.saves.load(&self.battle) {
                Ok(battle) => {
                    (self.scene, self.battle) = (Scene::new(&battle, &self.art), battle);
                    self.say("Loaded");
                    self.introduce();
                }
                Err(failure) => self.say(&failure.to_string()),
            },
        }
    }

    /// A snapshot does not hold the orders that wait for a tick, so that tick is run first.
    fn save(&mut self) -> Result<String, Failure> {
        if self.ordered_for == Some(self.battle.runner().tick()) {
            self.skip(1)?;
        }
        self.saves.save(&self.battle)
    }

    fn period(&self) -> Duration {
        Duration::from_secs_f32(1.0 / (self.report.rate as f32 * self.pacer.speed()))
    }

    /// Takes in a battle that is new or has been loaded.
    fn introduce(&mut self) {
        let (rate, old) = (self.battle.rules().tick_rate, self.pacer.clone());
        (self.pacer, self.ordered_for) = (Pacer::new(rate), None);
        self.pacer.set_max_catch_up(CATCH_UP);
        self.pacer.set_speed(old.speed());
        self.set_paused(old.is_paused());
        let teams = |test: fn(&throng_battle::View<'_>, Team) -> bool| {
            let passes = |&team: &Team| {
                self.viewer.is_some_and(|own| self.battle.view(own, |it| test(it, team)))
            };
            (0..=u8::MAX).map(Team).filter(passes).collect()
        };
        let (own, friends) =
            (teams(|view, team| view.commands(team)), teams(|view, team| !view.is_enemy(team)));
        self.report = Report {
            rate,
            own,
            friends,
            effects: self.scene.effects().clone(),
            notice: self.report.notice.take(),
            ..Report::default()
        };
        let is_led = |team: &Team| {
            self.battle.rules().teams.iter().any(|it| it.team == team.0 && it.controller.is_some())
        };
        if self.report.own.iter().any(is_led) {
            self.say("In this battle the computer leads your army too");
        }
        self.scene.set_viewer(self.viewer);
        self.observe();
        self.refresh();
    }

    fn observe(&mut self) {
        self.stopwatch.begin("render");
        self.report.frame = self.scene.update(&self.battle);
        self.stopwatch.end("render");
        self.report.backdrop = self.scene.backdrop().clone();
        // A player who thinks for a minute has not drawn.
        let outcome = self.battle.outcome();
        self.report.outcome =
            outcome.filter(|&it| it != Outcome::Stalemate || self.viewer.is_none());
        let own = self.viewer.map(|team| self.battle.view(team, |view| view.player()));
        let refusal = self.battle.events().all().iter().find_map(|event| match event {
            Event::Refused { player, reason, .. } if Some(*player) == own => {
                Some(reason.to_string())
            }
            _ => None,
        });
        refusal.into_iter().for_each(|reason| self.say(&format!("Refused: {reason}")));
    }

    fn refresh(&mut self) {
        let roll_call =
            self.clerk.call(&self.battle, &self.report, &self.selection, self.flow_area);
        (self.report.roll_call, self.report.grid_cell) =
            (Arc::new(roll_call), self.battle.grid_cell());
        if let ticks @ 1.. = std::mem::take(&mut self.timed_ticks) {
            self.report.times =
                self.stopwatch.work.drain(..).map(|(name, all)| (name, all / ticks)).collect();
        }
        self.refreshed = clock::now();
    }

    /// Parts of a selection that get the same order march as one.
    fn order(&mut self, action: Action, queued: bool) {
        let Some(player) = self.viewer.map(|team| self.battle.view(team, |view| view.player()))
        else {
            return;
        };
        for part in self.battle.select(player, &self.selection) {
            let (runner, order) = (self.battle.runner_mut(), UnitOrder::new(part, action));
            let order = if queued { order.queued() } else { order };
            runner.submit(runner.tick(), player, &order).expect("no tick is under way");
            self.ordered_for = Some(runner.tick());
        }
    }

    fn say(&mut self, text: &str) {
        self.report.notice = Some((clock::now(), text.into()));
    }
}
