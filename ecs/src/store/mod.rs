//! Entities in archetypes: the structural operations.
//!
//! A chunk is stored as a [`Block`]. Invariants:
//! - `ids` and the blocks' entity lists agree on where each entity is.
//! - New rows go to the end of their archetype, and its last row fills a hole. So only an
//!   archetype's last block is short, and the walk order follows from the operations alone.
//! - All of this holds again before any value is dropped, as a `Drop` may panic.

mod archetype;
mod block;
mod column;
mod ids;
mod sort;

use std::any::{TypeId, type_name};
use std::sync::Arc;

pub(crate) use archetype::Archetypes;
pub(crate) use block::Block;
pub(crate) use column::Element;
use ids::{Ids, Location};

use crate::fragment::{FragmentId, Fragments};
use crate::query::Plans;
use crate::side::SideTables;
use crate::{AccessError, Bundle, Entity, Map};

/// An archetype's first block starts this small and doubles, as many archetypes hold few entities.
const FIRST_CAPACITY: usize = 4;

pub(crate) struct Store {
    pub ids: Ids,
    pub archetypes: Archetypes,
    pub blocks: Vec<Block>,
    pub plans: Plans,
    /// The archetype of each block.
    owners: Vec<usize>,
    unused_blocks: Vec<usize>,
    recipes: Map<TypeId, Arc<Recipe>>,
    chunk_rows: usize,
}

/// Where the members of one bundle type go.
struct Recipe {
    archetype: usize,
    /// `None` for a member that goes to a side table.
    columns: Vec<Option<u32>>,
}

impl Store {
    pub fn new(local: bool, chunk_rows: usize) -> Self {
        Self {
            ids: Ids::new(local),
            archetypes: Archetypes::default(),
            blocks: Vec::new(),
            plans: Plans::default(),
            owners: Vec::new(),
            unused_blocks: Vec::new(),
            recipes: Map::default(),
            chunk_rows,
        }
    }

    #[inline]
    pub fn locate(&self, entity: Entity) -> Result<Location, AccessError> {
        self.ids.locate(entity).ok_or(AccessError::NoEntity(entity))
    }

    /// The column that holds `fragment` in a block, if one does.
    #[inline]
    pub fn column(&self, block: usize, fragment: FragmentId) -> Option<usize> {
        self.archetypes[self.owners[block]].column(fragment)
    }

