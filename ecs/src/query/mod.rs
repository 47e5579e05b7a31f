//! Queries: lock some fragment types, then walk the chunks that have them.

mod chunk;
mod fetch;
mod lookup;
mod parallel;
mod plan;

use std::any::{TypeId, type_name};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

pub use chunk::{Chunk, Rows};
pub use fetch::Fetch;
pub use lookup::Lookup;
pub(crate) use lookup::get;
pub use parallel::Sink;
use plan::Plan;
pub(crate) use plan::Plans;
use smallvec::SmallVec;

use crate::fragment::FragmentId;
use crate::store::Store;
use crate::{Ref, RefMut, World};

/// A borrow of the fragments that `Q` names, on every entity that has them.
///
/// The world remembers which archetypes match, so making a query costs little.
///
/// ```
/// # use throng_ecs::World;
/// struct Height(f32);
/// struct Flying;
///
/// let mut world = World::new();
/// world.spawn((Height(9.0),));
/// world.spawn((Height(9.0), Flying));
/// for chunk in world.query::<&mut Height>().without::<Flying>().chunks() {
///     let heights: &mut [Height] = chunk.slices();
///     heights.fill_with(|| Height(0.0));
/// }
/// assert_eq!(world.query::<&Height>().iter().map(|height| height.0).sum::<f32>(), 9.0);
/// ```
///
/// The world cannot change shape during a walk:
///
/// ```compile_fail,E0502
/// # use throng_ecs::{Entity, World};
/// # let mut world = World::new();
/// for entity in &mut world.query::<Entity>() {
///     world.despawn(entity);
/// }
/// ```
///
/// And nothing that a query lends outlives it:
///
/// ```compile_fail,E0716
/// # let world = throng_ecs::World::new();
/// let first = world.query::<&mut u32>().iter().next();
/// drop(first);
/// ```
pub struct Query<'w, Q: Fetch> {
    world: &'w World,
    store: &'w Store,
    plan: Arc<Plan>,
    /// Fragments that an archetype must have (`true`) or lack; `None` is a type that none has.
    filters: SmallVec<[(Option<FragmentId>, bool); 4]>,
    census: Option<&'w Census>,
    _reads: SmallVec<[Ref<'w, ()>; 8]>,
    _writes: SmallVec<[RefMut<'w, ()>; 8]>,
    fetch: PhantomData<fn() -> Q>,
}

/// Which rows a query saw at one moment; see [`Query::as_of`].
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// By archetype.
    rows: Vec<usize>,
}

impl<'w, Q: Fetch> Query<'w, Q> {
    #[track_caller]
    pub(crate) fn new(world: &'w World, store: &'w Store) -> Self {
        let plan = store.plans.get::<Q>(&store.archetypes, &world.fragments);
        let (mut reads, mut writes) = (SmallVec::new(), SmallVec::new());
        for planned in &plan.terms {
            check_term(world, store, planned.term.name, planned.per_peer, planned.term.write);
            match planned.fragment {
                Some(id) if planned.term.write => writes.push(world.fragments[id].write()),
                Some(id) => reads.push(world.fragments[id].read()),
                None => {}
            }
        }
        let (filters, census) = (SmallVec::new(), None);
        Self {
            world,
            store,
            plan,
            filters,
            census,
            _reads: reads,
            _writes: writes,
            fetch: PhantomData,
        }
    }

