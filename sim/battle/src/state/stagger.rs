//! Spreads work over ticks, so that a share of the units does it in each.

use throng_ecs::Entity;
use throng_math::{Purpose, Random, Vec2};
use throng_tasks::Scratch;

/// The rows below `count` that pass a test.
#[inline]
pub(crate) fn rows_where(scratch: &Scratch, count: usize, passes: impl Fn(usize) -> bool) -> &mut [usize] {
    rows_of(scratch, (0..count).map(passes))
}

/// The rows whose answers are true. A branch on the answer would often be mispredicted, so all answers are first
/// stored by a loop with no branch, which is vectorised if it zips slices.
#[inline]
pub(crate) fn rows_of(scratch: &Scratch, answers: impl ExactSizeIterator<Item = bool>) -> &mut [usize] {
    let bytes = scratch.filled(answers.len().next_multiple_of(64), 0);
    bytes.iter_mut().zip(answers).for_each(|(byte, answer)| *byte = answer.into());
    rows_of_ones(scratch, bytes.as_chunks().0)
}

/// The places of the bytes that are 1, among bytes that are 0 or 1.
fn rows_of_ones<'s>(scratch: &'s Scratch, blocks: &[[u8; 64]]) -> &'s mut [usize] {
    /// Brings the low bit of each byte of a word into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let masks = scratch.slice(blocks.iter().map(|&block| {
        let words: [[u8; 8]; 8] = bytemuck::cast(block);
        u64::from_le_bytes(words.map(|it| (u64::from_le_bytes(it).wrapping_mul(GATHER) >> 56) as u8))
    }));
    let rows = scratch.filled(masks.iter().map(|mask| mask.count_ones() as usize).sum(), 0);
    let mut rest = &mut *rows;
    for (number, &(mut bits)) in masks.iter().enumerate() {
        for row in rest.split_off_mut(..bits.count_ones() as usize).expect("they were counted") {
            *row = 64 * number + bits.trailing_zeros() as usize;
            bits &= bits - 1;
        }
    }
    rows
}

/// Keeps the rows that pass a test, with no branch on the answer.
#[inline]
pub(crate) fn keep_rows(rows: &mut [usize], mut passes: impl FnMut(usize) -> bool) -> &mut [usize] {
    let mut kept = 0;
    for at in 0..rows.len() {
        rows[kept] = rows[at];
        kept += usize::from(passes(rows[at]));
    }
    &mut rows[..kept]
}

/// Which units do some periodic work in one tick. Each unit has a fixed random draw, and each tick of the period
/// takes an equal range of draws.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stagger {
    shuffle: u32,
    period: u32,
    /// This tick's draws are `first..=first + others`.
    first: u32,
    others: u32,
}

impl Stagger {
    /// The usual period, in ticks.
    pub const PERIOD: u32 = 4;

    pub fn new(seed: u64, tick: u64, period: u32) -> Self {
        const TURNS: Purpose = Purpose::new("battle::turns");
        let shuffle = Random::new(seed, 0, 0, TURNS).bits() as u32 | 1;
        let now = tick % u64::from(period);
        let [first, end] = [now, now + 1].map(|place| (place << 32).div_ceil(period.into()));
        Self { shuffle, period, first: first as u32, others: (end - first - 1) as u32 }
    }

    #[inline]
    pub fn include(self, entity: Entity) -> bool {
        self.draw(entity).wrapping_sub(self.first) <= self.others
    }

    /// The tick of each period in which this unit does the work.
    #[inline]
    pub fn place(self, entity: Entity) -> u32 {
        ((u64::from(self.draw(entity)) * u64::from(self.period)) >> 32) as u32
    }

    /// Ids follow the order of deployment, so staggering by the plain index would favour one flank.
    #[inline]
    fn draw(self, entity: Entity) -> u32 {
        let bits = entity.index().wrapping_mul(self.shuffle);
        (bits ^ bits >> 15).wrapping_mul(self.shuffle)
    }
}

/// As [`Stagger`], but by patches of ground. The units of a patch lie together in memory, so a tick reads only a part of
/// each column. A unit that walks into another patch may wait up to twice as long for one turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchStagger {
    origin: Vec2,
    now: u32,
    /// The period, less 1.
    mask: u32,
}

impl PatchStagger {
    /// In metres. Rows are sorted along x within a row of the grid, so a patch is long that way.
    const PATCH: Vec2 = Vec2::new(32.0, 8.0);

    /// `period` is a power of two. The turns of a period are among those of each shorter one.
    pub fn new(seed: u64, tick: u64, period: u32) -> Self {
        const PATCHES: Purpose = Purpose::new("battle::patches");
        let mut random = Random::new(seed, 0, 0, PATCHES);
        let origin = Vec2::new(random.fraction(), random.fraction()) * Self::PATCH;
        Self { origin, now: (tick as u32).wrapping_add(random.bits() as u32), mask: period - 1 }
    }

    #[inline]
    pub fn include(self, position: Vec2) -> bool {
        // Adding this leaves the nearest whole number in the low bits, with none of the tests that keep a cast from SIMD.
        const ROUND: f32 = 12_582_912.0;
        let patch = (position + self.origin) * Self::PATCH.recip() + ROUND;
        patch.x.to_bits().wrapping_add(patch.y.to_bits()).wrapping_add(self.now) & self.mask == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_has_one_turn_in_each_period_and_the_longer_period_has_some_of_the_shorter() {
        for at in 0..500 {
            let place = Vec2::new(at as f32 * 3.7, at as f32 * 1.3);
            let turns = |period| {
                Vec::from_iter(
                    (0..8).filter(|&tick| PatchStagger::new(9, tick, period).include(place)),
                )
            };
            assert!(turns(4).len() == 2 && turns(8).len() == 1 && turns(4).contains(&turns(8)[0]));
        }
    }
}
