//! The snapshots that are on their way to guests.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use crate::rate_limit::RateLimit;
use crate::session::Shared;
use crate::wire::{PAYLOAD, ToGuest};
use crate::{Ending, Game, GameError, State, Transport};

/// The most bytes in a packed snapshot.
pub const MAX_BYTES: usize = 1 << 30;

#[derive(Debug)]
struct OutgoingSnapshot {
    serial: u32,
    tick: u64,
    contents: Contents,
}

#[derive(Debug)]
enum Contents {
    Packing(Receiver<Result<Vec<u8>, GameError>>),
    Packed { bytes: Arc<Vec<u8>>, directions: Option<Vec<u8>> },
}

#[derive(Debug)]
pub struct Snapshots {
    all: Vec<OutgoingSnapshot>,
    serial: u32,
    /// Limits how often the tick's thread copies its state, however many guests ask.
    captures: RateLimit,
}

impl Snapshots {
    pub fn new() -> Self {
        Self { all: Vec::new(), serial: 0, captures: RateLimit::new(Duration::from_secs(1), 2) }
    }

    /// The id of a snapshot of the current state, unless it is too soon for another.
    pub fn current<G: Game>(
        &mut self,
        tick: u64,
        shared: &mut Shared<G>,
    ) -> Result<Option<u32>, Ending> {
        if let Some(snapshot) = self.all.iter().find(|it| it.tick == tick) {
            return Ok(Some(snapshot.serial));
        }
        let is_busy = self.all.iter().any(|it| matches!(it.contents, Contents::Packing(_)));
        if is_busy || !self.captures.take(shared.now) {
            return Ok(None);
        }
        let state = shared.game.capture().map_err(failed)?;
        let contents = Contents::Packing(shared.settings.start(move || state.pack()));
        self.serial = self.serial.wrapping_add(1);
        self.all.push(OutgoingSnapshot { serial: self.serial, tick, contents });
        Ok(Some(self.serial))
    }

    /// Publishes the snapshots that have been packed, and drops old ones that no guest wants.
    pub fn update(
        &mut self,
        tick: u64,
        transport: &mut dyn Transport,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Result<(), Ending> {
        self.all.retain(|it| {
            it.tick == tick || is_wanted(it.serial) || matches!(it.contents, Contents::Packing(_))
        });
        for snapshot in &mut self.all {
            let Contents::Packing(packing) = &snapshot.contents else { continue };
            let bytes = match packing.try_recv() {
                Ok(packed) => Arc::new(packed.map_err(failed)?),
                Err(TryRecvError::Empty) => continue,
                Err(TryRecvError::Disconnected) => return Err(failed("its thread failed".into())),
            };
            if bytes.len() > MAX_BYTES {
                return Err(failed("it is past the limit of 1 GiB".into()));
            }
            snapshot.contents = Contents::Packed { directions: transport.publish(&bytes), bytes };
        }
        Ok(())
    }

    /// The message that says where a snapshot is, once it is packed.
    pub fn announcement(&self, snapshot: u32) -> Option<ToGuest> {
        let Contents::Packed { bytes, directions } = self.find(snapshot)? else { return None };
        let length = bytes.len() as u32;
        Some(ToGuest::Packed { snapshot, length, directions: directions.clone() })
    }

    pub fn piece(&self, snapshot: u32, index: u32) -> Option<&[u8]> {
        let Contents::Packed { bytes, .. } = self.find(snapshot)? else { return None };
        bytes.chunks(PAYLOAD).nth(index as usize)
    }

    fn find(&self, snapshot: u32) -> Option<&Contents> {
        self.all.iter().find(|it| it.serial == snapshot).map(|it| &it.contents)
    }
}

fn failed(cause: GameError) -> Ending {
    Ending::failed("the host cannot take a snapshot", cause)
}
