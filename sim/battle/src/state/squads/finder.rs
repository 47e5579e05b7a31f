//! Finds the squad that has some orders, in a time that does not grow with the number of squads.

use std::collections::BTreeSet;

use super::{Ranks, Squad, SquadMember, Squads, Task};
use crate::state::{Kind, RegimentId, Team};

/// An index pays for itself only after this many searches.
const SEARCHES_WITH_NO_INDEX: u32 = 8;

/// Whose a squad is.
type Owner = (Team, Kind, RegimentId);

/// It serves a run of searches between which no squad is removed, and none changes its tasks.
#[derive(Default)]
pub(crate) struct SquadFinder {
    searches: u32,
    /// Each squad's owner, the digest of its tasks, and its number.
    index: Option<BTreeSet<(Owner, u64, usize)>>,
    /// No entry before this one is free.
    first_free: usize,
}

impl SquadFinder {
    /// The squad with these orders, which is made if there is none.
    pub fn find_or_add(
        &mut self,
        squads: &mut Squads,
        owner: Owner,
        tasks: &[Task],
    ) -> SquadMember {
        let at = self.find(squads, owner, tasks).unwrap_or_else(|| self.add(squads, owner, tasks));
        let squad = squads.0[at].as_mut().expect("it was just found");
        // New members add to the distance that is left, so the old measurement no longer counts. They have no slots.
        squad.progress.restart();
        squad.ranks = Ranks::None;
        SquadMember(at as u32)
    }

    fn find(&mut self, Squads(squads): &Squads, owner: Owner, tasks: &[Task]) -> Option<usize> {
        let is_it = |&at: &usize| {
            squads[at].as_ref().is_some_and(|it| owner_of(it) == owner && it.tasks == tasks)
        };
        self.searches += 1;
        if self.searches <= SEARCHES_WITH_NO_INDEX {
            return (0..squads.len()).find(is_it);
        }
        let entry = |(at, squad): (usize, &Option<Squad>)| {
            squad.as_ref().map(|it| (owner_of(it), digest(&it.tasks), at))
        };
        let index =
            self.index.get_or_insert_with(|| squads.iter().enumerate().filter_map(entry).collect());
        index
            .range((owner, digest(tasks), 0)..(owner, digest(tasks), usize::MAX))
            .map(|entry| entry.2)
            .find(is_it)
    }

    fn add(
        &mut self,
        Squads(squads): &mut Squads,
        owner @ (team, kind, regiment): Owner,
        tasks: &[Task],
    ) -> usize {
        self.first_free += squads[self.first_free..].iter().take_while(|it| it.is_some()).count();
        squads.resize(squads.len().max(self.first_free + 1), None);
        squads[self.first_free] = Some(Squad::new(team, kind, regiment, tasks.to_vec()));
        if let Some(index) = &mut self.index {
            index.insert((owner, digest(tasks), self.first_free));
        }
        self.first_free
    }
}

fn owner_of(squad: &Squad) -> Owner {
    (squad.team, squad.kind, squad.regiment)
}

fn digest(tasks: &[Task]) -> u64 {
    tasks.iter().fold(0, |all: u64, task| all.rotate_left(17) ^ task.digest())
}
