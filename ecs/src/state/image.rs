//! A copy of a world's state as bytes. Only content resources are kept as typed values.

use std::borrow::Cow;
use std::sync::Arc;

use super::{ColumnView, ContentId, EncodedField, Form, Place, State};
use crate::declaration::Codec;
use crate::store::Ids;
use crate::{Channel, Entity, Schema, StateError, World};

/// [`ImageData`] that is known to be consistent, as it came from a world or was validated.
#[derive(Clone, Debug)]
pub struct Image {
    pub(super) data: ImageData,
    /// Where each entity is, by the chunks' numbers.
    pub(super) ids: Ids,
}

/// A state as plain lists. Fragments are named by their position in `schemas`, and a column of
/// values is encoded as [`super::values`] reads it.
#[derive(Clone, Debug, Default)]
pub struct ImageData {
    /// The most rows in a chunk.
    pub chunk_rows: usize,
    /// How many entity indices have ever been handed out.
    pub indices: usize,
    /// The ids that the next spawns will get, the last first.
    pub free: Vec<Entity>,
    /// The fragments in use, sorted by name.
    pub schemas: Vec<Arc<Schema>>,
    /// The fragments defined at run time that are not in use.
    pub unused: Vec<Arc<Schema>>,
    /// In iteration order.
    pub archetypes: Vec<Archetype>,
    /// The shared, constant and first chunk values, by fragment and place.
    pub pools: Vec<(Place, ValueList)>,
    /// The `net` fragments, by fragment.
    pub sides: Vec<(Vec<Entity>, ValueList)>,
    /// By fragment.
    pub flags: Vec<Flag>,
    /// By name.
    pub resources: Vec<ResourceImage>,
}

impl ImageData {
    /// Every chunk, in iteration order.
    pub fn chunks(&self) -> impl Iterator<Item = &ChunkImage> + Clone {
        self.archetypes.iter().flat_map(|archetype| &archetype.chunks)
    }
}

/// The entities that have one set of members.
#[derive(Clone, Debug, Default)]
pub struct Archetype {
    /// By place, fragment and value.
    pub members: Vec<MemberImage>,
    /// In iteration order.
    pub chunks: Vec<ChunkImage>,
}

/// One part of an archetype's identity. They sort in the archetype's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct MemberImage {
    pub place: Place,
    pub schema: usize,
    /// Which value of the pool; 0 for a row.
    pub value: u32,
}

#[derive(Clone, Debug, Default)]
pub struct ChunkImage {
    /// The block that holds it in the world. Validation assigns it.
    pub number: usize,
    /// The entity of each row.
    pub entities: Vec<Entity>,
    /// One for each row member, and then one of a single value for each chunk member.
    pub columns: Vec<Vec<u8>>,
}

/// Some values of one fragment.
#[derive(Clone, Debug, Default)]
pub struct ValueList {
    pub schema: usize,
    pub count: usize,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct Flag {
    /// The fragment that names it.
    pub schema: usize,
    /// A bit for each entity index.
    pub words: Vec<u64>,
}

impl Flag {
    /// Whether it is on for the entity with this index.
    pub fn is_on(&self, index: usize) -> bool {
        self.words.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }
}

#[derive(Clone, Debug)]
pub struct ResourceImage {
    pub name: String,
    pub channel: Channel,
    fields: Vec<EncodedField>,
    /// Content is shared with the world, and encoded only if that is asked for.
    pub(super) content: Option<(ContentId, Codec)>,
}

impl ResourceImage {
    pub fn new(name: String, channel: Channel, fields: Vec<EncodedField>) -> Self {
        Self { name, channel, fields, content: None }
    }

    /// Its fields, joined.
    pub(super) fn bytes(&self) -> Vec<u8> {
        self.fields().iter().map(|field| &field.bytes[..]).collect::<Vec<_>>().concat()
    }

    pub fn fields(&self) -> Cow<'_, [EncodedField]> {
        let Some((value, codec)) = &self.content else { return Cow::Borrowed(&self.fields) };
        let mut fields = Vec::new();
        codec.encode(&*value.0, &mut fields, |_| true);
        Cow::Owned(fields)
    }
}

impl Default for Image {
    /// The image of a new world.
    fn default() -> Self {
        let chunk_rows = World::DEFAULT_CHUNK_ROWS;
        Self {
            data: ImageData { chunk_rows, ..ImageData::default() },
            ids: Ids::new(false, chunk_rows),
        }
    }
}

impl Image {
    /// The image of data that has been validated, with the ids that validation rebuilt.
    pub(super) fn new(data: ImageData, ids: Ids) -> Self {
        Self { data, ids }
    }

    pub fn data(&self) -> &ImageData {
        &self.data
    }

    /// Copies a world's state over this one, in the same memory.
    pub fn capture(&mut self, world: &World) -> Result<(), StateError> {
        let state = State::new(world, true)?;
        if let Some(entity) = state.store.ids.first_claimed() {
            return Err(StateError::Reserved(entity));
        }
        // If a resource's `encode` panics, this image is left empty and not half written.
        let Self { mut data, mut ids } = std::mem::take(self);
        ids.copy_from(&state.store.ids);
        (data.chunk_rows, data.indices) = (state.chunk_rows(), state.indices());
        state.free_ids().clone_into(&mut data.free);
        data.schemas.clear();
        data.schemas.extend(state.schemas().cloned());
        let unused = world.fragments.all().filter(|id| !state.fragments.contains(id));
        let unused = unused.filter_map(|id| world.fragments[id].schema());
        data.unused = unused.filter(|it| matches!(it.form(), Form::Defined(_))).cloned().collect();

        data.archetypes.resize_with(state.archetypes.len(), Archetype::default);
        for (archetype, (members, chunks)) in data.archetypes.iter_mut().zip(state.archetypes()) {
            let columns = members.partition_point(|member| member.place <= Place::Chunk);
            archetype.members = members;
            archetype.chunks.resize_with(chunks.len(), ChunkImage::default);
            for (image, chunk) in archetype.chunks.iter_mut().zip(chunks) {
                image.number = chunk.number;
                chunk.entities().clone_into(&mut image.entities);
                image.columns.resize_with(columns, Vec::new);
                for (bytes, (column, _)) in image.columns.iter_mut().zip(chunk.columns(0)) {
                    copy(column, bytes);
                }
            }
        }

        let list = |schema: usize, values: ColumnView<'_>| {
            let mut bytes = Vec::new();
            copy(values, &mut bytes);
            ValueList { schema, count: values.len, bytes }
        };
        let pools = state.pools().into_iter();
        data.pools = pools.map(|(schema, place, values)| (place, list(schema, values))).collect();
        let sides = state.sides();
        data.sides =
            sides.map(|(schema, ids, values)| (ids.to_vec(), list(schema, values))).collect();
        data.flags =
            state.flags().map(|(schema, words)| Flag { schema, words: words.collect() }).collect();

        let blank = || ResourceImage::new(String::new(), Channel::Sim, Vec::new());
        data.resources.resize_with(state.resources().len(), blank);
        for (image, resource) in data.resources.iter_mut().zip(state.resources()) {
            resource.name.clone_into(&mut image.name);
            (image.channel, image.content) =
                (resource.channel, resource.content_id().map(|id| (id, resource.codec)));
            if image.content.is_none() {
                resource.encode(&mut image.fields, |_| true);
            }
        }
        *self = Self { data, ids };
        Ok(())
    }
}

#[inline]
fn copy(from: ColumnView<'_>, to: &mut Vec<u8>) {
    from.bytes(&mut Vec::new()).clone_into(to);
}
