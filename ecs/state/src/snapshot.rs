//! A copy of a world's state.

use throng_ecs::state::{Image, ResourceImage, TypeTree, within_depth};
use throng_ecs::{Encode, StateError, Template, World};

use crate::envelope::{Envelope, EnvelopeError};
use crate::{Difference, Migration, body, diff, migrate};

const VERSION: u32 = 2;
/// Its one number is the length of the body before LZ4 compressed it. `docs/snapshots.md` has the layout.
pub(crate) const ENVELOPE: Envelope =
    Envelope { magic: b"\x89THRONG\n", versions: 0..=VERSION, max_bytes: Snapshot::MAX_BYTES };
/// LZ4 cannot compress by more than this factor.
const MAX_COMPRESSION: usize = 255;

/// All that a world has in the `sim`, `net` and `content` channels, with its entity ids, their generations, the free
/// ids and the iteration order.
///
/// Content is shared with the world and not copied. The default is the state of a new world.
#[derive(Clone, Debug, Default)]
pub struct Snapshot(pub(crate) Image);

/// A snapshot could not be taken, read, written or restored. Nothing has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The world has no well-defined state.
    #[error(transparent)]
    State(#[from] StateError),
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The bytes do not start as a snapshot's do.
    #[error("this is not a Throng snapshot")]
    NotASnapshot,
    /// A later release wrote it, in this format version.
    #[error("the snapshot has format version {0}; this program reads up to {VERSION}")]
    Newer(u32),
    /// It is past [`Snapshot::MAX_BYTES`], or has more than 4096 sorts of fragment.
    #[error("the snapshot is past the limits of 2 GiB and 4096 sorts of fragment")]
    TooLarge,
    /// It is cut short, altered or impossible, in this way.
    #[error("the snapshot is damaged: {0}")]
    Damaged(String),
    /// A value could not be read back, for this reason.
    #[error("the snapshot cannot be saved: {0}")]
    Unsavable(String),
    /// It is intact, but its types differ from this program's in this way.
    #[error("the snapshot does not fit: {0}")]
    Mismatch(String),
}

impl From<EnvelopeError> for SnapshotError {
    fn from(error: EnvelopeError) -> Self {
        match error {
            EnvelopeError::Io(error) => Self::Io(error),
            EnvelopeError::OtherFormat => Self::NotASnapshot,
            EnvelopeError::Version(version) => Self::Newer(version),
            EnvelopeError::TooLarge => Self::TooLarge,
            EnvelopeError::Damaged(cause) => Self::Damaged(cause.to_owned()),
        }
    }
}

impl Snapshot {
    /// The most bytes in a snapshot's file form, compressed or not.
    pub const MAX_BYTES: usize = i32::MAX as usize;

    /// The state of a world.
    ///
    /// # Panics
    /// If any of it is borrowed mutably.
    pub fn of(world: &World) -> Result<Self, StateError> {
        let mut snapshot = Self::default();
        snapshot.capture(world)?;
        Ok(snapshot)
    }

    /// Copies a world's state into this snapshot, and reuses its memory. Keep a ring of snapshots for rollback.
    ///
    /// It copies only what this snapshot lacks: each column of a chunk that was borrowed mutably, each chunk whose rows
    /// changed, and each flag, pool or `net` fragment that changed. Resources other than content are always copied.
    pub fn capture(&mut self, world: &World) -> Result<(), StateError> {
        self.0.capture(world)
    }

    /// Replaces a world's state with this one. It can be any world, and a snapshot can be restored many times.
    ///
    /// It copies only what the world lacks, as [`capture`](Self::capture) does, and only that counts as changed for
    /// `changed_since` and for a [`Hasher`](crate::Hasher).
    ///
    /// Local entities and `local` and `derived` resources stay: the processor that builds a derived
    /// one must notice when it is out of date. A `local` fragment or flag stays where its entity's
    /// index and generation still match. No observer is called.
    ///
    /// If a `decode` panics, the world is unchanged. If the `Drop` of an old value panics, the world is fully restored.
    pub fn restore(&self, world: &mut World) -> Result<(), SnapshotError> {
        self.0.restore(world).map_err(SnapshotError::Mismatch)
    }

    /// How many entities it has.
    pub fn entities(&self) -> usize {
        self.0.entities()
    }

    /// A copy of one of its resources; `None` if it has none that this program can read as a `T`.
    ///
    /// The copy is no resource of a world, so it may be nested only 4,096 deep; see [`Encode`].
    pub fn resource<T: Encode>(&self) -> Option<T> {
        self.0.resource()
    }

