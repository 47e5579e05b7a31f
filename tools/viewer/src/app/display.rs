//! Draws a report: the battle, and the panels over it.

use std::collections::BTreeSet;
use std::time::Duration;

use glam::Vec2;
use miniquad::{Context, RenderPass};
use throng_battle::rules::Formation;
use throng_frontend::{Failure, Overlay, PictureArguments};
use throng_miniquad::{Renderer, Statistics};
use throng_render::{Flags, Highlights, View};

use super::orbit_camera::OrbitCamera;
use crate::hud::Hud;
use crate::inspector::Focus;
use crate::messages::{AbilityChoice, Report, Request};

/// The player's view settings, and the state of the pointer.
#[derive(Clone, Debug)]
pub struct Settings {
    pub camera: OrbitCamera,
    /// Whether `--camera` placed the camera. If so, a change of army does not move it.
    pub is_camera_given: bool,
    pub overlays: BTreeSet<Overlay>,
    pub triangles: u32,
    pub formation: Formation,
    /// How many times the player has asked for the next ability since the selection changed.
    pub ability_turns: usize,
    /// What the inspector shows.
    pub focus: Focus,
    /// `None` until the mouse has moved, and in a screenshot.
    pub pointer: Option<Vec2>,
    /// The corners of the box that is being dragged.
    pub dragged: Option<[Vec2; 2]>,
    /// The position and the time of the last order.
    pub marker: Option<(Vec2, Duration)>,
    /// The mean time between two frames.
    pub frame_time: Option<Duration>,
}

impl Settings {
    pub fn new(picture: &PictureArguments, report: &Report, is_window: bool) -> Self {
        let given = picture.camera.map(OrbitCamera::new);
        let overlays = picture.overlay.iter().copied().chain(is_window.then_some(Overlay::Hud));
        Self {
            camera: given.unwrap_or_else(|| framing(report, picture.size())),
            is_camera_given: given.is_some(),
            overlays: overlays.collect(),
            triangles: picture.triangles.unwrap_or(View::TRIANGLES),
            formation: Formation::Loose,
            ability_turns: 0,
            focus: Focus::default(),
            pointer: None,
            dragged: None,
            marker: None,
            frame_time: None,
        }
    }

    /// The ability of the selection that the player has chosen.
    pub fn ability<'r>(&self, report: &'r Report) -> Option<&'r AbilityChoice> {
        let abilities = &report.unit_summary.abilities;
        abilities.get(self.ability_turns.checked_rem(abilities.len())?)
    }

    pub fn shows(&self, overlay: Overlay) -> bool {
        self.overlays.contains(&overlay)
    }

    pub fn view(&self, report: &Report, size: [u32; 2], fraction: f32) -> View {
        let mut view = View::new(self.camera.to_camera(report.backdrop.ground.as_deref(), size));
        (view.fraction, view.triangles) = (fraction, self.triangles);
        view.grid = report.grid_cell.filter(|_| self.shows(Overlay::Grid));
        view.marks_pieces = self.shows(Overlay::Pieces);
        view.highlights = Highlights::new(self.flags(), []);
        view
    }

    /// The highlight flags that every unit has.
    pub fn flags(&self) -> Flags {
        if self.shows(Overlay::Levels) { Flags::DEBUG } else { Flags::NONE }
    }

    /// The requests that ask the simulation for the overlays' data.
    pub fn requests(&self) -> [Request; 3] {
        let inspect = Request::Inspect(self.shows(Overlay::Inspector).then(|| self.focus.clone()));
        [self.flow_request(), Request::ShowPieces(self.shows(Overlay::Pieces)), inspect]
    }

    pub fn flow_request(&self) -> Request {
        let area = (self.camera.focus, 0.6 * self.camera.distance);
        Request::ShowFlow(self.shows(Overlay::Flow).then_some(area))
    }
}

/// The camera that a player starts with.
pub fn framing(report: &Report, size: [u32; 2]) -> OrbitCamera {
    let (view, ground) = (&report.initial_view, report.backdrop.ground.as_deref());
    OrbitCamera::framing(view.bounds, view.turn, ground, size)
}

pub struct Display {
    renderer: Renderer,
    pub hud: Hud,
}

impl Display {
    pub fn new(gl: &mut Context) -> Result<Self, Failure> {
        Ok(Self { renderer: Renderer::new(gl).map_err(Failure::window)?, hud: Hud::new(gl)? })
    }

    pub fn draw(
        &mut self,
        gl: &mut Context,
        pass: Option<RenderPass>,
        report: &Report,
        settings: &Settings,
        view: &View,
    ) -> Result<Statistics, Failure> {
        report.effects.watch(view.camera);
        self.renderer.add_effects(report.effects.take());
        let drawn = self.renderer.draw(gl, pass, &report.frame, &report.backdrop, view);
        let statistics = drawn.map_err(Failure::window)?;
        self.hud.draw(gl, pass, report, settings, view, &statistics);
        gl.commit_frame();
        Ok(statistics)
    }
}
