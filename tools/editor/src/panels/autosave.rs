//! Decides when unsaved work is written to the recovery file.

use std::time::Duration;

use throng_frontend::{Failure, note};

use super::Editor;
use crate::model::Document;

/// The time from a change to its autosave. Later changes within this time share that autosave.
const DELAY: Duration = Duration::from_secs(1);

pub struct Autosave {
    /// The document's revision at the last autosave.
    revision: u64,
    due_at: Option<Duration>,
    /// Whether the work has been discarded, or autosaved for the last time.
    has_ended: bool,
}

impl Autosave {
    pub fn new(document: &Document) -> Self {
        Self { revision: document.revision(), due_at: None, has_ended: false }
    }
}

impl Editor {
    /// Returns whether an autosave has failed. An autosave waits for the end of a drag, which it would stall.
    pub(super) fn autosave_if_due(&mut self, now: Duration) -> bool {
        self.autosave.revision != self.document.revision()
            && now >= *self.autosave.due_at.get_or_insert(now + DELAY)
            && !self.tools.is_dragging()
            && self.autosave_now()
    }

    /// Returns whether the autosave has failed. The status bar then shows why.
    pub(super) fn autosave_now(&mut self) -> bool {
        if self.autosave.has_ended {
            return false;
        }
        self.autosave = Autosave::new(&self.document);
        let Err(failure) = self.document.autosave() else { return false };
        self.warn(&Failure::Other(format!("The autosave has failed: {failure}")));
        true
    }

    /// Discards the unsaved work.
    pub(super) fn discard_changes(&mut self) {
        self.autosave.has_ended = true;
        self.document.remove_recovery();
    }

    /// Call it when the window has closed. It autosaves any changes that the user was not asked about.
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
