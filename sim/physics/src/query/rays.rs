//! A ray against one shape. Parry does the work, except in two cases that it gets wrong.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query::{Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{ConvexPolyhedron, HeightField, Shape};
use throng_math::min;

use super::world::MARGIN;

/// The ray and the result are in the shape's frame. The ray's direction has a length of 1.
pub fn cast(shape: &dyn Shape, ray: &Ray, length: f32) -> Option<RayIntersection> {
    let mut hit = match shape.as_heightfield() {
        Some(field) => march(field, ray, length)?,
        None => shape.cast_local_ray_and_get_normal(ray, length, true)?,
    };
    if hit.time_of_impact == 0.0 {
        hit.normal = -ray.dir;
    } else if let Some(hull) = shape.as_convex_polyhedron() {
        hit.normal = face_normal(hull, ray.point_at(hit.time_of_impact));
    }
    Some(hit)
}

/// Tests the triangles near each stretch of the ray. Parry's own walk over the cells can start in
/// the wrong one when a ray comes in from the side, and then misses.
fn march(field: &HeightField, ray: &Ray, length: f32) -> Option<RayIntersection> {
    let (enter, leave) = field.local_aabb().loosened(MARGIN).clip_ray_parameters(ray)?;
    let span = min(leave, length) - enter;
    let cells =
        span * (ray.dir.x.abs() / field.cell_width() + ray.dir.z.abs() / field.cell_height());
    let stretches = ((cells / 2.0) as usize).min(field.nrows() + field.ncols()) + 1;
    let mut nearest: Option<RayIntersection> = None;
    for stretch in 0..stretches {
        let ends = [stretch, stretch + 1].map(|at| enter + span * at as f32 / stretches as f32);
        let bounds = Aabb::from_points(ends.map(|at| ray.point_at(at))).loosened(MARGIN);
        field.map_elements_in_local_aabb(&bounds, &mut |_, triangle| {
            let reach = nearest.map_or(length, |it| it.time_of_impact);
            nearest = triangle.cast_local_ray_and_get_normal(ray, reach, true).or(nearest);
        });
        if nearest.is_some_and(|it| it.time_of_impact <= ends[1]) {
            break;
        }
    }
    nearest
}

/// The normal of the face on which a point lies. Parry's normal is only the direction in which its search ended.
fn face_normal(hull: &ConvexPolyhedron, point: Vec3) -> Vec3 {
    let heights = hull.faces().iter().map(|face| {
        let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
        (face.normal.dot(point - hull.points()[corner as usize]), face.normal)
    });
    heights.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::ZERO, |(_, normal)| normal)
}
