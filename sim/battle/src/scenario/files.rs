//! Reads maps and routes, with errors that name the file, the line and the cause.

use std::path::Path;

use throng_flow::moving_ai::{self, Layers, Route};
use throng_flow::{CostGrid, ParseError, Picture};
pub use throng_schema::InputError;
use throng_schema::text::{read_bytes, read_text};

/// The largest map or route file, in MiB. It holds the largest map even as UTF-16.
const MAX_MAP_MIB: u64 = 40;
/// The largest PNG, in MiB. It holds the largest map in 16-bit colour with no compression.
const MAX_PICTURE_MIB: u64 = 130;

/// Reads a `.png` as costs, and any other file as a Moving AI map.
pub fn read_map(path: &Path) -> Result<CostGrid, InputError> {
    read_layers(path).map(|layers| layers.land)
}

/// As [`read_map`], but also returns the map's water, which a battle treats as a wall.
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
