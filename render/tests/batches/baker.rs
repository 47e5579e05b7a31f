//! What a `Baker` keeps, and what it refuses.

use glam::Vec3;
use throng_render::model::{Baker, Model, Vertex};

use crate::harness::{in_cube, seeded};

fn baker(levels: &[&[u32]]) -> Baker {
    Baker::new(vec![Vertex::default(); 3], levels.iter().map(|it| it.to_vec()).collect())
}

#[test]
fn every_vertex_of_every_frame_comes_back_to_within_the_packing() {
    let (mut baker, mut given, random) = (baker(&[&[0, 1, 2]]), Vec::new(), &mut seeded(1));
    for (name, frames) in [("one", 1), ("many", 40)] {
        let pose = |_, corners: &mut Vec<Vec3>, _: &mut Vec<Vec3>| {
            given.push([0; 3].map(|_| in_cube(random, 1.0)));
            corners.extend(given[given.len() - 1]);
        };
        baker.clip(name, 1.0, frames, pose).unwrap();
    }
    let model = baker.bake().unwrap();
    assert_eq!((model.frames(), model.clip("many").unwrap().first()), (41, 1));
    for (corners, frame) in given.iter().zip(0..) {
        assert!((0..3).all(|it| model.position(frame, it).abs_diff_eq(corners[it as usize], 1e-3)));
    }
}

#[test]
fn a_bad_clip_is_named_and_leaves_nothing_behind() {
    let far = Vec3::splat(50.0);
    let cases: [(f32, usize, &[Vec3], usize, &str); 8] = [
        (1.0, 0, &[far; 3], 0, "has 0 frames"),
        (-1.0, 2, &[far; 3], 0, "in -1 s"),
        (f32::NAN, 2, &[far; 3], 0, "in NaN s"),
        (1.0, Model::MAX_FRAMES, &[far; 3], 0, "65536 frames"),
        (1.0, usize::MAX, &[far; 3], 0, "the limits are"),
        (1.0, 2, &[far; 4], 0, "does not pose 3 vertices in frame 0"),
        (1.0, 2, &[far; 3], 2, "does not pose 3 vertices"),
        (1.0, 2, &[far, Vec3::NAN, far], 0, "puts vertex 1 at"),
    ];
    for (seconds, frames, corners, normals, cause) in cases {
        for goes_on in [false, true] {
            let mut baker = baker(&[&[0, 1, 2]]);
            let good = |it: &mut Baker| it.clip("good", 1.0, 1, |_, it, _| it.extend(Vec3::AXES));
            good(&mut baker).unwrap();
            let refusal = baker.clip("bad", seconds, frames, |_, positions, own| {
                positions.extend(corners);
                own.extend(vec![Vec3::Z; normals]);
            });
            let message = refusal.unwrap_err().to_string();
            assert!(message.starts_with("clip `bad`") && message.contains(cause), "{message}");
            if goes_on {
                good(&mut baker).unwrap();
            }
            let model = baker.bake().unwrap();
            assert_eq!(model.frames(), 1 + usize::from(goes_on));
            assert_eq!(model.bounds(), [Vec3::ZERO, Vec3::ONE]);
            assert!(model.packed_normals().is_empty(), "{cause}");
        }
    }
}

#[test]
fn a_model_needs_a_clip_and_whole_triangles_of_its_own_vertices() {
    assert_eq!(baker(&[&[0, 1, 2]]).bake().unwrap_err().to_string(), "it has no clip");
    let cases: [(&[&[u32]], &str); 4] = [
        (&[], "whole triangles"),
        (&[&[0, 1, 2], &[]], "whole triangles"),
        (&[&[0, 1, 2, 0]], "whole triangles"),
        (&[&[0, 1, 2], &[0, 1, 3]], "vertex 3 of 3"),
    ];
    for (levels, cause) in cases {
        let mut baker = baker(levels);
        baker.clip("still", 0.0, 1, |_, corners, _| corners.extend(Vec3::AXES)).unwrap();
        assert!(baker.bake().unwrap_err().to_string().contains(cause), "{levels:?}");
    }
}
