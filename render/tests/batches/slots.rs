//! `Batches` against a map of entities.

use std::collections::BTreeMap;

use glam::Vec3;
use throng_ecs::{Entity, World};
use throng_math::Random;
use throng_render::{BatchId, Batches, Frame, Instance, Pose};

use crate::harness::{Drawn, Harness, any_instance, in_cube, seeded, triangle_model, unit};

type Expected = BTreeMap<Entity, (BatchId, Instance)>;

#[derive(Clone, Copy, Debug, PartialEq)]
struct InSlot {
    batch: BatchId,
    slot: usize,
    instance: Instance,
    previous: Pose,
}

fn slots(frame: &Frame) -> BTreeMap<Entity, InSlot> {
    let mut all = BTreeMap::new();
    for batch in frame.batches() {
        for (slot, &owner) in batch.owners().iter().enumerate() {
            let (instance, previous) = (batch.instance(slot), batch.previous(slot));
            assert_eq!(owner == Entity::NONE, instance.pose.token() == 0);
            let in_slot = InSlot { batch: batch.id(), slot, instance, previous };
            assert!(owner == Entity::NONE || all.insert(owner, in_slot).is_none());
        }
    }
    all
}

fn bare(pose: Pose) -> Pose {
    let mut bytes: [u8; 16] = bytemuck::cast(pose);
    bytes[15] = 0;
    bytemuck::cast(bytes)
}

fn tokenless(mut instance: Instance) -> Instance {
    instance.pose = bare(instance.pose);
    instance
}

/// Changes the world at random, and says what should be drawn.
fn mutate(
    harness: &mut Harness,
    alive: &mut Vec<Entity>,
    ids: &[BatchId],
    random: &mut Random,
) -> Expected {
    let death_odds = if random.below(20) == 0 { 2 } else { 25 };
    alive.retain(|&it| random.below(death_odds) > 0 || harness.world.despawn(it).is_err());
    for _ in 0..if alive.is_empty() { 250 } else { random.below(30) } {
        let spawn = if random.below(4) == 0 { World::spawn_local } else { World::spawn };
        alive.push(spawn(&mut harness.world, (Drawn(None),)));
    }
    let mut expected = Expected::new();
    for &entity in &*alive {
        let own = harness.world.get::<Drawn>(entity).unwrap().0.filter(|_| random.below(20) > 0);
        let batch = own.map_or_else(|| ids[random.below(ids.len() as u32) as usize], |it| it.0);
        let position = in_cube(random, 100.0);
        let drawn = (random.below(20) > 0).then(|| (batch, any_instance(random, position)));
        harness.set_drawn(entity, drawn);
        expected.extend(drawn.map(|drawn| (entity, drawn)));
    }
    if random.below(4) == 0 {
        let key = |drawn: &Drawn| drawn.0.map_or(0, |(_, it)| 1 + u32::from(it.status.hit));
        harness.world.sort_rows(key);
    }
    expected
}

