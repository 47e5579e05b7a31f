//! A borrow of a world's state, in an order that is the same on every machine.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{ChunkView, ColumnView, EncodedField, Members, within_depth};
use crate::declaration::Codec;
use crate::fragment::{FragmentId, Fragments};
use crate::resource::AnyResource;
use crate::store::{Bits, Place, SideTable, Store, Table, Version, Versions};
use crate::{Channel, Entity, Ref, Schema, StateError, World};

/// The position of a fragment that is not in use.
const UNUSED: usize = usize::MAX;

/// All that is in the `sim` and `content` channels, and in `net` if that was asked for.
pub struct State<'w> {
    pub(super) world: &'w World,
    pub(super) store: &'w Store,
    /// Up to date for all that this state has.
    pub(super) versions: Arc<Versions>,
    /// The fragments in use, sorted by name. Each has a schema, and is locked for reading.
    pub(super) fragments: Vec<FragmentId>,
    /// By fragment id: a position in `fragments`, or `UNUSED`.
    positions: Vec<usize>,
    /// By name, as are `sides`.
    flags: Vec<(FragmentId, Ref<'w, Bits>)>,
    sides: Vec<&'w SideTable>,
    resources: Vec<ResourceView<'w>>,
    _locks: Vec<Ref<'w, ()>>,
}

impl<'w> State<'w> {
    /// Panics if any of it is borrowed mutably.
    pub fn new(world: &'w World, with_net: bool) -> Result<Self, StateError> {
        world.scope.check("the net channel", with_net, false);
        world.check_undeclared("the whole state");
        let (store, types) = (&world.stores[0], &world.fragments);
        let wanted = |channel: Channel| {
            matches!(channel, Channel::Sim | Channel::Content)
                || (with_net && channel == Channel::Net)
        };
        let is_wanted = |id: FragmentId| types[id].channel.is_none_or(wanted);
        let mut shared = store.versions.lock();
        let versions = Arc::make_mut(&mut shared);
        versions.update_structure(store, types);

        let flags = store.flags.all.iter().filter(|(id, _)| is_wanted(*id));
        let mut flags: Vec<_> =
            flags.map(|(id, bits)| (*id, Ref::new(bits, &types[*id].name))).collect();
        let now = world.close_stamps();
        flags.retain(|(id, bits)| {
            versions.update_flag(*id, bits, now);
            // A flag that is off for all entities is not hashed, but a snapshot must still list it.
            versions.table(*id, Table::Flag).len > 0 || (with_net && types[*id].schema().is_some())
        });
        let sides =
            store.sides.0.iter().filter(|it| it.values().len() > 0 && is_wanted(it.fragment));
        let mut sides: Vec<_> = sides.collect();

        let mut is_used = Vec::from_iter(versions.member_counts.iter().map(|&count| count > 0));
        let pools = store.pools.0.iter().filter(|it| it.values.len() > 0).map(|it| it.fragment);
        let tables =
            pools.chain(flags.iter().map(|it| it.0)).chain(sides.iter().map(|it| it.fragment));
        tables.for_each(|id| is_used[id.index()] = true);
        let fragments = used_fragments(&versions.by_name, &is_used, types)?;
        let mut positions = vec![UNUSED; is_used.len()];
        fragments.iter().enumerate().for_each(|(at, id)| positions[id.index()] = at);
        flags.sort_by_key(|(id, _)| positions[id.index()]);
        sides.sort_by_key(|table| positions[table.fragment.index()]);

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
        let now = world.close_stamps();
        versions.update_columns(store, now);
        sides.iter().for_each(|table| versions.update_side(table, now));
        let versions = Arc::clone(&shared);
        Ok(Self {
            world,
            store,
            versions,
            fragments,
            positions,
            flags,
            sides,
            resources,
            _locks: locks,
        })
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

    /// It is equal in two states only if they have the same free ids.
    pub fn free_version(&self) -> Version {
        self.versions.free.whole
    }

    /// It is equal in two states only if they have the same archetypes, with the same lists of chunk numbers.
    pub fn layout(&self) -> Version {
        self.versions.layout.version
    }

    /// Every chunk, in the order of their numbers.
    #[inline]
    pub fn chunks(&self) -> impl DoubleEndedIterator<Item = ChunkView<'_>> {
        self.versions.layout.used.iter().map(|&number| self.chunk(number))
    }

