//! `throng balls`: a scene for the GPU solver.

mod arguments;
#[cfg(all(feature = "gpu", feature = "viewer"))]
mod command;
#[cfg(all(feature = "gpu", feature = "viewer"))]
mod picture;
#[cfg(all(feature = "gpu", feature = "viewer"))]
mod pour;
#[cfg(all(feature = "gpu", feature = "viewer"))]
mod window;

pub use arguments::BallsArguments;
#[cfg(all(feature = "gpu", feature = "viewer"))]
pub use command::run;

#[cfg(not(feature = "gpu"))]
pub fn run(_: &BallsArguments) -> Result<(), crate::failure::Failure> {
    Err(crate::failure::Failure::NoGpuSolver)
}

#[cfg(all(feature = "gpu", not(feature = "viewer")))]
pub fn run(_: &BallsArguments) -> Result<(), crate::failure::Failure> {
    Err(crate::failure::Failure::NoViewer)
}
