//! The window's side of the viewer: it turns input into requests, and draws the newest report.

pub mod controls;
pub mod display;
pub mod orbit_camera;
mod player_input;
mod playhead;
pub mod selection;

use std::sync::Arc;
use std::time::Duration;

use glam::vec2;
use miniquad::conf::{Conf, Platform, WebGLVersion};
use miniquad::{Context, KeyCode, KeyMods, MouseButton, window};
use throng_frontend::{Failure, PictureArguments, clock};
use throng_render::View;

use crate::app::display::{Display, Settings};
use crate::app::player_input::{FrameContext, PlayerInput};
use crate::app::playhead::Playhead;
use crate::hud::Input;
use crate::messages::{Report, Request};
use crate::platform::{Key, WindowHandler};

/// The connection to the simulation.
pub trait Link {
    /// Sends requests, and returns a report if there is a new one. It must not wait for a tick.
    fn exchange(&mut self, requests: Vec<Request>) -> Option<Report>;

    /// Ends the viewer, as it cannot draw.
    fn fail(&mut self, failure: Failure);

    /// Pixels per point.
    fn dpi_scale(&self) -> f32 {
        window::dpi_scale()
    }
}

pub struct App<L> {
    link: L,
    pub gl: Box<Context>,
    /// `None` once drawing has failed.
    pub display: Option<Display>,
    player: PlayerInput,
    report: Report,
    view: View,
    playhead: Playhead,
    drawn_at: Duration,
}

pub fn window_settings(title: String, [width, height]: [u32; 2]) -> Conf {
    let platform = Platform {
        webgl_version: WebGLVersion::WebGL2,
        // Shadows need an alpha channel, which Wayland gives only on request.
        framebuffer_alpha: true,
        linux_wm_class: "throng",
        ..Platform::default()
    };
    let (window_width, window_height) = (width as i32, height as i32);
    Conf {
        window_title: title,
        window_width,
        window_height,
        high_dpi: true,
        sample_count: 4,
        icon: None,
        platform,
        ..Conf::default()
    }
}

impl<L: Link> App<L> {
    pub fn new(link: L, picture: &PictureArguments, report: Report) -> Self {
        Self::with(link, picture, report, window::new_rendering_backend(), None)
    }

    /// Creates an app in an existing OpenGL context. `display` may be left over from an earlier battle.
    pub fn with(
        mut link: L,
        picture: &PictureArguments,
        report: Report,
        mut gl: Box<Context>,
        display: Option<Display>,
    ) -> Self {
        let settings = Settings::new(picture, &report, true);
        let mut player = PlayerInput::new(settings, report.initial_view.groups.clone());
        let display =
            display.or_else(|| Display::new(&mut *gl).map_err(|error| link.fail(error)).ok());
        player.requests.extend(player.settings.requests());
        let view = player.settings.view(&report, size(), 1.0);
        let playhead = Playhead::new(report.frame.tick());
        Self { link, gl, display, player, report, view, playhead, drawn_at: clock::now() }
    }

    /// Offers an event to the panels, and returns whether the pointer is over a panel that takes it.
    fn offer(&mut self, event: impl FnOnce(&mut Input)) -> bool {
        self.display.as_mut().is_some_and(|it| it.hud.offer(event, self.player.pointer()))
    }

    fn input(&mut self, act: impl FnOnce(&mut PlayerInput, &FrameContext<'_>)) {
        let (hud, pointer) = (self.display.as_ref().map(|it| &it.hud), self.player.pointer());
        let on_minimap = hud.and_then(|hud| hud.minimap_position(pointer));
        let on_timeline = hud.and_then(|hud| hud.timeline_fraction(pointer));
        let context =
            FrameContext { report: &self.report, view: &self.view, on_minimap, on_timeline };
        act(&mut self.player, &context);
    }
}

impl<L: Link> WindowHandler for App<L> {
    fn update(&mut self) {
        if let Some(report) = self.link.exchange(std::mem::take(&mut self.player.requests)) {
            if !Arc::ptr_eq(&report.initial_view, &self.report.initial_view) {
                self.player.reset_for_army(&report, size());
            }
            self.report = report;
        }
    }

    fn draw(&mut self) {
        let (Some(display), now) = (&mut self.display, clock::now()) else { return };
        let (report, player) = (&self.report, &mut self.player);
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.drawn_at, now));
        let mean = player.settings.frame_time.map_or(elapsed, |mean| (7 * mean + elapsed) / 8);
        player.settings.frame_time = Some(mean);
        player.advance(elapsed, report);
        let fraction =
            self.playhead.advance(elapsed, report.frame.tick(), report.interval, report.is_paused);
        self.view = player.settings.view(report, size(), fraction);
        self.view.highlights = player.highlights(report, &self.view);
        display.hud.set_dpi_scale(self.link.dpi_scale());
        if let Err(error) = display.draw(&mut *self.gl, None, report, &player.settings, &self.view)
        {
            self.display = None;
            self.link.fail(error);
        } else if let Some(focus) = display.hud.take_clicked_link() {
            player.inspect(focus);
        }
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.offer(|input| input.point([x, y]));
        let on_minimap = self.display.as_ref().and_then(|it| it.hud.minimap_position(vec2(x, y)));
        self.player.point(vec2(x, y), on_minimap);
    }

    fn mouse_wheel_event(&mut self, notches: f32) {
        if !self.offer(|input| input.scroll(notches)) {
            self.input(|player, context| player.scroll(notches, context));
        }
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.mouse_motion_event(x, y);
        if !self.offer(|input| input.button(button, true, [x, y])) {
            self.input(|player, context| player.press(button, context));
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.mouse_motion_event(x, y);
        self.offer(|input| input.button(button, false, [x, y]));
        self.input(|player, context| player.release(button, context));
    }

    fn key_down_event(&mut self, key: Key, _: KeyMods, is_repeat: bool) {
        // A key that was released in another window is reported as a repeat when it is next pressed.
        if !(is_repeat && self.player.holds(key))
            || matches!(key.symbol, KeyCode::Period | KeyCode::Comma)
        {
            self.input(|player, context| player.key(key, true, context));
        }
    }

    fn key_up_event(&mut self, key: Key, _: KeyMods) {
        self.input(|player, context| player.key(key, false, context));
    }

    fn focus_lost_event(&mut self) {
        self.player.release_all();
    }
}

fn size() -> [u32; 2] {
    <[f32; 2]>::from(window::screen_size()).map(|side| side as u32)
}
