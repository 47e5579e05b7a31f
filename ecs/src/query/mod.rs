//! Queries: find the chunks that have some fragment types, lock those types there, and walk the chunks.
//!
//! ```text
//! fetch, condition   the query type, as terms and a formula over them
//! plan               the archetypes that match it and its filters by type; the world keeps these
//! filters, rows      filters by chunk and by entity, which give a `row_set`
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
mod parallel;
mod plan;
mod row_set;
mod rows;
mod source;
mod spans;
mod tracker;

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use chunk::Lender;
pub use chunk::{Chunk, Chunks, Rows};
use claims::Claims;
pub use condition::{Condition, Term};
pub use fetch::{Columns, Fetch, Or, PerChunk, Shared};
pub use filters::{Census, TickPeriod};
pub use iter::{IntoIter, Iter};
pub use lookup::{Lookup, QueryOne};
pub use parallel::Sink;
pub(crate) use plan::Plans;
use plan::{Plan, PlanRef, Step};
use row_set::{RowSet, Selected};
pub use source::{Site, Sources};
use spans::Spans;
pub use tracker::{ChangeTracker, Changes};

use crate::channel::Scope;
use crate::lock::Region;
use crate::store::Store;
use crate::{Entity, Mark, World};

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

/// All of a query that does not depend on its type. Its code is compiled once, and not for each query type.
struct RawQuery<'w> {
    world: &'w World,
    store: &'w Store,
    plan: &'w Plan,
    /// The same plan, as the base of the next.
    base: PlanRef<'w>,
    /// The rows that pass, disabled ones too, if there is a filter by chunk or by entity. All are in the plan.
    rows: Option<Selected>,
    shows_disabled: bool,
    /// Whether the plan has filters.
    is_narrowed: bool,
    claims: Option<Claims<'w>>,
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

impl Selection {
    /// Takes some entities out.
    pub(crate) fn exclude(&mut self, entities: &[Entity], store: &Store) {
        let located = entities.iter().filter_map(|&it| Some((it, store.ids.locate(it)?.block)));
        let (mut entities, mut cut): (Vec<_>, Vec<_>) = located.unzip();
        entities.sort_unstable();
        cut.sort_unstable();
        for block in self.blocks.extract_if(.., |block| cut.binary_search(block).is_ok()) {
            self.others.extend_from_slice(store.blocks[block].entities());
        }
        self.others.retain(|entity| entities.binary_search(entity).is_err());
    }
}

impl<'w, Q: Fetch, const EXCLUSIVE: bool> Query<'w, Q, EXCLUSIVE> {
    /// With `EXCLUSIVE`, the caller must have borrowed the world exclusively for `'w`.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn new(world: &'w World, store: &'w Store) -> Self {
        let base = plan_of::<Q>(world, store);
        let plan = base.plan;
        let raw = RawQuery {
            world,
            store,
            plan,
            base,
            rows: None,
            shows_disabled: plan.names_disabled,
            is_narrowed: false,
            claims: None,
        };
        Self { raw, fetch: PhantomData }
    }

    /// How many entities match. With filters only by type, it takes a step for each archetype.
    #[inline(always)]
    pub fn count(&self) -> usize {
        if self.raw.plan.has_sides || self.raw.rows.is_some() {
            self.raw.count()
        } else {
            self.raw.spans_of(None, self.raw.shows_disabled).rows()
        }
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.raw.with_spans(|mut spans| spans.next().is_none())
    }

    /// The entities that match, for one bulk change.
    pub fn select(self) -> Selection {
        self.raw.select()
    }

    /// The entities of each chunk, in iteration order.
    pub(crate) fn entities(&self) -> Vec<&'w [Entity]> {
        self.raw.entities()
    }

    /// After this, `raw.spans()` gives just the rows that match, and they are locked.
    #[inline(always)]
    #[track_caller]
    fn begin_walk(&mut self) -> Lender<Q> {
        let raw = &mut self.raw;
        if raw.needs_join() {
            raw.join();
        }
        if !EXCLUSIVE {
            raw.claim();
        }
        self.lender()
    }

    #[inline(always)]
    fn lender(&self) -> Lender<Q> {
        let RawQuery { world, store, plan, .. } = self.raw;
        Lender::new(Q::sources(&mut Sources::new(world, store, plan)))
    }
}

