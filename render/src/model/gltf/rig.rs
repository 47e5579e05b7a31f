//! Gathers a scene's meshes and skins, and poses their vertices.

use std::collections::BTreeMap;

use glam::{Mat3, Mat4, Vec3};
use gltf::json::accessor::Type;
use gltf::json::{Index, Material, Skin};

use super::accessor::Reader;
use super::document::item;
use super::mesh::Mesh;
use super::nodes::{Pose, Tree};
use super::{At, MAX_PRIMITIVES};

pub struct Rig {
    tree: Tree,
    pub rest: Vec<Pose>,
    /// Each joint's node and inverse bind matrix, by the skin's number.
    skins: BTreeMap<usize, Vec<(usize, Mat4)>>,
    pub primitives: Vec<NodeMesh>,
    /// For each vertex that repainting added, the original whose position it takes.
    pub copies: Vec<usize>,
}

/// A primitive on a node. The model's vertices are those of each primitive in turn.
pub struct NodeMesh {
    /// The primitive's place in the file, for errors.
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
        let (mut skins, mut primitives) = (BTreeMap::new(), Vec::new());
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
                let mesh = Mesh::read(reader, primitive, joints).at(&place)?;
                primitives.extend(mesh.map(|mesh| NodeMesh { place, mesh, node, skin }));
                if primitives.len() > MAX_PRIMITIVES {
                    return Err(format!("it passes the limit of {MAX_PRIMITIVES} primitives"));
                }
            }
        }
        if primitives.is_empty() {
            return Err("its scene has no triangles".into());
        }
        Ok(Self { tree, rest, skins, primitives, copies: Vec::new() })
    }

    /// For each vertex, whether its material is double-sided.
    pub fn double_sided(&self, materials: &[Material]) -> Vec<bool> {
        let mut all = Vec::new();
        for NodeMesh { mesh, .. } in &self.primitives {
            let material = mesh.material.and_then(|it| materials.get(it.value()));
            all.resize(all.len() + mesh.vertices(), material.is_some_and(|it| it.double_sided));
        }
        for &vertex in &self.copies {
            all.push(all[vertex]);
        }
        all
    }

    /// The positions at rest, and the triangles, with their winding reversed where they are mirrored.
    pub fn rest_shape(&self) -> Result<(Vec<Vec3>, Vec<u32>), String> {
        let (mut positions, mut mirrored, mut corners) = (Vec::new(), Vec::new(), Vec::new());
        self.each_vertex(&self.rest, |matrix, position, _| {
            positions.push(matrix.transform_point3(position));
            mirrored.push(Mat3::from_mat4(matrix).determinant() < 0.0);
        });
        let mut first = 0;
        for NodeMesh { place, mesh, .. } in &self.primitives {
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

    /// Pushes every vertex's position, and its normal if every primitive has normals.
    pub fn pose(&self, poses: &[Pose], positions: &mut Vec<Vec3>, normals: &mut Vec<Vec3>) {
        let first = positions.len();
        let smooth = self.primitives.iter().all(|primitive| primitive.mesh.normals.is_some());
        self.each_vertex(poses, |matrix, position, normal| {
            positions.push(matrix.transform_point3(position));
            if smooth {
                // The inverse transpose, without the division by a determinant that is 0 for a flattened node.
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

    /// Visits each vertex's matrix, and its position and normal after morphing.
    fn each_vertex(&self, poses: &[Pose], mut visit: impl FnMut(Mat4, Vec3, Vec3)) {
        let transforms = self.tree.transforms(poses);
        let bound = |&(node, inverse_bind): &(usize, Mat4)| transforms[node] * inverse_bind;
        let palettes: BTreeMap<_, Vec<_>> =
            self.skins.iter().map(|(&at, skin)| (at, skin.iter().map(bound).collect())).collect();
        for NodeMesh { mesh, node, skin, .. } in &self.primitives {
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
                let matrix = blend(mesh, vertex, palette).unwrap_or(transforms[*node]);
                visit(matrix, morphed[0], morphed[1]);
            }
        }
    }
}

/// Blends a vertex's joint matrices. Returns `None` if no joint has a weight.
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
    reader.charge(16 * count as u64)?;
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
