//! The two SIMD passes that move a run of units: `step` before the contacts, and `settle` after them.

mod params;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use throng_math::Vec2;

use self::params::GaitLanes;
pub(crate) use self::params::GaitParams;
use crate::avoidance::MIN_HEADING;
use crate::contacts::TieredSolver;
use crate::lanes::{LANES, Vectors, lanes_of, load_eight, store};
use crate::space::Label;
use crate::{Ball, Course, Motion, Pressure, Space, Walls};

/// The data that both passes read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Locomotion<'a> {
    pub space: &'a Space,
    pub walls: &'a Walls,
    /// Indexed by gait. Only the entries of gaits in use are valid.
    pub params: &'a [Option<GaitParams>],
}

/// A run of units with consecutive indices. Each slice has one element for each unit.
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
    /// If the slices differ in length.
    pub fn new(
        first: usize,
        positions: &'a mut [Vec2],
        facings: &'a mut [Vec2],
        motions: &'a mut [Motion],
    ) -> Self {
        let lengths_match = positions.len() == facings.len() && facings.len() == motions.len();
        assert!(lengths_match, "slices of unequal length");
        Self { first, positions, facings, motions }
    }
}

impl<'a> Locomotion<'a> {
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
        let (courses, labels) = (&courses[indices.clone()], &self.space.labels[indices]);
        let mut cached = None;
        for at in (0..positions.len()).step_by(LANES) {
            let params = self.params_of(simd, load_eight(labels, at, &mut None), &mut cached);
            let spare = &mut None;
            let own_courses = load_eight(courses, at, spare);
            let heading = Vectors::of(simd, own_courses, |it| it.heading);
            let factors = Course::girth_and_give(simd, own_courses);
            let facing = Vectors::from_array(simd, load_eight(facings, at, &mut None));
            let from = Vectors::from_array(simd, load_eight(positions, at, &mut None));
            let spare = &mut None;
            let own = load_eight(motions, at, spare);
            let velocity = Vectors::of(simd, own, |it| it.velocity);
            let swerve = Vectors::of(simd, own, |it| it.swerve);
            let Vectors { x: lean, y: restraint } =
                Vectors::of(simd, own, |it| Vec2::new(it.lean, it.restraint));

            let is_moving = heading.length_squared().simd_gt(MIN_HEADING * MIN_HEADING);
            if (is_moving | velocity.length_squared().simd_gt(0.0)).to_bitmask() == 0 {
                store(motions, at, |_, it| {
                    *it = Motion { restraint: it.restraint, ..Motion::default() }
                });
                params.store_balls(&mut balls[at..], from.to_array(), factors);
                continue;
            }
            let bent = heading + heading.rotate(swerve);
            let facing = Vectors::pick(is_moving, params.turn(facing, bent), facing);
            let share = Vectors::pick(is_moving, params.share(facing, bent), still);
            let velocity = params.accelerate(share, velocity, restraint);
            let swerve = Vectors::pick(is_moving, swerve, still);
            let lean = is_moving.select(lean, still.x);

            let to = from + velocity;
            let near_walls = self.walls.may_meet(simd, from, to, params.radius)
                & velocity.length_squared().simd_gt(0.0).to_bitmask();
            let mut to = to.to_array();
            // Slide along walls now. A unit that stepped into a wall would seem to make room for the units behind it.
            for lane in lanes_of(near_walls, positions.len() - at) {
                let gait = &params.each[lane].gait;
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
            params.store_balls(&mut balls[at..], to, factors);
        }
    }

    #[inline(always)]
    pub fn settle<S: Simd>(self, simd: S, walkers: Walkers<'_>, solver: &TieredSolver) {
        let Walkers { first, positions, facings, motions } = walkers;
        let (labels, mut cached) = (&self.space.labels[first..first + positions.len()], None);
        // In a loop of their own, these loads do not wait for each other's cache misses.
        let mut results = [(Vec2::ZERO, Pressure::default()); 8 * LANES];
        for at in (0..positions.len()).step_by(LANES) {
            if at % results.len() == 0 {
                let count = (positions.len() - at).min(results.len());
                solver.gather(self.space, first + at, &mut results[..count]);
            }
            let params = self.params_of(simd, load_eight(labels, at, &mut None), &mut cached);
            let facing = Vectors::from_array(simd, load_eight(facings, at, &mut None));
            let from = Vectors::from_array(simd, load_eight(positions, at, &mut None));
            let spare = &mut None;
            let own = load_eight(motions, at, spare);
            let velocity = Vectors::of(simd, own, |it| it.velocity);
            let last = f32x8::from_fn(simd, |lane| own[lane].restraint);
            let solved = &results.as_chunks::<LANES>().0[at % results.len() / LANES];
            let push = Vectors::of(simd, solved, |it| it.1.push);
            let load = f32x8::from_fn(simd, |lane| solved[lane].1.load);

            let to = Vectors::of(simd, solved, |it| it.0);
            let to = Vectors::pick(params.resists(to - from, velocity, last), from, to);
            let near_walls = self.walls.may_meet(simd, from, to, params.radius);
            let (mut ends, mut rebound) = (to.to_array(), f32x8::splat(simd, 0.0));
            if near_walls != 0 {
                for lane in lanes_of(near_walls, positions.len() - at) {
                    let gait = &params.each[lane].gait;
                    ends[lane] = match gait.flies {
                        true => self.walls.keep_on_map(ends[lane], gait.radius),
                        false => self.walls.slide(positions[at + lane], ends[lane], gait.radius),
                    };
                }
                rebound = (Vectors::from_array(simd, &ends) - to).length_squared().sqrt();
            }
            let restraint = params.restraint(last, facing, (push, load), rebound);
            store(positions, at, |lane, it| *it = ends[lane]);
            store(motions, at, |lane, it| it.restraint = restraint[lane]);
        }
    }

    /// Consecutive units mostly have one gait, so the last batch's parameters are cached.
    #[inline(always)]
    fn params_of<'k, S: Simd>(
        self,
        simd: S,
        labels: &[Label; LANES],
        cached: &'k mut Option<(u32x8<S>, GaitLanes<'a, S>)>,
    ) -> &'k GaitLanes<'a, S> {
        let gaits =
            u32x8::from_slice(simd, bytemuck::cast_slice(labels)) & ((1 << Label::SIDE) - 1);
        if !matches!(cached, Some((last, _)) if last.simd_eq(gaits).all_true()) {
            let params_for = |lane: usize| {
                self.params[labels[lane].gait()].as_ref().expect("a body has that gait")
            };
            let mut each = [params_for(0); LANES];
            for (lane, params) in each.iter_mut().enumerate() {
                *params = params_for(lane);
            }
            *cached = Some((gaits, GaitLanes::new(simd, each)));
        }
        &cached.as_ref().expect("it was just set").1
    }
}
