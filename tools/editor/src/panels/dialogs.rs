//! Saving, closing and recovering, and the dialogs that keep them from losing work.

use std::path::PathBuf;

use egui::{Context, Id, Key, Modal, TextEdit, Ui};
use throng_viewer::ALARM;

use super::{Editor, WindowRequest};
use crate::model::{Document, OrphanedRecovery, SaveError};

pub struct Dialog {
    question: Question,
    /// Whether the window closes once the scenario is saved.
    is_closing: bool,
}

enum Question {
    Close,
    Recover(OrphanedRecovery),
    /// This file has contents that a save would overwrite.
    Conflict(PathBuf),
    /// The path that has been typed, and why the last save failed.
    Path(String, String),
}

impl Dialog {
    /// A dialog that offers the work that an earlier editor did not save, if there is any.
    pub fn offering_recovery(document: &Document) -> Option<Self> {
        let question = Question::Recover(OrphanedRecovery::find(document.path())?);
        Some(Self { question, is_closing: false })
    }
}

impl Editor {
    pub(super) fn save(&mut self, to: PathBuf, may_replace: bool, is_closing: bool) {
        self.dialog = None;
        match self.document.save(&to, may_replace) {
            Ok(()) => {
                self.set_message(format!("Saved {}", to.display()), false);
                self.request = is_closing.then_some(WindowRequest::Close);
            }
            Err(SaveError::Conflict) => {
                self.dialog = Some(Dialog { question: Question::Conflict(to), is_closing })
            }
            Err(SaveError::Failed(failure)) => self.ask_for_path(failure.to_string(), is_closing),
        }
    }

    pub(super) fn ask_for_path(&mut self, error: String, is_closing: bool) {
        let path = self.document.free_path().display().to_string();
        self.dialog = Some(Dialog { question: Question::Path(path, error), is_closing });
    }

    pub(super) fn close(&mut self) {
        match self.document.has_changes() {
            true => self.dialog = Some(Dialog { question: Question::Close, is_closing: true }),
            false => self.close_without_saving(),
        }
    }

    fn close_without_saving(&mut self) {
        self.discard_changes();
        self.request = Some(WindowRequest::Close);
    }

    pub(super) fn dialog(&mut self, context: &Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        let frame = egui::Frame::popup(&context.style()).inner_margin(16);
        let shown = Modal::new(Id::new("dialog")).frame(frame).show(context, |ui| {
            ui.set_width(420.0);
            ui.spacing_mut().item_spacing.y = 10.0;
            self.ask(ui, &mut dialog)
        });
        if !shown.inner && !shown.should_close() {
            self.dialog = Some(dialog);
        } else {
            context.request_repaint();
        }
    }

    /// Shows the dialog's contents, and returns whether the user has answered.
    fn ask(&mut self, ui: &mut Ui, Dialog { question, is_closing }: &mut Dialog) -> bool {
        let (own, is_closing) = (self.document.path().to_owned(), *is_closing);
        let answer;
        match question {
            Question::Close => {
                ui.heading("Save the changes?");
                ui.label(format!("{} has changes that are not saved.", own.display()));
                answer = buttons(ui, &["Save", "Discard them"]);
                match answer {
                    Some("Save") => self.save(own, false, true),
                    Some("Discard them") => self.close_without_saving(),
                    _ => {}
                }
            }
            Question::Recover(orphan) => {
                ui.heading("Recover the unsaved work?");
                ui.label(format!("{} has work that was never saved.", orphan.path.display()));
                if orphan.is_outdated {
                    ui.colored_label(ALARM, format!("{} has been changed since.", own.display()));
                }
                ui.label("If you recover it, Undo brings the saved version back.");
                answer = buttons(ui, &["Recover it", "Delete it"]);
                let done = match answer {
                    Some("Recover it") => self.document.recover(orphan),
                    Some("Delete it") => self.document.discard(orphan),
                    _ => Ok(()),
                };
                done.unwrap_or_else(|failure| self.warn(&failure));
            }
            Question::Conflict(path) => {
                let is_own = *path == own;
                ui.heading(if is_own { "The file has changed" } else { "The file exists" });
                let name = path.display();
                ui.label(format!("{name} holds something that did not come from this window."));
                if is_own {
                    ui.label("If you load it, Undo brings your version back.");
                }
                answer =
                    buttons(ui, &["Save as…", "Replace it", "Load it"][..2 + usize::from(is_own)]);
                match answer {
                    Some("Save as…") => self.ask_for_path(String::new(), is_closing),
                    Some("Replace it") => self.save(path.clone(), true, is_closing),
                    Some("Load it") => self.document.reload().unwrap_or_else(|it| self.warn(&it)),
                    _ => {}
                }
            }
            Question::Path(path, error) => {
                ui.heading("Save as");
                if !error.is_empty() {
                    ui.colored_label(ALARM, &*error);
                }
                let typed = ui.add(TextEdit::singleline(path).desired_width(f32::INFINITY));
                if ui.memory(|memory| memory.focused().is_none()) {
                    typed.request_focus();
                }
                answer = buttons(ui, &["Save"]);
                if answer == Some("Save") {
                    self.save(path.trim().into(), false, is_closing);
                }
            }
        }
        answer.is_some()
    }
}

/// Shows these buttons and `Cancel`, and returns the one that is clicked. Enter clicks the first.
fn buttons(ui: &mut Ui, labels: &[&'static str]) -> Option<&'static str> {
    let mut answer = ui.input(|input| input.key_pressed(Key::Enter)).then_some(labels[0]);
    ui.horizontal(|ui| {
        for &label in labels.iter().chain(&["Cancel"]) {
            if ui.add(egui::Button::new(label).selected(label == labels[0])).clicked() {
                answer = Some(label);
            }
        }
    });
    answer
}
