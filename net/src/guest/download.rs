//! Gets a packed snapshot from the host: by the transport's faster way, or else in pieces.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use crate::wire::PAYLOAD;

/// The pieces that may be on their way at once: more with each that comes, and fewer after a loss.
const WINDOW: (usize, usize) = (32, 256);
const PER_REQUEST: usize = 64;
const SPACING: Duration = Duration::from_millis(4);

#[derive(Debug)]
pub enum Download {
    Fetching { fetch: Receiver<Vec<u8>>, length: usize },
    Piecing(Pieces),
    Done { bytes: Vec<u8>, was_fetched: bool },
}

#[derive(Debug, Default)]
pub struct Pieces {
    length: usize,
    /// It grows as pieces are asked for, so a false length takes no memory.
    bytes: Vec<u8>,
    /// When each piece that has not come was last asked for.
    asked: BTreeMap<u32, Duration>,
    asked_at: Duration,
    window: usize,
}

impl Download {
    pub fn new(fetch: Option<Receiver<Vec<u8>>>, length: usize) -> Self {
        match fetch {
            Some(fetch) => Self::Fetching { fetch, length },
            None => Self::Piecing(Pieces { length, window: WINDOW.0, ..Pieces::default() }),
        }
    }

    /// Moves on, and says which pieces to ask for now. One is lost if it takes longer than `patience`.
    pub fn advance(&mut self, now: Duration, patience: Duration) -> Vec<u32> {
        match self {
            Self::Fetching { fetch, length } => match fetch.try_recv() {
                Ok(bytes) => *self = Self::Done { bytes, was_fetched: true },
                Err(TryRecvError::Disconnected) => *self = Self::new(None, *length),
                Err(TryRecvError::Empty) => {}
            },
            Self::Piecing(it) if it.bytes.len() == it.length && it.asked.is_empty() => {
                *self = Self::Done { bytes: std::mem::take(&mut it.bytes), was_fetched: false };
            }
            Self::Piecing(it) if now >= it.asked_at + SPACING => return it.ask(now, patience),
            _ => {}
        }
        Vec::new()
    }

    pub fn take(&mut self, index: u32, piece: &[u8]) {
        let Self::Piecing(pieces) = self else { return };
        let place = pieces.bytes.chunks_mut(PAYLOAD).nth(index as usize);
        if let Some(place) = place.filter(|place| place.len() == piece.len())
            && pieces.asked.remove(&index).is_some()
        {
            place.copy_from_slice(piece);
            pieces.window = (pieces.window + 1).min(WINDOW.1);
        }
    }
}

impl Pieces {
    fn ask(&mut self, now: Duration, patience: Duration) -> Vec<u32> {
        let lost = self.asked.iter().filter(|&(_, &then)| now - then > patience);
        let mut wanted: Vec<u32> = lost.map(|(&index, _)| index).take(PER_REQUEST).collect();
        if !wanted.is_empty() {
            self.window = (self.window / 2).max(WINDOW.0);
        }
        let room = self.window.saturating_sub(self.asked.len()).min(PER_REQUEST - wanted.len());
        let first = self.bytes.len().div_ceil(PAYLOAD);
        self.bytes.resize(self.length.min((first + room) * PAYLOAD), 0);
        wanted.extend(first as u32..self.bytes.len().div_ceil(PAYLOAD) as u32);
        self.asked.extend(wanted.iter().map(|&index| (index, now)));
        self.asked_at = now;
        wanted
    }
}
