//! Crowds of discs on plain slices: a spatial index, locomotion, avoidance, contacts and walls.
//!
//! A [`Space`] indexes bodies of many sizes, and a [`Crowd`] moves them by one tick: start there.
//! [`Grid`], [`Solver`] and [`Agent`] are their parts, and can be used alone.
//!
//! Every result is the same to the bit on any number of threads, with or without SIMD. Parallel
//! work runs on the current rayon pool. Lengths are in metres, and times in ticks.
//!
//! ```
//! use throng_crowd::{Ball, Grid, Method, Simd, Solver};
//! use throng_math::vec2;
//!
//! let positions = [vec2(5.0, 5.0), vec2(5.5, 5.0)];
//! let mut grid = Grid::new(vec2(10.0, 10.0), 1.0);
//! grid.build(&positions);
//!
//! let mut solver = Solver::new(Method::Jacobi, 1, Simd::detect());
//! let solution = solver.solve(&grid, |index| Ball::new(positions[index], 0.5, 1.0));
//! assert_eq!([solution.position(0), solution.position(1)], [vec2(4.75, 5.0), vec2(5.75, 5.0)]);
//! ```
//!
//! A point's *index* is its position in the caller's slice, and its *rank* is its position in the
//! grid's order.

mod avoidance;
mod contacts;
mod crowd;
mod gait;
#[cfg(feature = "gpu")]
pub mod gpu;
mod grid;
mod lanes;
mod locomotion;
mod simd;
mod space;
mod walls;

pub use avoidance::{Agent, Course, Look, Neighbour};
pub use contacts::{Ball, Method, Pressure, Solution, Solver};
pub use crowd::{Crowd, Solved, Tick};
pub use gait::{Gait, Motion, Turn, turn_toward};
pub use grid::Grid;
pub use locomotion::Walkers;
pub use simd::Simd;
pub use space::{Body, Rival, RivalSearch, Shortlist, Space};
pub use walls::Walls;

/// Splits the first `count` values off a slice, as one task's share.
fn take<'a, T>(values: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    values.split_off_mut(..count).expect("the shares fit in the slice")
}
