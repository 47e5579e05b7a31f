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

/// The slot of each term's claim, in the low bits. The top bit is set, and the next says whether the region has disabled
/// entities. So a query needs just one word for its locks.
#[derive(Clone, Copy)]
pub(super) struct Slots(NonZero<u64>);

impl Slots {
    const EMPTY: NonZero<u64> = NonZero::new(1 << 63).expect("it is not zero");
    const SHOWS_DISABLED: u64 = 1 << 62;

    #[inline]
    pub fn shows_disabled(self) -> bool {
        self.0.get() & Self::SHOWS_DISABLED != 0
    }
}

/// Locks each term. Panics, names the type, and holds none, if one is borrowed in a way that conflicts.
#[inline]
#[track_caller]
pub(super) fn take(world: &World, plan: &Plan, region: Region) -> Slots {
    let shows_disabled = matches!(region, Region::Plan { shows_disabled: true, .. });
    let mut slots = Slots(Slots::EMPTY | (u64::from(shows_disabled) * Slots::SHOWS_DISABLED));
    let claim = Claim::new(region, false);
    for (at, term) in plan.terms.iter().take(plan.borrowing).enumerate() {
        let Some(id) = term.fragment(&world.fragments) else { continue };
        let overlaps = move |ours, other| world.regions_meet(id, ours, other);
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
#[inline]
pub(super) fn release(world: &World, plan: &Plan, region: Region, slots: Slots) {
    release_terms(world, &plan.terms[..plan.borrowing], Claim::new(region, false), slots);
}

#[inline]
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
