//! Converts a window's events for egui.

use std::collections::VecDeque;

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect, vec2};
use miniquad::MouseButton;
use throng_frontend::clock;

/// The side of the largest map, at a pixel for each cell.
const MAX_TEXTURE_SIDE: usize = 4096;

/// A queue of a window's events, which egui takes one pass at a time.
#[derive(Debug)]
pub struct Input {
    /// Pixels per point.
    pub dpi_scale: f32,
    /// The modifier keys that are down.
    pub modifiers: Modifiers,
    waiting: VecDeque<(Event, Modifiers)>,
}

impl Input {
    /// Creates an empty queue, and sets `context` up to take its input from it.
    pub fn of(context: &egui::Context) -> Self {
        // A slow frame between a press and its release must not turn a click into a drag.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        Self { dpi_scale: 1.0, modifiers: Modifiers::NONE, waiting: VecDeque::new() }
    }

    /// Queues an event.
    pub fn push(&mut self, event: Event) {
        self.waiting.push_back((event, self.modifiers));
    }

    /// Queues a press and a release of a key.
    pub fn tap(&mut self, modifiers: Modifiers, key: Key) {
        for pressed in [true, false] {
            self.push(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
        }
    }

    /// Queues a move of the pointer.
    pub fn point(&mut self, pixel: [f32; 2]) {
        self.push(Event::PointerMoved(Pos2::from(pixel) / self.dpi_scale));
    }

    /// Queues a press or a release of a mouse button.
    pub fn button(&mut self, button: MouseButton, pressed: bool, pixel: [f32; 2]) {
        let button = match button {
            MouseButton::Left => PointerButton::Primary,
            MouseButton::Right => PointerButton::Secondary,
            MouseButton::Middle => PointerButton::Middle,
            MouseButton::Unknown => return,
        };
        let (pos, modifiers) = (Pos2::from(pixel) / self.dpi_scale, self.modifiers);
        self.push(Event::PointerButton { pos, button, pressed, modifiers });
    }

    /// Queues a turn of the wheel.
    pub fn scroll(&mut self, notches: f32) {
        let (unit, delta, modifiers) = (MouseWheelUnit::Line, vec2(0.0, notches), self.modifiers);
        self.push(Event::MouseWheel { unit, delta, modifiers });
    }

    /// Whether no event is waiting.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The input of one pass: one press or release, or else a run of moves. Egui looks only at the state at the end of
    /// a pass, so it would miss a drag that began and ended between two frames.
    pub fn take(&mut self, screen: Rect) -> RawInput {
        let is_move =
            |event: &Event| matches!(event, Event::PointerMoved(_) | Event::MouseWheel { .. });
        let moves = self.waiting.iter().take_while(|(event, _)| is_move(event)).count();
        let modifiers = self.waiting.front().map_or(self.modifiers, |&(_, held)| held);
        let events = self.waiting.drain(..moves.max(1).min(self.waiting.len()));
        let mut input = RawInput {
            screen_rect: Some(screen),
            max_texture_side: Some(MAX_TEXTURE_SIDE),
            time: Some(clock::now().as_secs_f64()),
            events: events.map(|(event, _)| event).collect(),
            modifiers,
            ..RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(self.dpi_scale);
        input
    }
}
