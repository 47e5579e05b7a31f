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
    /// The numbers of the copies that have any rows.
    used: Vec<usize>,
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
    /// Whether the tracker lists it in `used`.
    is_used: bool,
}

impl<T> Default for BlockCopy<T> {
    fn default() -> Self {
        Self {
            entities: Vec::new(),
            values: Vec::new(),
            passed: 0,
            is_restless: false,
            is_used: false,
        }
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
        Self { mark: Mark::default(), blocks: Vec::new(), used: Vec::new(), unplaced: Vec::new() }
    }
}

impl<T: Clone + PartialEq + Send + Sync + 'static> ChangeTracker<T> {
    /// What differs from the last update. It reads only the chunks in which `T` was borrowed mutably or rows have moved.
    #[track_caller]
    pub fn update(&mut self, world: &World) -> Changes<T> {
        let store = &world.stores[0];
        let mut query = world.query::<(Entity, &T)>().including_disabled();
        let mut chunks = query.chunks();
        // If a `Clone` or an `==` panics, the next update trusts no stamp.
        let (then, now) = (std::mem::take(&mut self.mark).clock(world, store), world.fresh_mark());
        let mut update = Update {
            changed: Vec::new(),
            departed: std::mem::take(&mut self.unplaced),
            arrived: Vec::new(),
        };
        self.blocks.resize_with(self.blocks.len().max(store.blocks.len()), BlockCopy::default);
        self.used.iter().for_each(|&number| self.blocks[number].passed = 0);
        let fragment = world.fragments.of::<T>();
        while let Some((number, chunk)) = chunks.next_numbered() {
            let (entities, values) = chunk.slices();
            let own = fragment.and_then(|id| store.index.column(id, number));
            let (block, copy) = (&store.blocks[number], &mut self.blocks[number]);
            if !std::mem::replace(&mut copy.is_used, true) {
                self.used.push(number);
            }
            // A side table has one stamp for all its rows, so they are always compared.
            let has_same_rows = own.is_some() && then > 0 && block.reshaped <= then;
            if !has_same_rows
                || copy.is_restless
                || own.is_some_and(|(_, entry)| block.has_changed(&entry.changed, then))
            {
                copy.compare(number, has_same_rows, entities, values, &mut update);
            }
            copy.passed += entities.len();
        }
        self.used.retain(|&number| {
            let copy = &mut self.blocks[number];
            if copy.passed < copy.entities.len() {
                update.departed.extend(
                    copy.entities.drain(copy.passed..).zip(copy.values.drain(copy.passed..)),
                );
            }
            copy.is_used = copy.passed > 0;
            copy.is_used
        });
        self.mark = now;
        self.match_up(update)
    }

    fn match_up(&mut self, Update { mut changed, departed, arrived }: Update<T>) -> Changes<T> {
        if departed.is_empty() && arrived.is_empty() {
            changed.sort_by_key(|it| it.0);
            return Changes { added: Vec::new(), changed, removed: departed };
        }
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
    /// Brings the next rows up to date. With `has_same_rows`, their entities are known to be the same.
    fn compare(
        &mut self,
        block: usize,
        has_same_rows: bool,
        entities: &[Entity],
        values: &[T],
        update: &mut Update<T>,
    ) {
        const GROUP: usize = 16;
        self.is_restless &= self.passed > 0;
        let (groups, rest) = values.as_chunks::<GROUP>();
        for (group, at) in groups.iter().zip((0..).step_by(GROUP)) {
            let (rows, entities) =
                (self.passed + at..self.passed + at + GROUP, &entities[at..at + GROUP]);
            let same_ids = |old: &[Entity]| {
                bytemuck::cast_slice::<_, u8>(old) == bytemuck::cast_slice(entities)
            };
            // A bit for each row to look at. With no early exit, the comparisons can use vector instructions.
            let mut suspects = match self.values.get(rows.clone()) {
                Some(old) if has_same_rows || same_ids(&self.entities[rows.clone()]) => {
                    let differences = || old.iter().zip(group).map(|(a, b)| a != b);
                    if !differences().fold(false, |any, differs| any | differs) {
                        continue;
                    }
                    differences().rev().fold(0, |bits, differs| bits << 1 | u16::from(differs))
                }
                _ => u16::MAX,
            };
            while suspects != 0 {
                let at = suspects.trailing_zeros() as usize;
                self.compare_row(block, rows.start + at, entities[at], &group[at], update);
                suspects &= suspects - 1;
            }
        }
        for at in values.len() - rest.len()..values.len() {
            self.compare_row(block, self.passed + at, entities[at], &values[at], update);
        }
    }

    #[inline]
    fn compare_row(
        &mut self,
        block: usize,
        row: usize,
        entity: Entity,
        value: &T,
        update: &mut Update<T>,
    ) {
        match self.entities.get_mut(row) {
            Some(old) if *old == entity && self.values[row] == *value => return,
            Some(old) => {
                let value = std::mem::replace(&mut self.values[row], value.clone());
                let earlier = (std::mem::replace(old, entity), value);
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
