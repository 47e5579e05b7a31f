//! Why a script was refused or stopped.

use rhai::{EvalAltResult, Position};

/// A fault in a script. The same scripts give it at the same place on every machine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("script {}, line {line}: {cause}", u64::from(*.script) + 1)]
pub struct ScriptError {
    pub(crate) script: u32,
    pub(crate) line: u32,
    pub(crate) cause: String,
}

impl ScriptError {
    /// The script's position in the list, from 0.
    pub fn script(&self) -> usize {
        self.script as usize
    }

    /// The line in its text, from 1.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

/// A fault in one script, whose position in the list is not yet known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fault {
    pub line: u32,
    pub cause: String,
}

impl Fault {
    /// A cause may quote a script's own text, so it is cut short and kept to one line.
    pub fn new(line: u32, cause: &str) -> Self {
        const LONGEST: usize = 300;
        let symbols = cause.chars().take(LONGEST).map(|it| if it.is_control() { ' ' } else { it });
        let more = if cause.chars().nth(LONGEST).is_some() { "..." } else { "" };
        Self { line, cause: symbols.chain(more.chars()).collect() }
    }

    /// Rhai gives no line for some errors. They are at `reached`.
    pub fn of(error: EvalAltResult, reached: u32) -> Self {
        let line = line_of(error.position()).unwrap_or(reached);
        match error {
            EvalAltResult::ErrorInFunctionCall(_, _, inner, _) => Self::of(*inner, reached),
            EvalAltResult::ErrorTooManyVariables(_) => Self::new(
                reached,
                &format!("there are more than {} variables", crate::engine::MAX_VARIABLES),
            ),
            EvalAltResult::ErrorRuntime(thrown, _) if thrown.is_string() => {
                Self::new(line, &thrown.to_string())
            }
            mut other => {
                let text = other.clear_position().to_string();
                Self::new(line, &text.replace("&str | ImmutableString | String", "string"))
            }
        }
    }

    pub fn in_script(self, script: usize) -> ScriptError {
        ScriptError { script: script as u32, line: self.line, cause: self.cause }
    }
}

pub(crate) fn line_of(position: Position) -> Option<u32> {
    position.line().map(|line| line as u32)
}
