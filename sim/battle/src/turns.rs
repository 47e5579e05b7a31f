//! Spreads work over ticks, so that a share of the units does it in each.

use throng_ecs::Entity;
use throng_math::{Purpose, Random};

/// The rows below `count` that pass a test. It has no branch, as whose turn it is cannot be predicted.
#[inline]
pub(crate) fn rows_where(count: usize, passes: impl Fn(usize) -> bool) -> Vec<usize> {
    let (mut rows, mut kept) = (vec![0; count], 0);
    for row in 0..count {
        rows[kept] = row;
        kept += usize::from(passes(row));
    }
    rows.truncate(kept);
    rows
}

/// Whose turn it is in one tick, for work that is done once in some period.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turns {
    shuffle: u32,
    period: u32,
    now: u32,
}

impl Turns {
    /// The usual period, in ticks.
    pub const PERIOD: u32 = 4;

    pub fn new(seed: u64, tick: u64, period: u32) -> Self {
        const TURNS: Purpose = Purpose::new("battle::turns");
        let shuffle = Random::new(seed, 0, 0, TURNS).bits() as u32 | 1;
        Self { shuffle, period, now: (tick % u64::from(period)) as u32 }
    }

    #[inline]
    pub fn include(self, entity: Entity) -> bool {
        self.place(entity) == self.now
    }

    /// The tick of each period that is this unit's. Ids follow the order of deployment, so plain
    /// turns by index would favour one flank.
    #[inline]
    pub fn place(self, entity: Entity) -> u32 {
        let bits = entity.index().wrapping_mul(self.shuffle);
        ((u64::from((bits ^ bits >> 15).wrapping_mul(self.shuffle)) * u64::from(self.period)) >> 32)
            as u32
    }
}
