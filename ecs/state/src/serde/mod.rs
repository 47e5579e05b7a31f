//! `Serialize` and `Deserialize` for [`Snapshot`].
//!
//! A format that people read gets a [`Document`]. Its values are shaped by the type trees that it carries, and its keys
//! may come in any order. So a reader first takes the values as untyped [`Data`](data::Data), and encodes them after.

mod data;
mod description;
mod document;
mod links;
mod load;
mod numbers;
mod read;
mod save;
mod write;

use std::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use throng_ecs::Entity;
use throng_ecs::state::Image;

use crate::{Snapshot, SnapshotError};
use document::Document;

/// How deep the lists and objects of one value can be nested. `serde_json` reads no more than 128 levels in all.
const MAX_NESTING: usize = 120;

/// A format that people read, such as JSON, gets the entities with their fragments and fields by name. Any other gets
/// the bytes of [`to_bytes`](Snapshot::to_bytes). The game's types need no serde derives.
///
/// ```
/// # use throng_ecs::{Fragment, World};
/// # use throng_state::Snapshot;
/// #[derive(Fragment)]
/// #[channel(sim)]
/// struct Name(String);
///
/// let mut world = World::new();
/// let settler = world.spawn((Name("Ada".into()),));
/// let json = serde_json::to_string(&Snapshot::of(&world)?)?;
/// assert!(json.contains(r#""entities":{"0v1":{"Name":"Ada"}}"#));
///
/// serde_json::from_str::<Snapshot>(&json.replace("Ada", "Bo"))?.restore(&mut world)?;
/// assert_eq!(world.get::<Name>(settler)?.0, "Bo");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            save::serialize(self.0.data(), serializer)
        } else {
            serializer.serialize_bytes(&self.to_bytes().map_err(ser::Error::custom)?)
        }
    }
}

/// The keys of sets and maps are sorted by this program's types, so they too may come in any order.
impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return deserializer.deserialize_byte_buf(FileForm);
        }
        let image =
            load::image_data(Document::deserialize(deserializer)?).and_then(Image::from_data);
        let image = image.and_then(|image| links::check(image.data()).map(|()| image));
        image.map(Self).map_err(|cause| de::Error::custom(SnapshotError::Damaged(cause)))
    }
}

/// Where a value is, for an error.
#[derive(Clone, Copy)]
struct Owner<'a> {
    entity: Option<Entity>,
    /// The fragment or resource.
    name: &'a str,
    /// The field of a resource.
    field: Option<&'a str>,
}

impl Owner<'_> {
    /// A sentence about the part of the value at this path.
    fn says(self, path: &str, cause: &str) -> String {
        let entity = self.entity.map(|id| format!("entity {id:?}: ")).unwrap_or_default();
        let field = self.field.map(|it| format!(".{}", it.escape_debug())).unwrap_or_default();
        format!("{entity}`{}{field}{path}` {cause}", self.name.escape_debug())
    }
}

struct FileForm;

impl<'de> Visitor<'de> for FileForm {
    type Value = Snapshot;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the bytes of a Throng snapshot")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Snapshot, E> {
        Snapshot::from_bytes(bytes).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Snapshot, A::Error> {
        let mut bytes = Vec::new();
        while let Some(byte) = items.next_element()? {
            bytes.push(byte);
        }
        self.visit_bytes(&bytes)
    }
}
