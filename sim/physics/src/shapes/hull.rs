//! Convex hulls, with the checks that keep a degenerate one from the solver.

use glam::Vec3;
use rapier3d::parry::transformation::try_convex_hull;

use crate::PhysicsError;
use crate::error::{Result, require};
use crate::limits;

/// The corners and faces of the hull of some finite points.
pub fn wrap(points: &[Vec3]) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    require!(is_solid(points), "the points of its hull lie in a plane");
    try_convex_hull(points)
        .map_err(|error| PhysicsError::Invalid(format!("its points have no hull: {error}")))
}

/// Refuses faces that do not close up around a convex solid. Their corners must be among `points`.
pub fn check(points: &[Vec3], faces: &[[u32; 3]]) -> Result<()> {
    limits::count("corners", points.len(), [4, limits::HULL_CORNERS])?;
    require!(faces.len() == 2 * points.len() - 4, "its hull is not closed");
    let mut edges: Vec<[u32; 2]> =
        faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    edges.sort_unstable();
    let is_closed = edges.windows(2).all(|pair| pair[0] != pair[1])
        && edges.iter().all(|&[a, b]| a != b && edges.binary_search(&[b, a]).is_ok())
        && edges.chunk_by(|a, b| a[0] == b[0]).count() == points.len();
    require!(is_closed, "its hull is not closed");
    require!(is_solid(points), "the points of its hull lie in a plane");

    // Volumes and not distances are compared, as the normal of a sliver is mostly rounding.
    let size = farthest(points, |point| point.distance_squared(points[0])).distance(points[0]);
    let slack = 1e-3 * size * size * size;
    let is_convex = faces.iter().all(|face| {
        let [a, b, c] = face.map(|corner| points[corner as usize]);
        let normal = (b - a).cross(c - a);
        points.iter().all(|&point| normal.dot(point - a) <= slack)
    });
    require!(is_convex, "its hull is not convex");
    Ok(())
}

/// Whether a tetrahedron of some thickness fits among the points.
fn is_solid(points: &[Vec3]) -> bool {
    let a = farthest(points, |point| point.distance_squared(points[0]));
    let along = farthest(points, |point| point.distance_squared(a)) - a;
    let across = farthest(points, |point| along.cross(point - a).length_squared()) - a;
    let normal = along.cross(across).normalize_or_zero();
    let height = |point: Vec3| normal.dot(point - a).abs();
    height(farthest(points, height)) >= throng_math::max(limits::SIZE[0], 1e-5 * along.length())
}

fn farthest(points: &[Vec3], measure: impl Fn(Vec3) -> f32) -> Vec3 {
    let farthest = points.iter().max_by(|a, b| measure(**a).total_cmp(&measure(**b)));
    farthest.copied().unwrap_or_default()
}
