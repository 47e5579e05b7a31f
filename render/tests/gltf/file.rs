//! Builds a glTF file.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{Vec3, vec3};
use serde_json::{Value, json};
use throng_render::model::{Gltf, Model, ModelError, TeamMask};

/// The first accessor of every file.
pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub data: Vec<u8>,
}

impl File {
    /// One node with one triangle.
    pub fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut file = Self { json, data: Vec::new() };
        file.floats(&TRIANGLE);
        file
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([]));
        let list = list.as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": bytes.len()});
        self.data.extend(bytes);
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        let bytes: Vec<_> = elements.iter().flatten().flat_map(|it| it.to_le_bytes()).collect();
        self.accessor(&bytes, 5126, N, elements.len())
    }

    pub fn bytes<const N: usize>(&mut self, elements: &[[u8; N]], normalised: bool) -> usize {
        let at = self.accessor(elements.as_flattened(), 5121, N, elements.len());
        self.json["accessors"][at]["normalized"] = json!(normalised);
        at
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][width.min(5) - 1];
        let view = self.view(bytes);
        let it =
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count});
        self.push("accessors", it)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, elements: &[[f32; N]]) {
        self.primitive()["attributes"][name] = json!(self.floats(elements));
    }

    /// Adds an animation of one channel, which has no name.
    pub fn animate<const N: usize>(
        &mut self,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let (input, output) = (self.floats(times.as_chunks::<1>().0), self.floats(values));
        let channel = json!({"sampler": 0, "target": {"node": node, "path": path}});
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        self.push("animations", json!({"channels": [channel], "samplers": [sampler]}));
    }

    /// Adds a material with this picture for its base colour.
    pub fn textured(&mut self, picture: &[u8]) -> usize {
        let view = self.view(picture);
        let image = self.push("images", json!({"bufferView": view}));
        let texture = json!({"index": self.push("textures", json!({"source": image}))});
        self.push("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}))
    }

    /// A file that uses most features.
    pub fn rich() -> Self {
        let mut file = Self::new();
        file.json["nodes"] = json!([
            {"mesh": 0, "skin": 0, "children": [1]},
            {"rotation": [0, 0, 0, 1], "scale": [1, 2, 1], "children": [2]},
            {"mesh": 0, "translation": [0, 1, 0]},
        ]);
        let matrices = file.floats(&[glam::Mat4::IDENTITY.to_cols_array(); 2]);
        file.push("skins", json!({"joints": [1, 2], "inverseBindMatrices": matrices}));
        file.primitive()["attributes"]["JOINTS_0"] = json!(file.bytes(&[[0, 1, 0, 0]; 3], false));
        file.attribute("WEIGHTS_0", &[[0.5, 0.5, 0.0, 0.0]; 3]);
        file.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
        file.attribute("TEXCOORD_0", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
        file.primitive()["indices"] = json!(file.bytes(&[[0], [1], [2]], false));
        file.primitive()["material"] = json!(file.textured(&png(2, &[[9; 4]; 4])));
        file.push("samplers", json!({"wrapS": 33071}));
        file.json["textures"][0]["sampler"] = json!(0);
        file.primitive()["targets"] = json!([{"POSITION": file.sparse(2, [0.0, 0.0, 1.0])}]);
        file.animate((1, "rotation"), "LINEAR", &[0.0, 0.5], &[[0.0, 0.6, 0.0, 0.8]; 2]);
        file.animate((0, "weights"), "CUBICSPLINE", &[0.0, 0.5], &[[0.5]; 6]);
        file
    }

    /// Three vectors, of which all but one are zero.
    pub fn sparse(&mut self, at: u8, value: [f32; 3]) -> usize {
        let indices = json!({"bufferView": self.view(&[at]), "componentType": 5121});
        let values = json!({"bufferView": self.view(value.map(f32::to_le_bytes).as_flattened())});
        let sparse = json!({"count": 1, "indices": indices, "values": values});
        let it = json!({"componentType": 5126, "type": "VEC3", "count": 3, "sparse": sparse});
        self.push("accessors", it)
    }

    pub fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.data.len(), "uri": uri}]);
        format!("{json:#}")
    }

    pub fn embedded(&self) -> String {
        let data = BASE64_STANDARD.encode(&self.data);
        self.text(Some(&format!("data:application/octet-stream;base64,{data}")))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.text(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [version, total, text, data] =
            [2, 28 + json.len() + self.data.len(), json.len(), self.data.len()]
                .map(|it| (it as u32).to_le_bytes());
        [&b"glTF"[..], &version, &total, &text, b"JSON", &json, &data, b"BIN\0", &self.data]
            .concat()
    }

    pub fn load(&self) -> Gltf {
        load(&self.glb()).unwrap()
    }

    pub fn bake(&self) -> Model {
        bake(&self.glb(), None).unwrap()
    }
}

pub fn load(bytes: &[u8]) -> Result<Gltf, ModelError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.gltf");
    fs::write(&path, bytes).unwrap();
    Gltf::load(&path)
}

/// Bakes every clip.
pub fn bake(bytes: &[u8], mask: Option<&TeamMask>) -> Result<Model, ModelError> {
    let gltf = load(bytes)?;
    gltf.bake(&gltf.clip_names().collect::<Vec<_>>(), mask)
}

pub fn png(width: usize, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    bytes
}

/// Checks where a corner of the finest level is, in glTF's axes.
#[track_caller]
pub fn assert_corner(model: &Model, frame: u16, corner: usize, [x, y, z]: [f32; 3]) {
    let (found, wanted) = (model.position(frame, model.levels()[0][corner]), vec3(z, x, y));
    let [low, high] = model.bounds();
    let slack = (high - low) / 2000.0 + Vec3::splat(1e-5);
    assert!((found - wanted).abs().cmple(slack).all(), "frame {frame}: {found} is not {wanted}");
}
