//! Reads input files, with errors that name the file, the line and the cause.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use throng_flow::moving_ai::{self, Layers, Route};
use throng_flow::{CostGrid, ParseError, Picture};

/// The largest map or route file, in MiB. It holds the largest map even as UTF-16.
const MAX_MAP_MIB: u64 = 40;
/// The largest PNG, in MiB. It holds the largest map in 16-bit colour with no compression.
const MAX_PICTURE_MIB: u64 = 130;

/// Something wrong with a scenario, a map or a request to change one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    file: String,
    line: Option<usize>,
    cause: String,
}

impl InputError {
    pub(crate) fn new(
        file: impl fmt::Display,
        line: Option<usize>,
        cause: impl Into<String>,
    ) -> Self {
        Self { file: file.to_string(), line, cause: cause.into() }
    }

    /// The file's path, or the name of the built-in scenario.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1, unless the fault lies with the whole file.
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

/// Reads a `.png` as costs, and any other file as a Moving AI map.
pub fn read_map(path: &Path) -> Result<CostGrid, InputError> {
    read_layers(path).map(|layers| layers.land)
}

/// The same with its water, which a battle takes for a wall.
pub fn read_layers(path: &Path) -> Result<Layers, InputError> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return read_picture(path).map(|picture| Layers::dry(picture.costs()));
    }
    moving_ai::parse_layers(&read_text(path, MAX_MAP_MIB)?).map_err(|error| in_file(path, &error))
}

/// Reads a Moving AI `.scen` file. If `map` is given, a row with its width and height exchanged is refused.
pub fn read_routes(path: &Path, map: Option<&CostGrid>) -> Result<Vec<Route>, InputError> {
    moving_ai::parse_routes(&read_text(path, MAX_MAP_MIB)?, map)
        .map_err(|error| in_file(path, &error))
}

fn in_file(path: &Path, error: &ParseError) -> InputError {
    InputError::new(path.display(), Some(error.line()), error.cause())
}

pub(crate) fn read_picture(path: &Path) -> Result<Picture, InputError> {
    Picture::decode(&read_bytes(path, MAX_PICTURE_MIB)?)
        .map_err(|cause| InputError::new(path.display(), None, cause.to_string()))
}

fn read_bytes(path: &Path, max_mib: u64) -> Result<Vec<u8>, InputError> {
    let error = |cause: &str| InputError::new(path.display(), None, cause);
    let mut bytes = Vec::new();
    (File::open(path).and_then(|file| file.take((max_mib << 20) + 1).read_to_end(&mut bytes)))
        .map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => error("there is no such file"),
            _ => error(&format!("cannot be read: {cause}")),
        })?;
    if bytes.len() as u64 > max_mib << 20 {
        return Err(error(&format!("the file is larger than the limit of {max_mib} MiB")));
    }
    Ok(bytes)
}

/// Reads UTF-8, or UTF-16 that starts with a byte-order mark.
pub(crate) fn read_text(path: &Path, max_mib: u64) -> Result<String, InputError> {
    let error = |line: Option<usize>, cause: &str| InputError::new(path.display(), line, cause);
    let bytes = read_bytes(path, max_mib)?;
    let unit: fn([u8; 2]) -> u16 = match bytes[..] {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|bad| {
                let line = line_at(bad.as_bytes(), bad.utf8_error().valid_up_to());
                error(Some(line), "this is not UTF-8 text; save the file as UTF-8")
            });
        }
    };
    let (pairs, odd_byte) = bytes.as_chunks();
    (String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok())
        .filter(|_| odd_byte.is_empty())
        .ok_or_else(|| error(None, "this is not valid UTF-16 text; save the file as UTF-8"))
}

/// The line that holds a byte, counted from 1.
pub(crate) fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}
