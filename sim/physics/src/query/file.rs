//! The collision world as a file. `docs/physics.md` has the layout.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use throng_ecs::{Encode, Entity};

use super::world::Placement;
use crate::error::{Result, require};
use crate::format::Format;
use crate::shapes::{Setup, ShapeCache};
use crate::{BodySetup, CollisionWorld};

const FORMAT: Format = Format { name: "collision file", magic: b"\x89THRCOL\n", version: 1 };
/// A small file can ask for many instances of large setups, so what it unfolds to has limits too.
const MAX_SHAPES: usize = 1 << 20;
const MAX_BULK: usize = 1 << 25;

#[derive(Encode)]
struct Contents {
    setups: Vec<BodySetup>,
    /// By rising id.
    bodies: Vec<Record>,
}

#[derive(Encode)]
struct Record {
    entity: Entity,
    setup: u32,
    placement: Placement,
    subset: Option<Vec<u32>>,
}

/// Files.
impl CollisionWorld {
    /// The file form: versioned and checksummed, with each setup once, cooked.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut rows: Vec<_> = self.bodies.rows().iter().collect();
        rows.sort_by_key(|(entity, _)| *entity);
        let (mut setups, mut numbers, mut bodies) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (entity, entry) in rows {
            let setup = *numbers.entry(entry.setup.key).or_insert_with(|| {
                setups.push(Arc::clone(&entry.setup));
                setups.len() as u32 - 1
            });
            let (placement, subset) = (entry.placement, entry.subset.clone());
            bodies.push(Record { entity: *entity, setup, placement, subset });
        }
        check_bulk(&setups, &bodies)?;
        FORMAT
            .seal(&Contents { setups: setups.iter().map(|it| it.cooked.clone()).collect(), bodies })
    }

    /// Reads the file form. That takes no world and no cooking.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::unfold(FORMAT.open(bytes)?).map_err(|error| FORMAT.damaged(error))
    }

    fn unfold(Contents { setups, bodies }: Contents) -> Result<Self> {
        let check = |(number, setup)| {
            Setup::checked(setup)
                .map(Arc::new)
                .map_err(|it| it.within(format_args!("setup {number}")))
        };
        let setups: Vec<_> = setups.into_iter().enumerate().map(check).collect::<Result<_>>()?;
        require!(bodies.is_sorted_by(|a, b| a.entity < b.entity), "its bodies are out of order");
        check_bulk(&setups, &bodies)?;

        let (mut world, cache) = (Self::default(), ShapeCache::default());
        for Record { entity, setup, placement, subset } in bodies {
            world
                .declare(entity, placement, &setups[setup as usize], subset.as_deref(), &cache)
                .map_err(|error| error.within(format_args!("body {entity:?}")))?;
        }
        world.settle();
        Ok(world)
    }
}

/// Also refuses a body whose setup or shapes are not there.
fn check_bulk(setups: &[Arc<Setup>], bodies: &[Record]) -> Result<()> {
    let (mut shapes, mut bulk, mut fitted) = (0, 0, BTreeSet::new());
    for Record { entity, setup: number, placement, subset } in bodies {
        require!((*number as usize) < setups.len(), "body {entity:?} names no setup");
        let (setup, subset) = (&setups[*number as usize], subset.as_deref());
        let simple =
            setup.simple(subset).map_err(|it| it.within(format_args!("body {entity:?}")))?;
        for shape in simple.into_iter().chain(setup.complex(subset)) {
            shapes += 1;
            if fitted.insert((*number, shape, placement.scale.to_array().map(f32::to_bits))) {
                bulk += setup.shape(shape).bulk();
            }
            require!(shapes <= MAX_SHAPES, "its bodies have more than {MAX_SHAPES} shapes");
            require!(bulk <= MAX_BULK, "its shapes have more than {MAX_BULK} points and triangles");
        }
    }
    Ok(())
}

/// Files on disk. An error starts with the path.
#[cfg(not(target_family = "wasm"))]
impl CollisionWorld {
    /// Writes the file form beside `path`, and then renames it into place. So a crash or a full
    /// disk leaves any old file whole.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        let write =
            |bytes: Vec<u8>| throng_state::write_atomically(&path, &bytes).map_err(io_error);
        self.to_bytes().and_then(write).map_err(|error| error.within(path.as_ref().display()))
    }

    /// Reads a file that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self> {
        use std::io::Read;

        let read = || {
            let (mut file, mut bytes) = (std::fs::File::open(&path).map_err(io_error)?, Vec::new());
            (&mut file)
                .take(FORMAT.magic.len() as u64)
                .read_to_end(&mut bytes)
                .map_err(io_error)?;
            if bytes == FORMAT.magic {
                FORMAT.check_size(file.metadata().map_err(io_error)?.len())?;
                file.take(crate::format::MAX_BYTES as u64)
                    .read_to_end(&mut bytes)
                    .map_err(io_error)?;
            }
            Self::from_bytes(&bytes)
        };
        read().map_err(|error| error.within(path.as_ref().display()))
    }
}

#[cfg(not(target_family = "wasm"))]
fn io_error(error: std::io::Error) -> crate::PhysicsError {
    crate::PhysicsError::File(error.to_string())
}
