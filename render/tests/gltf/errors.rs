//! Bad input gets an error with the file, the place and the cause.

use serde_json::json;
use throng_render::model::Gltf;

use crate::colour::JPEG;
use crate::file::{File, bake, png};

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let error = bake(bytes, None).expect_err(cause).to_string();
    assert!(error.contains("model.gltf: ") && error.contains(cause), "{error}");
}

#[test]
fn bad_json_values_are_named() {
    let cases = [
        ("/asset/version", json!("1.0"), "it is glTF 1.0"),
        ("/nodes/2", json!({"children": [0]}), "is its own ancestor"),
        ("/nodes/0/children", json!([1, 2]), "node 2 is a child of both node 0 and 1"),
        ("/nodes/0/mesh", json!(7), "node 0: there is no mesh 7"),
        ("/nodes/1/rotation", json!([0, 0, 0, 0]), "node 1: its rotation"),
        ("/nodes/1/scale/0", json!(1e39), "node 1: its transform is not finite"),
        ("/nodes/1/scale/0", json!(1e20), "primitive 0: a vertex rests at"),
        ("/scenes/0/nodes", json!([]), "its scene has no triangles"),
        ("/skins/0/joints", json!([1]), "JOINTS_0: vertex 0 has joint 1, and the skin has 1"),
        ("/skins/0/joints", json!([1, 2, 0]), "skin 0: accessor 1 has 2 matrices for 3 joints"),
        (
            "/accessors/0/count",
            json!(0),
            "mesh 0, primitive 0: POSITION: accessor 0: its count is 0",
        ),
        ("/accessors/0/count", json!(u64::MAX), "vertices pass the limit"),
        ("/accessors/1/count", json!(u64::MAX), "accessor 1: it takes the model past the limit"),
        ("/accessors/4/count", json!(2), "NORMAL: accessor 4 has 2 elements for 3 vertices"),
        ("/accessors/0/type", json!("VEC2"), "accessor 0: it holds Vec2, not Vec3"),
        ("/bufferViews/0/byteLength", json!(35), "it needs 36 bytes, and buffer view 0 has 35"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "buffer view 0 ends at byte"),
        ("/images/0/bufferView", json!(0), "image 0: it is neither a PNG nor a JPEG"),
        (
            "/animations/1/channels/0/sampler",
            json!(3),
            "animation `1`: channel 0: there is no sampler 3",
        ),
        ("/animations/1/samplers/0/interpolation", json!("STEP"), "6 numbers are not 2 keys of 1"),
    ];
    for (pointer, value, cause) in cases {
        let mut file = File::rich();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(&file.glb(), cause);
    }
}

#[test]
fn bad_numbers_are_named() {
    let mut file = File::new();
    file.animate((0, "scale"), "LINEAR", &[1.0, 1.0], &[[1.0; 3]; 2]);
    assert_refused(&file.glb(), "channel 0: accessor 1: key times must rise, but 1 follows 1");
    file.primitive()["indices"] = json!(file.bytes(&[[0], [1], [3]], false));
    assert_refused(&file.glb(), "a triangle has vertex 3 of 3");
    file.attribute("POSITION", &[[0.0; 3], [f32::NAN; 3]]);
    assert_refused(&file.glb(), "accessor 4: element 1 holds NaN");
    file.primitive()["attributes"]["POSITION"] = json!(file.sparse(3, [0.0; 3]));
    assert_refused(&file.glb(), "it has sparse index 3 of 3");
}

#[test]
fn compression_is_refused_by_name() {
    for (name, cause) in [
        ("KHR_draco_mesh_compression", "Draco"),
        ("EXT_meshopt_compression", "meshopt compression"),
    ] {
        let mut file = File::new();
        file.push("extensionsRequired", json!(name));
        assert_refused(&file.glb(), cause);
    }
}

#[test]
fn buffers_must_be_whole_and_beside_the_file() {
    for (uri, cause) in [
        ("gone.bin", "buffer 0: `gone.bin`: cannot read it"),
        (".", "it is not a file"),
        ("https://example.invalid/a.bin", "is not a relative path"),
        ("data:;base64,AAAA", "cut short, at 3 of 36 bytes"),
        ("data:;base64,!", "is not base64"),
    ] {
        assert_refused(File::new().text(Some(uri)).as_bytes(), cause);
    }
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    for bytes in [File::new().glb(), File::new().embedded().into_bytes()] {
        (4..bytes.len()).step_by(7).for_each(|end| assert_refused(&bytes[..end], "cut short"));
    }
}

#[test]
fn bad_pictures_are_refused() {
    let wide = png(8193, &[[0; 4]; 8193]);
    let cases = [
        (&wide[..], "the limit is 8192"),
        (&png(1, &[[0; 4]])[..45], "bad PNG"),
        (&JPEG[..200], "bad JPEG"),
    ];
    for (picture, cause) in cases {
        let mut file = File::rich();
        file.primitive()["material"] = json!(file.textured(picture));
        assert_refused(&file.glb(), cause);
    }
}

#[test]
fn a_huge_file_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((256 << 20) + 1).unwrap();
    assert!(Gltf::load(file.path()).unwrap_err().to_string().contains("pass the limit"));
    assert_refused(&b"[".repeat(3 << 20), "JSON values");
}

#[test]
fn an_unknown_clip_lists_the_others() {
    let error = File::rich().load().bake(&["Run"], None).unwrap_err();
    assert!(error.to_string().ends_with("there is no clip `Run`; it has `0`, `1`"));
}
