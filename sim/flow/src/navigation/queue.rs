//! A bucket queue for a search whose keys seldom fall: a ring of buckets, with a heap for the few keys beyond it. A
//! heap alone would take half of the search's time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const RING: usize = 2048;
const NO_LINK: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Link {
    item: u32,
    next: u32,
}

#[derive(Debug)]
pub(super) struct Queue {
    /// The key of the last item taken.
    last_key: u64,
    /// By key, round the ring: the first link of a list.
    buckets: Vec<u32>,
    /// A bit for each bucket that has items.
    filled: [u64; RING / 64],
    links: Vec<Link>,
    /// The first link of the list of unused ones.
    unused: u32,
    in_ring: u32,
    overflow: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Queue {
    pub fn new() -> Self {
        Self {
            last_key: 0,
            buckets: vec![NO_LINK; RING],
            filled: [0; RING / 64],
            links: Vec::new(),
            unused: NO_LINK,
            in_ring: 0,
            overflow: BinaryHeap::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.in_ring == 0 && self.overflow.is_empty()
    }

    /// A key below that of the last item taken counts as equal to it.
    #[inline]
    pub fn push(&mut self, key: u64, item: u32) {
        let key = key.max(self.last_key);
        if key - self.last_key >= RING as u64 {
            return self.overflow.push(Reverse((key, item)));
        }
        let bucket = (key % RING as u64) as usize;
        let link = Link { item, next: self.buckets[bucket] };
        if let Some(unused) = self.links.get_mut(self.unused as usize) {
            self.buckets[bucket] = self.unused;
            self.unused = std::mem::replace(unused, link).next;
        } else {
            self.buckets[bucket] = self.links.len() as u32;
            self.links.push(link);
        }
        self.filled[bucket / 64] |= 1 << (bucket % 64);
        self.in_ring += 1;
    }

    /// An item with the lowest key.
    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        if self.in_ring == 0 {
            self.last_key = self.overflow.peek()?.0.0;
        }
        loop {
            while let Some(&Reverse((key, item))) = self.overflow.peek()
                && key - self.last_key < RING as u64
            {
                self.overflow.pop();
                self.push(key, item);
            }
            let bucket = (self.last_key % RING as u64) as usize;
            match self.filled[bucket / 64] >> (bucket % 64) {
                0 => self.last_key += 64 - self.last_key % 64,
                ahead if ahead & 1 == 0 => self.last_key += u64::from(ahead.trailing_zeros()),
                _ => return Some(self.unlink(bucket)),
            }
        }
    }

    #[inline]
    fn unlink(&mut self, bucket: usize) -> u32 {
        let first = self.buckets[bucket];
        let Link { item, next } = self.links[first as usize];
        self.links[first as usize].next = std::mem::replace(&mut self.unused, first);
        self.buckets[bucket] = next;
        self.filled[bucket / 64] ^= u64::from(next == NO_LINK) << (bucket % 64);
        self.in_ring -= 1;
        item
    }
}

#[cfg(test)]
mod tests {
    use throng_math::{Purpose, Random};

    use super::*;

    #[test]
    fn keys_come_out_as_from_a_heap() {
        let mut random = Random::new(1, 0, 0, Purpose::new("tests::queue"));
        let (mut queue, mut heap, mut last_key) = (Queue::new(), BinaryHeap::new(), 0);
        for _ in 0..20_000 {
            if random.below(2) == 0 {
                let solve = 1 << random.below(15);
                let key = last_key + random.below(solve);
                queue.push(key.into(), key);
                heap.push(Reverse(key));
            } else {
                let lowest = heap.pop().map(|Reverse(key)| key);
                assert_eq!(queue.pop(), lowest);
                last_key = lowest.unwrap_or(last_key);
            }
            assert_eq!(queue.is_empty(), heap.is_empty());
        }
    }
}
