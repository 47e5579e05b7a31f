//! Calls that compile, and look as if they meant something else. Each works, or is refused by name.

mod support;

use support::refusal;
use throng_ecs::{
    Builder, Bundle, Children, Commands, Entity, Observer, Or, Parent, PerChunk, Relation, Shared,
    Sources, Targets, World,
};

#[derive(Clone, Debug, PartialEq)]
struct A(u8);
#[derive(Clone, Debug, PartialEq)]
struct B(u8);
#[derive(Clone, Debug, PartialEq)]
struct C(u8);

#[derive(Bundle)]
struct Both(A, B);

#[derive(Relation)]
struct Follows;

type Misuse = fn(&mut World, Entity);

fn apply(world: &mut World, record: impl FnOnce(&mut Commands)) {
    let mut commands = Commands::new();
    record(&mut commands);
    commands.apply(world);
}

/// Each call is refused twice with all these words, and leaves the world as it was.
#[track_caller]
fn check_refused(words: &[&str], calls: &[Misuse]) {
    for (at, call) in calls.iter().enumerate() {
        let mut world = World::new();
        let entity = world.spawn((A(1), B(2)));
        for _ in 0..2 {
            let message = refusal(|| call(&mut world, entity));
            assert!(words.iter().all(|word| message.contains(word)), "call {at}: {message}");
        }
        world.check_invariants();
        assert_eq!((world.len(), world.entity(entity).unwrap().fragment_names().len()), (1, 2));
        assert_eq!(world.query_one_mut::<(&A, &B)>(entity), Ok((&A(1), &B(2))));
    }
}

#[test]
fn a_tuple_is_not_taken_for_one_fragment() {
    check_refused(
        &["`(misuse::A, misuse::B)` is a bundle"],
        &[
            |world, entity| _ = world.insert(entity, (A(3), B(4))),
            |world, entity| _ = world.insert_batch([(entity, (A(3), B(4)))]),
            |world, _| _ = world.spawn(((A(3), B(4)), C(5))),
            |world, _| _ = world.spawn_batch([((A(3), B(4)), C(5))]),
            |world, _| _ = Builder::new().with((A(3), B(4))).spawn(world),
            |world, entity| _ = world.remove::<(A, B)>(entity),
            |world, entity| _ = world.has::<(A, B)>(entity),
            |world, entity| _ = world.get::<(A, B)>(entity),
            |world, _| _ = world.query::<&(A, B)>(),
            |world, _| _ = world.query::<Entity>().with::<(A, B)>(),
            |world, _| _ = world.query::<Entity>().without::<(A, B)>(),
            |world, _| world.insert_all(world.query::<&A>().select(), (A(3), B(4))),
            |world, _| world.remove_all::<(A, B)>(world.query::<&A>().select()),
            |world, entity| apply(world, |commands| commands.insert(entity, (A(3), B(4)))),
            |world, entity| apply(world, |commands| commands.remove::<(A, B)>(entity)),
            |world, _| apply(world, |commands| _ = commands.spawn(((A(3), B(4)), C(5)))),
        ],
    );
}

#[test]
fn nor_is_any_other_bundle() {
    check_refused(
        &["misuse::", "is a bundle"],
        &[
            |world, entity| _ = world.insert(entity, Both(A(3), B(4))),
            |world, entity| _ = world.insert(entity, (A(3),).and((B(4),))),
            |world, entity| _ = world.remove::<Both>(entity),
            |world, _| _ = world.spawn((Both(A(3), B(4)), C(5))),
            |world, _| _ = world.query::<Entity>().with::<Both>(),
            |world, entity| _ = world.get::<Both>(entity),
            |world, entity| _ = world.has::<Both>(entity),
        ],
    );
}

#[test]
fn nor_is_a_query_term_or_a_relation() {
    check_refused(
        &["misuse::"],
        &[
            |world, _| _ = world.query::<Entity>().with::<Or<(&A, &B)>>(),
            |world, _| _ = world.query::<Entity>().without::<Option<&A>>(),
            |world, _| _ = world.query::<Entity>().with::<Shared<A>>(),
            |world, _| _ = world.query::<Entity>().with::<PerChunk<&A>>(),
            |world, entity| _ = world.insert(entity, Follows),
        ],
    );
    check_refused(&["Builder"], &[|world, entity| _ = world.insert(entity, Builder::new())]);
}

#[test]
fn a_reference_is_not_taken_for_a_fragment() {
    check_refused(
        &["misuse::A` is a reference"],
        &[
            |world, _| _ = world.query::<Entity>().without::<&A>(),
            |world, _| _ = world.query::<Entity>().with::<&mut A>(),
            |world, _| _ = world.query::<Entity>().with_any::<(&A, B)>(),
            |world, entity| _ = world.get::<&A>(entity),
            |world, entity| _ = world.get_mut::<&mut A>(entity),
            |world, entity| _ = world.has::<&A>(entity),
            |world, entity| _ = world.remove::<&A>(entity),
            |_, _| _ = Builder::new().get::<&A>(),
        ],
    );
}

