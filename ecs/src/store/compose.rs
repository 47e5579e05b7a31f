//! Appends rows whose values are partly clones of a template's, and partly a bundle's.
//!
//! The transition of such a spawn adds the bundle's fragments first, and then those of the prototypes that it lacks.
#![expect(unsafe_code, reason = "writes rows before they count")]

use std::any::TypeId;

use smallvec::SmallVec;

use super::moves::starts;
use super::transition::{Part, Route};
use super::{Change, EntityList, Member, Store, Values};
use crate::bundle::Members;
use crate::fragment::{FragmentId, Fragments};
use crate::{Entity, Map};

/// Values to clone, each as a list of one.
pub(crate) type Prototypes<'a> = SmallVec<[(FragmentId, &'a Values); 16]>;

/// How to spawn one list of prototypes with one type of bundle, if every value has a column.
#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    transition: usize,
    /// A bit for each prototype whose type the bundle lacks.
    cloned: u64,
}

/// The id of a template, and the type of the bundle.
type RecipeKey = (u64, TypeId);

/// The recipes that have been used of late.
#[derive(Default)]
pub(crate) struct Recipes {
    last: Option<(RecipeKey, Recipe)>,
    all: Map<RecipeKey, Recipe>,
}

impl Recipes {
    /// A program may make a template for each spawn, so the list starts afresh once it is this long.
    const MOST: usize = 1024;

    #[inline(always)]
    pub fn get(&mut self, key: RecipeKey) -> Option<Recipe> {
        match self.last {
            Some((last, recipe)) if last == key => Some(recipe),
            _ => self.find(key),
        }
    }

    fn find(&mut self, key: RecipeKey) -> Option<Recipe> {
        Some(self.last.insert((key, *self.all.get(&key)?)).1)
    }

    pub fn insert(&mut self, key: RecipeKey, recipe: Recipe) {
        if self.all.len() == Self::MOST {
            self.all.clear();
        }
        self.all.insert(key, recipe);
    }
}

impl Store {
    /// Makes an entity for each bundle, and appends it to `entities`. It also gets the `pooled` members, and a clone of
    /// each of `prototypes` whose type the bundle lacks. Nothing may be writing those, and none may clash with another.
    ///
    /// Returns the recipe that does the same again, if there is one.
    #[track_caller]
    pub fn spawn_composed<I: Members>(
        &mut self,
        bundles: impl Iterator<Item = I>,
        prototypes: &mut Prototypes<'_>,
        pooled: &[Member],
        entities: &mut EntityList,
        fragments: &mut Fragments,
    ) -> Option<Recipe> {
        let own = if I::LEN == 0 { Vec::new() } else { fragments.register_all(I::types) };
        let (number, recipe) = self.composing(&own, prototypes, pooled, fragments);
        for bundle in bundles {
            let (block, mut side_values) = self.clone_row(number, prototypes, fragments);
            // SAFETY: the block has room, `clone_row` has filled some columns, and the rest are written here.
            entities.push(unsafe {
                if self.transitions.all[number].route == Route::Move {
                    self.finish_row(number, block, bundle)
                } else {
                    let staging = self.stage(None, number, fragments);
                    bundle.write(I::starts(0, &|at| staging.added[at]), 0);
                    side_values
                        .iter_mut()
                        .for_each(|(at, it)| it.swap_remove_to(0, Some(staging.added[*at])));
                    self.commit(staging, fragments)
                }
            });
        }
        recipe
    }