/// Checks 100 frames, and gives the slots in each.
fn follow(seed: u64) -> Vec<BTreeMap<Entity, InSlot>> {
    let (mut harness, random) = (Harness::new(), &mut seeded(seed));
    let (mut ids, mut alive, mut last) = (Vec::new(), Vec::new(), Expected::new());
    let (mut history, mut held, mut reorders) =
        (vec![BTreeMap::<_, InSlot>::new()], Vec::new(), [0; 3]);
    for tick in 1..=100 {
        if [1, 2, 40].contains(&tick) {
            ids.push(harness.batches.batch(&triangle_model(), unit()));
        }
        let (expected, is_cut) =
            (mutate(&mut harness, &mut alive, &ids, random), random.below(15) == 0);
        if is_cut {
            harness.batches.cut();
        }
        let known = |entity: Entity| last.get(&entity).copied().filter(|_| !is_cut);
        for mut query in [harness.world.query::<(Entity, &Drawn)>(), harness.world.query_local()] {
            harness.batches.fill::<&Drawn>(&mut query, |entity, drawn, before| {
                assert_eq!(before.copied().map(tokenless), known(entity).map(|it| it.1));
                drawn.0
            });
        }
        let frame = harness.publish();
        let (now, before) = (slots(&frame), history.last().unwrap());

        let stays = |id: &Entity| known(*id).zip(expected.get(id)).is_some_and(|(a, b)| a.0 == b.0);
        for (listed, all) in [(frame.spawns(), &expected), (frame.deaths(), &last)] {
            let mut listed = listed.to_vec();
            listed.sort();
            assert!(listed.iter().eq(all.keys().filter(|id| !stays(id))), "tick {tick}");
        }
        assert!(now.keys().eq(expected.keys()), "tick {tick}");
        for (id, in_slot) in &now {
            assert_eq!((in_slot.batch, tokenless(in_slot.instance)), expected[id]);
            let (_, previous) = if stays(id) { last[id] } else { expected[id] };
            assert_eq!(bare(in_slot.previous), previous.pose);
            assert_eq!(harness.batches.last(*id), Some((in_slot.batch, in_slot.instance)));
        }
        let mut gone = last.keys().filter(|id| !expected.contains_key(id));
        assert!(gone.all(|&id| harness.batches.last(id).is_none()));
        for batch in frame.batches() {
            let own = now.iter().filter(|(_, it)| it.batch == batch.id());
            if own.clone().any(|(id, it)| stays(id) && before[id].slot != it.slot) {
                reorders[batch.id().index()] += 1;
                assert_eq!(batch.owners().len(), own.count());
            }
        }
        held.extend((random.below(5) == 0).then_some((tick, frame)));
        history.push(now);
        last = expected;
    }
    assert!(reorders.iter().all(|it| (1..=12).contains(it)), "slots moved in {reorders:?} frames");
    assert!(held.iter().all(|(tick, frame)| slots(frame) == history[*tick]), "a frame changed");
    history
}

#[test]
fn frames_follow_a_map_of_entities_alike_on_one_thread_and_on_four() {
    let pools = [1, 4].map(|n| rayon::ThreadPoolBuilder::new().num_threads(n).build().unwrap());
    for seed in 0..2 {
        assert!(pools[0].install(|| follow(seed)) == pools[1].install(|| follow(seed)));
    }
}

#[test]
fn a_slot_that_changes_hands_in_every_tick_has_a_new_token_each_time() {
    let (mut harness, mut token) = (Harness::new(), 0);
    let batch = harness.batches.batch(&triangle_model(), unit());
    for tick in 0..600 {
        let place = Vec3::X * tick as f32;
        let entity = harness.spawn(batch, Instance::new(place, Vec3::X));
        let frame = harness.tick();
        let (batch, old) = (&frame.batches()[0], token);
        token = batch.instance(0).pose.token();
        assert_eq!((batch.owners(), batch.position(0, 0.0)), (&[entity][..], place));
        assert!(token != old && token != 0, "tick {tick}");
        harness.world.despawn(entity).unwrap();
    }
}

#[test]
fn an_edit_changes_this_frame_alone_and_leaves_the_pose() {
    let mut harness = Harness::new();
    let batch = harness.batches.batch(&triangle_model(), unit());
    let [shown, hidden] = [0; 2].map(|_| harness.spawn(batch, Instance::new(Vec3::X, Vec3::X)));
    let first = harness.tick();
    harness.set_drawn(hidden, None);
    harness.fill();
    for entity in [shown, hidden] {
        harness.batches.edit(entity, |it| (it.pose, it.health) = (it.pose.moved_to(Vec3::Y), 0.5));
    }
    let now = slots(&harness.publish());
    assert!(now.keys().eq([&shown]));
    assert_eq!((now[&shown].instance.pose.position(), now[&shown].instance.health), (Vec3::X, 0.5));
    assert_eq!(slots(&first)[&shown].instance.health, 1.0);
}

#[test]
#[should_panic = "another `Batches`"]
fn a_batch_from_elsewhere_is_refused() {
    let mut harness: Harness = Harness::new();
    harness.spawn(Batches::new().batch(&triangle_model(), unit()), Instance::new(Vec3::X, Vec3::X));
    harness.tick();
}
