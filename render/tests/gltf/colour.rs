//! Materials, the atlas and team masks.

use std::fs;

use glam::Vec2;
use serde_json::json;
use throng_render::model::{Model, TeamMask};

use crate::file::{File, bake, png};

pub const JPEG: &[u8] = include_bytes!("orange.jpg");
const RED_AND_BLUE: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 0, 255, 77]];

/// The texture at a share of the way along a triangle's first edge.
fn texel(model: &Model, triangle: usize, share: f32) -> [u8; 4] {
    let vertex = |corner| model.vertices()[model.levels()[0][3 * triangle + corner] as usize];
    let uv = Vec2::from(vertex(0).uv).lerp(vertex(1).uv.into(), share).fract_gl();
    let texture = model.texture().unwrap();
    let [width, height] = texture.size();
    texture.pixel((uv.x * width as f32) as u32, (uv.y * height as f32) as u32)
}

/// A triangle for each picture, whose first edge crosses it `repeats` times, and then plain ones.
fn gallery(pictures: &[&[u8]], plain: usize, repeats: f32) -> File {
    let mut file = File::new();
    file.attribute("TEXCOORD_0", &[[0.0, 0.0], [repeats, 0.0], [0.0, 1.0]]);
    let mut primitives = vec![file.primitive().clone(); pictures.len() + plain];
    for (primitive, picture) in primitives.iter_mut().zip(pictures) {
        primitive["material"] = json!(file.textured(picture));
    }
    file.json["meshes"][0]["primitives"] = json!(primitives);
    file
}

#[test]
fn the_factor_and_the_vertex_colour_multiply_before_srgb() {
    let mut file = File::new();
    let base = json!({"baseColorFactor": [0.5, 1, 0.5, 1]});
    file.primitive()["material"] =
        json!(file.push("materials", json!({"pbrMetallicRoughness": base})));
    file.attribute("COLOR_0", &[[1.0, 0.2, 0.4]; 3]);
    assert_eq!(file.bake().vertices()[0].colour, [188, 124, 124]);
    file.primitive()["attributes"]["COLOR_0"] = json!(file.bytes(&[[255, 51, 0, 9]; 3], true));
    assert_eq!(file.bake().vertices()[0].colour, [188, 124, 0]);
}

#[test]
fn a_lone_texture_is_kept_without_its_alpha() {
    let model = gallery(&[&png(2, &RED_AND_BLUE)], 0, 3.0).bake();
    assert_eq!(model.texture().unwrap().pixels(), [[255, 0, 0, 0], [0, 0, 255, 0]]);
    assert_eq!(model.vertices()[1].uv, [3.0, 0.0]);
}

#[test]
fn textures_and_plain_primitives_share_an_atlas() {
    let model = gallery(&[&png(2, &RED_AND_BLUE), JPEG], 1, 1.0).bake();
    assert_eq!([0.25, 0.75].map(|it| texel(&model, 0, it)), [[255, 0, 0, 0], [0, 0, 255, 0]]);
    let orange = texel(&model, 1, 0.5);
    assert!(orange.iter().zip([200, 100, 50, 0]).all(|(a, b)| a.abs_diff(b) < 3), "{orange:?}");
    assert_eq!(texel(&model, 2, 0.5), [255, 255, 255, 0]);
}

#[test]
fn tiles_wrap_as_their_samplers_say() {
    for (mode, reds) in
        [(10497, [255, 0, 255, 0]), (33648, [255, 0, 0, 255]), (33071, [255, 0, 0, 0])]
    {
        let mut file = gallery(&[&png(2, &RED_AND_BLUE)], 1, 2.0);
        file.json["textures"][0]["sampler"] = json!(file.push("samplers", json!({"wrapS": mode})));
        let model = file.bake();
        assert_eq!([0.125, 0.375, 0.625, 0.875].map(|it| texel(&model, 0, it)[0]), reds);
    }
}

#[test]
fn a_texture_transform_moves_the_coordinates() {
    let mut file = gallery(&[JPEG], 0, 1.0);
    file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"offset": [0.5, 0.25], "scale": [2, 1]}});
    assert_eq!(file.bake().vertices()[1].uv, [2.5, 0.25]);
}

#[test]
fn large_textures_shrink_to_fit() {
    let wide = png(4096, &RED_AND_BLUE.map(|it| [it; 2048]).concat());
    let model = gallery(&[&wide, &wide], 0, 1.0).bake();
    assert!(model.texture().unwrap().size().iter().all(|&side| side <= 2048));
    assert_eq!([0.25, 0.75].map(|it| texel(&model, 1, it)), [[255, 0, 0, 0], [0, 0, 255, 0]]);
}

#[test]
fn a_material_masks_its_vertices() {
    let mut file = gallery(&[JPEG], 1, 1.0);
    file.json["materials"][0]["name"] = json!("Cloak");
    let model = bake(&file.glb(), Some(&TeamMask::Material("Cloak".into()))).unwrap();
    let masks: Vec<_> = model.vertices().iter().map(|it| it.team_mask).collect();
    assert_eq!(masks, [255, 255, 255, 0, 0, 0]);
    let error = bake(&file.glb(), Some(&TeamMask::Material("Cape".into()))).unwrap_err();
    assert!(error.to_string().ends_with("there is no material `Cape`; it has `Cloak`"));
}

#[test]
fn a_picture_becomes_the_alpha_of_textured_and_plain_tiles() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mask.png");
    fs::write(&path, png(4, &[[255; 4], [0, 0, 0, 255], [255, 255, 255, 0], [255; 4]])).unwrap();
    let file = gallery(&[&png(2, &RED_AND_BLUE)], 1, 1.0);
    let model = bake(&file.glb(), Some(&TeamMask::Picture(path))).unwrap();
    for triangle in 0..2 {
        let masks = [0.125, 0.375, 0.625, 0.875].map(|it| texel(&model, triangle, it)[3]);
        assert_eq!(masks, [255, 0, 0, 255]);
    }
}
