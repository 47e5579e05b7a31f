//! `DrawLists` against a look at every instance in turn.

use std::collections::BTreeMap;

use bytemuck::{bytes_of, pod_read_unaligned};
use glam::{Vec2, Vec3, vec3};
use throng_ecs::Entity;
use throng_render::{
    Array, Batch, Camera, Detail, DrawLists, Flags, Frame, Highlights, Instance, Pose, View,
};

use crate::harness::{
    Drawn, Harness, TRIANGLES, any_instance, in_cube, seeded, triangle_model, unit,
};

/// Checks the bytes of all that is listed, and gives the level of each.
fn levels(
    lists: &DrawLists,
    frame: &Frame,
    lit: impl Fn(Entity) -> u32,
) -> BTreeMap<Entity, usize> {
    let mut levels = BTreeMap::new();
    for list in lists.iter() {
        let batch = &frame.batches()[list.batch().index()];
        let pose_of = |slot: usize| bytes_of(&batch.instance(slot).pose).to_vec();
        let slots: BTreeMap<_, _> = (0..batch.owners().len()).map(|it| (pose_of(it), it)).collect();
        let (detail, arrays) = batch.details().nth(list.level()).unwrap();
        assert_eq!(list.detail(), detail);
        assert!(list.arrays().map(|it| it.0).eq(arrays.iter().copied()));
        assert!(list.arrays().all(|(array, bytes, _)| bytes.len() == list.len() * array.stride()));
        for (at, pose) in list.arrays().next().unwrap().1.chunks(16).enumerate() {
            let slot = slots[pose];
            let owner = batch.owners()[slot];
            if owner == Entity::NONE {
                assert!(!matches!(detail, Detail::Mesh(_)), "the mesh shader draws every slot");
                continue;
            }
            assert_eq!(levels.insert(owner, list.level()), None);
            let stamp = (list.level() as u32) << 20 | lit(owner) << 29;
            for (array, bytes, _) in list.arrays() {
                check(batch, slot, stamp, array, &bytes[at * array.stride()..][..array.stride()]);
            }
        }
    }
    levels
}

fn check(batch: &Batch, slot: usize, stamp: u32, array: Array, bytes: &[u8]) {
    let own = batch.instance(slot);
    match array {
        Array::Pose => assert_eq!(bytes, bytes_of(&own.pose)),
        Array::Previous => {
            let sent: Pose = pod_read_unaligned(bytes);
            let used = if sent.token() == own.pose.token() { sent } else { own.pose };
            assert_eq!(used, batch.previous(slot));
        }
        Array::Animation => assert_eq!(bytes, bytes_of(&own.animation)),
        Array::Status => assert_eq!(bytes, bytes_of(&own.status)),
        Array::Marks => assert_eq!(bytes, bytes_of(&(bytemuck::cast::<_, u32>(own.marks) | stamp))),
        Array::Health => assert_eq!(bytes, bytes_of(&own.health)),
        Array::Scale => assert_eq!(bytes, bytes_of(&own.scale)),
        _ => unreachable!(),
    }
}

/// The metres from a point to the plane of the side of the picture that it is farthest beyond.
fn beyond(camera: &Camera, point: Vec3) -> f32 {
    let corners =
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|it| camera.ray(it * camera.size()));
    let outward = |side: usize| corners[side].cross(corners[(side + 1) % 4]).normalize();
    (0..4).map(|side| outward(side).dot(point - camera.eye())).fold(f32::MIN, f32::max)
}

#[test]
fn what_is_in_view_is_listed_once_with_its_own_bytes_and_what_is_far_outside_is_not() {
    let (mut harness, mut lists, random) = (Harness::new(), DrawLists::new(), &mut seeded(1));
    // The first batch is slow and the second fast, so that neither margin can stand in for the other.
    let ids = [0; 2].map(|_| harness.batches.batch(&triangle_model(), unit()));
    let (mut alive, mut counts) = (Vec::new(), [0; 6]);
    for tick in 0..70 {
        alive.retain(|&it| random.below(50) > 0 || harness.world.despawn(it).is_err());
        for &entity in &alive {
            let (batch, old) = harness.world.get::<Drawn>(entity).unwrap().0.unwrap();
            let place = old.pose.position() + in_cube(random, [0.05, 12.0][batch.index()]);
            harness.set_drawn(entity, Some((batch, any_instance(random, place))));
        }
        for at in 0..if tick == 0 { 500 } else { random.below(20) } {
            let place = in_cube(random, 15.0) + Vec3::X * (at / 128 * 50) as f32;
            alive.push(harness.spawn(ids[at as usize % 2], any_instance(random, place)));
        }
        let frame = harness.tick();
        for range in [30.0, 300.0, 3000.0] {
            let (eye, target) = (in_cube(random, range), in_cube(random, 60.0));
            let camera = Camera::with_angle(eye, target, [640, 360], random.between(0.2, 1.5));
            let (mut view, chosen) = (View::new(camera), |id: Entity| id.index() % 3 == tick % 3);
            let some = alive.iter().filter(|&&id| chosen(id)).map(|&id| (id, Flags::SELECTED));
            view.highlights = Highlights::new(Flags::DEBUG, some);
            lists.update(&frame, &view);
            let levels = levels(&lists, &frame, |id| if chosen(id) { 5 } else { 1 });

            let mut by_distance = Vec::new();
            for batch in frame.batches() {
                for (slot, id) in batch.owners().iter().enumerate() {
                    let (own, level) = (batch.instance(slot), levels.get(id).copied());
                    let tip = |it: f32| batch.position(slot, it) + 2.0 * own.scale * Vec3::Z;
                    let points = [0.0, 0.5, 1.0, View::MAX_FRACTION].map(tip);
                    let shows = points.iter().any(|&it| beyond(&camera, it) <= 0.0);
                    assert!(level.is_some() || !shows || *id == Entity::NONE, "tick {tick}");
                    assert!(level.is_none() || beyond(&camera, own.pose.position()) < 60.0);
                    counts[level.unwrap_or(5)] += 1;
                    by_distance.extend(level.map(|it| (own.pose.position().distance(eye), it)));
                }
            }
            by_distance.sort_by(|a, b| a.partial_cmp(b).unwrap());
            assert!(by_distance.is_sorted_by_key(|it| it.1), "tick {tick}");
        }
    }
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}

