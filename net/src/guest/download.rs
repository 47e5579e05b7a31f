//! Downloads a packed snapshot: by the transport's own fetch if it has one, or else as pieces in datagrams.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use crate::wire::PAYLOAD;

/// Bounds on the pieces in flight. The window grows with each piece that arrives, and halves after a loss.
const MIN_WINDOW: usize = 32;
const MAX_WINDOW: usize = 256;
const PER_REQUEST: usize = 64;
const SPACING: Duration = Duration::from_millis(4);

#[derive(Debug)]
pub enum Download {
    Fetching { fetch: Receiver<Vec<u8>>, length: usize },
    InPieces(Pieces),
    Done { bytes: Vec<u8>, was_fetched: bool },
}

#[derive(Debug, Default)]
pub struct Pieces {
    length: usize,
    /// The buffer grows as pieces are requested, so a false length takes no memory.
    bytes: Vec<u8>,
    /// When each missing piece was last requested.
    requested: BTreeMap<u32, Duration>,
    requested_at: Duration,
    window: usize,
}

impl Download {
    pub fn new(fetch: Option<Receiver<Vec<u8>>>, length: usize) -> Self {
        match fetch {
            Some(fetch) => Self::Fetching { fetch, length },
            None => Self::InPieces(Pieces { length, window: MIN_WINDOW, ..Pieces::default() }),
        }
    }

    /// Advances the download, and returns the pieces to request now. A piece counts as lost after `timeout`.
    pub fn advance(&mut self, now: Duration, timeout: Duration) -> Vec<u32> {
        match self {
            Self::Fetching { fetch, length } => match fetch.try_recv() {
                Ok(bytes) => *self = Self::Done { bytes, was_fetched: true },
                Err(TryRecvError::Disconnected) => *self = Self::new(None, *length),
                Err(TryRecvError::Empty) => {}
            },
            Self::InPieces(it) if it.bytes.len() == it.length && it.requested.is_empty() => {
                *self = Self::Done { bytes: std::mem::take(&mut it.bytes), was_fetched: false };
            }
            Self::InPieces(it) if now >= it.requested_at + SPACING => {
                return it.request(now, timeout);
            }
            _ => {}
        }
        Vec::new()
    }

    pub fn take(&mut self, index: u32, piece: &[u8]) {
        let Self::InPieces(pieces) = self else { return };
        let place = pieces.bytes.chunks_mut(PAYLOAD).nth(index as usize);
        if let Some(place) = place.filter(|place| place.len() == piece.len())
            && pieces.requested.remove(&index).is_some()
        {
            place.copy_from_slice(piece);
            pieces.window = (pieces.window + 1).min(MAX_WINDOW);
        }
    }
}

impl Pieces {
    fn request(&mut self, now: Duration, timeout: Duration) -> Vec<u32> {
        let lost = self.requested.iter().filter(|&(_, &then)| now - then > timeout);
        let mut wanted: Vec<u32> = lost.map(|(&index, _)| index).take(PER_REQUEST).collect();
        if !wanted.is_empty() {
            self.window = (self.window / 2).max(MIN_WINDOW);
        }
        let room = self.window.saturating_sub(self.requested.len()).min(PER_REQUEST - wanted.len());
        let first = self.bytes.len().div_ceil(PAYLOAD);
        self.bytes.resize(self.length.min((first + room) * PAYLOAD), 0);
        wanted.extend(first as u32..self.bytes.len().div_ceil(PAYLOAD) as u32);
        self.requested.extend(wanted.iter().map(|&index| (index, now)));
        self.requested_at = now;
        wanted
    }
}