    /// Makes one entity. `prototype` gives the one at a position in the list.
    ///
    /// # Safety
    /// This store gave the recipe, for this type of bundle and prototypes of these types. Nothing is writing those.
    #[inline(always)]
    #[track_caller]
    pub unsafe fn spawn_by_recipe<'a, I: Members>(
        &mut self,
        Recipe { transition, mut cloned }: Recipe,
        bundle: I,
        prototype: impl Fn(usize) -> &'a Values,
        fragments: &Fragments,
    ) -> Entity {
        fragments.refuse_links_in(&self.transitions.all[transition]);
        let block = self.make_room(self.transitions.all[transition].to, 1, fragments);
        let mut row = PartialRow { store: self, block, transition, first: I::LEN, written: 0 };
        let rows = &row.store.blocks[block];
        for part in &row.store.transitions.all[transition].added[I::LEN..] {
            let prototype = prototype(cloned.trailing_zeros() as usize);
            cloned &= cloned - 1;
            // SAFETY: the caller's promise, and a recipe's parts all have columns. The row has room, and will count.
            unsafe {
                prototype.clone_to_unchecked(
                    0,
                    rows.columns.get_unchecked(part.to as usize),
                    rows.len(),
                )
            };
            row.written += 1;
        }
        std::mem::forget(row);
        // SAFETY: the caller's promise, and the clones are written.
        unsafe { self.finish_row(transition, block, bundle) }
    }

    /// # Safety
    /// The transition is a `Route::Move` that starts with this bundle. The block's next row has all the other values.
    #[inline(always)]
    unsafe fn finish_row<I: Members>(
        &mut self,
        transition: usize,
        block: usize,
        bundle: I,
    ) -> Entity {
        let (rows, parts) = (&self.blocks[block], &self.transitions.all[transition].added);
        // SAFETY: the caller's promise.
        unsafe { bundle.write(starts::<I>(rows, parts, |it| it.to), rows.len()) };
        self.add_row(block)
    }

    /// The transition that spawns the fragments of a bundle, and then the other prototypes, to which it cuts the list.
    #[track_caller]
    fn composing(
        &mut self,
        own: &[FragmentId],
        prototypes: &mut Prototypes<'_>,
        pooled: &[Member],
        fragments: &Fragments,
    ) -> (usize, Option<Recipe>) {
        let has_few = prototypes.len() <= u64::BITS as usize;
        let bits = prototypes.iter().rev().map(|(fragment, _)| u64::from(!own.contains(fragment)));
        let cloned = bits.fold(0, |bits, bit| bits << 1 | bit);
        let mut added = SmallVec::<[FragmentId; 32]>::new();
        if !own.is_empty() {
            prototypes.retain(|(fragment, _)| !own.contains(fragment));
            added.extend_from_slice(own);
        }
        prototypes.iter().for_each(|it| added.push(it.0));
        let change = Change { added: &added, joined: pooled, ..Change::default() };
        let transition = self.transition(None, change, fragments);
        fragments.refuse_links_in(&self.transitions.all[transition]);
        let has_recipe = has_few && self.transitions.all[transition].route == Route::Move;
        (transition, has_recipe.then_some(Recipe { transition, cloned }))
    }

    /// Makes room for a spawn whose last parts are clones of `prototypes`, and writes those that have columns. Returns
    /// the block, and the other clones with their positions among the parts.
    #[inline]
    fn clone_row(
        &mut self,
        transition: usize,
        prototypes: &[(FragmentId, &Values)],
        fragments: &Fragments,
    ) -> (usize, Vec<(usize, Values)>) {
        let block = self.make_room(self.transitions.all[transition].to, 1, fragments);
        let first = self.transitions.all[transition].added.len() - prototypes.len();
        let mut row = PartialRow { store: self, block, transition, first, written: 0 };
        let (rows, mut side_values) = (&row.store.blocks[block], Vec::new());
        let parts = &row.store.transitions.all[transition].added[first..];
        for (&(fragment, prototype), part) in prototypes.iter().zip(parts) {
            // SAFETY: the row is past the end, and will count. Nothing is writing a prototype.
            unsafe {
                match rows.columns.get(part.to as usize) {
                    Some(column) => prototype.clone_to(0, column, rows.len()),
                    None => side_values.push((
                        first + row.written,
                        prototype.clone_one(0, &fragments[fragment].element),
                    )),
                }
            }
            row.written += 1;
        }
        std::mem::forget(row);
        (block, side_values)
    }
}

/// The row just past the end of a block. It is dropped only if a `Clone` panics, and then undoes the spawn.
struct PartialRow<'a> {
    store: &'a mut Store,
    block: usize,
    transition: usize,
    /// The row has a value for this many of the transition's parts, from `first` on, or for those that have columns.
    written: usize,
    first: usize,
}

impl Drop for PartialRow<'_> {
    #[inline]
    fn drop(&mut self) {
        let parts = self.first..self.first + self.written;
        // SAFETY: what the struct says of its fields.
        unsafe { self.store.abandon_row(self.block, self.transition, parts) };
    }
}

impl Store {
    /// # Safety
    /// The row just past the end of the block has the values of these parts of the transition, and will never count.
    #[cold]
    unsafe fn abandon_row(
        &mut self,
        block: usize,
        transition: usize,
        parts: std::ops::Range<usize>,
    ) {
        let rows = &self.blocks[block];
        let in_rows = |part: &&Part| !part.is_side;
        for part in self.transitions.all[transition].added[parts].iter().filter(in_rows) {
            // SAFETY: the caller's promise.
            unsafe { rows.columns[part.to as usize].drop_rows(rows.len(), 1) };
        }
        self.retire_if_empty(block);
    }
}
