//! A borrow of a world's state, in an order that is the same on every machine.
#![expect(unsafe_code, reason = "views locked columns as bytes")]

use std::fmt;
use std::sync::Arc;

use super::{EncodedField, MemberImage};
use crate::declaration::Codec;
use crate::fragment::FragmentId;
use crate::resource::AnyResource;
use crate::store::{Bits, Block, Column, Place, Store, Values};
use crate::{Channel, Entity, Mark, Ref, Schema, StateError, World};

/// All that is in the `sim` and `content` channels, and in `net` if that was asked for.
pub struct State<'w> {
    pub(super) world: &'w World,
    pub(super) store: &'w Store,
    /// The fragments in use, sorted by name. Each has a schema, and is locked for reading.
    pub(super) fragments: Vec<FragmentId>,
    /// The archetypes that have entities, in iteration order.
    pub(super) archetypes: Vec<usize>,
    flags: Vec<(FragmentId, Ref<'w, Bits>)>,
    resources: Vec<ResourceView<'w>>,
    _locks: Vec<Ref<'w, ()>>,
}

impl<'w> State<'w> {
    /// Panics if any of it is borrowed mutably.
    pub fn new(world: &'w World, with_net: bool) -> Result<Self, StateError> {
        world.scope.check("the net channel", with_net, false);
        let (store, types) = (&world.stores[0], &world.fragments);
        let wanted = |channel: Channel| {
            matches!(channel, Channel::Sim | Channel::Content)
                || (with_net && channel == Channel::Net)
        };
        let is_wanted = |id: &FragmentId| types[*id].channel.is_none_or(wanted);

        let mut archetypes = store.archetypes.iteration_order().to_vec();
        archetypes.retain(|&number| !store.archetypes[number].blocks.is_empty());
        let mut flags: Vec<_> = (store.flags.all.iter().filter(|(id, _)| is_wanted(id)))
            .map(|(id, bits)| (*id, Ref::new(bits, &types[*id].name)))
            // A flag that is off for all entities is not hashed, but a snapshot must still list it.
            .filter(|(id, bits)| {
                bits.words().len() > 0 || (with_net && types[*id].schema().is_some())
            })
            .collect();
        flags.sort_by_key(|(id, _)| types.sort_key(*id));

        let sides = store.sides.0.iter().filter(|it| it.values().len() > 0);
        let mut fragments: Vec<FragmentId> = (archetypes.iter())
            .flat_map(|&number| store.archetypes[number].members.iter().map(|it| it.fragment))
            .chain(flags.iter().map(|(id, _)| *id))
            .chain(store.pools.0.iter().filter(|it| it.values.len() > 0).map(|it| it.fragment))
            .chain(sides.map(|it| it.fragment).filter(is_wanted))
            .collect();
        fragments.sort_by_key(|&id| types.sort_key(id));
        fragments.dedup();
        for &id in &fragments {
            if types[id].schema().is_none() {
                return Err(StateError::NoChannel(types[id].name.to_string()));
            } else if types.named(&types[id].name) != Some(id) {
                return Err(StateError::SameName(types[id].name.to_string()));
            }
        }

        let mut resources = Vec::new();
        for resource in &world.resources.all {
            let declared =
                resource.declaration.ok_or_else(|| StateError::NoChannel(resource.name.into()))?;
            if let Some(codec) = declared.codec.filter(|_| wanted(declared.channel)) {
                let name = resource.name;
                let value = Ref::new(&resource.value, name);
                resources.push(ResourceView { name, channel: declared.channel, value, codec });
            }
        }
        if let Some(pair) = resources.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(StateError::SameName(pair[0].name.into()));
        }

