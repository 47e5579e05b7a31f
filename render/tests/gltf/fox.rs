//! Khronos's sample fox, against skinning in `f64` that shares no code with the importer.

use std::array::from_fn;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::Value;
use throng_render::model::Gltf;

struct Fox {
    json: Value,
    data: Vec<u8>,
}

/// A node's translation, rotation and scale.
type Pose = [Vec<f64>; 3];
const PATHS: [&str; 3] = ["translation", "rotation", "scale"];

fn whole(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn cross(a: &[f64], b: &[f64]) -> [f64; 3] {
    from_fn(|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3])
}

impl Fox {
    fn new(bytes: &[u8]) -> Self {
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self {
            json: serde_json::from_slice(&bytes[20..end]).unwrap(),
            data: bytes[end + 8..].to_vec(),
        }
    }

    fn rows(&self, accessor: &Value, width: usize) -> Vec<Vec<f64>> {
        let accessor = &self.json["accessors"][whole(accessor)];
        let view = &self.json["bufferViews"][whole(&accessor["bufferView"])];
        let size = if accessor["componentType"] == 5126 { 4 } else { 2 };
        let start = whole(&view["byteOffset"]) + whole(&accessor["byteOffset"]);
        let stride = whole(&view["byteStride"]).max(size * width);
        let number = |bytes: &[u8]| match *bytes {
            [a, b] => f64::from(u16::from_le_bytes([a, b])),
            _ => f64::from(f32::from_le_bytes(bytes.try_into().unwrap())),
        };
        let row =
            |at| self.data[start + at * stride..].chunks(size).take(width).map(number).collect();
        (0..whole(&accessor["count"])).map(row).collect()
    }

    fn poses(&self, animation: &Value, time: f64) -> Vec<Pose> {
        let defaults = [vec![0.0; 3], vec![0.0, 0.0, 0.0, 1.0], vec![1.0; 3]];
        let rest = |node: &Value| {
            from_fn(|at| {
                serde_json::from_value(node[PATHS[at]].clone()).unwrap_or(defaults[at].clone())
            })
        };
        let mut poses: Vec<Pose> = list(&self.json["nodes"]).iter().map(rest).collect();
        for channel in list(&animation["channels"]) {
            let sampler = &animation["samplers"][whole(&channel["sampler"])];
            let path = PATHS.iter().position(|it| channel["target"]["path"] == *it).unwrap();
            let times = self.rows(&sampler["input"], 1).concat();
            let values = self.rows(&sampler["output"], defaults[path].len());
            let key = times[..times.len() - 1].iter().rposition(|&it| it <= time).unwrap_or(0);
            let t = ((time - times[key]) / (times[key + 1] - times[key])).clamp(0.0, 1.0);
            let pairs = values[key].iter().zip(&values[key + 1]);
            let dot: f64 = pairs.clone().map(|(a, b)| a * b).sum();
            let (mut from, mut to) = (1.0 - t, t);
            if PATHS[path] == "rotation" {
                let angle = dot.abs().min(1.0).acos().max(1e-9);
                [from, to] = [from, to * dot.signum()].map(|it| (it * angle).sin() / angle.sin());
            }
            poses[whole(&channel["target"]["node"])][path] =
                pairs.map(|(a, b)| a * from + b * to).collect();
        }
        poses
    }

    /// Takes a point from a node's space up through each of its ancestors.
    fn lift(&self, poses: &[Pose], node: usize, point: [f64; 3]) -> [f64; 3] {
        let [shift, turn, scale] = &poses[node];
        let point: [f64; 3] = from_fn(|at| point[at] * scale[at]);
        let once = cross(turn, &point);
        let twice = cross(turn, &once);
        let point = from_fn(|at| point[at] + 2.0 * (turn[3] * once[at] + twice[at]) + shift[at]);
        let is_parent = |it: &Value| list(&it["children"]).iter().any(|child| whole(child) == node);
        let parent = list(&self.json["nodes"]).iter().position(is_parent);
        parent.map_or(point, |parent| self.lift(poses, parent, point))
    }