    /// Each archetype that has entities, in iteration order: its members, and its chunks.
    pub fn archetypes(
        &self,
    ) -> impl ExactSizeIterator<Item = (Members<'_>, impl ExactSizeIterator<Item = ChunkView<'_>>)>
    {
        self.versions.layout.archetypes.iter().map(|&number| {
            let archetype = &self.store.archetypes[number];
            let members = Members { members: archetype.members.iter(), positions: &self.positions };
            let chunk = |&number: &usize| self.chunk(number);
            (members, archetype.blocks.iter().map(chunk))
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
    pub(super) fn sides(
        &self,
    ) -> impl ExactSizeIterator<Item = (usize, &[Entity], ColumnView<'_>)> {
        (self.sides.iter())
            .map(|it| (self.position(it.fragment), it.entities(), ColumnView::of(it.values())))
    }

    /// Each flag that is on for any entity, by fragment, with a bit for each entity index.
    pub fn flags(
        &self,
    ) -> impl ExactSizeIterator<Item = (usize, impl ExactSizeIterator<Item = u64>)> {
        self.flags.iter().map(|(id, bits)| {
            let used = &bits.words[..self.versions.table(*id, Table::Flag).len];
            (self.position(*id), used.iter().map(|word| word.load(Relaxed)))
        })
    }

    /// The resources, by name.
    pub fn resources(&self) -> &[ResourceView<'w>] {
        &self.resources
    }

    #[inline]
    pub(super) fn chunk(&self, number: usize) -> ChunkView<'_> {
        let versions = &self.versions.blocks[number].versions;
        ChunkView { number, block: &self.store.blocks[number], versions }
    }

    pub(super) fn uses(&self, id: FragmentId) -> bool {
        self.position(id) != UNUSED
    }

    fn position(&self, id: FragmentId) -> usize {
        self.positions[id.index()]
    }
}

/// Those of the sorted fragments that are used. Each must have a schema, and be the first of its name.
fn used_fragments(
    by_name: &[FragmentId],
    is_used: &[bool],
    types: &Fragments,
) -> Result<Vec<FragmentId>, StateError> {
    let mut used = Vec::with_capacity(by_name.len());
    for (at, &id) in by_name.iter().enumerate().filter(|(_, id)| is_used[id.index()]) {
        if types[id].schema().is_none() {
            return Err(StateError::NoChannel(types[id].name.to_string()));
        } else if at > 0 && types.sort_key(by_name[at - 1]).0 == types.sort_key(id).0 {
            return Err(StateError::SameName(types[id].name.to_string()));
        }
        used.push(id);
    }
    Ok(used)
}

impl World {
    /// A time that no stamp so far is past, and that every later stamp is past.
    pub(super) fn close_stamps(&self) -> u64 {
        self.mark().clock(self, &self.stores[0])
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
        self.codec.encode(&*self.value.shared, fields, wanted);
    }

    /// The same, or an error if the value is too deep.
    pub fn try_encode(
        &self,
        fields: &mut Vec<EncodedField>,
        wanted: fn(&str) -> bool,
    ) -> Result<(), StateError> {
        within_depth(self.name, || self.encode(fields, wanted))
    }

    /// For content, an id that is equal only for this very value, so that its hash can be cached.
    pub fn content_id(&self) -> Option<ContentId> {
        (self.channel == Channel::Content).then(|| ContentId(AnyResource::clone(&self.value)))
    }
}

/// See [`ResourceView::content_id`].
#[derive(Clone, Debug)]
pub struct ContentId(pub(super) AnyResource);

impl PartialEq for ContentId {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.shared, &other.0.shared)
    }
}

impl fmt::Debug for State<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("State").field(self.world).finish()
    }
}
