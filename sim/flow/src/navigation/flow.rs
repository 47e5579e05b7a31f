//! The directions of one field in one tile: a pure function of the costs and the tile's seeds.

use throng_math::Vec2;

use super::eikonal::{FIXED_ONE, Potential, Weights, weight};
use super::graph::Graph;
use super::heading::Heading;
use super::seeds::{Border, Seeds};
use super::tile::{CellSet, LocalCell, SIDE, Tile, local_of};
use super::{border, pits, work};
use crate::{Cell, CostGrid};

/// Which way to go from one cell, and the cost to the goal.
#[derive(Clone, Copy, Debug)]
pub(super) struct FlowCell {
    pub heading: Heading,
    pub distance: f32,
}

#[derive(Debug)]
pub(super) struct TileFlow(Box<[[FlowCell; SIDE]; SIDE]>);

impl TileFlow {
    /// `None` if the seeds are from before a change of costs, and no longer suit the tile.
    pub fn new(
        costs: &CostGrid,
        graph: &Graph,
        tile: Tile,
        seeds: &Seeds,
        work: &mut u32,
    ) -> Option<Self> {
        let mut spent = work::DIRECTIONS;
        let flow = match seeds {
            Seeds::LineOfSight(goal) => Self::straight(graph, tile, *goal),
            Seeds::Border(border) => Self::downhill(costs, graph, tile, border, &mut spent),
        };
        *work = work.saturating_add(spent);
        flow
    }

    #[inline]
    pub fn at(&self, (x, y): LocalCell) -> FlowCell {
        self.0[y][x]
    }

    fn straight(graph: &Graph, tile: Tile, goal: Cell) -> Option<Self> {
        let per_cell = weight(graph.tile_graph(tile).plain?);
        let from_corner = goal.corner() - tile.first_cell().corner();
        let mut flow = Self::from_fn(|x, y| {
            let line = from_corner - Vec2::new((x as u8).into(), (y as u8).into());
            FlowCell { heading: Heading::along(line.x, line.y), distance: line.length() * per_cell }
        });
        if Tile::of(goal) == tile {
            flow.mark(&CellSet::only(local_of(goal)), Heading::END);
        }
        flow.mark(&graph.clearance(tile).fits.complement(), Heading::UNREACHED);
        Some(flow)
    }

    fn downhill(
        costs: &CostGrid,
        graph: &Graph,
        tile: Tile,
        border: &Border,
        work: &mut u32,
    ) -> Option<Self> {
        let (tile_graph, fits) = (graph.tile_graph(tile), &graph.clearance(tile).fits);
        if border.costs.len() != tile_graph.nodes.len() {
            return None;
        }
        let (mut potential, ends) = (Potential::unreached(), border.ends.and(fits));
        let bases = border::seed(&mut potential, tile_graph, border);
        ends.cells().for_each(|end| potential.lower(end, 0.0));
        *work += potential.solve(&Weights::new(costs, tile, fits));
        let channels = pits::cut_channels(&mut potential, &ends, work);

        // Most tiles have one patch. So every cell gets the first patch's base, and the other cells are corrected
        // after.
        let base = |patch: usize| bases.get(patch).map_or(0.0, |&base| base as f32 / FIXED_ONE);
        let (rows, first_base) = (&potential.0, base(0));
        let mut flow = Self::from_fn(|x, y| {
            let three = |y: usize| [rows[y][x], rows[y][x + 1], rows[y][x + 2]];
            let heading = Heading::downhill([three(y), three(y + 1), three(y + 2)]);
            FlowCell { heading, distance: potential.at((x, y)) + first_base }
        });
        for (x, y) in tile_graph.patches.first().map_or(*fits, |first| fits.without(first)).cells()
        {
            let patch = tile_graph.patches.iter().position(|patch| patch.contains((x, y)));
            flow.0[y][x].distance = potential.at((x, y)) + patch.map_or(0.0, base);
        }
        for ((x, y), side) in channels.into_iter().rev() {
            if flow.0[y][x].heading == Heading::PIT {
                flow.0[y][x].heading = Heading::through(side);
            }
        }
        flow.mark(&ends, Heading::END);
        Some(flow)
    }

    #[inline]
    fn from_fn(flow_cell: impl Fn(usize, usize) -> FlowCell) -> Self {
        let mut rows = Box::new([[FlowCell { heading: Heading::PIT, distance: 0.0 }; SIDE]; SIDE]);
        for (y, row) in rows.iter_mut().enumerate() {
            for (x, slot) in row.iter_mut().enumerate() {
                *slot = flow_cell(x, y);
            }
        }
        Self(rows)
    }

    fn mark(&mut self, cells: &CellSet, heading: Heading) {
        cells.cells().for_each(|(x, y)| self.0[y][x].heading = heading);
    }
}
