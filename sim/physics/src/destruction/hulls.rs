//! The shape with which a leaf collides.

use throng_math::{max, min};

use crate::fracture::{Face, Piece};
use crate::{Material, Pose, Shape};

/// How far a hull is shrunk, in metres, unless that would scale it below `LEAST_SCALE`.
const INSET: f32 = 1e-3;
const LEAST_SCALE: f32 = 0.98;

/// The solver finds wrong normals between hulls that touch exactly, as neighbouring leaves do. So
/// each is a little smaller than its leaf, and that much denser.
pub(super) fn hull(leaf: &Piece, mut material: Material) -> Shape {
    let (centroid, vertices) = (leaf.centroid(), leaf.mesh().vertices());
    let depth = |face: &Face| face.normal().dot(vertices[face.corners()[0] as usize] - centroid);
    let nearest = leaf.mesh().faces().iter().map(depth).fold(f32::INFINITY, min);
    let scale = max(LEAST_SCALE, 1.0 - INSET / nearest.abs());
    material.density /= scale * scale * scale;
    let corners: Vec<_> = vertices.iter().map(|&vertex| (vertex - centroid) * scale).collect();
    Shape::hull(corners).at(Pose::at(centroid)).made_of(material)
}
