//! One player's orders that are not yet in a turn. Host and guest hold them to the same limits.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// The most bytes in one order.
pub const MAX_BYTES: usize = 32 << 10;
const MAX_WAITING: usize = 256;
const MAX_WAITING_BYTES: usize = 256 << 10;

/// An order was not accepted, and will not be carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OrderError {
    /// This machine only watches, or the match has not begun or is over.
    #[error("only a player in a running match can give orders")]
    NotPlaying,
    /// It has more than 32 KiB.
    #[error("the order has more than 32 KiB")]
    TooLarge,
    /// There are 256 orders or 256 KiB waiting. Try again after some ticks.
    #[error("too many orders are waiting")]
    TooMany,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueuedOrder {
    /// The sequence number, by which the host knows an order that is sent again.
    pub number: u64,
    /// The first tick that it may be carried out in.
    pub tick: u64,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct OrderQueue {
    orders: VecDeque<QueuedOrder>,
    /// One more than the number of the last order that was pushed.
    next: u64,
}

impl OrderQueue {
    pub fn next_number(&self) -> u64 {
        self.next
    }

    /// Every order with a lower number has left the queue.
    pub fn first_number(&self) -> u64 {
        self.orders.front().map_or(self.next, |order| order.number)
    }

    pub fn len(&self) -> usize {
        self.orders.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &QueuedOrder> {
        self.orders.iter()
    }

    /// Appends an order, unless it is a duplicate.
    pub fn push(&mut self, order: QueuedOrder) -> Result<(), OrderError> {
        let length = order.bytes.len();
        let waiting_bytes: usize = self.orders.iter().map(|order| order.bytes.len()).sum();
        if order.number < self.next {
            return Ok(());
        } else if length > MAX_BYTES {
            return Err(OrderError::TooLarge);
        } else if self.len() == MAX_WAITING || waiting_bytes + length > MAX_WAITING_BYTES {
            return Err(OrderError::TooMany);
        }
        self.next = order.number.saturating_add(1);
        self.orders.push_back(order);
        Ok(())
    }

    pub fn pop_if(&mut self, test: impl FnOnce(&QueuedOrder) -> bool) -> Option<QueuedOrder> {
        self.orders.pop_front_if(|order| test(order))
    }
}
