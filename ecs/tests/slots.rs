//! `SlotGroups`, `Slots` and their parallel walks, against plain maps.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_ecs::{Entity, SlotGroups, SlotId, Slots, World};

const GROUPS: usize = 3;

#[derive(Clone, Debug)]
enum Step {
    Spawn { is_local: bool },
    Despawn(usize),
    Assign { group: usize, entity: usize },
    Release(SlotId),
    Clear(usize),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        6 => prop::bool::weighted(0.2).prop_map(|is_local| Step::Spawn { is_local }),
        2 => (0..64_usize).prop_map(Step::Despawn),
        9 => (0..GROUPS, 0..64_usize).prop_map(|(group, entity)| Step::Assign { group, entity }),
        4 => (0..=GROUPS, 0..8_usize).prop_map(|(group, index)| Step::Release(SlotId { group, index })),
        1 => (0..=GROUPS).prop_map(Step::Clear),
    ];
    prop::collection::vec(step, 0..120)
}

fn key(entity: Entity) -> (bool, u32) {
    (entity.is_local(), entity.index())
}

/// Every slot that a walk of all entities lends, with the entity that wrote its element.
fn written(world: &World, slots: &SlotGroups) -> BTreeMap<SlotId, Entity> {
    let mut arrays: Vec<_> =
        (0..GROUPS).map(|group| vec![Vec::new(); slots.owners(group).len()]).collect();
    let mut lent = Vec::new();
    for mut query in [world.query::<Entity>(), world.query_local()] {
        let by_group = arrays.iter_mut().map(|array| (Some(&mut array[..]), None::<&mut [u8]>));
        query.par_slot_groups(slots, by_group, &mut lent, |rows, lent| {
            for (entity, slot) in rows {
                let Some(slot) = slot else {
                    assert_eq!(slots.get(entity), None);
                    continue;
                };
                lent.push((slot.id(), entity));
                let (writers, absent) = slot.into_elements();
                writers.unwrap().push(entity);
                assert!(absent.is_none());
            }
        });
    }
    assert!(lent.iter().all(|(slot, entity)| arrays[slot.group][slot.index] == [*entity]));
    assert_eq!(arrays.iter().flatten().flatten().count(), lent.len());
    lent.into_iter().collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 64, ..ProptestConfig::default() })]

    /// Dead entities keep their slots here, and one entity may be assigned several.
    #[test]
    fn groups_follow_a_map_of_owners(steps in steps()) {
        let (mut world, mut slots) = (World::with_chunk_rows(4), SlotGroups::new());
        let mut spawned = vec![world.spawn(())];
        let mut owners = BTreeMap::<SlotId, Entity>::new();
        let mut latest = BTreeMap::new();
        for step in steps {
            match step {
                Step::Spawn { is_local: true } => spawned.push(world.spawn_local(())),
                Step::Spawn { is_local: false } => spawned.push(world.spawn(())),
                Step::Despawn(at) => _ = world.despawn(spawned[at % spawned.len()]),
                Step::Assign { group, entity } => {
                    let entity = spawned[entity % spawned.len()];
                    let (len, free) = (slots.owners(group).len(), slots.free_count(group));
                    let slot = SlotId { group, index: slots.assign(group, entity) };
                    assert_eq!(owners.insert(slot, entity), None);
                    assert_eq!(slots.owners(group).len(), len + usize::from(free == 0));
                    latest.insert(key(entity), slot);
                }
                Step::Release(slot) => assert_eq!(slots.release(slot), owners.remove(&slot)),
                Step::Clear(group) => {
                    slots.clear(group);
                    owners.retain(|slot, _| slot.group != group);
                    assert!(slots.owners(group).is_empty());
                }
            }
            for group in 0..GROUPS {
                let listed = slots.owners(group);
                let owner = |index| owners.get(&SlotId { group, index }).copied().unwrap_or_default();
                assert!((0..listed.len()).map(owner).eq(listed.iter().copied()));
                let taken = owners.keys().filter(|slot| slot.group == group).count();
                assert_eq!(slots.free_count(group), listed.len() - taken);
            }
            for &entity in spawned.iter().chain([&Entity::NONE]) {
                let slot = latest.get(&key(entity)).filter(|slot| owners.get(slot) == Some(&entity));
                assert_eq!(slots.get(entity), slot.copied());
            }
            assert!(written(&world, &slots).iter().all(|(slot, entity)| owners[slot] == *entity));
        }
    }

    #[test]
    fn slots_follow_a_map_of_entities(steps in steps()) {
        let (mut world, mut slots) = (World::with_chunk_rows(4), Slots::new());
        let (mut spawned, mut map) = (vec![world.spawn(())], BTreeMap::<Entity, usize>::new());
        for step in steps {
            match step {
                Step::Spawn { is_local: true } => spawned.push(world.spawn_local(())),
                Step::Spawn { is_local: false } => spawned.push(world.spawn(())),
                Step::Despawn(at) => _ = world.despawn(spawned[at % spawned.len()]),
                Step::Assign { entity, .. } => {
                    let entity = spawned[entity % spawned.len()];
                    let slot = slots.assign(entity);
                    let earlier = map.extract_if(.., |&other, _| key(other) == key(entity)).next();
                    assert!(earlier.is_none_or(|(_, taken_over)| taken_over == slot));
                    assert!(map.values().all(|&other| other != slot));
                    map.insert(entity, slot);
                }
                Step::Release(SlotId { index: at, .. }) | Step::Clear(at) => {
                    let entity = spawned[at % spawned.len()];
                    assert_eq!(slots.release(entity), map.remove(&entity));
                }
            }
            assert!(spawned.iter().all(|entity| slots.get(*entity) == map.get(entity).copied()));
            assert_eq!(slots.owners().iter().filter(|&&it| it != Entity::NONE).count(), map.len());
        }
        let mut writers = vec![Entity::NONE; slots.len()];
        for mut query in [world.query::<Entity>(), world.query_local()] {
            query.par_slots(&slots, &mut writers[..], |entity, writer| *writer = entity);
        }
        let alive = |&owner: &Entity| if world.contains(owner) { owner } else { Entity::NONE };
        assert!(slots.owners().iter().map(alive).eq(writers));
    }
}

#[test]
fn tasks_that_share_a_chunk_write_only_their_own_slots() {
    let (mut world, mut slots) = (World::new(), SlotGroups::new());
    let entities: Vec<_> = world.spawn_batch((0..10_000_u32).map(|number| (number,))).collect();
    let mut owners = BTreeMap::new();
    for (at, &entity) in entities.iter().enumerate().filter(|(at, _)| at % 97 != 0) {
        let group = at / 50 % GROUPS;
        owners.insert(SlotId { group, index: slots.assign(group, entity) }, entity);
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    assert_eq!(pool.install(|| written(&world, &slots)), owners);
}

fn walk_with_one_slot_in_group_1(arrays: &mut [Vec<u8>]) {
    let (mut world, mut slots) = (World::new(), SlotGroups::new());
    slots.assign(1, world.spawn(()));
    let arrays = arrays.iter_mut().map(|array| Some(&mut array[..]));
    world.query::<()>().par_slot_groups(&slots, arrays, &mut Vec::<()>::new(), |_, _| {});
}

#[test]
#[should_panic = "an array of 0 for 1 slots"]
fn a_short_array_is_refused() {
    walk_with_one_slot_in_group_1(&mut [vec![0], vec![]]);
}

#[test]
#[should_panic = "arrays for 1 of 2 groups"]
fn a_group_with_no_arrays_is_refused() {
    walk_with_one_slot_in_group_1(&mut [vec![0]]);
}
