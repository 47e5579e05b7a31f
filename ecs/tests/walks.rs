//! The order of walks, and of what they write.

use throng_ecs::{Commands, Entity, Fragment, World};

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Age(u32);

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Bulk(u32);

fn ages(world: &World) -> Vec<u32> {
    world.query::<&Age>().iter().map(|age| age.0).collect()
}

#[test]
fn chunks_are_aligned_slices_of_the_set_size() {
    let mut world = World::with_chunk_rows(100);
    world.spawn_batch((0..250).map(|n| (Age(n), n as u8)));
    let mut query = world.query::<(&Age, &mut u8, Option<&Bulk>)>();
    let spans = query.chunks().map(|chunk| {
        let (span, (ages, bytes, bulks)) = (chunk.span(), chunk.slices());
        assert!(ages.as_ptr().addr() % 64 == 0 && bytes.as_ptr().addr() % 64 == 0);
        assert!(bulks.is_none());
        assert!(ages.iter().map(|age| age.0 as usize).eq(span.clone()));
        span
    });
    assert_eq!(spans.collect::<Vec<_>>(), [0..100, 100..200, 200..250]);
}

#[test]
fn walk_order_does_not_depend_on_which_archetype_came_first_or_on_queries() {
    let (mut first, mut second) = (World::new(), World::new());
    first.spawn((Age(1),));
    first.spawn((Age(2), Bulk(0)));
    assert_eq!(second.query::<(&Bulk, &Age)>().count(), 0);
    second.spawn((Bulk(0), Age(2)));
    assert_eq!(ages(&second), [2]);
    second.spawn((Age(1),));
    assert_eq!([ages(&first), ages(&second)], [[1, 2]; 2]);
}

#[test]
fn what_a_parallel_walk_writes_is_in_walk_order_on_any_threads() {
    for threads in [1, 2, 7] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut world = World::with_chunk_rows(8);
            world.spawn_batch((0..3000).map(|n| (Age(n),)));
            let mut output = (Commands::new(), Vec::new());
            world.query::<&Age>().par_emit(&mut output, |chunk, (commands, queue)| {
                for age in chunk {
                    queue.push(age.0);
                    if age.0 % 3 == 0 {
                        commands.spawn((Bulk(age.0), 0_u8));
                    } else {
                        commands.spawn((Bulk(age.0),));
                    }
                }
            });
            assert_eq!(output.1, ages(&world));
            output.0.apply(&mut world);
            for (id, bulk) in &mut world.query::<(Entity, &Bulk)>() {
                assert_eq!(id.index(), 3000 + bulk.0);
            }
            assert_eq!(world.len(), 6000);
        });
    }
}

#[test]
fn a_census_keeps_positions_valid_across_spawns() {
    let mut world = World::with_chunk_rows(4);
    world.spawn_batch((0..6).map(|n| (Age(n),)));
    world.spawn_batch((6..9).map(|n| (Age(n), Bulk(0))));
    let census = world.query::<&Age>().census();
    world.spawn_batch([(Age(99),); 7]);
    world.spawn((Age(99), 0_u8));
    let mut seen = vec![(7, 7); 20];
    world.query::<&Age>().as_of(&census).par_fill(&mut seen, |chunk, seen| {
        chunk.span().zip(chunk).zip(seen).for_each(|((at, age), seen)| *seen = (at, age.0));
    });
    assert_eq!(seen, (0..9).zip(0..9).collect::<Vec<_>>());
}

#[test]
fn local_entities_do_not_change_the_walk_order_of_types_with_no_channel() {
    let mut world = World::new();
    world.spawn_local(('b',));
    world.spawn((Age(1), true));
    world.spawn((Age(2), 'b'));
    assert_eq!(ages(&world), [1, 2]);
}

#[test]
fn a_parallel_walk_cuts_large_chunks_and_still_meets_each_row_once() {
    let (mut world, mut slots) = (World::new(), throng_ecs::Slots::new());
    world.spawn_batch((0..20_000).map(|n| (Age(n),))).for_each(|entity| _ = slots.assign(entity));
    let (mut spans, mut by_slot) = (Vec::new(), vec![0; 20_000]);
    world.query::<&Age>().par_emit(&mut spans, |chunk, spans| {
        spans.push(chunk.span());
        assert!(chunk.span().eq(chunk.slices().iter().map(|age| age.0 as usize)));
    });
    assert!(spans.len() == 20 && spans.into_iter().flatten().eq(0..20_000));
    world.query::<&Age>().par_slots(&slots, &mut by_slot[..], |age, slot| *slot += age.0);
    assert_eq!(by_slot, ages(&world));
}

#[test]
fn a_run_of_flagged_rows_is_one_chunk_whatever_the_capacity() {
    let mut world = World::new();
    let units: Vec<_> = world.spawn_batch((0..100).map(|n| (Age(n),))).collect();
    world.spawn_batch((0..20_000).map(|n| (Bulk(n),)));
    units[60..70].iter().for_each(|&unit| world.set_flag::<Bulk>(unit, true).unwrap());
    for _ in 0..2 {
        let mut query = world.query::<&Age>().flagged::<Bulk>();
        assert!(query.chunks().map(|chunk| chunk.span().len()).eq([10]));
        drop(query);
        world.shrink_to_fit();
    }
}
