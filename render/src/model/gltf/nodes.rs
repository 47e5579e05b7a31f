//! The tree of nodes, and their transforms.

use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::json::{Index, Node, Root};

use super::At;
use super::accessor::Reader;
use super::document::item;

pub struct Tree {
    parents: Vec<Option<usize>>,
    /// Every node, each after its parent.
    order: Vec<usize>,
}

/// All that an animation can change in a node.
#[derive(Clone)]
pub struct Pose {
    /// If set, it replaces the next three fields, which cannot hold a shear.
    pub matrix: Option<Mat4>,
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
    /// One for each morph target of the node's mesh.
    pub weights: Vec<f32>,
}

impl Tree {
    pub fn read(nodes: &[Node]) -> Result<Self, String> {
        let mut parents = vec![None; nodes.len()];
        for (at, node) in nodes.iter().enumerate() {
            for &child in node.children.iter().flatten() {
                item(nodes, child, "node").at(format_args!("node {at}"))?;
                if let Some(other) = parents[child.value()].replace(at) {
                    return Err(format!("node {child} is a child of both node {other} and {at}"));
                }
            }
        }
        let mut order: Vec<_> = (0..nodes.len()).filter(|&at| parents[at].is_none()).collect();
        let mut reached = vec![false; nodes.len()];
        let mut next = 0;
        while let Some(&at) = order.get(next) {
            reached[at] = true;
            order.extend(nodes[at].children.iter().flatten().map(Index::value));
            next += 1;
        }
        if let Some(lost) = reached.iter().position(|it| !it) {
            // No root is above this node, so following its parents ends in the cycle.
            let at = nodes.iter().fold(lost, |at, _| parents[at].unwrap_or(at));
            return Err(format!("node {at} is its own ancestor"));
        }
        Ok(Self { parents, order })
    }

    /// The nodes of the default scene, or else of the first, or else all of them.
    pub fn shown(&self, root: &Root) -> Result<Vec<usize>, String> {
        let mut shown = vec![root.scenes.is_empty(); self.order.len()];
        if let Some(scene) = root.scene.or(root.scenes.first().map(|_| Index::new(0))) {
            for &node in &item(&root.scenes, scene, "scene")?.nodes {
                item(&root.nodes, node, "node").at(format_args!("scene {scene}"))?;
                shown[node.value()] = true;
            }
        }
        for &at in &self.order {
            shown[at] |= self.parents[at].is_some_and(|parent| shown[parent]);
        }
        Ok((0..shown.len()).filter(|&at| shown[at]).collect())
    }

    /// For each node, the matrix from its own space to the model's.
    pub fn transforms(&self, poses: &[Pose]) -> Vec<Mat4> {
        // glTF's x, y and z are the model's y, z and x.
        let axes = Mat4::from_cols(Vec4::Y, Vec4::Z, Vec4::X, Vec4::W);
        let mut transforms = vec![axes; poses.len()];
        for &at in &self.order {
            transforms[at] = self.parents[at].map_or(axes, |it| transforms[it]) * poses[at].local();
        }
        transforms
    }
}

impl Pose {
    pub fn rest(reader: &mut Reader, node: &Node) -> Result<Self, String> {
        let mut weights = Vec::new();
        if let Some(mesh) = node.mesh {
            let mesh = item(&reader.root().meshes, mesh, "mesh")?;
            let targets = mesh.primitives.iter().map(|it| it.targets.as_ref().map_or(0, Vec::len));
            let targets = targets.max().unwrap_or(0);
            reader.charge((targets + mesh.primitives.len()) as u64)?;
            let given = node.weights.as_ref().or(mesh.weights.as_ref());
            weights.extend(given.into_iter().flatten().take(targets));
            weights.resize(targets, 0.0);
        }
        let matrix = node.matrix.map(|it| Mat4::from_cols_array(&it));
        let rotation = node.rotation.map_or(Some(Vec4::W), |it| Vec4::from(it.0).try_normalize());
        let rotation = Quat::from_vec4(rotation.ok_or("its rotation is not a unit quaternion")?);
        let translation = node.translation.map_or(Vec3::ZERO, Vec3::from);
        let scale = node.scale.map_or(Vec3::ONE, Vec3::from);
        let pose = Self { matrix, translation, rotation, scale, weights };
        if pose.local().is_finite() { Ok(pose) } else { Err("its transform is not finite".into()) }
    }

    /// Splits the matrix, if there is one, so that a channel can replace one component.
    pub fn decompose(&mut self) -> &mut Self {
        if let Some(matrix) = self.matrix.take() {
            (self.scale, self.rotation, self.translation) = matrix.to_scale_rotation_translation();
        }
        self
    }

    fn local(&self) -> Mat4 {
        self.matrix.unwrap_or_else(|| {
            Mat4::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
        })
    }
}