/// The plan of a query type. Panics if the running processor may not borrow its terms.
#[inline(always)]
#[track_caller]
fn plan_of<'w, Q: Fetch>(world: &World, store: &'w Store) -> PlanRef<'w> {
    let found =
        Plan::of(store, &world.fragments, None, Step::FETCH, TypeId::of::<Q>(), &Q::describe);
    check_plan(world, store, found.plan);
    found
}

#[inline(always)]
#[track_caller]
fn check_plan(world: &World, store: &Store, plan: &Plan) {
    let is_allowed =
        world.scope == Scope::Simulation && plan.is_allowed_in_simulation && world.access.is_none();
    if world.scope != Scope::Owner && !is_allowed {
        check_terms(world, store, &plan.terms);
    }
}

#[inline(never)]
#[track_caller]
fn check_terms(world: &World, store: &Store, terms: &[Term]) {
    let local = store.ids.is_local();
    world.scope.check("local entities", local, false);
    for term in terms {
        world.scope.check(term.name, term.per_peer || local, term.write);
        if let (Some(type_id), Some(_)) = (term.type_id, term.place) {
            world.check_declared(type_id, term.name, term.write);
        }
    }
}

impl<'w> RawQuery<'w> {
    #[inline(always)]
    #[track_caller]
    fn claim(&mut self) {
        if self.claims.is_none() {
            let Self { world, plan, shows_disabled, .. } = *self;
            let region = Region::Plan {
                local: self.store.ids.is_local(),
                shows_disabled,
                number: plan.number,
            };
            self.claims = Some(Claims::take(world, plan, region));
        }
    }

    #[inline(always)]
    fn needs_join(&self) -> bool {
        self.plan.has_sides && !self.rows.as_ref().is_some_and(|rows| rows.is_joined)
    }

    #[inline(never)]
    #[track_caller]
    fn join(&mut self) {
        self.rows = Some(self.join_sides());
    }

    fn count(&self) -> usize {
        self.with_spans(|spans| spans.rows())
    }

    fn entities(&self) -> Vec<&'w [Entity]> {
        let blocks = &self.store.blocks;
        self.with_spans(|spans| {
            spans.runs().map(|it| &blocks[it.number].entities()[it.first..it.end]).collect()
        })
    }

    fn select(self) -> Selection {
        let (mut blocks, mut others) = (Vec::new(), Vec::new());
        self.with_spans(|spans| {
            for run in spans.runs() {
                if run.len() == run.block.len() {
                    blocks.push(run.number);
                } else {
                    others.extend_from_slice(&run.block.entities()[run.first..run.end]);
                }
            }
        });
        Selection {
            mark: self.world.fresh_mark(),
            local: self.store.ids.is_local(),
            blocks,
            others,
        }
    }

    /// Visits just the rows that match, with no lock.
    fn with_spans<R>(&self, visit: impl FnOnce(Spans<'_>) -> R) -> R {
        let joined = self.needs_join().then(|| self.join_sides());
        visit(self.spans_of(joined.as_deref().or(self.rows.as_deref()), self.shows_disabled))
    }

    #[inline(always)]
    fn spans(&self) -> Spans<'_> {
        self.spans_of(self.rows.as_deref(), self.shows_disabled)
    }

    /// These rows, or else all that the plan matches.
    #[inline(always)]
    fn spans_of<'q>(&self, rows: Option<&'q RowSet>, shows_disabled: bool) -> Spans<'q>
    where
        'w: 'q,
    {
        match rows {
            Some(rows) => Spans::of_rows(self.store, rows, shows_disabled),
            None => Spans::of_archetypes(
                self.store,
                self.plan.matches(&self.store.archetypes).order(shows_disabled),
            ),
        }
    }

    /// What the next filter must look at. It has disabled entities too, as a later filter may show them.
    fn all_spans(&self) -> Spans<'_> {
        self.spans_of(self.rows.as_deref(), true)
    }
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