        let locks = fragments.iter().map(|&id| types[id].read()).collect();
        Ok(Self { world, store, fragments, archetypes, flags, resources, _locks: locks })
    }

    /// The most rows in a chunk.
    pub fn chunk_rows(&self) -> usize {
        self.store.chunk_rows
    }

    /// How many entity indices have ever been handed out.
    pub fn indices(&self) -> usize {
        self.store.ids.indices()
    }

    /// The ids that the next spawns will get, the last first.
    pub fn free_ids(&self) -> &[Entity] {
        self.store.ids.free()
    }

    /// The fragments in use, by name. Everything else here names them by position in this list.
    pub fn schemas(&self) -> impl ExactSizeIterator<Item = &'w Arc<Schema>> {
        self.fragments.iter().map(|&id| self.world.fragments[id].schema().expect("`new` checked"))
    }

    /// Each archetype that has entities, in iteration order: its members, and its chunks.
    pub fn archetypes(
        &self,
    ) -> impl ExactSizeIterator<Item = (Vec<MemberImage>, impl ExactSizeIterator<Item = ChunkView<'_>>)>
    {
        self.archetypes.iter().map(|&number| {
            let archetype = &self.store.archetypes[number];
            let members = (archetype.members.iter()).map(|it| MemberImage {
                schema: self.position(it.fragment),
                place: it.place,
                value: it.value,
            });
            let chunk = |&number: &usize| ChunkView { number, block: &self.store.blocks[number] };
            (members.collect(), archetype.blocks.iter().map(chunk))
        })
    }

    /// Each pool that has values, by fragment and place.
    pub fn pools(&self) -> Vec<(usize, Place, ColumnView<'_>)> {
        let mut pools: Vec<_> = (self.store.pools.0.iter().filter(|pool| pool.values.len() > 0))
            .map(|pool| (self.position(pool.fragment), pool.place, ColumnView::of(&pool.values)))
            .collect();
        pools.sort_by_key(|&(schema, place, _)| (schema, place));
        pools
    }

    /// Each side table of the `net` channel that has values, by fragment.
    pub(super) fn sides(&self) -> impl Iterator<Item = (usize, &[Entity], ColumnView<'_>)> {
        self.fragments.iter().enumerate().filter_map(|(schema, &id)| {
            let table = self.store.sides.get(id).filter(|table| table.values().len() > 0)?;
            Some((schema, table.entities(), ColumnView::of(table.values())))
        })
    }

    /// Each flag that is on for any entity, by fragment, with a bit for each entity index.
    pub fn flags(
        &self,
    ) -> impl ExactSizeIterator<Item = (usize, impl ExactSizeIterator<Item = u64>)> {
        self.flags.iter().map(|(id, bits)| (self.position(*id), bits.words()))
    }

    /// The resources, by name.
    pub fn resources(&self) -> &[ResourceView<'w>] {
        &self.resources
    }

    /// What [`ChunkView`] compares its stamps with, to say what changed since this mark.
    pub fn clock(&self, mark: Mark) -> u64 {
        mark.clock(self.world, self.store)
    }

    fn position(&self, id: FragmentId) -> usize {
        self.fragments.iter().position(|&each| each == id).expect("it is in use")
    }
}

/// The rows of one chunk.
#[derive(Clone, Copy, Debug)]
pub struct ChunkView<'s> {
    /// A small number that is this chunk's for as long as it has rows.
    pub number: usize,
    block: &'s Block,
}

impl<'s> ChunkView<'s> {
    /// The entity of each row.
    pub fn entities(self) -> &'s [Entity] {
        self.block.entities()
    }

    /// Whether rows were added, removed or moved after the time `then`.
    pub fn was_reshaped(self, then: u64) -> bool {
        self.block.reshaped > then
    }

    /// Its row columns and then its chunk values, each with whether it may have changed after the time `then`.
    pub fn columns(self, then: u64) -> impl Iterator<Item = (ColumnView<'s>, bool)> {
        let len = self.block.len();
        let rows = self.block.columns().iter().map(move |column| ColumnView { column, len });
        let chunk_values = self.block.chunk_values.iter().map(ColumnView::of);
        rows.chain(chunk_values).map(move |view| (view, self.block.has_changed(view.column, then)))
    }
}

/// Some values of one fragment.
#[derive(Clone, Copy, Debug)]
pub struct ColumnView<'s> {
    column: &'s Column,
    pub(super) len: usize,
}

impl<'s> ColumnView<'s> {
    fn of(values: &'s Values) -> Self {
        Self { column: values.column(), len: values.len() }
    }

    pub fn count(&self) -> usize {
        self.len
    }

    /// Their encoding: plain values as they lie, or buffers written to `scratch`.
    #[inline]
    pub fn bytes<'a>(&'a self, scratch: &'a mut Vec<u8>) -> &'a [u8] {
        // SAFETY: these rows hold values, and the `State` that it borrows holds their read lock.
        unsafe { self.column.encode(self.len, scratch) }
    }
}

#[derive(Debug)]
pub struct ResourceView<'w> {
    pub name: &'static str,
    pub channel: Channel,
    value: Ref<'w, AnyResource>,
    pub(super) codec: Codec,
}

impl ResourceView<'_> {
    /// Replaces `fields` with the resource's encoded fields whose names are `wanted`.
    pub fn encode(&self, fields: &mut Vec<EncodedField>, wanted: fn(&str) -> bool) {
        self.codec.encode(&**self.value, fields, wanted);
    }

    /// For content, an id that is equal only for this very value, so that its hash can be cached.
    pub fn content_id(&self) -> Option<ContentId> {
        (self.channel == Channel::Content).then(|| ContentId(Arc::clone(&self.value)))
    }
}

/// See [`ResourceView::content_id`].
#[derive(Clone, Debug)]
pub struct ContentId(pub(super) AnyResource);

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
