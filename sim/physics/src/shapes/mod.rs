//! Shapes, on their way from a game's description to the solver.
//!
//! A [`BodySetup`] is cooked by the [`Cooker`], kept in `Setups`, and scaled for each
//! instance by the `ShapeCache`.

mod cooker;
mod description;
mod geometry;
mod hull;
mod inertia;
mod library;
mod quickhull;
mod scale;
mod setups;
mod surfaces;

pub use cooker::Cooker;
pub use description::{BodySetup, Material, Shape};
pub(crate) use library::{Library, ShapeCache, total_mass};
pub use library::{MassProperties, bounding_box, mass_properties};
pub(crate) use scale::ScaledShape;
pub(crate) use setups::{Setup, Setups};
pub use setups::{SetupId, add_setup};
pub use surfaces::surfaces;

/// A hash of a value's content.
fn content_key(value: &impl throng_ecs::Encode) -> u128 {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    twox_hash::XxHash3_128::oneshot(&bytes)
}
