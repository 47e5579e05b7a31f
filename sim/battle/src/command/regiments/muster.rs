//! Finds the squads of each regiment, and sees that those in one formation have one task.

use std::collections::BTreeMap;

use throng_tasks::{Scratch, ScratchVec};

use crate::state::{
    Arrangement, LEAST_REGIMENT, March, Ranks, Regiment, RegimentId, Regiments, Roster, Squad,
    Squads, Stage, Task,
};

/// Two regiments on one march become one when their slots come within this many metres.
const MERGING_GAP: f32 = 20.0;

/// The numbers of each regiment's squads, by the regiment's index.
pub(super) fn squads_by_regiment<'s>(
    squads: &Squads,
    regiments: &Regiments,
    scratch: &'s Scratch,
) -> ScratchVec<'s, ScratchVec<'s, usize>> {
    let mut lists = scratch.list(regiments.0.iter().map(|_| scratch.vec()));
    for (number, squad) in squads.0.iter().enumerate() {
        if let Some(list) = squad.as_ref().and_then(|it| lists.get_mut(it.regiment.index())) {
            list.push(number);
        }
    }
    lists
}

/// A squad's task, if it carries that out in formation.
pub(super) fn formed_task(squad: &Squad, regiments: &Regiments) -> Option<Task> {
    match *squad.tasks.first().filter(|_| squad.progress.members > 0)? {
        Task::March(march) if !march.arrangement().is_loose() => Some(Task::March(march)),
        Task::Seek => regiments
            .get(squad.regiment)
            .filter(|it| !it.arrangement.is_loose())
            .map(|_| Task::Seek),
        _ => None,
    }
}

/// Whether a march fights changes once it has arrived, and that does not make it another.
pub(super) fn is_same_task(a: Task, b: Task) -> bool {
    match (a, b) {
        (Task::March(a), Task::March(b)) => a == March { fights: a.fights, ..b },
        _ => a == b,
    }
}

/// Gives a regiment to each squad that needs one: for its formation, for its morale, or as many are on their way.
pub(super) fn enlist(squads: &mut Squads, regiments: &mut Regiments, roster: &Roster) {
    let scratch = Scratch::new();
    // By regiment: its task in formation.
    let tasks = scratch.filled(regiments.0.len(), None);
    // The regiments made here, each with its task, by where its squads came from and the digest of that task.
    let (mut made, mut last) =
        (BTreeMap::<_, Vec<(Option<Task>, RegimentId)>>::new(), RegimentId::NONE);
    // The latest orders are mostly those of the squads that have no ranks yet. They keep the regiment.
    let mut all = scratch.list(squads.all_mut().filter(|it| it.progress.members > 0));
    all.sort_by_key(|squad| squad.ranks != Ranks::None);
    for squad in all {
        let (task, old, side) =
            (formed_task(squad, regiments), squad.regiment, roster.side(squad.team));
        let needs_another =
            match (tasks.get_mut(old.index()).filter(|_| regiments.get(old).is_some()), task) {
                (Some(own), Some(task)) => !is_same_task(*own.get_or_insert(task), task),
                (Some(_), None) => false,
                (None, _) => {
                    task.is_some()
                        || (squad.progress.members >= LEAST_REGIMENT && !squad.keeps_posts())
                        || roster[squad.kind].spec.morale.is_some()
                }
            };
        if !needs_another {
            continue;
        }
        let task = squad.tasks.first().copied();
        let alike = made.entry((old, side, task.map(|it| it.digest()))).or_default();
        squad.regiment = alike.iter().find(|it| it.0 == task).map(|it| it.1).unwrap_or_else(|| {
            let new = regiments.split(old, squad.progress.members);
            last = regiments.add_after(
                last,
                new.unwrap_or_else(|| Regiment::new(squad.team, Arrangement::default())),
            );
            alike.push((task, last));
            last
        });
    }
}

/// Merges the regiments of a side that have the same march and have come together, and drops those with no squads.
pub(super) fn merge_and_disband(squads: &mut Squads, regiments: &mut Regiments, roster: &Roster) {
    let mut by_goal = BTreeMap::<_, Vec<usize>>::new();
    let mut heirs = Vec::from_iter(0..regiments.0.len());
    for (at, own_heir) in heirs.iter_mut().enumerate() {
        let Some(own @ Regiment { anchor: Some(anchor), .. }) = &regiments.0[at] else { continue };
        let Task::March(march) = anchor.task else { continue };
        let others = by_goal
            .entry((march.to.to_array().map(f32::to_bits), roster.side(own.team)))
            .or_default();
        let is_with_it = |&&other: &&usize| {
            regiments.anchor(RegimentId(other as u32 + 1)).is_some_and(|it| {
                is_same_task(it.task, anchor.task)
                    && it.position.distance(anchor.position)
                        <= it.reach() + anchor.reach() + MERGING_GAP
            })
        };
        let Some(&heir) = others.iter().find(is_with_it) else {
            others.push(at);
            continue;
        };
        let (members, centre) = (own.members, own.centre);
        let merged = regiments.0[heir].as_mut().expect("it has an anchor");
        merged.enlist(members, centre);
        match merged.anchor.as_mut() {
            Some(anchor) if anchor.stage == Stage::Arrived => anchor.slots = 0,
            _ => merged.anchor = None,
        }
        *own_heir = heir;
    }
    let mut is_manned = vec![false; heirs.len()];
    for squad in squads.all_mut() {
        if let Some(&heir) = heirs.get(squad.regiment.index()) {
            (squad.regiment, is_manned[heir]) = (RegimentId(heir as u32 + 1), true);
        }
    }
    regiments
        .0
        .iter_mut()
        .zip(is_manned)
        .filter(|(_, is_manned)| !is_manned)
        .for_each(|(place, _)| *place = None);
    regiments.0.truncate(regiments.0.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
}
