//! Simplifies a mesh into levels of detail, without moving or adding a vertex.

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
/// The weights of errors in colour, team mask and texture coordinates, relative to errors in shape. They are small
/// because the outline matters most, and a wrong colour can be repainted.
const WEIGHTS: [f32; 6] = [0.02, 0.02, 0.02, 0.05, 0.02, 0.02];

/// A mesh that is small enough for the last level is left whole in all three.
pub fn levels(finest: Vec<u32>, positions: &[Vec3], vertices: &[Vertex]) -> Vec<Vec<u32>> {
    let of_vertex = |vertex: &Vertex| {
        let [red, green, blue, team] = vertex.colour_and_mask().to_array();
        [red, green, blue, team, vertex.uv[0], vertex.uv[1]]
    };
    let paint: Vec<_> = vertices.iter().map(of_vertex).collect();
    let [middle, far] = [(finest.len() / 3 / 4).clamp(FAR, MIDDLE), FAR]
        .map(|triangles| simplify(&finest, positions, &paint, 3 * triangles));
    let far = if far.len() > middle.len() { middle.clone() } else { far };
    vec![finest, middle, far]
}

/// Returns at least one triangle, and at most `corners` indices.
fn simplify(finest: &[u32], positions: &[Vec3], paint: &[[f32; 6]], corners: usize) -> Vec<u32> {
    if finest.len() <= corners {
        return finest.to_vec();
    }
    let shape = VertexData { positions: cast_slice(positions), count: positions.len(), stride: 12 };
    let paint = Attributes { data: paint.as_flattened(), stride: 24, weights: &WEIGHTS, count: 6 };
    let mut out = vec![0; finest.len()];
    // Seams and loose pieces can each stop the collapse, or make it destroy the outline, so try three ways.
    let attempts = [0, SIMPLIFY_PERMISSIVE, SIMPLIFY_PERMISSIVE | SIMPLIFY_PRUNE].map(|options| {
        let target = SimplifyTarget { target_index_count: corners, target_error: 1.0, options };
        let (count, error) =
            simplify_with_attributes(&mut out, finest, &shape, &paint, None, &target);
        (corners / 2..=corners).contains(&count).then(|| (out[..count].to_vec(), error))
    });
    if let Some((best, _)) = attempts.into_iter().flatten().min_by(|a, b| a.1.total_cmp(&b.1)) {
        return best;
    }
    match simplify_sloppy(&mut out, finest, &shape, None, corners, 1.0) {
        (count, _) if (1..=corners).contains(&count) => out[..count].to_vec(),
        _ => largest(finest, positions, corners),
    }
}

fn largest(finest: &[u32], positions: &[Vec3], corners: usize) -> Vec<u32> {
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|at| positions[at as usize]);
        (b - a).cross(c - a).length()
    };
    let mut triangles = finest.as_chunks().0.to_vec();
    triangles.sort_by(|a, b| area(b).total_cmp(&area(a)));
    triangles.as_flattened()[..corners].to_vec()
}
