//! Queries: lock some fragment types, then walk the chunks that have them.

mod chunk;
mod fetch;
mod filters;
mod lookup;
mod parallel;
mod plan;
mod spans;

use std::any::TypeId;
use std::marker::PhantomData;
use std::sync::Arc;

pub use chunk::{Chunk, Chunks, Iter, Rows};
pub use fetch::{Fetch, PerChunk, Shared};
pub use filters::{Census, TickPeriod};
pub use lookup::Lookup;
pub use parallel::Sink;
pub(crate) use plan::Plans;
use plan::{ListTerms, Plan};
use smallvec::SmallVec;
use spans::{Filter, Spans};

use crate::store::Store;
use crate::{Entity, Mark, Ref, RefMut, World};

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
/// And nothing that is borrowed from a query outlives it:
///
/// ```compile_fail,E0716
/// # let world = throng_ecs::World::new();
/// let first = world.query::<&mut u32>().iter().next();
/// drop(first);
/// ```
///
/// Nor can a walk write what it asked to read:
///
/// ```compile_fail,E0594
/// # let world = throng_ecs::World::new();
/// world.query::<&u32>().iter().for_each(|number| *number = 0);
/// ```
///
/// Nor walk one query twice at once:
///
/// ```compile_fail,E0499
/// # let world = throng_ecs::World::new();
/// let mut query = world.query::<&mut u32>();
/// query.iter().zip(query.iter()).for_each(|(a, b)| std::mem::swap(a, b));
/// ```
///
/// Nor let the threads of a parallel walk write one variable:
///
/// ```compile_fail,E0594
/// # let world = throng_ecs::World::new();
/// let mut rows = 0;
/// world.query::<&u32>().par_for_each(|chunk| rows += chunk.span().len());
/// ```
///
/// What the compiler cannot see, such as two queries that write one type, panics and names it.
pub struct Query<'w, Q: Fetch> {
    raw: RawQuery<'w>,
    fetch: PhantomData<fn() -> Q>,
}

/// All of a query that does not depend on its type. Its code is compiled once, and not for each query type.
struct RawQuery<'w> {
    world: &'w World,
    store: &'w Store,
    plan: Arc<Plan>,
    filter: Filter,
    _reads: SmallVec<[Ref<'w, ()>; 4]>,
    _writes: SmallVec<[RefMut<'w, ()>; 4]>,
}

/// The entities that a query matched, kept so that the world can change them a chunk at a time;
/// see [`World::insert_all`].
#[derive(Debug)]
pub struct Selection {
    pub(crate) mark: Mark,
    pub(crate) local: bool,
    /// The blocks in which every row matched, in iteration order.
    pub(crate) blocks: Vec<usize>,
    /// The entities that matched in other blocks.
    pub(crate) others: Vec<Entity>,
}

impl<'w, Q: Fetch> Query<'w, Q> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(world: &'w World, store: &'w Store) -> Self {
        Self { raw: RawQuery::new(world, store, TypeId::of::<Q>(), Q::terms), fetch: PhantomData }
    }

    /// How many entities match.
    pub fn count(&self) -> usize {
        self.raw.count()
    }

    /// The entities that match, for one bulk change.
    pub fn select(self) -> Selection {
        self.raw.select()
    }

    /// The entities of each chunk, in iteration order.
    pub(crate) fn entities(&self) -> Vec<&'w [Entity]> {
        let blocks = &self.raw.store.blocks;
        self.raw.spans().map(|span| &blocks[span.number].entities()[span.rows]).collect()
    }
}

impl<'w> RawQuery<'w> {
    #[track_caller]
    fn new(world: &'w World, store: &'w Store, query: TypeId, list_terms: ListTerms) -> Self {
        let plan = Plan::of(query, list_terms, store, &world.fragments);
        let (mut reads, mut writes) = (SmallVec::new(), SmallVec::new());
        for planned in &plan.terms {
            check_term(world, store, planned.term.name, planned.per_peer, planned.term.write);
            match planned.fragment {
                Some(id) if planned.term.write => writes.push(world.fragments[id].write()),
                Some(id) => reads.push(world.fragments[id].read()),
                None => {}
            }
        }
        Self { world, store, plan, filter: Filter::default(), _reads: reads, _writes: writes }
    }

    fn count(&self) -> usize {
        self.spans().map(|span| span.rows.len()).sum()
    }

    fn select(self) -> Selection {
        let (mut blocks, mut others) = (Vec::new(), Vec::new());
        for span in self.spans() {
            if span.rows.len() == span.block.len() {
                blocks.push(span.number);
            } else {
                others.extend_from_slice(&span.block.entities()[span.rows]);
            }
        }
        Selection { mark: self.world.mark(), local: self.store.ids.is_local(), blocks, others }
    }

    #[inline]
    fn spans(&self) -> Spans<'_> {
        Spans::new(self.store, &self.plan.matches, &self.filter)
    }
}

#[inline]
#[track_caller]
fn check_term(world: &World, store: &Store, name: &str, per_peer: bool, write: bool) {
    let local = store.ids.is_local();
    world.scope.check(name, per_peer || local, write);
    assert!(local || !per_peer, "`{name}` lives beside the archetype: use `World::side`");
}
