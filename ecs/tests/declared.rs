//! Processors that declare what they touch: they overlap in time, and each undeclared access is caught.

mod support;

use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use support::refusal;
use throng_ecs::state::State;
use throng_ecs::{
    ChangeTracker, ChildOf, Entity, Fragment, Mark, Or, PerChunk, Processor, Shared, Slots,
    Subsystem, Tag, World,
};

#[derive(Clone, Copy, PartialEq, Fragment)]
#[channel(sim)]
struct Mass {
    grams: u32,
}

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
struct Wet;

#[derive(Clone, PartialEq)]
struct Breed(u32);

struct Score(u32);
struct Declared;

fn run(processors: impl IntoIterator<Item = Processor>, world: &mut World) {
    let mut subsystem = Subsystem::new();
    let view: Vec<_> = processors.into_iter().map(|it| subsystem.add(it)).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.install(|| subsystem.run(&view, world, &mut ()));
    subsystem.flush(world);
}

fn filled() -> (World, Entity) {
    let mut world = World::new();
    world.insert_resource(Score(0));
    world.add_flag::<Wet>();
    world.spawn_batch((0..3000).map(|_| (Declared,)));
    let entity = world.spawn((Mass { grams: 1 },));
    world.share(entity, Breed(2)).unwrap();
    (world, entity)
}

#[test]
fn processors_that_do_not_conflict_run_at_the_same_time() {
    let meeting = Arc::new((Mutex::new(0), Condvar::new()));
    // Each waits inside its borrow for the other. The limit only turns a hang into a failure.
    let meet = || {
        let meeting = Arc::clone(&meeting);
        Processor::new("meet", move |world, _| {
            let (_score, (count, changed)) = (world.resource::<Score>(), &*meeting);
            *count.lock().unwrap() += 1;
            changed.notify_all();
            let waited =
                changed.wait_timeout_while(count.lock().unwrap(), Duration::from_secs(60), |it| {
                    *it < 2
                });
            assert!(!waited.unwrap().1.timed_out(), "the other did not begin");
        })
    };
    run(
        [meet().reads::<Score>().writes::<Mass>(), meet().reads::<Score>().writes::<Wet>()],
        &mut filled().0,
    );
}

type Access = fn(&World, Entity);
type Declare = fn(Processor) -> Processor;

/// Makes each access at once, and from the tasks of a parallel walk. `lacking` refuses it, and `enough` does not.
#[track_caller]
fn check(words: &str, [lacking, enough]: [Declare; 2], accesses: &[Access]) {
    let (mut world, entity) = filled();
    for (at, &access) in accesses.iter().enumerate() {
        let direct = || Processor::new("peek", move |world, _| access(world, entity));
        let walking = || {
            Processor::new("peek", move |world, _| {
                world.query::<&Declared>().par_for_each(|chunk| {
                    if chunk.span().end == 3000 {
                        access(world, entity);
                    }
                });
            })
        };
        for processor in [&direct as &dyn Fn() -> Processor, &walking] {
            let message = refusal(|| run([lacking(processor().reads::<Declared>())], &mut world));
            assert!(
                message.contains("`peek`") && message.contains(words),
                "access {at}: {message}"
            );
            run([enough(processor().reads::<Declared>())], &mut world);
        }
    }
}

#[test]
fn an_undeclared_read_is_caught() {
    check(
        "Mass`, and does not declare it",
        [|it| it, Processor::reads::<Mass>],
        &[
            |world, entity| _ = world.get::<Mass>(entity),
            |world, entity| _ = world.entity(entity).unwrap().get::<Mass>(),
            |world, entity| _ = world.query_one::<&Mass>(entity),
            |world, entity| _ = world.field(entity, "Mass", "grams").unwrap(),
            |world, _| _ = world.query::<Option<&Mass>>(),
            |world, _| _ = world.query::<Or<(&Declared, &Mass)>>(),
            |world, _| _ = world.query::<PerChunk<&Mass>>(),
            |world, _| _ = world.lookup::<&Mass>(),
            |world, _| _ = world.query::<()>().changed_since::<Mass>(Mark::default()),
            |world, _| _ = ChangeTracker::<Mass>::new().update(world),
            |world, _| world.query::<&Mass>().par_slots(&Slots::new(), &mut [0; 0][..], |_, _| {}),
        ],
    );
    check(
        "Breed`, and does not declare it",
        [|it| it, Processor::reads::<Breed>],
        &[
            |world, entity| _ = world.shared::<Breed>(entity),
            |world, _| _ = world.query::<Shared<Breed>>(),
            |world, _| _ = world.query::<()>().where_chunk(|breed: &Breed| breed.0 > 0),
        ],
    );
    check(
        "Wet`, and does not declare it",
        [|it| it, Processor::reads::<Wet>],
        &[
            |world, entity| _ = world.flag::<Wet>(entity),
            |world, entity| _ = world.flag_named(entity, "Wet").unwrap(),
            |world, _| _ = world.query::<()>().flagged::<Wet>(),
            |world, _| _ = world.query::<()>().unflagged::<Wet>(),
        ],
    );
    check(
        "Score`",
        [|it| it, Processor::reads::<Score>],
        &[|world, _| _ = world.resource::<Score>()],
    );
    check(
        "Parent`",
        [|it| it, Processor::reads::<throng_ecs::Parent>],
        &[|world, entity| _ = world.target::<ChildOf>(entity)],
    );
    check(
        "Sources<",
        [|it| it, Processor::reads::<throng_ecs::Children>],
        &[|world, entity| _ = world.sources::<ChildOf>(entity)],
    );
}

