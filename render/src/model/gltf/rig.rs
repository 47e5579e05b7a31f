//! Gathers a scene's meshes and skins, and poses their vertices.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Vec3};
use gltf::json::accessor::Type;
use gltf::json::{Index, Material, Skin};

use super::accessor::Reader;
use super::document::item;
use super::mesh::{Mesh, Room};
use super::nodes::{Pose, Tree};
use super::{At, MAX_PRIMITIVES};

pub struct Rig {
    tree: Tree,
    rest: Vec<Pose>,
    /// Each joint's node and inverse bind matrix, by the skin's number.
    skins: BTreeMap<usize, Vec<(usize, Mat4)>>,
    parts: Vec<Part>,
    /// For each vertex after those of the parts, the one that it moves with.
    copies: Vec<usize>,
}

/// A primitive on a node. The model's vertices are those of one part after another.
pub struct Part {
    /// Where it is in the file, for errors.
    pub place: String,
    pub mesh: Mesh,
    node: usize,
    skin: Option<usize>,
}

impl Rig {
    pub fn read(reader: &mut Reader) -> Result<Self, String> {
        let root = reader.root();
        let tree = Tree::read(&root.nodes)?;
        let nodes = root.nodes.iter().enumerate();
        let rest = nodes.map(|(at, node)| Pose::rest(reader, node).at(format_args!("node {at}")));
        let rest = rest.collect::<Result<_, _>>()?;
        let (mut skins, mut parts, mut room) = (BTreeMap::new(), Vec::new(), Room::default());
        for node in tree.shown(root)? {
            let Some(mesh) = root.nodes[node].mesh else { continue };
            let skin = root.nodes[node].skin;
            if let Some(skin) = skin.filter(|it| !skins.contains_key(&it.value())) {
                let joints = joints(reader, skin).at(format_args!("node {node}, skin {skin}"))?;
                skins.insert(skin.value(), joints);
            }
            let skin = skin.map(|it| it.value());
            let joints = skin.map(|it| skins[&it].len());
            for (at, primitive) in item(&root.meshes, mesh, "mesh")?.primitives.iter().enumerate() {
                let place = format!("node {node}, mesh {mesh}, primitive {at}");
                let mesh = Mesh::read(reader, primitive, joints, &mut room).at(&place)?;
                parts.extend(mesh.map(|mesh| Part { place, mesh, node, skin }));
                if parts.len() > MAX_PRIMITIVES {
                    return Err(format!("it passes the limit of {MAX_PRIMITIVES} primitives"));
                }
            }
        }
        if parts.is_empty() {
            return Err("its scene has no triangles".into());
        }
        Ok(Self { tree, rest, skins, parts, copies: Vec::new() })
    }

    pub fn copy(&mut self, vertices: Vec<usize>) {
        self.copies = vertices;
    }

