//! Gives a way out to each cell that has no lower neighbour.
//!
//! The border's values are estimates, and one that is too low makes a pit. The search guarantees
//! lower ground somewhere in the pit's patch or its ring, so a level channel is cut to the nearest.
//! Cutting only lowers cells, which makes no new pit in this tile or the next.

use super::sweep::{FAR, Potential};
use super::tile::{CellSet, SIDE, Side, Spot};
use super::work;

/// Returns each cell of the channels with the side to leave it by. A later one overrides an earlier.
pub(super) fn drain(
    potential: &mut Potential,
    ends: &CellSet,
    work: &mut u32,
) -> Vec<(Spot, Side)> {
    let (mut channels, mut drained) = (Vec::new(), *ends);
    for pit in Side::ALL.into_iter().flat_map(|side| (0..SIDE).map(move |at| side.spot(at))) {
        let level = potential.at(pit);
        let has_lower = Side::ALL.iter().any(|&side| potential.beyond(pit, side) < level);
        if has_lower || level >= FAR || drained.contains(pit) {
            continue;
        }
        for (spot, side) in channel(potential, pit, &drained, work) {
            potential.lower(spot, level);
            drained.insert(spot);
            channels.push((spot, side));
        }
    }
    channels
}

/// The fewest steps from a pit to lower ground, or to a channel at its own level.
fn channel(
    potential: &Potential,
    pit: Spot,
    drained: &CellSet,
    work: &mut u32,
) -> Vec<(Spot, Side)> {
    let (level, mut seen) = (potential.at(pit), CellSet::default());
    seen.insert(pit);
    // Each cell, with the entry that it was reached from and the side that it left by.
    let mut visits: Vec<(Spot, Option<(usize, Side)>)> = vec![(pit, None)];
    let mut at = 0;
    while let Some(&(spot, _)) = visits.get(at) {
        *work += 2 * work::LOOK;
        for side in Side::ALL {
            let (value, next) = (potential.beyond(spot, side), neighbour(spot, side));
            if value < level || (value == level && next.is_some_and(|it| drained.contains(it))) {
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

fn neighbour((x, y): Spot, side: Side) -> Option<Spot> {
    let (dx, dy) = side.step();
    let next = (x.wrapping_add_signed(dx.into()), y.wrapping_add_signed(dy.into()));
    (next.0 < SIDE && next.1 < SIDE).then_some(next)
}
