//! The scenario's `[[scripts]]`: game logic in Rhai.

use std::path::PathBuf;

use super::Rules;
use throng_schema::{FilePath, InputError, Optional, Prose, Value, table};

pub(super) const RHAI: Prose = Prose("text, best between `'''`");

table! {
    /// A [script](scripts.md) in Rhai. Give a `file` or a `text`.
    pub struct Script where Script::check {
        /// Its file, which is read when the battle is set up.
        file: Option<PathBuf> = None => Optional(FilePath),
        /// Its text.
        text: Option<String> = None => Optional(RHAI),
    }
}

impl Script {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        table
            .need_one_of("either a `file` or a `text`", &[self.file.is_some(), self.text.is_some()])
    }
}

impl Rules {
    /// Whether it has scripts, or triggers, which are made into scripts.
    pub fn is_scripted(&self) -> bool {
        !(self.scripts.is_empty() && self.triggers.is_empty())
    }

    pub(super) fn check_scripts(&self, table: &Value<'_>) -> Result<(), InputError> {
        let cause = "cannot run, as throng-battle was built without its `script` feature";
        let key = if self.scripts.is_empty() { "triggers" } else { "scripts" };
        table.refuse_if(self.is_scripted() && !cfg!(feature = "script"), key, cause)
    }
}
