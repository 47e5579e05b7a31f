//! A small modelling kit: bones, parts that are attached to them, and poses that move them.
//!
//! Lengths are whole centimetres and angles whole degrees, which keeps the tables short.

mod bone;
mod mesh;
pub(super) mod paint;
mod pose;
mod shape;

use std::sync::Arc;

pub(super) use bone::{Bone, ROOT};
use glam::Vec3;
pub(super) use mesh::Mesh;
pub(super) use pose::{Move, Pose, keyed, scaled, shift, step, turn, vanish, wave};
use throng_render::model::{Baker, Model, Vertex};

/// A built-in model, in metres.
#[derive(Debug)]
pub(crate) struct Figure {
    pub model: Arc<Model>,
    /// The body radius that it is built for.
    pub radius: f32,
    /// Metres covered in one cycle of "walk".
    pub stride: f32,
}

/// A name, its seconds, its frames and its poses.
type Clip<'a> = (&'a str, f32, usize, &'a dyn Fn(f32) -> Pose);

/// How a unit moves. Each function takes the phase of its clip, from 0 to 1.
pub(super) struct Motion {
    /// Centimetres covered in one cycle of `walk`.
    pub stride: f32,
    pub idle: fn(f32) -> Pose,
    pub walk: fn(f32) -> Pose,
    pub attack: fn(f32) -> Pose,
    pub die: fn(f32) -> Pose,
}

impl Mesh {
    /// Bakes a unit, `scale` times as large as it was modelled.
    pub fn unit(&self, radius: f32, scale: f32, motion: &Motion) -> Figure {
        self.unit_with_sidearm(radius, scale, motion, None)
    }

    /// Bakes a unit that may have a second attack clip, for a weapon that launches nothing.
    pub fn unit_with_sidearm(
        &self,
        radius: f32,
        scale: f32,
        motion: &Motion,
        sidearm: Option<fn(f32) -> Pose>,
    ) -> Figure {
        let Motion { stride, idle, walk, attack, die } = *motion;
        // Whatever a pose would push into the ground is flattened on it.
        let fit = |point: Vec3| point.with_z(point.z.max(0.0)) * scale;
        let clips: [Clip; 4] = [
            ("idle", 2.0, 17, &|phase| idle(phase.fract())),
            ("walk", 1.0, 33, &|phase| walk(phase.fract())),
            ("attack", 1.0, 17, &attack),
            ("die", 0.8, 13, &die),
        ];
        let sidearm = sidearm.as_ref().map(|pose| -> Clip { ("sidearm", 1.0, 17, pose) });
        let clips = Vec::from_iter(clips.into_iter().chain(sidearm));
        self.bake(radius, stride * scale / 100.0, &clips, fit)
    }

    /// Bakes a prop that keeps still.
    pub fn prop(&self, radius: f32) -> Figure {
        self.bake(radius, 1.0, &[("idle", 1.0, 1, &|_| Pose::new())], |point| point)
    }

    /// Bakes a prop that repeats a movement every second.
    pub fn moving_prop(&self, radius: f32, idle: fn(f32) -> Pose) -> Figure {
        self.bake(radius, 1.0, &[("idle", 1.0, 17, &|phase| idle(phase.fract()))], |point| point)
    }

    fn bake(&self, radius: f32, stride: f32, clips: &[Clip], fit: impl Fn(Vec3) -> Vec3) -> Figure {
        let mut baker = self.baker();
        for &(name, seconds, frames, pose) in clips {
            let added = baker.clip(name, seconds, frames, |phase, positions, _normals| {
                let pose = pose(phase);
                let points = self.parts().flat_map(|part| part.posed(&pose));
                positions.extend(points.map(|point| fit(point) / 100.0));
            });
            added.expect("built-in clips are valid");
        }
        Figure { model: Arc::new(baker.bake().expect("built-in models are valid")), radius, stride }
    }

    fn baker(&self) -> Baker {
        let (mut vertices, mut levels) = (Vec::<Vertex>::new(), Vec::<Vec<u32>>::new());
        for part in self.parts() {
            levels.resize(levels.len().max(part.level + 1), Vec::new());
            let first = vertices.len() as u32;
            levels[part.level].extend(part.shape.triangles.iter().flatten().map(|at| first + at));
            vertices.extend(part.shape.points.iter().map(|_| part.paint));
        }
        Baker::new(vertices, levels)
    }
}

fn vector(whole: [i32; 3]) -> Vec3 {
    whole.map(|axis| axis as f32).into()
}
