//! The order of a tick, orders, and pacing.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use throng_ecs::{
    Encode, Entity, Fragment, Probe, Processor, Resource, Signals, StateError, Tag, World,
};
use throng_sim::{
    Order, Orders, Pacer, Player, Runner, ScheduleError, Snapshot, Stage, TickHash, Time,
};

#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
struct Count(u32);

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
struct Marked;

#[derive(Default, Encode, Resource)]
#[channel(sim)]
struct Log(Vec<[u32; 3]>);

#[derive(Encode)]
struct Say(u32);

impl Order for Say {
    const NAME: &'static str = "say";
}

#[derive(Encode)]
struct Shout(u32);

impl Order for Shout {
    const NAME: &'static str = "shout";
}

#[derive(Default)]
struct Names(Vec<&'static str>);

impl Probe for Names {
    fn begin(&mut self, name: &'static str) {
        self.0.push(name);
    }

    fn end(&mut self, name: &'static str) {
        assert_eq!(self.0.last(), Some(&name));
    }
}

const STAGE_NAMES: [&str; 9] =
    ["orders", "grid", "sense", "behaviour", "projectile", "damage", "move", "post", "network"];

fn idle(name: &'static str) -> Processor {
    Processor::new(name, |_, _| {})
}

fn ran(runner: &mut Runner) -> Vec<&'static str> {
    let mut names = Names::default();
    runner.step(&mut names).unwrap();
    names.0
}

/// Logs each `Say` with its tick and player, and spawns an entity for it.
fn listener() -> Runner {
    let mut world = World::new();
    world.insert_resource(Log::default());
    let mut runner = Runner::new(world, 15);
    let listen = Processor::new("listen", |world, commands| {
        let tick = world.resource::<Time>().tick() as u32;
        for (player, Say(word)) in world.resource::<Orders>().read() {
            world.resource_mut::<Log>().0.push([tick, player.0.into(), word]);
            commands.spawn((Count(word),));
        }
    });
    runner.schedule_mut().push(Stage::Orders, listen).unwrap();
    runner
}

#[test]
fn stages_run_in_order_and_the_hash_comes_after_the_flush() {
    let mut runner = Runner::new(World::new(), 15);
    for (&stage, name) in Stage::ALL.iter().zip(STAGE_NAMES).rev() {
        runner.schedule_mut().push(stage, Processor::local(name, |_, _| {})).unwrap();
    }
    let expected = [&STAGE_NAMES[..8], &["flush", "hash", "network"]].concat();
    assert_eq!(ran(&mut runner), expected);
    assert_eq!(runner.tick(), 1);
}

#[test]
fn spawns_show_in_the_next_stage_and_other_changes_wait_for_post_sim() {
    let mut world = World::new();
    let (doomed, marked) = (world.spawn((Count(0),)), world.spawn((Count(1),)));
    let mut runner = Runner::new(world, 15);
    let change = Processor::new("change", move |_, commands| {
        commands.despawn(doomed);
        commands.despawn(doomed);
        commands.insert(marked, Marked);
        commands.spawn((Count(2),));
    });
    runner.schedule_mut().push(Stage::Sense, change).unwrap();
    let seen = Arc::new(Mutex::new(Vec::<Vec<u32>>::new()));
    for (&stage, name) in Stage::ALL.iter().zip(STAGE_NAMES) {
        let seen = seen.clone();
        let look = Processor::local(name, move |world, _| {
            let plain = world.query::<&Count>().without::<Marked>().iter().map(|it| it.0).collect();
            seen.lock().unwrap().push(plain);
        });
        runner.schedule_mut().push(stage, look).unwrap();
    }
    runner.step(&mut ()).unwrap();
    let expected: Vec<Vec<u32>> =
        [vec![vec![0, 1]; 3], vec![vec![0, 1, 2]; 5], vec![vec![2]]].concat();
    assert_eq!(*seen.lock().unwrap(), expected);
    assert_eq!(runner.skipped_commands(), 1);
}

#[test]
fn orders_run_by_tick_then_player_then_as_given() {
    let mut runner = listener();
    for (tick, player, word) in [(2, 1, 10), (0, 3, 11), (2, 0, 12), (2, 1, 13), (0, 2, 14)] {
        runner.submit(tick, Player(player), &Say(word)).unwrap();
        runner.submit(tick, Player(player), &Shout(99)).unwrap();
    }
    (0..4).for_each(|_| _ = runner.step(&mut ()).unwrap());
    let log = &runner.world().resource::<Log>().0;
    assert_eq!(*log, [[0, 2, 14], [0, 3, 11], [2, 0, 12], [2, 1, 10], [2, 1, 13]]);
}

#[test]
fn an_order_with_a_byte_too_few_or_too_many_does_nothing() {
    let (mut runner, whole) = (listener(), Say(7).seal());
    let (short, long) = (whole[..whole.len() - 1].to_vec(), [&whole[..], &[0]].concat());
    for (player, sealed) in (0..).zip([short, whole, long]) {
        runner.submit_sealed(0, Player(player), sealed).unwrap();
    }
    runner.step(&mut ()).unwrap();
    assert_eq!(runner.world().resource::<Log>().0, [[0, 1, 7]]);
}

#[test]
fn an_order_for_a_tick_that_has_begun_is_refused() {
    let mut runner = listener();
    for _ in Stage::ALL {
        runner.step_stage(&mut ()).unwrap();
        let late = runner.submit(0, Player(0), &Say(1)).unwrap_err();
        assert_eq!(late.to_string(), "tick 0 has begun; the first that can take orders is 1");
        runner.submit(1, Player(0), &Say(2)).unwrap();
    }
    runner.step(&mut ()).unwrap();
    assert_eq!(runner.world().resource::<Log>().0, [[1, 0, 2]; 9]);
}

