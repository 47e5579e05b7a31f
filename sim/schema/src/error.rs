//! The error for bad input.

use std::fmt;

/// Something wrong with an input file: which file, which line, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    file: String,
    line: Option<usize>,
    cause: String,
}

impl InputError {
    /// An error in `file`, at a line counted from 1 or in the file as a whole.
    pub fn new(file: impl fmt::Display, line: Option<usize>, cause: impl Into<String>) -> Self {
        Self { file: file.to_string(), line, cause: cause.into() }
    }

    /// The file's path, or the name of a text that has no file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1, unless the error is about the whole file.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}:{line}: {}", self.file, self.cause),
            None => write!(formatter, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for InputError {}
