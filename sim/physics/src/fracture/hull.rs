//! The convex hull of a few points.

use glam::DVec3;

use super::polytope::{Plane, Polytope, TOLERANCE};

/// Clips a box by every plane through three points that has all the rest behind it. That is slow
/// for many points, but repeated, collinear and coplanar ones need no special care. Points that
/// enclose no volume give an empty solid.
pub(super) fn hull(points: &[DVec3]) -> Polytope {
    let Some(&first) = points.first() else { return Polytope { faces: Vec::new() } };
    let reach = points.iter().fold(DVec3::ONE, |reach, &it| reach.max(2.0 * (it - first).abs()));
    let (mut solid, mut is_bounded) = (Polytope::cuboid(first, DVec3::AXES, reach), false);
    for (i, &a) in points.iter().enumerate() {
        for (j, &b) in points[..i].iter().enumerate() {
            for &c in &points[..j] {
                let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                for plane in [Plane::through(a, normal), Plane::through(a, -normal)] {
                    if points.iter().all(|&point| plane.height(point) <= TOLERANCE) {
                        solid.clip(plane, true);
                        is_bounded = true;
                    }
                }
            }
        }
    }
    if !is_bounded {
        solid.faces.clear();
    }
    solid
}
