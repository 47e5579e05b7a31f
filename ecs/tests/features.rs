//! Flags, slow chunks, change marks and reflection, on worlds small enough to work out by hand.

use throng_ecs::{
    Channel, Entity, Fragment, PerChunk, Plain, ReflectError, Scalar, Slots, Template, TickPeriod,
    Value, World,
};

#[test]
fn an_entity_has_128_flags_and_none_moves_it() {
    struct Flag<const HIGH: usize, const LOW: usize>;
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch((0..129_usize).map(|n| (n,))).collect();
    let mark = world.mark();
    macro_rules! each {
        ($($high:literal)*) => { $(each!($high: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);)* };
        ($high:literal: $($low:literal)*) => {$(
            let own = [0, 16][1] * $high + $low;
            [own, 128].into_iter().for_each(|at| world.set_flag::<Flag<$high, $low>>(ids[at], true).unwrap());
            assert!(world.query::<&usize>().flagged::<Flag<$high, $low>>().iter().eq(&[own, 128]));
        )*};
    }
    each!(0 1 2 3 4 5 6 7);
    assert_eq!(world.query::<Entity>().changed_since::<usize>(mark).count(), 0);
}

#[test]
fn slow_chunks_take_turns_and_each_entity_has_one_turn_in_a_period() {
    let mut world = World::with_chunk_rows(10);
    Template::new().with(0_u32).constant(TickPeriod(4)).spawn(&mut world, [(); 80]).unwrap();
    let eager = world.spawn((0_u32,));
    for tick in 0..12 {
        assert_eq!(world.query::<&mut u32>().due(tick).iter().map(|turns| *turns += 1).count(), 21);
    }
    for (id, &turns) in &mut world.query::<(Entity, &u32)>() {
        assert_eq!(turns, if id == eager { 12 } else { 3 });
    }
}

#[test]
fn chunk_fragments_filter_chunks_and_changes_are_known_by_chunk_and_column() {
    #[derive(Clone, PartialEq)]
    struct Highest(u32);
    let mut world = World::with_chunk_rows(10);
    let rows = (0..30_u32).map(|n| (n, 0_u8));
    let mut batch = Template::new().per_chunk(Highest(0)).spawn(&mut world, rows).unwrap();
    world.query::<(&u32, PerChunk<&mut Highest>)>().par_for_each(|chunk| {
        let (numbers, highest) = chunk.slices();
        highest.0 = *numbers.iter().max().unwrap();
    });
    assert!(
        world.query::<&u32>().where_chunk(|it: &Highest| it.0 == 19).iter().copied().eq(10..20)
    );

    let mark = world.mark();
    *world.get_mut::<u8>(batch.next().unwrap()).unwrap() = 1;
    let changed =
        [world.query::<()>().changed_since::<u8>(mark), world.query().changed_since::<u32>(mark)];
    assert_eq!(changed.map(|query| query.count()), [10, 0]);
}

#[test]
fn fields_are_read_and_written_by_name() {
    #[derive(Clone, Copy, Plain)]
    #[repr(C)]
    struct Point(f32, f32);
    #[derive(Clone, Copy, Fragment)]
    #[channel(sim)]
    #[repr(C)]
    struct Leash {
        owner: Entity,
        ends: [Point; 2],
        r#type: u32,
    }

    let mut world = World::new();
    let dog = world.spawn(());
    world.insert_named(dog, "Leash").unwrap();
    let schema = world.schema("Leash").unwrap();
    let names: Vec<_> = schema.fields().iter().map(|it| it.name()).collect();
    assert_eq!(names, ["owner", "ends.0.0", "ends.0.1", "ends.1.0", "ends.1.1", "type"]);
    world.set_field(dog, "Leash", "ends.1.0", 2.5_f32).unwrap();
    world.get_mut::<Leash>(dog).unwrap().owner = dog;
    assert_eq!(world.get::<Leash>(dog).unwrap().ends[1].0, 2.5);
    assert_eq!(world.field(dog, "Leash", "owner"), Ok(Value::Entity(dog)));
    assert_eq!(world.fragment_names(dog).unwrap(), ["Leash"]);

    let wrong_type = ReflectError::WrongType("Leash.type".into(), Scalar::U32, Scalar::F32);
    assert_eq!(world.set_field(dog, "Leash", "type", 1.0_f32), Err(wrong_type));
    let unknown = world.field(dog, "Leash", "ends").unwrap_err();
    assert_eq!(unknown.to_string(), "`Leash` has no field `ends`");
    assert_eq!(world.insert_named(dog, "Lead"), Err(ReflectError::UnknownFragment("Lead".into())));
    assert!(world.define("Leash", Channel::Sim, &[]).is_err());
    assert!(world.define("Twice", Channel::Sim, &[("a", Value::U8(0)); 2]).is_err());

    world.define("Good", Channel::Sim, &[]).unwrap();
    world.define("Petted", Channel::Local, &[("times", Value::U16(1))]).unwrap();
    ["Good", "Petted"].into_iter().for_each(|name| world.insert_named(dog, name).unwrap());
    assert_eq!(world.query::<()>().with_named("Good").count(), 1);
    assert_eq!(world.field(dog, "Petted", "times"), Ok(Value::U16(1)));
}

