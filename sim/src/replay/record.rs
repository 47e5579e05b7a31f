//! The inside of each kind of record, in format version 1.

use std::iter;

use throng_ecs::Encode;
use throng_state::StateHash;

use crate::{Player, Runner};

#[derive(Clone, Copy, Debug)]
pub enum Record<'a> {
    /// The number of the next tick. Without one, a tick follows the last.
    Jump(u64),
    /// `orders` is what [`pack_orders`] wrote.
    Tick { hash: StateHash, orders: &'a [u8] },
    /// Some of a snapshot's file form. It goes in pieces so that ticks can be written between them.
    Piece(&'a [u8]),
    /// The pieces since the previous `Snapshot` record make a snapshot.
    Snapshot { tick: u64, hash: StateHash },
    /// The recorder has finished.
    End,
}

impl<'a> Record<'a> {
    /// Appends the body, and gives the kind.
    pub fn write(&self, body: &mut Vec<u8>) -> u8 {
        match *self {
            Self::Jump(tick) => {
                tick.encode(body);
                b'J'
            }
            Self::Tick { hash, orders } => {
                hash.to_bits().encode(body);
                body.extend_from_slice(orders);
                b'T'
            }
            Self::Piece(bytes) => {
                body.extend_from_slice(bytes);
                b'P'
            }
            Self::Snapshot { tick, hash } => {
                [tick, hash.to_bits()].encode(body);
                b'S'
            }
            Self::End => b'E',
        }
    }

    pub fn read(kind: u8, mut body: &'a [u8]) -> Option<Self> {
        let tick = |body: &mut &[u8]| u64::decode(body).filter(|&tick| tick < Runner::LAST_TICK);
        let hash = |body: &mut &[u8]| u64::decode(body).map(StateHash::from_bits);
        let record = match kind {
            b'J' => Self::Jump(tick(&mut body)?),
            b'T' => {
                let record = Self::Tick { hash: hash(&mut body)?, orders: body };
                while !body.is_empty() {
                    pop_order(&mut body)?;
                }
                record
            }
            b'P' => Self::Piece(std::mem::take(&mut body)),
            b'S' => Self::Snapshot { tick: tick(&mut body)?, hash: hash(&mut body)? },
            b'E' => Self::End,
            _ => return None,
        };
        body.is_empty().then_some(record)
    }
}

/// An order too long for its length is also too long for its record, which is then refused.
pub fn pack_orders<'a>(orders: impl IntoIterator<Item = (Player, &'a [u8])>) -> Vec<u8> {
    let mut packed = Vec::new();
    for (player, sealed) in orders {
        player.encode(&mut packed);
        (sealed.len() as u32).encode(&mut packed);
        packed.extend_from_slice(sealed);
    }
    packed
}

pub fn each_order(mut orders: &[u8]) -> impl Iterator<Item = (Player, &[u8])> {
    iter::from_fn(move || pop_order(&mut orders))
}

fn pop_order<'a>(orders: &mut &'a [u8]) -> Option<(Player, &'a [u8])> {
    let (player, length) = (Player::decode(orders)?, u32::decode(orders)?);
    Some((player, orders.split_off(..length as usize)?))
}
