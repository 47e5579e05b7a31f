//! One-shot effects, from their start to their end.

use glam::{Vec3, vec3};
use throng_render::{Effect, Shape};

use crate::harness::{Harness, MIDDLE};

#[test]
#[ignore = "needs EGL and Mesa"]
fn each_effect_shows_near_its_place_from_its_start_to_its_end() {
    let (mut harness, place) = (Harness::new(), vec3(-3.0, 0.0, -1.0));
    let beam = Shape::Beam(place + Vec3::X);
    for shape in [Shape::Sparks, Shape::Blast, Shape::Dust, beam, Shape::Number(7), Shape::Flash] {
        let effect = Effect::new(shape, place, 0.5, [255, 60, 0], harness.frame.seconds(1.0) + 0.3);
        harness.renderer.add_effects([effect]);
        let mut age = 0.0;
        while age < 1.3 {
            harness.tick();
            age = (harness.frame.seconds(1.0) - effect.seconds) as f32 / effect.lifespan();
            let patch = harness.patch();
            if (0.0..0.7).contains(&age) {
                let offset = patch.middle() - harness.view.camera.project(place).unwrap();
                assert!(offset.x.abs() < 20.0 && offset.y.abs() < 70.0, "{shape:?} at {age}");
            } else if !(0.0..1.001).contains(&age) {
                assert_eq!(patch.area(), 0.0, "{shape:?} at {age}");
            }
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_number_is_as_wide_as_its_digits_and_stops_at_six_nines() {
    let mut harness = Harness::new();
    let patches = [8, 88, 88_888, 999_999, u32::MAX, 18, 81].map(|number| {
        (0..30).for_each(|_| harness.tick());
        let now = harness.frame.seconds(1.0);
        let effect = Effect::new(Shape::Number(number), MIDDLE, 0.7, [255; 3], now);
        harness.renderer.add_effects([effect]);
        harness.patch()
    });
    let [one, two, five, ..] = patches.each_ref().map(|it| it.size().x);
    assert!(two > one + 5.0 && (five - one - 4.0 * (two - one)).abs() < 5.0);
    assert!(patches[3].0 == patches[4].0);
    assert!(patches[5].middle().x > patches[6].middle().x, "the digits are backwards");
}
