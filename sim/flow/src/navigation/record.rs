//! What the ledger holds for one field.

use std::sync::Arc;

use super::bytes::{Code, Packed, code_fields};
use super::goals::Goals;
use super::ledger::FieldId;
use super::search::Progress;
use super::tile::Tile;

/// A tile is in use for this many ticks after a unit asks for it, as a unit may not ask in every tick.
const IN_USE_TICKS: u8 = 8;
/// A tile is dropped after this many ticks in which no unit asks for it.
const KEEP_TICKS: u8 = 150;

/// The packed seeds of each ready tile, in tile order. A navigator that holds the same `Arc` is up to date.
pub(super) type ReadyTiles = Arc<Vec<(Tile, Packed)>>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct FieldRecord {
    pub id: FieldId,
    pub class: u8,
    pub goals: Goals,
    /// New goals wait here for the field's next turn, so that they do not interrupt a search.
    pub next_goals: Option<Goals>,
    pub progress: Option<Progress>,
    /// Counts changes of goals and costs, from 1.
    pub version: u32,
    /// The tiles that units have asked for, in order.
    pub requests: Vec<Request>,
    pub ready: ReadyTiles,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Request {
    pub tile: Tile,
    /// The ticks since a unit last asked.
    pub idle: u8,
    /// The version that the tile was computed for, or 0.
    pub version: u32,
}

code_fields!(FieldRecord { id, class, goals, next_goals, progress, version, requests, ready });
code_fields!(Request { tile, idle, version });

impl Code for ReadyTiles {
    fn put(&self, output: &mut Vec<u8>) {
        Vec::put(self, output);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Vec::take(input).map(Self::new)
    }
}

impl Request {
    pub fn is_in_use(&self) -> bool {
        self.idle < IN_USE_TICKS
    }
}

impl FieldRecord {
    pub fn new(id: FieldId, class: u8, goals: Goals) -> Self {
        let (requests, ready) = (Vec::new(), ReadyTiles::default());
        Self { id, class, goals, next_goals: None, progress: None, version: 1, requests, ready }
    }

    /// Whether the lists are in the order that everything else relies on.
    pub fn is_sorted(&self) -> bool {
        self.requests.is_sorted_by(|a, b| a.tile < b.tile)
            && self.ready.is_sorted_by(|a, b| a.0 < b.0)
    }

    /// Makes every tile stale. Stale tiles are still used until they are computed again.
    pub fn outdate(&mut self) {
        self.version = self.version.wrapping_add(1).max(1);
        self.progress = None;
    }

    /// The indices of the requests to serve: first the tiles with no directions, then the stalest.
    pub fn due(&self) -> Vec<usize> {
        let is_due = |request: &Request| request.is_in_use() && request.version != self.version;
        let mut due: Vec<usize> =
            (0..self.requests.len()).filter(|&at| is_due(&self.requests[at])).collect();
        due.sort_by_key(|&at| self.requests[at].version);
        due
    }

    /// Whether this is a moving field, and the request at this index is exactly one version behind.
    pub fn is_nearly_fresh(&self, at: usize) -> bool {
        let version = self.requests[at].version;
        self.goals.only().is_none() && version != 0 && version.wrapping_add(1) == self.version
    }

    /// Whether a tile in use has directions that are more than one version old.
    pub fn is_behind(&self) -> bool {
        let is_old = |it: &Request| it.version != 0 && self.version.wrapping_sub(it.version) > 1;
        self.requests.iter().any(|it| it.is_in_use() && is_old(it))
    }

    /// Records a tile's seeds. Returns whether they differ from those that it had.
    pub fn set_seeds(&mut self, tile: Tile, seeds: &Packed) -> bool {
        match self.ready.binary_search_by_key(&tile, |it| it.0) {
            Ok(at) if self.ready[at].1 == *seeds => return false,
            Ok(at) => Arc::make_mut(&mut self.ready)[at].1 = seeds.clone(),
            Err(at) => Arc::make_mut(&mut self.ready).insert(at, (tile, seeds.clone())),
        }
        true
    }

    /// Ends a tick in which units asked for these tiles, given in order.
    pub fn note_use(&mut self, asked: impl Iterator<Item = Tile>) {
        self.requests.iter_mut().for_each(|request| request.idle = request.idle.saturating_add(1));
        let (known, mut at) = (self.requests.len(), 0);
        for tile in asked {
            at += self.requests[at..known].iter().take_while(|request| request.tile < tile).count();
            match self.requests[..known].get_mut(at).filter(|request| request.tile == tile) {
                Some(request) => request.idle = 0,
                None => self.requests.push(Request { tile, idle: 0, version: 0 }),
            }
        }
        if self.requests.len() > known {
            self.requests.sort_by_key(|request| request.tile);
        }
        self.drop_tiles(|request| request.idle > KEEP_TICKS);
    }

    pub fn drop_tiles(&mut self, is_dropped: impl Fn(&Request) -> bool) {
        let before = self.requests.len();
        self.requests.retain(|request| !is_dropped(request));
        if self.requests.len() < before {
            let is_kept =
                |tile: &Tile| self.requests.binary_search_by_key(tile, |it| it.tile).is_ok();
            Arc::make_mut(&mut self.ready).retain(|(tile, _)| is_kept(tile));
        }
    }
}
