//! Turns a cooked shape into the solver's, at one scale.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};

use glam::{Quat, Vec2, Vec3};
use rapier3d::dynamics::MassProperties;
use rapier3d::math::Pose;
use rapier3d::parry::shape::{
    HeightField, HeightFieldCellStatus, HeightFieldFlags, SharedShape, TriMeshFlags,
};
use rapier3d::parry::utils::Array2;
use throng_math::{cos, sin};

use super::geometry::Geometry;
use super::{hull, inertia};
use crate::Shape;
use crate::error::{Result, invalid};
use crate::limits::{self, SIZE};

/// A shape at the scale of an instance.
#[derive(Clone, Debug)]
pub struct ScaledShape {
    pub shape: SharedShape,
    /// The pose and the mass are in the body's frame. Only a height field's pose is rotated: for a dynamic body with a
    /// rotated shape, rapier would compute the mass again, with the platform's `acos`.
    pub pose: Pose,
    pub mass: MassProperties,
}

pub fn scale_shape(source: &Shape, scale: Vec3) -> Result<ScaledShape> {
    let (shape, pose) = solver_shape(source, scale)?;
    let bounds = shape.compute_aabb(&pose);
    limits::vector("its lowest corner", bounds.mins, SIZE[1])?;
    limits::vector("its highest corner", bounds.maxs, SIZE[1])?;
    let mass = if shape.is_convex() {
        let thickness = shape.compute_local_aabb().extents().min_element();
        limits::number("its thickness", thickness, [SIZE[0], f32::INFINITY])?;
        inertia::of_shape(&shape, source.material.density).transform_by(&pose)
    } else {
        MassProperties::default()
    };
    Ok(ScaledShape { shape, pose, mass })
}

fn solver_shape(source: &Shape, scale: Vec3) -> Result<(SharedShape, Pose)> {
    let (local, size) = (source.pose.to_solver(), scale.abs());
    let is_uniform = size.x == size.y && size.y == size.z;
    let is_mirrored = scale.signum().element_product() < 0.0;
    let place = |points: &[Vec3]| points.iter().map(|&it| scale * (local * it)).collect::<Vec<_>>();
    let wind = |triangles: &[[u32; 3]]| -> Vec<[u32; 3]> {
        triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }).collect()
    };
    let hull_of = |points: &[Vec3]| {
        let (corners, faces) = hull::compute(points)?;
        polyhedron(place(&corners), &wind(&faces))
    };
    let centre = Pose::from_translation(scale * local.translation);

    Ok(match source.geometry {
        Geometry::Sphere(radius) if is_uniform => (SharedShape::ball(radius * size.x), centre),
        Geometry::Capsule { radius, half_height } if is_uniform => {
            let end = scale * (local.rotation * Vec3::Z * half_height);
            (SharedShape::capsule(-end, end, radius * size.x), centre)
        }
        Geometry::Cuboid(half) if local.rotation == Quat::IDENTITY => {
            let half = half * size;
            (SharedShape::cuboid(half.x, half.y, half.z), centre)
        }
        Geometry::Sphere(radius) => hull_of(&capsule_points(radius, 0.0))?,
        Geometry::Capsule { radius, half_height } => hull_of(&capsule_points(radius, half_height))?,
        Geometry::Cuboid(half) => {
            let sign = |corner: u32, axis: u32| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
            let corner = |it| half * Vec3::from_array([0, 1, 2].map(|axis| sign(it, axis)));
            hull_of(&[0, 1, 2, 3, 4, 5, 6, 7].map(corner))?
        }
        Geometry::Hull { ref points, ref faces } => polyhedron(place(points), &wind(faces))?,
        Geometry::Mesh { ref vertices, ref triangles, .. } => {
            // Not `ORIENTED`, with which parry reads normals that it weights with the platform's `acos`.
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
            let mesh = SharedShape::trimesh_with_flags(place(vertices), wind(triangles), flags);
            (mesh.map_err(invalid)?, Pose::IDENTITY)
        }
        Geometry::HeightField { columns, cell, ref heights } => {
            height_field(columns as usize, cell, heights, local.translation, scale)
        }
    })
}

