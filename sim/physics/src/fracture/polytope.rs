//! Convex solids as lists of polygons, and their clipping by planes.
//!
//! No polygon refers to another: each is its plane, clipped by all the others. So there is no
//! topology for a cut through a corner or along an edge to corrupt.

use glam::DVec3;

use super::{Bounds, MIN_THICKNESS};

/// A plane that takes off no more than this many metres does not cut.
pub(super) const TOLERANCE: f64 = 1e-5;

/// The points `p` with `normal · p = offset`. The solid is on the side opposite the normal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

impl Plane {
    /// `normal` must have length 1.
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    pub fn height(self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    pub fn moved(self, outwards: f64) -> Self {
        Self { offset: self.offset + outwards, ..self }
    }

    /// Keeps the part of a convex outline that is behind the plane.
    pub fn clip(self, corners: &mut Vec<DVec3>) {
        if corners.iter().all(|&corner| self.height(corner) <= 0.0) {
            return;
        }
        let mut kept = Vec::with_capacity(corners.len() + 1);
        for (from, to) in edges(corners) {
            let (a, b) = (self.height(from), self.height(to));
            kept.extend((a <= 0.0).then_some(from));
            if (a < 0.0 && b > 0.0) || (a > 0.0 && b < 0.0) {
                kept.push(from + (to - from) * (a / (a - b)));
            }
        }
        *corners = kept;
    }
}

#[derive(Clone, Debug)]
pub(super) struct Polygon {
    pub plane: Plane,
    /// Anticlockwise, seen from outside.
    pub corners: Vec<DVec3>,
    /// Whether it is part of the surface of the uncut solid.
    pub is_outer: bool,
}

impl Polygon {
    /// A square on the plane that covers all of it within `radius` of `near`.
    fn square(plane: Plane, near: DVec3, radius: f64, is_outer: bool) -> Self {
        let centre = near - plane.normal * plane.height(near);
        let u = plane.normal.any_orthonormal_vector() * radius;
        let v = plane.normal.cross(u);
        let corners = [u + v, v - u, -u - v, u - v].map(|it| centre + it).into();
        Self { plane, corners, is_outer }
    }

    pub fn area(&self) -> f64 {
        self.triangles().map(|[a, b, c]| (b - a).cross(c - a).dot(self.plane.normal) / 2.0).sum()
    }

    fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.corners.windows(2).skip(1).map(|edge| [self.corners[0], edge[0], edge[1]])
    }
}

/// Each corner of an outline with the next.
pub(super) fn edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// A convex solid. With no faces it is empty.
#[derive(Clone, Debug)]
pub(super) struct Polytope {
    pub faces: Vec<Polygon>,
}

impl Polytope {
    /// The box with these three axes, which must have length 1 and be at right angles.
    pub fn cuboid(centre: DVec3, axes: [DVec3; 3], half_size: DVec3) -> Self {
        let planes = axes.into_iter().zip(half_size.to_array()).flat_map(|(axis, half)| {
            [axis, -axis].map(|normal| Plane::through(centre, normal).moved(half))
        });
        let planes: Vec<Plane> = planes.collect();
        let face = |(at, &plane): (usize, &Plane)| {
            let mut face = Polygon::square(plane, centre, 2.0 * half_size.length(), true);
            let sides = planes.iter().enumerate().filter(|&(other, _)| other != at);
            sides.for_each(|(_, side)| side.clip(&mut face.corners));
            face
        };
        Self { faces: planes.iter().enumerate().map(face).collect() }
    }

    /// Keeps what is behind the plane.
    pub fn clip(&mut self, plane: Plane, is_outer: bool) {
        if self.corners().all(|corner| plane.height(corner) <= TOLERANCE) {
            return;
        }
        if self.corners().all(|corner| plane.height(corner) >= -TOLERANCE) {
            return self.faces.clear();
        }
        let near = self.faces[0].corners[0];
        let mut cap = Polygon::square(plane, near, 2.0 * self.reach(near), is_outer);
        for face in &mut self.faces {
            face.plane.clip(&mut cap.corners);
            plane.clip(&mut face.corners);
        }
        self.faces.push(cap);
        self.faces.retain(|face| face.corners.len() >= 3);
    }

    /// The corners of every face, so each comes several times.
    pub fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.faces.iter().flat_map(|face| face.corners.iter().copied())
    }

    /// The distance from a point to the furthest corner.
    pub fn reach(&self, from: DVec3) -> f64 {
        let squares = self.corners().map(|corner| corner.distance_squared(from));
        squares.max_by(f64::total_cmp).unwrap_or(0.0).sqrt()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.corners().map(|corner| corner.as_vec3()))
    }

    /// Tetrahedra that fill it, each with its volume.
    pub fn tetrahedra(&self) -> impl Iterator<Item = ([DVec3; 4], f64)> {
        self.faces.iter().flat_map(Polygon::triangles).map(|[a, b, c]| {
            let apex = self.faces[0].corners[0];
            ([apex, a, b, c], (a - apex).dot((b - apex).cross(c - apex)) / 6.0)
        })
    }

    pub fn volume(&self) -> f64 {
        self.tetrahedra().map(|(_, volume)| volume).sum()
    }

    /// The solid must not be empty.
    pub fn centroid(&self) -> DVec3 {
        let moments = self.tetrahedra().map(|([a, b, c, d], volume)| (a + b + c + d) * volume);
        moments.sum::<DVec3>() / (4.0 * self.volume())
    }

    /// Whether it is empty, or too thin to be a body.
    pub fn is_sliver(&self) -> bool {
        let area: f64 = self.faces.iter().map(Polygon::area).sum();
        2.0 * self.volume() <= f64::from(MIN_THICKNESS) * area
    }
}
