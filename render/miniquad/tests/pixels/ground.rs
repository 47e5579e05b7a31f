//! Terrain, shadows and fog.

use std::sync::Arc;

use glam::{Vec2, Vec3, vec2, vec3};
use throng_render::model::Image;
use throng_render::{Camera, Detail, Fog, Ground};

use crate::harness::{Harness, Patch, SIZE, cube, rgb, standing, unit};

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// 64 m on a side, and grass but for one cell.
pub fn field(marked: Option<(u32, u32)>, height: impl Fn(Vec2) -> f32) -> Arc<Ground> {
    let paint =
        Image::from_fn([32; 2], |x, y| if marked == Some((x, y)) { MAGENTA } else { [0; 4] });
    let middles = (0..1024).map(|at| vec2((at % 32) as f32, (at / 32) as f32) * 2.0 + 1.0);
    Arc::new(Ground::new(2.0, paint, middles.map(height).collect()))
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_ground_is_drawn_at_its_height() {
    let mut harness = Harness::new();
    let hills = |it: Vec2| 20.0 + 4.0 * (0.1 * it.x).sin() + 0.2 * it.y;
    harness.view.camera = Camera::new(vec3(32.0, -50.0, 85.0), vec3(32.0, 32.0, 26.0), SIZE);
    harness.backdrop.ground = Some(field(None, hills));
    let bare = harness.picture();
    for (x, y) in [(7, 4), (23, 6), (16, 16), (3, 25), (28, 29)] {
        let (ground, place) = (field(Some((x, y)), hills), vec2(x as f32, y as f32) * 2.0 + 1.0);
        harness.backdrop.ground = Some(ground.clone());
        let mut patch = Patch::between(&bare, &harness.picture());
        patch.0.retain(|(_, colour)| colour.z > colour.y);
        harness.assert_at(&patch, place.extend(ground.height_at(place)));
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn shadows_that_overlap_are_no_darker_than_one() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube([255, 0, 255, 0]), unit());
    harness.backdrop.ground = Some(field(None, |_| 0.0));
    for detail in [Detail::Mesh(0), Detail::Sprite] {
        harness.zoom(batch, Vec3::Z, detail);
        let (one, other) = (standing(Vec3::Z * 2.0), standing(vec3(0.4, 0.3, 2.0)));
        let [bare, first, second, both] = [&[][..], &[one], &[other], &[one, other]].map(|all| {
            harness.show(batch, all);
            harness.picture()
        });
        let mut overlap = 0;
        for at in 0..bare.pixels().len() {
            let [bare, first, second, both] =
                [&bare, &first, &second, &both].map(|it| it.pixels()[at]);
            assert_eq!(both[3], 255, "the picture is see-through");
            let is_shaded = |it: [u8; 4]| it[1] > it[2] && it[1] < bare[1];
            if is_shaded(first) && is_shaded(second) {
                assert_eq!(both, first);
                overlap += 1;
            }
        }
        assert!(overlap > 10, "{detail:?}: {overlap}");
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn fog_darkens_the_ground_and_the_props_under_it_and_nothing_else() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube([255, 255, 255, 0]), unit());
    let places = [vec3(16.0, 48.0, 0.0), vec3(48.0, 48.0, 0.0), vec3(16.0, 16.0, 0.0)];
    harness.show(batch, &places.map(standing));
    harness.backdrop.props = std::mem::take(&mut harness.frame);
    harness.backdrop.ground = Some(field(None, |_| 0.0));
    harness.view.camera = Camera::new(vec3(32.0, 32.0, 90.0), vec3(32.0, 32.0, 0.0), SIZE);
    let clear = harness.picture();
    let mut veiled = |alpha: u8| {
        let veil =
            Image::from_fn([16; 2], |x, y| [0, 0, 0, if x < 8 && y >= 8 { alpha } else { 0 }]);
        harness.backdrop.fog = Some(Arc::new(Fog::new(4.0, veil)));
        harness.picture()
    };
    let pictures = [clear, veiled(100), veiled(220)];
    for (at, place) in places.into_iter().enumerate() {
        for point in [place + Vec3::Z, place - Vec3::X * 8.0] {
            let pixel = harness.view.camera.project(point).unwrap();
            let [none, thin, thick] = pictures
                .each_ref()
                .map(|it| rgb(it.pixel(pixel.x as u32, pixel.y as u32)).length());
            assert!(if at == 0 { thick < thin && thin < none } else { thick == none }, "{point}");
        }
    }
}
