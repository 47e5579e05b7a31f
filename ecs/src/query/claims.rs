//! Locks the terms of a plan for one region, and decides whether two regions meet.

use std::num::NonZero;

use super::condition::Term;
use super::plan::Plan;
use crate::World;
use crate::fragment::FragmentId;
use crate::lock::{Claim, Guard, Region, Slot, conflict};

const SLOT_BITS: usize = 3;
/// Later terms go to their locks' lists, so their places need not be noted.
const NOTED_TERMS: usize = 20;

/// The slot of each term's claim, in the low bits. The top bit is set. So a query needs just one word for its locks.
#[derive(Clone, Copy)]
pub(super) struct Slots(NonZero<u64>);

impl Slots {
    const EMPTY: NonZero<u64> = NonZero::new(1 << 63).expect("it is not zero");
    /// The region has disabled entities.
    const SHOWS_DISABLED: u64 = 1 << 62;
    /// Some term was not locked by the plan's own list.
    const IS_IRREGULAR: u64 = 1 << 61;

    #[inline]
    pub fn shows_disabled(self) -> bool {
        self.0.get() & Self::SHOWS_DISABLED != 0
    }
}

/// Locks each term for the region of a claim that does not write. Panics, names the type, and holds none, if one is
/// borrowed in a way that conflicts.
#[inline(always)]
#[track_caller]
pub(super) fn take(world: &World, plan: &Plan, claim: Claim) -> Slots {
    let slots = Slots(Slots::EMPTY | (u64::from(claim.shows_disabled()) * Slots::SHOWS_DISABLED));
    let Some(locks) = &plan.locks else { return take_rest(world, plan, claim, slots, 0) };
    for (at, &(id, write)) in locks.iter().enumerate() {
        if !world.fragments[id].lock.take_alone(claim.writing(write)) {
            return take_rest(world, plan, claim, slots, at);
        }
    }
    slots
}

/// Goes on from the term at `first`. All before it have the first slots of their locks.
#[cold]
#[inline(never)]
#[track_caller]
fn take_rest(world: &World, plan: &Plan, claim: Claim, mut slots: Slots, first: usize) -> Slots {
    slots.0 |= Slots::IS_IRREGULAR;
    for (at, term) in plan.terms[..plan.borrowing].iter().enumerate().skip(first) {
        let Some(id) = term.fragment(&world.fragments) else { continue };
        let overlaps = |ours, other| world.regions_meet(id, ours, other);
        match world.fragments[id].lock.take(claim.writing(term.write), at < NOTED_TERMS, overlaps) {
            Ok(slot) if at < NOTED_TERMS => slots.0 |= u64::from(slot.0) << (SLOT_BITS * at),
            Ok(_) => {}
            Err(other) => {
                release_terms(world, &plan.terms[..at], claim, slots);
                conflict(term.name, other)
            }
        }
    }
    slots
}

/// Undoes [`take`].
#[inline(always)]
pub(super) fn release(world: &World, plan: &Plan, claim: Claim, slots: Slots) {
    match plan.locks.as_ref().filter(|_| slots.0.get() & Slots::IS_IRREGULAR == 0) {
        Some(locks) => {
            locks.iter().for_each(|&(id, _)| world.fragments[id].lock.release(Slot::FIRST, claim))
        }
        None => release_terms(world, &plan.terms[..plan.borrowing], claim, slots),
    }
}

#[cold]
fn release_terms(world: &World, terms: &[Term], claim: Claim, slots: Slots) {
    for (at, term) in terms.iter().enumerate() {
        let Some(id) = term.fragment(&world.fragments) else { continue };
        let slot = match at {
            ..NOTED_TERMS => Slot((slots.0.get() >> (SLOT_BITS * at)) as u8 % (1 << SLOT_BITS)),
            _ => Slot::SPILLED,
        };
        world.fragments[id].lock.release(slot, claim.writing(term.write));
    }
}

impl Plan {
    /// Lists the locks of its terms, if all are known and each can have a slot.
    pub(super) fn list_locks(&mut self) {
        let terms = self.terms[..self.borrowing].iter();
        let locks = terms.map(|term| Some((term.fragment?, term.write)));
        self.locks = locks.collect::<Option<_>>().filter(|_| self.borrowing <= NOTED_TERMS);
    }
}

impl World {
    /// Locks one fragment for reading, in one archetype.
    #[inline]
    #[track_caller]
    pub(crate) fn read_in(&self, fragment: FragmentId, local: bool, number: usize) -> Guard<'_> {
        let (region, own) = (Region::Archetype { local, number }, &self.fragments[fragment]);
        let overlaps = move |ours, other| self.regions_meet(fragment, ours, other);
        own.lock.guard(Claim::new(region, false), &own.name, overlaps)
    }

    /// Whether any entity's value of a fragment is in both regions. An archetype with no entities never counts, so the
    /// answer follows from the state alone.
    fn regions_meet(&self, fragment: FragmentId, first: Region, second: Region) -> bool {
        let local = match (first, second) {
            (Region::Whole, _) | (_, Region::Whole) => return true,
            (
                Region::Archetype { local, .. } | Region::Plan { local, .. },
                Region::Archetype { local: other, .. } | Region::Plan { local: other, .. },
            ) if local == other => local,
            _ => return false,
        };
        let store = &self.stores[usize::from(local)];
        let archetypes = &store.archetypes;
        let matches = |number| archetypes.plans.numbered(number).matches(archetypes);
        let holds = |number: usize, shows_disabled: bool| {
            let archetype = &archetypes[number];
            !archetype.blocks.is_empty()
                && (shows_disabled || !archetype.is_disabled)
                && (archetype.has(fragment) || store.is_side(fragment, &self.fragments))
        };
        match (first, second) {
            (Region::Archetype { number, .. }, Region::Archetype { number: other, .. }) => {
                number == other && holds(number, true)
            }
            (
                Region::Archetype { number, .. },
                Region::Plan { shows_disabled, number: plan, .. },
            )
            | (
                Region::Plan { shows_disabled, number: plan, .. },
                Region::Archetype { number, .. },
            ) => matches(plan).contains(number) && holds(number, shows_disabled),
            (
                Region::Plan { shows_disabled, number, .. },
                Region::Plan { shows_disabled: other_shows, number: other, .. },
            ) => {
                let both =
                    matches(number).bits.iter().zip(&matches(other).bits).map(|(a, b)| a & b);
                crate::store::ones(both).any(|number| holds(number, shows_disabled && other_shows))
            }
            _ => true,
        }
    }
}
