//! `throng balls`: a scene for the GPU solver.

mod arguments;
#[cfg(feature = "gpu")]
mod command;
#[cfg(feature = "gpu")]
mod picture;
#[cfg(feature = "gpu")]
mod pour;
#[cfg(feature = "gpu")]
mod window;

pub use arguments::BallsArguments;
#[cfg(feature = "gpu")]
pub use command::run;

#[cfg(not(feature = "gpu"))]
pub fn run(_: &BallsArguments) -> Result<(), crate::failure::Failure> {
    Err(crate::failure::Failure::NoGpuSolver)
}
