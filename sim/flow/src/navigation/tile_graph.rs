//! One tile's share of the coarse graph: its nodes, and the cost between each pair of them.

use std::sync::OnceLock;

use throng_math::Vec2;

use super::clearance::Clearance;
use super::eikonal::{FAR, FIXED_ONE, Potential, Weights, weight};
use super::portals::Node;
use super::tile::{CellSet, LocalCell, Side, Tile};
use crate::CostGrid;

/// In place of a fixed-point cost: there is no route.
pub(super) const UNREACHED: u32 = u32::MAX;

/// Straight lines are followed through a tile with no more cells than this where the class does not
/// fit. Among more obstacles, a line that is clear to one node says little about the next.
const SPARSE: usize = 8;

/// The best route between two nodes within their tile: a fixed-point cost, shifted over one bit for straightness.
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

/// One class's graph within one tile. It does not depend on any goal.
#[derive(Clone, Debug, Default)]
pub(super) struct TileGraph {
    /// Side after side.
    pub nodes: Vec<Node>,
    /// Where each side's nodes start.
    pub first_node: [u8; 4],
    /// The connected parts of the tile that have nodes.
    pub patches: Vec<CellSet>,
    /// By node.
    pub patch_of: Vec<u8>,
    /// The one cost of a plain tile: one where every straight line is a best route.
    pub plain: Option<u8>,
    /// The lowest cost where the class fits.
    pub cheapest: u8,
    /// Whether it has one cost and few obstacles, so that straight lines are followed through it.
    is_open: bool,
    /// A row for each node, with the route to it from every node. They are most of the work of a graph.
    edges: OnceLock<Vec<Edge>>,
}

impl TileGraph {
    pub fn new(costs: &CostGrid, tile: Tile, clearance: &Clearance, nodes: Vec<Node>) -> Self {
        let first_node =
            Side::ALL.map(|side| nodes.partition_point(|it| (it.side as u8) < side as u8) as u8);
        let mut patches: Vec<CellSet> = Vec::new();
        let mut find_patch = |node: &Node| {
            patches.iter().position(|patch| patch.contains(node.local())).unwrap_or_else(|| {
                patches.push(clearance.fits.flood_fill(node.local()));
                patches.len() - 1
            }) as u8
        };
        let patch_of = nodes.iter().map(&mut find_patch).collect();
        let (cheapest, costliest) = cost_range(costs, tile, &clearance.fits);
        let plain = (clearance.is_unobstructed && cheapest == costliest).then_some(cheapest);

        let is_open =
            cheapest == costliest && clearance.fits.complement().cells().count() <= SPARSE;
        Self {
            nodes,
            first_node,
            patches,
            patch_of,
            plain,
            cheapest,
            is_open,
            edges: OnceLock::new(),
        }
    }

    /// The routes to each node from each, row after row. They are found at the first call.
    #[inline]
    pub fn edges(&self, costs: &CostGrid, tile: Tile, clearance: &Clearance) -> &[Edge] {
        self.edges.get_or_init(|| self.find_edges(costs, tile, clearance))
    }

    fn find_edges(&self, costs: &CostGrid, tile: Tile, clearance: &Clearance) -> Vec<Edge> {
        let mut edges = Vec::with_capacity(self.nodes.len().pow(2));
        let cells = || self.nodes.iter().map(Node::local);
        if let Some(cost) = self.plain {
            for to in cells() {
                edges.extend(cells().map(|from| Edge::new(line_cost(from, to, cost), true)));
            }
        } else if !self.nodes.is_empty() {
            let weights = Weights::new(costs, tile, &clearance.fits);
            for to in cells() {
                let (potential, _) = Potential::toward([to].into_iter(), &weights);
                edges.extend(cells().map(|from| {
                    let cost = to_fixed(potential.at(from));
                    Edge::new(
                        cost,
                        self.is_open && is_straight(cost, line_cost(from, to, self.cheapest)),
                    )
                }));
            }
        }
        edges
    }
}

/// A potential as a fixed-point cost.
pub(super) fn to_fixed(value: f32) -> u32 {
    if value < FAR { (value * FIXED_ONE + 0.5) as u32 } else { UNREACHED }
}

/// The fixed-point cost of a straight line.
pub(super) fn line_cost(from: LocalCell, to: LocalCell, cost: u8) -> u32 {
    let point = |(x, y): LocalCell| Vec2::new(x as f32, y as f32);
    to_fixed(point(from).distance(point(to)) * weight(cost))
}

/// Whether a route's cost is that of a straight line, to within the solver's error.
pub(super) fn is_straight(cost: u32, line: u32) -> bool {
    cost <= line + line / 64 + FIXED_ONE as u32 / 4
}

fn cost_range(costs: &CostGrid, tile: Tile, cells: &CellSet) -> (u8, u8) {
    let mut range = (CostGrid::WALL, 0);
    let mut include = |cost: u8| range = (range.0.min(cost), range.1.max(cost));
    let mut partial_rows = *cells;
    // Whole rows are the usual case, and a slice is many times faster than single bits.
    for (y, row) in partial_rows.0.iter_mut().enumerate().filter(|(_, row)| **row == u32::MAX) {
        let start = costs.index(tile.cell((0, y)));
        costs.costs()[start..][..u32::BITS as usize].iter().copied().for_each(&mut include);
        *row = 0;
    }
    partial_rows.cells().for_each(|local| include(costs.cost(tile.cell(local))));
    range
}
