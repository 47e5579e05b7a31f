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
    pub(super) costs: CostGrid,
    pub(super) tiling: Tiling,
    /// By class.
    pub(super) graphs: Vec<Graph>,
    /// By slot. A field with no goals, or of a class that does not exist, has none.
    pub(super) caches: Vec<Option<FieldCache>>,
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
        let graphs = class_keys.iter().map(|&key| Graph::new(&costs, key)).collect();
        let tiling = Tiling::of(&costs);
        Self { costs, tiling, graphs, caches: Vec::new(), changes: BTreeMap::new() }
    }

    /// Sets the cost of a cell, from the next sync on. Unless this is part of a restore, also call
    /// [`Ledger::costs_changed`].
    pub fn set_cost(&mut self, cell: Cell, cost: u8) {
        if self.costs.contains(cell) && self.costs.cost(cell) != cost {
            self.costs.set(cell, cost);
            let (low, high) = self.changes.entry(Tile::of(cell)).or_insert((cell, cell));
            *low = Cell::new(low.x.min(cell.x), low.y.min(cell.y));
            *high = Cell::new(high.x.max(cell.x), high.y.max(cell.y));
        }
    }

    /// Brings the cache up to date with the costs and the ledger, computing only what differs. It forgets the marks of
    /// calls to [`way`](Self::way) that were not noted.
    pub fn sync(&mut self, ledger: &Ledger) {
        let changes: Vec<_> = std::mem::take(&mut self.changes).into_values().collect();
        let repair = |graph: &mut Graph| {
            if changes.is_empty() { BTreeSet::new() } else { graph.repair(&self.costs, &changes) }
        };
        let rebuilt: Vec<_> = self.graphs.iter_mut().map(repair).collect();
        self.caches.resize_with(ledger.records.len(), || None);
        for (cache, record) in self.caches.iter_mut().zip(&ledger.records) {
            let record = record
                .as_ref()
                .filter(|it| it.goals != Goals::None && usize::from(it.class) < self.graphs.len());
            cache.take_if(|cache| record.is_none_or(|record| record.class != cache.class));
            if let Some(record) = record {
                let class = usize::from(record.class);
                let cache = cache.get_or_insert_with(|| FieldCache::new(record, self.tiling));
                cache.sync(&self.costs, &self.graphs[class], record, &rebuilt[class]);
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