    /// Keeps only entities that have a `T`, without borrowing it.
    #[must_use]
    #[track_caller]
    pub fn with<T: 'static>(self) -> Self {
        self.filter::<T>(true)
    }

    /// Keeps only entities that have no `T`.
    #[must_use]
    #[track_caller]
    pub fn without<T: 'static>(self) -> Self {
        self.filter::<T>(false)
    }

    /// Notes which rows the query sees now.
    pub fn census(&self) -> Census {
        let mut rows = vec![0; self.plan.columns.len()];
        self.blocks().for_each(|(archetype, _, _, len)| rows[archetype] += len);
        Census { rows }
    }

    /// Keeps only the rows that a census saw.
    ///
    /// Spawns only append rows. So, until a despawn, an archetype move or a sort, such a walk meets
    /// each entity at the position in [`Chunk::span`] that it had then, and arrays indexed by that
    /// position stay valid.
    #[must_use]
    pub fn as_of(mut self, census: &'w Census) -> Self {
        self.census = Some(census);
        self
    }

    /// How many entities match.
    pub fn count(&self) -> usize {
        self.blocks().map(|(_, _, _, len)| len).sum()
    }

    /// The matching chunks, in walk order.
    #[expect(unsafe_code, reason = "this is where the locks turn into access")]
    pub fn chunks(&mut self) -> impl Iterator<Item = Chunk<'_, Q>> {
        let (blocks, mut end) = (&self.store.blocks, 0);
        self.blocks().map(move |(_, columns, block, len)| {
            end += len;
            // SAFETY: `self` holds the locks and is borrowed exclusively for as long as the chunks
            // live, and each block comes up once.
            unsafe { Chunk::new(&blocks[block], columns, end - len..end) }
        })
    }

    /// The matching entities, in walk order.
    pub fn iter(&mut self) -> Iter<'_, Q> {
        Iter(self.chunks().collect::<Vec<_>>().into_iter().flatten())
    }

    #[track_caller]
    fn filter<T: 'static>(mut self, wanted: bool) -> Self {
        let (fragments, type_id) = (&self.world.fragments, TypeId::of::<T>());
        check_term(self.world, self.store, type_name::<T>(), fragments.is_per_peer(type_id), false);
        self.filters.push((fragments.id(type_id), wanted));
        self
    }

    /// Each archetype that passes the filters, with the column of each term.
    fn archetypes(&self) -> impl Iterator<Item = (usize, &[Option<u32>])> {
        let passes = |&archetype: &usize| {
            let has = |id: FragmentId| self.store.archetypes[archetype].column(id).is_some();
            self.filters.iter().all(|&(fragment, wanted)| fragment.is_some_and(has) == wanted)
        };
        (self.plan.matches.iter().copied().filter(passes))
            .filter_map(|archetype| Some((archetype, self.plan.columns[archetype].as_deref()?)))
    }

    /// The archetype, term columns, block and row count of each chunk.
    fn blocks(&self) -> impl Iterator<Item = (usize, &[Option<u32>], usize, usize)> {
        self.archetypes().flat_map(move |(archetype, columns)| {
            let seen = |census: &Census| census.rows.get(archetype).copied().unwrap_or(0);
            let mut left = self.census.map_or(usize::MAX, seen);
            self.store.archetypes[archetype].blocks.iter().map_while(move |&block| {
                let len = self.store.blocks[block].len().min(left);
                left -= len;
                (len > 0).then_some((archetype, columns, block, len))
            })
        })
    }
}

#[track_caller]
fn check_term(world: &World, store: &Store, name: &str, per_peer: bool, write: bool) {
    let local = store.ids.is_local();
    world.scope.check(name, per_peer || local, write);
    assert!(local || !per_peer, "`{name}` lives beside the archetype: use `World::side`");
}

impl<Q: Fetch> fmt::Debug for Query<'_, Q> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Query<{}>", type_name::<Q>())
    }
}

/// The entities of a [`Query`], one at a time.
#[derive(Debug)]
pub struct Iter<'q, Q: Fetch>(std::iter::Flatten<std::vec::IntoIter<Chunk<'q, Q>>>);

impl<'q, Q: Fetch> Iterator for Iter<'q, Q> {
    type Item = Q::Item<'q>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next()
    }

    #[inline]
    fn fold<B, F: FnMut(B, Self::Item) -> B>(self, start: B, combine: F) -> B {
        self.0.fold(start, combine)
    }
}

impl<'q, Q: Fetch> IntoIterator for &'q mut Query<'_, Q> {
    type Item = Q::Item<'q>;
    type IntoIter = Iter<'q, Q>;

    fn into_iter(self) -> Iter<'q, Q> {
        self.iter()
    }
}
