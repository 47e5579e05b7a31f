//! Finds the entities whose value of a fragment has changed, by comparing it with a copy.
//!
//! The copy is laid out block by block, as the world is. A block with no new stamp is skipped, and in any other most rows
//! hold the same entity as before. The other rows are matched up by id. The stamps only save work, so the result follows
//! from the old and the new values alone.

use std::fmt;

use crate::{Encode, Entity, Map, Mark, TypeBuilder, TypeIndex, World};

/// Tells which simulation entities have gained, changed or lost their `T` since it last looked.
///
/// ```
/// # use throng_ecs::{ChangeTracker, World};
/// #[derive(Clone, Debug, PartialEq)]
/// struct Health(u32);
///
/// let (mut world, mut tracker) = (World::new(), ChangeTracker::<Health>::new());
/// let [ada, bo] = [(); 2].map(|()| world.spawn((Health(10),)));
/// assert_eq!(tracker.update(&world).added, [ada, bo]);
///
/// world.query_mut::<&mut Health>().into_iter().for_each(|health| health.0 = health.0.min(10));
/// world.get_mut::<Health>(bo)?.0 = 7;
/// assert_eq!(tracker.update(&world).changed, [(bo, Health(10))]);
/// # Ok::<(), throng_ecs::AccessError>(())
/// ```
///
/// It keeps a clone of each value and compares with `==`, so writers pay nothing, and a write of an equal value is no
/// change. Each reader has a tracker of its own. A renderer keeps one in its closure, and after a rollback learns just
/// what differs. A simulation processor keeps one in a `sim` resource, where it is hashed and saved.
pub struct ChangeTracker<T> {
    /// When `blocks` was brought up to date.
    mark: Mark,
    /// By block number.
    blocks: Vec<BlockCopy<T>>,
    /// The values whose rows are not known, as after decoding.
    unplaced: Vec<(Entity, T)>,
}

/// What a [`ChangeTracker`] found. Each list is sorted by id. Disabled entities count too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes<T> {
    /// The entities that have a value, and had none.
    pub added: Vec<Entity>,
    /// The entities that have another value, each with the one that it had.
    pub changed: Vec<(Entity, T)>,
    /// The entities that have lost their value or were despawned, each with the one that it had.
    pub removed: Vec<(Entity, T)>,
}

#[derive(Clone)]
struct BlockCopy<T> {
    entities: Vec<Entity>,
    values: Vec<T>,
    /// How many rows the current update has passed.
    passed: usize,
    /// Whether a value does not equal itself, as a NaN does not. It then counts as changed every time.
    is_restless: bool,
}

impl<T> Default for BlockCopy<T> {
    fn default() -> Self {
        Self { entities: Vec::new(), values: Vec::new(), passed: 0, is_restless: false }
    }
}

/// The work of one update.
struct Update<T> {
    changed: Vec<(Entity, T)>,
    /// The old values of entities that are not in their old rows.
    departed: Vec<(Entity, T)>,
    /// The block and the row of each entity that is new there.
    arrived: Vec<(usize, usize)>,
}

impl<T> ChangeTracker<T> {
    /// A tracker that has seen nothing, so its first update lists every entity as added.
    pub fn new() -> Self {
        Self { mark: Mark::default(), blocks: Vec::new(), unplaced: Vec::new() }
    }
}

