//! Containers, nodes, triangles and skins.

use std::f32::consts::FRAC_1_SQRT_2;
use std::fs;

use glam::{Mat4, Vec3, vec3};
use serde_json::json;
use throng_render::model::{Gltf, Model};

use crate::file::{File, TRIANGLE, assert_corner, bake};

fn facings(model: &Model) -> Vec<Vec3> {
    let corners = model.levels()[0].as_chunks::<3>().0.iter();
    let corners = corners.map(|it| it.map(|vertex| model.position(0, vertex)));
    corners.map(|[a, b, c]| (b - a).cross(c - a).normalize().round()).collect()
}

fn normal(model: &Model, vertex: usize) -> Vec3 {
    let word = model.packed_normals()[vertex];
    let steps = Vec3::from([word & 2047, word >> 11 & 2047, word >> 22].map(|it| it as f32));
    steps / vec3(2047.0, 2047.0, 1023.0) * 2.0 - 1.0
}

#[test]
fn a_still_model_has_the_rest_clip_and_faces_along_x() {
    let model = File::new().bake();
    assert_eq!((model.clips().len(), model.clips()[0].name(), model.frames()), (1, "", 1));
    assert_eq!([1, 2].map(|it| model.position(0, it)), [Vec3::Y, Vec3::Z]);
    assert_eq!(facings(&model), [Vec3::X]);
    assert!(model.texture().is_none());
}

#[test]
fn every_container_gives_the_same_model() {
    let file = File::rich();
    let wanted = format!("{:?}", file.bake());
    let windows = format!("\u{feff}{}", file.embedded().replace('\n', "\r\n"));
    let pointed = file.embedded().replace(": 0,", ": 0.0,");
    for text in [file.embedded(), windows, pointed] {
        assert_eq!(format!("{:?}", bake(text.as_bytes(), None).unwrap()), wanted);
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("é b.bin"), &file.data).unwrap();
    for uri in ["%C3%A9%20b.bin", "./é b.bin"] {
        let path = folder.path().join("a.gltf");
        fs::write(&path, file.text(Some(uri))).unwrap();
        let model = Gltf::load(&path).unwrap().bake(&["0", "1"], None).unwrap();
        assert_eq!(format!("{model:?}"), wanted);
    }
}

#[test]
fn only_the_default_scene_is_baked_through_its_hierarchy() {
    let mut file = File::new();
    file.json["scene"] = json!(2);
    file.json["scenes"] = json!([{"nodes": [0]}, {"name": "empty"}, {"nodes": [2]}]);
    let matrix = Mat4::from_translation(Vec3::X).to_cols_array();
    file.push("nodes", json!({"mesh": 0, "matrix": matrix}));
    let turn = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];
    let top =
        json!({"children": [1], "translation": [0, 0, 5], "rotation": turn, "scale": [3, 1, 1]});
    file.push("nodes", top);
    let model = file.bake();
    assert_eq!(model.levels()[0].len(), 3);
    assert_corner(&model, 0, 1, [0.0, 6.0, 5.0]);
    assert_corner(&model, 0, 2, [-1.0, 3.0, 5.0]);
}

#[test]
fn lists_strips_and_fans_make_the_same_square() {
    let [a, b, d] = TRIANGLE;
    let c = [1.0, 1.0, 0.0];
    for (mode, corners) in [(4, &[a, b, c, a, c, d][..]), (5, &[a, b, d, c]), (6, &[a, b, c, d])] {
        let mut file = File::new();
        file.attribute("POSITION", corners);
        file.primitive()["mode"] = json!(mode);
        let model = file.bake();
        assert_eq!((model.vertices().len(), facings(&model)), (4, vec![Vec3::X; 2]), "mode {mode}");
    }
}

#[test]
fn a_mirrored_node_keeps_its_outside() {
    let mut file = File::new();
    file.attribute("NORMAL", &[[0.6, 0.0, 0.8]; 3]);
    file.json["nodes"][0]["scale"] = json!([-3, 1, 4]);
    let model = file.bake();
    assert_eq!(facings(&model), [Vec3::X]);
    assert!(normal(&model, 0).abs_diff_eq(vec3(1.0, -1.0, 0.0).normalize(), 0.002));
}

#[test]
fn one_primitive_without_normals_makes_all_flat() {
    let mut file = File::new();
    file.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    file.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}}]}));
    file.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 1}]);
    assert!(file.bake().packed_normals().is_empty());
}

