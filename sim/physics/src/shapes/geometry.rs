//! The forms that a shape can have, and their cooking.

use glam::{Vec2, Vec3};
use throng_ecs::Encode;

use super::hull;
use crate::Volume;
use crate::error::{Result, require};
use crate::limits::{self, SIZE};

/// Its encoding is part of the collision file.
#[derive(Clone, Debug, PartialEq, Encode)]
pub enum Geometry {
    Sphere(f32),
    Cuboid(Vec3),
    Capsule {
        radius: f32,
        half_height: f32,
    },
    /// Cooking keeps only the corners, and finds the faces, which wind anticlockwise.
    Hull {
        points: Vec<Vec3>,
        faces: Vec<[u32; 3]>,
    },
    /// Cooking drops the triangles that have no area, and notes the numbers that the rest had.
    Mesh {
        vertices: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
        numbers: Vec<u32>,
    },
    HeightField {
        columns: u32,
        cell: Vec2,
        heights: Vec<f32>,
    },
}

impl Geometry {
    pub fn needs_cooking(&self) -> bool {
        matches!(self, Self::Hull { .. } | Self::Mesh { .. })
    }

    pub fn bulk(&self) -> usize {
        match self {
            Self::Hull { points, faces } => points.len() + faces.len(),
            Self::Mesh { vertices, triangles, .. } => vertices.len() + triangles.len(),
            Self::HeightField { heights, .. } => heights.len(),
            // A stretched one becomes a hull.
            Self::Sphere(_) | Self::Capsule { .. } | Self::Cuboid(_) => 64,
        }
    }

    /// It must have passed [`check_raw`](Self::check_raw).
    pub fn cook(&self) -> Result<Self> {
        let cooked = match self {
            Self::Hull { points, .. } => {
                let (points, faces) = hull::compute(points)?;
                Self::Hull { points, faces }
            }
            Self::Mesh { vertices, triangles, .. } => {
                let kept = triangles.iter().zip(0..).filter(|(it, _)| has_area(vertices, it));
                let (triangles, numbers): (Vec<[u32; 3]>, Vec<u32>) =
                    kept.map(|(triangle, number)| (*triangle, number)).unzip();
                require!(!triangles.is_empty(), "none of its triangles has an area");
                Self::Mesh { vertices: vertices.clone(), triangles, numbers }
            }
            _ => self.clone(),
        };
        cooked.check_cooked().map(|()| cooked)
    }

    pub fn check_raw(&self) -> Result<()> {
        let check_points = |points: &[Vec3]| {
            points.iter().try_for_each(|&point| limits::vector("a point", point, SIZE[1]))
        };
        match self {
            &Self::Sphere(radius) => Volume::Sphere(radius).check(),
            &Self::Cuboid(half) => Volume::Cuboid(half).check(),
            &Self::Capsule { radius, half_height } => {
                Volume::Capsule { radius, half_height }.check()
            }
            Self::Hull { points, faces } => {
                limits::count("points", points.len(), [4, limits::HULL_INPUT])?;
                check_points(points)?;
                check_corners(faces, points.len())
            }
            Self::Mesh { vertices, triangles, .. } => {
                limits::count("triangles", triangles.len(), [1, limits::TRIANGLES])?;
                limits::count("vertices", vertices.len(), [3, 3 * limits::TRIANGLES])?;
                check_points(vertices)?;
                check_corners(triangles, vertices.len())
            }
            Self::HeightField { columns, cell, heights } => {
                let (columns, count) = (*columns as usize, heights.len());
                limits::count("heights", count, [4, limits::HEIGHTS])?;
                let is_grid = columns >= 2 && count % columns == 0 && count / columns >= 2;
                require!(is_grid, "{count} heights do not make two or more rows of {columns}");
                limits::number("the width of a cell", cell.x, SIZE)?;
                limits::number("the depth of a cell", cell.y, SIZE)?;
                limits::each("a height", heights, [-SIZE[1], SIZE[1]])
            }
        }
    }

    /// Checks geometry that a file says is cooked, for all that the solver assumes.
    pub fn check_cooked(&self) -> Result<()> {
        self.check_raw()?;
        match self {
            Self::Hull { points, faces } => hull::check(points, faces),
            Self::Mesh { vertices, triangles, numbers } => {
                let is_cooked = numbers.len() == triangles.len()
                    && triangles.iter().all(|it| has_area(vertices, it));
                require!(is_cooked, "its mesh is not cooked");
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn has_area(vertices: &[Vec3], triangle: &[u32; 3]) -> bool {
    let [a, b, c] = triangle.map(|corner| vertices[corner as usize]);
    (b - a).cross(c - a).length() > SIZE[0] * SIZE[0]
}

fn check_corners(triangles: &[[u32; 3]], points: usize) -> Result<()> {
    let invalid = triangles.iter().position(|it| it.iter().any(|&at| at as usize >= points));
    require!(invalid.is_none(), "triangle {} names a vertex past the last", invalid.unwrap_or(0));
    Ok(())
}
