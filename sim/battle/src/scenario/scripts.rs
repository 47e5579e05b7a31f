//! Reads the scripts that `[[scripts]]` names, and notes where each came from.

use throng_ecs::Encode;

use super::Scenario;
use throng_schema::InputError;
use throng_schema::Value;
use throng_schema::text::normal_text;
use throng_schema::text::read_text;

use crate::rules::Script;

const MAX_FILE_MIB: u64 = 1;

/// The file in which a script's text is, and its first and last line there.
#[derive(Clone, Debug, Encode)]
pub(crate) struct Origin {
    pub file: String,
    pub lines: [u32; 2],
}

#[cfg(feature = "script")]
impl Origin {
    pub fn whole(file: String) -> Self {
        Self { file, lines: [1, u32::MAX] }
    }

    /// Leaves only the name of its file. The path may be another system's.
    pub fn drop_folders(&mut self) {
        self.file.drain(..self.file.rfind(['/', '\\']).map_or(0, |at| at + 1));
    }
}

/// The place of each `text` or `file` in a scenario.
pub(super) fn origins(root: &Value<'_>) -> Vec<Origin> {
    let origin = |script: &Value<'_>| {
        let (file, lines) = script.get("text").as_ref().unwrap_or(script).extent();
        Origin { file: file.display().to_string(), lines: lines.map(|line| line as u32) }
    };
    root.items_in("scripts").iter().map(origin).collect()
}

impl Scenario {
    /// Each script as text that is the same however its file was saved.
    pub(super) fn scripts(&self) -> Result<Vec<Script>, InputError> {
        let read = |(at, script): (usize, &Script)| {
            let line = self.lines.scripts.get(at).map(|origin| origin.lines[0] as usize);
            let text = match &script.file {
                Some(path) => read_text(path, MAX_FILE_MIB)
                    .map_err(|cause| self.named_at(line, "scripts.file", cause))?,
                None => script.text.clone().unwrap_or_default(),
            };
            let text = normal_text(text.trim_start_matches('\u{feff}').trim_end());
            Ok(Script { file: None, text: Some(text) })
        };
        self.rules.scripts.iter().enumerate().map(read).collect()
    }

    /// Where the text of each script is, and then each trigger. Rules that a program has made have no lines.
    #[cfg(feature = "script")]
    pub(crate) fn origins(&self) -> Vec<Origin> {
        let origin = |(at, script): (usize, &Script)| match &script.file {
            Some(path) => Origin::whole(path.display().to_string()),
            None => (self.lines.scripts.get(at).cloned())
                .unwrap_or_else(|| Origin::whole(format!("{}, script {}", self.name, at + 1))),
        };
        let trigger = |at: usize| match self.lines.triggers.get(at) {
            Some(&line) => Origin { file: self.name.clone(), lines: [line as u32; 2] },
            None => Origin { file: format!("{}, trigger {}", self.name, at + 1), lines: [1; 2] },
        };
        let triggers = (0..self.rules.triggers.len()).map(trigger);
        self.rules.scripts.iter().enumerate().map(origin).chain(triggers).collect()
    }
}
