//! The ball solver on a graphics card, in two or three dimensions.
//!
//! [`Solver`] and [`Groups`] have the rule of the CPU's [`Solver`](crate::Solver), **but not its bits**: their shaders
//! may round as they like. A result repeats on one adapter and driver, and nowhere else. So they are for local effects,
//! and never for state that two machines must agree on. [`Contacts`], which serves a crowd, has the CPU's bits.
//!
//! ```no_run
//! use throng_crowd::gpu::{Ball, Gpu, Solver};
//! use throng_math::vec3;
//!
//! let mut solver = Solver::new(&Gpu::new()?, vec3(10.0, 10.0, 10.0), 1.25)?;
//! let balls = [5.0, 5.5].map(|z| Ball::new(vec3(5.0, 5.0, z), 0.5, 1.0));
//! let mut positions = Vec::new();
//! solver.solve(&balls, 4, &mut positions)?;
//! assert!(positions[0].distance(positions[1]) > 0.999);
//! # Ok::<(), throng_crowd::gpu::Error>(())
//! ```

mod arena;
mod ball;
mod contacts;
mod device;
mod error;
mod grid;
mod groups;
mod kernel;
mod solver;
mod sort;
mod store;
mod trip;

pub use arena::Arena;
pub use ball::{Ball, Point};
pub use contacts::Contacts;
pub use device::Gpu;
pub use error::Error;
pub use groups::Groups;
pub use solver::Solver;

/// The most balls in a solver.
pub const MAX_BALLS: usize = 1 << 22;
/// The most balls in one of [`Groups`].
pub const MAX_GROUP: usize = 16;
/// The most iterations in a step.
pub const MAX_ITERATIONS: u32 = 64;
/// The greatest size of any coordinate, length or inverse mass. Within it no shader overflows.
pub const MAX_VALUE: f32 = 1e9;
