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
    assert!(
        world
            .query::<(Entity, &u32)>()
            .iter()
            .all(|(id, &turns)| turns == if id == eager { 12 } else { 3 })
    );
}

#[test]
fn chunk_fragments_filter_chunks_and_changes_are_known_by_chunk_and_column() {
    #[derive(Clone, PartialEq)]
    struct Highest(u32);
    let mut world = World::with_chunk_rows(10);
    let first = Template::new()
        .per_chunk(Highest(0))
        .spawn(&mut world, (0..30_u32).map(|n| (n, 0_u8)))
        .unwrap()
        .next()
        .unwrap();
    world.query::<(&u32, PerChunk<&mut Highest>)>().par_for_each(|chunk| {
        let (numbers, highest) = chunk.slices();
        highest.0 = *numbers.iter().max().unwrap();
    });
    assert!(
        world.query::<&u32>().where_chunk(|it: &Highest| it.0 == 19).iter().copied().eq(10..20)
    );

    let mark = world.mark();
    *world.get_mut::<u8>(first).unwrap() = 1;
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
    assert!(
        schema
            .fields()
            .iter()
            .map(|it| it.name())
            .eq(["owner", "ends.0.0", "ends.0.1", "ends.1.0", "ends.1.1", "type"])
    );
    world.set_field(dog, "Leash", "ends.1.0", 2.5_f32).unwrap();
    world.get_mut::<Leash>(dog).unwrap().owner = dog;
    assert_eq!(
        (world.get::<Leash>(dog).unwrap().ends[1].0, world.field(dog, "Leash", "owner")),
        (2.5, Ok(Value::Entity(dog)))
    );
    assert_eq!(world.fragment_names(dog).unwrap(), ["Leash"]);

    let wrong_type = ReflectError::WrongType("Leash.type".into(), Scalar::U32, Scalar::F32);
    assert_eq!(world.set_field(dog, "Leash", "type", 1.0_f32), Err(wrong_type));
    assert_eq!(
        world.field(dog, "Leash", "ends").unwrap_err().to_string(),
        "`Leash` has no field `ends`"
    );
    assert_eq!(world.insert_named(dog, "Lead"), Err(ReflectError::UnknownFragment("Lead".into())));
    assert!(world.define("Leash", Channel::Sim, &[]).is_err());
    assert!(
        world.define("Twice", Channel::Sim, &[("a", Value::U8(0)), ("a", Value::U8(0))]).is_err()
    );

    world.define("Good", Channel::Sim, &[]).unwrap();
    world.define("Petted", Channel::Local, &[("times", Value::U16(1))]).unwrap();
    ["Good", "Petted"].into_iter().for_each(|name| world.insert_named(dog, name).unwrap());
    assert_eq!(
        (world.query::<()>().with_named("Good").count(), world.field(dog, "Petted", "times")),
        (1, Ok(Value::U16(1)))
    );
}

#[test]
fn a_slot_stays_with_its_entity_and_is_then_reused() {
    let (mut world, mut slots) = (World::new(), Slots::new());
    let [a, b] = [world.spawn(()), world.spawn_local(())];
    assert_eq!([a, b, a].map(|id| slots.assign(id)), [0, 1, 0]);
    world.despawn(a).unwrap();
    let [heir, other] = [world.spawn(()), world.spawn(())];
    assert_eq!((slots.get(heir), slots.assign(heir), slots.get(a)), (None, 0, None));
    assert_eq!(
        (slots.release(b), slots.assign(other), slots.get(b), slots.len()),
        (Some(1), 1, None, 2)
    );
}
