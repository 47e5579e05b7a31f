//! What passes between the simulation and the window.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use egui::ColorImage;
use glam::Vec2;
use throng_battle::orders::Action;
use throng_battle::rules::{AbilityTarget, Stance};
use throng_battle::{AbilityId, Outcome, Team};
use throng_ecs::Entity;
use throng_render::{Backdrop, Effects, Frame};

use crate::inspector::{Focus, Page};
use crate::simulation::initial_view::InitialView;
use crate::simulation::pieces::PieceInfo;

/// A request from the window. The simulation handles it between two ticks.
#[derive(Clone, Debug)]
pub enum Request {
    /// The units that later orders are for.
    Select(Arc<[Entity]>),
    Order {
        action: Action,
        queued: bool,
    },
    Control(Control),
    /// The centre and the half width of the area in which the flow field is wanted.
    ShowFlow(Option<(Vec2, f32)>),
    /// Whether reports should list the pieces of structures.
    ShowPieces(bool),
    /// The inspector's page that reports should have.
    Inspect(Option<Focus>),
}

/// A request that each driver handles in its own way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    TogglePause,
    Step,
    /// Multiplies the speed.
    ScaleSpeed(f32),
    Save,
    Load,
    Seek(Seek),
    Lobby(LobbyAction),
}

/// Where to go in a replay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seek {
    /// Moves by this many ticks, and pauses there.
    Ticks(i64),
    Seconds(i64),
    /// From 0 at the replay's start to 1 at its end.
    Fraction(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LobbyAction {
    TakeSlot(u8),
    Watch,
    ToggleReady,
    Begin,
}

/// All that the window knows of the battle. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub frame: Frame,
    pub backdrop: Backdrop,
    pub effects: Effects,
    pub rate: u32,
    pub speed: f32,
    pub is_paused: bool,
    /// The real time from one tick to the next, which is longer than it should be if ticks are slow.
    pub interval: Duration,
    pub outcome: Option<Outcome>,
    /// The text that a script shows, or else the script's error.
    pub caption: Arc<str>,
    /// The teams that the player commands, and those on the player's side.
    pub own: Arc<[Team]>,
    pub friends: Arc<[Team]>,
    pub unit_summary: Arc<UnitSummary>,
    /// Empty unless [`Request::ShowPieces`] has asked for them.
    pub pieces: Arc<[PieceInfo]>,
    pub page: Option<Arc<Page>>,
    pub grid_cell: Option<f32>,
    /// The mean time of each processor in a recent tick.
    pub times: Arc<[(&'static str, Duration)]>,
    /// The latest message for the player, and its time.
    pub notice: Option<(Duration, Arc<str>)>,
    /// This is replaced only when the player gets another army.
    pub initial_view: Arc<InitialView>,
    pub source: Source,
}

/// What drives the battle.
#[derive(Clone, Debug, Default)]
#[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a browser has no replay or match"))]
pub enum Source {
    #[default]
    Local,
    Replay(Arc<Timeline>),
    Match(Arc<MatchStatus>),
}

#[derive(Debug)]
pub struct Timeline {
    pub ticks: RangeInclusive<u64>,
    /// The tick that has been reached. During a seek, the report's frame is still the one from before.
    pub at: u64,
    /// The target of the seek that is under way.
    pub goal: Option<u64>,
    pub notes: Arc<[String]>,
    /// The message about the first hash that differed.
    pub difference: Option<String>,
}

/// The state of a network match. Its text comes from other machines, and is only ever displayed.
#[derive(Debug)]
pub struct MatchStatus {
    pub title: String,
    pub slots: Vec<SlotStatus>,
    pub spectators: Vec<String>,
    pub is_host: bool,
    pub has_started: bool,
    pub paused_by: Option<String>,
    /// `None` for a guest that is not connected, and for a host that has no guest.
    pub round_trip: Option<Duration>,
    /// Whether this guest has waited a while for a tick that is due.
    pub is_host_late: bool,
    pub input_delay: u32,
    pub resyncs: u32,
    /// Once the match is over: why it ended, and then the files that were kept.
    pub ending: Vec<String>,
}

/// A slot of a match.
#[derive(Debug)]
pub struct SlotStatus {
    pub team: Team,
    pub name: Option<String>,
    pub is_own: bool,
    pub is_present: bool,
    pub is_ready: bool,
    pub is_awaited: bool,
}

impl Report {
    pub fn match_status(&self) -> Option<&MatchStatus> {
        if let Source::Match(status) = &self.source { Some(status) } else { None }
    }
}

impl MatchStatus {
    pub fn is_in_lobby(&self) -> bool {
        !self.has_started && self.ending.is_empty()
    }

    pub fn is_seated(&self) -> bool {
        self.slots.iter().any(|slot| slot.is_own)
    }
}

/// The data that needs a pass over all units, and so is refreshed only a few times a second.
#[derive(Debug, Default)]
pub struct UnitSummary {
    /// The units in view, by team.
    pub alive: Vec<(Team, u64)>,
    /// The number of selected living units of each type.
    pub selected: Vec<(String, u64)>,
    /// The stances that the selected units have, and their abilities in the order of their names.
    pub stances: Vec<Stance>,
    pub abilities: Vec<AbilityChoice>,
    pub selection_centre: Option<Vec2>,
    /// Positions, and the flow field's direction at each.
    pub flow: Vec<(Vec2, Vec2)>,
    pub minimap: Arc<ColorImage>,
}

/// An ability that some selected units have.
#[derive(Debug)]
pub struct AbilityChoice {
    pub name: String,
    pub id: AbilityId,
    pub target: AbilityTarget,
}
