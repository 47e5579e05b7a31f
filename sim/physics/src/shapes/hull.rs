//! Convex hulls, with the checks that keep a degenerate one from the solver.

use glam::Vec3;

use super::quickhull;
use crate::error::{Result, invalid, require};
use crate::limits;
use crate::sort::sort_by;

const FLAT: &str = "the points of its hull lie in a plane";

/// The corners and the faces of the hull of some finite points.
pub fn compute(points: &[Vec3]) -> Result<(Vec<Vec3>, Vec<[u32; 3]>)> {
    let start = tetrahedron(points).ok_or_else(|| invalid(FLAT))?;
    let faces = quickhull::faces(points, start, limits::HULL_CORNERS);
    let mut used = faces.concat();
    sort_by(&mut used, Ord::cmp);
    used.dedup();
    let most = limits::HULL_CORNERS;
    require!(used.len() <= most, "its hull has more than {most} corners");
    let number = |point: usize| used.partition_point(|&it| it < point) as u32;
    let faces: Vec<[u32; 3]> = faces.iter().map(|face| face.map(number)).collect();
    let corners: Vec<Vec3> = used.iter().map(|&point| points[point]).collect();
    check(&corners, &faces).map(|()| (corners, faces))
}

/// Refuses faces that do not close up around a convex solid. Their corners must be among `points`.
pub fn check(points: &[Vec3], faces: &[[u32; 3]]) -> Result<()> {
    limits::count("corners", points.len(), [4, limits::HULL_CORNERS])?;
    require!(faces.len() == 2 * points.len() - 4, "its hull is not closed");
    let mut edges: Vec<[u32; 2]> =
        faces.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    sort_by(&mut edges, Ord::cmp);
    let is_closed = edges.windows(2).all(|pair| pair[0] != pair[1])
        && edges.iter().all(|&[a, b]| a != b && edges.binary_search(&[b, a]).is_ok())
        && edges.chunk_by(|a, b| a[0] == b[0]).count() == points.len();
    require!(is_closed, "its hull is not closed");
    require!(tetrahedron(points).is_some(), "{FLAT}");

    // Volumes and not distances are compared, as the normal of a sliver is mostly rounding.
    let size = points[farthest(points, |it| it.distance_squared(points[0]))].distance(points[0]);
    let slack = 1e-3 * size * size * size;
    let is_convex = faces.iter().all(|face| {
        let [a, b, c] = face.map(|corner| points[corner as usize]);
        let normal = (b - a).cross(c - a);
        points.iter().all(|&point| normal.dot(point - a) <= slack)
    });
    require!(is_convex, "its hull is not convex");
    Ok(())
}

/// Four of the points that make a tetrahedron of some thickness, if any do.
fn tetrahedron(points: &[Vec3]) -> Option<[usize; 4]> {
    let a = farthest(points, |point| point.distance_squared(points[0]));
    let origin = points[a];
    let b = farthest(points, |point| point.distance_squared(origin));
    let along = points[b] - origin;
    let c = farthest(points, |point| along.cross(point - origin).length_squared());
    let normal = along.cross(points[c] - origin).normalize_or_zero();
    let d = farthest(points, |point| normal.dot(point - origin).abs());

    // The normal of a needle is mostly rounding in an `f32`, and would make up a height.
    let [u, v, w] = [b, c, d].map(|it| points[it].as_dvec3() - origin.as_dvec3());
    let height = u.cross(v).normalize_or_zero().dot(w).abs() as f32;
    let least = throng_math::max(limits::SIZE[0], 1e-5 * along.length());
    (height >= least).then_some([a, b, c, d])
}

fn farthest(points: &[Vec3], measure: impl Fn(Vec3) -> f32) -> usize {
    let farthest =
        (0..points.len()).max_by(|&a, &b| measure(points[a]).total_cmp(&measure(points[b])));
    farthest.unwrap_or_default()
}
