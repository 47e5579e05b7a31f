//! The cost left along a tile's border, filled in between its nodes.
//!
//! Two neighbours work out the same whole number for each cell of their border. A tile takes it as
//! the value of a cell in its ring, and as the most that a cell of its own can have. So a step that
//! looks downhill from one tile is downhill in the next.

use super::ground::{Ground, UNREACHED, whole};
use super::sweep::{PARTS, Potential, price};
use super::tile::CellSet;

/// Sets the border of `potential`, given the costs at each node and at its twin.
///
/// Values are measured from the lowest in their patch, so that they keep their precision however
/// far away the goal is. Returns those bases, by patch.
pub(super) fn seed(
    potential: &mut Potential,
    ground: &Ground,
    costs: &[[u32; 2]],
    ends: &CellSet,
) -> Vec<u32> {
    let base = |patch: &CellSet| if patch.and(ends).is_empty() { UNREACHED } else { 0 };
    let mut bases: Vec<u32> = ground.patches.iter().map(base).collect();
    for (&patch, &[own, twin]) in ground.patch_of.iter().zip(costs) {
        bases[usize::from(patch)] = bases[usize::from(patch)].min(own).min(twin);
    }
    for (index, node) in ground.nodes.iter().enumerate() {
        let base = bases[usize::from(ground.patch_of[index])];
        let in_portal = |other: usize| {
            ground.nodes.get(other).filter(|it| (it.side, &it.portal) == (node.side, &node.portal))
        };
        let next = in_portal(index + 1);
        let start = in_portal(index.wrapping_sub(1)).map_or(node.portal.start, |_| node.along);
        for along in start..next.map_or(node.portal.end, |next| next.along) {
            let gap = i64::from(along.abs_diff(node.along));
            let [own, ring] = [0, 1].map(|layer| {
                let from = i64::from(costs[index][layer]);
                let cost = match next {
                    Some(next) => {
                        let rise = i64::from(costs[index + 1][layer]) - from;
                        from + rise * gap / i64::from(next.along - node.along)
                    }
                    None => from + gap * i64::from(whole(price(node.costs[layer]))),
                };
                (cost < UNREACHED.into()).then(|| (cost - i64::from(base)) as f32 / PARTS)
            });
            let ((x, y), (dx, dy)) = (node.side.spot(along.into()), node.side.step());
            if let Some(own) = own {
                potential.lower((x, y), own);
            }
            if let Some(ring) = ring {
                let beyond = |at: usize, step: i8| (at + 1).wrapping_add_signed(step.into());
                potential.0[beyond(y, dy)][beyond(x, dx)] = ring;
            }
        }
    }
    bases
}