#[test]
fn a_bundle_cannot_have_a_type_twice() {
    check_refused(
        &["`misuse::A` twice"],
        &[
            |world, _| _ = world.spawn(Both(A(3), B(4)).and((A(5),))),
            |world, entity| _ = world.insert_bundle(entity, (A(3), C(4), A(5))),
            |world, entity| _ = world.remove_bundle::<(A, A)>(entity),
            |world, _| _ = Builder::new().with_bundle((A(3), A(4))).spawn(world),
        ],
    );
}

#[test]
fn a_spawn_outlives_a_despawn_of_all_that_was_recorded_before_it() {
    let mut world = World::new();
    world.spawn((A(0),));
    apply(&mut world, |commands| {
        commands.spawn((A(1),));
        commands.despawn_all(|world| world.query::<&A>().select());
        commands.spawn((A(2),));
        commands.insert_all(|world| world.query::<&A>().select(), B(9));
        commands.spawn((A(3),));
    });
    let mut left: Vec<_> =
        world.query::<(&A, Option<&B>)>().iter().map(|(a, b)| (a.0, b.is_some())).collect();
    left.sort();
    assert_eq!(left, [(2, true), (3, false)]);
}

#[test]
fn what_an_observer_spawns_counts_as_recorded_with_its_cause() {
    let mut world = World::new();
    let old = world.spawn((A(0),));
    let drop_loot = || {
        Observer::new(|world, owners, commands| {
            owners.iter().for_each(|&it| _ = commands.spawn((C(world.get::<A>(it).unwrap().0),)));
        })
    };
    world.on_add::<A>(drop_loot());
    world.on_remove::<A>(drop_loot());
    apply(&mut world, |commands| {
        commands.spawn((A(1), B(1)));
        commands.despawn(old);
        commands.despawn_all(|world| world.query::<&C>().select());
        commands.spawn((A(2),));
    });
    assert_eq!(Vec::from_iter(world.query_mut::<&C>()), [&C(2)]);
}

#[test]
fn a_child_whose_parent_was_removed_as_a_fragment_is_listed_once() {
    let removals: [Misuse; 5] = [
        |world, child| _ = world.remove::<Parent>(child).unwrap(),
        |world, child| _ = world.exchange::<(Parent,), _>(child, (B(0),)).unwrap(),
        |world, child| world.remove_named(child, "ecs::Parent").unwrap(),
        |world, _| world.remove_all::<Parent>(world.query::<()>().select()),
        |world, child| apply(world, |commands| commands.remove::<Parent>(child)),
    ];
    for remove in removals {
        let mut world = World::new();
        let [parent, child] = [(); 2].map(|()| world.spawn(()));
        world.set_parent(child, parent).unwrap();
        remove(&mut world, child);
        assert_eq!(world.get::<Children>(parent).unwrap().get(), []);
        world.set_parent(child, parent).unwrap();
        assert_eq!(world.get::<Children>(parent).unwrap().get(), [child]);
    }
}

#[test]
fn only_a_link_adds_an_end_of_a_relation_and_a_list_of_sources_stays() {
    let mut world = World::new();
    let [leader, follower, other] = [(); 3].map(|()| world.spawn(()));
    world.set_parent(follower, leader).unwrap();
    world.link(follower, leader, Follows).unwrap();
    let (parent, targets) = world.remove_bundle::<(Parent, Targets<Follows>)>(follower).unwrap();
    let additions = [
        refusal(|| _ = world.insert(other, targets)),
        refusal(|| _ = world.insert(other, parent)),
        refusal(|| _ = world.spawn((parent,))),
        refusal(|| _ = world.spawn_batch([(parent,)])),
        refusal(|| _ = Builder::new().with(parent).spawn(&mut world)),
        refusal(|| _ = Builder::new().with(parent).insert(&mut world, other)),
        refusal(|| _ = world.insert_named(other, "ecs::Parent")),
        refusal(|| world.insert_all(world.query::<()>().select(), parent)),
        refusal(|| apply(&mut world, |commands| commands.insert(other, parent))),
    ];
    assert!(
        additions.iter().all(|it| it.starts_with("only `link` or `set_parent` can add")),
        "{additions:?}"
    );
    assert!(refusal(|| _ = world.remove::<Sources<Follows>>(leader)).contains("cannot be removed"));
    assert!(refusal(|| _ = world.query::<&mut Parent>()).contains("use `set_parent`"));
    assert!(refusal(|| _ = world.get_mut::<Parent>(other)).contains("use `set_parent`"));
    assert_eq!((world.len(), world.query::<&Parent>().count()), (3, 0));
}
