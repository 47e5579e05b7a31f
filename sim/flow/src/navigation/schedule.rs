//! Shares a tick's budget among the fields.
//!
//! Up to half goes round-robin in small slices, which is all that a marching army needs for its next tile. The rest
//! goes to one field at a time, as finishing searches one by one halves the mean wait.

use super::bytes::{Code, code_fields};
use super::flow::TileFlow;
use super::goals::Goals;
use super::ledger::Ledger;
use super::navigator::Navigator;
use super::record::FieldRecord;
use super::search::Search;
use super::seeds::Seeds;
use super::tile::Tile;
use super::work;

/// A slice is this fraction of the budget.
const SLICES: u32 = 64;
/// The most steps that the searches kept for later may have taken in all, which bounds their memory.
const MAX_KEPT_STEPS: u64 = 1 << 22;
/// What a search's table of tiles counts for against that limit.
const STEPS_PER_TABLE: u64 = 1 << 12;

/// Which fields get work next.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Turns {
    /// The slot that gets the next slice.
    short: u32,
    /// The slot that gets the rest of the budget.
    long: u32,
    /// If that slot is part way through a search: how often new costs have made it start again.
    restarts: Option<u8>,
}

code_fields!(Turns { short, long, restarts });

impl Turns {
    pub fn is_in_search(&self) -> bool {
        self.restarts.is_some()
    }
    pub fn interrupt(&mut self) {
        self.restarts = self.restarts.map(|restarts| restarts.saturating_add(1));
    }
}

/// Why a field's turn ended.
#[derive(PartialEq)]
enum Pause {
    BetweenTiles,
    InSearch,
}

impl Navigator {
    /// Syncs, then spends about `budget` on the tiles that units have asked for. Returns the work
    /// done. Call it once a tick, before the first [`way`](Self::way).
    ///
    /// A search that new costs keep restarting is finished in one call, over the budget, or it might never finish.
    pub fn update(&mut self, ledger: &mut Ledger, budget: u32) -> u32 {
        self.update_evenly(ledger, budget, u32::MAX)
    }

    /// The same, but tiles of moving fields that are only one change behind get no work past `pace`. Their old
    /// directions are still usable, so their renewal can be spread over more ticks.
    pub fn update_evenly(&mut self, ledger: &mut Ledger, budget: u32, pace: u32) -> u32 {
        self.sync(ledger);
        let (slots, mut work) = (ledger.records.len() as u32, 0_u32);
        if slots == 0 || budget == 0 {
            return 0;
        }
        let Ledger { records, turns, .. } = ledger;
        turns.long %= slots;
        for _ in 0..slots {
            if work >= budget / 2 {
                break;
            }
            turns.short = (turns.short % slots + 1) % slots;
            if turns.short != turns.long
                && let Some(record) = &mut records[turns.short as usize]
            {
                take_next_goals(record);
                let limit = work + budget / SLICES;
                self.serve(record, &mut work, limit, pace, false);
            }
        }
        let limit = budget.max(work.saturating_add(budget / 4 + 1));
        for _ in 0..slots {
            if let Some(record) = &mut records[turns.long as usize] {
                if turns.restarts.is_none() {
                    take_next_goals(record);
                }
                let must_finish = turns.restarts.is_some_and(|restarts| restarts > 1);
                if self.serve(record, &mut work, limit, pace, must_finish) == Pause::InSearch {
                    turns.restarts.get_or_insert(0);
                    break;
                }
            }
            (turns.long, turns.restarts) = ((turns.long + 1) % slots, None);
            if work >= limit {
                break;
            }
        }
        forget_searches(ledger);
        work
    }

    /// Computes a field's due tiles until `work` reaches `limit`. With `must_finish`, searching
    /// does not count toward the limit.
    fn serve(
        &mut self,
        record: &mut FieldRecord,
        work: &mut u32,
        mut limit: u32,
        pace: u32,
        must_finish: bool,
    ) -> Pause {
        let due = record.due();
        let Some(cache) = self.caches[record.id.slot()].as_mut().filter(|_| !due.is_empty()) else {
            return Pause::BetweenTiles;
        };
        let class = usize::from(record.class);
        let (costs, graph) = (&self.layers[self.layer_of[class]].costs, &self.graphs[class]);
        let aim = bounds(due.iter().map(|&at| record.requests[at].tile));
        let (mut search, mut pause) = (None, Pause::BetweenTiles);
        for at in due {
            let tile = record.requests[at].tile;
            if !self.tiling.contains(tile) {
                continue;
            }
            let can_wait = pace < limit && !must_finish && record.is_nearly_fresh(at);
            if can_wait && *work >= pace {
                break;
            }
            let before = *work;
            let search_limit = match (must_finish, can_wait) {
                (true, _) => u32::MAX,
                (false, true) => pace,
                (false, false) => limit,
            };
            let seeds = match record.goals {
                Goals::One(goal) if graph.has_line_of_sight(tile, goal) => {
                    Some(Seeds::LineOfSight(goal))
                }
                _ => search
                    .get_or_insert_with(|| match &record.progress {
                        Some(to) => {
                            Search::resume(cache.search.take(), costs, graph, &record.goals, to)
                        }
                        None => Search::new(graph, &record.goals, aim, work),
                    })
                    .seeds(costs, graph, tile, work, search_limit),
            };
            let Some(seeds) = seeds else {
                // A search that can wait must not hold up the other fields.
                pause = if can_wait { Pause::BetweenTiles } else { Pause::InSearch };
                break;
            };
            if must_finish {
                limit = limit.saturating_add(*work - before);
            }
            record.requests[at].version = record.version;
            *work = work.saturating_add(2 * work::QUEUE);
            if record.set_seeds(tile, &seeds.pack()) {
                cache.set_flow(self.tiling, tile, TileFlow::new(costs, graph, tile, &seeds, work));
            }
            if *work >= limit {
                break;
            }
        }
        cache.ready = record.ready.clone();
        if let Some(search) = search {
            record.progress = Some(search.progress.clone());
            cache.search = Some(search);
        }
        pause
    }
}

fn take_next_goals(record: &mut FieldRecord) {
    if let Some(goals) = record.next_goals.take() {
        record.goals = goals;
        record.outdate();
    }
}

/// Limits the memory of stored searches. It first drops those whose next long turn is furthest away.
fn forget_searches(ledger: &mut Ledger) {
    let (later, sooner) = ledger.records.split_at_mut(ledger.turns.long as usize);
    let mut kept = 0;
    for record in sooner.iter_mut().chain(later).flatten() {
        if kept > MAX_KEPT_STEPS {
            record.progress = None;
        }
        kept += record.progress.as_ref().map_or(0, |it| u64::from(it.steps) + STEPS_PER_TABLE);
    }
}

/// The corners of the rectangle around some tiles.
fn bounds(tiles: impl Iterator<Item = Tile>) -> (Tile, Tile) {
    tiles.fold((Tile { x: u8::MAX, y: u8::MAX }, Tile { x: 0, y: 0 }), |(low, high), tile| {
        let low = Tile { x: low.x.min(tile.x), y: low.y.min(tile.y) };
        (low, Tile { x: high.x.max(tile.x), y: high.y.max(tile.y) })
    })
}
