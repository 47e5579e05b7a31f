//! Simplifies a mesh for distance, without moving or adding a vertex.

use bytemuck::cast_slice;
use glam::Vec3;
use optimesh::simplifier::{
    Attributes, SIMPLIFY_PERMISSIVE, SIMPLIFY_PRUNE, SimplifyTarget, VertexData, simplify_sloppy,
    simplify_with_attributes,
};

use crate::model::Vertex;

/// The most triangles in the middle level and in the last.
const MIDDLE: usize = 400;
const FAR: usize = 40;
/// How much an error in colour, team mask and texture coordinates counts beside one in shape.
/// They are small because the outline matters most, and a wrong colour can be repainted.
const WEIGHTS: [f32; 6] = [0.02, 0.02, 0.02, 0.05, 0.02, 0.02];

/// A mesh that is small enough for the last level is left whole in all three.
pub fn levels(whole: Vec<u32>, positions: &[Vec3], vertices: &[Vertex]) -> Vec<Vec<u32>> {
    let looks = vertices.iter().map(|&Vertex { colour: [red, green, blue], team_mask, uv }| {
        let [red, green, blue, team] =
            [red, green, blue, team_mask].map(|it| f32::from(it) / 255.0);
        [red, green, blue, team, uv[0], uv[1]]
    });
    let looks: Vec<_> = looks.collect();
    let [middle, far] = [(whole.len() / 3 / 4).clamp(FAR, MIDDLE), FAR]
        .map(|triangles| simplify(&whole, positions, &looks, 3 * triangles));
    let far = if far.len() > middle.len() { middle.clone() } else { far };
    vec![whole, middle, far]
}

/// Gives at least one triangle, and at most `corners` corners.
fn simplify(whole: &[u32], positions: &[Vec3], looks: &[[f32; 6]], corners: usize) -> Vec<u32> {
    if whole.len() <= corners {
        return whole.to_vec();
    }
    let shape = VertexData { positions: cast_slice(positions), count: positions.len(), stride: 12 };
    let looks = Attributes { data: looks.as_flattened(), stride: 24, weights: &WEIGHTS, count: 6 };
    let mut out = vec![0; whole.len()];
    // Seams and loose pieces can each stop the collapse, or make it eat the outline instead.
    let attempts = [0, SIMPLIFY_PERMISSIVE, SIMPLIFY_PERMISSIVE | SIMPLIFY_PRUNE].map(|options| {
        let target = SimplifyTarget { target_index_count: corners, target_error: 1.0, options };
        let (count, error) =
            simplify_with_attributes(&mut out, whole, &shape, &looks, None, &target);
        (corners / 2..=corners).contains(&count).then(|| (out[..count].to_vec(), error))
    });
    if let Some((best, _)) = attempts.into_iter().flatten().min_by(|a, b| a.1.total_cmp(&b.1)) {
        return best;
    }
    match simplify_sloppy(&mut out, whole, &shape, None, corners, 1.0) {
        (count, _) if (1..=corners).contains(&count) => out[..count].to_vec(),
        _ => largest(whole, positions, corners),
    }
}

fn largest(whole: &[u32], positions: &[Vec3], corners: usize) -> Vec<u32> {
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|at| positions[at as usize]);
        (b - a).cross(c - a).length()
    };
    let mut triangles = whole.as_chunks().0.to_vec();
    triangles.sort_by(|a, b| area(b).total_cmp(&area(a)));
    triangles.as_flattened()[..corners].to_vec()
}
