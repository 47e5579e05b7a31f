//! Borrows of one type at the same time: allowed if no archetype with entities is in both, and else refused.

mod support;

use support::refusal;
use throng_ecs::{Entity, Fragment, Lookup, World};

struct Mass(u32);
struct Kind<const N: usize>;

#[derive(Fragment)]
#[channel(local)]
struct Glow(u32);

#[track_caller]
fn check_conflict<T>(name: &str, borrow: impl FnOnce() -> T) {
    let message = refusal(|| drop(borrow()));
    assert!(message.contains(&format!("{name}` is already borrowed")), "{message}");
}

fn of_kind<const N: usize>(world: &World) -> Lookup<'_, &'static mut Mass> {
    world.query().with::<Kind<N>>().into_lookup()
}

#[test]
fn queries_of_other_archetypes_share_a_type_until_an_entity_is_in_both() {
    let mut world = World::new();
    let (first, second) = (world.spawn((Mass(1), Kind::<0>)), world.spawn((Mass(2), Kind::<1>)));
    let swap = |world: &World| {
        let (mut zeros, mut ones) = (of_kind::<0>(world), of_kind::<1>(world));
        assert!(zeros.get_mut(second).is_none() && ones.get_mut(first).is_none());
        std::mem::swap(zeros.get_mut(first).unwrap(), ones.get_mut(second).unwrap());
    };
    swap(&world);
    assert_eq!(world.get::<Mass>(first).unwrap().0, 2);

    let both = world.spawn((Mass(3), Kind::<0>, Kind::<1>));
    check_conflict("Mass", || swap(&world));
    world.disable(both).unwrap();
    swap(&world);
    let all_zeros = || world.query::<&Mass>().with::<Kind<0>>().including_disabled().into_lookup();
    drop((all_zeros(), of_kind::<1>(&world)));
    check_conflict("Mass", || (all_zeros(), world.query_one::<&mut Mass>(both)));
    world.enable(both).unwrap();
    world.despawn(both).unwrap();
    swap(&world);
}

#[test]
fn one_entity_is_borrowed_with_its_archetype() {
    let mut world = World::new();
    let [first, sibling] = [1, 2].map(|mass| world.spawn((Mass(mass), Kind::<0>)));
    let (other, spark) =
        (world.spawn((Mass(3), Kind::<1>)), world.spawn_local((Mass(4), Kind::<0>)));
    let _written = world.query_one::<&mut Mass>(first).unwrap();
    drop((world.get::<Mass>(other).unwrap(), world.query_one::<&mut Mass>(spark).unwrap()));
    drop((of_kind::<1>(&world), world.query_local::<&mut Mass>().into_lookup()));
    check_conflict("Mass", || world.get::<Mass>(first));
    check_conflict("Mass", || world.query_one::<&Mass>(sibling));
    check_conflict("Mass", || of_kind::<0>(&world));
    check_conflict("Mass", || world.query::<Option<&Mass>>().into_lookup());
    assert_eq!(
        world.query::<Entity>().with::<Mass>().iter().count(),
        3,
        "a filter borrows nothing"
    );
}

#[test]
fn a_side_table_is_borrowed_by_archetype_too() {
    let mut world = World::new();
    let (first, second) = (world.spawn((Glow(1), Kind::<0>)), world.spawn((Glow(2), Kind::<1>)));
    let mut zeros = world.query::<&mut Glow>().with::<Kind<0>>();
    for glow in &mut zeros {
        glow.0 += world.get::<Glow>(second).unwrap().0;
    }
    check_conflict("Glow", || world.get::<Glow>(first));
    check_conflict("Glow", || world.side::<Glow>());
    drop(zeros);
    let all = world.side::<Glow>().unwrap();
    assert_eq!(all.get(first).unwrap().0, 3);
    check_conflict("Glow", || world.query_one::<&mut Glow>(second));
}

#[test]
fn a_filter_that_widens_a_query_makes_it_borrow_again() {
    let mut world = World::new();
    let [_, hidden] = [1, 2].map(|mass| world.spawn((Mass(mass),)));
    world.disable(hidden).unwrap();
    let (_read, mut query) = (world.get::<Mass>(hidden).unwrap(), world.query::<&mut Mass>());
    assert_eq!(query.iter().count(), 1);
    check_conflict("Mass", || query.including_disabled().iter().count());
}

/// A lock has seven slots, and keeps further holders in a list.
#[test]
fn any_number_of_holders_can_come_and_go_in_any_order() {
    macro_rules! kinds {
        ($world:ident: $($n:literal)*) => {
            [$(($world.spawn((Mass($n), Kind::<$n>)), of_kind::<$n> as fn(&World) -> Lookup<'_, &'static mut Mass>)),*]
        };
    }
    let mut world = World::new();
    let kinds = kinds!(world: 0 1 2 3 4 5 6 7 8 9 10 11);
    let (mut writers, mut readers) = (kinds.map(|_| None), kinds.map(|_| Vec::new()));
    let mut random = 1_u64;
    for _ in 0..300 {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let at = (random >> 33) as usize % kinds.len();
        let (entity, write) = kinds[at];
        match random >> 61 {
            0..3 if writers[at].is_none() && readers[at].is_empty() => {
                writers[at] = Some(write(&world))
            }
            0..3 => check_conflict("Mass", || write(&world)),
            3..6 if writers[at].is_none() => readers[at].push(world.get::<Mass>(entity).unwrap()),
            3..6 => check_conflict("Mass", || world.get::<Mass>(entity)),
            _ => drop((writers[at].take(), readers[at].pop())),
        }
    }
    assert!(writers.iter().flatten().count() + readers.iter().flatten().count() > 7);
    drop((writers, readers));
    assert_eq!(world.query::<&mut Mass>().iter().count(), kinds.len());
}

/// A query notes the slots of 21 terms, and the rest go to the lists.
#[test]
fn every_term_of_a_long_query_is_locked_and_released() {
    macro_rules! long {
        ($([$($n:literal)*])*) => {
            type Long = ($(($(&'static mut Kind<$n>,)*),)*);
            const READS: &[fn(&World, Entity) -> bool] =
                &[$($(|world, entity| world.get::<Kind<$n>>(entity).is_ok(),)*)*];
            fn spawn(world: &mut World) -> Entity {
                let entity = world.spawn(());
                $(world.insert_bundle(entity, ($(Kind::<$n>,)*)).unwrap();)*
                entity
            }
        };
    }
    long!([0 1 2 3 4 5 6 7 8 9 10 11] [12 13 14 15 16 17 18 19 20 21 22 23]);
    let mut world = World::new();
    let entity = spawn(&mut world);
    let long = world.lookup::<Long>();
    for (n, read) in READS.iter().enumerate() {
        check_conflict(&format!("Kind<{n}>"), || read(&world, entity));
    }
    drop(long);

    let last = world.get::<Kind<23>>(entity);
    check_conflict("Kind<23>", || world.lookup::<Long>());
    drop(last);
    assert_eq!(world.query::<Long>().iter().count(), 1, "a refused query releases what it took");
}
