//! Maths and random numbers that give the same bits on every machine.
//!
//! `+ - * /` and `sqrt` are exact to the last bit everywhere, so use them freely. The functions here replace the
//! standard library's, whose results can differ between machines.

mod float;
mod random;

pub use float::{atan2, cos, exp, hypot, ln, max, min, pow, sin};
pub use glam::{Vec2, Vec3, vec2, vec3};
pub use random::{Purpose, Random};
