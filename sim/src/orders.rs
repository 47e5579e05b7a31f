//! What players tell the simulation to do.

use std::collections::BTreeMap;

use throng_ecs::{Encode, Resource};

/// A type of order. It waits for its tick as bytes, so it acts alike wherever it came from.
pub trait Order: Encode {
    /// A name that no other type of order in the game has.
    const NAME: &'static str;

    /// The order with its name, for a network or a file. [`Runner::submit_sealed`] takes it.
    ///
    /// [`Runner::submit_sealed`]: crate::Runner::submit_sealed
    fn seal(&self) -> Vec<u8> {
        let mut bytes = [Self::NAME.as_bytes(), &[END_OF_NAME]].concat();
        self.encode(&mut bytes);
        bytes
    }
}

/// No UTF-8 text holds this byte.
const END_OF_NAME: u8 = 0xFF;

/// Who gave an order. Orders for one tick are carried out by rising player number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode)]
pub struct Player(pub u8);

/// The resource that holds the orders of the tick under way. It is empty between ticks.
#[derive(Debug, Default, Resource)]
#[channel(derived, name = "sim::Orders")]
pub struct Orders(Vec<Envelope>);

impl Orders {
    /// The orders of one type: by player, and for each player as they were given.
    pub fn read<O: Order>(&self) -> impl Iterator<Item = (Player, O)> {
        self.0.iter().filter_map(|envelope| Some((envelope.player, envelope.open()?)))
    }

    /// Adds an order that the simulation itself gives, for a script or a computer player, after the
    /// others of that player. Only processors that run later in this tick see it.
    pub fn give(&mut self, player: Player, order: &impl Order) {
        let at = self.0.partition_point(|envelope| envelope.player <= player);
        self.0.insert(at, Envelope { player, sealed: order.seal() });
    }

    /// Drops each order of one type that `keep` says no to. They come as in [`read`](Self::read).
    pub fn retain<O: Order>(&mut self, mut keep: impl FnMut(Player, O) -> bool) {
        self.0.retain(|envelope| envelope.open().is_none_or(|order| keep(envelope.player, order)));
    }

    pub(crate) fn sealed(&self) -> Vec<(Player, Vec<u8>)> {
        self.0.iter().map(|it| (it.player, it.sealed.clone())).collect()
    }

    pub(crate) fn from_sealed(orders: &[(Player, Vec<u8>)]) -> Self {
        Self(orders.iter().cloned().map(|(player, sealed)| Envelope { player, sealed }).collect())
    }
}

/// An order was for a tick that has already begun, and was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("tick {tick} has begun; the first that can take orders is {first_open}")]
pub struct LateOrder {
    pub(crate) tick: u64,
    pub(crate) first_open: u64,
}

#[derive(Debug)]
struct Envelope {
    player: Player,
    sealed: Vec<u8>,
}

impl Envelope {
    fn open<O: Order>(&self) -> Option<O> {
        let named = self.sealed.strip_prefix(O::NAME.as_bytes())?;
        let mut body = named.strip_prefix(&[END_OF_NAME])?;
        O::decode(&mut body).filter(|_| body.is_empty())
    }
}

/// Orders for ticks to come. They are input, and not yet state: peers learn them at other times.
#[derive(Debug, Default)]
pub(crate) struct Inbox(BTreeMap<u64, Vec<Envelope>>);

impl Inbox {
    pub fn add(&mut self, tick: u64, player: Player, sealed: Vec<u8>) {
        self.0.entry(tick).or_default().push(Envelope { player, sealed });
    }

    pub fn waiting(&self, tick: u64) -> impl Iterator<Item = (Player, &[u8])> {
        self.0.get(&tick).into_iter().flatten().map(|it| (it.player, &it.sealed[..]))
    }

    pub fn discard_before(&mut self, tick: u64) {
        self.0 = self.0.split_off(&tick);
    }

    pub fn take(&mut self, tick: u64) -> Orders {
        let mut envelopes = self.0.remove(&tick).unwrap_or_default();
        envelopes.sort_by_key(|envelope| envelope.player);
        Orders(envelopes)
    }
}
