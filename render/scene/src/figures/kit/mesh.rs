//! Coloured parts on bones, declared once for every level of detail.

use std::ops::Range;

use glam::Vec3;
use throng_render::model::Vertex;

use super::shape::{Ring, Shape};
use super::{Bone, Move};

/// How many sides a part has in each level, finest first. Zero leaves it out.
type Sides = [u32; 3];

/// A figure at rest. Each part's points are relative to the pivot of its bone.
#[derive(Default)]
pub struct Mesh {
    parts: Vec<MeshPart>,
}

pub(super) struct MeshPart {
    pub level: usize,
    pub paint: Vertex,
    pub shape: Shape,
    bone: Bone,
    /// The bone that a limb reaches to.
    end: Option<Bone>,
}

impl Mesh {
    /// A loft through rings, closed at both ends.
    pub fn solid(&mut self, paint: Vertex, bone: Bone, sides: Sides, rings: &[Ring]) {
        self.add(paint, bone, None, lofts(sides, rings, [true, true]));
    }

    /// A loft that is open at the first ring, where something else hides it.
    pub fn stump(&mut self, paint: Vertex, bone: Bone, sides: Sides, rings: &[Ring]) {
        self.add(paint, bone, None, lofts(sides, rings, [false, true]));
    }

    /// A loft that is open at both ends.
    pub fn tube(&mut self, paint: Vertex, bone: Bone, sides: Sides, rings: &[Ring]) {
        self.add(paint, bone, None, lofts(sides, rings, [false, false]));
    }

    /// A tube that joins two bones in every pose, with a radius at each.
    pub fn limb(&mut self, paint: Vertex, [top, end]: [Bone; 2], sides: Sides, radii: [i32; 2]) {
        // The limb overlaps what it joins, so that a bend shows no gap.
        let span = end.pivot() - top.pivot();
        let ring = |centre: Vec3, radius: i32| {
            let [x, y, z] = centre.to_array().map(|axis| axis.round() as i32);
            [x, y, z, radius, radius]
        };
        let [before, after] = radii.map(|radius| span.normalize() * radius as f32 / 2.0);
        let rings = [ring(-before, radii[0]), ring(span + after, radii[1])];
        self.add(paint, top, Some(end), lofts(sides, &rings, [false, false]));
    }

    /// A thin polygon, such as a flag.
    pub fn sheet(&mut self, paint: Vertex, bone: Bone, levels: Range<usize>, corners: &[[i32; 3]]) {
        self.add(paint, bone, None, levels.map(|level| (level, Shape::sheet(corners))));
    }

    /// A box between its lowest and highest corners, with no underside.
    pub fn block(&mut self, paint: Vertex, bone: Bone, levels: Range<usize>, ends: [[i32; 3]; 2]) {
        self.add(paint, bone, None, levels.map(|level| (level, Shape::block(ends[0], ends[1]))));
    }

    /// Adds what `left` adds, and its mirror image.
    pub fn pair(&mut self, left: impl FnOnce(&mut Self)) {
        let first = self.parts.len();
        left(self);
        let right = Vec::from_iter(self.parts[first..].iter().map(MeshPart::mirrored));
        self.parts.extend(right);
    }

    /// Adds what `smooth` adds, with its points scattered by up to `reach`.
    pub fn rough(&mut self, reach: f32, smooth: impl FnOnce(&mut Self)) {
        let first = self.parts.len();
        smooth(self);
        self.parts[first..].iter_mut().for_each(|part| part.shape.roughen(reach));
    }

    /// The parts level by level, so that each level's vertices lie together.
    pub(super) fn parts(&self) -> impl Iterator<Item = &MeshPart> {
        (0..3).flat_map(|level| self.parts.iter().filter(move |part| part.level == level))
    }

    fn add(
        &mut self,
        paint: Vertex,
        bone: Bone,
        end: Option<Bone>,
        shapes: impl Iterator<Item = (usize, Shape)>,
    ) {
        let part = |(level, shape)| MeshPart { level, paint, shape, bone, end };
        self.parts.extend(shapes.map(part));
    }
}

impl MeshPart {
    pub fn posed(&self, pose: &[Move]) -> impl Iterator<Item = Vec3> {
        let transform = match self.end {
            Some(end) => self.bone.reach(end, pose),
            None => self.bone.transform(pose),
        };
        self.shape.points.iter().map(move |&point| transform.transform_point3(point))
    }

    fn mirrored(&self) -> Self {
        let (bone, end) = (self.bone.twin(), self.end.map(Bone::twin));
        Self { shape: self.shape.mirrored(), bone, end, ..*self }
    }
}

fn lofts(sides: Sides, rings: &[Ring], caps: [bool; 2]) -> impl Iterator<Item = (usize, Shape)> {
    let shown = sides.into_iter().enumerate().filter(|&(_, sides)| sides > 0);
    shown.map(move |(level, sides)| (level, Shape::loft(sides, rings, caps)))
}
