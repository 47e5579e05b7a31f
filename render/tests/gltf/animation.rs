//! Clips and their channels.

use serde_json::json;

use crate::file::{File, assert_corner};

/// Checks the corner that rests at (1, 0, 0) in each frame of the first clip.
#[track_caller]
fn assert_path(file: &File, path: impl Fn(f32) -> [f32; 3]) {
    let model = file.bake();
    let clip = &model.clips()[0];
    for frame in 0..clip.frames() {
        assert_corner(&model, frame, 1, path(clip.phase_of(frame) * clip.seconds()));
    }
}

#[test]
fn clips_are_distinct_and_have_from_17_to_129_frames() {
    let mut file = File::new();
    for seconds in [0.0, 2.0, 60.0] {
        file.animate((0, "scale"), "LINEAR", &[seconds], &[[2.0; 3]]);
    }
    file.json["animations"][1]["name"] = json!("Walk");
    let gltf = file.load();
    assert_eq!(gltf.clip_names().collect::<Vec<_>>(), ["0", "Walk", "2"]);
    let model = gltf.bake(&["2", "Walk", "2", "", "0"], None).unwrap();
    let clips: Vec<_> =
        model.clips().iter().map(|it| (it.name(), it.seconds(), it.frames())).collect();
    assert_eq!(clips, [("2", 60.0, 129), ("Walk", 2.0, 61), ("0", 0.0, 17), ("", 0.0, 1)]);
    assert_corner(&model, 0, 1, [2.0, 0.0, 0.0]);
    assert_corner(&model, 207, 1, [1.0, 0.0, 0.0]);
}

#[test]
fn a_step_holds_until_the_next_key() {
    let mut file = File::new();
    file.animate((0, "scale"), "STEP", &[0.0, 0.5, 1.0], &[[1.0; 3], [2.0; 3], [3.0; 3]]);
    assert_path(&file, |time| [1.0 + (2.0 * time).floor(), 0.0, 0.0]);
}

#[test]
fn a_line_waits_for_its_first_key() {
    let mut file = File::new();
    file.animate((0, "translation"), "LINEAR", &[1.0, 3.0], &[[0.0; 3], [0.0, 2.0, 0.0]]);
    assert_path(&file, |time| [1.0, (time - 1.0).max(0.0), 0.0]);
}

#[test]
fn a_rotation_turns_evenly_the_short_way() {
    for sign in [1.0, -1.0] {
        let mut file = File::new();
        let end = [0.0, 0.0, sign * 1.4f32.sin(), sign * 1.4f32.cos()];
        file.animate((0, "rotation"), "LINEAR", &[0.0, 2.8], &[[0.0, 0.0, 0.0, 1.0], end]);
        assert_path(&file, |time| [time.cos(), time.sin(), 0.0]);
    }
}

#[test]
fn a_spline_follows_a_cubic() {
    let mut file = File::new();
    let keys = [99.0, 0.0, 1.0, 13.0, 10.0, 99.0].map(|y| [0.0, y, 0.0]);
    file.animate((0, "translation"), "CUBICSPLINE", &[0.0, 2.0], &keys);
    assert_path(&file, |time| [1.0, time * time * time + time, 0.0]);
}

#[test]
fn morph_targets_follow_their_weights() {
    let mut file = File::new();
    let (up, out) = (file.floats(&[[0.0, 2.0, 0.0]; 3]), file.sparse(1, [0.0, 0.0, 4.0]));
    file.primitive()["targets"] = json!([{"POSITION": up}, {"POSITION": out}]);
    file.json["meshes"][0]["weights"] = json!([0.5, 0.25]);
    file.animate((0, "weights"), "LINEAR", &[0.0, 1.0], &[[0.0], [1.0], [1.0], [0.0]]);
    assert_path(&file, |time| [1.0, 2.0 * time, 4.0 - 4.0 * time]);
    assert_corner(&file.bake(), 31, 1, [1.0, 1.0, 1.0]);
}

#[test]
fn a_channel_with_no_node_is_ignored() {
    let mut file = File::new();
    file.animate((0, "scale"), "LINEAR", &[1.0], &[[2.0; 3]]);
    file.json["animations"][0]["channels"][0]["target"] = json!({"path": "pointer"});
    assert_path(&file, |_| [1.0, 0.0, 0.0]);
}
