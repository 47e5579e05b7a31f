//! Gives a plain colour to each simplified triangle that would show the wrong part of the texture.
//!
//! A triangle that spans a seam has corners in unrelated parts, and shows all that lies between.

use glam::{Vec2, Vec3, Vec4, vec3};
use gltf::json::texture::WrappingMode;

use super::atlas::sample;
use crate::model::{Image, Vertex};

/// Where a triangle is looked at, as shares of its corners.
const PROBES: [Vec3; 7] = [
    Vec3::splat(1.0 / 3.0),
    vec3(0.7, 0.15, 0.15),
    vec3(0.15, 0.7, 0.15),
    vec3(0.15, 0.15, 0.7),
    vec3(0.1, 0.45, 0.45),
    vec3(0.45, 0.1, 0.45),
    vec3(0.45, 0.45, 0.1),
];
/// The most triangles of the whole mesh that are looked at.
const MAX_PROBED: usize = 4096;
/// How much nearer a plain colour must be, as a share of white, to be worth three more vertices.
const MARGIN: f32 = 0.03;

/// A point on a triangle.
#[derive(Clone, Copy)]
struct Spot {
    position: Vec3,
    facing: Vec3,
    paint: Vertex,
    /// The colour and the team mask that are drawn there.
    look: Vec4,
}

/// Adds vertices for the triangles that it repaints. Gives the vertex that each of them moves with.
pub fn repaint(
    levels: &mut [Vec<u32>],
    positions: &[Vec3],
    vertices: &mut Vec<Vertex>,
    texture: &Image,
) -> Vec<usize> {
    let mut originals = Vec::new();
    let [whole, simplified @ ..] = levels else { return originals };
    let triangles = whole.as_chunks().0;
    let probed = triangles.iter().step_by(triangles.len().div_ceil(MAX_PROBED));
    let surface: Vec<_> = probed.flat_map(|&it| spots(it, positions, vertices, texture)).collect();
    for level in simplified.iter_mut().filter(|level| level.len() < whole.len()) {
        for triangle in level.as_chunks_mut().0 {
            let shown = spots(*triangle, positions, vertices, texture);
            let wanted = shown.map(|spot| nearest(&surface, spot));
            let error = |spots: [Spot; 7]| {
                let errors = spots.iter().zip(&wanted).map(|(a, b)| a.look.distance(b.look));
                errors.sum::<f32>() / PROBES.len() as f32
            };
            let plain = wanted.iter().map(|&spot| (error([spot; 7]), spot.paint));
            if let Some((least, paint)) = plain.min_by(|a, b| a.0.total_cmp(&b.0))
                && least + MARGIN < error(shown)
            {
                for corner in triangle {
                    originals.push(*corner as usize);
                    *corner = vertices.len() as u32;
                    vertices.push(paint);
                }
            }
        }
    }
    originals
}

fn nearest(surface: &[Spot], to: Spot) -> Spot {
    // The far side of a thin limb may be nearer than this side.
    let gap =
        |it: &Spot| it.position.distance_squared(to.position) * (1.5 - it.facing.dot(to.facing));
    *surface
        .iter()
        .map(|it| (gap(it), it))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(&to, |it| it.1)
}

fn spots(
    triangle: [u32; 3],
    positions: &[Vec3],
    vertices: &[Vertex],
    texture: &Image,
) -> [Spot; 7] {
    let [a, b, c] = triangle.map(|at| positions[at as usize]);
    let facing = (b - a).cross(c - a).normalize_or_zero();
    let corners = triangle.map(|at| vertices[at as usize]);
    PROBES.map(|shares| {
        let mix = |part: &dyn Fn(Vertex) -> f32| shares.dot(corners.map(part).into());
        let colour = [0, 1, 2].map(|at| mix(&|it| it.colour[at].into()).round() as u8);
        let team_mask = mix(&|it| it.team_mask.into()).round() as u8;
        let uv = [0, 1].map(|at| mix(&|it| it.uv[at]));
        let pixel = match texture.pixels() {
            [] => [255, 255, 255, 0],
            _ => sample(texture, Vec2::from(uv), [WrappingMode::Repeat; 2]),
        };
        let pixel = Vec4::from(pixel.map(f32::from)) / 255.0;
        let tint = Vec3::from(colour.map(f32::from)) / 255.0;
        let look = (tint * pixel.truncate()).extend(f32::from(team_mask) / 255.0 + pixel.w);
        let position = a * shares.x + b * shares.y + c * shares.z;
        Spot { position, facing, paint: Vertex { colour, team_mask, uv }, look }
    })
}
