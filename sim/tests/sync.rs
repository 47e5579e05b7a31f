//! Faults planted in a small game, and where the sync test says they are.

use std::hash::{BuildHasher, Hasher, RandomState};
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use throng_ecs::{Commands, Encode, Entity, Fragment, Observer, Processor, Resource, Tag, World};
use throng_math::{Purpose, Random};
use throng_sim::{
    Desync, Order, Orders, Player, Runner, Stage, Symptom, SyncError, SyncTest, Time,
};

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
#[repr(C)]
struct Sheep {
    age: u32,
    wool: u32,
}

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Brand(u32);

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
struct Stray;

#[derive(Default, Encode, Resource)]
#[channel(sim)]
struct Farm {
    sold: u32,
    luck: u32,
}

#[derive(Default, Resource)]
#[channel(local)]
struct Camera(u32);

#[derive(Default, Encode, Resource)]
#[channel(net)]
struct Frames(u32);

#[derive(Default, Resource)]
#[channel(derived)]
struct Total(u32);

#[derive(Encode)]
struct Buy(u32);

impl Order for Buy {
    const NAME: &'static str = "buy";
}

fn tick(world: &World) -> u64 {
    world.resource::<Time>().tick()
}

fn unseeded() -> u32 {
    RandomState::new().build_hasher().finish() as u32
}

fn flock(world: &World) -> Vec<Entity> {
    world.query::<Entity>().with::<Sheep>().iter().collect()
}

fn add_wool(world: &World, wool: u32) {
    world.query::<&mut Sheep>().iter().for_each(|sheep| sheep.wool ^= wool);
}

/// Spawns, inserts and despawns, so that its commands share batches with those of its neighbours.
fn shepherd(name: &'static str, share: usize) -> Processor {
    Processor::new(name, move |world, commands| {
        let (own, now) = (&flock(world)[share * 10..][..10], tick(world));
        let mut random = Random::new(7, now, share as u64, Purpose::new("shepherd"));
        commands.insert(own[0], Brand(random.below(1000)));
        commands.despawn(own[1 + random.below(8) as usize]);
        commands.insert(own[9], Brand(random.below(1000)));
        commands.spawn((Sheep { age: 0, wool: random.below(1000) },));
    })
}

/// A right game, with one more processor, `suspect`, between two shepherds.
fn farm(suspect: impl FnMut(&World, &mut Commands) + Send + 'static) -> Runner {
    let mut world = World::with_chunk_rows(16);
    world.spawn_batch((0..60).map(|age| (Sheep { age, wool: 0 },))).for_each(drop);
    world.insert_resource(Farm::default());
    world.insert_resource(Camera::default());
    world.insert_resource(Frames::default());
    world.insert_resource(Total::default());
    world.on_remove::<Sheep>(Observer::new(|world, sold, commands| {
        // The size of a batch shows, so a sync test that split one would change the hash.
        world.resource_mut::<Farm>().sold += (sold.len() * sold.len()) as u32;
        commands.spawn((Brand(sold.len() as u32),));
    }));
    let buy = Processor::new("buy", |world, commands| {
        for (_, Buy(wool)) in world.resource::<Orders>().read() {
            commands.spawn((Sheep { age: 0, wool },));
        }
    });
    let age = Processor::new("age", |world, _| {
        world.query::<&mut Sheep>().iter().for_each(|sheep| sheep.age += 1 + sheep.wool % 2);
    });
    let draw = Processor::local("draw", |world, _| {
        world.resource_mut::<Camera>().0 += 1;
        world.resource_mut::<Frames>().0 += 1;
    });
    let mut runner = Runner::new(world, Time::DEFAULT_RATE);
    for (stage, processor) in [
        (Stage::Orders, buy),
        (Stage::Behaviour, shepherd("before", 0)),
        (Stage::Behaviour, Processor::new("suspect", suspect)),
        (Stage::Behaviour, shepherd("after", 1)),
        (Stage::Move, age),
        (Stage::Network, draw),
    ] {
        runner.schedule_mut().push(stage, processor).unwrap();
    }
    runner.submit(3, Player(1), &Buy(5)).unwrap();
    runner
}

fn desync<T: std::fmt::Debug>(result: Result<T, SyncError>) -> Desync {
    match result {
        Err(SyncError::Desync(desync)) => *desync,
        other => panic!("{other:?}"),
    }
}

/// What comes of a fault that fires in tick 7 alone.
fn once(fault: impl Fn(&World, &mut Commands) + Clone + Send + 'static) -> Desync {
    let build = || {
        let fault = fault.clone();
        farm(move |world, commands| {
            if tick(world) == 7 {
                fault(world, commands);
            }
        })
    };
    desync(SyncTest::new(build).run(20))
}

