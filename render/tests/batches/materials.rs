//! A material decides which arrays its batch has.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use glam::Vec3;
use throng_render::{Array, Batches, Camera, Detail, DrawLists, Instance, Material, Surface, View};

use crate::harness::{Harness, any_instance, seeded, triangle_model, unit};

/// It reads one array, and only for meshes. It counts the questions.
#[derive(Clone)]
struct Only<'a>(Array, &'a AtomicUsize);

impl PartialEq for Only<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Material for Only<'_> {
    fn reads(&self, array: Array, detail: Detail) -> bool {
        self.1.fetch_add(1, Relaxed);
        array == self.0 && matches!(detail, Detail::Mesh(_))
    }
}

#[test]
fn a_batch_asks_once_and_neither_fills_nor_lists_what_is_not_read() {
    for &array in Array::ALL {
        let (asked, mut harness, model) = (AtomicUsize::new(0), Harness::new(), triangle_model());
        let batch = harness.batches.batch(&model, Only(array, &asked));
        assert!(asked.swap(0, Relaxed) > 0);
        assert_eq!(harness.batches.batch(&model, Only(array, &asked)), batch);
        let given = any_instance(&mut seeded(1), Vec3::ZERO);
        harness.spawn(batch, given);

        let mut lists = DrawLists::new();
        for distance in [5.0, 5000.0].repeat(20) {
            let frame = harness.tick();
            let kept = frame.batches()[0].instance(0);
            let mut expected = Instance::new(Vec3::ZERO, Vec3::X);
            expected.pose = kept.pose;
            match array {
                Array::Animation => expected.animation = given.animation,
                Array::Status => expected.status = given.status,
                Array::Marks => expected.marks = given.marks,
                Array::Health => expected.health = given.health,
                Array::Scale => expected.scale = given.scale,
                _ => {}
            }
            assert_eq!(kept, expected);

            let camera = Camera::new(Vec3::X * distance, Vec3::ZERO, [400, 400]);
            lists.update(&frame, &View::new(camera));
            let listed = lists.iter().flat_map(|list| list.arrays()).map(|(array, ..)| array);
            let extra = (distance == 5.0 && array != Array::Pose).then_some(array);
            assert!(listed.eq([Array::Pose].into_iter().chain(extra)), "{array:?} at {distance}");
        }
        assert_eq!(asked.load(Relaxed), 0);
    }
}

#[test]
fn a_batch_is_shared_only_by_the_same_model_with_an_equal_material() {
    let (mut batches, one, other) = (Batches::new(), triangle_model(), triangle_model());
    let pairs = [(&one, unit()), (&one, Surface::default()), (&other, unit()), (&one, unit())];
    assert_eq!(pairs.map(|(model, surface)| batches.batch(model, surface).index()), [0, 1, 2, 0]);
}
