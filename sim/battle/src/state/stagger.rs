//! Spreads work over ticks, so that a share of the units does it in each.

use throng_ecs::Entity;
use throng_math::{Purpose, Random};

/// The rows below `count` that pass a test.
#[inline]
pub(crate) fn rows_where(count: usize, passes: impl Fn(usize) -> bool) -> Vec<usize> {
    rows_of((0..count).map(passes))
}

/// The rows whose answers are true. A branch on the answer would often be mispredicted, so all answers are first
/// stored by a loop with no branch, which is vectorised if it zips slices. They are then read 64 at a time.
#[inline]
pub(crate) fn rows_of(answers: impl Iterator<Item = bool>) -> Vec<usize> {
    /// Brings the low bit of each byte of a word into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut answers: Vec<u8> = answers.map(u8::from).collect();
    answers.resize(answers.len().next_multiple_of(64), 0);
    let mut rows = Vec::with_capacity(answers.len());
    for (number, block) in answers.as_chunks::<64>().0.iter().enumerate() {
        let bytes: [[u8; 8]; 8] = bytemuck::cast(*block);
        let mut bits = u64::from_le_bytes(
            bytes.map(|it| (u64::from_le_bytes(it).wrapping_mul(GATHER) >> 56) as u8),
        );
        rows.extend((0..bits.count_ones()).map(|_| {
            let row = 64 * number + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            row
        }));
    }
    rows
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

    /// Half of this tick's units: one half in even periods, and the other in odd ones.
    pub fn every_other(self, tick: u64) -> Self {
        let others = self.others / 2;
        let is_odd = tick / u64::from(self.period) % 2 == 1;
        Self { first: self.first + u32::from(is_odd) * (others + 1), others, ..self }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_other_gives_each_unit_one_of_its_two_turns() {
        for entity in (0..500).map(|index| Entity::from_bits(1 << 32 | index)) {
            let turns = (0..8).map(|tick| (tick, Stagger::new(9, tick, 4)));
            let mut own = turns.filter(|(tick, all)| all.every_other(*tick).include(entity));
            assert!(own.next().is_some_and(|(_, all)| all.include(entity)) && own.next().is_none());
        }
    }
}
