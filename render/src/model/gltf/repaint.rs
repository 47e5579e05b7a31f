//! Gives a plain colour to each simplified triangle that would show the wrong part of the texture.
//!
//! A triangle that spans a seam has corners in unrelated parts of the texture, and shows all that lies between them.

use glam::{Vec3, Vec4, vec3};

use crate::model::{Image, Vertex};

/// The points at which a triangle is sampled, in barycentric coordinates.
const PROBES: [Vec3; 7] = [
    Vec3::splat(1.0 / 3.0),
    vec3(0.7, 0.15, 0.15),
    vec3(0.15, 0.7, 0.15),
    vec3(0.15, 0.15, 0.7),
    vec3(0.1, 0.45, 0.45),
    vec3(0.45, 0.1, 0.45),
    vec3(0.45, 0.45, 0.1),
];
/// The most triangles of the finest level that are sampled.
const MAX_PROBED: usize = 4096;
/// The least drop in error, as a fraction of white, for which a plain colour is worth three more vertices.
const MARGIN: f32 = 0.03;

/// A point on a triangle.
#[derive(Clone, Copy)]
struct Sample {
    position: Vec3,
    facing: Vec3,
    paint: Vertex,
    /// The colour and the team mask that are drawn there.
    shade: Vec4,
}

/// Adds vertices for the triangles that it repaints. Returns the original of each new vertex.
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
    let surface: Vec<_> =
        probed.flat_map(|&it| samples(it, positions, vertices, texture)).collect();
    for level in simplified.iter_mut().filter(|level| level.len() < whole.len()) {
        for triangle in level.as_chunks_mut().0 {
            let shown = samples(*triangle, positions, vertices, texture);
            let wanted = shown.map(|sample| nearest(&surface, sample));
            let error = |samples: [Sample; 7]| {
                let errors = samples.iter().zip(&wanted).map(|(a, b)| a.shade.distance(b.shade));
                errors.sum::<f32>() / PROBES.len() as f32
            };
            let plain = wanted.iter().map(|&sample| (error([sample; 7]), sample.paint));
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

fn nearest(surface: &[Sample], to: Sample) -> Sample {
    // The far side of a thin limb may be nearer than this side.
    let gap =
        |it: &Sample| it.position.distance_squared(to.position) * (1.5 - it.facing.dot(to.facing));
    let gaps = surface.iter().map(|it| (gap(it), it));
    gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(to, |it| *it.1)
}

fn samples(
    triangle: [u32; 3],
    positions: &[Vec3],
    vertices: &[Vertex],
    texture: &Image,
) -> [Sample; 7] {
    let [a, b, c] = triangle.map(|at| positions[at as usize]);
    let facing = (b - a).cross(c - a).normalize_or_zero();
    let corners = triangle.map(|at| vertices[at as usize]);
    PROBES.map(|weights| {
        let mix = |part: &dyn Fn(Vertex) -> f32| weights.dot(corners.map(part).into());
        let colour = [0, 1, 2].map(|at| mix(&|it| it.colour[at].into()).round() as u8);
        let team_mask = mix(&|it| it.team_mask.into()).round() as u8;
        let uv = [0, 1].map(|at| mix(&|it| it.uv[at]));
        let paint = Vertex { colour, team_mask, uv };
        let (own, texel) = (paint.colour_and_mask(), texture.texel(uv.into()));
        let position = a * weights.x + b * weights.y + c * weights.z;
        Sample { position, facing, paint, shade: (own * texel).with_w(own.w + texel.w) }
    })
}
