//! The part of navigation that is a cache.

use std::collections::{BTreeMap, BTreeSet};

use super::cache::FieldCache;
use super::clearance;
use super::goals::Goals;
use super::graph::Graph;
use super::ledger::Ledger;
use super::tile::{Tile, Tiling};
use crate::{Cell, CostGrid};

/// Computes and holds the directions that a [`Ledger`] says are ready.
///
/// It is a pure cache. Navigators with the same costs and classes, synced to equal ledgers, give
/// the same bits from then on, whatever they held before.
#[derive(Debug)]
pub struct Navigator {
    /// All of one size.
    pub(super) layers: Vec<Layer>,
    /// The last column and row.
    pub(super) last: Cell,
    pub(super) tiling: Tiling,
    /// By class.
    pub(super) graphs: Vec<Graph>,
    /// By class: the number of its layer.
    pub(super) layer_of: Vec<usize>,
    /// By slot. A field with no goals, or of a class that does not exist, has none.
    pub(super) caches: Vec<Option<FieldCache>>,
}

/// The costs that some of the classes share.
#[derive(Debug)]
pub(super) struct Layer {
    pub costs: CostGrid,
    /// By tile: the bounds of the cells whose costs have changed since the last sync.
    changes: BTreeMap<Tile, (Cell, Cell)>,
}

impl Navigator {
    /// A budget for [`update`](Self::update) that takes a few milliseconds to spend.
    pub const DEFAULT_BUDGET: u32 = 2_800_000;

    /// The key of the class for a radius in cells. Radii with equal keys fit in the same cells, and
    /// every radius up to 0.5 has key 0.
    pub fn class_key(radius: f32) -> u32 {
        clearance::key(radius)
    }

    /// Builds the coarse graph of each class. A class is known by its position in `class_keys`.
    pub fn new(costs: CostGrid, class_keys: &[u32]) -> Self {
        Self::with_layers(vec![costs], &Vec::from_iter(class_keys.iter().map(|&key| (0, key))))
    }

    /// The same for classes that cross the ground at different costs. Each class is the number of its *layer* of costs,
    /// and its key.
    ///
    /// # Panics
    /// Unless there is a layer, all are of one size, and each class names one of them.
    pub fn with_layers(layers: Vec<CostGrid>, classes: &[(usize, u32)]) -> Self {
        let size = |costs: &CostGrid| (costs.width(), costs.height());
        assert!(layers.iter().all(|it| size(it) == size(&layers[0])), "layers of unequal size");
        Self {
            last: Cell::new(layers[0].width() - 1, layers[0].height() - 1),
            tiling: Tiling::of(&layers[0]),
            graphs: classes.iter().map(|&(layer, key)| Graph::new(&layers[layer], key)).collect(),
            layer_of: classes.iter().map(|&(layer, _)| layer).collect(),
            layers: layers
                .into_iter()
                .map(|costs| Layer { costs, changes: BTreeMap::new() })
                .collect(),
            caches: Vec::new(),
        }
    }

    /// Sets the cost of a cell in every layer, from the next sync on. Unless this is part of a restore, also call
    /// [`Ledger::costs_changed`].
    pub fn set_cost(&mut self, cell: Cell, cost: u8) {
        (0..self.layers.len()).for_each(|layer| self.set_cost_in(layer, cell, cost));
    }

    /// The same for one layer. A layer or a cell that does not exist is ignored.
    pub fn set_cost_in(&mut self, layer: usize, cell: Cell, cost: u8) {
        let Some(Layer { costs, changes }) = self.layers.get_mut(layer) else { return };
        if costs.contains(cell) && costs.cost(cell) != cost {
            costs.set(cell, cost);
            let (low, high) = changes.entry(Tile::of(cell)).or_insert((cell, cell));
            *low = Cell::new(low.x.min(cell.x), low.y.min(cell.y));
            *high = Cell::new(high.x.max(cell.x), high.y.max(cell.y));
        }
    }

    /// Brings the cache up to date with the costs and the ledger, computing only what differs. It forgets the marks of
    /// calls to [`way`](Self::way) that were not noted.
    pub fn sync(&mut self, ledger: &Ledger) {
        let take =
            |layer: &mut Layer| Vec::from_iter(std::mem::take(&mut layer.changes).into_values());
        let changes = Vec::from_iter(self.layers.iter_mut().map(take));
        let repair = |(graph, &layer): (&mut Graph, &usize)| match &changes[layer][..] {
            [] => BTreeSet::new(),
            changes => graph.repair(&self.layers[layer].costs, changes),
        };
        let rebuilt: Vec<_> = self.graphs.iter_mut().zip(&self.layer_of).map(repair).collect();
        self.caches.resize_with(ledger.records.len(), || None);
        for (cache, record) in self.caches.iter_mut().zip(&ledger.records) {
            let record = record
                .as_ref()
                .filter(|it| it.goals != Goals::None && usize::from(it.class) < self.graphs.len());
            cache.take_if(|cache| record.is_none_or(|record| record.class != cache.class));
            if let Some(record) = record {
                let class = usize::from(record.class);
                let cache = cache.get_or_insert_with(|| FieldCache::new(record, self.tiling));
                cache.sync(
                    &self.layers[self.layer_of[class]].costs,
                    &self.graphs[class],
                    record,
                    &rebuilt[class],
                );
            }
        }
    }

    /// Records in the ledger which tiles [`way`](Self::way) used, and drops tiles that have long been idle. Call it
    /// once a tick, after the last `way`.
    pub fn note_use(&mut self, ledger: &mut Ledger) {
        for (cache, record) in self.caches.iter_mut().zip(&mut ledger.records) {
            if let (Some(cache), Some(record)) = (cache, record)
                && cache.id == record.id
            {
                record.note_use(cache.take_requested(self.tiling));
            }
        }
    }

    /// Where the field from [`Ledger::open`] leads a unit at `from`, by the costs at the last sync.
    /// `None` if the class has no room at `from` or close by.
    pub fn nearest_reachable(&self, class: u8, from: Cell, goal: Cell) -> Option<Cell> {
        self.graphs.get(usize::from(class))?.nearest_reachable(from, goal)
    }
}
