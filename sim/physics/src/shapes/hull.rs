//! Convex hulls, with the checks that keep a degenerate one from the solver.

use glam::{DVec3, Vec3};
use rapier3d::parry::transformation::try_convex_hull;
use throng_math::{Purpose, Random};

use crate::PhysicsError;
use crate::error::{Result, require};
use crate::limits;

const DENT: Purpose = Purpose::new("hull dent");

/// Corners and faces.
type Hull = (Vec<Vec3>, Vec<[u32; 3]>);

/// The hull of some finite points.
///
/// Parry trips, rarely, over corners that lie in one plane. Each further attempt draws the points
/// in unevenly, so that they do not: by at most 0.15% of the way to their mean.
pub fn wrap(points: &[Vec3]) -> Result<Hull> {
    require!(is_solid(points), "the points of its hull lie in a plane");
    let mean =
        (points.iter().map(|it| it.as_dvec3()).sum::<DVec3>() / points.len() as f64).as_vec3();
    let dented = |attempt: u8| -> Vec<Vec3> {
        let (mut random, dent) =
            (Random::new(attempt.into(), 0, 0, DENT), 5e-4 * f32::from(attempt));
        points.iter().map(|it| it.lerp(mean, dent * random.fraction())).collect()
    };
    let mut outcome = try_wrap(points)?;
    for attempt in 1..=3 {
        if outcome.is_none() {
            outcome = try_wrap(&dented(attempt))?;
        }
    }
    outcome.ok_or_else(|| PhysicsError::Invalid("no sound hull of its points was found".to_owned()))
}

/// `None` if another attempt may do better.
fn try_wrap(points: &[Vec3]) -> Result<Option<Hull>> {
    let Ok((corners, faces)) = try_convex_hull(points) else { return Ok(None) };
    if corners.len() > limits::HULL_CORNERS {
        limits::count("corners", corners.len(), [4, limits::HULL_CORNERS])?;
    }
    Ok(check(&corners, &faces).is_ok().then_some((corners, faces)))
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
