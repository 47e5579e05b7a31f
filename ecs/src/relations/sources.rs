//! The target's end of a relation: a list that keeps its order, and yet loses any entry in constant time on average.
//!
//! A long list only notes a removal. It is compacted when half of it is gone. A reader that comes before then gets a
//! compacted copy, which the next change adopts.

use std::fmt;
use std::marker::PhantomData;
use std::sync::OnceLock;

use crate::plain::Buffer;
use crate::{Entity, Map};

/// A list this short is searched and shifted at once.
const SHORT: usize = 32;

/// The fragment of an entity that is, or once was, a target in the [`Relation`](crate::Relation) `R`.
///
/// Only [`World::link`](crate::World::link) can add it, and it cannot be removed.
pub struct Sources<R> {
    pub(super) list: SourceList,
    relation: PhantomData<fn() -> R>,
}

impl<R> Sources<R> {
    /// The entities that link to it, oldest link first. A simulation entity's local sources are not among them.
    #[inline]
    pub fn get(&self) -> &[Entity] {
        self.list.get()
    }
}

impl<R: 'static> Buffer for Sources<R> {
    type Item = Entity;

    fn items(&self) -> &[Entity] {
        self.get()
    }

    fn from_items(entries: Vec<Entity>) -> Self {
        Self { list: SourceList { entries, removals: None }, relation: PhantomData }
    }
}

impl<R> PartialEq for Sources<R> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<R> Eq for Sources<R> {}

impl<R> fmt::Debug for Sources<R> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Sources").field(&self.get()).finish()
    }
}

#[derive(Debug, Default)]
pub(super) struct SourceList {
    entries: Vec<Entity>,
    removals: Option<Box<Removals>>,
}

/// What is still in a list's `entries`, but no longer counts.
#[derive(Debug, Default)]
struct Removals {
    /// How many entries at the front.
    front: usize,
    /// Each of these entities, where it stands before the given position. It may have been added again since.
    others: Vec<(Entity, usize)>,
    compacted: OnceLock<Vec<Entity>>,
}

impl Removals {
    fn compact(&self, entries: &[Entity]) -> Vec<Entity> {
        if let [(gone, end)] = self.others[..] {
            let at = entries[self.front..end]
                .iter()
                .position(|&it| it == gone)
                .map(|at| self.front + at);
            return at.map_or_else(
                || entries[self.front..].to_vec(),
                |at| [&entries[self.front..at], &entries[at + 1..]].concat(),
            );
        }
        let ends: Map<Entity, usize> = self.others.iter().copied().collect();
        let counts = |(at, entity): &(usize, &Entity)| ends.get(entity).is_none_or(|end| at >= end);
        entries
            .iter()
            .enumerate()
            .skip(self.front)
            .filter(counts)
            .map(|(_, &entity)| entity)
            .collect()
    }
}

impl SourceList {
    #[inline]
    pub fn get(&self) -> &[Entity] {
        match self.removals.as_deref() {
            None => &self.entries,
            Some(removals) if removals.others.is_empty() => &self.entries[removals.front..],
            Some(removals) => removals.compacted.get_or_init(|| removals.compact(&self.entries)),
        }
    }

    /// Whether it is surely empty. A list that has lost all its entries is.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Steps through the entries, some of which may have been removed. It never compacts the list.
    pub fn next_from(&self, position: &mut usize) -> Option<Entity> {
        self.entries.get(*position).copied().inspect(|_| *position += 1)
    }

    pub fn push(&mut self, entity: Entity) {
        self.adopt_compacted();
        self.entries.push(entity);
    }

    pub fn remove(&mut self, entity: Entity) {
        self.adopt_compacted();
        let (len, entries) = (self.entries.len(), &mut self.entries);
        if self.removals.is_none() && len <= SHORT {
            return entries.retain(|&it| it != entity);
        }
        let removals = self.removals.get_or_insert_default();
        if removals.others.is_empty() && entries.get(removals.front) == Some(&entity) {
            removals.front += 1;
        } else if removals.others.is_empty() && entries.last() == Some(&entity) {
            entries.pop();
        } else {
            removals.others.push((entity, len));
        }
        if 2 * (removals.front + removals.others.len()) >= entries.len() {
            *self = Self { entries: removals.compact(entries), removals: None };
        }
    }

    fn adopt_compacted(&mut self) {
        if let Some(entries) = self.removals.as_mut().and_then(|it| it.compacted.take()) {
            *self = Self { entries, removals: None };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_acts_as_a_vec_that_shifts_at_each_removal() {
        let (mut list, mut expected, mut random) = (SourceList::default(), Vec::new(), 1_u64);
        for step in 0..20_000 {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let (roll, any) = (random >> 60, Entity::first((random >> 33) as u32 % 200, false));
            let ends = [expected.first(), expected.last()].map(|it| it.copied().unwrap_or(any));
            let entity = *ends.get(roll as usize).unwrap_or(&any);
            match expected.iter().position(|&it| it == entity) {
                Some(at) => list.remove(expected.remove(at)),
                None => {
                    list.push(entity);
                    expected.push(entity);
                }
            }
            if step / 1000 % 2 == 0 && roll.is_multiple_of(3) || step % 97 == 0 {
                assert_eq!(list.get(), expected, "step {step}");
            }
        }
    }
}
