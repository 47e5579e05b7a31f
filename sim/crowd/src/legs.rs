//! The two passes that move a run of units: its own step, and where contacts and walls leave it.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use throng_math::Vec2;

use crate::avoidance::LEAST_HEADING;
use crate::contacts::TieredSolver;
use crate::lanes::{LANES, Vectors, eight, store};
use crate::space::Label;
use crate::stride::{Stride, Strides};
use crate::{Ball, Course, Motion, Pressure, Space, Walls};

/// What both passes need.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Legs<'a> {
    pub space: &'a Space,
    pub walls: &'a Walls,
    /// By gait, for those in use.
    pub strides: &'a [Option<Stride>],
}

/// Units whose indices follow each other, with one element for each in every slice.
#[derive(Debug)]
pub struct Walkers<'a> {
    first: usize,
    positions: &'a mut [Vec2],
    facings: &'a mut [Vec2],
    motions: &'a mut [Motion],
}

impl<'a> Walkers<'a> {
    /// The units from the index `first` on. Their positions may differ from those in the [`Space`].
    ///
    /// # Panics
    /// Unless the slices have one length.
    pub fn new(
        first: usize,
        positions: &'a mut [Vec2],
        facings: &'a mut [Vec2],
        motions: &'a mut [Motion],
    ) -> Self {
        assert!(
            positions.len() == facings.len() && facings.len() == motions.len(),
            "slices of unequal length"
        );
        Self { first, positions, facings, motions }
    }
}

impl<'a> Legs<'a> {
    #[inline(always)]
    pub fn step<S: Simd>(
        self,
        simd: S,
        walkers: Walkers<'_>,
        courses: &[Course],
        balls: &mut [Ball],
    ) {
        let Walkers { first, positions, facings, motions } = walkers;
        assert_eq!(balls.len(), positions.len(), "one ball for each walker");
        let (indices, still) = (first..first + positions.len(), Vectors::splat(simd, Vec2::ZERO));
        let (courses, labels) = (&courses[indices.clone()], &self.space.labels()[indices]);
        let mut known = None;
        for at in (0..positions.len()).step_by(LANES) {
            let strides = self.strides_of(simd, eight(labels, at, &mut None), &mut known);
            let heading = Vectors::of(simd, eight(courses, at, &mut None), |it| it.heading);
            let facing = Vectors::from_array(simd, eight(facings, at, &mut None));
            let from = Vectors::from_array(simd, eight(positions, at, &mut None));
            let spare = &mut None;
            let own = eight(motions, at, spare);
            let (velocity, swerve) =
                (Vectors::of(simd, own, |it| it.velocity), Vectors::of(simd, own, |it| it.swerve));
            let Vectors { x: lean, y: restraint } =
                Vectors::of(simd, own, |it| Vec2::new(it.lean, it.restraint));

            let is_moving = heading.length_squared().simd_gt(LEAST_HEADING * LEAST_HEADING);
            let bent = heading + heading.rotate(swerve);
            let facing = Vectors::pick(is_moving, strides.turn(facing, bent), facing);
            let share = Vectors::pick(is_moving, strides.share(facing, bent), still);
            let velocity = strides.reach_for(share, velocity, restraint);
            let (swerve, lean) =
                (Vectors::pick(is_moving, swerve, still), is_moving.select(lean, still.x));

            let to = from + velocity;
            let unsure = self.may_meet_walls(simd, from, to, strides.radius)
                & velocity.length_squared().simd_gt(0.0).to_bitmask();
            let mut to = to.to_array();
            // A unit that stepped into a wall would seem to make room for those behind it.
            for lane in lanes_of(unsure, positions.len() - at) {
                let gait = &strides.each[lane].gait;
                if !gait.flies {
                    to[lane] = self.walls.slide(positions[at + lane], to[lane], gait.radius);
                }
            }
            let (facing, velocity, swerve) =
                (facing.to_array(), velocity.to_array(), swerve.to_array());
            store(facings, at, |lane, it| *it = facing[lane]);
            store(motions, at, |lane, it| {
                (it.velocity, it.swerve, it.lean) = (velocity[lane], swerve[lane], lean[lane])
            });
            store(balls, at, |lane, it| {
                let gait = &strides.each[lane].gait;
                *it = Ball::new(to[lane], gait.radius, gait.inverse_mass);
            });
        }
    }

