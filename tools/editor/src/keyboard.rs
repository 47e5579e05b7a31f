//! Passes the keyboard, the clipboard and the cursor's shape between miniquad and egui.

use egui::{Event, Key, Modifiers, OutputCommand, PlatformOutput};
use miniquad::{CursorIcon, KeyCode, KeyMods, window};
use throng_viewer::Input;

const IS_MAC: bool = cfg!(target_os = "macos");

/// Queues a key event. The editor has only shortcuts, so `code` is the key's symbol and not its position.
pub fn key(input: &mut Input, code: KeyCode, mut held: KeyMods, pressed: bool) {
    // X11 gives the modifiers as they were before the event.
    match code {
        KeyCode::LeftShift | KeyCode::RightShift => held.shift = pressed,
        KeyCode::LeftControl | KeyCode::RightControl => held.ctrl = pressed,
        KeyCode::LeftAlt | KeyCode::RightAlt => held.alt = pressed,
        KeyCode::LeftSuper | KeyCode::RightSuper => held.logo = pressed,
        _ => {}
    }
    let (KeyMods { shift, alt, logo, .. }, ctrl, command) = (held, is_ctrl(held), is_command(held));
    let modifiers = Modifiers { alt, ctrl, shift, mac_cmd: IS_MAC && logo, command };
    input.modifiers = modifiers;
    let key = match code {
        KeyCode::KpEnter => Some(Key::Enter),
        KeyCode::LeftBracket => Some(Key::OpenBracket),
        KeyCode::RightBracket => Some(Key::CloseBracket),
        _ => Key::from_name(&format!("{code:?}")),
    };
    match key.map(|key| (key, command && pressed)) {
        Some((Key::C, true)) => input.push(Event::Copy),
        Some((Key::X, true)) => input.push(Event::Cut),
        Some((Key::V, true)) => {
            input.push(Event::Paste(window::clipboard_get().unwrap_or_default()))
        }
        Some((key, _)) => {
            input.push(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
        }
        None => {}
    }
}

pub fn text(input: &mut Input, symbol: char, held: KeyMods) {
    // MacOS sends the arrows and the function keys as private characters.
    let is_key = symbol.is_control() || ('\u{e000}'..='\u{f8ff}').contains(&symbol);
    if !is_key && !is_command(held) {
        input.push(Event::Text(symbol.into()));
    }
}

/// Does what egui asks of the platform.
pub fn apply_output(output: PlatformOutput) {
    for command in output.commands {
        if let OutputCommand::CopyText(text) = command {
            window::clipboard_set(&text);
        }
    }
    window::set_mouse_cursor(match output.cursor_icon {
        egui::CursorIcon::Text => CursorIcon::Text,
        egui::CursorIcon::PointingHand => CursorIcon::Pointer,
        egui::CursorIcon::Crosshair => CursorIcon::Crosshair,
        egui::CursorIcon::ResizeHorizontal => CursorIcon::EWResize,
        _ => CursorIcon::Default,
    });
}

fn is_command(held: KeyMods) -> bool {
    if IS_MAC { held.logo } else { is_ctrl(held) }
}

/// Windows reports AltGr as Ctrl and Alt.
fn is_ctrl(held: KeyMods) -> bool {
    held.ctrl && !held.alt
}
