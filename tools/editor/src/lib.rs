//! Throng's scenario editor. A game needs only the crate `throng`.
//!
//! `model` holds the scenario, changes it and saves it. `panels` shows it with egui, and turns input into edits.
//! `window` passes events to the panels and draws them, or draws the viewer while the scenario is played.

mod keyboard;
mod model;
mod panels;
mod window;

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::rc::Rc;

use model::Document;
use panels::Editor;
use throng_frontend::{Failure, SetUp};
use throng_viewer::{has_display, open_window};
use window::Window;

/// Runs `throng edit`: opens a scenario in a window of this size, and returns when the window is closed.
pub fn edit(scenario: &Path, size: [u32; 2], set_up: &SetUp) -> Result<(), Failure> {
    let document = Document::open(scenario)?;
    if !has_display() {
        return Err(Failure::Window("there is no display to open the editor on".to_owned()));
    }
    // The editor is shared, as some platforms never drop the window.
    let editor = Rc::new(RefCell::new(Editor::new(document, set_up.clone())));
    let lent = editor.clone();
    let open = || open_window("editor", size, || Window::new(lent));
    let shown = panic::catch_unwind(AssertUnwindSafe(open));
    let ended = editor.borrow_mut().end();
    shown.unwrap_or_else(|payload| panic::resume_unwind(payload)).and(ended)
}
