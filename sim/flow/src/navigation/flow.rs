//! The directions of one field in one tile: a pure function of the costs and the tile's seeds.

use throng_math::Vec2;

use super::graph::Graph;
use super::heading::Heading;
use super::seeds::{Border, Seeds};
use super::sweep::{PARTS, Potential, Prices, price};
use super::tile::{CellSet, SIDE, Spot, Tile, spot_of};
use super::{border, drain, work};
use crate::{Cell, CostGrid};

/// The way on from one cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrow {
    pub heading: Heading,
    pub distance: f32,
}

#[derive(Debug)]
pub(super) struct Flow(Box<[[Arrow; SIDE]; SIDE]>);

impl Flow {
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
            Seeds::InSight(goal) => Self::straight(graph, tile, *goal),
            Seeds::Border(border) => Self::downhill(costs, graph, tile, border, &mut spent),
        };
        *work = work.saturating_add(spent);
        flow
    }

    #[inline]
    pub fn at(&self, (x, y): Spot) -> Arrow {
        self.0[y][x]
    }

    fn straight(graph: &Graph, tile: Tile, goal: Cell) -> Option<Self> {
        let price = price(graph.ground(tile).plain?);
        let point = |cell: Cell| Vec2::new(cell.x as f32, cell.y as f32);
        let from_corner = point(goal) - point(tile.first_cell());
        let mut flow = Self::from_fn(|x, y| {
            let line = from_corner - Vec2::new((x as u8).into(), (y as u8).into());
            Arrow { heading: Heading::along(line.x, line.y), distance: line.length() * price }
        });
        let mut ends = CellSet::default();
        if Tile::of(goal) == tile {
            ends.insert(spot_of(goal));
        }
        flow.mark(&ends, Heading::END);
        flow.mark(&graph.footing(tile).fits.others(), Heading::UNREACHED);
        Some(flow)
    }

    fn downhill(
        costs: &CostGrid,
        graph: &Graph,
        tile: Tile,
        border: &Border,
        work: &mut u32,
    ) -> Option<Self> {
        let (ground, fits) = (graph.ground(tile), &graph.footing(tile).fits);
        if border.costs.len() != ground.nodes.len() {
            return None;
        }
        let (mut potential, ends) = (Potential::unreached(), border.ends.and(fits));
        let bases = border::seed(&mut potential, ground, border);
        ends.spots().for_each(|end| potential.lower(end, 0.0));
        *work += potential.spread(&Prices::new(costs, tile, fits));
        let channels = drain::drain(&mut potential, &ends, work);

        // Most tiles are one patch, so its base goes to every cell, and the others are put right.
        let base = |patch: usize| bases.get(patch).map_or(0.0, |&base| base as f32 / PARTS);
        let (rows, first_base) = (&potential.0, base(0));
        let mut flow = Self::from_fn(|x, y| {
            let three = |y: usize| [rows[y][x], rows[y][x + 1], rows[y][x + 2]];
            let heading = Heading::downhill([three(y), three(y + 1), three(y + 2)]);
            Arrow { heading, distance: potential.at((x, y)) + first_base }
        });
        for (x, y) in ground.patches.first().map_or(*fits, |first| fits.without(first)).spots() {
            let patch = ground.patches.iter().position(|patch| patch.contains((x, y)));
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
    fn from_fn(arrow: impl Fn(usize, usize) -> Arrow) -> Self {
        let mut rows = Box::new([[Arrow { heading: Heading::PIT, distance: 0.0 }; SIDE]; SIDE]);
        for (y, row) in rows.iter_mut().enumerate() {
            for (x, slot) in row.iter_mut().enumerate() {
                *slot = arrow(x, y);
            }
        }
        Self(rows)
    }

    fn mark(&mut self, cells: &CellSet, heading: Heading) {
        cells.spots().for_each(|(x, y)| self.0[y][x].heading = heading);
    }
}