    /// Where the entity's `T` is: its row, and its column in that block.
    #[inline]
    pub fn find<T: 'static>(
        &self,
        entity: Entity,
        fragments: &Fragments,
    ) -> Result<(Location, FragmentId, usize), AccessError> {
        let location = self.locate(entity)?;
        (fragments.id(TypeId::of::<T>()))
            .and_then(|id| Some((location, id, self.column(location.block(), id)?)))
            .ok_or(AccessError::NoFragment(entity, type_name::<T>()))
    }

    #[inline]
    pub fn get_mut<T: 'static>(
        &mut self,
        entity: Entity,
        fragments: &Fragments,
    ) -> Result<&mut T, AccessError> {
        let (location, _, column) = self.find::<T>(entity, fragments)?;
        Ok(&mut self.blocks[location.block()].values_mut(column)[location.row()])
    }

    #[inline]
    pub fn spawn<B: Bundle>(
        &mut self,
        bundles: impl Iterator<Item = B>,
        fragments: &mut Fragments,
        sides: &mut SideTables,
        mut spawned: impl FnMut(Entity),
    ) {
        let recipe = self.recipe::<B>(fragments);
        for bundle in bundles {
            let location = self.make_room(recipe.archetype, fragments);
            let entity = self.ids.allocate(location);
            self.blocks[location.block()].push(entity, bundle, &recipe.columns, sides);
            spawned(entity);
        }
    }

    pub fn despawn(&mut self, entity: Entity) -> Result<(), AccessError> {
        let block = self.move_to_end(self.locate(entity)?);
        self.ids.release(entity);
        if self.blocks[block].len() == 1 {
            self.retire(block);
        }
        self.blocks[block].drop_last();
        Ok(())
    }

    pub fn insert<T: Send + Sync + 'static>(
        &mut self,
        entity: Entity,
        value: T,
        fragments: &mut Fragments,
    ) -> Result<(), AccessError> {
        let location = self.locate(entity)?;
        let fragment = fragments.register::<T>();
        if let Some(column) = self.column(location.block(), fragment) {
            self.blocks[location.block()].values_mut(column)[location.row()] = value;
            return Ok(());
        }
        let (from, to) = self.prepare_move(entity, location, fragment, fragments);
        let column = self.column(to, fragment).expect("the new archetype has the fragment");
        let [from, to] = self.pair(from, to);
        from.move_adding(to, column, value);
        Ok(())
    }

    pub fn remove<T: 'static>(
        &mut self,
        entity: Entity,
        fragments: &Fragments,
    ) -> Result<T, AccessError> {
        let (location, fragment, column) = self.find::<T>(entity, fragments)?;
        let (from, to) = self.prepare_move(entity, location, fragment, fragments);
        let [from, to] = self.pair(from, to);
        Ok(from.move_removing(to, column))
    }

    #[inline]
    fn recipe<B: Bundle>(&mut self, fragments: &mut Fragments) -> Arc<Recipe> {
        let recipe = self.recipes.entry(TypeId::of::<B>()).or_insert_with(|| {
            let members = B::register(fragments);
            for (at, member) in members.iter().enumerate() {
                let name = fragments[*member].name;
                assert!(!members[..at].contains(member), "the bundle has `{name}` twice");
            }
            let in_columns = |&id: &FragmentId| self.ids.is_local() || !fragments[id].is_per_peer();
            let signature = members.iter().copied().filter(in_columns).collect();
            let archetype = self.archetypes.of(signature, fragments);
            let column = |&id: &FragmentId| Some(self.archetypes[archetype].column(id)? as u32);
            Arc::new(Recipe { archetype, columns: members.iter().map(column).collect() })
        });
        Arc::clone(recipe)
    }

    /// Does the bookkeeping for a move to the archetype that differs by `fragment`. The caller
    /// must then move the last row of the first block to the second.
    #[inline]
    fn prepare_move(
        &mut self,
        entity: Entity,
        location: Location,
        fragment: FragmentId,
        fragments: &Fragments,
    ) -> (usize, usize) {
        let archetype = self.archetypes.toggle(self.owners[location.block()], fragment, fragments);
        let to = self.make_room(archetype, fragments);
        let from = self.move_to_end(location);
        self.ids.relocate(entity, to);
        if self.blocks[from].len() == 1 {
            self.retire(from);
        }
        (from, to.block())
    }

    /// Exchanges a row with its archetype's last, and returns the block where it now is. The
    /// caller must relocate or release its entity.
    #[inline]
    fn move_to_end(&mut self, location: Location) -> usize {
        let (block, row) = (location.block(), location.row());
        let last = *self.archetypes[self.owners[block]].blocks.last().expect("it has this row");
        if block != last {
            let [ours, theirs] = self.pair(block, last);
            ours.swap_with_last(row, Some(theirs));
        } else if row + 1 != self.blocks[block].len() {
            self.blocks[block].swap_with_last(row, None);
        }
        self.ids.relocate(self.blocks[block].entities()[row], location);
        last
    }

    /// The free row at the end of an archetype, which the caller must fill.
    #[inline]
    fn make_room(&mut self, archetype: usize, fragments: &Fragments) -> Location {
        let block = match self.archetypes[archetype].blocks.last() {
            Some(&last) if !self.blocks[last].is_full() => last,
            _ => self.extend(archetype, fragments),
        };
        Location::new(block, self.blocks[block].len())
    }

    #[cold]
    fn extend(&mut self, number: usize, fragments: &Fragments) -> usize {
        let archetype = &mut self.archetypes[number];
        let capacity = match archetype.blocks.last() {
            Some(&last) if self.blocks[last].len() < self.chunk_rows => {
                let doubled = 2 * self.blocks[last].len();
                self.blocks[last].grow(doubled.min(self.chunk_rows));
                return last;
            }
            Some(_) => self.chunk_rows,
            None => FIRST_CAPACITY.min(self.chunk_rows),
        };
        let block = archetype.spare.take().unwrap_or_else(|| {
            let elements = archetype.signature.iter().map(|&id| fragments[id].element);
            let block = self.unused_blocks.pop().unwrap_or_else(|| {
                self.blocks.push(Block::default());
                self.owners.push(number);
                self.blocks.len() - 1
            });
            (self.blocks[block], self.owners[block]) = (Block::new(elements, capacity), number);
            block
        });
        archetype.blocks.push(block);
        block
    }

    /// Makes an archetype's last block, whose only row is about to go, its spare.
    fn retire(&mut self, block: usize) {
        let archetype = &mut self.archetypes[self.owners[block]];
        archetype.blocks.pop();
        if let Some(earlier) = archetype.spare.replace(block) {
            self.blocks[earlier] = Block::default();
            self.unused_blocks.push(earlier);
        }
    }

    #[inline]
    fn pair(&mut self, a: usize, b: usize) -> [&mut Block; 2] {
        self.blocks.get_disjoint_mut([a, b]).expect("two different blocks")
    }
}