#[test]
fn frames_stages_and_early_orders_do_not_change_the_hashes() {
    let (mut whole, mut staged, mut paced) = (listener(), listener(), listener());
    for tick in 0..20 {
        staged.submit(tick, Player(0), &Say(tick as u32)).unwrap();
        paced.submit(tick, Player(0), &Say(tick as u32)).unwrap();
    }
    for tick in 0..20 {
        whole.submit(tick, Player(0), &Say(tick as u32)).unwrap();
        let hash = whole.step(&mut ()).unwrap();
        let by_stage: Vec<_> =
            Stage::ALL.iter().map(|_| staged.step_stage(&mut ()).unwrap()).collect();
        assert_eq!(by_stage, [vec![None; 8], vec![Some(hash)]].concat());
        while paced.advance(Duration::from_millis(7), &mut ()).unwrap() == 0 {}
        assert_eq!(paced.world().resource::<TickHash>().get(), hash);
        assert_eq!(paced.hash().unwrap(), hash);
    }
    assert_eq!(whole.world().query::<Entity>().count(), 20);
}

#[test]
fn a_rollback_abandons_the_tick_under_way_and_replays_to_the_same_hash() {
    let (mut runner, mut snapshot) = (listener(), Snapshot::default());
    assert!(runner.restore(&snapshot).is_err(), "that of a bare world");
    runner.world().resource_mut::<Signals>().raise("dawn", [Entity::NONE], 2);
    runner.step(&mut ()).unwrap();
    runner.capture(&mut snapshot).unwrap();
    let replay = |runner: &mut Runner| {
        runner.submit(1, Player(0), &Say(5)).unwrap();
        assert_eq!(runner.world().resource_mut::<Signals>().take("dawn"), []);
        let hash = runner.step(&mut ()).unwrap();
        assert_eq!(runner.world().resource_mut::<Signals>().take("dawn"), [Entity::NONE]);
        hash
    };
    let expected = replay(&mut runner);
    runner.submit(2, Player(0), &Say(6)).unwrap();
    runner.step_stage(&mut ()).unwrap();
    runner.restore(&snapshot).unwrap();
    assert_eq!(replay(&mut runner), expected);
}

#[test]
fn a_game_inserts_replaces_and_removes_processors() {
    let mut runner = Runner::new(World::new(), 15);
    let schedule = runner.schedule_mut();
    schedule.push(Stage::Move, idle("b")).unwrap();
    schedule.push(Stage::Move, idle("gone")).unwrap();
    schedule.insert_before("b", idle("a")).unwrap();
    schedule.insert_after("b", idle("old")).unwrap();
    assert_eq!(schedule.replace("old", idle("c")).unwrap().name(), "old");
    schedule.replace("a", idle("a")).unwrap();
    schedule.remove("gone").unwrap();

    assert_eq!(schedule.remove("gone"), Err(ScheduleError::Unknown("gone".into())));
    assert_eq!(schedule.push(Stage::Grid, idle("a")), Err(ScheduleError::Taken("a")));
    assert_eq!(schedule.replace("b", idle("c")).unwrap_err(), ScheduleError::Taken("c"));
    assert_eq!(schedule.push(Stage::Network, idle("d")), Err(ScheduleError::AfterHash("d")));
    assert_eq!(ran(&mut runner), ["a", "b", "c", "flush", "hash"]);
}

#[test]
fn a_type_with_no_channel_stops_the_tick_at_the_hash() {
    let mut runner = Runner::new(World::new(), 15);
    let stray = runner.world_mut().spawn((7_u8,));
    assert_eq!(runner.step(&mut ()), Err(StateError::NoChannel("u8".into())));
    runner.world_mut().despawn(stray).unwrap();
    runner.step(&mut ()).unwrap();
    assert_eq!(runner.tick(), 1);
}

#[test]
fn the_pacer_does_not_drift() {
    for (speed, expected) in
        [(1.0, 54_000), (0.25, 13_500), (3.0, 162_000), (-1.0, 0), (f32::NAN, 0)]
    {
        let mut pacer = Pacer::new(15);
        pacer.set_speed(speed);
        let an_hour: u32 = (0..225_000).map(|_| pacer.advance(Duration::from_millis(16))).sum();
        assert_eq!(an_hour, expected);
    }
}

#[test]
fn catch_up_is_bounded_and_the_excess_is_dropped() {
    let mut pacer = Pacer::new(10);
    pacer.set_max_catch_up(3);
    assert_eq!(pacer.advance(Duration::from_millis(60_050)), 3);
    assert_eq!((pacer.advance(Duration::ZERO), pacer.fraction()), (0, 0.5));
    pacer.set_speed(f32::INFINITY);
    assert_eq!(pacer.advance(Duration::MAX), 3);
}

#[test]
fn a_paused_pacer_runs_only_single_steps() {
    let (mut pacer, second) = (Pacer::new(2), Duration::from_secs(1));
    pacer.set_paused(true);
    assert_eq!(pacer.advance(second), 0);
    pacer.single_step();
    assert_eq!([pacer.advance(second), pacer.advance(second)], [1, 0]);
    pacer.set_paused(false);
    assert_eq!(pacer.advance(second), 2);
    pacer.single_step();
    assert!(pacer.is_paused());
}

#[test]
fn the_runner_follows_its_pacer() {
    let (mut runner, second) = (Runner::new(World::new(), 2), Duration::from_secs(1));
    runner.pacer_mut().single_step();
    assert_eq!([(); 2].map(|()| runner.advance(second, &mut ()).unwrap()), [1, 0]);
    runner.pacer_mut().set_paused(false);
    runner.pacer_mut().set_speed(2.0);
    runner.advance(second, &mut ()).unwrap();
    assert_eq!(runner.tick(), 5);
}
