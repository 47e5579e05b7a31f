//! When unsaved work is written to the recovery file.

use std::time::Duration;

use throng_frontend::{Failure, note};

use super::Editor;
use crate::model::Document;

/// From a change to its autosave. The changes that follow within this time share that autosave.
const DELAY: Duration = Duration::from_secs(1);

pub struct Autosave {
    /// The document's revision at the last autosave.
    revision: u64,
    due_at: Option<Duration>,
    /// Whether the work has been given up, or kept for the last time.
    has_ended: bool,
}

impl Autosave {
    pub fn new(document: &Document) -> Self {
        Self { revision: document.revision(), due_at: None, has_ended: false }
    }
}

impl Editor {
    /// Says whether an autosave has failed. It waits for the end of a drag, which it would hold up.
    pub(super) fn autosave_if_due(&mut self, now: Duration) -> bool {
        self.autosave.revision != self.document.revision()
            && now >= *self.autosave.due_at.get_or_insert(now + DELAY)
            && !self.hand.is_gripping()
            && self.autosave_now()
    }

    /// Says whether it has failed, which the line of status then shows.
    pub(super) fn autosave_now(&mut self) -> bool {
        if self.autosave.has_ended {
            return false;
        }
        self.autosave = Autosave::new(&self.document);
        let Err(failure) = self.document.autosave() else { return false };
        self.warn(&Failure::Other(format!("The autosave has failed: {failure}")));
        true
    }

    /// Gives the unsaved work up.
    pub(super) fn discard_changes(&mut self) {
        self.autosave.has_ended = true;
        self.document.remove_recovery();
    }

    /// For when the window has gone. Any changes that the user was not asked about are kept.
    pub fn end(&mut self) -> Result<(), Failure> {
        if !self.autosave.has_ended {
            if let Some(path) = self.document.autosave()? {
                note(&format!("the changes that were not saved are in {}", path.display()));
            }
            self.autosave.has_ended = true;
        }
        self.failure.take().map_or(Ok(()), Err)
    }
}
