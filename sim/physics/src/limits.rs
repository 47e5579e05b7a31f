//! The ranges within which the solver's arithmetic stays finite. `docs/physics.md` lists them.

use glam::Vec3;

use crate::error::{Result, require};

/// The largest coordinate.
pub const DISTANCE: f32 = 1e6;
/// The least and the greatest size of a shape, scaled or not.
pub const SIZE: [f32; 2] = [1e-4, 1e5];
/// The least and the greatest magnitude of a scale.
pub const SCALE: [f32; 2] = [1e-3, 1e3];
/// The least and the greatest mass of a dynamic body.
pub const MASS: [f32; 2] = [1e-9, 1e12];
/// The greatest speed along or about an axis.
pub const SPEED: f32 = 1e4;
/// The greatest acceleration, linear or angular.
pub const ACCELERATION: f32 = 1e6;
/// The greatest force, torque or impulse.
pub const FORCE: f32 = 1e15;

pub const SETUPS: usize = 1 << 16;
pub const SHAPES: usize = 1 << 16;
pub const HULL_INPUT: usize = 1 << 16;
pub const HULL_CORNERS: usize = 1024;
pub const TRIANGLES: usize = 1 << 22;
pub const HEIGHTS: usize = 4097 * 4097;

/// Refuses a number outside a range, and so any NaN.
pub fn number(name: &str, value: f32, [least, most]: [f32; 2]) -> Result<()> {
    require!((least..=most).contains(&value), "{name} is {value}, not from {least} to {most}");
    Ok(())
}

/// Refuses a vector with a component past `most` either way, or a NaN.
pub fn vector(name: &str, value: Vec3, most: f32) -> Result<()> {
    let fits = value.abs().cmple(Vec3::splat(most)).all();
    require!(fits, "{name} is {value}, not within {most} of zero on each axis");
    Ok(())
}

pub fn count(name: &str, count: usize, [least, most]: [usize; 2]) -> Result<()> {
    require!((least..=most).contains(&count), "it has {count} {name}, not from {least} to {most}");
    Ok(())
}

/// Refuses the first of some numbers that is outside a range.
pub fn each(name: &str, values: &[f32], range: [f32; 2]) -> Result<()> {
    values.iter().try_for_each(|&value| number(name, value, range))
}

pub fn scale(scale: Vec3) -> Result<()> {
    each("the size of a scale", &scale.abs().to_array(), SCALE)
}