#[test]
fn a_write_of_what_is_declared_as_read_is_caught() {
    check(
        "writes `Mass`",
        [Processor::reads::<Mass>, Processor::writes::<Mass>],
        &[
            |world, _| _ = world.query::<Option<&mut Mass>>(),
            |world, _| _ = world.lookup::<&mut Mass>(),
            |world, entity| _ = world.query_one::<&mut Mass>(entity),
            |world, entity| world.set_field(entity, "Mass", "grams", 5_u32).unwrap(),
        ],
    );
    check(
        "writes",
        [Processor::reads::<Wet>, Processor::writes::<Wet>],
        &[
            |world, _| _ = world.flag_mut::<Wet>(),
            |world, entity| world.set_flag_named(entity, "Wet", true).unwrap(),
        ],
    );
    check(
        "writes",
        [Processor::reads::<Breed>, Processor::writes::<Breed>],
        &[|world, entity| _ = world.shared_mut::<Breed>(entity)],
    );
    check(
        "writes",
        [Processor::reads::<Score>, Processor::writes::<Score>],
        &[|world, _| world.resource_mut::<Score>().0 += 1],
    );
}

#[test]
fn what_no_declaration_covers_is_refused() {
    let accesses: [(Access, &str); 2] = [
        (|world, _| _ = world.reserve_entity(), "would depend on timing"),
        (|world, _| _ = State::new(world, false), "`peek`"),
    ];
    for (access, words) in accesses {
        let mut world = World::new();
        let entity = world.spawn((Mass { grams: 1 },));
        let processor = || Processor::new("peek", move |world, _| access(world, entity));
        let message = refusal(|| run([processor().reads::<Declared>()], &mut world));
        assert!(message.contains(words), "{message}");
        run([processor()], &mut world);
    }
}

#[test]
fn a_mark_comes_before_the_writes_of_a_later_processor_even_if_that_runs_first() {
    let (mut world, entity) = filled();
    world.insert_resource(Mark::default());
    let processors = [
        // This puts the next one in the second wave, and so after the writer.
        Processor::new("delay", |_, _| {}).writes::<Mark>(),
        Processor::new("mark", |world, _| *world.resource_mut() = world.mark()).writes::<Mark>(),
        Processor::new("write", move |world, _| {
            world.query_one::<&mut Mass>(entity).unwrap().get().grams += 1
        })
        .writes::<Mass>(),
    ];
    run(processors, &mut world);
    assert_eq!(world.query::<()>().changed_since::<Mass>(*world.resource()).count(), 1);
}

#[test]
fn commands_and_tests_of_what_an_entity_has_need_no_declaration() {
    let (mut world, entity) = filled();
    let processor = Processor::new("shed", move |world, commands| {
        assert!(world.has::<Mass>(entity) && world.query::<()>().with::<Mass>().count() == 1);
        commands.remove::<Mass>(entity);
    });
    run([processor.reads::<Declared>()], &mut world);
    assert!(!world.has::<Mass>(entity));
}

#[test]
fn a_panic_keeps_the_commands_that_were_recorded_in_list_order() {
    let spawner = |number: u32| {
        Processor::new("spawn", move |_, commands| {
            commands.spawn((Score(number),));
            assert!(number != 3, "the last one fails");
        })
    };
    let mut subsystem = Subsystem::new();
    // The second waits for the first, and the third for the second.
    let view = [1, 2, 3].map(|number| subsystem.add(spawner(number).writes::<Mass>()));
    let mut world = World::new();
    assert!(refusal(|| subsystem.run(&view, &mut world, &mut ())).contains("the last one fails"));
    subsystem.flush(&mut world);
    let scores = world.query_mut::<&Score>().into_iter().map(|score| score.0);
    assert_eq!(Vec::from_iter(scores), [1, 2, 3]);
}
