//! Chosen and reserved ids, against a map of the living.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_ecs::state::{Image, ImageData};
use throng_ecs::{AccessError, Entity, Fragment, Processor, StateError, Subsystem, World};
use throng_state::{Hasher, Snapshot};

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Mass(u32);

fn id(index: u32, generation: u32) -> Entity {
    Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
}

fn through_a_file(world: &World) -> World {
    let (file, mut loaded) = (Snapshot::of(world).unwrap().to_bytes().unwrap(), World::new());
    Snapshot::from_bytes(&file).unwrap().restore(&mut loaded).unwrap();
    loaded
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 100, ..ProptestConfig::default() })]

    /// The second world is often made anew from a file, so all that decides an id must be in the file.
    #[test]
    fn no_index_is_given_twice(steps in prop::collection::vec((0..8, 0..40_u32, 1..4_u32), 0..80)) {
        let mut worlds = [World::with_chunk_rows(3), World::with_chunk_rows(3)];
        let (mut living, mut reserved) = (BTreeMap::<u32, Entity>::new(), Vec::<Entity>::new());
        for (operation, index, generation) in steps {
            let mut both = |make: &dyn Fn(&mut World) -> Vec<Entity>| {
                let [ours, theirs] = worlds.each_mut().map(make);
                assert_eq!(ours, theirs);
                ours
            };
            let mut born = Vec::new();
            match operation {
                0 | 1 => {
                    living.extend(reserved.drain(..).map(|it| (it.index(), it)));
                    let chosen = id(index, generation);
                    let refusal = living.get(&index).map(|&it| AccessError::IndexInUse(chosen, it));
                    for world in &mut worlds {
                        prop_assert_eq!(world.spawn_at(chosen, (Mass(index),)).err(), refusal);
                    }
                    born.extend(refusal.is_none().then_some(chosen));
                }
                2 => born = both(&|world| vec![world.spawn((Mass(0),))]),
                3 => born = both(&|world| world.spawn_batch([(Mass(1),); 3]).collect()),
                4 => reserved.extend(both(&|world| vec![world.reserve_entity(), world.reserve_entity()])),
                5 | 6 => {
                    for (_, entity) in living.extract_if(index..index + 4, |_, _| true) {
                        worlds.iter_mut().for_each(|world| world.despawn(entity).unwrap());
                    }
                }
                _ => {
                    worlds.iter_mut().for_each(World::spawn_reserved);
                    born = std::mem::take(&mut reserved);
                    worlds[1] = through_a_file(&worlds[1]);
                }
            }
            for entity in born {
                prop_assert_eq!(living.insert(entity.index(), entity), None);
            }
            for world in &worlds {
                world.check_invariants();
                let mut found: Vec<_> = world.query::<Entity>().iter().collect();
                found.sort();
                prop_assert!(found.iter().eq(living.values()) && world.len() == found.len());
            }
            prop_assert_eq!(Hasher::new().hash(&worlds[0]), Hasher::new().hash(&worlds[1]));
        }
    }
}

#[test]
fn an_id_past_the_limits_is_refused_and_changes_nothing() {
    let mut world = World::new();
    let before = Hasher::new().hash(&world);
    let last_generation = 0xf000_0000;
    for entity in [Entity::NONE, id(1 << 24, 1), id(u32::MAX, 1), id(0, last_generation + 1)] {
        assert_eq!(world.spawn_at(entity, ()), Err(AccessError::IdOutOfRange(entity)));
    }
    assert_eq!(Hasher::new().hash(&world), before);
    world.spawn_at(id(2, last_generation), ()).unwrap();
    assert_eq!([world.spawn(()), world.spawn(()), world.spawn(())], [id(0, 1), id(1, 1), id(3, 1)]);
}

#[test]
fn a_local_id_makes_a_local_entity() {
    let mut other = World::new();
    let [_, spark] = [other.spawn_local(()), other.spawn_local(())];
    let mut world = World::new();
    world.spawn_at(spark, (Mass(4),)).unwrap();
    assert_eq!((world.len(), world.get::<Mass>(spark).unwrap().0), (0, 4));
    assert_eq!(world.spawn_at(spark, ()), Err(AccessError::IndexInUse(spark, spark)));
    assert!(world.spawn_local(()).is_local());
}

#[test]
fn a_restore_cancels_reservations_and_a_capture_refuses_to_lose_an_index() {
    let mut world = World::new();
    let (empty, reserved) = (Snapshot::of(&world).unwrap(), world.reserve_entity());
    world.spawn(());
    assert_eq!(Snapshot::of(&world).unwrap_err(), StateError::Reserved(reserved));
    world.reserve_entity();
    empty.restore(&mut world).unwrap();
    world.spawn_reserved();
    assert_eq!((world.len(), world.spawn(())), (0, reserved));
}

#[test]
fn a_processor_can_store_a_reserved_id_at_once() {
    let mut subsystem = Subsystem::new();
    let fire = subsystem.add(Processor::new("fire", |world, commands| {
        commands.spawn((Mass(1),));
        let arrow = world.reserve_entity();
        commands.insert(arrow, Mass(7));
        world.resource_mut::<Vec<Entity>>().push(arrow);
    }));
    let mut world = World::new();
    world.insert_resource(Vec::<Entity>::new());
    subsystem.run(&[fire, fire], &mut world, &mut ());
    assert_eq!((subsystem.flush(&mut world), world.len()), (0, 4));
    let arrows = world.resource::<Vec<Entity>>().clone();
    assert_eq!(arrows, [id(0, 1), id(1, 1)]);
    assert!(arrows.iter().all(|&arrow| world.get::<Mass>(arrow).unwrap().0 == 7));
}

#[test]
fn a_parallel_walk_cannot_reserve_even_if_it_has_one_task() {
    let mut world = World::new();
    world.spawn((Mass(0),));
    let walk = || world.query::<&Mass>().par_for_each(|_| _ = world.reserve_entity());
    let refusal = catch_unwind(AssertUnwindSafe(walk)).unwrap_err();
    assert!(refusal.downcast_ref::<&str>().unwrap().contains("`reserve_entity`"));
    assert_eq!(world.reserve_entity(), id(1, 1));
}

#[test]
fn a_restore_retires_an_index_that_the_snapshot_does_not_list() {
    let mut world = World::new();
    let first = world.spawn(());
    let data = ImageData { chunk_rows: 4, indices: 1, ..ImageData::default() };
    Image::from_data(data).unwrap().restore(&mut world).unwrap();
    assert!(!world.contains(first) && world.is_empty());
    assert_eq!(world.spawn(()), id(1, 1));
    world.spawn_at(first, ()).unwrap();
    assert_eq!(world.len(), 2);
    world.check_invariants();
}
