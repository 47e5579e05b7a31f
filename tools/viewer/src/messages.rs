//! What passes between the simulation and the window.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use egui::ColorImage;
use glam::Vec2;
use throng_battle::orders::Action;
use throng_battle::{Outcome, Team};
use throng_ecs::Entity;
use throng_render::{Backdrop, Effects, Frame};

use crate::inspector::{Focus, Page};
use crate::simulation::initial_view::InitialView;
use crate::simulation::pieces::PieceInfo;

/// From the window. Each is dealt with between two ticks.
#[derive(Clone, Debug)]
pub enum Request {
    /// The units that later orders are for.
    Select(Arc<[Entity]>),
    Order {
        action: Action,
        queued: bool,
    },
    Control(Control),
    /// The middle and the half width of the ground on which the flow field is wanted.
    ShowFlow(Option<(Vec2, f32)>),
    /// Whether reports are to have the readout of the pieces.
    ShowPieces(bool),
    /// What reports are to have a page of.
    Inspect(Option<Focus>),
}

/// What each driver answers in its own way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    TogglePause,
    Step,
    /// Multiplies the speed.
    Hasten(f32),
    Save,
    Load,
    Seek(Seek),
    Lobby(Choice),
}

/// Where to go in a replay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seek {
    /// So far on, and pause there.
    Ticks(i64),
    Seconds(i64),
    /// From 0 at its start to 1 at its end.
    Share(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Sit(u8),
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
    /// What a script has put on show, or else why it has failed.
    pub caption: Arc<str>,
    /// The teams that the player commands, and those on the player's side.
    pub own: Arc<[Team]>,
    pub friends: Arc<[Team]>,
    pub unit_summary: Arc<UnitSummary>,
    /// Empty unless it has been asked for.
    pub pieces: Arc<[PieceInfo]>,
    pub page: Option<Arc<Page>>,
    pub grid_cell: Option<f32>,
    /// The mean time of each processor in a recent tick.
    pub times: Arc<[(&'static str, Duration)]>,
    /// The latest thing to tell the player, and when it was said.
    pub notice: Option<(Duration, Arc<str>)>,
    /// It is another value only when the player has another army.
    pub survey: Arc<InitialView>,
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
    /// How far it has been played. In a seek, the frame is still that from before.
    pub at: u64,
    /// The tick that is being sought.
    pub goal: Option<u64>,
    pub notes: Arc<[String]>,
    /// What is said of the first hash that differed.
    pub difference: Option<String>,
}

/// How a match stands. Its text is from other machines, and is only ever shown.
#[derive(Debug)]
pub struct MatchStatus {
    pub title: String,
    pub places: Vec<Place>,
    pub spectators: Vec<String>,
    pub is_host: bool,
    pub has_started: bool,
    pub paused_by: Option<String>,
    /// A guest has none while it has no link, and a host while it has no guest.
    pub round_trip: Option<Duration>,
    /// Whether this guest has waited a while for a tick that is due.
    pub is_host_late: bool,
    pub input_delay: u32,
    pub resyncs: u32,
    /// Once it is over: why, and then what has been kept.
    pub ending: Vec<String>,
}

/// A slot of a match.
#[derive(Debug)]
pub struct Place {
    pub team: Team,
    pub name: Option<String>,
    pub is_own: bool,
    pub is_present: bool,
    pub is_ready: bool,
    pub is_awaited: bool,
}

impl Report {
    pub fn standing(&self) -> Option<&MatchStatus> {
        if let Source::Match(standing) = &self.source { Some(standing) } else { None }
    }
}

impl MatchStatus {
    pub fn is_in_lobby(&self) -> bool {
        !self.has_started && self.ending.is_empty()
    }

    pub fn is_seated(&self) -> bool {
        self.places.iter().any(|place| place.is_own)
    }
}

/// What takes a walk of all the units, and so is refreshed only a few times a second.
#[derive(Debug, Default)]
pub struct UnitSummary {
    /// The units in view, by team.
    pub alive: Vec<(Team, u64)>,
    /// The living among the selected, by type, and their middle.
    pub selected: Vec<(String, u64)>,
    pub selection_centre: Option<Vec2>,
    /// Places, and the way that the field points there.
    pub flow: Vec<(Vec2, Vec2)>,
    pub minimap: Arc<ColorImage>,
}
