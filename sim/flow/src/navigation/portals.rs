//! Places the nodes of the coarse graph.
//!
//! A portal is a stretch of a tile's side where the class fits on both sides of the border. Its nodes are samples of
//! the cost to the goal, and units cross anywhere between them.

use std::ops::Range;

use super::clearance::Clearance;
use super::eikonal::weight;
use super::tile::{LocalCell, SIDE, Side, Tile};
use crate::CostGrid;

/// The most cells from one node of a portal to the next.
pub(super) const SPACING: usize = 16;
/// A portal no wider than this has one node.
const NARROW: usize = 3;

/// A cell on a tile's side, as a node of the graph.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node {
    pub side: Side,
    pub along: u8,
    pub portal: Range<u8>,
    /// The costs of its own cell and of its twin's.
    pub costs: [u8; 2],
}

impl Node {
    #[inline]
    pub fn local(&self) -> LocalCell {
        self.side.local(self.along.into())
    }
}

/// Adds the nodes of one side, in order along it. `clearances` are for the tile and for its neighbour.
pub(super) fn place(
    costs: &CostGrid,
    tile: Tile,
    side: Side,
    clearances: [&Clearance; 2],
    nodes: &mut Vec<Node>,
) {
    let crossings: [Option<[u8; 2]>; SIDE] = std::array::from_fn(|along| {
        let (own, other) = (side.local(along), side.opposite().local(along));
        (clearances[0].fits.contains(own) && clearances[1].fits.contains(other))
            .then(|| [tile.cell(own), tile.beyond(side).cell(other)].map(|cell| costs.cost(cell)))
    });
    let mut end = 0;
    for stretch in crossings.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let start = end;
        end += stretch.len();
        let weights: Vec<f32> =
            stretch.iter().flatten().map(|&[a, b]| weight(a) + weight(b)).collect();
        // Near a lone obstacle the nodes must be denser, or units keep too far from it.
        let is_near_obstacle =
            weights.len() > SIDE * 3 / 4 && clearances.iter().any(|it| !it.is_unobstructed);
        let spacing = if is_near_obstacle { SPACING / 2 } else { SPACING };
        nodes.extend(samples(&weights, spacing).into_iter().filter_map(|(at, portal)| {
            let portal = (start + portal.start) as u8..(start + portal.end) as u8;
            Some(Node { side, along: (start + at) as u8, portal, costs: stretch[at]? })
        }));
    }
}

/// Chooses the crossings of an open stretch that get nodes, each with its portal. There are enough of them that the
/// cost to the goal is smooth in between.
fn samples(weights: &[f32], spacing: usize) -> Vec<(usize, Range<usize>)> {
    let width = weights.len();
    let is_change = |&at: &usize| {
        let (before, after) = (weights[at - 1], weights[at]);
        2.0 * before >= 3.0 * after || 2.0 * after >= 3.0 * before
    };
    let changes = (1..width).filter(is_change);
    if width <= NARROW || changes.clone().count() > width.div_ceil(NARROW + 2) {
        let piece = |start: usize| cheapest(weights, start..width.min(start + NARROW + 1));
        return (0..width).step_by(NARROW + 1).map(piece).collect();
    }
    let mut chosen = vec![0];
    chosen.extend(changes.flat_map(|at| [at - 1, at]).chain([width - 1]));
    chosen.dedup();
    while let Some(gap) = chosen.windows(2).position(|pair| pair[1] - pair[0] > spacing) {
        chosen.insert(gap + 1, chosen[gap].midpoint(chosen[gap + 1]));
    }
    chosen.into_iter().map(|at| (at, 0..width)).collect()
}

/// The cheapest crossing of a piece, and the adjacent ones of equal cost. Where costs vary from cell to cell, nothing
/// can be interpolated, so the other crossings stay closed.
fn cheapest(weights: &[f32], piece: Range<usize>) -> (usize, Range<usize>) {
    let middle = piece.start.midpoint(piece.end);
    let rank = |&at: &usize| (weights[at].to_bits(), at.abs_diff(middle));
    let best = piece.clone().min_by_key(rank).unwrap_or(middle);
    let is_as_cheap = |&at: &usize| weights[at] == weights[best];
    let before = (piece.start..best).rev().take_while(is_as_cheap).count();
    (best, best - before..best + (best..piece.end).take_while(is_as_cheap).count())
}
