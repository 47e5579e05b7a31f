//! Levels of detail.

use std::f32::consts::{PI, TAU};

use serde_json::json;
use throng_render::model::Model;

use crate::file::{File, png};

fn sizes(model: &Model) -> Vec<usize> {
    model.levels().iter().map(|it| it.len() / 3).collect()
}

/// A soup of triangles on the unit sphere, as (position, whether it is in the upper half).
fn ball(rings: u16) -> Vec<([f32; 3], bool)> {
    let point = |ring: u16, slice: u16| {
        let down = PI * f32::from(ring) / f32::from(rings);
        let round = TAU * f32::from(slice % rings) / f32::from(rings);
        let radius = down.sin().max(0.0);
        [radius * round.cos(), down.cos(), radius * round.sin()]
    };
    let quads = (0..rings).flat_map(|ring| (0..rings).map(move |slice| (ring, slice)));
    let corners = [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)];
    quads.flat_map(|(r, s)| corners.map(|(a, b)| (point(r + a, s + b), r < rings / 2))).collect()
}

#[test]
fn a_ball_keeps_most_of_its_volume() {
    for (rings, middle) in [(16, 128), (60, 400)] {
        let mut file = File::new();
        file.attribute("POSITION", &ball(rings).iter().map(|it| it.0).collect::<Vec<_>>());
        let model = file.bake();
        let sizes = sizes(&model);
        assert!(
            (middle - 8..=middle).contains(&sizes[1]) && (32..=40).contains(&sizes[2]),
            "{sizes:?}"
        );
        for (level, share) in model.levels().iter().zip([0.95, 0.8, 0.55]) {
            let triangles =
                level.as_chunks::<3>().0.iter().map(|it| it.map(|at| model.position(0, at)));
            let volume: f32 = triangles.map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum();
            assert!(volume > share * 4.0 / 3.0 * PI, "{volume} of {} corners", level.len());
        }
    }
}

#[test]
fn simplified_triangles_do_not_show_what_lies_between_islands() {
    let (mut file, ball) = (File::new(), ball(16));
    file.attribute("POSITION", &ball.iter().map(|it| it.0).collect::<Vec<_>>());
    file.attribute("NORMAL", &ball.iter().map(|it| it.0).collect::<Vec<_>>());
    let island =
        |at: usize| [if ball[at].1 == (at / 12).is_multiple_of(2) { 0.05 } else { 0.95 }, 0.5];
    file.attribute("TEXCOORD_0", &(0..ball.len()).map(island).collect::<Vec<_>>());
    let mut stripe = [[0, 0, 0, 255]; 10];
    (stripe[0], stripe[9]) = ([255; 4], [255; 4]);
    file.primitive()["material"] = json!(file.textured(&png(10, &stripe)));
    let model = file.bake();
    assert_eq!(model.packed_normals().len(), model.vertices().len());
    for triangle in model.levels().iter().flat_map(|it| it.as_chunks::<3>().0) {
        let across = triangle.map(|at| model.vertices()[at as usize].uv[0]);
        assert!(across.iter().all(|it| (it - across[0]).abs() < 0.01), "{across:?}");
    }
}

#[test]
fn loose_and_flat_triangles_stay_within_the_limits() {
    for spread in [0.0, 1.0, 1000.0] {
        let mut file = File::new();
        let corner =
            |at: u16| [f32::from(at / 3) * spread, f32::from(at % 3), spread * f32::from(at % 2)];
        file.attribute("POSITION", &(0..6000).map(corner).collect::<Vec<_>>());
        let sizes = sizes(&file.bake());
        assert!(sizes[0] == 2000 && sizes[1] <= 400 && sizes[2] <= sizes[1].min(40), "{sizes:?}");
    }
}
