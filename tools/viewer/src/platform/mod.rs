//! Gives every window the same events on every platform.
//!
//! Miniquad passes on each platform's own key codes, wheel units and way of quitting. The [`Adapter`]
//! takes its events, and a [`WindowHandler`] gets them with those differences removed.

mod adapter;
mod keyboard;
mod layout;
#[cfg(test)]
mod tests;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod x11;
#[cfg(target_os = "linux")]
mod xkb;

use std::env;

pub use adapter::Adapter;
pub use layout::Key;
use layout::Keymap;
use miniquad::{KeyMods, MouseButton};

/// Handles a window's events. Positions are in pixels from the top left.
pub trait WindowHandler {
    /// Called once a frame, before `draw`.
    fn update(&mut self) {}

    /// Draws a frame.
    fn draw(&mut self);

    /// The pointer has moved.
    fn mouse_motion_event(&mut self, _x: f32, _y: f32) {}

    /// The wheel has turned. Away from the user is positive, and a trackpad gives fractions of a notch.
    fn mouse_wheel_event(&mut self, _notches: f32) {}

    /// A mouse button was pressed.
    fn mouse_button_down_event(&mut self, _: MouseButton, _x: f32, _y: f32) {}

    /// A mouse button was released.
    fn mouse_button_up_event(&mut self, _: MouseButton, _x: f32, _y: f32) {}

    /// A character was typed. This comes after the press of its key.
    fn char_event(&mut self, _: char, _: KeyMods) {}

    /// A key was pressed, or has repeated.
    fn key_down_event(&mut self, _: Key, _: KeyMods, _is_repeat: bool) {}

    /// A key was released.
    fn key_up_event(&mut self, _: Key, _: KeyMods) {}

    /// The window has lost the keyboard. The keys that are down will get no release event.
    fn focus_lost_event(&mut self) {}

    /// Returns whether to close the window. If so, there is one more update.
    fn quit_requested_event(&mut self) -> bool {
        true
    }
}

/// The window system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    X11,
    Wayland,
    Windows,
    MacOs,
    Browser,
}

impl Platform {
    /// The window system that a window will open on. Where Linux has both, that is X11.
    pub fn current() -> Self {
        if cfg!(target_arch = "wasm32") {
            Self::Browser
        } else if cfg!(windows) {
            Self::Windows
        } else if cfg!(target_os = "macos") {
            Self::MacOs
        } else if is_set("DISPLAY") {
            Self::X11
        } else {
            Self::Wayland
        }
    }

    /// Converts miniquad's wheel amount to notches. The result is at most one, as some platforms accelerate a fast
    /// wheel, and some Wayland compositors give 15 for a notch.
    fn notches(self, amount: f32) -> f32 {
        let notch = match self {
            Self::X11 => 1.0,
            Self::Wayland | Self::MacOs => 10.0,
            Self::Browser => 100.0,
            Self::Windows => 120.0,
        };
        (amount / notch).clamp(-1.0, 1.0)
    }

    /// Whether miniquad sends the typed character before the key press, and not after it.
    fn types_before_press(self) -> bool {
        matches!(self, Self::X11 | Self::Browser)
    }

    /// The keymap, on the platforms where miniquad names a key by its first symbol and not by its position.
    fn keymap(self) -> Option<Box<dyn Keymap>> {
        match self {
            #[cfg(target_os = "linux")]
            Self::X11 => Some(Box::new(x11::Connection::open()?)),
            #[cfg(target_os = "linux")]
            Self::Wayland => Some(Box::new(wayland::Connection::open()?)),
            _ => None,
        }
    }
}

pub fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}
