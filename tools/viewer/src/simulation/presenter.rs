//! Makes reports of a battle, whatever drives it. It only reads the battle.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;
use throng_battle::orders::{Action, UnitOrder};
use throng_battle::{Battle, Event, Outcome, Team};
use throng_ecs::{Entity, Probe};
use throng_frontend::{Failure, Stopwatch, clock, note};
use throng_scene::{Art, Scene};
use throng_sim::Player;

use super::initial_view::InitialView;
use super::pieces;
use super::unit_summary::Summariser;
use crate::inspector::{Focus, Page};
use crate::messages::Report;

/// The unit summary and the times are refreshed this often.
pub const REFRESH: Duration = Duration::from_millis(250);
/// Skipped ticks leave corpses and effects only if they are among the last this many seconds.
const HISTORY_SECONDS: u64 = 15;

pub struct Presenter {
    pub selection: Arc<[Entity]>,
    pub flow_area: Option<(Vec2, f32)>,
    pub focus: Option<Focus>,
    /// A driver adds the times of each tick to this.
    pub stopwatch: Stopwatch,
    art: Art,
    scene: Scene,
    viewer: Option<Team>,
    shows_pieces: bool,
    timed_ticks: u32,
    refreshed: Duration,
    summariser: Summariser,
    report: Report,
}

impl Presenter {
    pub fn new(battle: &Battle, art: Art, viewer: Option<Team>) -> Self {
        let mut presenter = Self {
            selection: Arc::default(),
            flow_area: None,
            focus: None,
            stopwatch: Stopwatch::default(),
            scene: Scene::new(battle, &art),
            art,
            viewer,
            shows_pieces: false,
            timed_ticks: 0,
            refreshed: Duration::ZERO,
            summariser: Summariser::default(),
            report: Report::default(),
        };
        presenter.set_viewer(battle, viewer);
        presenter
    }

    pub fn report(&self) -> Report {
        self.report.clone()
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn viewer(&self) -> Option<Team> {
        self.viewer
    }

    /// Starts again with a battle that has been made from a snapshot.
    pub fn reset(&mut self, battle: &Battle) {
        self.scene = Scene::new(battle, &self.art);
        self.set_viewer(battle, self.viewer);
    }

    /// Shows the battle as this team sees it, or with `None` shows everything.
    pub fn set_viewer(&mut self, battle: &Battle, viewer: Option<Team>) {
        let teams = |test: fn(&throng_battle::View<'_>, Team) -> bool| {
            let passes =
                |&team: &Team| viewer.is_some_and(|own| battle.view(own, |it| test(it, team)));
            (0..=u8::MAX).map(Team).filter(passes).collect()
        };
        self.report = Report {
            rate: battle.rules().tick_rate,
            own: teams(|view, team| view.commands(team)),
            friends: teams(|view, team| !view.is_enemy(team)),
            effects: self.scene.effects().clone(),
            notice: self.report.notice.take(),
            initial_view: self.report.initial_view.clone(),
            ..Report::default()
        };
        self.viewer = viewer;
        self.scene.set_viewer(viewer);
        self.observe(battle);
        self.refresh(battle);
    }

    pub fn show_pieces(&mut self, battle: &Battle, is_on: bool) {
        self.shows_pieces = is_on;
        self.read_pieces(battle);
    }

    /// Makes the window reset its groups and its camera for the viewer's army.
    pub fn reset_view(&mut self, battle: &Battle) {
        self.report.initial_view = Arc::new(InitialView::of(battle, self.viewer));
    }

    /// Reads the tick that has just ended. If the battle `is_stopped`, everything is refreshed at once.
    pub fn after_tick(&mut self, battle: &Battle, is_stopped: bool) {
        self.after_skipped_tick(battle, 0);
        if is_stopped || clock::now().abs_diff(self.refreshed) >= REFRESH {
            self.refresh(battle);
        }
    }

    /// Reads a tick that is skipped, with `left` more to come. Call `refresh` after the last.
    pub fn after_skipped_tick(&mut self, battle: &Battle, left: u64) {
        self.timed_ticks = self.timed_ticks.saturating_add(1);
        if left <= self.history_ticks() {
            self.observe(battle);
        }
    }

    /// The number of past ticks that can affect what a frame shows.
    pub fn history_ticks(&self) -> u64 {
        HISTORY_SECONDS * u64::from(self.report.rate)
    }

    pub fn refresh(&mut self, battle: &Battle) {
        let unit_summary =
            self.summariser.summarise(battle, &self.report, &self.selection, self.flow_area);
        self.report.unit_summary = Arc::new(unit_summary);
        self.report.grid_cell = battle.grid_cell();
        if let ticks @ 1.. = std::mem::take(&mut self.timed_ticks) {
            self.report.times =
                self.stopwatch.totals.drain(..).map(|(name, all)| (name, all / ticks)).collect();
        }
        let read = |focus| Arc::new(Page::read(battle, focus, &self.report.times));
        self.report.page = self.focus.as_ref().map(read);
        self.refreshed = clock::now();
    }

    /// The viewer's orders for the selection. A large selection is split into several orders, and still marches as one.
    pub fn orders(
        &self,
        battle: &Battle,
        action: Action,
        queued: bool,
    ) -> Vec<(Player, UnitOrder)> {
        let Some(player) = self.player(battle) else { return Vec::new() };
        let orders = battle.select(player, &self.selection).into_iter();
        let orders = orders.map(|part| UnitOrder::new(part, action));
        orders.map(|order| (player, if queued { order.queued() } else { order })).collect()
    }

    pub fn notify(&mut self, text: &str) {
        self.report.notice = Some((clock::now(), text.into()));
    }

    /// Shows the result of a save. The window may have closed, so a failure goes to the terminal too.
    pub fn notify_saved(&mut self, written: Result<String, Failure>) {
        let said = written.map_err(|it| it.to_string()).inspect_err(|it| note(it));
        self.notify(&said.unwrap_or_else(|failure| failure));
    }

    /// Warns the player if a controller also gives orders to the player's army.
    pub fn warn_if_controlled(&mut self, battle: &Battle) {
        let is_controlled = |team: &Team| {
            battle.rules().teams.iter().any(|it| it.team == team.0 && it.controller.is_some())
        };
        if self.report.own.iter().any(is_controlled) {
            self.notify("In this battle the computer leads your army too");
        }
    }

    fn player(&self, battle: &Battle) -> Option<Player> {
        self.viewer.map(|team| battle.view(team, |view| view.player()))
    }

    fn read_pieces(&mut self, battle: &Battle) {
        self.report.pieces =
            if self.shows_pieces { pieces::read(battle).into() } else { [].into() };
    }

    fn observe(&mut self, battle: &Battle) {
        self.stopwatch.begin("render");
        self.report.frame = self.scene.update(battle);
        self.stopwatch.end("render");
        self.report.backdrop = self.scene.backdrop().clone();
        self.read_pieces(battle);
        // A player who thinks for a minute should not be shown a draw by stalemate.
        self.report.outcome =
            battle.outcome().filter(|&it| it != Outcome::Stalemate || self.viewer.is_none());
        let own = self.player(battle);
        let message = battle.events().all().iter().find_map(|event| match event {
            Event::Refused { player, reason, .. } if Some(*player) == own => {
                Some(format!("Refused: {reason}"))
            }
            Event::Said { text, .. } => Some(text.clone()),
            _ => None,
        });
        message.into_iter().for_each(|text| self.notify(&text));
        let failure = battle.script_failure().map(|failure| failure.to_string());
        self.report.caption = failure.unwrap_or_else(|| battle.caption()).into();
    }
}
