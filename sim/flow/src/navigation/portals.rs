//! Where the nodes of the coarse graph stand.
//!
//! A portal is a stretch of a tile's side where the class fits on both sides of the border. Its
//! nodes are samples of the cost left, and units cross anywhere between them. The two tiles of a
//! border place their nodes alike, so each node has a twin one step away.

use std::ops::Range;

use super::sweep::price;
use super::tile::{CellSet, SIDE, Side, Spot, Tile};
use crate::CostGrid;

/// The most cells from one node of a portal to the next.
pub(super) const SPACING: usize = 16;
/// A portal no wider than this has one node.
const NARROW: usize = 3;
/// The most changes of cost along a side that get nodes. It bounds the graph on speckled ground.
const MAX_CHANGES: usize = 4;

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
    pub fn spot(&self) -> Spot {
        self.side.spot(self.along.into())
    }
}

/// Adds the nodes of one side, in order along it. `fits` is for the tile and for its neighbour.
pub(super) fn place(
    costs: &CostGrid,
    tile: Tile,
    side: Side,
    fits: [&CellSet; 2],
    nodes: &mut Vec<Node>,
) {
    let crossings: [Option<[u8; 2]>; SIDE] = std::array::from_fn(|along| {
        let (own, other) = (side.spot(along), side.opposite().spot(along));
        (fits[0].contains(own) && fits[1].contains(other))
            .then(|| [tile.cell(own), tile.beyond(side).cell(other)].map(|cell| costs.cost(cell)))
    });
    let (mut end, mut changes_left) = (0, MAX_CHANGES);
    for stretch in crossings.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let start = end;
        end += stretch.len();
        let prices: Vec<f32> =
            stretch.iter().flatten().map(|&[a, b]| price(a) + price(b)).collect();
        nodes.extend(samples(&prices, &mut changes_left).into_iter().filter_map(|at| {
            let (along, portal) = ((start + at) as u8, start as u8..end as u8);
            Some(Node { side, along, portal, costs: stretch[at]? })
        }));
    }
}

/// Which crossings of a portal get nodes: enough that the cost left is near linear between them.
fn samples(prices: &[f32], changes_left: &mut usize) -> Vec<usize> {
    let width = prices.len();
    if width <= NARROW {
        let rank = |&at: &usize| (prices[at].to_bits(), at.abs_diff(width / 2));
        return (0..width).min_by_key(rank).into_iter().collect();
    }
    let mut chosen = vec![0, width - 1];
    let is_change = |&at: &usize| {
        let (before, after) = (prices[at - 1], prices[at]);
        2.0 * before >= 3.0 * after || 2.0 * after >= 3.0 * before
    };
    for at in (1..width).filter(is_change).take(*changes_left) {
        chosen.extend([at - 1, at]);
        *changes_left -= 1;
    }
    chosen.sort_unstable();
    if let Some(gap) = chosen.windows(2).find(|gap| gap[1] - gap[0] > SPACING) {
        chosen.push(gap[0].midpoint(gap[1]));
        chosen.sort_unstable();
    }
    chosen.dedup();
    chosen
}
