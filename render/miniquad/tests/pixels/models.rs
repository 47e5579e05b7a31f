//! Textures, normals and scales.

use std::sync::Arc;

use glam::{Vec3, vec3};
use throng_render::model::{Baker, Image, Model, Vertex};
use throng_render::{Camera, Detail, Flags, Instance, Marks, team_colour};

use crate::ground::field;
use crate::harness::{
    DETAILS, Harness, MIDDLE, Patch, SIZE, boxes, camera, cube, rgb, standing, unit,
};

/// A square that faces to the model's right. Its texture is red and green above, and blue and the team's below.
fn card(normal: Option<Vec3>) -> Arc<Model> {
    let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let vertices = uvs.map(|uv| Vertex { colour: [180; 3], team_mask: 0, uv });
    let mut baker = Baker::new(vertices.into(), vec![vec![0, 1, 2, 0, 2, 3]]);
    let quarters = [[255, 0, 0, 0], [0, 255, 0, 0], [0, 0, 255, 0], [255; 4]];
    baker.texture(Image::from_fn([16; 2], |x, y| quarters[(x / 8 + y / 8 * 2) as usize]));
    let pose = |_, positions: &mut Vec<Vec3>, normals: &mut Vec<Vec3>| {
        positions.extend(uvs.map(|[u, v]| vec3(2.0 * u - 1.0, 0.0, 2.0 - 2.0 * v)));
        normals.extend(normal.into_iter().flat_map(|it| [it; 4]));
    };
    baker.clip("still", 0.0, 1, pose).unwrap();
    Arc::new(baker.bake().unwrap())
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_texture_is_the_right_way_up_and_only_its_mask_takes_the_team() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&card(Some(-Vec3::Y)), unit());
    for team in [0, 1] {
        let mut instance = standing(Vec3::ZERO);
        instance.marks = Marks::new(team, 0, Flags::NONE);
        harness.show(batch, &[instance]);
        let (picture, own) = (harness.picture(), Vec3::from(team_colour(team).map(f32::from)));
        let quarters = [(118, 118), (138, 118), (118, 138), (138, 138)];
        for ((x, y), hue) in quarters.into_iter().zip([Vec3::X, Vec3::Y, Vec3::Z, own.normalize()])
        {
            assert!(rgb(picture.pixel(x, y)).normalize().distance(hue) < 0.1, "{x}, {y}");
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn normals_turn_with_the_unit_and_decide_its_light() {
    let mut harness = Harness::new();
    let normals = [None, Some(-Vec3::Y), Some(Vec3::Z), Some(-Vec3::Z)];
    let batches = normals.map(|it| harness.batches.batch(&card(it), unit()));
    for forward in [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y] {
        harness.view.camera = camera(Vec3::Z.cross(forward), 12.0);
        let [flat, same, up, down] =
            batches.map(|it| harness.patch_of(it, Instance::new(Vec3::ZERO, forward)).colour());
        assert!(flat.distance(same) < 1.5, "{forward}: {flat} and {same}");
        assert!(up.length() > 1.2 * down.length());
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_scales_of_the_material_and_of_the_instance_multiply_at_every_level() {
    let (mut harness, mut surface, mut instance) = (Harness::new(), unit(), standing(Vec3::ZERO));
    (surface.scale, instance.scale) = (vec3(1.0, 1.0, 0.5), 3.0);
    let batch = harness.batches.batch(&cube([200, 0, 0, 0]), surface);
    for detail in DETAILS {
        let metre = 256.0 / harness.zoom(batch, Vec3::Y, detail);
        let patch = harness.patch_of(batch, instance);
        harness.assert_at(&patch, Vec3::Z * 1.5);
        let share = patch.area() / (6.0 * 3.0 * metre * metre);
        assert!((0.6..2.5).contains(&share), "{detail:?}: {share}");
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn from_above_a_sprite_faces_its_own_way_all_over_the_picture() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&boxes([200, 0, 0, 0], 1, |_| Vec3::X * 0.8), unit());
    let metres = harness.zoom(batch, Vec3::Z, Detail::Sprite);
    harness.view.camera = Camera::new(Vec3::Z * 1.4 * metres, Vec3::ZERO, SIZE);
    for place in [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y].map(|it| it * 0.3 * metres) {
        for forward in [Vec3::X, Vec3::Y] {
            let patch = harness.patch_of(batch, Instance::new(place, forward));
            assert_eq!(harness.statistics.sprites, 1);
            harness.assert_at(&patch, place + MIDDLE + 0.8 * forward);
        }
    }
}

/// Two squares of 2 m that lean back, and face ahead or with `side` -1 behind. The red one, on the model's
/// left, may be double-sided. The blue one is not.
fn sheets(side: f32, is_smooth: bool, is_double_sided: bool) -> Arc<Model> {
    let vertices =
        [[200, 0, 0], [0, 0, 200]].map(|colour| [Vertex { colour, ..Vertex::default() }; 4]);
    let square = if side > 0.0 { [0, 1, 2, 0, 2, 3] } else { [0, 2, 1, 0, 3, 2] };
    let indices = [square, square.map(|it| it + 4)].concat();
    let mut baker = Baker::new(vertices.concat(), vec![indices; 3]);
    baker.double_sided(|vertex| is_double_sided && vertex < 4);
    let pose = |_, positions: &mut Vec<Vec3>, normals: &mut Vec<Vec3>| {
        for right in [0.0, -2.0] {
            let corners = [[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0]];
            positions.extend(corners.map(|[y, z]| vec3(-0.5 * z, right + y, z)));
        }
        if is_smooth {
            normals.extend([side * vec3(1.0, 0.0, 0.5); 8]);
        }
    };
    baker.clip("still", 0.0, 1, pose).unwrap();
    Arc::new(baker.bake().unwrap())
}

/// The part of a patch in which one channel is by far the strongest.
fn hue(patch: &Patch, channel: usize) -> Patch {
    let has_hue = |(_, colour): &(_, Vec3)| colour[channel] > 0.7 * colour.element_sum();
    Patch(patch.0.iter().copied().filter(has_hue).collect())
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_model_is_not_its_mirror_image() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&sheets(1.0, false, false), unit());
    for detail in [Detail::Mesh(0), Detail::Sprite] {
        for forward in [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y] {
            harness.zoom(batch, forward, detail);
            let patch = harness.patch_of(batch, Instance::new(Vec3::ZERO, forward));
            // Face to face, its left is on the right.
            let [left, right] = [0, 2].map(|channel| hue(&patch, channel).middle().x);
            assert!(left > 128.0 && right < 128.0, "{detail:?}, {forward}: {left} and {right}");
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn from_behind_a_double_sided_sheet_looks_like_one_that_faces_that_way() {
    let mut harness = Harness::new();
    for is_smooth in [false, true] {
        let [single, double, reversed] =
            [(1.0, false), (1.0, true), (-1.0, false)].map(|(side, is_double)| {
                harness.batches.batch(&sheets(side, is_smooth, is_double), unit())
            });
        for detail in [Detail::Mesh(0), Detail::Sprite] {
            let mut seen = |from: Vec3, batches: [_; 2]| {
                harness.zoom(double, from, detail);
                batches.map(|it| harness.patch_of(it, standing(Vec3::ZERO)))
            };
            let [front, wanted] = seen(Vec3::X, [double, single]);
            assert!(front.area() > 0.0 && front.0 == wanted.0, "{detail:?}");
            let [back, wanted] = seen(-Vec3::X, [double, reversed]);
            assert_eq!(hue(&back, 2).area(), 0.0, "the single-sided sheet shows");
            let [back, wanted] = [back, wanted].map(|it| hue(&it, 0));
            assert!(back.area() > 0.0 && back.area() == wanted.area(), "{detail:?}");
            let (colour, wanted) = (back.colour(), wanted.colour());
            assert!(colour.distance(wanted) < 1.5, "{detail:?}: {colour} and {wanted}");
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_double_sided_sheet_casts_a_shadow_whichever_side_the_sun_is_on() {
    let mut harness = Harness::new();
    harness.backdrop.ground = Some(field(None, |_| 0.0));
    harness.view.camera = camera(Vec3::Z, 12.0);
    let bare = harness.picture();
    for forward in [Vec3::X, -Vec3::X] {
        let [ahead, behind] = [1.0, -1.0].map(|side| {
            let batch = harness.batches.batch(&sheets(side, false, true), unit());
            harness.show(batch, &[Instance::new(Vec3::Z * 2.0, forward)]);
            let mut patch = Patch::between(&bare, &harness.picture());
            patch.0.retain(|(_, colour)| colour.max_position() == 1);
            patch.area()
        });
        // The single-sided sheet adds a shadow as large, on one side only.
        let share = ahead.min(behind) / ahead.max(behind);
        assert!((0.4..0.6).contains(&share), "{forward}: {ahead} and {behind}");
    }
}
