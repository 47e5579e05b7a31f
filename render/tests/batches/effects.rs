//! The queue of one-shot effects.

use glam::{Vec3, vec3};
use throng_render::{Camera, Effect, Effects, Shape};

fn numbered(number: usize) -> Effect {
    Effect::new(Shape::Number(number as u32), Vec3::ZERO, 1.0, [255; 3], 0.0)
}

#[test]
fn each_effect_is_taken_once_and_in_order_while_another_thread_sends() {
    let (queue, mut taken) = (Effects::new(), Vec::new());
    let sender = queue.clone();
    let thread = std::thread::spawn(move || (0..500).for_each(|it| sender.send([numbered(it)])));
    (0..500).for_each(|_| taken.extend(queue.take()));
    thread.join().unwrap();
    taken.extend(queue.take());
    assert!(taken.into_iter().eq((0..500).map(numbered)));
}

#[test]
fn a_watched_queue_takes_only_what_the_camera_would_show() {
    let queue = Effects::new();
    queue.watch(Camera::new(Vec3::ZERO, Vec3::X * 20.0, [400, 400]));
    let effect = |shape, x, y| Effect::new(shape, vec3(x, y, 0.0), 1.0, [255; 3], 0.0);
    let across = Shape::Beam(vec3(20.0, -50.0, 0.0));
    let shown = [effect(Shape::Blast, 20.0, 0.0), effect(across, 20.0, 50.0)];
    queue
        .send([(-30.0, 0.0), (20.0, 50.0), (9000.0, 0.0)].map(|(x, y)| effect(Shape::Blast, x, y)));
    queue.send(shown);
    assert_eq!(queue.take(), shown);
}

#[test]
fn a_full_queue_drops_the_oldest() {
    const CAPACITY: usize = 4096;
    let (queue, total) = (Effects::new(), CAPACITY + 100);
    for split in [0, 50, 200] {
        queue.send((0..split).map(numbered));
        queue.send((split..total).map(numbered));
        assert!(queue.take().into_iter().eq((100..total).map(numbered)));
    }
}
