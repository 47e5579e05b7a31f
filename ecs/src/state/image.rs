//! A copy of a world's state as bytes. Only content resources are kept as typed values.

use std::borrow::Cow;
use std::sync::Arc;

use super::{ContentId, EncodedField, Place};
use crate::declaration::Codec;
use crate::store::{BlockVersions, FREE_PAGE, Ids, PartVersions, Version};
use crate::{Channel, Entity, Schema, World};

/// [`ImageData`] that is known to be consistent, as it came from a world or was validated.
#[derive(Clone, Debug)]
pub struct Image {
    pub(super) data: ImageData,
    /// How many entities it has.
    pub(super) entities: usize,
    pub(crate) versions: ImageVersions,
}

/// The version of each part of an image's data; see `store::versions`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ImageVersions {
    pub layout: Version,
    /// By chunk number, up to the last chunk.
    pub blocks: Vec<BlockVersions>,
    /// The numbers of its chunks, in rising order.
    pub used: Vec<usize>,
    pub free: PartVersions,
    /// One for each entry of the data's list of the same name.
    pub pools: Vec<Version>,
    pub sides: Vec<Version>,
    pub flags: Vec<Version>,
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
    pub(super) fields: Vec<EncodedField>,
    /// Content is shared with the world, and encoded only if that is asked for.
    pub(super) content: Option<(ContentId, Codec)>,
}

impl ResourceImage {
    pub fn new(name: String, channel: Channel, fields: Vec<EncodedField>) -> Self {
        Self { name, channel, fields, content: None }
    }

    /// Whether both are the same value of content, so that neither need be encoded to compare them.
    pub fn shares_content(&self, other: &Self) -> bool {
        matches!((&self.content, &other.content), (Some(a), Some(b)) if a.0 == b.0)
    }

    /// Its fields, joined.
    pub(super) fn bytes(&self) -> Vec<u8> {
        self.fields().iter().map(|field| &field.bytes[..]).collect::<Vec<_>>().concat()
    }

    pub fn fields(&self) -> Cow<'_, [EncodedField]> {
        let Some((value, codec)) = &self.content else { return Cow::Borrowed(&self.fields) };
        let mut fields = Vec::new();
        codec.encode(&*value.0.shared, &mut fields, |_| true);
        Cow::Owned(fields)
    }
}

impl Default for Image {
    /// The image of a new world.
    fn default() -> Self {
        let data = ImageData { chunk_rows: World::DEFAULT_CHUNK_ROWS, ..ImageData::default() };
        Self { data, entities: 0, versions: ImageVersions::default() }
    }
}

impl Image {
    /// The image of data that has been validated, with the ids that validation rebuilt. Its chunks are numbered in
    /// iteration order.
    pub(super) fn new(data: ImageData, ids: Ids) -> Self {
        let version = Version::unique();
        let parts = |count| PartVersions { whole: version, parts: vec![version; count] };
        let mut blocks = Vec::new();
        for (archetype, Archetype { chunks, .. }) in data.archetypes.iter().enumerate() {
            blocks.extend(chunks.iter().enumerate().map(|(position, chunk)| BlockVersions {
                versions: parts(1 + chunk.columns.len()),
                archetype,
                position,
            }));
        }
        let tables = |count| std::iter::repeat_with(Version::unique).take(count).collect();
        let versions = ImageVersions {
            layout: version,
            used: (0..blocks.len()).collect(),
            blocks,
            free: parts(data.free.len().div_ceil(FREE_PAGE)),
            pools: tables(data.pools.len()),
            sides: tables(data.sides.len()),
            flags: tables(data.flags.len()),
        };
        Self { data, entities: ids.living(), versions }
    }

    pub fn data(&self) -> &ImageData {
        &self.data
    }

    /// How many entities it has.
    pub fn entities(&self) -> usize {
        self.entities
    }

    /// The versions of a chunk's entities, and then of each column. Where two chunks have one number, a part that
    /// has one version in both has one content.
    #[inline]
    pub fn chunk_versions(&self, chunk: &ChunkImage) -> &[Version] {
        &self.versions.blocks[chunk.number].versions.parts
    }

    /// Two images in which this is equal have the same free ids.
    pub fn free_version(&self) -> Version {
        self.versions.free.whole
    }
}
