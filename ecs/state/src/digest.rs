//! A hash, broken down far enough to say what differs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::StateHash;

/// The hash of a state, with one for each of its fragments and resources.
///
/// It takes a few hundred bytes, so one can be kept for each of many ticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digest {
    pub(crate) hash: StateHash,
    /// Shared from tick to tick.
    pub(crate) names: Arc<[String]>,
    pub(crate) parts: Vec<u64>,
}

impl Digest {
    /// The name of the part for entity ids, archetypes and the order of rows.
    pub const WORLD: &str = "(world)";

    /// A digest of a state that was hashed in some other way, or somewhere else.
    pub fn new(hash: StateHash, parts: impl IntoIterator<Item = (String, u64)>) -> Self {
        let (names, parts): (Vec<String>, Vec<u64>) = parts.into_iter().unzip();
        Self { hash, names: names.into(), parts }
    }

    /// The hash of the whole.
    pub fn hash(&self) -> StateHash {
        self.hash
    }

    /// The stable name and the hash of each part.
    pub fn parts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.names.iter().map(String::as_str).zip(self.parts.iter().copied())
    }

    /// The names of the parts that differ from another's, or that only one has, sorted.
    pub fn differing(&self, other: &Self) -> Vec<String> {
        // A fragment and a resource may share a name.
        let mut pairs = BTreeMap::<&str, [Vec<u64>; 2]>::new();
        for (side, digest) in [self, other].into_iter().enumerate() {
            digest.parts().for_each(|(name, hash)| pairs.entry(name).or_default()[side].push(hash));
        }
        pairs.into_iter().filter(|(_, [a, b])| a != b).map(|(name, _)| name.to_owned()).collect()
    }
}
