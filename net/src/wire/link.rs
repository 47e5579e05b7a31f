//! Messages that arrive once and in order, over datagrams that may not.
//!
//! Each direction is a stream of bytes. A segment repeats the last bytes that are not yet
//! acknowledged, so a lost turn comes with the next one and not a round trip later.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::round_trip::RoundTrip;
use super::{PAYLOAD, Segment};

/// The most bytes on their way at once.
const WINDOW: u64 = 32 << 10;
const REPEATED: u64 = 96;
const MAX_MESSAGE: usize = 512 << 10;
/// The most out-of-order segments that are kept.
const MAX_EARLY: usize = 64;
/// A segment goes out at least this often, with any messages that were not urgent.
const HEARTBEAT: Duration = Duration::from_millis(100);
/// Messages that come faster than this share a segment.
const SPACING: Duration = Duration::from_millis(4);

/// The other end has broken the protocol.
#[derive(Debug)]
pub struct Malformed;

#[derive(Debug, Default)]
pub struct Link {
    /// The bytes to send, from offset `acked` on.
    outgoing: VecDeque<u8>,
    acked: u64,
    /// The next offset to send. It goes back if the other end falls silent.
    sent: u64,
    is_urgent: bool,
    flushed_at: Duration,
    /// When the oldest byte in flight was sent, or the last acknowledgement arrived.
    progress_at: Duration,

    /// The bytes not yet read as messages, up to offset `received`.
    incoming: VecDeque<u8>,
    received: u64,
    early: BTreeMap<u64, Vec<u8>>,
    /// How many bytes have arrived since the last segment went out.
    unanswered: usize,
    last_stamp: Option<u16>,
    heard_at: Duration,
    round_trip: RoundTrip,
}

impl Link {
    pub fn new(now: Duration) -> Self {
        Self { heard_at: now, ..Self::default() }
    }

    pub fn round_trip(&self) -> RoundTrip {
        self.round_trip
    }

    pub fn silence(&self, now: Duration) -> Duration {
        now - self.heard_at
    }

    /// Whether more should be queued. A slow reader then costs the writer no memory.
    pub fn has_room(&self) -> bool {
        (self.outgoing.len() as u64) < WINDOW
    }

    pub fn is_delivered(&self) -> bool {
        self.outgoing.is_empty()
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.send_lazily(message);
        self.is_urgent = true;
    }

    /// Queues a message to go with the next that is urgent, or the next heartbeat.
    pub fn send_lazily(&mut self, message: &impl Serialize) {
        let bytes = postcard::to_allocvec(message).expect("a vector has room");
        // A slice is written as its length and then its bytes.
        self.outgoing.extend(postcard::to_allocvec(&bytes[..]).expect("a vector has room"));
    }

    /// Sends whatever is due.
    pub fn flush(&mut self, now: Duration, mut send: impl FnMut(Segment<'_>)) {
        if self.sent == self.acked {
            self.progress_at = now;
        } else if now - self.progress_at > self.round_trip.bound() + HEARTBEAT + SPACING {
            (self.sent, self.progress_at, self.is_urgent) = (self.acked, now, true);
        }
        let end = self.acked + (self.outgoing.len() as u64).min(WINDOW);
        let is_due_soon = (self.is_urgent && self.sent < end) || self.unanswered >= PAYLOAD;
        if now < self.flushed_at + if is_due_soon { SPACING } else { HEARTBEAT } {
            return;
        }
        let echo = self.last_stamp.map(|it| it.wrapping_add(stamp(now - self.heard_at)));
        let (all, mut offset) =
            (self.outgoing.make_contiguous(), self.sent.saturating_sub(REPEATED));
        loop {
            offset = offset.max(self.acked);
            let length = (end - offset).min(PAYLOAD as u64);
            let bytes = &all[(offset - self.acked) as usize..][..length as usize];
            send(Segment { stamp: stamp(now), echo, ack: self.received, offset, bytes });
            offset += length;
            if offset == end {
                break;
            }
        }
        self.is_urgent = all.len() as u64 > WINDOW;
        (self.sent, self.flushed_at, self.unanswered) = (end, now, 0);
    }

    pub fn receive(&mut self, now: Duration, segment: &Segment<'_>) -> Result<(), Malformed> {
        let Segment { ack, offset, bytes, .. } = *segment;
        if ack > self.acked + self.outgoing.len() as u64 || offset > self.received + WINDOW {
            return Err(Malformed);
        }
        (self.heard_at, self.last_stamp) = (now, Some(segment.stamp));
        // Rounding can make a very short trip negative.
        let trip = segment.echo.map(|echo| (stamp(now).wrapping_sub(echo) as i16).max(0) as u64);
        trip.into_iter().for_each(|it| self.round_trip.add(Duration::from_millis(it)));
        if ack > self.acked {
            self.outgoing.drain(..(ack - self.acked) as usize);
            (self.acked, self.sent, self.progress_at) = (ack, self.sent.max(ack), now);
        }

        self.unanswered += bytes.len();
        if offset <= self.received {
            self.append(offset, bytes);
            while let Some(next) = self.early.first_entry().filter(|it| *it.key() <= self.received)
            {
                let (offset, bytes) = next.remove_entry();
                self.append(offset, &bytes);
            }
        } else if self.early.get(&offset).map_or(0, Vec::len) < bytes.len() {
            self.early.insert(offset, bytes.to_vec());
            if self.early.len() > MAX_EARLY {
                self.early.pop_last();
            }
        }
        Ok(())
    }

    /// The next whole message. Take them all after each segment, or they pile up.
    pub fn next<M: DeserializeOwned>(&mut self) -> Result<Option<M>, Malformed> {
        let all = &*self.incoming.make_contiguous();
        let (length, rest) = match postcard::take_from_bytes::<u32>(all) {
            Ok((length, rest)) if length as usize <= MAX_MESSAGE => (length as usize, rest),
            Err(postcard::Error::DeserializeUnexpectedEnd) => return Ok(None),
            _ => return Err(Malformed),
        };
        let Some(bytes) = rest.get(..length) else { return Ok(None) };
        let message = postcard::from_bytes(bytes).map_err(|_| Malformed)?;
        let used = all.len() - rest.len() + length;
        self.incoming.drain(..used);
        Ok(Some(message))
    }

    fn append(&mut self, offset: u64, bytes: &[u8]) {
        let known = usize::try_from(self.received - offset).unwrap_or(usize::MAX);
        let new = bytes.get(known..).unwrap_or_default();
        self.incoming.extend(new);
        self.received += new.len() as u64;
    }
}

fn stamp(time: Duration) -> u16 {
    time.as_millis() as u16
}
