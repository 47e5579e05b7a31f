//! The `[map]` table, and the terrain that it stands for.

use std::path::{Path, PathBuf};

use throng_flow::{CostGrid, generate};

use super::value::Value;
use crate::InputError;
use crate::files::read_map;
use crate::terrain::Terrain;

/// Beyond this many metres, an `f32` position is coarser than a millimetre.
const MAX_EXTENT: f32 = 16_384.0;

#[derive(Clone, Debug)]
pub(super) struct Map {
    pub source: Source,
    pub cell: f32,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Source {
    /// `named_at` is the scenario's line that gives the path, if one does.
    File {
        path: PathBuf,
        named_at: Option<usize>,
    },
    Generated(Generated),
}

#[derive(Clone, Debug)]
pub(super) struct Generated {
    pub size: [u32; 2],
    /// The size of a room and of a door.
    rooms: Option<(u32, u32)>,
    /// The share of the ground that they cover, and their size.
    boulders: Option<(f32, u32)>,
}

impl Map {
    pub fn parse(value: &Value<'_>, folder: &Path) -> Result<Self, InputError> {
        let table = value.table(&["file", "size", "cell", "rooms", "boulders"])?;
        let cells = |value: &Value<'_>| value.whole(1..=CostGrid::MAX_SIDE);
        let source = if let Some(file) = table.get("file") {
            if let Some(extra) = ["size", "rooms", "boulders"].iter().find_map(|key| table.get(key))
            {
                return Err(extra.fault("is for a generated map, but this one has a `file`"));
            }
            // A path written on Windows must find the same file elsewhere.
            let path = folder.join(file.text()?.replace('\\', "/"));
            Source::File { path, named_at: Some(file.line()) }
        } else {
            let size =
                table.get("size").ok_or_else(|| value.fault("needs a `file` or a `size`"))?;
            Source::Generated(Generated {
                size: size.list(cells)?,
                rooms: table.optional("rooms", |rooms| {
                    let rooms = rooms.table(&["size", "door"])?;
                    let size = rooms.or("size", 32, |size| size.whole(2..=CostGrid::MAX_SIDE))?;
                    Ok((size, rooms.or("door", 4, cells)?))
                })?,
                boulders: table.optional("boulders", |boulders| {
                    let boulders = boulders.table(&["cover", "size"])?;
                    let cover = boulders.or("cover", 0.05, |cover| cover.number(0.0..=0.35))?;
                    Ok((cover, boulders.or("size", 2, cells)?))
                })?,
            })
        };
        let cell = table.or("cell", 1.0, |cell| cell.number(0.1..=64.0))?;
        Ok(Self { source, cell, line: value.line() })
    }

    pub fn terrain(&self, scenario: &str, seed: u64) -> Result<Terrain, InputError> {
        let error = |line: usize, cause: String| InputError::new(scenario, Some(line), cause);
        let costs = match &self.source {
            Source::File { path, named_at } => read_map(path).map_err(|cause| match *named_at {
                Some(line) if cause.line().is_none() => error(line, format!("`map.file`: {cause}")),
                _ => cause,
            })?,
            &Source::Generated(Generated { size: [width, height], rooms, boulders }) => {
                let mut costs = CostGrid::new(width, height)
                    .map_err(|cause| error(self.line, cause.to_string()))?;
                if let Some((size, door)) = rooms {
                    generate::rooms(&mut costs, size, door, seed);
                }
                if let Some((cover, size)) = boulders {
                    generate::boulders(&mut costs, cover, size, seed);
                }
                costs
            }
        };
        let extent = costs.width().max(costs.height()) as f32 * self.cell;
        if extent > MAX_EXTENT {
            let cause = format!("the map is {extent} m across; the limit is {MAX_EXTENT} m");
            return Err(error(self.line, cause));
        }
        Ok(Terrain::new(costs, self.cell))
    }
}
