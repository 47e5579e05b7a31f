//! One tile's share of the coarse graph: its nodes, and the cost between each pair of them.

use throng_math::Vec2;

use super::clearance::Footing;
use super::portals::Node;
use super::sweep::{FAR, PARTS, Potential, Prices, price};
use super::tile::{CellSet, Side, Spot, Tile};
use crate::CostGrid;

/// In place of a whole cost: there is no route.
pub(super) const UNREACHED: u32 = u32::MAX;

/// Straight lines are followed through a tile with no more cells than this where the class does not
/// fit. Among more obstacles, a line that is clear to one node says little about the next.
const SPARSE: usize = 8;

/// The best route between two nodes within their tile: a whole cost, over a bit for straightness.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge(u32);

impl Edge {
    /// No edge is free, so that costs rise along every route.
    fn new(cost: u32, is_straight: bool) -> Self {
        Self(cost.max(1) << 1 | u32::from(is_straight))
    }

    /// The shift keeps the top bit, and with it `UNREACHED`.
    #[inline]
    pub fn cost(self) -> u32 {
        (self.0.cast_signed() >> 1).cast_unsigned()
    }

    #[inline]
    pub fn is_straight(self) -> bool {
        self.0 & 1 == 1
    }
}

/// What one class knows of one tile, whatever the goal.
#[derive(Clone, Debug, Default)]
pub(super) struct Ground {
    /// Side after side.
    pub nodes: Vec<Node>,
    /// Where each side's nodes start.
    pub first_node: [u8; 4],
    /// The parts of the tile that are joined within it and have nodes.
    pub patches: Vec<CellSet>,
    /// By node.
    pub patch_of: Vec<u8>,
    /// The one cost of a plain tile: one where every straight line is a best route.
    pub plain: Option<u8>,
    /// The lowest cost where the class fits.
    pub cheapest: u8,
    /// A row for each node, with the route to it from every node.
    edges: Vec<Edge>,
}

impl Ground {
    pub fn new(costs: &CostGrid, tile: Tile, footing: &Footing, nodes: Vec<Node>) -> Self {
        let first_node =
            Side::ALL.map(|side| nodes.partition_point(|it| (it.side as u8) < side as u8) as u8);
        let mut patches: Vec<CellSet> = Vec::new();
        let mut find_patch = |node: &Node| {
            patches.iter().position(|patch| patch.contains(node.spot())).unwrap_or_else(|| {
                patches.push(footing.fits.joined_to(node.spot()));
                patches.len() - 1
            }) as u8
        };
        let patch_of = nodes.iter().map(&mut find_patch).collect();
        let (cheapest, dearest) = cost_range(costs, tile, &footing.fits);
        let plain = (footing.is_unobstructed && cheapest == dearest).then_some(cheapest);

        let mut edges = Vec::with_capacity(nodes.len().pow(2));
        if let Some(cost) = plain {
            for to in &nodes {
                edges.extend(
                    nodes
                        .iter()
                        .map(|from| Edge::new(straight(from.spot(), to.spot(), cost), true)),
                );
            }
        } else if !nodes.is_empty() {
            let prices = Prices::new(costs, tile, &footing.fits);
            let is_open = cheapest == dearest && footing.fits.others().spots().count() <= SPARSE;
            for to in &nodes {
                let mut potential = Potential::unreached();
                potential.lower(to.spot(), 0.0);
                potential.spread(&prices);
                edges.extend(nodes.iter().map(|from| {
                    let cost = whole(potential.at(from.spot()));
                    Edge::new(
                        cost,
                        is_open && is_straight(cost, straight(from.spot(), to.spot(), cheapest)),
                    )
                }));
            }
        }
        Self { nodes, first_node, patches, patch_of, plain, cheapest, edges }
    }

    /// The route to one node from each.
    #[inline]
    pub fn edges_to(&self, node: usize) -> &[Edge] {
        &self.edges[node * self.nodes.len()..][..self.nodes.len()]
    }
}

/// A potential as a whole cost.
pub(super) fn whole(value: f32) -> u32 {
    if value < FAR { (value * PARTS + 0.5) as u32 } else { UNREACHED }
}

/// The whole cost of a straight line.
pub(super) fn straight(from: Spot, to: Spot, cost: u8) -> u32 {
    let point = |(x, y): Spot| Vec2::new(x as f32, y as f32);
    whole(point(from).distance(point(to)) * price(cost))
}

/// Whether a route's cost is that of a straight line, to within the solver's error.
pub(super) fn is_straight(cost: u32, line: u32) -> bool {
    cost <= line + line / 64 + PARTS as u32 / 4
}

fn cost_range(costs: &CostGrid, tile: Tile, cells: &CellSet) -> (u8, u8) {
    let mut range = (CostGrid::WALL, 0);
    let mut include = |cost: u8| range = (range.0.min(cost), range.1.max(cost));
    let mut ragged = *cells;
    // Whole rows are the usual case, and a slice is many times faster than single bits.
    for (y, row) in ragged.0.iter_mut().enumerate().filter(|(_, row)| **row == u32::MAX) {
        let start = costs.index(tile.cell((0, y)));
        costs.costs()[start..][..u32::BITS as usize].iter().copied().for_each(&mut include);
        *row = 0;
    }
    ragged.spots().for_each(|spot| include(costs.cost(tile.cell(spot))));
    range
}
