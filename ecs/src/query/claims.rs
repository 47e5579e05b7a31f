//! Locks the terms of a plan for one region, and decides whether two regions meet.

use super::plan::Plan;
use crate::World;
use crate::fragment::FragmentId;
use crate::lock::{Claim, Guard, Region, Slot, conflict};

const SLOT_BITS: usize = 3;
/// Later terms go to their locks' lists, so their places need not be noted.
const NOTED_TERMS: usize = u64::BITS as usize / SLOT_BITS;

/// The locks on the terms of a plan. They are released when this is dropped.
pub(super) struct Claims<'w> {
    world: &'w World,
    plan: &'w Plan,
    /// With no write bit.
    claim: Claim,
    /// How many terms are locked.
    taken: usize,
    /// The slot of each.
    slots: u64,
}

impl<'w> Claims<'w> {
    /// Panics, and names the type, if any term is borrowed in a way that conflicts.
    #[inline]
    #[track_caller]
    pub fn take(world: &'w World, plan: &'w Plan, region: Region) -> Self {
        let mut claims = Self { world, plan, claim: Claim::new(region, false), taken: 0, slots: 0 };
        for (at, term) in plan.terms[..plan.borrowing].iter().enumerate() {
            if let Some(id) = term.fragment(&world.fragments) {
                let overlaps = |other| world.regions_meet(id, region, other);
                let (claim, is_noted) = (claims.claim.writing(term.write), at < NOTED_TERMS);
                match world.fragments[id].lock.take(claim, is_noted, overlaps) {
                    Ok(slot) if is_noted => claims.slots |= u64::from(slot.0) << (SLOT_BITS * at),
                    Ok(_) => {}
                    Err(other) => conflict(term.name, other),
                }
            }
            claims.taken = at + 1;
        }
        claims
    }
}

impl Drop for Claims<'_> {
    #[inline]
    fn drop(&mut self) {
        let fragments = &self.world.fragments;
        for (at, term) in self.plan.terms[..self.taken].iter().enumerate() {
            if let Some(id) = term.fragment(fragments) {
                let slot = match at {
                    ..NOTED_TERMS => {
                        Slot((self.slots >> (SLOT_BITS * at)) as u8 % (1 << SLOT_BITS))
                    }
                    _ => Slot::SPILLED,
                };
                fragments[id].lock.release(slot, self.claim.writing(term.write));
            }
        }
    }
}

impl World {
    /// Locks one fragment for reading, in one archetype.
    #[inline]
    #[track_caller]
    pub(crate) fn read_in(&self, fragment: FragmentId, local: bool, number: usize) -> Guard<'_> {
        let (region, own) = (Region::Archetype { local, number }, &self.fragments[fragment]);
        let overlaps = |other| self.regions_meet(fragment, region, other);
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
