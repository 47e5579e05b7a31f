//! Where a unit is between two ticks.

use glam::{Vec3, vec3};
use throng_render::{Detail, Instance, View};

use crate::studio::{DETAILS, MIDDLE, Patch, Studio, boxes, cube, standing, unit};

const RED: [u8; 4] = [200, 0, 0, 0];

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_unit_is_half_way_at_half_a_tick_and_goes_on_past_the_end_up_to_a_limit() {
    let mut studio = Studio::new();
    let batch = studio.batches.batch(&cube(RED), unit());
    for detail in DETAILS {
        let metres = studio.zoom(batch, Vec3::Y, detail);
        let (from, to) = (vec3(-0.3, 0.0, 0.1) * metres, vec3(0.1, 0.0, -0.1) * metres);
        studio.show_step(batch, standing(from), standing(to));
        let limit = View::MAX_FRACTION;
        for (fraction, share) in
            [(-1.0, 0.0), (0.0, 0.0), (0.5, 0.5), (1.0, 1.0), (1.2, 1.2), (9.0, limit)]
        {
            studio.view.fraction = fraction;
            let patch = studio.patch();
            studio.assert_at(&patch, MIDDLE + from.lerp(to, share));
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_unit_is_half_turned_at_half_a_tick() {
    let mut studio = Studio::new();
    let ahead = studio.batches.batch(&boxes(RED, 1, |_| Vec3::X * 3.0), unit());
    let facing = |forward: Vec3| Instance::new(Vec3::ZERO, forward.normalize());
    studio.zoom(ahead, Vec3::Z, Detail::Mesh(0));
    studio.show_step(ahead, facing(Vec3::X), facing(Vec3::Y));
    for (fraction, way) in
        [(0.0, Vec3::X), (0.5, Vec3::X + Vec3::Y), (1.0, Vec3::Y), (1.4, Vec3::Y)]
    {
        studio.view.fraction = fraction;
        let patch = studio.patch();
        studio.assert_at(&patch, MIDDLE + 3.0 * way.normalize());
    }

    studio.view.fraction = 0.5;
    studio.show_step(ahead, facing(Vec3::X), facing(-Vec3::X));
    assert!(studio.patch().area() > 1000.0, "it vanishes in an about-turn");

    let near = studio.batches.batch(&boxes(RED, 1, |_| Vec3::X * 0.8), unit());
    for detail in [Detail::Mesh(0), Detail::Sprite] {
        let metres = studio.zoom(near, vec3(0.0, 1.0, 0.27), detail);
        for side in [1.0, -1.0] {
            studio.show_step(near, facing(vec3(side, 1.0, 0.0)), facing(vec3(side, -1.0, 0.0)));
            let shift = (studio.patch().middle().x - 128.0) * metres / 256.0;
            assert!((shift - 0.8 * side).abs() < 0.25, "{detail:?}: {shift}");
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_slot_that_is_reused_snaps_with_no_streak() {
    let mut studio = Studio::new();
    let batch = studio.batches.batch(&cube(RED), unit());
    for detail in DETAILS {
        let place = Vec3::X * 0.3 * studio.zoom(batch, Vec3::Y, detail);
        let dead = studio.show(batch, &[Instance::new(-place, Vec3::Y)])[0];
        let owners = studio.frame.batches()[0].owners().len();
        studio.world.despawn(dead).unwrap();
        let heir = studio.world.spawn((batch, standing(place)));
        studio.tick();
        assert_eq!((owners, studio.frame.batches()[0].owners()), (1, &[heir][..]));
        studio.view.fraction = 1.0;
        let (patch, settled) = (studio.patch(), studio.picture());
        studio.assert_at(&patch, MIDDLE + place);
        for fraction in [0.0, 0.5, 1.4] {
            studio.view.fraction = fraction;
            assert!(studio.picture() == settled, "{detail:?} at {fraction}");
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_free_slot_draws_nothing() {
    let mut studio = Studio::new();
    let batch = studio.batches.batch(&cube(RED), unit());
    for detail in DETAILS {
        let place = Vec3::X * 0.3 * studio.zoom(batch, Vec3::Y, detail);
        let all = studio.show(batch, &[standing(place); 20]);
        let before = studio.picture();
        studio.world.despawn(all[7]).unwrap();
        studio.tick();
        assert_eq!(Patch::between(&before, &studio.picture()).area(), 0.0, "{detail:?}");
    }
}