#[test]
fn a_slot_stays_with_its_entity_and_is_then_reused() {
    let (mut world, mut slots) = (World::new(), Slots::new());
    let [a, b] = [world.spawn(()), world.spawn_local(())];
    assert_eq!([a, b, a].map(|id| slots.assign(id)), [0, 1, 0]);
    world.despawn(a).unwrap();
    let [heir, other] = [world.spawn(()), world.spawn(())];
    assert_eq!((slots.get(heir), slots.assign(heir), slots.get(a)), (None, 0, None));
    assert_eq!(slots.release(b), Some(1));
    assert_eq!((slots.assign(other), slots.get(b), slots.len()), (1, None, 2));
}

#[test]
fn every_deferred_change_reaches_a_pending_entity() {
    let (mut world, mut commands) = (World::new(), throng_ecs::Commands::new());
    world.define("Mana", Channel::Sim, &[]).unwrap();
    let (keeper, doomed) = (world.spawn(()), world.spawn((1_i64,)));
    let new = commands.spawn_from(Template::new().with(1_u8).with(2_u16), (3_u8,));
    commands.insert_with(keeper, new, |new| new);
    commands.share(new, 'a');
    commands.share_constant(new, "b");
    commands.add_per_chunk(new, 4_i8);
    commands.insert_named(new, "Mana");
    commands.set_parent(new, keeper);
    commands.insert_all(|world| world.query::<&u8>().select(), 5_u32);
    commands.remove_all::<u16>(|world| world.query::<&u32>().select());
    commands.despawn_all(|world| world.query::<&i64>().select());
    assert_eq!(commands.apply(&mut world), 0);

    let new = *world.get::<Entity>(keeper).unwrap();
    let held = |world: &World| {
        [
            world.has::<char>(new),
            world.has::<i8>(new),
            world.has::<throng_ecs::Parent>(new),
            world.query::<()>().with_named("Mana").count() == 1,
        ]
    };
    assert_eq!(*world.get::<u8>(new).unwrap(), 3);
    assert_eq!(*world.get::<u32>(new).unwrap(), 5);
    assert_eq!(*world.shared::<&str>(new).unwrap(), "b");
    assert!(held(&world) == [true; 4] && !world.has::<u16>(new) && !world.contains(doomed));
    commands.unshare::<char>(new);
    commands.remove_per_chunk::<i8>(new);
    commands.remove_parent(new);
    commands.remove_named(new, "Mana");
    commands.spawn_from(Template::new().with_named("Unknown"), ());
    assert_eq!((commands.apply(&mut world), held(&world)), (1, [false; 4]));
}

#[test]
fn a_template_sets_fields_by_name_and_deferred_spawns_keep_their_order() {
    let (mut world, mut commands) = (World::new(), throng_ecs::Commands::new());
    let fields = [("left", Value::F32(1.0)), ("most", 9_u8.into())];
    world.define("Mana", Channel::Sim, &fields).unwrap();
    let [mut weak, mut strong, mut wrong] = [(); 3].map(|()| Template::new());
    weak.with_named("Mana");
    strong.with_trait(&weak).with_field("Mana", "left", 7.0_f32);
    wrong.with_field("Mana", "left", 7_u8);
    for (number, template) in (0_u32..).zip([&weak, &strong, &strong, &wrong, &wrong, &weak]) {
        commands.spawn_from(template, (number,));
    }
    assert_eq!(commands.apply(&mut world), 2);
    let mana =
        |(id, &number)| (number, ["left", "most"].map(|it| world.field(id, "Mana", it).unwrap()));
    let found: Vec<_> = world.query::<(throng_ecs::Entity, &u32)>().iter().map(mana).collect();
    let expected = [(0, 1.0), (1, 7.0), (2, 7.0), (5, 1.0)];
    assert_eq!(found, expected.map(|(number, left)| (number, [Value::F32(left), Value::U8(9)])));
}
