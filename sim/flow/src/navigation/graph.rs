//! The coarse graph of one class over the whole map. It is a pure function of the costs.

use std::collections::BTreeSet;

use super::clearance::{self, Footing};
use super::connectivity::Connectivity;
use super::ground::Ground;
use super::portals::{self, Node};
use super::tile::{Side, Tile, Tiling, spot_of};
use crate::{Cell, CostGrid};

#[derive(Debug)]
pub(super) struct Graph {
    key: u32,
    pub tiling: Tiling,
    footings: Vec<Footing>,
    grounds: Vec<Ground>,
    pub connectivity: Connectivity,
    /// The lowest cost anywhere that the class fits.
    pub cheapest: u8,
    /// A summed-area table of the tiles that are not plain ground of the cheapest cost.
    rough: Vec<u16>,
}

impl Graph {
    pub fn new(costs: &CostGrid, key: u32) -> Self {
        let tiling = Tiling::of(costs);
        let mut graph = Self {
            key,
            tiling,
            footings: tiling.tiles().map(|tile| Footing::new(costs, tile, key)).collect(),
            grounds: Vec::new(),
            connectivity: Connectivity::default(),
            cheapest: 0,
            rough: Vec::new(),
        };
        let ground = |tile| Ground::new(costs, tile, graph.footing(tile), graph.nodes(costs, tile));
        graph.grounds = tiling.tiles().map(ground).collect();
        graph.connectivity = Connectivity::new(&graph);
        graph.survey();
        graph
    }

    /// Catches up with new costs in some rectangles of cells. Returns the tiles that it rebuilt.
    pub fn repair(&mut self, costs: &CostGrid, changes: &[(Cell, Cell)]) -> BTreeSet<Tile> {
        let (reach, tiling) = (self.reach(), self.tiling);
        let around = |&(low, high): &(Cell, Cell)| {
            let low = Cell::new(low.x.saturating_sub(reach), low.y.saturating_sub(reach));
            Tile::between(Tile::of(low), Tile::of(Cell::new(high.x + reach, high.y + reach)))
        };
        let mut rebuilt: BTreeSet<Tile> =
            changes.iter().flat_map(around).filter(|&tile| tiling.contains(tile)).collect();
        let mut is_reshaped = false;
        for &tile in &rebuilt {
            let footing = Footing::new(costs, tile, self.key);
            is_reshaped |= footing != *self.footing(tile);
            self.footings[tiling.index(tile)] = footing;
        }
        let beside = rebuilt.iter().flat_map(|tile| Side::ALL.map(|side| tile.beyond(side)));
        let beside: BTreeSet<Tile> = beside.filter(|&tile| tiling.contains(tile)).collect();
        for tile in &beside | &rebuilt {
            let nodes = self.nodes(costs, tile);
            if rebuilt.contains(&tile) || nodes != self.ground(tile).nodes {
                let ground = Ground::new(costs, tile, self.footing(tile), nodes);
                self.grounds[tiling.index(tile)] = ground;
                rebuilt.insert(tile);
            }
        }
        if is_reshaped {
            self.connectivity = Connectivity::new(self);
        }
        self.survey();
        rebuilt
    }

    /// How many cells from a wall the class must keep.
    pub fn reach(&self) -> u32 {
        clearance::reach(self.key)
    }

    #[inline]
    pub fn footing(&self, tile: Tile) -> &Footing {
        &self.footings[self.tiling.index(tile)]
    }

    #[inline]
    pub fn ground(&self, tile: Tile) -> &Ground {
        &self.grounds[self.tiling.index(tile)]
    }

    /// The footing of the tile that holds a cell, if the map has one.
    #[inline]
    pub fn footing_at(&self, cell: Cell) -> Option<&Footing> {
        let is_inside = cell.x.max(cell.y) < CostGrid::MAX_SIDE;
        (is_inside && self.tiling.contains(Tile::of(cell))).then(|| self.footing(Tile::of(cell)))
    }

    #[inline]
    pub fn fits(&self, cell: Cell) -> bool {
        self.footing_at(cell).is_some_and(|footing| footing.fits.contains(spot_of(cell)))
    }

    /// The node across the border from this one.
    #[inline]
    pub fn twin(&self, tile: Tile, node: usize) -> (Tile, usize) {
        let ground = self.ground(tile);
        let side = ground.nodes[node].side;
        let first = self.ground(tile.beyond(side)).first_node[side.opposite() as usize];
        (
            tile.beyond(side),
            node - usize::from(ground.first_node[side as usize]) + usize::from(first),
        )
    }

    /// Whether the best route from all of a tile to a goal is surely a straight line. If it is,
    /// then so it is from every tile on that line.
    pub fn is_in_sight(&self, tile: Tile, goal: Cell) -> bool {
        let end = Tile::of(goal);
        let span = |a: u8, b: u8| (usize::from(a.min(b)), usize::from(a.max(b)) + 1);
        let ((left, right), (top, bottom)) = (span(tile.x, end.x), span(tile.y, end.y));
        let sum = |x: usize, y: usize| self.rough[y * (self.tiling.columns + 1) + x];
        self.fits(goal)
            && sum(right, bottom) + sum(left, top) == sum(left, bottom) + sum(right, top)
    }

    /// The share of tiles that are not plain ground of the cheapest cost.
    pub fn rough_share(&self) -> f32 {
        f32::from(self.rough[self.rough.len() - 1]) / self.tiling.len() as f32
    }

    fn nodes(&self, costs: &CostGrid, tile: Tile) -> Vec<Node> {
        let mut nodes = Vec::new();
        for side in Side::ALL.into_iter().filter(|&side| self.tiling.contains(tile.beyond(side))) {
            let footings = [tile, tile.beyond(side)].map(|tile| self.footing(tile));
            portals::place(costs, tile, side, footings, &mut nodes);
        }
        nodes
    }

    fn survey(&mut self) {
        self.cheapest = self.grounds.iter().map(|ground| ground.cheapest).min().unwrap_or(0);
        let stride = self.tiling.columns + 1;
        self.rough = vec![0; stride * (self.tiling.rows + 1)];
        for (tile, ground) in self.tiling.tiles().zip(&self.grounds) {
            let above = usize::from(tile.y) * stride + usize::from(tile.x) + 1;
            let at = above + stride;
            let before = self.rough[at - 1] + self.rough[above] - self.rough[above - 1];
            self.rough[at] = before + u16::from(ground.plain != Some(self.cheapest));
        }
    }
}
