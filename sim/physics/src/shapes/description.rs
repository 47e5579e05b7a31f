//! How a game describes shapes. The encodings of these types are part of the collision file.

use glam::{Quat, Vec2, Vec3};
use throng_ecs::{Encode, Plain};

use super::geometry::Geometry;
use crate::error::{Result, require};
use crate::{Pose, limits};

/// What a shape is made of. Two that touch use the means of their frictions and restitutions.
#[derive(Clone, Copy, Debug, PartialEq, Plain)]
#[repr(C)]
#[non_exhaustive]
pub struct Material {
    /// From 0 to 100; 0.7 by default.
    pub friction: f32,
    /// The share of speed that a bounce keeps, from 0, the default, to 1.
    pub restitution: f32,
    /// In kg/m³; 1,000 by default.
    pub density: f32,
    /// A number for the game's own use, such as which sound to play.
    pub surface: u32,
}

impl Default for Material {
    fn default() -> Self {
        Self::new(0.7, 0.0, 1000.0)
    }
}

impl Material {
    /// A material with surface 0.
    pub const fn new(friction: f32, restitution: f32, density: f32) -> Self {
        Self { friction, restitution, density, surface: 0 }
    }

    /// This material with another surface.
    #[must_use]
    pub const fn with_surface(self, surface: u32) -> Self {
        Self { surface, ..self }
    }

    fn check(&self) -> Result<()> {
        limits::number("the friction", self.friction, [0.0, 100.0])?;
        limits::number("the restitution", self.restitution, [0.0, 1.0])?;
        limits::number("the density", self.density, [0.0, 1e6])
    }
}

/// One piece of a [`BodySetup`]. It is checked when that is added.
#[derive(Clone, Debug, PartialEq, Encode)]
pub struct Shape {
    pub(super) geometry: Geometry,
    pub(super) pose: Pose,
    pub(crate) material: Material,
    palette: Vec<Material>,
    /// For each triangle, as they were given, its place in the palette; or empty.
    painted: Vec<u8>,
}

impl Shape {
    /// A sphere about the origin.
    pub fn sphere(radius: f32) -> Self {
        Self::new(Geometry::Sphere(radius))
    }

    /// A box that reaches this far from the origin along each axis.
    pub fn cuboid(half_size: Vec3) -> Self {
        Self::new(Geometry::Cuboid(half_size))
    }

    /// An upright capsule, the centres of whose caps are `half_height` above and below the origin.
    pub fn capsule(radius: f32, half_height: f32) -> Self {
        Self::new(Geometry::Capsule { radius, half_height })
    }

    /// The convex hull of some points, which must not lie in a plane.
    pub fn hull(points: impl Into<Vec<Vec3>>) -> Self {
        Self::new(Geometry::Hull { points: points.into(), faces: Vec::new() })
    }

    /// A surface of two-sided triangles. It has no inside and no mass.
    pub fn mesh(vertices: impl Into<Vec<Vec3>>, triangles: impl Into<Vec<[u32; 3]>>) -> Self {
        let (vertices, triangles) = (vertices.into(), triangles.into());
        Self::new(Geometry::Mesh { vertices, triangles, numbers: Vec::new() })
    }

    /// Ground whose height at `(column, row) * cell` is `heights[row * columns + column]`. It has
    /// no mass, and cannot be turned within its setup or be a simple shape of a dynamic body.
    pub fn height_field(columns: u32, cell: Vec2, heights: impl Into<Vec<f32>>) -> Self {
        Self::new(Geometry::HeightField { columns, cell, heights: heights.into() })
    }

    /// This shape, at a pose within its setup.
    #[must_use]
    pub fn at(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// This shape, in another material.
    #[must_use]
    pub fn made_of(self, material: Material) -> Self {
        Self { material, ..self }
    }

    /// This mesh, with triangle `n` made of `palette[choices[n]]`.
    #[must_use]
    pub fn painted(self, palette: impl Into<Vec<Material>>, choices: impl Into<Vec<u8>>) -> Self {
        Self { palette: palette.into(), painted: choices.into(), ..self }
    }

    fn new(geometry: Geometry) -> Self {
        let (pose, material) = (Pose::IDENTITY, Material::default());
        Self { geometry, pose, material, palette: Vec::new(), painted: Vec::new() }
    }

    pub(crate) fn is_painted(&self) -> bool {
        !self.painted.is_empty()
    }

    pub(crate) fn is_height_field(&self) -> bool {
        matches!(self.geometry, Geometry::HeightField { .. })
    }

    /// The material of a triangle of the cooked shape and, in a mesh, the number it was given with.
    pub(crate) fn surface(&self, triangle: u32) -> (Material, Option<u32>) {
        let Geometry::Mesh { numbers, .. } = &self.geometry else { return (self.material, None) };
        let number = numbers.get(triangle as usize).copied();
        let choice = number.and_then(|number| self.painted.get(number as usize));
        (choice.map_or(self.material, |&choice| self.palette[usize::from(choice)]), number)
    }

    /// How many points and triangles an instance of it holds.
    pub(crate) fn bulk(&self) -> usize {
        self.geometry.bulk()
    }

    /// Checks the pose and the materials, which cooking does not change.
    pub(super) fn check_pose_and_materials(&self) -> Result<()> {
        self.pose.check()?;
        self.palette.iter().chain([&self.material]).try_for_each(Material::check)?;
        let is_turned = self.pose.rotation != Quat::IDENTITY;
        require!(!(self.is_height_field() && is_turned), "a height field cannot turn");
        let known = self.palette.len();
        let unknown = self.painted.iter().position(|&choice| usize::from(choice) >= known);
        require!(unknown.is_none(), "triangle {} names no material", unknown.unwrap_or(0));
        Ok(())
    }

    /// Checks a shape that has not been cooked.
    pub(super) fn check_raw(&self) -> Result<()> {
        self.check_pose_and_materials()?;
        let triangles = match &self.geometry {
            Geometry::Mesh { triangles, .. } => triangles.len(),
            _ => 0,
        };
        let choices = self.painted.len();
        let fits = choices == 0 || choices == triangles;
        require!(fits, "it has {triangles} triangles, but materials for {choices}");
        self.geometry.check_raw()
    }
}

/// The shapes that the instances of one sort of body share.
///
/// They are numbered from 0, the simple ones first.
#[derive(Clone, Debug, PartialEq, Encode)]
pub struct BodySetup {
    pub(super) simple: Vec<Shape>,
    pub(super) complex: Vec<Shape>,
}

impl BodySetup {
    /// A setup with these simple shapes, which serve the solver and every query.
    pub fn new(shapes: impl IntoIterator<Item = Shape>) -> Self {
        Self { simple: shapes.into_iter().collect(), complex: Vec::new() }
    }

    /// This setup, with finer shapes for the queries that ask for complex collision.
    #[must_use]
    pub fn with_complex(self, shapes: impl IntoIterator<Item = Shape>) -> Self {
        Self { complex: shapes.into_iter().collect(), ..self }
    }

    pub(super) fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.simple.iter().chain(&self.complex)
    }

    pub(super) fn check_count(&self) -> Result<()> {
        limits::count("shapes", self.simple.len() + self.complex.len(), [1, limits::SHAPES])
    }
}
