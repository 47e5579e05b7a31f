//! The cost of a `clash` tick beside the floor, of a second thread, and of SIMD.
//!
//! `cargo bench -p throng-benches --bench battle [-- UNITS]`. The status is 1 if a target is missed.

use std::hint::black_box;
use std::process::ExitCode;

use throng_battle::Simd;
use throng_benches::{Targets, floor, median, time};
use throng_crowd::{Ball, Grid, Method, Solver};
use throng_math::Vec2;
use throng_tests::{Survey, built_in, on_threads, run};

const WARM_UP: u64 = 100;
const MEASURED: u64 = 300;
/// Everything is measured this often, in turn, so that a slow spell of the machine hits all alike.
const ROUNDS: usize = 3;

fn main() -> ExitCode {
    let units = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(100_000);
    let positions = survey(units);
    let rounds = [(); ROUNDS].map(|()| {
        let [one, two] = [1, 2].map(|threads| tick(units, threads));
        let [scalar, simd] = [Simd::OFF, Simd::detect()].map(|simd| contact_pass(&positions, simd));
        [floor(units as usize), one, two, scalar, simd]
    });
    let [floor, one, two, scalar, simd] =
        std::array::from_fn(|at| median(rounds.map(|round| round[at])));

    println!("\nNanoseconds per unit, the median of {ROUNDS} rounds");
    println!("  floor                     {floor:>7.1}");
    println!("  tick, one thread          {one:>7.1}");
    println!("  tick, two threads         {two:>7.1}");
    println!("  contact pass, scalar      {scalar:>7.1}");
    println!("  contact pass, {:<11} {simd:>7.1}", Simd::detect().name());

    println!();
    let mut targets = Targets::default();
    targets.at_most("tick on one thread / floor", one / floor, 3.0);
    targets.at_least("tick on one thread / on two", one / two, 1.6);
    targets.at_least("contact pass, scalar / SIMD", scalar / simd, 2.0);
    targets.status()
}

/// Checks that the battle is a clash in every measured tick, and returns its positions half way.
fn survey(units: u32) -> Vec<Vec2> {
    let mut battle = built_in("clash", units, Simd::detect());
    run(&mut battle, WARM_UP - 1);
    let (mut positions, mut surveys) = (Vec::new(), Vec::new());
    for tick in 0..=MEASURED {
        battle.step(&mut ());
        surveys.push(Survey::of(&battle));
        if tick == MEASURED / 2 {
            battle.for_each_unit(|unit| positions.push(unit.position));
        }
    }
    let least = |share: fn(&Survey) -> f64| {
        100.0 * surveys.iter().map(share).min_by(f64::total_cmp).unwrap_or(0.0)
    };
    println!(
        "clash, {units} units, ticks {WARM_UP} to {}; {:?}",
        WARM_UP + MEASURED,
        battle.periods()
    );
    println!(
        "At the least: {:.1}% alive, {:.1}% within reach of an enemy, {:.2}% uncrushed",
        least(|it| it.alive),
        least(|it| it.in_reach),
        least(|it| it.uncrushed),
    );
    assert!(surveys.iter().all(Survey::is_a_clash), "the battle is too easy to be the benchmark");
    positions
}

/// The mean cost of a whole tick for each living unit.
fn tick(units: u32, threads: usize) -> f64 {
    on_threads(threads, || {
        let mut battle = built_in("clash", units, Simd::detect());
        run(&mut battle, WARM_UP);
        let (mut nanoseconds, mut unit_ticks) = (0.0, 0);
        for _ in 0..MEASURED {
            unit_ticks += battle.alive();
            nanoseconds += time(|| _ = black_box(battle.step(&mut ())));
        }
        nanoseconds / unit_ticks as f64
    })
}

/// The cost for each ball of gathering it and making one Jacobi iteration, on one thread.
fn contact_pass(positions: &[Vec2], simd: Simd) -> f64 {
    on_threads(1, || {
        let mut grid = Grid::new(positions.iter().copied().fold(Vec2::ONE, Vec2::max), 1.0);
        grid.build(positions);
        let mut solver = Solver::new(Method::Jacobi, 1, simd);
        let mut solve =
            || _ = black_box(solver.solve(&grid, |at| Ball::new(positions[at], 0.4, 1.0)));
        median((0..25).map(|_| time(&mut solve))) / positions.len() as f64
    })
}
