//! Textures, normals and scales.

use std::sync::Arc;

use glam::{Vec3, vec3};
use throng_render::model::{Baker, Image, Model, Vertex};
use throng_render::{Camera, Detail, Flags, Instance, Marks, team_colour};

use crate::studio::{DETAILS, MIDDLE, SIZE, Studio, boxes, camera, cube, rgb, standing, unit};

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
    let mut studio = Studio::new();
    let batch = studio.batches.batch(&card(Some(-Vec3::Y)), unit());
    for team in [0, 1] {
        let mut instance = standing(Vec3::ZERO);
        instance.marks = Marks::new(team, 0, Flags::NONE);
        studio.show(batch, &[instance]);
        let (picture, own) = (studio.picture(), Vec3::from(team_colour(team).map(f32::from)));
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
    let mut studio = Studio::new();
    let normals = [None, Some(-Vec3::Y), Some(Vec3::Z), Some(-Vec3::Z)];
    let batches = normals.map(|it| studio.batches.batch(&card(it), unit()));
    for forward in [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y] {
        studio.view.camera = camera(Vec3::Z.cross(forward), 12.0);
        let [flat, same, up, down] =
            batches.map(|it| studio.patch_of(it, Instance::new(Vec3::ZERO, forward)).colour());
        assert!(flat.distance(same) < 1.5, "{forward}: {flat} and {same}");
        assert!(up.length() > 1.2 * down.length());
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_scales_of_the_material_and_of_the_instance_multiply_at_every_level() {
    let (mut studio, mut surface, mut instance) = (Studio::new(), unit(), standing(Vec3::ZERO));
    (surface.scale, instance.scale) = (vec3(1.0, 1.0, 0.5), 3.0);
    let batch = studio.batches.batch(&cube([200, 0, 0, 0]), surface);
    for detail in DETAILS {
        let metre = 256.0 / studio.zoom(batch, Vec3::Y, detail);
        let patch = studio.patch_of(batch, instance);
        studio.assert_at(&patch, Vec3::Z * 1.5);
        let share = patch.area() / (6.0 * 3.0 * metre * metre);
        assert!((0.6..2.5).contains(&share), "{detail:?}: {share}");
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn from_above_a_sprite_faces_its_own_way_all_over_the_picture() {
    let mut studio = Studio::new();
    let batch = studio.batches.batch(&boxes([200, 0, 0, 0], 1, |_| Vec3::X * 0.8), unit());
    let metres = studio.zoom(batch, Vec3::Z, Detail::Sprite);
    studio.view.camera = Camera::new(Vec3::Z * 1.4 * metres, Vec3::ZERO, SIZE);
    for place in [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y].map(|it| it * 0.3 * metres) {
        for forward in [Vec3::X, Vec3::Y] {
            let patch = studio.patch_of(batch, Instance::new(place, forward));
            assert_eq!(studio.statistics.sprites, 1);
            studio.assert_at(&patch, place + MIDDLE + 0.8 * forward);
        }
    }
}
