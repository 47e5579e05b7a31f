//! Tests eight moves against the walls at once.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::{ROUND, Walls};
use crate::lanes::{Vectors, max, min};

/// The share of a cell that covers rounding.
const MARGIN: f32 = 0.01;
/// By axis: the bits of the neighbours that are before a cell, level with it, and after it.
const BANDS: [[u32; 3]; 2] =
    [[0b0010_1001, 0b0100_0010, 0b1001_0100], [0b0000_0111, 0b0001_1000, 0b1110_0000]];

impl Walls {
    /// A bit for each lane whose move may meet a wall or the edge of the map. [`slide`](Self::slide) changes no other.
    #[inline(always)]
    pub(crate) fn may_meet<S: Simd>(
        &self,
        simd: S,
        from: Vectors<S>,
        to: Vectors<S>,
        radius: f32x8<S>,
    ) -> u64 {
        if !self.has_obstacles() {
            let near = Vectors { x: radius, y: radius };
            let far = Vectors::splat(simd, self.extent()) - near;
            return (!(from.is_between(near, far) & to.is_between(near, far))).to_bitmask();
        }
        let (x, y) = (
            Span::new([from.x, to.x, radius], self.cell),
            Span::new([from.y, to.y, radius], self.cell),
        );
        let (zero, is_on_map) = (
            u32x8::splat(simd, 0),
            x.cell.simd_lt(self.columns as u32) & y.cell.simd_lt(self.rows as u32),
        );
        let cells = is_on_map.select(y.cell * self.columns as u32 + x.cell, zero);
        let both = u32x8::from_fn(simd, |lane| {
            let cell = self.cells[cells[lane] as usize];
            u16::from_le_bytes([cell.clearance, cell.neighbours]).into()
        });
        let clearance: f32x8<S> = (both & 0xff).cast_signed().to_float();
        let beyond = max(x.beyond(), y.beyond());
        let touched = x.touched(simd, BANDS[0]) & y.touched(simd, BANDS[1]) & (both >> 8);
        // Beside a wall, a box may reach into the neighbours that are free.
        let is_free =
            beyond.simd_lt(max(clearance - 1.0, f32x8::splat(simd, 1.0))) & touched.simd_eq(zero);
        let is_sound: mask32x8<S> = is_on_map & clearance.simd_gt(0.0) & (to.x + to.y).is_finite();
        (!(is_free & is_sound)).to_bitmask()
    }
}

/// The box round a move, along one axis.
struct Span<S: Simd> {
    /// The cell in which the move starts.
    cell: u32x8<S>,
    /// How many cells the box reaches past the start of that cell, and past its end.
    before: f32x8<S>,
    after: f32x8<S>,
}

impl<S: Simd> Span<S> {
    #[inline(always)]
    fn new([from, to, radius]: [f32x8<S>; 3], cell: f32) -> Self {
        let per_metre = cell.recip();
        let rounded = from * per_metre - 0.5 + ROUND;
        let start = rounded - ROUND;
        Self {
            cell: rounded.to_bits() - ROUND.to_bits(),
            before: start - (min(from, to) - radius) * per_metre + MARGIN,
            after: (max(from, to) + radius) * per_metre - start - (1.0 - MARGIN),
        }
    }

    #[inline(always)]
    fn beyond(&self) -> f32x8<S> {
        max(self.before, self.after)
    }

    /// The bits of the neighbours that the box is level with.
    #[inline(always)]
    fn touched(&self, simd: S, [before, level, after]: [u32; 3]) -> u32x8<S> {
        let zero = u32x8::splat(simd, 0);
        self.before.simd_gt(0.0).select(u32x8::splat(simd, before), zero)
            | self.after.simd_gt(0.0).select(u32x8::splat(simd, after), zero)
            | level
    }
}
