//! The triangles of one part.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use super::vector;

/// A cross-section: its centre's x, y and z, then two radii. The second lies along y, or along z in a shape that itself
/// runs along y. Radii of zero make a point.
pub type Ring = [i32; 5];

#[derive(Default)]
pub struct Shape {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// A surface through rings, with a cap on the first and the last if `caps` says so.
    pub fn loft(sides: u32, rings: &[Ring], caps: [bool; 2]) -> Self {
        let centre = |&[x, y, z, ..]: &Ring| vector([x, y, z]);
        let axis = (centre(&rings[rings.len() - 1]) - centre(&rings[0])).normalize();
        let across = Vec3::Y.reject_from(axis).normalize_or(Vec3::Z);
        // A polygon is on average as wide as the circle with its perimeter, whatever its sides.
        let half_side = PI / sides as f32;
        let bulk = half_side / half_side.sin();

        let (mut shape, mut loops) = (Self::default(), Vec::<Vec<u32>>::new());
        for ring @ &[.., depth, width] in rings {
            let (first, corners) = (shape.points.len() as u32, if width == 0 { 1 } else { sides });
            shape.points.extend((0..corners).map(|corner| {
                let (sin, cos) = (TAU * (corner as f32 + 0.5) / sides as f32).sin_cos();
                let spoke = across.cross(axis) * cos * depth as f32 + across * sin * width as f32;
                centre(ring) + spoke * bulk
            }));
            loops.push((0..sides).map(|corner| first + corner % corners).collect());
        }
        for (near, far) in loops.iter().zip(&loops[1..]) {
            for (this, next) in (0..near.len()).zip((1..near.len()).chain([0])) {
                shape.face([near[this], near[next], far[next], far[this]]);
            }
        }
        if caps[0] {
            shape.face(loops[0].iter().rev().copied());
        }
        if caps[1] {
            shape.face(loops[rings.len() - 1].iter().copied());
        }
        shape
    }

    /// A polygon that shows from both sides. Its first corner must see all the others.
    pub fn sheet(corners: &[[i32; 3]]) -> Self {
        let points = corners.iter().copied().map(vector).collect();
        let mut shape = Self { points, triangles: Vec::new() };
        shape.face(0..corners.len() as u32);
        shape.face([0].into_iter().chain((1..corners.len() as u32).rev()));
        shape
    }

    /// A box between two corners, with no underside.
    pub fn block(low: [i32; 3], high: [i32; 3]) -> Self {
        let corner = |bits: u32| [0, 1, 2].map(|axis| [low, high][bits as usize >> axis & 1][axis]);
        let points = (0..8).map(corner).map(vector).collect();
        let mut shape = Self { points, triangles: Vec::new() };
        for face in [[0, 1, 5, 4], [1, 3, 7, 5], [3, 2, 6, 7], [2, 0, 4, 6], [4, 5, 7, 6]] {
            shape.face(face);
        }
        shape
    }

    /// Scatters its points by up to `reach` on each axis, the same way on every run.
    pub fn roughen(&mut self, reach: f32) {
        for (point, count) in self.points.iter_mut().zip(1u16..) {
            let scatter = (vec3(0.819, 0.671, 0.549) * f32::from(count).powi(2)).fract();
            *point += (scatter * 2.0 - 1.0) * reach;
        }
    }

    /// Its mirror image in y, still wound outwards.
    pub fn mirrored(&self) -> Self {
        Self {
            points: self.points.iter().map(|point| point.with_y(-point.y)).collect(),
            triangles: self.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect(),
        }
    }

    fn face(&mut self, corners: impl IntoIterator<Item = u32>) {
        let corners = Vec::from_iter(corners);
        let fan = corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]);
        // A ring that is a point leaves triangles with no area.
        self.triangles.extend(fan.filter(|[a, b, c]| a != b && b != c && c != a));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Negative if the faces look inwards.
    fn volume(shape: &Shape) -> f32 {
        let corners = shape.triangles.iter().map(|it| it.map(|at| shape.points[at as usize]));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }

    #[test]
    fn closed_lofts_wind_outwards_whichever_way_they_run() {
        for [x, y, z] in [[9, 0, 0], [-9, 0, 0], [0, 9, 0], [0, -9, 0], [0, 0, -9], [4, -4, 7]] {
            let rings = [[20, 30, 40, 2, 3], [20 + x, 30 + y, 40 + z, 2, 3]];
            let prism = Shape::loft(4, &rings, [true; 2]);
            let expected = 9.0 * (2.0 * PI / 2.0) * (3.0 * PI / 2.0);
            assert!((volume(&prism) - expected).abs() < 0.5, "along {x} {y} {z}");
            assert!((volume(&prism.mirrored()) - expected).abs() < 0.5, "along {x} {y} {z}");
        }
    }

    #[test]
    fn a_block_winds_outwards() {
        assert_eq!(volume(&Shape::block([1, 2, 0], [4, 6, 6])), 72.0);
    }

    #[test]
    fn a_point_is_one_vertex() {
        let cone = Shape::loft(5, &[[0, 0, 0, 9, 9], [0, 0, 9, 0, 0]], [false, true]);
        assert_eq!((cone.points.len(), cone.triangles.len()), (6, 5));
    }
}