impl<T: Clone + PartialEq + Send + Sync + 'static> ChangeTracker<T> {
    /// What differs from the last update. It reads only the chunks in which `T` was borrowed mutably or rows have moved.
    #[track_caller]
    pub fn update(&mut self, world: &World) -> Changes<T> {
        let store = &world.stores[0];
        let mut query = world.query::<(Entity, &T)>().including_disabled();
        let chunks = query.chunks();
        // If a `Clone` or an `==` panics, the next update trusts no stamp.
        let (then, now) = (std::mem::take(&mut self.mark).clock(world, store), world.fresh_mark());
        let mut update = Update {
            changed: Vec::new(),
            departed: std::mem::take(&mut self.unplaced),
            arrived: Vec::new(),
        };
        self.blocks.resize_with(self.blocks.len().max(store.blocks.len()), BlockCopy::default);
        self.blocks.iter_mut().for_each(|copy| copy.passed = 0);
        let fragment = world.fragments.of::<T>();
        for (entities, values) in chunks.map(|chunk| chunk.slices()) {
            let number = store.ids.locate(entities[0]).expect("it is alive").block;
            let (column, _) =
                fragment.and_then(|id| store.find(entities[0], id)).expect("it has one");
            let copy = &mut self.blocks[number];
            if copy.is_restless
                || store.blocks[number].has_changed(column, then)
                || copy.entities.get(copy.passed) != entities.first()
            {
                copy.compare(number, entities, values, &mut update);
            }
            copy.passed += entities.len();
        }
        for copy in self.blocks.iter_mut().filter(|copy| copy.passed < copy.entities.len()) {
            update
                .departed
                .extend(copy.entities.drain(copy.passed..).zip(copy.values.drain(copy.passed..)));
        }
        self.mark = now;
        self.match_up(update)
    }

    fn match_up(&mut self, Update { mut changed, departed, arrived }: Update<T>) -> Changes<T> {
        let (mut departed, mut added) = (Map::from_iter(departed), Vec::new());
        for (block, row) in arrived {
            let (entity, new) =
                (self.blocks[block].entities[row], &mut self.blocks[block].values[row]);
            match departed.remove(&entity) {
                None => added.push(entity),
                Some(old) if old == *new => *new = old,
                Some(old) => changed.push((entity, old)),
            }
        }
        let mut removed = Vec::from_iter(departed);
        added.sort_unstable();
        for list in [&mut changed, &mut removed] {
            list.sort_by_key(|it| it.0);
        }
        Changes { added, changed, removed }
    }
}

#[expect(clippy::eq_op, reason = "a value need not equal itself")]
impl<T: Clone + PartialEq> BlockCopy<T> {
    /// Brings the next rows up to date.
    fn compare(&mut self, block: usize, entities: &[Entity], values: &[T], update: &mut Update<T>) {
        const GROUP: usize = 32;
        self.is_restless &= self.passed > 0;
        for (first, (entities, values)) in
            (self.passed..).step_by(GROUP).zip(entities.chunks(GROUP).zip(values.chunks(GROUP)))
        {
            // With no early exit, these loops can use vector instructions.
            let rows = first..first + entities.len();
            let same_rows = |old: &[Entity]| {
                old.iter()
                    .zip(entities)
                    .fold(true, |all, (a, b)| all & (a.to_bits() == b.to_bits()))
            };
            if self.entities.get(rows.clone()).is_some_and(same_rows)
                && self.values[rows.clone()]
                    .iter()
                    .zip(values)
                    .fold(true, |all, (a, b)| all & (a == b))
            {
                continue;
            }
            for (row, (&entity, value)) in rows.zip(entities.iter().zip(values)) {
                match self.entities.get_mut(row) {
                    Some(old) if *old == entity && self.values[row] == *value => continue,
                    Some(old) => {
                        let earlier = (
                            std::mem::replace(old, entity),
                            std::mem::replace(&mut self.values[row], value.clone()),
                        );
                        if earlier.0 == entity {
                            update.changed.push(earlier);
                        } else {
                            update.departed.push(earlier);
                            update.arrived.push((block, row));
                        }
                    }
                    None => {
                        self.values.push(value.clone());
                        self.entities.push(entity);
                        update.arrived.push((block, row));
                    }
                }
                self.is_restless |= value != value;
            }
        }
    }
}

impl<T> Default for ChangeTracker<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for ChangeTracker<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ChangeTracker<{}>", std::any::type_name::<T>())
    }
}

/// The values that it last saw, as a map by entity.
impl<T: Encode> Encode for ChangeTracker<T> {
    fn encode(&self, output: &mut Vec<u8>) {
        let placed = self.blocks.iter().flat_map(|copy| copy.entities.iter().zip(&copy.values));
        let mut all: Vec<_> = placed.chain(self.unplaced.iter().map(|it| (&it.0, &it.1))).collect();
        all.sort_by_key(|it| *it.0);
        (all.len() as u64).encode(output);
        for (entity, value) in all {
            entity.encode(output);
            value.encode(output);
        }
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        let unplaced = std::collections::BTreeMap::decode(input)?.into_iter().collect();
        Some(Self { unplaced, ..Self::new() })
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        std::collections::BTreeMap::<Entity, T>::describe_encoding(types)
    }
}
