//! Draw calls and uploads.

use glam::{Vec3, vec3};
use throng_render::{Array, Camera, Flags, Highlights};

use crate::harness::{Harness, Patch, SIZE, camera, cube, standing, unit};

#[test]
#[ignore = "needs EGL and Mesa"]
fn ten_thousand_units_take_as_many_draw_calls_as_a_hundred() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube([255; 4]), unit());
    harness.view.camera = Camera::new(vec3(0.0, -12.0, 4.0), Vec3::Y * 50.0, SIZE);
    let [few, many] = [100, 10_000].map(|count| {
        let place = |at: usize| vec3(0.01 * (at / 100) as f32, 0.1 * (at % 100).pow(2) as f32, 0.0);
        harness.show(batch, &(0..count).map(|at| standing(place(at))).collect::<Vec<_>>());
        harness.picture();
        let it = harness.statistics;
        assert!(it.meshes.min(it.sprites).min(it.points) > 0, "{it:?}");
        assert_eq!(it.meshes + it.sprites + it.points, count);
        it
    });
    assert_eq!((few.draw_calls, few.uploads), (many.draw_calls, many.uploads));
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn an_array_is_uploaded_once_and_only_when_it_has_changed() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&cube([255; 4]), unit());
    let all = harness.show(batch, &[-3.0, 0.0, 3.0].map(|x| standing(Vec3::X * x)));
    let sent = |harness: &mut Harness| {
        let picture = harness.picture();
        ((harness.statistics.uploads, harness.statistics.uploaded_bytes), picture)
    };
    let whole = (Array::ALL.len(), 3 * Array::ALL.iter().map(|it| it.stride()).sum::<usize>());
    let (cost, first) = sent(&mut harness);
    assert_eq!(cost, whole);
    assert!(sent(&mut harness) == ((0, 0), first.clone()));

    (harness.view.camera, harness.view.fraction) = (camera(vec3(0.3, 1.0, 0.3), 12.0), 0.5);
    let (cost, moved) = sent(&mut harness);
    assert!(cost == (0, 0) && moved != first);

    harness.view.highlights = Highlights::new(Flags::NONE, [(all[2], Flags::SELECTED)]);
    let (cost, lit) = sent(&mut harness);
    assert_eq!(cost, (1, 3 * Array::Marks.stride()));
    assert!(Patch::between(&moved, &lit).middle().x > 160.0);

    // The poses that it holds become the previous ones, unless it has missed a tick.
    harness.tick();
    assert_eq!(sent(&mut harness).0, (whole.0 - 1, whole.1 - 3 * Array::Previous.stride()));
    harness.tick();
    harness.tick();
    assert_eq!(sent(&mut harness).0, whole);
}
