//! A setup's shapes as triangles, for rendering.

use glam::Vec3;
use rapier3d::parry::shape::{Ball, Capsule, Cuboid};
use throng_ecs::World;

use super::geometry::Geometry;
use super::{SetupId, Setups, Shape};
use crate::error::Result;

/// The facets round a sphere or a capsule. There are half as many from pole to pole.
const AROUND: u32 = 16;

/// The triangles of each simple shape, in the setup's frame and anticlockwise from outside. A shape
/// with no inside has each triangle twice, once for each side.
///
/// # Panics
/// If physics is not installed in the world.
pub fn surfaces(world: &World, setup: SetupId) -> Result<Vec<Vec<[Vec3; 3]>>> {
    Ok(world.resource::<Setups>().get(setup)?.cooked.simple.iter().map(surface).collect())
}

fn surface(shape: &Shape) -> Vec<[Vec3; 3]> {
    let (points, triangles) = match shape.geometry {
        Geometry::Sphere(radius) => Ball::new(radius).to_trimesh(AROUND, AROUND / 2),
        Geometry::Cuboid(half_size) => Cuboid::new(half_size).to_trimesh(),
        Geometry::Capsule { radius, half_height } => {
            Capsule::new_z(half_height, radius).to_trimesh(AROUND, AROUND / 2)
        }
        Geometry::Hull { ref points, ref faces } => (points.clone(), faces.clone()),
        Geometry::Mesh { ref vertices, ref triangles, .. } => {
            (vertices.clone(), both_sides(triangles.iter().copied()))
        }
        Geometry::HeightField { columns, cell, ref heights } => {
            let point = |(at, &height): (u32, &f32)| {
                Vec3::new((at % columns) as f32 * cell.x, (at / columns) as f32 * cell.y, height)
            };
            let firsts = (0..heights.len() as u32 - columns).filter(|at| (at + 1) % columns > 0);
            let halves = firsts.flat_map(|at| {
                [[at, at + 1, at + columns + 1], [at, at + columns + 1, at + columns]]
            });
            ((0..).zip(heights).map(point).collect(), both_sides(halves))
        }
    };
    triangles.iter().map(|it| it.map(|at| shape.pose.transform(points[at as usize]))).collect()
}

fn both_sides(triangles: impl Iterator<Item = [u32; 3]>) -> Vec<[u32; 3]> {
    triangles.flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]).collect()
}
