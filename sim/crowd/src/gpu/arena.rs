//! Gravity and walls, so that balls can move without leaving the GPU.

use super::ball::{check_extent, is_in_range};
use super::{Error, MAX_VALUE, Point};

/// A closed box in which balls fall.
///
/// A step first carries each ball on by its last move, times `keep`, plus `gravity`, and by no more
/// than its radius. Every iteration ends with the balls inside the walls. Balls are uploaded at
/// rest, and fixed ones stay where they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Arena<P> {
    pub(super) extent: P,
    pub(super) gravity: P,
    pub(super) keep: f32,
}

impl<P: Point> Arena<P> {
    /// A box from the origin to `extent`. `gravity` is in metres a step squared, and `keep` is the
    /// share of its velocity that a ball keeps in a step.
    pub fn new(extent: P, gravity: P, keep: f32) -> Result<Self, Error> {
        check_extent(extent)?;
        if !is_in_range(gravity) {
            Err(Error::Setting(format!("gravity must be within {MAX_VALUE:e}, not {gravity}")))
        } else if !(0.0..=1.0).contains(&keep) {
            Err(Error::Setting(format!("the share that is kept must be from 0 to 1, not {keep}")))
        } else {
            Ok(Self { extent, gravity, keep })
        }
    }
}
