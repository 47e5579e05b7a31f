//! Spreads work over ticks, so that a share of the units does it in each.

use throng_ecs::{Entity, Plain};
use throng_math::{Purpose, Random, Vec2};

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

/// A tick in the near future, in one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
#[repr(transparent)]
pub(crate) struct NextTurn(u8);

impl NextTurn {
    /// It is due in any tick.
    pub const NOW: Self = Self(0);
    /// A turn is at most this many ticks ahead.
    pub const LONGEST: u32 = 16;
    const IS_SET: u8 = 128;

    /// Only the low bits of the tick are kept.
    #[inline]
    pub fn at(tick: u32) -> Self {
        Self(tick as u8 | Self::IS_SET)
    }

    #[inline]
    pub fn is_due(self, now: u32) -> bool {
        let ahead = self.0.wrapping_sub(now as u8).wrapping_sub(1) % Self::IS_SET;
        (self.0 < Self::IS_SET) | (ahead >= Self::LONGEST as u8)
    }
}

/// As [`Stagger`], but by patches of ground. The units of a patch lie together in memory, so a tick reads only a part of
/// each column. Each period is a power of two, and its turns are among those of each shorter one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchStagger {
    origin: Vec2,
    now: u32,
    shift: u32,
}

impl PatchStagger {
    /// In metres. Rows are sorted along x within a row of the grid, so a patch is long that way.
    const PATCH: Vec2 = Vec2::new(32.0, 8.0);

    pub fn new(seed: u64, now: u32) -> Self {
        const PATCHES: Purpose = Purpose::new("battle::patches");
        let mut random = Random::new(seed, 0, 0, PATCHES);
        let origin = Vec2::new(random.fraction(), random.fraction()) * Self::PATCH;
        Self { origin, now, shift: random.bits() as u32 }
    }

    /// Whether a place has its turn now. A unit that walks into another patch may miss one.
    #[inline]
    pub fn include(self, position: Vec2, period: u32) -> bool {
        self.ticks_since_turn(position, period) == 0
    }

    /// The next turn of a place. A unit that keeps this misses none, wherever it walks.
    #[inline]
    pub fn next(self, position: Vec2, period: u32) -> NextTurn {
        debug_assert!(period <= NextTurn::LONGEST);
        NextTurn::at(self.now.wrapping_add(period - self.ticks_since_turn(position, period)))
    }

    #[inline]
    fn ticks_since_turn(self, position: Vec2, period: u32) -> u32 {
        // Adding this leaves the nearest whole number in the low bits, with none of the tests that keep a cast from SIMD.
        const ROUND: f32 = 12_582_912.0;
        let patch = (position + self.origin) * Self::PATCH.recip() + ROUND;
        let number = patch.x.to_bits().wrapping_add(patch.y.to_bits());
        number.wrapping_add(self.now.wrapping_add(self.shift)) & (period - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places() -> impl Iterator<Item = Vec2> {
        (0..500).map(|at| Vec2::new(at as f32 * 3.7, at as f32 * 1.3))
    }

    #[test]
    fn a_place_has_one_turn_in_each_period_and_the_longer_period_has_some_of_the_shorter() {
        for place in places() {
            let turns = |period| {
                Vec::from_iter(
                    (0..8).filter(|&tick| PatchStagger::new(9, tick).include(place, period)),
                )
            };
            assert!(turns(4).len() == 2 && turns(8).len() == 1 && turns(4).contains(&turns(8)[0]));
        }
    }

    #[test]
    fn a_timer_first_comes_due_at_the_next_turn_of_its_place() {
        for (place, now) in places().zip((0..).step_by(7)) {
            for period in [1, 2, 4, 8, NextTurn::LONGEST] {
                let next = PatchStagger::new(9, now).next(place, period);
                let turn =
                    (now + 1..).find(|&tick| PatchStagger::new(9, tick).include(place, period));
                assert_eq!((now + 1..).find(|&tick| next.is_due(tick)), turn, "{now}, {period}");
            }
        }
    }
}
