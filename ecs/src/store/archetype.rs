//! The sets of fragment types that entities have, and the order in which queries walk them.

use std::ops::{Index, IndexMut};

use crate::Map;
use crate::fragment::{FragmentId, Fragments};

pub(crate) struct Archetype {
    /// One per column, ordered by `Fragments::sort_key`.
    pub signature: Box<[FragmentId]>,
    /// Its blocks in walk order. None is empty.
    pub blocks: Vec<usize>,
    /// An emptied block, kept so that churn at a chunk's edge does not allocate.
    pub(super) spare: Option<usize>,
    /// The archetypes that differ from this one by one fragment.
    neighbours: Map<FragmentId, usize>,
}

impl Archetype {
    #[inline]
    pub fn column(&self, fragment: FragmentId) -> Option<usize> {
        self.signature.iter().position(|&each| each == fragment)
    }
}

/// Archetypes by number. They are never removed, so a count of them dates a cache.
#[derive(Default)]
pub(crate) struct Archetypes {
    all: Vec<Archetype>,
    by_signature: Map<Box<[FragmentId]>, usize>,
    /// Sorted by the fragments' stable names, so that it does not depend on which archetypes once
    /// existed, or in what order they appeared.
    walk_order: Vec<usize>,
}

impl Archetypes {
    pub fn walk_order(&self) -> &[usize] {
        &self.walk_order
    }

    /// The archetype of these distinct fragments, made if need be.
    pub(super) fn of(&mut self, mut signature: Vec<FragmentId>, fragments: &Fragments) -> usize {
        signature.sort_by_key(|&id| fragments.sort_key(id));
        if let Some(&known) = self.by_signature.get(&signature[..]) {
            return known;
        }
        let key = |&id: &FragmentId| fragments.sort_key(id);
        let place = self.walk_order.partition_point(|&other| {
            self.all[other].signature.iter().map(key).lt(signature.iter().map(key))
        });
        let number = self.all.len();
        self.walk_order.insert(place, number);
        self.by_signature.insert(signature.clone().into(), number);
        self.all.push(Archetype {
            signature: signature.into(),
            blocks: Vec::new(),
            spare: None,
            neighbours: Map::default(),
        });
        number
    }

    /// The archetype that is `from` with `fragment` added, or removed if it has it.
    #[inline]
    pub(super) fn toggle(
        &mut self,
        from: usize,
        fragment: FragmentId,
        fragments: &Fragments,
    ) -> usize {
        if let Some(&known) = self.all[from].neighbours.get(&fragment) {
            return known;
        }
        let mut signature = self.all[from].signature.to_vec();
        match self.all[from].column(fragment) {
            Some(column) => _ = signature.remove(column),
            None => signature.push(fragment),
        }
        let to = self.of(signature, fragments);
        self.all[from].neighbours.insert(fragment, to);
        to
    }
}

impl Index<usize> for Archetypes {
    type Output = Archetype;

    #[inline]
    fn index(&self, number: usize) -> &Archetype {
        &self.all[number]
    }
}

impl IndexMut<usize> for Archetypes {
    #[inline]
    fn index_mut(&mut self, number: usize) -> &mut Archetype {
        &mut self.all[number]
    }
}
