//! The outline of a snapshot in a format that people read. Any change to it is a new [`VERSION`].
//!
//! `V` is one value, and `N` a name. They borrow from the snapshot as it is written, and are owned as it is read.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use throng_ecs::Entity;
use throng_ecs::state::Place;

use super::description::Types;

pub const VERSION: u32 = 1;

/// A fragment's or a resource's stable name, or the name of a field.
pub trait Name: Ord + fmt::Debug {}

impl<T: Ord + fmt::Debug> Name for T {}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Snapshot", deny_unknown_fields, expecting = "a Throng snapshot")]
pub struct Document<N: Name, V> {
    #[serde(deserialize_with = "known_version")]
    pub throng_snapshot: u32,
    /// The `sim` and `net` fragments that each entity has of its own.
    pub entities: Map<Entity, Map<N, V>>,
    pub resources: Map<N, V>,
    /// The entities for which each flag is on.
    pub flags: Map<N, Vec<Entity>>,
    /// The values that chunks name by position.
    pub pools: Places<N, Vec<V>>,
    pub order: Order<N, V>,
    pub types: Types,
}

/// All that decides the next ids and the iteration order.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order<N: Name, V> {
    pub chunk_rows: usize,
    pub indices: usize,
    pub free_ids: Vec<Entity>,
    pub chunks: Vec<Chunk<N, V>>,
    /// The owners of each `net` fragment, in the order of its side table.
    pub net: Map<N, Vec<Entity>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chunk<N: Name, V> {
    pub entities: Vec<Entity>,
    /// A position in each pool that it uses. For a chunk fragment that is the value with which a new chunk starts.
    pub pools: Places<N, u32>,
    /// The values of its chunk fragments.
    #[serde(default = "Map::default", skip_serializing_if = "Map::is_empty")]
    pub values: Map<N, V>,
}

/// Something for each fragment that is not stored in rows.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Places<N: Name, T> {
    #[serde(default = "Map::default", skip_serializing_if = "Map::is_empty")]
    per_chunk: Map<N, T>,
    #[serde(default = "Map::default", skip_serializing_if = "Map::is_empty")]
    shared: Map<N, T>,
    #[serde(default = "Map::default", skip_serializing_if = "Map::is_empty")]
    constant: Map<N, T>,
}

impl<N: Name, T> Places<N, T> {
    /// Anything that is stored in rows is left out.
    pub fn new(all: impl Iterator<Item = (Place, N, T)>) -> Self {
        let mut places =
            Self { per_chunk: Map::default(), shared: Map::default(), constant: Map::default() };
        for (place, name, item) in all {
            match place {
                Place::Row => {}
                Place::Chunk => places.per_chunk.0.push((name, item)),
                Place::Shared => places.shared.0.push((name, item)),
                Place::Constant => places.constant.0.push((name, item)),
            }
        }
        places
    }

    pub fn iter(&self) -> impl Iterator<Item = (Place, &N, &T)> {
        [
            (Place::Chunk, &self.per_chunk),
            (Place::Shared, &self.shared),
            (Place::Constant, &self.constant),
        ]
        .into_iter()
        .flat_map(|(place, map)| map.0.iter().map(move |(name, item)| (place, name, item)))
    }
}

/// Keys and values. One that was read is sorted, and has no key twice.
pub struct Map<K, V>(pub Vec<(K, V)>);

impl<K, V> Map<K, V> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<V> Map<String, V> {
    /// The map must be sorted.
    pub fn get(&self, name: &str) -> Option<&V> {
        self.0.binary_search_by_key(&name, |(key, _)| key).ok().map(|at| &self.0[at].1)
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<K: Serialize, V: Serialize> Serialize for Map<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl<'de, K: Name + Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Map<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MapVisitor(PhantomData))
    }
}

struct MapVisitor<K, V>(PhantomData<(K, V)>);

impl<'de, K: Name + Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for MapVisitor<K, V> {
    type Value = Map<K, V>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
        let mut entries: Vec<(K, V)> = Vec::new();
        while let Some(entry) = input.next_entry()? {
            entries.push(entry);
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(de::Error::custom(format!("{:?} is there twice", pair[0].0))),
            None => Ok(Map(entries)),
        }
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => Err(de::Error::custom(format!(
            "the snapshot has text version {other}; this program reads version {VERSION}"
        ))),
    }
}
