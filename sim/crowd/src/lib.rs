//! Crowds of balls on plain slices: a spatial grid, contacts and walls.
//!
//! Every result is the same to the bit on any number of threads, with or without SIMD. Parallel
//! work runs on the current rayon pool.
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

mod contacts;
mod grid;
mod rivals;
mod simd;
mod walls;

pub use contacts::{Ball, Method, Pressure, Solution, Solver};
pub use grid::Grid;
pub use rivals::Rivals;
pub use simd::Simd;
pub use walls::Walls;
