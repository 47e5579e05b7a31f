//! Ticks 100 to 400 of `clash`, in Throng and in the plain battle of `bevy.rs`.

use std::hint::black_box;

use throng_battle::{Battle, Scenario, Simd};
use throng_benches::{Targets, time};
use throng_tests::{Figure, Survey, run};

use crate::bevy::Melee;
use crate::{OVERLAPS, overlaps, percent};

const WARM_UP: u64 = 100;
const MEASURED: u64 = 300;
/// The two take turns of this many ticks, and are surveyed after each.
const TICKS_IN_A_TURN: u64 = 20;

#[derive(Default)]
struct Score {
    nanoseconds: f64,
    /// The sum over the ticks of the units alive at their start.
    unit_ticks: u64,
    surveys: Vec<Survey>,
}

impl Score {
    fn add(&mut self, alive: u64, tick: impl FnOnce()) {
        self.unit_ticks += alive;
        self.nanoseconds += time(tick);
    }

    fn per_unit(&self) -> f64 {
        self.nanoseconds / self.unit_ticks as f64
    }
}

pub fn judge(units: u32, targets: &mut Targets) {
    let mut scenario = Scenario::load("clash").expect("a built-in name");
    scenario.scale_to(units).expect("a count within the limits");
    let mut battle = Battle::new(&scenario, Simd::detect()).expect("it is valid");
    let mut melee = Melee::new(scenario.rules(), &Figure::all_in(&battle));
    run(&mut battle, WARM_UP);
    (0..WARM_UP).for_each(|_| melee.step());

    let (mut ours, mut theirs) = (Score::default(), Score::default());
    for _ in 0..MEASURED / TICKS_IN_A_TURN {
        for _ in 0..TICKS_IN_A_TURN {
            ours.add(battle.alive(), || _ = black_box(battle.step(&mut ())));
        }
        for _ in 0..TICKS_IN_A_TURN {
            theirs.add(melee.alive(), || melee.step());
        }
        ours.surveys.push(Survey::of(&battle));
        theirs.surveys.push(Survey::in_the_open(&melee.figures(), units.into()));
    }
    assert!(melee.alive() < units.into(), "nobody died in the plain battle");

    let last = WARM_UP + MEASURED;
    println!("\n`clash`, {units} units, means over ticks {WARM_UP} to {last}");
    println!("{:12} ns per unit       alive    in reach{OVERLAPS:>38}", "");
    for (name, score) in [("Throng", &ours), ("bevy_ecs", &theirs)] {
        let (cost, surveys) = (score.per_unit(), &score.surveys);
        let shares = percent(surveys, |it| it.alive) + &percent(surveys, |it| it.in_reach);
        println!("  {name:<10}{cost:>12.1}{shares}  {}", overlaps(surveys));
    }
    targets.at_least("a tick on bevy_ecs / ours", theirs.per_unit() / ours.per_unit(), 3.0);
}
