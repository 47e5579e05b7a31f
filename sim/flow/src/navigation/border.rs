//! Interpolates the cost to the goal along a tile's border, between its nodes.
//!
//! Two neighbouring tiles compute the same integer for each cell of their border. A tile uses it as the value of a ring
//! cell, and as an upper bound for a cell of its own. So a step that is downhill in one tile is downhill in both.

use super::eikonal::{FIXED_ONE, Potential, weight};
use super::portals::Node;
use super::seeds::Border;
use super::tile::CellSet;
use super::tile_graph::{TileGraph, UNREACHED, to_fixed};

/// Interpolated costs have this many times the resolution of fixed-point costs, so that slopes are even.
const FINE: i64 = 1024;

/// Sets the border of `potential`.
///
/// Values are measured from the lowest in their patch, so that they keep their precision however
/// far away the goal is. Returns those bases, by patch.
pub(super) fn seed(potential: &mut Potential, tile_graph: &TileGraph, border: &Border) -> Vec<u32> {
    let Border { costs, ends, has_goal, by_goal } = border;
    let base = |patch: &CellSet| if patch.and(ends).is_empty() { UNREACHED } else { 0 };
    let mut bases: Vec<u32> = tile_graph.patches.iter().map(base).collect();
    for (&patch, &[own, twin]) in tile_graph.patch_of.iter().zip(costs) {
        bases[usize::from(patch)] = bases[usize::from(patch)].min(own).min(twin);
    }
    let mut first = 0;
    for nodes in tile_graph.nodes.chunk_by(|a, b| (a.side, &a.portal) == (b.side, &b.portal)) {
        let (base, costs) = (bases[usize::from(tile_graph.patch_of[first])], &costs[first..]);
        first += nodes.len();
        if costs[0].contains(&UNREACHED) {
            continue;
        }
        let (side, base) = (nodes[0].side, i64::from(base) * FINE);
        let value = |cost: i64| (cost - base) as f32 * (1.0 / (FIXED_ONE * FINE as f32));
        let by_goal = by_goal.iter().find(|it| it.0 == side as u8).map(|it| &it.1);
        // Near a goal's tile the exact costs are known, so an estimate should err on the high side.
        let may_sag = !has_goal && by_goal.is_none();
        fill(nodes, costs, 0, may_sag, |at, cost| potential.lower(side.local(at), value(cost)));
        fill(nodes, costs, 1, may_sag, |at, cost| {
            let known = by_goal.and_then(|known| known.get(at));
            let cost = known.map_or(cost, |&known| cost.min(i64::from(known) * FINE));
            potential.set_ring(side, at, value(cost));
        });
    }
    bases
}

/// Calls `set` with each cell of a portal and its interpolated cost, on the nodes' side (0) or their twins' (1).
fn fill(
    nodes: &[Node],
    costs: &[[u32; 2]],
    layer: usize,
    may_sag: bool,
    mut set: impl FnMut(usize, i64),
) {
    let sample = |node: usize| (i64::from(nodes[node].along), i64::from(costs[node][layer]) * FINE);
    let rate = i64::from(to_fixed(weight(nodes[0].costs[layer]))) * FINE;
    if let [only] = nodes {
        let (place, cost) = sample(0);
        for at in only.portal.clone() {
            set(at.into(), cost + rate * (i64::from(at) - place).abs());
        }
        return;
    }
    let slope = |node: usize| {
        let ((start, from), (end, to)) = (sample(node), sample(node + 1));
        (to - from) / (end - start)
    };
    // Linear pieces would meet in a crease at each node, and creases draw units into single file. So each piece is a
    // parabola with the smaller curvature of its two ends. A sharp turn is where two wavefronts meet, and counts as 0.
    let curvature_at = |node: usize| {
        let turn = (node > 0 && node + 1 < nodes.len()).then(|| slope(node) - slope(node - 1))?;
        let is_even = nodes[node - 1].costs == nodes[node + 1].costs && turn.abs() < rate * 5 / 4;
        Some(if is_even { turn / (sample(node + 1).0 - sample(node - 1).0) } else { 0 })
    };
    for node in 0..nodes.len() - 1 {
        let curvature = (node..=node + 1)
            .filter_map(curvature_at)
            .min_by_key(|curvature| curvature.abs())
            .unwrap_or(0);
        let curvature = if may_sag { curvature } else { curvature.min(0) };
        let ((start, from), (end, to), slope) = (sample(node), sample(node + 1), slope(node));
        for at in start..end {
            // No cell may be lower than both nodes, or it might have no way down.
            let cost = from + (at - start) * (slope - curvature * (end - at));
            set(at as usize, cost.max(from.min(to)));
        }
        set(end as usize, to);
    }
}
