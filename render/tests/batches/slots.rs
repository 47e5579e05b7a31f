//! `Batches` against a map of entities.

use std::collections::BTreeMap;

use glam::Vec3;
use throng_ecs::Entity;
use throng_math::Random;
use throng_render::{BatchId, Batches, Frame, Instance, Pose};

use crate::stage::{Role, Stage, any_instance, fin, in_cube, seeded, unit};

type Cast = BTreeMap<Entity, (BatchId, Instance)>;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Seated {
    batch: BatchId,
    slot: usize,
    instance: Instance,
    previous: Pose,
}

fn seats(frame: &Frame) -> BTreeMap<Entity, Seated> {
    let mut all = BTreeMap::new();
    for batch in frame.batches() {
        for (slot, &owner) in batch.owners().iter().enumerate() {
            let (instance, previous) = (batch.instance(slot), batch.previous(slot));
            assert_eq!(owner == Entity::NONE, instance.pose.token() == 0);
            let seated = Seated { batch: batch.id(), slot, instance, previous };
            assert!(owner == Entity::NONE || all.insert(owner, seated).is_none());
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
fn stir(stage: &mut Stage, alive: &mut Vec<Entity>, ids: &[BatchId], random: &mut Random) -> Cast {
    let toll = if random.below(20) == 0 { 2 } else { 25 };
    alive.retain(|&it| random.below(toll) > 0 || stage.world.despawn(it).is_err());
    for _ in 0..if alive.is_empty() { 250 } else { random.below(30) } {
        let (role, is_local) = ((Role(None),), random.below(4) == 0);
        alive.push(if is_local { stage.world.spawn_local(role) } else { stage.world.spawn(role) });
    }
    let mut cast = Cast::new();
    for &entity in &*alive {
        let own = stage.world.get::<Role>(entity).unwrap().0.filter(|_| random.below(20) > 0);
        let batch = own.map_or_else(|| ids[random.below(ids.len() as u32) as usize], |it| it.0);
        let position = in_cube(random, 100.0);
        let role = (random.below(20) > 0).then(|| (batch, any_instance(random, position)));
        stage.cast(entity, role);
        cast.extend(role.map(|role| (entity, role)));
    }
    if random.below(4) == 0 {
        stage
            .world
            .sort_rows(|role: &Role| role.0.map_or(0, |(_, it)| 1 + u32::from(it.status.hit)));
    }
    cast
}

/// Checks 100 frames, and gives the seats in each.
fn follow(seed: u64) -> Vec<BTreeMap<Entity, Seated>> {
    let (mut stage, random) = (Stage::new(), &mut seeded(seed));
    let (mut ids, mut alive, mut last) = (Vec::new(), Vec::new(), Cast::new());
    let (mut history, mut held, mut reorders) =
        (vec![BTreeMap::<_, Seated>::new()], Vec::new(), [0; 3]);
    for tick in 1..=100 {
        if [1, 2, 40].contains(&tick) {
            ids.push(stage.batches.batch(&fin(), unit()));
        }
        let (cast, is_cut) = (stir(&mut stage, &mut alive, &ids, random), random.below(15) == 0);
        if is_cut {
            stage.batches.cut();
        }
        let known = |entity: Entity| last.get(&entity).copied().filter(|_| !is_cut);
        for mut query in [stage.world.query::<(Entity, &Role)>(), stage.world.query_local()] {
            stage.batches.fill::<&Role>(&mut query, |entity, role, before| {
                assert_eq!(before.copied().map(tokenless), known(entity).map(|it| it.1));
                role.0
            });
        }
        let frame = stage.publish();
        let (now, before) = (seats(&frame), history.last().unwrap());

        let stays = |id: &Entity| known(*id).zip(cast.get(id)).is_some_and(|(a, b)| a.0 == b.0);
        for (listed, all) in [(frame.spawns(), &cast), (frame.deaths(), &last)] {
            let mut listed = listed.to_vec();
            listed.sort();
            assert!(listed.iter().eq(all.keys().filter(|id| !stays(id))), "tick {tick}");
        }
        assert!(now.keys().eq(cast.keys()), "tick {tick}");
        for (id, seated) in &now {
            assert_eq!((seated.batch, tokenless(seated.instance)), cast[id]);
            assert_eq!(bare(seated.previous), if stays(id) { last[id] } else { cast[id] }.1.pose);
            assert_eq!(stage.batches.last(*id), Some((seated.batch, seated.instance)));
        }
        assert!(last.keys().all(|id| cast.contains_key(id) || stage.batches.last(*id).is_none()));
        for batch in frame.batches() {
            let own = now.iter().filter(|(_, it)| it.batch == batch.id());
            if own.clone().any(|(id, it)| stays(id) && before[id].slot != it.slot) {
                reorders[batch.id().index()] += 1;
                assert_eq!(batch.owners().len(), own.count());
            }
        }
        held.extend((random.below(5) == 0).then_some((tick, frame)));
        history.push(now);
        last = cast;
    }
    assert!(reorders.iter().all(|it| (1..=12).contains(it)), "slots moved in {reorders:?} frames");
    assert!(held.iter().all(|(tick, frame)| seats(frame) == history[*tick]), "a frame changed");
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
    let (mut stage, mut token) = (Stage::new(), 0);
    let batch = stage.batches.batch(&fin(), unit());
    for tick in 0..600 {
        let place = Vec3::X * tick as f32;
        let entity = stage.spawn(batch, Instance::new(place, Vec3::X));
        let frame = stage.tick();
        let (batch, old) = (&frame.batches()[0], token);
        token = batch.instance(0).pose.token();
        assert_eq!((batch.owners(), batch.position(0, 0.0)), (&[entity][..], place));
        assert!(token != old && token != 0, "tick {tick}");
        stage.world.despawn(entity).unwrap();
    }
}

#[test]
fn an_edit_changes_this_frame_alone_and_leaves_the_pose() {
    let mut stage = Stage::new();
    let batch = stage.batches.batch(&fin(), unit());
    let [shown, hidden] = [0; 2].map(|_| stage.spawn(batch, Instance::new(Vec3::X, Vec3::X)));
    let first = stage.tick();
    stage.cast(hidden, None);
    stage.fill();
    for entity in [shown, hidden] {
        stage.batches.edit(entity, |it| (it.pose, it.health) = (it.pose.moved_to(Vec3::Y), 0.5));
    }
    let now = seats(&stage.publish());
    assert!(now.keys().eq([&shown]));
    assert_eq!((now[&shown].instance.pose.position(), now[&shown].instance.health), (Vec3::X, 0.5));
    assert_eq!(seats(&first)[&shown].instance.health, 1.0);
}

#[test]
#[should_panic = "another `Batches`"]
fn a_batch_from_elsewhere_is_refused() {
    let mut stage: Stage = Stage::new();
    stage.spawn(Batches::new().batch(&fin(), unit()), Instance::new(Vec3::X, Vec3::X));
    stage.tick();
}
