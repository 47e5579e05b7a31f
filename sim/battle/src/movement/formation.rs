//! The formation slots of a line, block or wedge, and which unit takes which.

use rayon::prelude::*;
use throng_math::Vec2;
use throng_sim::{FloatMode, for_each_task};

use crate::rules::Formation;

/// Slots are this many times the widest unit's radius apart.
pub(crate) const SPACING: f32 = 3.0;
/// A line is about this many times as wide as it is deep.
const LINE_ASPECT: f32 = 16.0;

pub(crate) struct Layout {
    pub formation: Formation,
    pub centre: Vec2,
    /// A unit vector.
    pub front: Vec2,
    pub spacing: f32,
}

/// How far a unit is along an axis, and then its number, as one integer that is quick to sort.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key(u64);

impl Key {
    #[inline]
    fn new(units: &[Vec2], unit: usize, axis: Vec2) -> Self {
        // With these bits flipped, floats are in the order of integers.
        let bits = units[unit].dot(axis).to_bits();
        let flipped = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
        Self(u64::from(flipped) << 32 | unit as u64)
    }

    #[inline]
    fn unit(self) -> usize {
        self.0 as u32 as usize
    }
}

impl Layout {
    /// Replaces each unit's position by its formation slot.
    ///
    /// The foremost units take the front rank, and each rank keeps its order from side to side, so few
    /// paths cross. Repeating this on the march restores the order after a gate, and closes the gaps that
    /// the dead leave. A slot that fails `fits` is replaced by one in a further rank.
    pub fn assign(&self, units: &mut [Vec2], fits: impl Fn(Vec2) -> bool + Send) {
        let count = units.len();
        let key = |_: &mut FloatMode, unit| Key::new(units, unit, -self.front);
        let mut order: Vec<Key> =
            (0..count).into_par_iter().map_init(FloatMode::standard, key).collect();
        let (mut slots, mut sizes) = (Vec::with_capacity(count), Vec::new());
        // The first closure runs on this thread, and so in its floating-point mode.
        rayon::join(
            || self.lay_out(count, fits, &mut slots, &mut sizes),
            || order.par_sort_unstable(),
        );

        let mut rest = &mut order[..];
        let ranks: Vec<_> = sizes.iter().filter_map(|&size| rest.split_off_mut(..size)).collect();
        for_each_task(ranks, |rank| {
            rank.iter_mut().for_each(|key| *key = Key::new(units, key.unit(), self.front.perp()));
            rank.sort_unstable();
        });
        slots.resize(count, self.centre);
        order.iter().zip(slots).for_each(|(key, slot)| units[key.unit()] = slot);
    }

    /// Lists up to `count` slots from front to back and from side to side, and the size of each rank.
    fn lay_out(
        &self,
        count: usize,
        fits: impl Fn(Vec2) -> bool,
        all: &mut Vec<Vec2>,
        sizes: &mut Vec<usize>,
    ) {
        let (depth, across) = (self.depth(count), self.front.perp());
        for rank in 0..4 * depth + 4 {
            let (files, left) = (self.files(rank, count), count - all.len());
            let middle = self.centre
                + self.front * (self.spacing * (0.5 * (depth - 1) as f32 - rank as f32));
            let row = |files: usize| {
                let slot = move |file| {
                    middle + across * (self.spacing * (file as f32 - 0.5 * (files - 1) as f32))
                };
                (0..files).map(slot).filter(|&slot| fits(slot)).collect::<Vec<_>>()
            };
            // The last rank is centred, if all its slots then fit.
            let short = (left < files).then(|| row(left)).filter(|it| it.len() == left);
            let mut slots = short.unwrap_or_else(|| row(files));
            slots.truncate(left);
            sizes.push(slots.len());
            all.extend(slots);
            if all.len() == count {
                return;
            }
        }
    }

    /// How many ranks there are on open ground.
    fn depth(&self, count: usize) -> usize {
        match self.formation {
            Formation::Wedge => (count as f32).sqrt().ceil() as usize,
            _ => count.div_ceil(self.files(0, count)),
        }
        .max(1)
    }

    fn files(&self, rank: usize, count: usize) -> usize {
        match self.formation {
            Formation::Wedge => 2 * rank + 1,
            Formation::Line => {
                count.div_ceil(((count as f32 / LINE_ASPECT).sqrt().round() as usize).max(1))
            }
            _ => (count as f32).sqrt().ceil() as usize,
        }
        .max(1)
    }
}
