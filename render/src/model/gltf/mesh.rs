//! Reads a primitive's triangles and vertices, and merges the vertices that are equal.

use std::collections::HashMap;

use bytemuck::cast_slice;
use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Material};

use super::accessor::Reader;
use super::{At, MAX_TRIANGLES, MAX_VERTICES};

/// The most sets of joints, or of texture coordinates, that are read.
const SETS: u32 = 8;

/// A vertex attribute, with the same count of numbers for every vertex.
#[derive(Default)]
pub struct Attribute {
    numbers: Vec<f32>,
    width: usize,
}

/// A primitive, in which every vertex is used and no two are equal.
#[derive(Default)]
pub struct Mesh {
    pub material: Option<Index<Material>>,
    pub triangles: Vec<[u32; 3]>,
    pub positions: Attribute,
    pub normals: Option<Attribute>,
    pub colours: Option<Attribute>,
    pub uvs: Vec<Attribute>,
    /// Four joints and their weights in each set.
    pub influences: Vec<[Attribute; 2]>,
    /// What each morph target adds to the positions and to the normals.
    pub targets: Vec<[Option<Attribute>; 2]>,
}

impl Attribute {
    pub fn of(&self, vertex: usize) -> &[f32] {
        &self.numbers[vertex * self.width..][..self.width]
    }

    fn read(
        reader: &mut Reader,
        index: Index<Accessor>,
        shape: Type,
        vertices: u64,
    ) -> Result<Self, String> {
        let count = reader.accessor(index)?.count.0;
        if count != vertices {
            return Err(format!("accessor {index} has {count} elements for {vertices} vertices"));
        }
        Ok(Self { numbers: reader.numbers(index, shape)?, width: shape.multiplicity() })
    }
}

