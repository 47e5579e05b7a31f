//! Counts for each team and unit type.

use throng_ecs::{Encode, Resource};

use crate::state::{Kind, Team};

/// What the units of one type on one team have dealt and taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode)]
#[non_exhaustive]
pub struct Tally {
    /// The team.
    pub team: Team,
    /// The type.
    pub kind: Kind,
    /// How many there have been.
    pub spawned: u64,
    /// How many have died, of any cause.
    pub deaths: u64,
    /// The enemies that they have killed.
    pub kills: u64,
    /// The attacks that they have made.
    pub attacks: u64,
    /// The health that they have taken from others, allies included.
    pub damage_dealt: f64,
    /// The health that they have lost.
    pub damage_taken: f64,
}

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Statistics")]
pub(crate) struct Statistics {
    /// Sorted by team, then kind.
    pub tallies: Vec<Tally>,
    /// The loot collected, sorted by team, then item.
    pub hoards: Vec<ItemCount>,
}

/// What a team has collected of one item.
#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct ItemCount {
    pub team: Team,
    pub item: u16,
    pub count: u64,
}

impl Statistics {
    pub fn of(&mut self, team: Team, kind: Kind) -> &mut Tally {
        let fresh = Tally { team, kind, ..Tally::default() };
        entry(&mut self.tallies, fresh, |tally| (tally.team, tally.kind))
    }

    pub fn collect(&mut self, team: Team, item: u16, count: u32) {
        let fresh = ItemCount { team, item, count: 0 };
        add(
            &mut entry(&mut self.hoards, fresh, |collected| (collected.team, collected.item)).count,
            count.into(),
        );
    }

    /// A count, summed over the tallies that `include` picks.
    pub fn total(&self, count: impl Fn(&Tally) -> u64, include: impl Fn(&Tally) -> bool) -> u64 {
        self.tallies.iter().filter(|tally| include(tally)).map(count).fold(0, u64::saturating_add)
    }
}

/// Adds without overflow, as a count from a snapshot may have any value.
pub(crate) fn add(count: &mut u64, more: u64) {
    *count = count.saturating_add(more);
}

/// The row of a sorted list with the key of `fresh`, which is inserted if there is none.
pub(crate) fn entry<T, K: Ord>(rows: &mut Vec<T>, fresh: T, key: impl Fn(&T) -> K) -> &mut T {
    let at = rows.binary_search_by_key(&key(&fresh), key).unwrap_or_else(|at| {
        rows.insert(at, fresh);
        at
    });
    &mut rows[at]
}
