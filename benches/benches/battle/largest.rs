//! The largest `clash` whose mean tick on two threads fits in real time.

use throng_battle::{Scenario, Simd};
use throng_sim::Time;
use throng_tests::{Survey, built_in, on_threads, run};

use crate::bout::{Bout, MEASURED, WARM_UP};
use crate::clash::Costs;

/// The milliseconds that a tick may take.
const BUDGET: f64 = 1e3 / Time::DEFAULT_RATE as f64;
/// The first estimate aims at this share of the budget, and each later one that much lower again.
/// So one holds, even on a machine that is getting busier.
const AIM: f64 = 0.97;
/// A count that uses this share of it is near enough to the largest.
const NEAR: f64 = 0.92;
/// Each takes about as long as 400 ticks do in real time.
const MAX_RUNS: usize = 6;

/// Estimates the count from a run at another size, and runs each estimate until one is confirmed.
pub fn find(known: &Costs) {
    println!("\nThe largest `clash` on two threads with a mean tick of at most {BUDGET:.1} ms");
    let (mut units, mut mean) = (known.units, known.bouts[1].mean());
    let mut held = (mean <= BUDGET).then_some(units);
    let mut aim = BUDGET;
    for _ in 0..MAX_RUNS {
        aim *= AIM;
        let estimate = (f64::from(units) * aim / mean) as u32;
        units = (estimate / 1000 * 1000).clamp(1000, Scenario::MAX_UNITS);
        let (bout, survey) = fight(units);
        mean = bout.mean();
        let verdict = if survey.is_a_clash() { "" } else { "; it does not end as a clash" };
        println!("  {units} units: mean {mean:.1} ms, p99 {:.1} ms{verdict}", bout.percentile(99));
        if mean <= BUDGET && survey.is_a_clash() {
            held = held.max(Some(units));
            if mean >= NEAR * BUDGET || units == Scenario::MAX_UNITS {
                break;
            }
        }
    }
    match held {
        Some(units) => println!("  {units} units held {} ticks a second", Time::DEFAULT_RATE),
        None => println!("  No count that was run held {} ticks a second", Time::DEFAULT_RATE),
    }
}

fn fight(units: u32) -> (Bout, Survey) {
    on_threads(2, || {
        let (mut battle, mut bout) = (built_in("clash", units, Simd::detect()), Bout::default());
        run(&mut battle, WARM_UP);
        bout.run(&mut battle, MEASURED);
        (bout, Survey::of(&battle))
    })
}
