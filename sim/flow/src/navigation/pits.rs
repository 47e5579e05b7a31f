//! Gives an exit to each *pit*: a cell that has no lower neighbour.
//!
//! The border's values are estimates, and a value that is too low makes a pit. The search guarantees a lower cell
//! somewhere in the pit's patch or its ring, so a level channel is cut to the nearest. Cutting only lowers cells, which
//! makes no new pit in this tile or the next.

use super::eikonal::{FAR, Potential};
use super::tile::{CellSet, LocalCell, SIDE, Side};
use super::work;

/// Returns each cell of the channels, with the side to leave it by. A later entry overrides an earlier one.
pub(super) fn cut_channels(
    potential: &mut Potential,
    ends: &CellSet,
    work: &mut u32,
) -> Vec<(LocalCell, Side)> {
    let (mut channels, mut has_exit) = (Vec::new(), *ends);
    for pit in Side::ALL.into_iter().flat_map(|side| (0..SIDE).map(move |at| side.local(at))) {
        let level = potential.at(pit);
        let has_lower = Side::ALL.iter().any(|&side| potential.beyond(pit, side) < level);
        if has_lower || level >= FAR || has_exit.contains(pit) {
            continue;
        }
        for (local, side) in find_channel(potential, pit, &has_exit, work) {
            potential.lower(local, level);
            has_exit.insert(local);
            channels.push((local, side));
        }
    }
    channels
}

/// A breadth-first search from a pit to a lower cell, or to a channel at the pit's own level.
fn find_channel(
    potential: &Potential,
    pit: LocalCell,
    has_exit: &CellSet,
    work: &mut u32,
) -> Vec<(LocalCell, Side)> {
    let (level, mut seen) = (potential.at(pit), CellSet::only(pit));
    // Each cell, with the entry that it was reached from and the side that it left by.
    let mut visits: Vec<(LocalCell, Option<(usize, Side)>)> = vec![(pit, None)];
    let mut at = 0;
    while let Some(&(local, _)) = visits.get(at) {
        *work += 2 * work::LOOK;
        for side in Side::ALL {
            let (value, next) = (potential.beyond(local, side), neighbour(local, side));
            if value < level || (value == level && next.is_some_and(|it| has_exit.contains(it))) {
                let steps = std::iter::successors(Some((at, side)), |&(at, _)| visits[at].1);
                return steps.map(|(at, side)| (visits[at].0, side)).collect();
            }
            if let Some(next) = next.filter(|&next| value < FAR && !seen.contains(next)) {
                seen.insert(next);
                visits.push((next, Some((at, side))));
            }
        }
        at += 1;
    }
    Vec::new()
}

fn neighbour((x, y): LocalCell, side: Side) -> Option<LocalCell> {
    let (dx, dy) = side.step();
    let next = (x.wrapping_add_signed(dx.into()), y.wrapping_add_signed(dy.into()));
    (next.0 < SIDE && next.1 < SIDE).then_some(next)
}
