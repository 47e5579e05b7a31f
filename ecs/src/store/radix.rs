//! A stable radix sort on many threads, which gives the order and moves no values.

use std::mem::swap;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use throng_tasks::{FloatMode, for_each_task};

/// The bits of a key that one pass sorts by.
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// The keys in one task. Each task has a count for every digit, and those are added up serially.
const TASK: usize = 8 * DIGITS;
/// A list this short is sorted by comparison, as a pass takes steps for every digit.
const SHORT: usize = DIGITS / 2;

/// Keys, and where each was before the sort. They are atomic so that threads can scatter them.
#[derive(Default)]
struct Keys {
    keys: Vec<AtomicU32>,
    origins: Vec<AtomicU32>,
}

/// The memory that sorts reuse.
#[derive(Default)]
pub(super) struct Radix {
    list: Keys,
    spare: Keys,
    /// For a short list: each key, and below it its position.
    pairs: Vec<u64>,
    /// By task and digit: first how many keys have the digit, and then where the next such key goes.
    places: Vec<[u32; DIGITS]>,
}

impl Radix {
    /// Sorts the values of some slices as one list. Returns their positions in it, by rising key.
    pub fn order<T: Sync>(
        &mut self,
        slices: &[&[T]],
        key: impl Fn(&T) -> u32 + Sync,
    ) -> &[AtomicU32] {
        let len = slices.iter().map(|slice| slice.len()).sum();
        for Keys { keys, origins } in [&mut self.list, &mut self.spare] {
            for numbers in [keys, origins].into_iter().filter(|numbers| numbers.len() < len) {
                numbers.reserve_exact(len - numbers.len());
                numbers.resize_with(len, AtomicU32::default);
            }
        }
        if len <= SHORT {
            let _mode = FloatMode::standard();
            self.pairs.clear();
            let keys = slices.iter().copied().flatten().map(|value| u64::from(key(value)));
            self.pairs.extend(keys.zip(0..).map(|(key, at)| key << 32 | at));
            self.pairs.sort_unstable();
            self.list
                .origins
                .iter()
                .zip(&self.pairs)
                .for_each(|(origin, &it)| origin.store(it as u32, Relaxed));
            return &self.list.origins[..len];
        }
        // Bits that all keys share need no pass, so a key of two small fields takes only two.
        let mut unsorted = self.fill(slices, key);
        while unsorted != 0 {
            let shift = unsorted.trailing_zeros();
            self.pass(len, shift);
            unsorted &= !((DIGITS as u32 - 1) << shift);
        }
        // Moving the rows takes more memory, and this would add to its peak.
        self.spare = Keys::default();
        &self.list.origins[..len]
    }

    /// Returns the bits in which the keys differ.
    fn fill<T: Sync>(&mut self, slices: &[&[T]], key: impl Fn(&T) -> u32 + Sync) -> u32 {
        let starts =
            slices.iter().scan(0, |end, slice| Some(std::mem::replace(end, *end + slice.len())));
        let Keys { keys, origins } = &self.list;
        let any_ones = AtomicU32::new(0);
        let any_zeros = AtomicU32::new(0);
        for_each_task(starts.zip(slices), |(start, values)| {
            let (mut ones, mut zeros) = (0, 0);
            let slots = keys[start..].iter().zip(&origins[start..]);
            for ((value, (slot, origin)), at) in values.iter().zip(slots).zip(start as u32..) {
                let key = key(value);
                (ones, zeros) = (ones | key, zeros | !key);
                slot.store(key, Relaxed);
                origin.store(at, Relaxed);
            }
            any_ones.fetch_or(ones, Relaxed);
            any_zeros.fetch_or(zeros, Relaxed);
        });
        any_ones.into_inner() & any_zeros.into_inner()
    }

    fn pass(&mut self, len: usize, shift: u32) {
        let Self { list, spare, places, .. } = self;
        let digit = move |key: u32| (key >> shift) as usize % DIGITS;
        places.resize(len.div_ceil(TASK), [0; DIGITS]);
        let keys = list.keys[..len].chunks(TASK);
        for_each_task(keys.clone().zip(&mut *places), |(keys, counts)| {
            counts.fill(0);
            keys.iter().for_each(|key| counts[digit(key.load(Relaxed))] += 1);
        });

        let mut next = [0; DIGITS];
        for counts in &*places {
            next.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
        next.iter_mut().fold(0, |start, total| start + std::mem::replace(total, start));
        for counts in &mut *places {
            for (next, count) in next.iter_mut().zip(counts) {
                (*count, *next) = (*next, *next + *count);
            }
        }

        let tasks = keys.zip(list.origins.chunks(TASK)).zip(places);
        for_each_task(tasks, |((keys, origins), places)| {
            let (new_keys, new_origins) = (&spare.keys[..len], &spare.origins[..len]);
            for (key, origin) in keys.iter().zip(origins) {
                let key = key.load(Relaxed);
                let place = places[digit(key)];
                places[digit(key)] = place + 1;
                new_keys[place as usize].store(key, Relaxed);
                new_origins[place as usize].store(origin.load(Relaxed), Relaxed);
            }
        });
        swap(list, spare);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_comparison_sort() {
        let mut radix = Radix::default();
        let cases = [(2 * TASK + 5, u32::MAX), (TASK + 1, 0x3f_003f), (9, 1 << 31), (9, 0), (0, 1)];
        for (len, mask) in cases {
            let keys: Vec<u32> =
                (0..len as u32).map(|at| at.wrapping_mul(at ^ 0x9e37_79b9) & mask).collect();
            let mut expected: Vec<u32> = (0..len as u32).collect();
            expected.sort_by_key(|&at| keys[at as usize]);
            let order = radix.order(&keys.chunks(1000).collect::<Vec<_>>(), |&key| key);
            assert!(order.iter().map(|at| at.load(Relaxed)).eq(expected), "{len} of {mask:x}");
        }
    }
}
