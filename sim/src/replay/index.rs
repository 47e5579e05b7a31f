//! What a reader keeps of a replay: all of its ticks, and where its snapshots are.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

use throng_state::{Snapshot, StateHash};

use super::record::Record;

#[derive(Debug)]
pub struct SnapshotEntry {
    pub hash: StateHash,
    /// The offset of each of its pieces.
    pub pieces: Vec<u64>,
}

/// Ticks with no gap between them.
#[derive(Debug)]
pub struct TickRun {
    pub ticks: Range<u64>,
    /// Where the first of them is in [`Ticks::rows`].
    row: usize,
}

#[derive(Debug, Default)]
pub struct Ticks {
    /// In rising order, with a gap after each.
    pub runs: Vec<TickRun>,
    /// The hash after each tick, and where its orders end.
    rows: Vec<(StateHash, usize)>,
    orders: Vec<u8>,
}

impl Ticks {
    /// The hash after a tick, and its orders.
    pub fn get(&self, tick: u64) -> Option<(StateHash, &[u8])> {
        let run = self.run_from(tick).filter(|it| it.ticks.contains(&tick))?;
        let row = run.row + (tick - run.ticks.start) as usize;
        let start = row.checked_sub(1).map_or(0, |before| self.rows[before].1);
        let (hash, end) = self.rows[row];
        Some((hash, &self.orders[start..end]))
    }

    /// The run of ticks that includes this state, or else the next run.
    pub fn run_from(&self, tick: u64) -> Option<&TickRun> {
        self.runs.get(self.runs.partition_point(|it| it.ticks.end < tick))
    }
}

/// Every snapshot and run of ticks in the index can be played, and each run starts at a snapshot.
#[derive(Debug)]
pub struct Index {
    pub ticks: Ticks,
    pub snapshots: BTreeMap<u64, SnapshotEntry>,
    /// How many recorded ticks no snapshot leads to.
    pub stranded: u64,
}

#[derive(Debug, Default)]
pub struct IndexBuilder {
    ticks: Ticks,
    snapshots: Vec<(u64, SnapshotEntry)>,
    /// The pieces of the snapshot to come, and the sum of their lengths.
    pieces: Vec<u64>,
    piece_bytes: usize,
}

impl IndexBuilder {
    /// Takes the next record, or says why it cannot be there.
    pub fn add(&mut self, offset: u64, record: Record<'_>) -> Result<(), &'static str> {
        let Ticks { runs, rows, orders: all_orders } = &mut self.ticks;
        match record {
            Record::Jump(tick) => {
                if runs.last().is_some_and(|last| tick <= last.ticks.end) {
                    return Err("the ticks do not rise");
                }
                runs.push(TickRun { ticks: tick..tick, row: rows.len() });
            }
            Record::Tick { hash, orders } => {
                runs.last_mut().ok_or("the first tick has no number")?.ticks.end += 1;
                all_orders.extend_from_slice(orders);
                rows.push((hash, all_orders.len()));
            }
            Record::Piece(bytes) => {
                self.piece_bytes += bytes.len();
                if self.piece_bytes > Snapshot::MAX_BYTES {
                    return Err("a snapshot is longer than 2 GiB");
                }
                self.pieces.push(offset);
            }
            Record::Snapshot { tick, hash } => {
                let pieces = mem::take(&mut self.pieces);
                self.snapshots.push((tick, SnapshotEntry { hash, pieces }));
                self.piece_bytes = 0;
            }
            Record::End => {}
        }
        Ok(())
    }

    /// Keeps what can be played; `None` if nothing can.
    pub fn build(self) -> Option<Index> {
        let Self { mut ticks, snapshots: all, .. } = self;
        // A snapshot must match the recorded hash, if there is one. Of two such snapshots of one tick, the later wins.
        let mut snapshots = BTreeMap::new();
        snapshots.extend(all.into_iter().filter(|(tick, entry)| {
            let recorded = tick.checked_sub(1).and_then(|before| ticks.get(before));
            recorded.is_none_or(|(hash, _)| hash == entry.hash)
        }));
        let &earliest = snapshots.keys().next()?;

        ticks.runs.retain_mut(|run| {
            let Some((&start, _)) = snapshots.range(run.ticks.clone()).next() else {
                return false;
            };
            run.row += (start - run.ticks.start) as usize;
            run.ticks.start = start;
            true
        });
        if ticks.runs.is_empty() {
            ticks.runs.push(TickRun { ticks: earliest..earliest, row: 0 });
        }
        snapshots.retain(|&tick, _| ticks.run_from(tick).is_some_and(|it| it.ticks.start <= tick));
        let playable: u64 = ticks.runs.iter().map(|it| it.ticks.end - it.ticks.start).sum();
        Some(Index { stranded: ticks.rows.len() as u64 - playable, ticks, snapshots })
    }
}
