//! The shape with which a leaf collides.

use glam::Vec3;
use throng_ecs::World;
use throng_math::{Purpose, Random, max, min};

use crate::fracture::{Face, Piece};
use crate::{BodySetup, Cooker, Material, Pose, Shape};

/// How far a hull is drawn in, in metres, unless that would scale it below `LEAST_SCALE`.
const INSET: f32 = 1e-3;
const LEAST_SCALE: f32 = 0.98;
const DENT: Purpose = Purpose::new("hull dent");

/// Cooking trips, rarely, over corners that lie in one plane. Each further attempt draws them in
/// unevenly, so that they do not. If none will do, adding the setup gives the error.
pub(super) fn cookable_hull(world: &World, leaf: &Piece, material: Material) -> Shape {
    let mut cooker = world.resource_mut::<Cooker>();
    let mut attempts = (0..4).map(|attempt| hull(leaf, material, attempt));
    let cookable = attempts.find(|shape| cooker.prepare(&BodySetup::new([shape.clone()])).is_ok());
    cookable.unwrap_or_else(|| hull(leaf, material, 0))
}

/// The solver finds wrong normals between hulls that touch exactly, as neighbouring leaves do. So
/// each is a little smaller than its leaf, and that much denser.
fn hull(leaf: &Piece, mut material: Material, attempt: u8) -> Shape {
    let (centroid, vertices) = (leaf.centroid(), leaf.mesh().vertices());
    let depth = |face: &Face| face.normal().dot(vertices[face.corners()[0] as usize] - centroid);
    let nearest = leaf.mesh().faces().iter().map(depth).fold(f32::INFINITY, min);
    let scale = max(LEAST_SCALE, 1.0 - INSET / nearest.abs());
    material.density /= scale * scale * scale;
    let (mut random, dent) = (Random::new(attempt.into(), 0, 0, DENT), 5e-4 * f32::from(attempt));
    let corner = |&vertex: &Vec3| (vertex - centroid) * (scale - dent * random.fraction());
    let corners: Vec<_> = vertices.iter().map(corner).collect();
    Shape::hull(corners).at(Pose::at(centroid)).made_of(material)
}
