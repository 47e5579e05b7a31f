//! What a navigator holds for one field: all of it can be rebuilt from the field's record.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::bytes::Packed;
use super::flow::Flow;
use super::goals::Goals;
use super::graph::Graph;
use super::ledger::FieldId;
use super::record::{Ready, Record};
use super::search::Search;
use super::tile::{Tile, Tiling, ones};
use crate::CostGrid;

#[derive(Debug)]
pub(super) struct Cache {
    pub id: FieldId,
    pub class: u8,
    /// Whether every cell where the class fits has a route, as in a shared field.
    pub leads_everyone: bool,
    pub search: Option<Search>,
    /// What `flows` was computed from.
    pub ready: Ready,
    /// By tile: its place in `flows`, or a place past the end. Empty until a tile is ready.
    places: Vec<u16>,
    flows: Vec<(Flow, u16)>,
    /// A bit for each tile that a unit has asked for since the last sync.
    asked: Vec<AtomicU64>,
}

impl Cache {
    pub fn new(record: &Record, tiling: Tiling) -> Self {
        Self {
            id: record.id,
            class: record.class,
            leads_everyone: false,
            search: None,
            ready: Ready::default(),
            places: Vec::new(),
            flows: Vec::new(),
            asked: (0..tiling.len().div_ceil(64)).map(|_| AtomicU64::new(0)).collect(),
        }
    }

    /// Matches the record, computing only the tiles whose seeds differ or whose ground is `rebuilt`.
    pub fn sync(
        &mut self,
        costs: &CostGrid,
        graph: &Graph,
        record: &Record,
        rebuilt: &BTreeSet<Tile>,
    ) {
        (self.id, self.leads_everyone) = (record.id, matches!(record.goals, Goals::One(_)));
        self.asked.iter_mut().for_each(|word| *word.get_mut() = 0);
        if record.progress.is_none() || !rebuilt.is_empty() {
            self.search = None;
        }
        if Arc::ptr_eq(&self.ready, &record.ready) && rebuilt.is_empty() {
            return;
        }
        let old = std::mem::replace(&mut self.ready, record.ready.clone());
        let on_map = |entry: &&(Tile, Packed)| graph.tiling.contains(entry.0);
        for (tile, _) in old.iter().filter(on_map).filter(|it| find(&record.ready, it.0).is_none())
        {
            self.set_flow(graph.tiling, *tile, None);
        }
        for (tile, seeds) in record.ready.iter().filter(on_map) {
            if find(&old, *tile) != Some(seeds) || rebuilt.contains(tile) {
                let flow =
                    seeds.unpack().and_then(|it| Flow::new(costs, graph, *tile, &it, &mut 0));
                self.set_flow(graph.tiling, *tile, flow);
            }
        }
    }

    /// The directions of the tile with this index.
    #[inline]
    pub fn flow(&self, index: usize) -> Option<&Flow> {
        self.flows.get(usize::from(*self.places.get(index)?)).map(|(flow, _)| flow)
    }

    pub fn set_flow(&mut self, tiling: Tiling, tile: Tile, flow: Option<Flow>) {
        let index = tiling.index(tile);
        self.places.resize(tiling.len(), u16::MAX);
        let place = std::mem::replace(&mut self.places[index], u16::MAX);
        if place != u16::MAX {
            self.flows.swap_remove(place.into());
            if let Some(&(_, moved)) = self.flows.get(usize::from(place)) {
                self.places[usize::from(moved)] = place;
            }
        }
        if let Some(flow) = flow {
            self.places[index] = self.flows.len() as u16;
            self.flows.push((flow, index as u16));
        }
    }

    /// Marks the tile with this index. The marks are a set, so the order of threads cannot matter.
    #[inline]
    pub fn ask_for(&self, index: usize) {
        let (word, bit) = (&self.asked[index / 64], 1 << (index % 64));
        // Nearly every call finds the mark made, and a read leaves the cache line shared.
        if word.load(Relaxed) & bit == 0 {
            word.fetch_or(bit, Relaxed);
        }
    }

    /// The marked tiles in order, clearing the marks.
    pub fn take_asked(&mut self, tiling: Tiling) -> impl Iterator<Item = Tile> {
        self.asked.iter_mut().enumerate().flat_map(move |(at, word)| {
            ones(std::mem::take(word.get_mut())).map(move |bit| tiling.tile(64 * at + bit))
        })
    }
}

fn find(ready: &Ready, tile: Tile) -> Option<&Packed> {
    ready.binary_search_by_key(&tile, |entry| entry.0).ok().map(|at| &ready[at].1)
}
