//! Which patches of the graph can reach which.

use super::graph::Graph;
use super::tile::{CellSet, Tile};

/// The patches of every tile, grouped into regions.
///
/// A pocket is a part of a tile with no way out of it. It has no nodes, and is in no region.
#[derive(Debug, Default)]
pub(super) struct Connectivity {
    /// By tile: where its patches start in `regions`.
    first_patch: Vec<u32>,
    regions: Vec<u32>,
    /// By region: its tiles. A tile is there once for each of its patches.
    tiles: Vec<Vec<Tile>>,
}

impl Connectivity {
    pub fn new(graph: &Graph) -> Self {
        const UNSEEN: u32 = u32::MAX;
        let mut found = Self::default();
        for tile in graph.tiling.tiles() {
            found.first_patch.push(found.regions.len() as u32);
            found.regions.extend(graph.tile_graph(tile).patches.iter().map(|_| UNSEEN));
        }
        let mut frontier = Vec::new();
        for start in graph.tiling.tiles() {
            for patch in 0..graph.tile_graph(start).patches.len() as u8 {
                let (region, mut tiles) = (found.tiles.len() as u32, Vec::new());
                let mut claim = |tile: Tile, patch: u8, frontier: &mut Vec<(Tile, u8)>| {
                    let at = found.first_patch[graph.tiling.index(tile)] + u32::from(patch);
                    if found.regions[at as usize] == UNSEEN {
                        found.regions[at as usize] = region;
                        tiles.push(tile);
                        frontier.push((tile, patch));
                    }
                };
                claim(start, patch, &mut frontier);
                while let Some((tile, patch)) = frontier.pop() {
                    let patch_of = &graph.tile_graph(tile).patch_of;
                    for node in (0..patch_of.len()).filter(|&node| patch_of[node] == patch) {
                        let (next, twin) = graph.twin(tile, node);
                        claim(next, graph.tile_graph(next).patch_of[twin], &mut frontier);
                    }
                }
                found.tiles.extend((!tiles.is_empty()).then_some(tiles));
            }
        }
        found
    }

    pub fn tiles_of(&self, region: u32) -> &[Tile] {
        &self.tiles[region as usize]
    }
}

impl Graph {
    /// The region and the cells of each patch of a tile.
    pub fn patches(&self, tile: Tile) -> impl Iterator<Item = (u32, &CellSet)> {
        let first = self.connectivity.first_patch[self.tiling.index(tile)] as usize;
        self.connectivity.regions[first..].iter().copied().zip(&self.tile_graph(tile).patches)
    }

    pub fn region_of_node(&self, tile: Tile, node: usize) -> u32 {
        let first = self.connectivity.first_patch[self.tiling.index(tile)] as usize;
        self.connectivity.regions[first + usize::from(self.tile_graph(tile).patch_of[node])]
    }

    pub fn pockets(&self, tile: Tile) -> impl Iterator<Item = CellSet> {
        let patches = self.tile_graph(tile).patches.iter();
        let mut left = patches.fold(self.clearance(tile).fits, |left, patch| left.without(patch));
        std::iter::from_fn(move || {
            let pocket = left.flood_fill(left.cells().next()?);
            left = left.without(&pocket);
            Some(pocket)
        })
    }
}
