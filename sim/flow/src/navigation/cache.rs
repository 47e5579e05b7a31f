//! What a navigator holds for one field: all of it can be rebuilt from the field's record.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::bytes::Packed;
use super::flow::TileFlow;
use super::goals::Goals;
use super::graph::Graph;
use super::ledger::FieldId;
use super::record::{FieldRecord, ReadyTiles};
use super::search::Search;
use super::tile::{Tile, Tiling, ones};
use crate::CostGrid;

#[derive(Debug)]
pub(super) struct FieldCache {
    pub id: FieldId,
    pub class: u8,
    /// Whether every cell where the class fits has a route, as in a shared field.
    pub reaches_all_regions: bool,
    pub search: Option<Search>,
    /// What `flows` was computed from.
    pub ready: ReadyTiles,
    /// By tile: its index in `flows`, or `u16::MAX`. Empty until a tile is ready.
    slots: Vec<u16>,
    flows: Vec<(TileFlow, u16)>,
    /// A bit for each tile that a unit has asked for since the last sync.
    requested: Vec<AtomicU64>,
}

impl FieldCache {
    pub fn new(record: &FieldRecord, tiling: Tiling) -> Self {
        Self {
            id: record.id,
            class: record.class,
            reaches_all_regions: false,
            search: None,
            ready: ReadyTiles::default(),
            slots: Vec::new(),
            flows: Vec::new(),
            requested: (0..tiling.len().div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
        }
    }

    /// Brings the cache up to date with the record. Only tiles that have new seeds or were `rebuilt` are computed.
    pub fn sync(
        &mut self,
        costs: &CostGrid,
        graph: &Graph,
        record: &FieldRecord,
        rebuilt: &BTreeSet<Tile>,
    ) {
        (self.id, self.reaches_all_regions) = (record.id, matches!(record.goals, Goals::One(_)));
        self.requested.iter_mut().for_each(|word| *word.get_mut() = 0);
        if record.progress.is_none() || !rebuilt.is_empty() {
            self.search = None;
        }
        if Arc::ptr_eq(&self.ready, &record.ready) && rebuilt.is_empty() {
            return;
        }
        let old = std::mem::replace(&mut self.ready, record.ready.clone());
        let on_map = |entry: &&(Tile, Packed)| graph.tiling.contains(entry.0);
        let is_dropped = |entry: &&(Tile, Packed)| find(&record.ready, entry.0).is_none();
        for (tile, _) in old.iter().filter(on_map).filter(is_dropped) {
            self.set_flow(graph.tiling, *tile, None);
        }
        for (tile, seeds) in record.ready.iter().filter(on_map) {
            if find(&old, *tile) != Some(seeds) || rebuilt.contains(tile) {
                let flow =
                    seeds.unpack().and_then(|it| TileFlow::new(costs, graph, *tile, &it, &mut 0));
                self.set_flow(graph.tiling, *tile, flow);
            }
        }
    }

    /// The directions of the tile with this index.
    #[inline]
    pub fn flow(&self, index: usize) -> Option<&TileFlow> {
        self.flows.get(usize::from(*self.slots.get(index)?)).map(|(flow, _)| flow)
    }

    pub fn set_flow(&mut self, tiling: Tiling, tile: Tile, flow: Option<TileFlow>) {
        let index = tiling.index(tile);
        self.slots.resize(tiling.len(), u16::MAX);
        let slot = std::mem::replace(&mut self.slots[index], u16::MAX);
        if slot != u16::MAX {
            self.flows.swap_remove(slot.into());
            if let Some(&(_, moved)) = self.flows.get(usize::from(slot)) {
                self.slots[usize::from(moved)] = slot;
            }
        }
        if let Some(flow) = flow {
            self.slots[index] = self.flows.len() as u16;
            self.flows.push((flow, index as u16));
        }
    }

    /// Marks the tile with this index. The marks are a set, so the order of threads cannot matter.
    #[inline]
    pub fn request(&self, index: usize) {
        let (word, bit) = (&self.requested[index / 64], 1 << (index % 64));
        // The bit is nearly always set already, and a read leaves the cache line shared.
        if word.load(Relaxed) & bit == 0 {
            word.fetch_or(bit, Relaxed);
        }
    }

    /// The marked tiles in order, clearing the marks.
    pub fn take_requested(&mut self, tiling: Tiling) -> impl Iterator<Item = Tile> {
        self.requested.iter_mut().enumerate().flat_map(move |(at, word)| {
            ones(std::mem::take(word.get_mut())).map(move |bit| tiling.tile(64 * at + bit))
        })
    }
}

fn find(ready: &ReadyTiles, tile: Tile) -> Option<&Packed> {
    ready.binary_search_by_key(&tile, |entry| entry.0).ok().map(|at| &ready[at].1)
}
