//! `[[scripts]]`.

use std::path::PathBuf;

use super::Rules;
use crate::InputError;
use crate::keys::{File, Form, Manual, Optional, Shape, Value, quote, table};

table! {
    /// A [script](scripts.md) in Rhai. Give a `file` or a `text`.
    pub struct Script where Script::check {
        /// Its file, which is read when the battle is set up.
        file: Option<PathBuf> = None => Optional(File),
        /// Its text.
        text: Option<String> = None => Optional(Code),
    }
}

impl Script {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        match self.file.is_some() == self.text.is_some() {
            true => Err(table.fault("needs either a `file` or a `text`")),
            false => Ok(()),
        }
    }
}

impl Rules {
    pub(super) fn check_scripts(&self, table: &Value<'_>) -> Result<(), InputError> {
        let cause = "cannot run, as throng-battle was built without its `script` feature";
        match self.scripts.is_empty() || cfg!(feature = "script") {
            true => Ok(()),
            false => Err(table.fault_in("scripts", cause)),
        }
    }
}

struct Code;

impl Form<String> for Code {
    fn read(&self, value: &Value<'_>, _: Option<&String>) -> Result<String, InputError> {
        value.text().map(str::to_owned)
    }

    fn write(&self, value: &String) -> Option<String> {
        Some(quote(value))
    }

    fn describe(&self, _: &mut Manual) -> String {
        "text, best between `'''`".to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Text
    }
}