    /// For each vertex, whether its material is double-sided.
    pub fn double_sided(&self, materials: &[Material]) -> Vec<bool> {
        let mut all = Vec::new();
        for Part { mesh, .. } in &self.parts {
            let material = mesh.material.and_then(|it| materials.get(it.value()));
            all.resize(all.len() + mesh.vertices(), material.is_some_and(|it| it.double_sided));
        }
        for &vertex in &self.copies {
            all.push(all[vertex]);
        }
        all
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn rest(&self) -> &[Pose] {
        &self.rest
    }

    /// The positions at rest, and the triangles, turned over where they are mirrored.
    pub fn rest_shape(&self) -> Result<(Vec<Vec3>, Vec<u32>), String> {
        let (mut positions, mut mirrored, mut corners) = (Vec::new(), Vec::new(), Vec::new());
        self.each_vertex(&self.rest, |matrix, position, _| {
            positions.push(matrix.transform_point3(position));
            mirrored.push(Mat3::from_mat4(matrix).determinant() < 0.0);
        });
        let mut first = 0;
        for Part { place, mesh, .. } in &self.parts {
            let own = &positions[first..][..mesh.vertices()];
            if let Some(far) = own.iter().find(|it| !it.abs().cmplt(Vec3::splat(1e9)).all()) {
                return Err(format!("{place}: a vertex rests at {far}, which is too far"));
            }
            for triangle in &mesh.triangles {
                let [a, b, c] = triangle.map(|it| it + first as u32);
                corners.extend(if mirrored[a as usize] { [a, c, b] } else { [a, b, c] });
            }
            first += own.len();
        }
        Ok((positions, corners))
    }

    /// Pushes every vertex's position, and its normal if every part has normals.
    pub fn pose(&self, poses: &[Pose], positions: &mut Vec<Vec3>, normals: &mut Vec<Vec3>) {
        let first = positions.len();
        let smooth = self.parts.iter().all(|part| part.mesh.normals.is_some());
        self.each_vertex(poses, |matrix, position, normal| {
            positions.push(matrix.transform_point3(position));
            if smooth {
                // The inverse transpose but for its scale, which a flattened node does not have.
                let [x, y, z] = [0, 1, 2].map(|at| matrix.col(at).truncate());
                let cofactors = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
                normals.push(cofactors * normal * x.dot(cofactors.x_axis).signum());
            }
        });
        for &vertex in &self.copies {
            positions.push(positions[first + vertex]);
            normals.extend(normals.get(first + vertex).copied());
        }
    }

    /// Gives each vertex's matrix, and its position and normal after morphing.
    fn each_vertex(&self, poses: &[Pose], mut visit: impl FnMut(Mat4, Vec3, Vec3)) {
        let placed = self.tree.place(poses);
        let bound = |&(node, inverse_bind): &(usize, Mat4)| placed[node] * inverse_bind;
        let palettes: BTreeMap<_, Vec<_>> =
            self.skins.iter().map(|(&at, skin)| (at, skin.iter().map(bound).collect())).collect();
        for Part { mesh, node, skin, .. } in &self.parts {
            let palette = skin.map_or(&[][..], |it| &palettes[&it]);
            for vertex in 0..mesh.vertices() {
                let mut morphed = [Some(&mesh.positions), mesh.normals.as_ref()]
                    .map(|column| column.map_or(Vec3::ZERO, |it| Vec3::from_slice(it.of(vertex))));
                for (target, &weight) in mesh.targets.iter().zip(&poses[*node].weights) {
                    for (vector, offsets) in morphed.iter_mut().zip(target) {
                        if let Some(offsets) = offsets {
                            *vector += Vec3::from_slice(offsets.of(vertex)) * weight;
                        }
                    }
                }
                let matrix = blend(mesh, vertex, palette).unwrap_or(placed[*node]);
                visit(matrix, morphed[0], morphed[1]);
            }
        }
    }
}

/// Gives `None` if no joint holds the vertex.
fn blend(mesh: &Mesh, vertex: usize, palette: &[Mat4]) -> Option<Mat4> {
    let (mut sum, mut total) = (Mat4::ZERO, 0.0);
    for [joints, weights] in &mesh.influences {
        for (&joint, &weight) in joints.of(vertex).iter().zip(weights.of(vertex)) {
            if weight > 0.0 {
                sum += palette[joint as usize] * weight;
                total += weight;
            }
        }
    }
    (total > 0.0).then(|| sum / total)
}

fn joints(reader: &mut Reader, skin: Index<Skin>) -> Result<Vec<(usize, Mat4)>, String> {
    let skin = item(&reader.root().skins, skin, "skin")?;
    let count = skin.joints.len();
    reader.spend(16 * count as u64)?;
    let mut matrices = vec![Mat4::IDENTITY; count];
    if let Some(index) = skin.inverse_bind_matrices {
        matrices =
            reader.numbers(index, Type::Mat4)?.chunks(16).map(Mat4::from_cols_slice).collect();
        if matrices.len() < count {
            let found = matrices.len();
            return Err(format!("accessor {index} has {found} matrices for {count} joints"));
        }
    }
    for &joint in &skin.joints {
        item(&reader.root().nodes, joint, "node")?;
    }
    Ok(skin.joints.iter().map(Index::value).zip(matrices).collect())
}
