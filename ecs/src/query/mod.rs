//! Queries: find the chunks that have some fragment types, lock those types there, and walk the chunks.
//!
//! ```text
//! fetch, condition   the query type, as terms and a formula over them
//! plan               the archetypes that match it and its filters by type; the world keeps these
//! filters, rows      filters by chunk and by entity, which give a `row_set`
//! raw, matched       a query's state, and what can be worked out from it
//! claims             the locks, taken when the first walk begins
//! spans, source      the rows in iteration order, and each term's values there
//! chunk, iter, parallel, lookup    the ways to reach them
//! ```

mod chunk;
mod claims;
mod condition;
mod fetch;
mod filters;
mod iter;
mod lookup;
mod matched;
mod parallel;
mod plan;
mod raw;
mod row_set;
mod rows;
mod selection;
mod source;
mod spans;
mod tracker;

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use chunk::Lender;
pub use chunk::{Chunk, Chunks, Rows};
pub use condition::{Condition, Term};
pub use fetch::{Columns, Fetch, Or, PerChunk, Shared};
pub use filters::{Census, TickPeriod};
pub use iter::{IntoIter, Iter};
pub use lookup::{Lookup, QueryOne};
pub use parallel::Sink;
pub(crate) use plan::Plans;
use plan::{Plan, PlanRef, Step};
use raw::{RawQuery, check_plan};
pub use selection::Selection;
pub use source::{Site, Sources};
pub use tracker::{ChangeTracker, Changes};

use crate::store::Store;
use crate::{Entity, World};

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
/// The compiler cannot see whether two queries conflict. So a query locks its types when its first walk begins, and
/// holds them until it is dropped. If another borrow covers the same type in any of its archetypes, and one of the two
/// writes, it panics and names the type. A query from [`World::query_mut`] is `EXCLUSIVE`, and needs no locks.
pub struct Query<'w, Q: Fetch, const EXCLUSIVE: bool = false> {
    raw: RawQuery<'w>,
    fetch: PhantomData<fn() -> Q>,
}

impl<'w, Q: Fetch, const EXCLUSIVE: bool> Query<'w, Q, EXCLUSIVE> {
    /// With `EXCLUSIVE`, the caller must have borrowed the world exclusively for `'w`.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn new(world: &'w World, store: &'w Store) -> Self {
        Self { raw: RawQuery::new(world, store, plan_of::<Q>(world, store)), fetch: PhantomData }
    }

    /// How many entities match. With filters only by type, it takes a step for each archetype.
    #[inline(always)]
    pub fn count(&self) -> usize {
        let matched = self.raw.matched();
        if matched.needs_join() {
            matched.with_spans(|spans| spans.rows())
        } else {
            matched.spans().rows()
        }
    }

    /// Whether no entity matches.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.raw.matched().is_empty()
    }

    /// The entities that match, for one bulk change.
    #[inline]
    pub fn select(self) -> Selection {
        self.raw.matched().select()
    }

    /// The entities of each chunk, in iteration order.
    pub(crate) fn entities(&self) -> Vec<&'w [Entity]> {
        self.raw.matched().entities()
    }

    /// After this, the query's spans are just the rows that match, and they are locked.
    #[inline(always)]
    #[track_caller]
    fn begin_walk(&mut self) -> Lender<Q> {
        if self.raw.matched().needs_join() {
            self.raw.set_rows(self.raw.matched().join_sides());
        }
        self.lender()
    }

    #[inline(always)]
    #[track_caller]
    fn lender(&mut self) -> Lender<Q> {
        if !EXCLUSIVE {
            self.raw.lock();
        }
        Lender::new(Q::sources(&mut Sources::new(
            self.raw.held.world,
            self.raw.store,
            self.raw.held.plan,
        )))
    }
}

/// The plan of a query type. Panics if the running processor may not borrow its terms.
#[inline(always)]
#[track_caller]
fn plan_of<'w, Q: Fetch>(world: &World, store: &'w Store) -> PlanRef<'w> {
    let found =
        Plan::of(store, &world.fragments, None, Step::FETCH, TypeId::of::<Q>(), &Q::describe);
    check_plan(world, found.plan);
    found
}

impl<Q: Fetch, const EXCLUSIVE: bool> fmt::Debug for Query<'_, Q, EXCLUSIVE> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Query<{}>", std::any::type_name::<Q>())
    }
}

macro_rules! opaque {
    ($($name:ident)*) => {$(
        impl<Q: Fetch> fmt::Debug for $name<'_, Q> {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}<{}>", stringify!($name), std::any::type_name::<Q>())
            }
        }
    )*};
}
opaque!(Lookup QueryOne Chunks Chunk Rows Iter IntoIter);
