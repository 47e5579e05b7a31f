//! What passes between the simulation and the window.

use std::sync::Arc;
use std::time::Duration;

use egui::ColorImage;
use glam::Vec2;
use throng_battle::orders::Action;
use throng_battle::{Outcome, Team};
use throng_ecs::Entity;
use throng_render::{Backdrop, Effects, Frame};

/// From the window. Each is dealt with between two ticks.
#[derive(Clone, Debug)]
pub enum Request {
    /// The units that later orders are for.
    Select(Arc<[Entity]>),
    Order {
        action: Action,
        queued: bool,
    },
    TogglePause,
    Step,
    /// Multiplies the speed.
    Hasten(f32),
    Save,
    Load,
    /// The middle and the half width of the ground on which the flow field is wanted.
    ShowFlow(Option<(Vec2, f32)>),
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
    /// The teams that the player commands, and those on the player's side.
    pub own: Arc<[Team]>,
    pub friends: Arc<[Team]>,
    pub roll_call: Arc<RollCall>,
    pub grid_cell: Option<f32>,
    /// The mean time of each processor in a recent tick.
    pub times: Arc<[(&'static str, Duration)]>,
    /// The latest thing to tell the player, and when it was said.
    pub notice: Option<(Duration, Arc<str>)>,
}

/// What takes a walk of all the units, and so is refreshed only a few times a second.
#[derive(Debug, Default)]
pub struct RollCall {
    /// The units in view, by team.
    pub alive: Vec<(Team, u64)>,
    /// The living among the selected, by type, and their middle.
    pub selected: Vec<(String, u64)>,
    pub selection_centre: Option<Vec2>,
    /// Places, and the way that the field points there.
    pub flow: Vec<(Vec2, Vec2)>,
    pub minimap: Arc<ColorImage>,
}
