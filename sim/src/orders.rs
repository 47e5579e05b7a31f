//! What players tell the simulation to do.

use throng_ecs::{Encode, Resource};

/// A type of order. It is stored as bytes until its tick, so it acts the same wherever it came from.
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
pub struct Orders(pub(crate) Vec<SealedOrder>);

impl Orders {
    /// The orders of one type: by player, and for each player as they were given.
    pub fn read<O: Order>(&self) -> impl Iterator<Item = (Player, O)> {
        self.0.iter().filter_map(|it| Some((it.player, it.open()?)))
    }

    /// Adds an order that the simulation itself gives, for a script or a computer player, after the
    /// others of that player. Only processors that run later in this tick see it.
    pub fn give(&mut self, player: Player, order: &impl Order) {
        let at = self.0.partition_point(|it| it.player <= player);
        self.0.insert(at, SealedOrder { player, sealed: order.seal() });
    }

    /// Drops each order of one type for which `keep` returns `false`. The order is that of [`read`](Self::read).
    pub fn retain<O: Order>(&mut self, mut keep: impl FnMut(Player, O) -> bool) {
        self.0.retain(|it| it.open().is_none_or(|order| keep(it.player, order)));
    }
}

/// An order was for a tick that has already begun, and was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("tick {tick} has begun; the first that can take orders is {first_open}")]
pub struct LateOrder {
    pub(crate) tick: u64,
    pub(crate) first_open: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SealedOrder {
    pub player: Player,
    pub sealed: Vec<u8>,
}

impl SealedOrder {
    fn open<O: Order>(&self) -> Option<O> {
        let named = self.sealed.strip_prefix(O::NAME.as_bytes())?;
        let mut body = named.strip_prefix(&[END_OF_NAME])?;
        O::decode(&mut body).filter(|_| body.is_empty())
    }
}
