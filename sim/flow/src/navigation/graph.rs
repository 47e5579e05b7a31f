//! The coarse graph of one class over the whole map. It is a pure function of the costs.

use std::collections::BTreeSet;

use super::clearance::{self, Clearance};
use super::connectivity::Connectivity;
use super::portals::{self, Node};
use super::tile::{Side, Tile, Tiling, local_of};
use super::tile_graph::{Edge, TileGraph};
use crate::{Cell, CostGrid};

/// On a map of up to this many tiles, every tile's edges are found at the start. On a larger one that would take many
/// seconds, and most would never be needed, so each waits for the first search that comes by.
const MAX_EAGER_TILES: usize = 4096;

#[derive(Debug)]
pub(super) struct Graph {
    key: u32,
    pub tiling: Tiling,
    clearances: Vec<Clearance>,
    tile_graphs: Vec<TileGraph>,
    pub connectivity: Connectivity,
    /// The lowest cost anywhere that the class fits.
    pub cheapest: u8,
    /// A summed-area table of the tiles that are not plain ground of the cheapest cost.
    obstructed: Vec<u16>,
}

impl Graph {
    pub fn new(costs: &CostGrid, key: u32) -> Self {
        let tiling = Tiling::of(costs);
        let mut graph = Self {
            key,
            tiling,
            clearances: for_each_tile(tiling, |tile| Clearance::new(costs, tile, key)),
            tile_graphs: Vec::new(),
            connectivity: Connectivity::default(),
            cheapest: 0,
            obstructed: Vec::new(),
        };
        let tile_graph =
            |tile| TileGraph::new(costs, tile, graph.clearance(tile), graph.nodes(costs, tile));
        graph.tile_graphs = for_each_tile(tiling, tile_graph);
        if tiling.len() <= MAX_EAGER_TILES {
            for_each_tile(tiling, |tile| {
                _ = graph.tile_graph(tile).edges(costs, tile, graph.clearance(tile))
            });
        }
        graph.connectivity = Connectivity::new(&graph);
        graph.summarise();
        graph
    }

    /// Rebuilds the tiles near some rectangles of cells whose costs changed, and returns those tiles.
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
            let clearance = Clearance::new(costs, tile, self.key);
            is_reshaped |= clearance != *self.clearance(tile);
            self.clearances[tiling.index(tile)] = clearance;
        }
        let beside = rebuilt.iter().flat_map(|tile| Side::ALL.map(|side| tile.beyond(side)));
        let beside: BTreeSet<Tile> = beside.filter(|&tile| tiling.contains(tile)).collect();
        for tile in &beside | &rebuilt {
            let nodes = self.nodes(costs, tile);
            if rebuilt.contains(&tile) || nodes != self.tile_graph(tile).nodes {
                let tile_graph = TileGraph::new(costs, tile, self.clearance(tile), nodes);
                self.tile_graphs[tiling.index(tile)] = tile_graph;
                rebuilt.insert(tile);
            }
        }
        if is_reshaped {
            self.connectivity = Connectivity::new(self);
        }
        self.summarise();
        rebuilt
    }

    /// How many cells from a wall the class must keep.
    pub fn reach(&self) -> u32 {
        clearance::reach(self.key)
    }

    #[inline]
    pub fn clearance(&self, tile: Tile) -> &Clearance {
        &self.clearances[self.tiling.index(tile)]
    }

    #[inline]
    pub fn tile_graph(&self, tile: Tile) -> &TileGraph {
        &self.tile_graphs[self.tiling.index(tile)]
    }

    /// The route to one node of a tile from each.
    #[inline]
    pub fn edges_to(&self, costs: &CostGrid, tile: Tile, node: usize) -> &[Edge] {
        let (tile_graph, count) = (self.tile_graph(tile), self.tile_graph(tile).nodes.len());
        &tile_graph.edges(costs, tile, self.clearance(tile))[node * count..][..count]
    }

    /// The clearance of the tile that holds a cell; `None` beyond the map's tiles.
    #[inline]
    pub fn clearance_at(&self, cell: Cell) -> Option<&Clearance> {
        let is_inside = cell.x.max(cell.y) < CostGrid::MAX_SIDE;
        (is_inside && self.tiling.contains(Tile::of(cell))).then(|| self.clearance(Tile::of(cell)))
    }

    #[inline]
    pub fn fits(&self, cell: Cell) -> bool {
        self.clearance_at(cell).is_some_and(|clearance| clearance.fits.contains(local_of(cell)))
    }

    /// The node across the border from this one.
    #[inline]
    pub fn twin(&self, tile: Tile, node: usize) -> (Tile, usize) {
        let tile_graph = self.tile_graph(tile);
        let side = tile_graph.nodes[node].side;
        let next = tile.beyond(side);
        let along = node - usize::from(tile_graph.first_node[side as usize]);
        (next, along + usize::from(self.tile_graph(next).first_node[side.opposite() as usize]))
    }

    /// Whether the best route from every cell of a tile to a goal is certainly a straight line. If so, the same holds
    /// for every tile on that line.
    pub fn has_line_of_sight(&self, tile: Tile, goal: Cell) -> bool {
        let end = Tile::of(goal);
        let span = |a: u8, b: u8| (usize::from(a.min(b)), usize::from(a.max(b)) + 1);
        let ((left, right), (top, bottom)) = (span(tile.x, end.x), span(tile.y, end.y));
        let sum = |x: usize, y: usize| self.obstructed[y * (self.tiling.columns + 1) + x];
        self.fits(goal)
            && sum(right, bottom) + sum(left, top) == sum(left, bottom) + sum(right, top)
    }

    /// The share of tiles that are not plain ground of the cheapest cost.
    pub fn obstructed_share(&self) -> f32 {
        f32::from(self.obstructed[self.obstructed.len() - 1]) / self.tiling.len() as f32
    }

    fn nodes(&self, costs: &CostGrid, tile: Tile) -> Vec<Node> {
        let mut nodes = Vec::new();
        for side in Side::ALL.into_iter().filter(|&side| self.tiling.contains(tile.beyond(side))) {
            let clearances = [tile, tile.beyond(side)].map(|tile| self.clearance(tile));
            portals::place(costs, tile, side, clearances, &mut nodes);
        }
        nodes
    }

    fn summarise(&mut self) {
        self.cheapest =
            self.tile_graphs.iter().map(|tile_graph| tile_graph.cheapest).min().unwrap_or(0);
        let stride = self.tiling.columns + 1;
        self.obstructed = vec![0; stride * (self.tiling.rows + 1)];
        for (tile, tile_graph) in self.tiling.tiles().zip(&self.tile_graphs) {
            let above = usize::from(tile.y) * stride + usize::from(tile.x) + 1;
            let at = above + stride;
            let before =
                self.obstructed[at - 1] + self.obstructed[above] - self.obstructed[above - 1];
            self.obstructed[at] = before + u16::from(tile_graph.plain != Some(self.cheapest));
        }
    }
}

/// A value for each tile. Each row of tiles is a parallel task.
fn for_each_tile<T: Clone + Default + Send>(
    tiling: Tiling,
    make: impl Fn(Tile) -> T + Sync,
) -> Vec<T> {
    let mut all = vec![T::default(); tiling.len()];
    throng_tasks::for_each_task(all.chunks_mut(tiling.columns).enumerate(), |(row, own)| {
        own.iter_mut()
            .zip(row * tiling.columns..)
            .for_each(|(value, index)| *value = make(tiling.tile(index)));
    });
    all
}
