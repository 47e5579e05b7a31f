//! Where a unit is between two ticks.

use glam::{Vec3, vec3};
use throng_render::{Detail, Instance, View};

use crate::harness::{DETAILS, Harness, MIDDLE, Patch, boxes, cube, standing, unit};

const RED: [u8; 4] = [200, 0, 0, 0];

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_unit_is_half_way_at_half_a_tick_and_goes_on_past_the_end_up_to_a_limit() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube(RED), unit());
    for detail in DETAILS {
        let metres = harness.zoom(batch, Vec3::Y, detail);
        let (from, to) = (vec3(-0.3, 0.0, 0.1) * metres, vec3(0.1, 0.0, -0.1) * metres);
        harness.show_step(batch, standing(from), standing(to));
        let limit = View::MAX_FRACTION;
        for (fraction, share) in
            [(-1.0, 0.0), (0.0, 0.0), (0.5, 0.5), (1.0, 1.0), (1.2, 1.2), (9.0, limit)]
        {
            harness.view.fraction = fraction;
            let patch = harness.patch();
            harness.assert_at(&patch, MIDDLE + from.lerp(to, share));
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_unit_is_half_turned_at_half_a_tick() {
    let mut harness = Harness::new();
    let ahead = harness.batches.batch(&boxes(RED, 1, |_| Vec3::X * 3.0), unit());
    let facing = |forward: Vec3| Instance::new(Vec3::ZERO, forward.normalize());
    harness.zoom(ahead, Vec3::Z, Detail::Mesh(0));
    harness.show_step(ahead, facing(Vec3::X), facing(Vec3::Y));
    for (fraction, way) in
        [(0.0, Vec3::X), (0.5, Vec3::X + Vec3::Y), (1.0, Vec3::Y), (1.4, Vec3::Y)]
    {
        harness.view.fraction = fraction;
        let patch = harness.patch();
        harness.assert_at(&patch, MIDDLE + 3.0 * way.normalize());
    }

    harness.view.fraction = 0.5;
    harness.show_step(ahead, facing(Vec3::X), facing(-Vec3::X));
    assert!(harness.patch().area() > 1000.0, "it vanishes in an about-turn");

    let near = harness.batches.batch(&boxes(RED, 1, |_| Vec3::X * 0.8), unit());
    for detail in [Detail::Mesh(0), Detail::Sprite] {
        let metres = harness.zoom(near, vec3(0.0, 1.0, 0.27), detail);
        for side in [1.0, -1.0] {
            harness.show_step(near, facing(vec3(side, 1.0, 0.0)), facing(vec3(side, -1.0, 0.0)));
            let shift = (harness.patch().middle().x - 128.0) * metres / 256.0;
            assert!((shift - 0.8 * side).abs() < 0.25, "{detail:?}: {shift}");
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_slot_that_is_reused_snaps_with_no_streak() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube(RED), unit());
    for detail in DETAILS {
        let place = Vec3::X * 0.3 * harness.zoom(batch, Vec3::Y, detail);
        let dead = harness.show(batch, &[Instance::new(-place, Vec3::Y)])[0];
        let owners = harness.frame.batches()[0].owners().len();
        harness.world.despawn(dead).unwrap();
        let successor = harness.world.spawn((batch, standing(place)));
        harness.tick();
        assert_eq!((owners, harness.frame.batches()[0].owners()), (1, &[successor][..]));
        harness.view.fraction = 1.0;
        let (patch, settled) = (harness.patch(), harness.picture());
        harness.assert_at(&patch, MIDDLE + place);
        for fraction in [0.0, 0.5, 1.4] {
            harness.view.fraction = fraction;
            assert!(harness.picture() == settled, "{detail:?} at {fraction}");
        }
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_free_slot_draws_nothing() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube(RED), unit());
    for detail in DETAILS {
        let place = Vec3::X * 0.3 * harness.zoom(batch, Vec3::Y, detail);
        let all = harness.show(batch, &[standing(place); 20]);
        let before = harness.picture();
        harness.world.despawn(all[7]).unwrap();
        harness.tick();
        assert_eq!(Patch::between(&before, &harness.picture()).area(), 0.0, "{detail:?}");
    }
}
