//! The tests that need a game's own processors, or a small limit. `tests/cli` has the rest.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Barrier, Mutex};

use serde_json::Value;
use throng_battle::{Scenario, Simd};
use throng_ecs::Processor;
use throng_frontend::launch;

use super::*;

/// The events of five ticks on three threads, with one more processor.
fn events(limit: usize, processor: Processor) -> Vec<Value> {
    let mut scenario = Scenario::load("skirmish").unwrap();
    scenario.scale_to(10).unwrap();
    let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
    battle.runner_mut().schedule_mut().push(Stage::Damage, processor).unwrap();
    let mut stopwatch = Stopwatch::default();
    let (trace, ()) = launch::pool(Some(3)).unwrap().install(|| {
        Trace::of(limit, |trace| {
            (0..5).for_each(|_| _ = trace.step(&mut battle, &mut stopwatch).unwrap());
        })
    });
    assert_eq!(stopwatch.ticks(), 5);
    let file = tempfile::NamedTempFile::new().unwrap();
    trace.write(file.path()).unwrap();
    let json: Value = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
    json["traceEvents"].as_array().unwrap().clone()
}

#[test]
fn a_job_shows_on_the_thread_that_ran_it_under_its_processors_name() {
    const NAME: &str = "a \"pair\"\\\n\u{1}é";
    let observed = Arc::new(Mutex::new(Vec::new()));
    let observer = observed.clone();
    let pair = Processor::new(NAME, move |_, _| {
        // After this, no thread is still in a search for work that began during an earlier processor.
        rayon::broadcast(|_| ());
        // Neither half can end until another thread has taken the second.
        let barrier = Barrier::new(2);
        let second = || {
            let moment = clock::now().as_nanos() as f64 / 1e3;
            observer.lock().unwrap().push((rayon::current_thread_index().unwrap() + 1, moment));
            barrier.wait();
        };
        rayon::join(|| barrier.wait(), second);
    });
    let events = events(MAX_SLICES, pair);
    let observed = observed.lock().unwrap();
    assert_eq!(observed.len(), 5);
    for &(track, moment) in observed.iter() {
        let covers = |event: &&Value| {
            let [start, length] = ["ts", "dur"].map(|key| event[key].as_f64().unwrap_or(0.0));
            event["tid"] == track && (start..=start + length).contains(&moment)
        };
        let names: Vec<&Value> = events.iter().filter(covers).map(|event| &event["name"]).collect();
        assert_eq!(names, [NAME]);
    }
}

#[test]
fn a_full_trace_ends_with_a_whole_tick_and_the_battle_goes_on() {
    let events = events(1, Processor::new("nothing", |_, _| {}));
    let count = |name: &str| {
        let leader = &events.iter().find(|event| event["name"] == "tick").unwrap()["tid"];
        events.iter().filter(|event| event["name"] == name && event["tid"] == *leader).count()
    };
    assert_eq!(["tick", "Orders", "nothing", "hash"].map(count), [1; 4]);
}

#[test]
fn a_panic_does_not_leave_the_threads_waiting() {
    let faulty = Processor::new("faulty", |_, _| panic!("planted"));
    let panic = catch_unwind(AssertUnwindSafe(|| events(MAX_SLICES, faulty))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"planted"));
}