    /// A field of a resource, read as a `T`; `None` if it has no such field, or the bytes are not those of a `T`. A
    /// game's own migration can so read what an earlier build saved. The field of a tuple struct is called `"0"`.
    pub fn field<T: Encode>(&self, resource: &str, field: &str) -> Option<T> {
        let fields = self.0.data().resources.iter().find(|it| it.name == resource)?.fields();
        let mut rest = &fields.iter().find(|it| it.name == field)?.bytes[..];
        T::decode(&mut rest).filter(|_| rest.is_empty())
    }

    /// Says that a field of a resource was saved as a `T`. A file of version 1 does not describe the types within a
    /// resource's field, so [`migrate`](Self::migrate) needs this once one of them has changed. A field that is already
    /// described stays as it is.
    ///
    /// It is an error if there is no such field, or if the bytes are not those of a `T`.
    pub fn describe<T: Encode>(
        &mut self,
        resource: &str,
        field: &str,
    ) -> Result<(), SnapshotError> {
        let missing = || SnapshotError::Mismatch(format!("it has no `{resource}.{field}`"));
        let resources = &self.0.data().resources;
        let at = resources.iter().position(|it| it.name == resource).ok_or_else(missing)?;
        let mut fields = resources[at].try_fields()?.into_owned();
        let saved = fields.iter_mut().find(|it| it.name == field).ok_or_else(missing)?;
        if saved.tree.is_none() {
            saved.tree = Some(TypeTree::of(T::describe_encoding).into());
            let mut data = self.0.data().clone();
            data.resources[at] = ResourceImage::new(resource.into(), resources[at].channel, fields);
            self.0 = Image::from_data(data).map_err(SnapshotError::Mismatch)?;
        }
        Ok(())
    }

    /// The file form: versioned, checksummed and compressed. It describes its own fragments.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SnapshotError> {
        let data = self.0.data();
        if data.schemas.len() + data.unused.len() > Image::MAX_FRAGMENTS {
            return Err(SnapshotError::TooLarge);
        }
        let version = body::version(data);
        if version >= 2 {
            data.check_encoded_values().map_err(SnapshotError::Unsavable)?;
        }
        let body = within_depth("a content resource", || body::write(data))?;
        ENVELOPE.check_size(body.len() as u64)?;
        Ok(ENVELOPE.seal_as(version, &[body.len() as u32], &lz4_flex::compress(&body))?)
    }

    /// Reads the file form, and checks that it is consistent. That needs none of its types.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let body = decompress(bytes)?;
        body::read(&body).and_then(Image::from_data).map(Self).map_err(SnapshotError::Damaged)
    }

    /// Whether these bytes start as the file form does.
    pub fn is_file_form(start: &[u8]) -> bool {
        start.starts_with(ENVELOPE.magic)
    }

    /// Brings a snapshot from an earlier build up to this program's types, and says what it did.
    ///
    /// Fields and variants are matched by name. A fragment's new field takes its value from the template that has the
    /// most fragments in common with the entity, or from its run-time definition, or else is zero. A new resource, or a
    /// resource's new field, takes its value from `world`. A field that is gone is dropped, and a field whose type has
    /// changed is an error.
    pub fn migrate(
        &mut self,
        world: &World,
        templates: &[Template],
    ) -> Result<Vec<Migration>, SnapshotError> {
        let mut data = self.0.data().clone();
        let done = migrate::run(&mut data, world, templates).map_err(SnapshotError::Mismatch)?;
        if !done.is_empty() {
            self.0 = Image::from_data(data).map_err(SnapshotError::Mismatch)?;
        }
        Ok(done)
    }

    /// The differences from another snapshot, entities first. Values are compared by their bits.
    /// No more entities are compared once there are a million differences. The `#[unhashed]` fields
    /// of resources are left out.
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        diff::between(&self.0, &other.0)
    }
}

fn decompress(file: &[u8]) -> Result<Vec<u8>, EnvelopeError> {
    let mut numbers = [0];
    let compressed = ENVELOPE.open(file, &mut numbers)?;
    let length = numbers[0] as usize;
    ENVELOPE.check_size(length as u64)?;
    if length > compressed.len().saturating_mul(MAX_COMPRESSION) {
        return Err(EnvelopeError::WRONG_LENGTHS);
    }
    (lz4_flex::decompress(compressed, length).ok().filter(|body| body.len() == length))
        .ok_or(EnvelopeError::Damaged("it cannot be decompressed"))
}

/// A new world with the same state, and so the same hash and the same future.
///
/// It has no observers, and nothing from the `local` and `derived` channels.
pub fn clone_world(world: &World) -> Result<World, SnapshotError> {
    let mut clone = World::new();
    Snapshot::of(world)?.restore(&mut clone)?;
    Ok(clone)
}
