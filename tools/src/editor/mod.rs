//! `throng edit`.
//!
//! The [`model`] holds the scenario, changes it and saves it. The [`panels`] show it with egui, and
//! turn input into its edits. The [`window`] gives them events and draws them, or the viewer.

mod keyboard;
mod model;
mod panels;
mod window;

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use model::Document;
use panels::Editor;
use window::Window;

use crate::SharedSetUp;
use crate::arguments::EditArguments;
use crate::failure::Failure;
use crate::viewer::desktop;

pub fn run(arguments: &EditArguments, set_up: &SharedSetUp) -> Result<(), Failure> {
    let document = Document::open(&arguments.scenario)?;
    if !desktop::has_display() {
        return Err(Failure::Window("there is no display to open the editor on".to_owned()));
    }
    // Shared, as some platforms never drop the window.
    let editor = Rc::new(RefCell::new(Editor::new(document, set_up.clone())));
    let (lent, set_up) = (editor.clone(), set_up.clone());
    let settings = desktop::settings("editor", arguments.size);
    let open = || desktop::open(settings, || Window::new(lent, set_up));
    let shown = panic::catch_unwind(AssertUnwindSafe(open));
    let ended = editor.borrow_mut().end();
    shown.unwrap_or_else(|payload| panic::resume_unwind(payload)).and(ended)
}
