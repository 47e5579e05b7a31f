//! The surface of a piece, for drawing and for collision.

use glam::DVec3;
use throng_ecs::Encode;
use throng_math::Vec3;

use super::polytope::{Polytope, TOLERANCE};

/// A closed convex surface, in the collection's frame.
#[derive(Clone, Debug, PartialEq, Encode)]
pub struct ConvexMesh {
    vertices: Vec<Vec3>,
    faces: Vec<Face>,
}

/// A flat convex face of a [`ConvexMesh`].
#[derive(Clone, Debug, PartialEq, Encode)]
pub struct Face {
    corners: Vec<u32>,
    normal: Vec3,
    is_outer: bool,
}

impl ConvexMesh {
    /// Welds the corners that the polygons have in common.
    pub(super) fn new(polytope: &Polytope) -> Self {
        let mut vertices: Vec<DVec3> = Vec::new();
        let mut weld = |&corner: &DVec3| {
            let is_same = |other: &DVec3| other.distance_squared(corner) <= TOLERANCE * TOLERANCE;
            vertices.iter().position(is_same).unwrap_or_else(|| {
                vertices.push(corner);
                vertices.len() - 1
            }) as u32
        };
        let faces = polytope.faces.iter().filter_map(|face| {
            let mut corners: Vec<u32> = Vec::new();
            for corner in face.corners.iter().map(&mut weld) {
                if !corners.contains(&corner) {
                    corners.push(corner);
                }
            }
            let (normal, is_outer) = (face.plane.normal.as_vec3(), face.is_outer);
            (corners.len() >= 3).then_some(Face { corners, normal, is_outer })
        });
        let faces = faces.collect();
        Self { vertices: vertices.iter().map(|vertex| vertex.as_vec3()).collect(), faces }
    }

    /// Its corners, each once.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Its faces.
    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    /// Whether a decoded mesh can be used without a panic.
    pub(super) fn is_valid(&self) -> bool {
        let is_valid = |face: &Face| {
            face.corners.len() >= 3
                && face.normal.is_finite()
                && face.corners.iter().all(|&corner| (corner as usize) < self.vertices.len())
        };
        self.faces.len() >= 4
            && self.faces.iter().all(is_valid)
            && self.vertices.iter().all(|&vertex| super::is_in_reach(vertex))
    }
}

impl Face {
    /// Positions in [`ConvexMesh::vertices`], anticlockwise as seen from outside.
    pub fn corners(&self) -> &[u32] {
        &self.corners
    }

    /// Triangles that cover it, wound the same way.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        self.corners.windows(2).skip(1).map(|edge| [self.corners[0], edge[0], edge[1]])
    }

    /// Its outward direction, of length 1.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// Whether it is part of its solid's surface. An inner face was made by a cut.
    pub fn is_outer(&self) -> bool {
        self.is_outer
    }
}
