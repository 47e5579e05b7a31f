//! The cooked setups of a world.

use std::sync::Arc;

use throng_ecs::{Encode, Plain, Resource, World};

use super::content_key;
use crate::error::{Result, require};
use crate::{BodySetup, Cooker, PhysicsError, Shape, limits};

/// The name of a setup in one world; see [`add_setup`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Plain)]
pub struct SetupId(u32);

/// Cooks a setup and adds it to the world's state, where it stays. An equal setup gives the same
/// id. A simulation processor may call it.
///
/// # Panics
/// If physics is not installed in the world.
pub fn add_setup(world: &World, setup: &BodySetup) -> Result<SetupId> {
    let setup = Setup::new(world.resource_mut::<Cooker>().cook(setup)?);
    let mut setups = world.resource_mut::<Setups>();
    let List(list) = &mut setups.list;
    if let Some(at) = list.iter().position(|known| known.key == setup.key) {
        return Ok(SetupId(at as u32));
    }
    require!(list.len() < limits::SETUPS, "the world already has {} setups", limits::SETUPS);
    let (id, key) = (SetupId(list.len() as u32), setup.key);
    list.push(Arc::new(setup));
    setups.digest = content_key(&[setups.digest, key]);
    Ok(id)
}

/// A setup whose shapes are cooked and valid.
#[derive(Debug)]
pub struct Setup {
    pub key: u128,
    pub cooked: BodySetup,
    /// The content key of each shape.
    pub(super) keys: Vec<u128>,
}

impl Setup {
    fn new(cooked: BodySetup) -> Self {
        let keys: Vec<u128> = cooked.shapes().map(content_key).collect();
        Self { key: content_key(&[content_key(&keys), cooked.simple.len() as u128]), cooked, keys }
    }

    /// A setup from a file.
    pub fn checked(cooked: BodySetup) -> Result<Self> {
        cooked.check_count()?;
        for (number, shape) in cooked.shapes().enumerate() {
            (shape.check_pose_and_materials().and_then(|()| shape.geometry.check_cooked()))
                .map_err(|error| error.within(format_args!("shape {number}")))?;
        }
        Ok(Self::new(cooked))
    }

    pub fn shape(&self, number: u32) -> &Shape {
        let (BodySetup { simple, complex }, number) = (&self.cooked, number as usize);
        simple.get(number).unwrap_or_else(|| &complex[number - simple.len()])
    }

    /// The numbers of the simple shapes that a body has.
    pub fn simple(&self, subset: Option<&[u32]>) -> Result<Vec<u32>> {
        let count = self.cooked.simple.len() as u32;
        let Some(subset) = subset else { return Ok((0..count).collect()) };
        require!(subset.is_sorted_by(|a, b| a < b), "its subset is not in rising order");
        let last = subset.last().copied().filter(|&last| last >= count);
        require!(last.is_none(), "its subset names shape {}, of {count}", last.unwrap_or(0));
        Ok(subset.to_vec())
    }

    /// The numbers of the complex shapes that a body has. They stand for the whole setup, so a
    /// subset has none.
    pub fn complex(&self, subset: Option<&[u32]>) -> std::ops::Range<u32> {
        let all = self.keys.len() as u32;
        subset.map_or(self.cooked.simple.len() as u32, |_| all)..all
    }
}

/// The resource that holds the setups. They are too large to hash in every tick, so a digest of
/// them stands in.
#[derive(Clone, Debug, Default, Encode, Resource)]
#[channel(sim, name = "physics::Setups")]
pub struct Setups {
    digest: u128,
    #[unhashed]
    list: List,
}

impl Setups {
    pub fn get(&self, id: SetupId) -> Result<&Arc<Setup>> {
        let unknown = || PhysicsError::Invalid(format!("the world has no setup {}", id.0));
        self.list.0.get(id.0 as usize).ok_or_else(unknown)
    }

    /// Whether it has all of another's setups, under the same ids.
    pub fn extends(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.list.0, &other.list.0);
        ours.len() >= theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.key == b.key)
    }
}

#[derive(Clone, Debug, Default)]
struct List(Vec<Arc<Setup>>);

impl Encode for List {
    fn encode(&self, output: &mut Vec<u8>) {
        (self.0.len() as u64).encode(output);
        self.0.iter().for_each(|setup| setup.cooked.encode(output));
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let all = Vec::<BodySetup>::decode(input)?.into_iter();
        all.map(|it| Setup::checked(it).ok().map(Arc::new)).collect::<Option<_>>().map(Self)
    }
}