/// Asserts that the suspect is named, and that all the differences are in one field.
#[track_caller]
fn assert_at(desync: &Desync, tick: u64, stage: Stage, field: &str) {
    assert_eq!((desync.tick, desync.stage, desync.processor), (tick, stage, Some("suspect")));
    let mut fields: Vec<_> =
        desync.differences.iter().map(|it| format!("{}.{}", it.fragment, it.field)).collect();
    fields.dedup();
    assert_eq!(fields, [field], "{desync}");
}

#[test]
fn a_right_game_passes_with_the_hashes_of_an_ordinary_run() {
    let build = || {
        let mut runner = farm(|world, commands| commands.despawn(flock(world)[25]));
        let cull = Processor::new("cull", |world, commands| {
            commands.despawn(flock(world)[26]);
            (0..2).for_each(|wool| _ = commands.spawn((Sheep { age: 0, wool },)));
        });
        runner.schedule_mut().insert_after("suspect", cull).unwrap();
        runner
    };
    let (mut plain, mut test) = (build(), SyncTest::new(build));
    for now in 0..120 {
        for runner in [&mut plain, test.lead_mut()] {
            runner.submit(now + now % 3, Player(0), &Buy(now as u32)).unwrap();
        }
        test.lead_mut().world().resource_mut::<Camera>().0 = unseeded() / 2;
        assert_eq!(test.step().unwrap(), plain.step(&mut ()).unwrap());
    }
    test.catch_up().unwrap();
    assert_eq!(test.lead().skipped_commands(), plain.skipped_commands());
}

#[test]
fn commands_that_differ_and_come_to_the_same_are_no_fault() {
    let build = || {
        farm(|_, commands| {
            (0..unseeded() % 3).for_each(|_| commands.despawn(Entity::NONE));
            commands.remove::<Stray>(Entity::NONE);
        })
    };
    SyncTest::new(build).run(20).unwrap();
}

#[test]
fn an_unseeded_random_number_is_found() {
    let always = desync(SyncTest::new(|| farm(|world, _| add_wool(world, unseeded()))).run(20));
    assert_at(&always, 0, Stage::Behaviour, "Sheep.wool");
    assert!(always.to_string().ends_with("\n  and 55 more"), "{always}");
    assert_at(&once(|world, _| add_wool(world, unseeded())), 7, Stage::Behaviour, "Sheep.wool");
    let in_resource = once(|world, _| world.resource_mut::<Farm>().luck = unseeded());
    assert_at(&in_resource, 7, Stage::Behaviour, "Farm.luck");
    assert_eq!((in_resource.symptom, in_resource.through_commands), (Symptom::Checker, false));
}

#[test]
fn a_fault_that_never_comes_again_is_found_in_whichever_copy_has_it() {
    for unlucky in 0..3 {
        let calls = Arc::new(AtomicU32::new(0));
        let found = once(move |world, _| {
            world.resource_mut::<Farm>().luck = u32::from(calls.fetch_add(1, Relaxed) == unlucky);
        });
        assert_at(&found, 7, Stage::Behaviour, "Farm.luck");
    }
}

#[test]
fn a_fault_in_a_command_is_put_down_to_the_processor_that_recorded_it() {
    let spawn = once(|_, commands| _ = commands.spawn((Sheep { age: 0, wool: unseeded() },)));
    assert_at(&spawn, 7, Stage::Behaviour, "Sheep.wool");
    assert!(spawn.to_string().contains("a command of the processor `suspect`"), "{spawn}");
    let insert = once(|world, commands| commands.insert(flock(world)[30], Brand(unseeded())));
    assert_at(&insert, 7, Stage::PostSim, "Brand.value");

    // A count of calls stands in for a random choice, as it cannot come out the same by chance.
    let faults: [fn(&mut Commands, Entity, u32); 5] = [
        |commands, sheep, _| commands.despawn(sheep),
        |commands, sheep, _| commands.insert(sheep, Brand(0)),
        |commands, sheep, _| commands.set_flag::<Stray>(sheep, true),
        |commands, _, n| (0..n).for_each(|_| _ = commands.spawn((Sheep { age: 0, wool: 0 },))),
        |commands, _, n| {
            commands.sort_rows(move |it: &Sheep| if n == 0 { it.age } else { !it.age })
        },
    ];
    for fault in faults {
        let calls = Arc::new(AtomicU32::new(0));
        let found = once(move |world, commands| {
            let call = calls.fetch_add(1, Relaxed);
            fault(commands, flock(world)[30 + call as usize], call);
        });
        assert_eq!((found.tick, found.processor), (7, Some("suspect")), "{found}");
        assert!(found.through_commands && !found.differences.is_empty());
    }
}

#[test]
fn an_observers_command_is_not_put_down_to_a_processor() {
    let build = || {
        let mut runner = farm(|_, _| {});
        let brand =
            Observer::new(|_, lambs, commands| commands.insert(lambs[0], Brand(unseeded())));
        runner.world_mut().on_add::<Sheep>(brand);
        runner
    };
    let found = desync(SyncTest::new(build).run(5));
    assert_eq!((found.tick, found.processor, &*found.differences[0].fragment), (0, None, "Brand"));
}