/// 1,024 that stand in a square, row by row.
fn square() -> (Harness, Vec<Entity>) {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&triangle_model(), unit());
    let place = |at: i32| vec3((at / 32) as f32, (at % 32 - 16) as f32, 0.0);
    let all = (0..1024).map(|at| harness.spawn(batch, Instance::new(place(at), Vec3::X))).collect();
    (harness, all)
}

#[test]
fn the_budget_of_triangles_is_roughly_kept_and_nobody_is_dropped_for_it() {
    let (frame, mut lists) = (square().0.tick(), DrawLists::new());
    let mut view = View::new(Camera::new(vec3(-40.0, 0.0, 20.0), Vec3::X * 16.0, [3000, 2000]));
    let mut spend = |budget: u32| {
        view.triangles = budget;
        lists.update(&frame, &view);
        let levels = levels(&lists, &frame, |_| 0);
        assert_eq!(levels.len(), 1024);
        levels.values().filter_map(|&level| TRIANGLES.get(level)).sum::<usize>() as u32
    };
    let all = spend(u32::MAX);
    for budget in [all * 2 / 3, all / 3, all / 6] {
        assert!((budget / 3..budget * 3 / 2).contains(&spend(budget)), "{budget} of {all}");
    }
}

#[test]
fn revisions_change_only_with_the_tick_the_visible_set_or_the_highlights() {
    let ((mut harness, all), mut lists, mut last) = (square(), DrawLists::new(), Vec::new());
    let mut changed = |frame: &Frame, view: &View| {
        lists.update(frame, view);
        let now: Vec<_> = lists.iter().flat_map(|it| it.arrays()).map(|it| (it.0, it.2)).collect();
        let new: Vec<Array> = now.iter().filter(|it| !last.contains(*it)).map(|it| it.0).collect();
        last = now;
        new
    };
    let above = |x: f32| Camera::new(vec3(x, 0.0, 60.0), Vec3::X * x, [8000, 8000]);
    let (frame, mut view) = (harness.tick(), View::new(above(16.0)));
    assert_eq!(changed(&frame, &view), Array::ALL);
    (view.camera, view.fraction) = (above(17.0), 0.3);
    assert_eq!(changed(&frame.clone(), &view.clone()), []);
    view.highlights = Highlights::new(Flags::NONE, [(all[7], Flags::SELECTED)]);
    assert_eq!(changed(&frame, &view), [Array::Marks]);
    assert_eq!(changed(&frame, &view.clone()), []);
    view.camera = above(40.0);
    assert_eq!(changed(&frame, &view), Array::ALL);
    assert_eq!(changed(&harness.tick(), &view), Array::ALL);
}

#[test]
fn a_batch_that_one_frame_lacked_repeats_no_revision() {
    let (mut harness, mut lists) = (Harness::new(), DrawLists::new());
    let batch = harness.batches.batch(&triangle_model(), unit());
    harness.spawn(batch, Instance::new(Vec3::ZERO, Vec3::X));
    let view = View::new(Camera::new(Vec3::X * 20.0, Vec3::ZERO, [400, 400]));
    let [first, _, second] = [harness.tick(), Frame::default(), harness.tick()].map(|frame| {
        lists.update(&frame, &view);
        lists.iter().flat_map(|it| it.arrays()).map(|it| it.2).collect::<Vec<_>>()
    });
    assert!(!first.is_empty() && first.len() == second.len());
    assert!(second.iter().all(|it| !first.contains(it)), "{first:?} and then {second:?}");
}

#[test]
fn flags_for_one_entity_add_up_and_pass_to_no_other_with_its_index() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&triangle_model(), unit());
    let at = |y: f32| Instance::new(Vec3::Y * y, Vec3::X);
    let dead = harness.spawn(batch, at(0.0));
    harness.world.despawn(dead).unwrap();
    let successor = harness.spawn(batch, at(1.0));
    let local = harness.world.spawn_local((Drawn(Some((batch, at(2.0)))),));
    assert_eq!([successor.index(), local.index()], [dead.index(); 2]);
    harness.batches.fill::<&Drawn>(&mut harness.world.query_local(), |_, drawn, _| drawn.0);
    let (frame, mut lists) = (harness.tick(), DrawLists::new());
    let mut view = View::new(Camera::new(Vec3::X * 20.0, Vec3::ZERO, [400, 400]));

    let given =
        [(dead, Flags::DEBUG), (successor, Flags::SELECTED), (successor, Flags::BEING_SELECTED)];
    for (order, own) in [(&[0][..], 0), (&[0, 1, 2], 6), (&[1, 0, 2], 6)] {
        view.highlights = Highlights::new(Flags::NONE, order.iter().map(|&at| given[at]));
        lists.update(&frame, &view);
        assert_eq!(levels(&lists, &frame, |id| if id == successor { own } else { 0 }).len(), 2);
    }
}
