//! From the world to pixels, and back.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec3, vec2, vec3};
use throng_render::Camera;

use crate::harness::{in_cube, seeded};

#[test]
fn a_right_angle_spans_the_picture_from_top_to_bottom() {
    let camera = Camera::with_angle(Vec3::ZERO, Vec3::Y * -10.0, [400, 200], FRAC_PI_2);
    for ([x, z], pixel) in [([0, 0], [200, 100]), ([0, 10], [200, 0]), ([20, -5], [400, 150])] {
        let seen = camera.project(vec3(x as f32, -10.0, z as f32)).unwrap();
        assert!(seen.distance(pixel.map(|it| it as f32).into()) < 1e-3, "{seen}");
    }
    assert!((camera.focal_length() - 100.0).abs() < 1e-3);
    assert_eq!(camera.project(Vec3::Y), None);
}

#[test]
fn from_straight_above_x_goes_right_and_y_goes_down_as_in_a_picture() {
    let camera = Camera::with_angle(Vec3::Z * 100.0, Vec3::ZERO, [200, 200], FRAC_PI_2);
    let seen = camera.project(vec3(30.0, 70.0, 0.0)).unwrap();
    assert!(seen.distance(vec2(130.0, 170.0)) < 1e-3, "{seen}");
}

#[test]
fn the_ray_through_a_pixel_projects_to_that_pixel() {
    let random = &mut seeded(1);
    let aims: Vec<Vec3> = (0..200).map(|_| in_cube(random, 50.0)).collect();
    for aim in [Vec3::ZERO, Vec3::Z, -Vec3::Z].into_iter().chain(aims) {
        let eye = in_cube(random, 100.0);
        let camera = Camera::with_angle(eye, eye + aim, [640, 360], random.between(0.2, 2.0));
        let pixel = vec2(random.between(1.0, 639.0), random.between(1.0, 359.0));
        let point = eye + 30.0 * camera.ray(pixel);
        assert!((point.distance(eye) - 30.0).abs() < 1e-3);
        assert!(camera.project(point).unwrap().distance(pixel) < 0.05, "{aim}");
        assert!(camera.may_see(point, point));
        let outside = eye + 30.0 * camera.ray(pixel.with_y(-20.0));
        assert!(!camera.may_see(outside, outside) && camera.may_see(outside - 9.0, outside + 9.0));
    }
}