impl Mesh {
    /// Returns `None` for points, lines and primitives with no positions. `joints` is the size of the skin, if any.
    pub fn read(
        reader: &mut Reader,
        primitive: &Primitive,
        joints: Option<usize>,
    ) -> Result<Option<Self>, String> {
        let Valid(mode) = primitive.mode else { return Err("its mode is unknown".into()) };
        if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
            return Ok(None);
        }
        let find = |name: &Semantic| primitive.attributes.get(&Valid(name.clone())).copied();
        let Some(positions) = find(&Semantic::Positions) else { return Ok(None) };
        let count = reader.accessor(positions).at("POSITION")?.count.0;
        let over = || format!("its {count} vertices pass the limit of {MAX_VERTICES} in all");
        reader.vertices_left = reader.vertices_left.checked_sub(count).ok_or_else(over)?;
        let colours = find(&Semantic::Colors(0)).and_then(|it| reader.accessor(it).ok());
        let opaque = colours.is_some_and(|it| it.type_ == Valid(Type::Vec3));
        let mut attribute = |name: Semantic, shape| {
            let attribute = find(&name).map(|index| Attribute::read(reader, index, shape, count));
            attribute.transpose().at(name.to_string())
        };
        let mut mesh = Self {
            material: primitive.material,
            positions: attribute(Semantic::Positions, Type::Vec3)?.unwrap_or_default(),
            normals: attribute(Semantic::Normals, Type::Vec3)?,
            colours: attribute(Semantic::Colors(0), if opaque { Type::Vec3 } else { Type::Vec4 })?,
            ..Self::default()
        };
        for set in 0..SETS {
            let Some(uvs) = attribute(Semantic::TexCoords(set), Type::Vec2)? else { break };
            mesh.uvs.push(uvs);
        }
        for set in 0..SETS {
            let Some(size) = joints else { break };
            let Some(joints) = attribute(Semantic::Joints(set), Type::Vec4)? else { break };
            let weights = attribute(Semantic::Weights(set), Type::Vec4)?;
            let weights = weights.ok_or_else(|| format!("it has no WEIGHTS_{set}"))?;
            check_influences(&joints, &weights, size).at(format_args!("JOINTS_{set}"))?;
            mesh.influences.push([joints, weights]);
        }
        for (at, target) in primitive.targets.iter().flatten().enumerate() {
            // An empty target takes time for each vertex too.
            reader.charge(count)?;
            let [positions, normals] = [target.positions, target.normals].map(|index| {
                let attribute =
                    index.map(|index| Attribute::read(reader, index, Type::Vec3, count));
                attribute.transpose().at(format_args!("morph target {at}"))
            });
            mesh.targets.push([positions?, normals?]);
        }
        let corners = match primitive.indices {
            Some(index) => reader.indices(index, Type::Scalar).at("indices")?,
            None => (0..count as u32).collect(),
        };
        if let Some(corner) = corners.iter().find(|&&it| u64::from(it) >= count) {
            return Err(format!("indices: a triangle has vertex {corner} of {count}"));
        }
        mesh.triangles = triangles(mode, &corners, reader)?;
        mesh.weld();
        Ok(Some(mesh).filter(|it| !it.triangles.is_empty()))
    }

    pub fn vertices(&self) -> usize {
        self.positions.numbers.len() / 3
    }

    /// Merges equal vertices, and numbers them in the order in which the triangles first use them.
    fn weld(&mut self) {
        let mut renumbered = vec![None; self.vertices()];
        let mut attributes = vec![&mut self.positions];
        attributes.extend(self.normals.iter_mut().chain(&mut self.colours).chain(&mut self.uvs));
        attributes.extend(self.influences.iter_mut().flatten());
        attributes.extend(self.targets.iter_mut().flatten().flatten());
        let (mut seen, mut kept) = (HashMap::new(), Vec::new());
        for corner in self.triangles.as_flattened_mut() {
            let old = *corner as usize;
            *corner = *renumbered[old].get_or_insert_with(|| {
                // Adding zero turns -0 into 0.
                let bits =
                    attributes.iter().flat_map(|it| it.of(old)).map(|it| (it + 0.0).to_bits());
                *seen.entry(bits.collect::<Vec<_>>()).or_insert_with(|| {
                    kept.push(old);
                    kept.len() as u32 - 1
                })
            });
        }
        for attribute in attributes {
            attribute.numbers = kept.iter().flat_map(|&old| attribute.of(old)).copied().collect();
        }
    }
}

fn check_influences(joints: &Attribute, weights: &Attribute, size: usize) -> Result<(), String> {
    for (at, (&joint, &weight)) in joints.numbers.iter().zip(&weights.numbers).enumerate() {
        // Exporters leave any joint in a slot that has no weight.
        if weight < 0.0 {
            return Err(format!("vertex {} has a weight of {weight}", at / 4));
        } else if weight > 0.0 && (joint.fract() != 0.0 || !(0.0..size as f32).contains(&joint)) {
            return Err(format!("vertex {} has joint {joint}, and the skin has {size}", at / 4));
        }
    }
    Ok(())
}

fn triangles(mode: Mode, corners: &[u32], reader: &mut Reader) -> Result<Vec<[u32; 3]>, String> {
    let list = mode == Mode::Triangles;
    if list && !corners.len().is_multiple_of(3) {
        return Err(format!("its {} corners are not whole triangles", corners.len()));
    }
    let count = if list { corners.len() / 3 } else { corners.len().saturating_sub(2) };
    let over = || format!("its {count} triangles pass the limit of {MAX_TRIANGLES} in all");
    reader.triangles_left = reader.triangles_left.checked_sub(count).ok_or_else(over)?;
    let triangle = |at: usize| match mode {
        Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2].map(|it| corners[it]),
        Mode::TriangleFan => [at + 1, at + 2, 0].map(|it| corners[it]),
        _ => cast_slice(corners)[at],
    };
    // Strips are joined by triangles that repeat a corner.
    Ok((0..count).map(triangle).filter(|[a, b, c]| a != b && b != c && c != a).collect())
}
