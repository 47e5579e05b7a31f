//! Takes miniquad's events, and passes them to a window's handler in order.

use miniquad::{EventHandler, KeyCode, KeyMods, MouseButton, window};

use super::keyboard::Keyboard;
use super::{Platform, WindowHandler};

pub struct Adapter<H> {
    pub(super) handler: H,
    pub(super) keyboard: Keyboard,
    platform: Platform,
    is_closing: bool,
}

impl<H: WindowHandler> Adapter<H> {
    pub fn new(platform: Platform, handler: H) -> Self {
        Self { handler, keyboard: Keyboard::new(platform), platform, is_closing: false }
    }

    /// The handler, after any pending key press has been delivered to it.
    fn handler(&mut self) -> &mut H {
        self.keyboard.flush(&mut self.handler);
        &mut self.handler
    }
}

impl<H: WindowHandler> EventHandler for Adapter<H> {
    fn update(&mut self) {
        self.handler().update();
        if self.is_closing {
            window::order_quit();
        }
    }

    fn draw(&mut self) {
        self.handler().draw();
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.handler().mouse_motion_event(x, y);
    }

    fn mouse_wheel_event(&mut self, _: f32, amount: f32) {
        let notches = self.platform.notches(amount);
        self.handler().mouse_wheel_event(notches);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.handler().mouse_button_down_event(button, x, y);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.handler().mouse_button_up_event(button, x, y);
    }

    fn char_event(&mut self, typed: char, modifiers: KeyMods, _is_repeat: bool) {
        self.keyboard.type_char(typed, modifiers, &mut self.handler);
    }

    fn key_down_event(&mut self, code: KeyCode, modifiers: KeyMods, is_repeat: bool) {
        self.keyboard.press(code, modifiers, is_repeat, &mut self.handler);
    }

    fn key_up_event(&mut self, code: KeyCode, modifiers: KeyMods) {
        self.keyboard.release(code, modifiers, &mut self.handler);
    }

    /// Miniquad also sends this when the window loses the keyboard.
    fn window_minimized_event(&mut self) {
        self.handler().focus_lost_event();
        self.keyboard.release_all();
    }

    /// If the quit is granted or ordered in this callback, macOS ends the process at once, and no replay or save is
    /// finished. A quit that is ordered in an update makes `miniquad::start` return.
    fn quit_requested_event(&mut self) {
        window::cancel_quit();
        self.is_closing |= self.handler().quit_requested_event();
    }
}