/// Points on a capsule, whose hull lies within 4% of the radius of it.
fn capsule_points(radius: f32, half_height: f32) -> Vec<Vec3> {
    const AROUND: u32 = 16;
    const RINGS: u32 = 4;
    let mut points = vec![Vec3::Z * (half_height + radius), Vec3::Z * -(half_height + radius)];
    for (ring, step) in (0..RINGS).flat_map(|ring| (0..AROUND).map(move |step| (ring, step))) {
        let up = FRAC_PI_2 * ring as f32 / RINGS as f32;
        let around = TAU * step as f32 / AROUND as f32;
        let level = Vec2::new(cos(around), sin(around)) * radius * cos(up);
        let height = half_height + radius * sin(up);
        points.push(level.extend(height));
        points.extend((height > 0.0).then_some(level.extend(-height)));
    }
    points
}

/// The solver is most exact near a shape's own origin, so that is put among the corners.
fn polyhedron(mut corners: Vec<Vec3>, faces: &[[u32; 3]]) -> Result<(SharedShape, Pose)> {
    let centre = corners.iter().sum::<Vec3>() / corners.len() as f32;
    corners.iter_mut().for_each(|corner| *corner -= centre);
    let shape =
        SharedShape::convex_mesh(corners, faces).ok_or_else(|| invalid("its hull is too thin"))?;
    Ok((shape, Pose::from_translation(centre)))
}

/// The solver's field is centred, has y up, and cannot be mirrored. A quarter turn about x stands
/// it up, and makes its rows run against our y.
fn height_field(
    columns: usize,
    cell: Vec2,
    heights: &[f32],
    origin: Vec3,
    scale: Vec3,
) -> (SharedShape, Pose) {
    let rows = heights.len() / columns;
    let grid = Array2::from_fn(rows, columns, |row, column| {
        let row = if scale.y < 0.0 { row } else { rows - 1 - row };
        let column = if scale.x < 0.0 { columns - 1 - column } else { column };
        heights[row * columns + column] * scale.z
    });
    let span = cell * Vec2::new((columns - 1) as f32, (rows - 1) as f32) * scale.truncate();
    let mut flags = HeightFieldFlags::empty();
    flags.set(HeightFieldFlags::FIX_INTERNAL_EDGES, scale.z > 0.0);
    let mut field =
        HeightField::with_flags(grid, Vec3::new(span.x.abs(), 1.0, span.y.abs()), flags);
    if scale.x * scale.y < 0.0 {
        field.cells_statuses_mut().data_mut().fill(HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
    }
    let upright = Quat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);
    (SharedShape::new(field), Pose::from_parts(scale * origin + (span / 2.0).extend(0.0), upright))
}

#[cfg(test)]
mod tests {
    use throng_math::{Purpose, Random};

    use super::*;

    /// Parry skips its sum of two masses, and so the platform's `acos`, only for this very value.
    #[test]
    fn no_mass_is_exactly_none_once_it_is_placed_as_a_shape_is() {
        let mut random = Random::new(1, 0, 0, Purpose::new("fit"));
        let mut point = || Vec3::from_array([(); 3].map(|()| random.between(-2.0, 2.0)));
        let shapes = [
            Shape::sphere(1.0),
            Shape::capsule(0.5, 1.0),
            Shape::cuboid(Vec3::ONE),
            Shape::hull([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]),
            Shape::mesh(Vec3::AXES, [[0, 1, 2]]),
        ];
        for mut shape in shapes {
            shape.geometry = shape.geometry.cook().unwrap();
            for case in 0..20 {
                shape.pose = crate::Pose::new(point(), Quat::from_scaled_axis(point()));
                let scale = point().signum() * if case < 15 { Vec3::ONE } else { point() + 3.0 };
                let ScaledShape { pose, .. } = scale_shape(&shape, scale).unwrap();
                let none = MassProperties::default();
                assert_eq!(none.transform_by(&pose.inverse()).transform_by(&pose), none);
            }
        }
    }
}