#[test]
fn strides_and_sparse_values_are_read() {
    let mut file = File::new();
    let view = file.floats(&[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0], [0.0; 4]]);
    file.json["bufferViews"][view]["byteStride"] = json!(16);
    let at = file.sparse(2, [9.0, 0.0, 1.0]);
    file.json["accessors"][at]["bufferView"] = json!(view);
    file.json["accessors"][at]["byteOffset"] = json!(4);
    file.primitive()["attributes"]["POSITION"] = json!(at);
    let model = file.bake();
    assert_corner(&model, 0, 1, [6.0, 7.0, 8.0]);
    assert_corner(&model, 0, 2, [9.0, 0.0, 1.0]);
}

#[test]
fn skins_blend_both_sets_and_carry_rigid_meshes() {
    let mut file = File::new();
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [99, 0, 0]},
        {"translation": [4, 0, 0]},
        {"translation": [0, 8, 0], "children": [3]},
        {"mesh": 0, "translation": [1, 0, 0]},
        {"mesh": 0, "skin": 1},
    ]);
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2, 4]);
    let matrices = file.floats(&[Mat4::from_translation(Vec3::Z).to_cols_array(); 2]);
    file.json["skins"] =
        json!([{"joints": [1, 2]}, {"joints": [2, 1], "inverseBindMatrices": matrices}]);
    file.primitive()["attributes"]["JOINTS_0"] = json!(file.bytes(&[[0, 200, 0, 0]; 3], false));
    file.primitive()["attributes"]["JOINTS_1"] = json!(file.bytes(&[[0, 0, 0, 1]; 3], false));
    file.primitive()["attributes"]["WEIGHTS_0"] = json!(file.bytes(&[[51, 0, 0, 0]; 3], true));
    file.attribute("WEIGHTS_1", &[[0.0, 0.0, 0.0, 0.6]; 3]);
    file.animate((2, "translation"), "LINEAR", &[0.0, 1.0], &[[0.0, 8.0, 0.0], [0.0, 8.0, 4.0]]);
    let model = file.bake();
    for (frame, rise) in [(0, 0.0), (15, 2.0), (30, 4.0), (31, 0.0)] {
        assert_corner(&model, frame, 0, [1.0, 6.0, 0.75 * rise]);
        assert_corner(&model, frame, 3, [1.0, 8.0, rise]);
        assert_corner(&model, frame, 6, [3.0, 2.0, 1.0 + 0.25 * rise]);
    }
}

#[test]
fn a_primitive_with_no_positions_is_skipped() {
    let mut file = File::new();
    let (whole, bare) = (file.primitive().clone(), json!({"attributes": {"NORMAL": 0}}));
    file.json["meshes"][0]["primitives"] = json!([bare, whole, {"attributes": {}}]);
    assert_eq!(format!("{:?}", file.bake()), format!("{:?}", File::new().bake()));
    file.json["meshes"][0]["primitives"] = json!([bare]);
    let error = bake(&file.glb(), None).unwrap_err().to_string();
    assert!(error.ends_with("its scene has no triangles"), "{error}");
}

#[test]
fn only_the_triangles_of_a_double_sided_material_are_double_sided_at_every_level() {
    // Two wavy sheets of 800 triangles and many colours, a metre apart. The first is double-sided.
    let mut file = File::new();
    file.json["materials"] = json!([{"doubleSided": true}, {}]);
    let squares = (0..400).map(|at| [at % 20, at / 20]);
    let corners = squares.flat_map(|[x, y]| {
        [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]].map(|[dx, dy]| [x + dx, y + dy])
    });
    let corners: Vec<_> = corners.map(|it| it.map(|steps| steps as f32 / 20.0)).collect();
    let colours = file.floats(&Vec::from_iter(corners.iter().map(|&[x, _]| [x * 7.0 % 1.0; 3])));
    let sheets = [0_u8, 1].map(|sheet| {
        let place = |&[x, y]: &[f32; 2]| [x, y, f32::from(sheet) + 0.05 * (9.0 * x * y).sin()];
        let positions = file.floats(&Vec::from_iter(corners.iter().map(place)));
        json!({"attributes": {"POSITION": positions, "COLOR_0": colours}, "material": sheet})
    });
    file.json["meshes"][0]["primitives"] = json!(sheets);
    let model = file.bake();
    assert!(model.vertices().len() > 2 * 21 * 21, "no coarse triangle has vertices of its own");
    for level in 0..3 {
        for (part, depth) in model.single_and_double_sided(level).into_iter().zip([1.0, 0.0]) {
            let is_there = |&vertex: &u32| (model.position(0, vertex).x - depth).abs() < 0.1;
            assert!(!part.is_empty() && part.iter().all(is_there), "level {level} at {depth}");
        }
    }
}
