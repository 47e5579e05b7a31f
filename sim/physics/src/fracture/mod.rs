//! Fracture: cuts convex solids into clusters of convex pieces.
//!
//! A [`Blueprint`] lists [`Solid`]s and their [`Cut`]s, and builds a [`Collection`]. The geometry
//! is worked out in `f64` with only `+ - * /` and `sqrt`, so it has the same bits everywhere.

mod blueprint;
mod bounds;
mod collection;
mod connections;
mod cut;
mod error;
mod hull;
mod mesh;
mod polytope;
mod solid;

pub use blueprint::Blueprint;
pub use bounds::Bounds;
pub use collection::{Collection, Piece};
pub use connections::Connection;
pub use cut::Cut;
pub use error::FractureError;
pub use mesh::{ConvexMesh, Face};
pub use solid::{DynamicState, Solid};

/// The most pieces in a collection, at all levels together.
const MAX_PIECES: usize = 16_384;
/// The most solids in a collection, and the most anchors.
const MAX_SOLIDS: usize = 1_024;
/// The most cuts of one solid, and so the most levels.
pub(crate) const MAX_LEVELS: usize = 8;
/// The most sites or cells in one cut.
const MAX_CELLS: usize = 1_024;
/// The most points in a hull.
const MAX_HULL_POINTS: usize = 64;
/// How far a point may be from the collection's origin along each axis, in metres.
const MAX_REACH: f32 = 1_000.0;
/// The least thickness of a piece, in metres: twice its volume over its surface area.
const MIN_THICKNESS: f32 = 0.005;

fn is_in_reach(point: throng_math::Vec3) -> bool {
    point.abs().cmple(throng_math::Vec3::splat(MAX_REACH)).all()
}