    /// Every corner of every triangle.
    fn corners(&self, animation: &Value, time: f64) -> Vec<[f64; 3]> {
        let (poses, skin) = (self.poses(animation, time), &self.json["skins"][0]);
        let matrices = self.rows(&skin["inverseBindMatrices"], 16);
        let attributes = &self.json["meshes"][0]["primitives"][0]["attributes"];
        let [points, joints, weights] = [("POSITION", 3), ("JOINTS_0", 4), ("WEIGHTS_0", 4)]
            .map(|(name, width)| self.rows(&attributes[name], width));
        let corner = |(at, p): (usize, &Vec<f64>)| {
            joints[at].iter().zip(&weights[at]).fold([0.0; 3], |sum, (&joint, weight)| {
                let m = &matrices[joint as usize];
                let bound =
                    from_fn(|i| m[i] * p[0] + m[4 + i] * p[1] + m[8 + i] * p[2] + m[12 + i]);
                let moved = self.lift(&poses, whole(&skin["joints"][joint as usize]), bound);
                from_fn(|i| sum[i] + weight * moved[i])
            })
        };
        points.iter().enumerate().map(corner).collect()
    }
}

#[test]
#[ignore = "needs Fox.glb in the folder that GLTF_MODELS names"]
fn the_fox_matches_direct_skinning() {
    let path = PathBuf::from(env::var_os("GLTF_MODELS").expect("GLTF_MODELS")).join("Fox.glb");
    let fox = Fox::new(&fs::read(&path).unwrap());
    let model = Gltf::load(&path).unwrap().bake(&["Survey", "Walk", "Run"], None).unwrap();
    let sizes: Vec<_> = model.levels().iter().map(|it| it.len() / 3).collect();
    assert!(matches!(sizes[..], [576, 130..=144, 32..=40]), "{sizes:?}");

    // A vertex that only a simplified level uses follows the corner on which it rests.
    let rest = |vertex| model.position(model.frames() as u16 - 1, vertex);
    let corner_of = |vertex| model.levels()[0].iter().position(|&it| rest(it) == rest(vertex));
    let vertices = (0..model.vertices().len() as u32).map(|it| (corner_of(it).unwrap(), it));
    let pairs: Vec<_> = model.levels()[0].iter().copied().enumerate().chain(vertices).collect();

    let [low, high] = model.bounds();
    let half_step = (high - low) / glam::vec3(2047.0, 2047.0, 1023.0) / 2.0;
    let mut worst = 0.0f64;
    for clip in model.clips() {
        let name = clip.name();
        let animation = list(&fox.json["animations"]).iter().find(|it| it["name"] == name);
        let animation = animation.unwrap_or(&Value::Null);
        let times = list(&animation["samplers"]).iter().flat_map(|it| fox.rows(&it["input"], 1));
        let seconds = times.flatten().fold(0.0, f64::max);
        assert_eq!(f64::from(clip.seconds()), seconds);
        for frame in 0..clip.frames() {
            let time = seconds * f64::from(frame) / f64::from((clip.frames() - 1).max(1));
            let corners = fox.corners(animation, time);
            for &(corner, vertex) in &pairs {
                let [x, y, z] = corners[corner];
                let found = model.position(clip.first() + frame, vertex);
                for (axis, wanted) in [z, x, y].into_iter().enumerate() {
                    let error = (f64::from(found[axis]) - wanted).abs();
                    let slack = f64::from(half_step[axis]) + 1e-3;
                    assert!(error <= slack, "{name} frame {frame}, vertex {vertex}: {error}");
                    worst = worst.max(error);
                }
            }
        }
    }
    println!("worst error {worst:.4}; half a step {half_step}; size {}; {sizes:?}", high - low);
}
