//! Decides which unit takes which slot, so that few paths cross.
//!
//! The slots are cut in two across their longer side, and the units are cut along the same axis into as many. Each half
//! is then matched in the same way. It takes O(n log n), and units that are already near their slots keep them.

use throng_math::{Vec2, max, min};

/// Slots that differ by less than this many metres along an axis are in one rank or file, which is not cut.
const SAME_RANK: f32 = 0.02;

/// How far a point is along an axis, and then its number, as one integer. No two are equal, so no order is ambiguous.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u64);

impl Key {
    #[inline]
    fn new(along: f32, number: usize) -> Self {
        // With these bits flipped, floats are in the order of integers.
        let bits = along.to_bits();
        let flipped = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
        Self(u64::from(flipped) << 32 | number as u64)
    }

    #[inline]
    fn number(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The slot of each unit. There are as many of both.
pub(crate) fn match_slots(units: &[Vec2], slots: &[Vec2]) -> Vec<Vec2> {
    let [mut of_units, mut of_slots] =
        [(); 2].map(|()| Vec::from_iter((0..units.len() as u64).map(Key)));
    let mut parts = vec![(&mut of_units[..], &mut of_slots[..])];
    while let Some((some_units, some_slots)) = parts.pop() {
        if some_units.len() > 1 {
            let (axis, cut) = cut(some_slots, slots);
            measure(some_units, units, axis);
            some_units.select_nth_unstable(cut);
            let (some_units, some_slots) =
                (some_units.split_at_mut(cut), some_slots.split_at_mut(cut));
            parts.extend([(some_units.0, some_slots.0), (some_units.1, some_slots.1)]);
        }
    }
    let mut matched = vec![Vec2::ZERO; units.len()];
    of_units
        .iter()
        .zip(of_slots)
        .for_each(|(unit, slot)| matched[unit.number()] = slots[slot.number()]);
    matched
}

fn measure(keys: &mut [Key], points: &[Vec2], axis: usize) {
    keys.iter_mut().for_each(|key| *key = Key::new(points[key.number()][axis], key.number()));
}

/// Partitions two or more slots. Returns the axis, and how many are in the first part.
fn cut(keys: &mut [Key], slots: &[Vec2]) -> (usize, usize) {
    let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for slot in keys.iter().map(|key| slots[key.number()]) {
        low = Vec2::new(min(low.x, slot.x), min(low.y, slot.y));
        high = Vec2::new(max(high.x, slot.x), max(high.y, slot.y));
    }
    let (axis, half) = (usize::from(high.y - low.y > high.x - low.x), keys.len() / 2);
    measure(keys, slots, axis);
    let middle = slots[keys.select_nth_unstable(half).1.number()][axis];
    let below = |limit: f32| keys.iter().filter(|key| slots[key.number()][axis] < limit).count();
    let cuts = [-SAME_RANK, SAME_RANK].into_iter().map(|margin| below(middle + margin));
    let cut = cuts.into_iter().find(|cut| (1..keys.len()).contains(cut)).unwrap_or(half);
    keys.select_nth_unstable(cut);
    (axis, cut)
}
