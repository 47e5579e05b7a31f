//! The state of a query that does not depend on its type, and what it owns.
//!
//! A query is made, moved through its filters and dropped in every use. That costs nothing only while the compiler can
//! keep its fields in registers, which it cannot once a function gets their address. So every method here is inlined,
//! and the work is done by functions that take a [`Matched`], which is a copy, or other values.
#![expect(unsafe_code, reason = "owns an `Arc` by its pointer, so that no drop needs its address")]

use std::any::TypeId;
use std::ptr::NonNull;
use std::sync::Arc;

use super::claims::{self, Slots};
use super::matched::Matched;
use super::plan::{Describe, Plan, PlanRef, Step};
use super::row_set::RowSet;
use crate::World;
use crate::channel::Scope;
use crate::lock::{Claim, Region};
use crate::store::Store;

pub(super) struct RawQuery<'w> {
    pub held: Held<'w>,
    pub store: &'w Store,
    /// That of the plan's key.
    hash: u64,
    pub shows_disabled: bool,
    /// Whether the plan has filters.
    pub is_narrowed: bool,
}

/// What a query must give back.
pub(super) struct Held<'w> {
    pub world: &'w World,
    pub plan: &'w Plan,
    /// Its locks, once a walk has begun.
    slots: Option<Slots>,
    /// An `Arc` of the rows that pass, disabled ones too, if there is a filter by chunk or by entity.
    rows: Option<NonNull<RowSet>>,
}

// SAFETY: the pointer stands for an `Arc<RowSet>`.
unsafe impl Send for Held<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Held<'_> {}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.slots.is_some() | self.rows.is_some() {
            // SAFETY: nothing uses the rows again.
            unsafe { give_back(self.world, self.plan, self.slots, self.rows) };
        }
    }
}

/// # Safety
/// `rows` is from a `Held`, which gives it up.
#[inline(never)]
unsafe fn give_back(
    world: &World,
    plan: &Plan,
    slots: Option<Slots>,
    rows: Option<NonNull<RowSet>>,
) {
    if let Some(slots) = slots {
        claims::release(world, plan, plan.claim(slots.shows_disabled()), slots);
    }
    // SAFETY: the caller's promise.
    drop(rows.map(|rows| unsafe { Arc::from_raw(rows.as_ptr()) }));
}

impl<'w> RawQuery<'w> {
    #[inline(always)]
    pub fn new(world: &'w World, store: &'w Store, PlanRef { plan, hash }: PlanRef<'w>) -> Self {
        let held = Held { world, plan, slots: None, rows: None };
        Self { held, store, hash, shows_disabled: plan.names_disabled, is_narrowed: false }
    }

    #[inline(always)]
    pub fn matched(&self) -> Matched<'w, '_> {
        let Held { world, plan, rows, .. } = self.held;
        // SAFETY: the query owns an `Arc` of them.
        let rows = rows.map(|rows| unsafe { rows.as_ref() });
        Matched { world, store: self.store, plan, rows, shows_disabled: self.shows_disabled }
    }

    /// Goes on to the plan that has one more filter.
    #[inline(always)]
    #[track_caller]
    pub fn narrow(&mut self, step: Step, type_id: TypeId, describe: Describe<'_>) {
        self.unlock();
        let (world, base) = (self.held.world, PlanRef { plan: self.held.plan, hash: self.hash });
        let PlanRef { plan, hash } =
            Plan::of(self.store, &world.fragments, Some(base), step, type_id, describe);
        check_plan(world, plan);
        (self.held.plan, self.hash, self.is_narrowed) = (plan, hash, true);
        self.shows_disabled |= plan.names_disabled;
        if self.held.rows.is_some() {
            self.set_rows(self.matched().rows_in_plan());
        }
    }

    /// Replaces the rows. They must be among those that pass the filters so far.
    #[inline(always)]
    pub fn set_rows(&mut self, rows: Arc<RowSet>) {
        let Held { world, plan, .. } = self.held;
        let rows =
            std::mem::replace(&mut self.held.rows, NonNull::new(Arc::into_raw(rows).cast_mut()));
        drop(Held { world, plan, slots: None, rows });
    }

    /// Locks its terms, unless it has already.
    #[inline(always)]
    #[track_caller]
    pub fn lock(&mut self) {
        let Held { world, plan, slots, .. } = self.held;
        if slots.is_none() {
            self.held.slots = Some(take_locks(world, plan, self.shows_disabled));
        }
    }

    /// Releases the locks of an earlier walk, as the archetypes are about to change.
    #[inline(always)]
    pub fn unlock(&mut self) {
        let Held { world, plan, .. } = self.held;
        drop(Held { world, plan, slots: self.held.slots.take(), rows: None });
    }
}

#[inline(never)]
#[track_caller]
fn take_locks(world: &World, plan: &Plan, shows_disabled: bool) -> Slots {
    claims::take(world, plan, plan.claim(shows_disabled))
}

impl Plan {
    #[inline(always)]
    fn claim(&self, shows_disabled: bool) -> Claim {
        Claim::new(
            Region::Plan { local: self.is_local, shows_disabled, number: self.number },
            false,
        )
    }
}

/// Panics if the running processor may not use the plan's terms.
#[inline(always)]
#[track_caller]
pub(super) fn check_plan(world: &World, plan: &Plan) {
    let is_allowed = || {
        world.scope == Scope::Simulation && plan.is_allowed_in_simulation && world.access.is_none()
    };
    if world.scope != Scope::Owner && !is_allowed() {
        check_terms(world, plan);
    }
}

#[inline(never)]
#[track_caller]
fn check_terms(world: &World, plan: &Plan) {
    world.scope.check("local entities", plan.is_local, false);
    for term in &plan.terms {
        world.scope.check(term.name, term.per_peer || plan.is_local, term.write);
        if let (Some(type_id), Some(_)) = (term.type_id, term.place) {
            world.check_declared(type_id, term.name, term.write);
        }
    }
}
