//! The simulation state as names and bytes, for code that knows none of its types.
//!
//! Everything here is in an order that is the same on every machine. `throng-state` hashes it.
#![expect(unsafe_code, reason = "views columns of plain data as bytes")]

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::fragment::FragmentId;
use crate::store::Block;
use crate::{Channel, Entity, Ref, StateError, World};

/// A borrow of all that is in the `sim` and `content` channels; see [`World::state`].
pub struct State<'w> {
    world: &'w World,
    /// Those with entities, in walk order. All their fragments are `sim`, and so plain.
    archetypes: Vec<usize>,
    resources: Vec<ResourceState<'w>>,
    _locks: Vec<Ref<'w, ()>>,
}

/// The state as bytes.
impl World {
    /// Borrows the whole simulation state.
    ///
    /// # Panics
    /// If any of it is borrowed mutably.
    pub fn state(&self) -> Result<State<'_>, StateError> {
        let all = &self.stores[0].archetypes;
        let archetypes: Vec<usize> =
            all.walk_order().iter().copied().filter(|&each| !all[each].blocks.is_empty()).collect();
        let mut used: Vec<FragmentId> =
            archetypes.iter().flat_map(|&each| all[each].signature.iter().copied()).collect();
        used.sort_by_key(|&id| self.fragments.sort_key(id));
        used.dedup();
        let fragments = used.iter().map(|&id| &self.fragments[id]);
        if let Some(unknown) = fragments.clone().find(|each| each.declaration.is_none()) {
            return Err(StateError::NoChannel(unknown.name));
        }
        check_distinct(fragments.clone().map(|each| each.name))?;

        let mut resources = Vec::new();
        for resource in &self.resources.all {
            let declared = resource.declaration.ok_or(StateError::NoChannel(resource.name))?;
            if let (Channel::Sim | Channel::Content, Some(encode)) =
                (declared.channel, declared.encode)
            {
                resources.push(ResourceState {
                    name: resource.name,
                    value: Ref::new(&resource.value, resource.name),
                    content: (declared.channel == Channel::Content).then_some(&resource.identity),
                    encode,
                });
            }
        }
        resources.sort_by_key(|resource| resource.name);
        check_distinct(resources.iter().map(|resource| resource.name))?;

        let locks = fragments.map(|each| each.read()).collect();
        Ok(State { world: self, archetypes, resources, _locks: locks })
    }

    /// The bytes of an entity's `sim` fragment, by stable name; `None` if it has no such fragment.
    pub fn bytes_mut(&mut self, entity: Entity, fragment: &str) -> Option<&mut [u8]> {
        let store = &self.stores[0];
        let location = store.locate(entity).ok()?;
        let id = self.fragments.named(fragment)?;
        let column = store.column(location.block(), id)?;
        // SAFETY: a declared fragment in a simulation column is plain, so its bytes are all
        // initialised and any are valid. The world is borrowed exclusively.
        let bytes = unsafe { &mut *store.blocks[location.block()].bytes(column) };
        let size = self.fragments[id].element.size();
        Some(&mut bytes[location.row() * size..][..size])
    }
}

fn check_distinct(sorted: impl Iterator<Item = &'static str> + Clone) -> Result<(), StateError> {
    match sorted.clone().zip(sorted.skip(1)).find(|(a, b)| a == b) {
        Some((name, _)) => Err(StateError::SameName(name)),
        None => Ok(()),
    }
}

impl<'w> State<'w> {
    /// How many entity indices have ever been handed out.
    pub fn indices(&self) -> u32 {
        self.world.stores[0].ids.indices() as u32
    }

    /// The ids that the next spawns will get, the last first.
    pub fn free_ids(&self) -> &[Entity] {
        self.world.stores[0].ids.free()
    }

    /// The archetypes that have entities, in walk order.
    pub fn archetypes(&self) -> impl ExactSizeIterator<Item = ArchetypeState<'_>> {
        self.archetypes.iter().map(|&number| ArchetypeState { world: self.world, number })
    }

    /// The `sim` and `content` resources, by name.
    pub fn resources(&self) -> &[ResourceState<'w>] {
        &self.resources
    }
}

/// The entities that have one set of fragments.
#[derive(Clone, Copy, Debug)]
pub struct ArchetypeState<'s> {
    world: &'s World,
    number: usize,
}

impl<'s> ArchetypeState<'s> {
    /// The stable names of its fragments and tags, in order.
    pub fn fragments(self) -> impl ExactSizeIterator<Item = &'static str> {
        let signature = &self.world.stores[0].archetypes[self.number].signature;
        signature.iter().map(|&id| self.world.fragments[id].name)
    }

    /// Its chunks, in walk order.
    pub fn chunks(self) -> impl ExactSizeIterator<Item = ChunkState<'s>> {
        let store = &self.world.stores[0];
        let archetype = &store.archetypes[self.number];
        let columns = archetype.signature.len();
        (archetype.blocks.iter()).map(move |&at| ChunkState { block: &store.blocks[at], columns })
    }
}

/// The rows of one chunk.
#[derive(Clone, Copy)]
pub struct ChunkState<'s> {
    block: &'s Block,
    columns: usize,
}

impl<'s> ChunkState<'s> {
    /// The entity of each row.
    pub fn entities(self) -> &'s [Entity] {
        self.block.entities()
    }

    /// The bytes of each column, in the order of [`ArchetypeState::fragments`]. A tag has none.
    pub fn columns(self) -> impl ExactSizeIterator<Item = &'s [u8]> {
        // SAFETY: the `State` that `'s` borrows has checked that every column is plain, so all its
        // bytes are initialised, and holds a read lock on each.
        (0..self.columns).map(move |column| unsafe { &*self.block.bytes(column) })
    }
}

/// One resource.
pub struct ResourceState<'w> {
    name: &'static str,
    value: Ref<'w, Box<dyn Any + Send + Sync>>,
    content: Option<&'w Arc<()>>,
    encode: fn(&dyn Any, &mut Vec<u8>),
}

impl ResourceState<'_> {
    /// Its stable name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Appends its canonical encoding.
    pub fn encode(&self, output: &mut Vec<u8>) {
        (self.encode)(&**self.value, output);
    }

    /// For content, an id that is equal only for this very value, so that work on it can be kept.
    pub fn content_id(&self) -> Option<ContentId> {
        self.content.map(|identity| ContentId(Arc::clone(identity)))
    }
}

/// See [`ResourceState::content_id`].
#[derive(Clone, Debug)]
pub struct ContentId(Arc<()>);

impl PartialEq for ContentId {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for State<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("State").field(self.world).finish()
    }
}

impl fmt::Debug for ChunkState<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ChunkState").field(&self.entities()).finish()
    }
}

impl fmt::Debug for ResourceState<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ResourceState").field(&self.name).finish()
    }
}
