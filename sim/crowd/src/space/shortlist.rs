//! A few rivals, from which each member of a group picks the best for itself.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use throng_math::Vec2;

use super::Rival;
use crate::lanes::{LANES, Vectors};

/// Rivals, each with a *penalty*: a distance that is added to its gap when they are compared.
#[derive(Debug, Default)]
pub struct Shortlist {
    /// Eight rivals in each. The spare lanes of the last are NaN.
    batches: Vec<Batch>,
}

#[derive(Clone, Copy, Debug)]
struct Batch {
    x: [f32; LANES],
    y: [f32; LANES],
    radii: [f32; LANES],
    penalties: [f32; LANES],
}

impl Shortlist {
    /// Replaces the rivals. None has a penalty.
    pub fn fill(&mut self, rivals: &[Rival]) {
        self.batches.clear();
        self.batches.extend(rivals.chunks(LANES).map(|rivals| {
            let (none, zero) = ([f32::NAN; LANES], [0.0; LANES]);
            let mut batch = Batch { x: none, y: none, radii: zero, penalties: zero };
            for (lane, rival) in rivals.iter().enumerate() {
                (batch.x[lane], batch.y[lane]) = rival.position.into();
                batch.radii[lane] = rival.radius;
            }
            batch
        }));
    }

    /// The penalty of the rival at this place in the list. With an infinite one, it is never picked.
    ///
    /// # Panics
    /// If the place is far past the end of the list.
    #[inline]
    pub fn penalty(&mut self, place: usize) -> &mut f32 {
        &mut self.batches[place / LANES].penalties[place % LANES]
    }

    /// The place of the rival with the least sum of gap and penalty, of those whose edges are within `far` of a point.
    /// One that is nearer than `near` has `near_penalty` too. Between equals, the first wins.
    pub fn best(
        &self,
        simd: crate::Simd,
        point: Vec2,
        [near, far]: [f32; 2],
        near_penalty: f32,
    ) -> Option<usize> {
        dispatch!(simd.level(), simd => {
            let (zero, extra) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, near_penalty));
            let (mut scores, mut firsts) = (f32x8::splat(simd, f32::INFINITY), u32x8::splat(simd, 0));
            for (batch, first) in self.batches.iter().zip((0..).step_by(LANES)) {
                let (x, y) = (f32x8::from_slice(simd, &batch.x), f32x8::from_slice(simd, &batch.y));
                let offsets = Vectors { x, y } - Vectors::splat(simd, point);
                let gaps = offsets.length_squared().sqrt() - f32x8::from_slice(simd, &batch.radii);
                let penalties =
                    f32x8::from_slice(simd, &batch.penalties) + gaps.simd_lt(near).select(extra, zero);
                let is_better = (gaps + penalties).simd_lt(scores) & gaps.simd_le(far);
                scores = is_better.select(gaps + penalties, scores);
                firsts = is_better.select(u32x8::splat(simd, first), firsts);
            }
            // No lane holds a NaN, and the sign of a zero changes nothing, so every platform agrees.
            let (least, none) = (scores.reduce_min(), u32x8::splat(simd, u32::MAX));
            let places = firsts + u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
            (least < f32::INFINITY).then_some(scores.simd_eq(least).select(places, none).reduce_min() as usize)
        })
    }
}
