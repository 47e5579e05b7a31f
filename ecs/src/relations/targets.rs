//! The source's end of a relation.

use std::collections::BTreeMap;

use crate::{Encode, Entity, TypeBuilder, TypeIndex};

/// What a relation needs of the fragment that holds a source's links. Other crates cannot name or implement it.
pub trait TargetList<R>: Send + Sync + 'static {
    fn new(target: Entity, data: R) -> Self;

    /// The target with the lowest id.
    fn first(&self) -> Entity;

    fn has(&self, target: Entity) -> bool;

    fn has_several(&self) -> bool;

    fn visit(&self, visit: &mut dyn FnMut(Entity));

    /// Adds a link, and returns the data of an earlier one to the same target.
    fn put(&mut self, target: Entity, data: R) -> Option<R>;

    /// Takes a link out, unless it is the only one.
    fn take(&mut self, target: Entity) -> Option<R>;

    /// The data of its first link.
    fn into_data(self) -> R;
}

/// The fragment of an entity that has at least one link in the [`Relation`](crate::Relation) `R`: its targets by rising
/// id, each with the link's data.
///
/// Only [`World::link`](crate::World::link) can add it. To remove it unlinks the entity from all its targets.
#[derive(Debug, PartialEq, Eq)]
pub struct Targets<R> {
    first: (Entity, R),
    /// A source with one link needs no allocation.
    rest: BTreeMap<Entity, R>,
}

impl<R> Targets<R> {
    /// The link to the target with the lowest id, which in most relations is the only one.
    #[inline]
    pub fn first(&self) -> (Entity, &R) {
        (self.first.0, &self.first.1)
    }

    /// The same, with the data mutable.
    #[inline]
    pub fn first_mut(&mut self) -> (Entity, &mut R) {
        (self.first.0, &mut self.first.1)
    }

    /// How many links there are.
    pub fn count(&self) -> usize {
        1 + self.rest.len()
    }

    /// The data of the link to a target.
    #[inline]
    pub fn get(&self, target: Entity) -> Option<&R> {
        if self.first.0 == target { Some(&self.first.1) } else { self.rest.get(&target) }
    }

    /// The same, mutably.
    #[inline]
    pub fn get_mut(&mut self, target: Entity) -> Option<&mut R> {
        if self.first.0 == target { Some(&mut self.first.1) } else { self.rest.get_mut(&target) }
    }

    /// Each target, and the data of the link to it.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &R)> {
        [self.first()].into_iter().chain(self.rest.iter().map(|(&target, data)| (target, data)))
    }

    /// The same, with the data mutable.
    #[inline]
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Entity, &mut R)> {
        let rest = self.rest.iter_mut().map(|(&target, data)| (target, data));
        [(self.first.0, &mut self.first.1)].into_iter().chain(rest)
    }
}

impl<R: Send + Sync + 'static> TargetList<R> for Targets<R> {
    fn new(target: Entity, data: R) -> Self {
        Self { first: (target, data), rest: BTreeMap::new() }
    }

    fn first(&self) -> Entity {
        self.first.0
    }

    fn has(&self, target: Entity) -> bool {
        self.get(target).is_some()
    }

    fn has_several(&self) -> bool {
        !self.rest.is_empty()
    }

    fn visit(&self, visit: &mut dyn FnMut(Entity)) {
        self.iter().for_each(|(target, _)| visit(target));
    }

    fn put(&mut self, target: Entity, data: R) -> Option<R> {
        if target > self.first.0 {
            return self.rest.insert(target, data);
        }
        let (old_target, old_data) = std::mem::replace(&mut self.first, (target, data));
        if old_target == target { Some(old_data) } else { self.rest.insert(old_target, old_data) }
    }

    fn take(&mut self, target: Entity) -> Option<R> {
        if target != self.first.0 {
            return self.rest.remove(&target);
        }
        Some(std::mem::replace(&mut self.first, self.rest.pop_first()?).1)
    }

    fn into_data(self) -> R {
        self.first.1
    }
}

/// A map by target, which is never empty.
impl<R: Encode> Encode for Targets<R> {
    fn encode(&self, output: &mut Vec<u8>) {
        (self.count() as u64).encode(output);
        for (target, data) in self.iter() {
            target.encode(output);
            data.encode(output);
        }
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let mut rest = BTreeMap::decode(input)?;
        Some(Self { first: rest.pop_first()?, rest })
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        BTreeMap::<Entity, R>::describe_encoding(types)
    }
}
