//! The faces of many pieces, as one mesh.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The procedural pattern on a face, which moves with the face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// None.
    Plain = 0,
    /// Courses of blocks, level in the mesh's frame.
    Masonry = 1,
    /// The grain of a fractured surface.
    Rough = 2,
}

/// A flat convex polygon, which is seen from one side.
#[derive(Clone, Debug)]
pub struct Face {
    corners: Vec<Vec3>,
    colour: [u8; 3],
    finish: Finish,
}

impl Face {
    /// The cross product of its first two edges points outwards. Its colour is in sRGB.
    pub fn new(corners: impl IntoIterator<Item = Vec3>, colour: [u8; 3], finish: Finish) -> Self {
        Self { corners: corners.into_iter().collect(), colour, finish }
    }
}

/// A vertex of a [`RigidMesh`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Corner {
    /// In the mesh's frame.
    pub position: Vec3,
    /// The centre of its piece, in the mesh's frame.
    pub pivot: Vec3,
    /// The colour of its face, in sRGB.
    pub colour: [u8; 3],
    /// The number of its face's [`Finish`].
    pub finish: u8,
    /// The number of its piece.
    pub piece: u32,
}

/// Pieces that move apart, in one list of triangles.
#[derive(Debug, Default)]
pub struct RigidMesh {
    corners: Vec<Corner>,
    triangles: Vec<[u32; 3]>,
    pieces: Vec<PieceInfo>,
}

#[derive(Debug)]
struct PieceInfo {
    pivot: Vec3,
    radius: f32,
    triangles: Range<usize>,
}

impl RigidMesh {
    /// Takes the faces of each piece, and numbers the pieces from 0. A piece may have none.
    pub fn new(pieces: impl IntoIterator<Item = Vec<Face>>) -> Self {
        let mut mesh = Self::default();
        pieces.into_iter().for_each(|faces| mesh.push(&faces));
        mesh
    }

    /// How many pieces it has.
    pub fn pieces(&self) -> usize {
        self.pieces.len()
    }

    /// Its vertices.
    pub fn corners(&self) -> &[Corner] {
        &self.corners
    }

    /// Three indices into [`corners`](Self::corners) for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    pub(super) fn pivot(&self, piece: usize) -> Vec3 {
        self.pieces[piece].pivot
    }

    /// The distance, in lengths of `along`, to a piece's nearest face. `from` is relative to the piece's pivot.
    pub(super) fn cast(&self, piece: usize, from: Vec3, along: Vec3) -> Option<f32> {
        let PieceInfo { pivot, radius, triangles } = &self.pieces[piece];
        if from.reject_from(along).length() > *radius {
            return None;
        }
        let from = from + pivot;
        let meet = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|at| self.corners[at as usize].position);
            let normal = (b - a).cross(c - a);
            let distance = normal.dot(a - from) / normal.dot(along);
            let point = from + along * distance;
            let is_within = |(p, q): (Vec3, Vec3)| (q - p).cross(point - p).dot(normal) >= 0.0;
            let is_facing = normal.dot(along) < 0.0 && distance >= 0.0;
            (is_facing && [(a, b), (b, c), (c, a)].into_iter().all(is_within)).then_some(distance)
        };
        self.triangles[triangles.clone()].iter().filter_map(meet).min_by(f32::total_cmp)
    }

    fn push(&mut self, faces: &[Face]) {
        let points = faces.iter().flat_map(|face| face.corners.iter().copied());
        let ends = points.clone().reduce(Vec3::min).zip(points.clone().reduce(Vec3::max));
        let pivot = ends.map_or(Vec3::ZERO, |(low, high)| low.midpoint(high));
        let radius = points.map(|it| it.distance(pivot)).fold(0.0, f32::max);
        let (piece, start) = (self.pieces.len() as u32, self.triangles.len());
        for &Face { ref corners, colour, finish } in faces {
            let (first, finish) = (self.corners.len() as u32, finish as u8);
            let corner = |&position| Corner { position, pivot, colour, finish, piece };
            self.corners.extend(corners.iter().map(corner));
            let fan = (first + 2..self.corners.len() as u32).map(|last| [first, last - 1, last]);
            self.triangles.extend(fan);
        }
        self.pieces.push(PieceInfo { pivot, radius, triangles: start..self.triangles.len() });
    }
}
