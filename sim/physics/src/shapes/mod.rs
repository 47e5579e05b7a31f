//! Shapes, on their way from a game's description to the solver.
//!
//! A [`BodySetup`] is cooked by the [`Cooker`], kept in `Setups`, and fitted to each instance's
//! scale by the `ShapeCache`.

mod cooker;
mod description;
mod fit;
mod geometry;
mod hull;
mod inertia;
mod library;
mod quickhull;
mod setups;
mod surfaces;

pub use cooker::Cooker;
pub use description::{BodySetup, Material, Shape};
pub(crate) use fit::Fitted;
pub(crate) use library::{Library, ShapeCache, total_mass};
pub use library::{MassProperties, mass_properties};
pub(crate) use setups::{Setup, Setups};
pub use setups::{SetupId, add_setup};
pub use surfaces::surfaces;

/// Stands for a value's content.
fn content_key(value: &impl throng_ecs::Encode) -> u128 {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    twox_hash::XxHash3_128::oneshot(&bytes)
}
