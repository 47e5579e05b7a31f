//! The plain view, as another engine would use it.

use glam::{Quat, Vec3, vec3};
use throng_render::{Animation, Instance, Up};

use crate::harness::{Harness, in_cube, seeded, triangle_model, unit};

#[test]
fn transforms_turn_a_model_to_its_facing_and_keep_it_upright_in_all_axes() {
    let (mut harness, random) = (Harness::new(), &mut seeded(1));
    let batch = harness.batches.batch(&triangle_model(), unit());
    let mut last = (Vec3::ONE, Vec3::Y);
    let entity = harness.spawn(batch, Instance::new(last.0, last.1));
    harness.tick();
    let facings: Vec<Vec3> = (0..50).map(|_| in_cube(random, 1.0).normalize()).collect();
    for forward in [-Vec3::X, Vec3::Z, -Vec3::Z].into_iter().chain(facings) {
        let now = (in_cube(random, 50.0), forward);
        harness.set_drawn(entity, Some((batch, Instance::new(now.0, now.1))));
        let frame = harness.tick();
        for up in [Up::Z, Up::Y, Up::YRightHanded] {
            let theirs = |it: Vec3| match up {
                Up::Z => it,
                Up::Y => vec3(it.x, it.z, -it.y),
                _ => vec3(it.x, it.z, it.y),
            };
            let plain = frame.plain(up).next().unwrap();
            for (transform, (place, forward)) in [(plain.previous, last), (plain.current, now)] {
                let (turn, sky) = (Quat::from_array(transform.rotation), theirs(Vec3::Z));
                assert_eq!(Vec3::from(transform.position), theirs(place));
                assert!((turn * Vec3::X).distance(theirs(forward)) < 0.01, "{forward} {up:?}");
                assert!((turn * theirs(Vec3::Y)).dot(sky).abs() < 1e-4, "it rolls");
                assert!((turn * sky).dot(sky) > -1e-4, "it is upside down");
            }
        }
        last = now;
    }
}

#[test]
fn each_living_entity_has_its_batch_its_clip_and_its_phase() {
    let mut harness = Harness::new();
    let ids = [0; 2].map(|_| harness.batches.batch(&triangle_model(), unit()));
    let cases = [(0, "idle", 0.0), (2, "idle", 1.0), (3, "walk", 0.0), (6, "walk", 0.75)];
    let all = [0, 1, 2, 3].map(|at| {
        let ((frame, clip, phase), batch) = (cases[at], ids[at / 2]);
        let mut instance = Instance::new(Vec3::ZERO, Vec3::X);
        instance.animation = Animation::still(1).then(frame);
        (harness.spawn(batch, instance), batch, clip, phase)
    });
    for dead in 0..2 {
        let frame = harness.tick();
        let seen = frame.plain(Up::Z).map(|it| (it.id, it.batch, it.clip, it.phase));
        assert_eq!(seen.collect::<Vec<_>>(), all[dead..]);
        harness.world.despawn(all[dead].0).unwrap();
    }
}