    #[inline(always)]
    pub fn settle<S: Simd>(self, simd: S, walkers: Walkers<'_>, solver: &TieredSolver) {
        let Walkers { first, positions, facings, motions } = walkers;
        let (labels, mut known) = (&self.space.labels()[first..first + positions.len()], None);
        // In a loop of their own, these loads do not wait for each other's cache misses.
        let mut results = [(Vec2::ZERO, Pressure::default()); 8 * LANES];
        for at in (0..positions.len()).step_by(LANES) {
            if at % results.len() == 0 {
                solver.gather(
                    self.space,
                    first + at,
                    &mut results[..(positions.len() - at).min(8 * LANES)],
                );
            }
            let strides = self.strides_of(simd, eight(labels, at, &mut None), &mut known);
            let facing = Vectors::from_array(simd, eight(facings, at, &mut None));
            let from = Vectors::from_array(simd, eight(positions, at, &mut None));
            let spare = &mut None;
            let own = eight(motions, at, spare);
            let (velocity, last) = (
                Vectors::of(simd, own, |it| it.velocity),
                f32x8::from_fn(simd, |lane| own[lane].restraint),
            );
            let solved = &results.as_chunks::<LANES>().0[at % results.len() / LANES];
            let pressure = (
                Vectors::of(simd, solved, |it| it.1.push),
                f32x8::from_fn(simd, |lane| solved[lane].1.load),
            );

            let to = Vectors::of(simd, solved, |it| it.0);
            let to = Vectors::pick(strides.holds_its_ground(to - from, velocity, last), from, to);
            let unsure = self.may_meet_walls(simd, from, to, strides.radius);
            let (mut ends, mut rebound) = (to.to_array(), f32x8::splat(simd, 0.0));
            if unsure != 0 {
                for lane in lanes_of(unsure, positions.len() - at) {
                    let gait = &strides.each[lane].gait;
                    ends[lane] = match gait.flies {
                        true => self.walls.keep_on_map(ends[lane], gait.radius),
                        false => self.walls.slide(positions[at + lane], ends[lane], gait.radius),
                    };
                }
                rebound = (Vectors::from_array(simd, &ends) - to).length_squared().sqrt();
            }
            let restraint = strides.restraint(last, facing, pressure, rebound);
            store(positions, at, |lane, it| *it = ends[lane]);
            store(motions, at, |lane, it| it.restraint = restraint[lane]);
        }
    }

    /// Neighbours are mostly of one gait, so the last strides are kept.
    #[inline(always)]
    fn strides_of<'k, S: Simd>(
        self,
        simd: S,
        labels: &[Label; LANES],
        known: &'k mut Option<([u16; LANES], Strides<'a, S>)>,
    ) -> &'k Strides<'a, S> {
        let gaits = labels.map(|label| label.gait() as u16);
        if known.as_ref().is_none_or(|(last, _)| *last != gaits) {
            let stride =
                |gait: u16| self.strides[usize::from(gait)].as_ref().expect("a body has that gait");
            *known = Some((gaits, Strides::new(simd, gaits.map(stride))));
        }
        &known.as_ref().expect("it was just set").1
    }

    /// A bit for each lane, unless the map is open and its move is well within it.
    #[inline(always)]
    fn may_meet_walls<S: Simd>(
        self,
        simd: S,
        from: Vectors<S>,
        to: Vectors<S>,
        radius: f32x8<S>,
    ) -> u64 {
        if self.walls.has_obstacles() {
            return u64::MAX;
        }
        let far = Vectors::splat(simd, self.walls.extent()) - Vectors { x: radius, y: radius };
        let is_above = from.x.simd_gt(radius)
            & from.y.simd_gt(radius)
            & to.x.simd_gt(radius)
            & to.y.simd_gt(radius);
        let is_below = from.x.simd_lt(far.x)
            & from.y.simd_lt(far.y)
            & to.x.simd_lt(far.x)
            & to.y.simd_lt(far.y);
        (!(is_above & is_below)).to_bitmask()
    }
}

/// The lanes whose bits are set, of those that hold one of the units that are `left`.
#[inline(always)]
fn lanes_of(bits: u64, left: usize) -> impl Iterator<Item = usize> {
    let mut bits = bits & ((1 << left.min(LANES)) - 1);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
