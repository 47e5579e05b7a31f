//! The collision world as a file. `docs/physics.md` has the layout.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use throng_ecs::{Encode, Entity};

use super::world::Placement;
use crate::error::{Result, require};
use crate::format::Format;
use crate::shapes::{Setup, ShapeCache};
use crate::{BodySetup, CollisionWorld};

const FORMAT: Format = Format::new("collision file", b"\x89THRCOL\n", 1);
/// A small file can ask for many instances of large setups, so the world that it expands to has limits too.
const MAX_SHAPES: usize = 1 << 20;
const MAX_POINTS_AND_TRIANGLES: usize = 1 << 25;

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
        check_limits(&setups, &bodies)?;
        FORMAT
            .seal(&Contents { setups: setups.iter().map(|it| it.cooked.clone()).collect(), bodies })
    }

    /// Reads the file form. This needs no ECS world, and cooks nothing.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_contents(FORMAT.open(bytes)?).map_err(|error| FORMAT.damaged(error))
    }

    fn from_contents(Contents { setups, bodies }: Contents) -> Result<Self> {
        let check = |(number, setup)| {
            Setup::checked(setup)
                .map(Arc::new)
                .map_err(|it| it.within(format_args!("setup {number}")))
        };
        let setups: Vec<_> = setups.into_iter().enumerate().map(check).collect::<Result<_>>()?;
        require!(bodies.is_sorted_by(|a, b| a.entity < b.entity), "its bodies are out of order");
        check_limits(&setups, &bodies)?;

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

/// Checks the limits on shapes. It also refuses a body whose setup or shapes are missing.
fn check_limits(setups: &[Arc<Setup>], bodies: &[Record]) -> Result<()> {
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
            require!(
                bulk <= MAX_POINTS_AND_TRIANGLES,
                "its shapes have more than {MAX_POINTS_AND_TRIANGLES} points and triangles"
            );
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
        let write = |bytes: Vec<u8>| {
            throng_state::write_atomically(&path, &bytes)
                .map_err(|error| crate::PhysicsError::File(error.to_string()))
        };
        self.to_bytes().and_then(write).map_err(|error| error.within(path.as_ref().display()))
    }

    /// Reads a file that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = FORMAT.envelope.read(path).map_err(|error| FORMAT.explain(error));
        bytes.and_then(|it| Self::from_bytes(&it)).map_err(|error| error.within(path.display()))
    }
}
