//! Reads a replay.

use std::io::{Read, Seek};
use std::ops::Range;

use throng_state::{Snapshot, StateHash};

use super::frame::{FrameReader, MAGIC, MemoryUse};
use super::index::{Index, IndexBuilder};
use super::record::{Record, each_order};
use super::{Damage, ReplayError};
use crate::Player;

/// Whether these bytes start as a replay does.
pub fn is_file_form(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

/// Why a replay goes no further. All that comes before can be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Its recorder finished it.
    Whole,
    /// The file stops early, as it does after a crash or while it is being written.
    CutShort,
    /// A record is not as it was written.
    Damaged(Damage),
}

/// The orders of a tick, and the hash after it.
#[derive(Clone, Copy, Debug)]
pub struct RecordedTick<'a> {
    hash: StateHash,
    orders: &'a [u8],
}

impl<'a> RecordedTick<'a> {
    /// The sealed orders, as they were recorded.
    pub fn orders(self) -> impl Iterator<Item = (Player, &'a [u8])> {
        each_order(self.orders)
    }

    /// The hash after the tick.
    pub fn hash(self) -> StateHash {
        self.hash
    }
}

/// A state from a replay.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordedSnapshot {
    /// How many ticks were complete.
    pub tick: u64,
    /// Its hash, under the replay's rules.
    pub hash: StateHash,
    /// The state.
    pub snapshot: Snapshot,
}

/// An open replay. Its orders and hashes are in memory, and a snapshot is read when it is asked for.
///
/// It shows only what can be played: no snapshot whose hash is not the recorded one, and no tick
/// that cannot be reached from a snapshot.
#[derive(Debug)]
pub struct Replay<R> {
    frames: FrameReader<R>,
    rules_version: u32,
    index: Index,
    ending: Ending,
}

impl<R: Read + Seek> Replay<R> {
    /// Reads through the whole file once, and checks every checksum.
    ///
    /// A cut or damage is an error only if nothing before it can be played: see
    /// [`ending`](Self::ending).
    pub fn open(reader: R) -> Result<Self, ReplayError> {
        let (mut frames, rules_version) = FrameReader::open(reader)?;
        let mut builder = IndexBuilder::default();
        let ending = match scan(&mut frames, &mut builder) {
            Err(ReplayError::Damaged(damage)) => Ending::Damaged(damage),
            other => other?,
        };
        match (builder.build(), ending) {
            (Some(index), _) => Ok(Self { frames, rules_version, index, ending }),
            (None, Ending::Damaged(damage)) => Err(damage.into()),
            (None, _) => Err(ReplayError::NoSnapshot),
        }
    }

    /// Reads the last snapshot at or before a tick, or else the first.
    pub fn snapshot(&mut self, tick: u64) -> Result<RecordedSnapshot, ReplayError> {
        let tick = self.snapshot_tick(tick);
        let (entry, mut bytes) = (&self.index.snapshots[&tick], Vec::new());
        for &offset in &entry.pieces {
            self.frames.go_to(offset)?;
            let Some(Record::Piece(piece)) = self.frames.read()? else {
                return Err(Damage { offset, cause: "it has changed since it was opened" }.into());
            };
            bytes.extend_from_slice(piece);
        }
        let snapshot =
            Snapshot::from_bytes(&bytes).map_err(|error| ReplayError::Snapshot(tick, error))?;
        Ok(RecordedSnapshot { tick, hash: entry.hash, snapshot })
    }
}

impl<R> Replay<R> {
    /// The version of the game's rules that gave its hashes.
    pub fn rules_version(&self) -> u32 {
        self.rules_version
    }

    /// Whether it is whole, cut short or damaged.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    /// The tick of the first state.
    pub fn first_tick(&self) -> u64 {
        self.index.ticks.runs[0].ticks.start
    }

    /// The tick of the last state: one more than the number of the last recorded tick.
    pub fn last_tick(&self) -> u64 {
        let runs = &self.index.ticks.runs;
        runs[runs.len() - 1].ticks.end
    }

    /// The ticks between the first and the last that cannot be played. Each gap ends at a snapshot.
    pub fn gaps(&self) -> impl Iterator<Item = Range<u64>> {
        self.index.ticks.runs.windows(2).map(|pair| pair[0].ticks.end..pair[1].ticks.start)
    }

    /// How many ticks were recorded but are left out, as no snapshot leads to them.
    pub fn stranded_ticks(&self) -> u64 {
        self.index.stranded
    }

    /// The ticks of its snapshots, rising.
    pub fn snapshot_ticks(&self) -> impl Iterator<Item = u64> {
        self.index.snapshots.keys().copied()
    }

    /// Tick number `tick`, which leads on from that state.
    pub fn tick(&self, tick: u64) -> Option<RecordedTick<'_>> {
        self.index.ticks.get(tick).map(|(hash, orders)| RecordedTick { hash, orders })
    }

    /// The first state at or after a tick, or else the last.
    pub(super) fn state_from(&self, tick: u64) -> u64 {
        self.index.ticks.run_from(tick).map_or(self.last_tick(), |it| tick.max(it.ticks.start))
    }

    /// The tick of what [`snapshot`](Self::snapshot) gives.
    pub(super) fn snapshot_tick(&self, tick: u64) -> u64 {
        self.index.snapshots.range(..=tick).next_back().map_or(self.first_tick(), |(&at, _)| at)
    }
}

fn scan<R: Read + Seek>(
    frames: &mut FrameReader<R>,
    builder: &mut IndexBuilder,
) -> Result<Ending, ReplayError> {
    let mut memory = MemoryUse::default();
    loop {
        let offset = frames.offset();
        match frames.read()? {
            None => return Ok(Ending::CutShort),
            Some(Record::End) => break,
            Some(record) => {
                memory.add(&record)?;
                builder.add(offset, record).map_err(|cause| Damage { offset, cause })?;
            }
        }
    }
    let trailing = Damage { offset: frames.offset(), cause: "there are bytes after its end" };
    Ok(if frames.has_more()? { Ending::Damaged(trailing) } else { Ending::Whole })
}