#[test]
fn a_random_order_is_put_down_to_the_processor_that_gave_it() {
    let found = once(|world, _| world.resource_mut::<Orders>().give(Player(0), &Buy(unseeded())));
    assert_eq!((found.tick, found.processor), (7, Some("suspect")));
    assert_eq!(found.fragments, ["sim::Orders"]);
}

#[test]
fn state_outside_the_snapshot_is_found() {
    let remembering = |set: u64, read: u64| {
        SyncTest::new(move || {
            let mut memory = 0;
            farm(move |world, _| match tick(world) {
                now if now == set => memory = 1,
                now if now == read => add_wool(world, memory),
                _ => {}
            })
        })
    };
    assert_at(&desync(remembering(4, 9).run(20)), 9, Stage::Behaviour, "Sheep.wool");
    assert_at(&desync(remembering(4, 102).run(110)), 102, Stage::Behaviour, "Sheep.wool");
    let mut thorough = remembering(4, 6).rebuilding_every(NonZeroU64::MIN);
    assert_at(&desync(thorough.run(20)), 6, Stage::Behaviour, "Sheep.wool");

    let not_derived = |world: &World, _: &mut Commands| {
        world.resource_mut::<Total>().0 += 1;
        world.resource_mut::<Farm>().luck = world.resource::<Total>().0;
    };
    let found = desync(SyncTest::new(|| farm(not_derived)).run(9));
    assert_at(&found, 1, Stage::Behaviour, "Farm.luck");
}

#[test]
fn a_borrow_of_local_data_is_found() {
    let found = once(|world, _| add_wool(world, world.resource::<Camera>().0));
    assert_eq!((found.tick, found.processor), (7, Some("suspect")));
    assert!(matches!(found.symptom, Symptom::Panic(text) if text.contains("Camera")));
}

#[test]
fn local_data_is_found_behind_a_back_door() {
    let peeping = |camera: Arc<AtomicU32>, stage| {
        let seen = Arc::clone(&camera);
        let mut runner = farm(move |world, _| {
            add_wool(world, if tick(world) == 7 { seen.load(Relaxed) } else { 0 });
        });
        let pan = Processor::local("pan", move |_, _| _ = camera.fetch_add(2, Relaxed));
        runner.schedule_mut().push(stage, pan).unwrap();
        runner
    };
    for stage in [Stage::Orders, Stage::Network] {
        let own = desync(SyncTest::new(|| peeping(Arc::default(), stage)).run(20));
        assert_at(&own, 7, Stage::Behaviour, "Sheep.wool");
        let camera = Arc::default();
        let shared = desync(SyncTest::new(|| peeping(Arc::clone(&camera), stage)).run(20));
        assert_at(&shared, 7, Stage::Behaviour, "Sheep.wool");
        assert_eq!([own.symptom, shared.symptom], [Symptom::Checker, Symptom::Follower]);
    }
}

#[test]
fn a_static_that_the_window_writes_is_found_even_in_the_last_tick() {
    static MOUSE: AtomicU32 = AtomicU32::new(0);
    let mut test = SyncTest::new(|| {
        farm(|_, commands| _ = commands.spawn((Sheep { age: 0, wool: MOUSE.load(Relaxed) },)))
    });
    test.run(5).unwrap();
    test.step().unwrap();
    MOUSE.store(2, Relaxed);
    assert_at(&desync(test.catch_up()), 5, Stage::Behaviour, "Sheep.wool");
}

#[test]
fn a_change_between_ticks_is_found() {
    let mut test = SyncTest::new(|| farm(|_, _| {}));
    test.run(5).unwrap();
    test.lead_mut().world().resource_mut::<Farm>().luck = 3;
    assert_eq!(
        desync(test.step()).to_string(),
        "before tick 5, the state was changed from outside the simulation\n  Farm.luck: 3 != 0"
    );
}

#[test]
fn a_load_that_changes_the_state_is_found() {
    let resume = |snapshot| {
        let mut runner = farm(|_, _| {});
        runner.restore(&snapshot)?;
        runner.world().resource_mut::<Farm>().luck = 3;
        Ok(runner)
    };
    let found = desync(SyncTest::resuming(farm(|_, _| {}), resume).run(5));
    assert_eq!((found.tick, found.symptom), (0, Symptom::Restore));
    assert_eq!(found.differences[0].field, "luck");
}

#[test]
fn a_result_that_depends_on_the_threads_is_found() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads() + 1);
    let build = || farm(|world, _| add_wool(world, rayon::current_num_threads() as u32));
    let found = desync(SyncTest::new(build).checking_on(pool.build().unwrap()).run(5));
    assert_at(&found, 0, Stage::Behaviour, "Sheep.wool");
}
