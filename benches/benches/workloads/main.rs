//! Seven kinds of battle, each on one thread beside the floor.
//!
//! `cargo bench -p throng-benches --bench workloads [-- PART... UNITS seed=N]`. The status is 1 if a
//! target is missed. With no part named, all of them run.
//!
//! | Part | The battle |
//! |---|---|
//! | `field` | Five arms, in fog |
//! | `melee` | One arm, nearly half of it within reach of an enemy |
//! | `volleys` | Every unit shoots |
//! | `lookouts` | Melee units that see 150 m |
//! | `march` | Sixteen friendly columns, each with a far goal of its own |
//! | `formation` | Regiments of 1,000 that form up and march on open ground |
//! | `idle` | Two armies that stand out of each other's sight |
//!
//! All but `formation` are on rough ground. The seed changes the ground and the proportions, so tune on some seeds and judge on others. The
//! damage dealt and the metres covered show that a faster battle still fights and marches.

mod scenarios;

use std::collections::BTreeMap;
use std::process::ExitCode;

use throng_battle::{Battle, Scenario, Simd};
use throng_benches::{Targets, Words, floor};
use throng_frontend::Stopwatch;
use throng_tests::on_threads;

use crate::scenarios::Writer;

/// The ticks that are measured, from the first.
const TICKS: u32 = 300;
/// A battle and the floor are each run this many times in turn, and the fastest of each counts.
const ROUNDS: u32 = 2;
/// Two processors, each with the most that it may cost in any workload, over the floor.
const PROCESSORS: [(&str, f64); 2] = [("find_targets", 0.4), ("fly_projectiles", 0.5)];

struct Workload {
    name: &'static str,
    write: fn(&mut Writer),
    /// The most that a whole tick may cost, over the floor.
    limit: f64,
}

const WORKLOADS: [Workload; 7] = [
    Workload { name: "field", write: Writer::field, limit: 2.0 },
    Workload { name: "melee", write: Writer::melee, limit: 1.5 },
    Workload { name: "volleys", write: Writer::volleys, limit: 2.0 },
    Workload { name: "lookouts", write: Writer::lookouts, limit: 2.0 },
    Workload { name: "march", write: Writer::march, limit: 1.0 },
    Workload { name: "formation", write: Writer::formation, limit: 0.7 },
    Workload { name: "idle", write: Writer::idle, limit: 0.15 },
];

/// One run of a battle.
struct Run {
    stopwatch: Stopwatch,
    /// The damage dealt for each unit.
    damage: f64,
    /// How far the survivors are from where they started, on average.
    metres: f64,
}

fn main() -> ExitCode {
    let words = Words::read_with_seed(&WORKLOADS.map(|workload| workload.name));
    let mut targets = Targets::default();
    for workload in WORKLOADS.iter().filter(|workload| words.want(workload.name)) {
        on_threads(1, || judge(workload, &words, &mut targets));
    }
    targets.status()
}

fn judge(&Workload { name, write, limit }: &Workload, words: &Words, targets: &mut Targets) {
    let scenario = Writer::scenario(name, write, words.units, words.seed);
    let (runs, floors): (Vec<Run>, Vec<f64>) =
        (0..ROUNDS).map(|_| (Run::of(&scenario), floor(words.units as usize))).unzip();
    let fastest = runs.into_iter().min_by_key(|run| run.stopwatch.total());
    let (Run { stopwatch, damage, metres }, floor) =
        fastest.zip(floors.into_iter().min_by(f64::total_cmp)).expect("there is a round");

    let (tick, [median, p99, _]) =
        (stopwatch.nanoseconds_per_unit_tick(stopwatch.total()), stopwatch.percentiles());
    println!("\n`{name}`, {} units, seed {}, {TICKS} ticks on one thread", words.units, words.seed);
    println!("  {tick:.1} ns per unit, which is {:.2} times the floor of {floor:.1}", tick / floor);
    println!("  The 99th percentile of a tick is {:.2} times the median", p99 / median);
    println!("  For each unit, {damage:.1} damage and {metres:.1} metres");
    targets.at_most(&format!("`{name}`: tick / floor"), tick / floor, limit);
    for (processor, limit) in PROCESSORS {
        let found = stopwatch.totals.iter().find(|(known, _)| *known == processor);
        let &(_, time) = found.unwrap_or_else(|| panic!("the tick has no `{processor}`"));
        let ratio = stopwatch.nanoseconds_per_unit_tick(time) / floor;
        targets.at_most(&format!("`{name}`: `{processor}` / floor"), ratio, limit);
    }
}

impl Run {
    fn of(scenario: &Scenario) -> Self {
        let mut battle = Battle::new(scenario, Simd::detect()).expect("a workload is valid");
        let (mut starts, mut stopwatch) = (BTreeMap::new(), Stopwatch::default());
        battle.for_each_unit(|unit| _ = starts.insert(unit.id, unit.position));
        for _ in 0..TICKS {
            stopwatch.step(&mut battle).expect("every type has a channel");
        }
        let mut metres = 0.0;
        battle.for_each_unit(|unit| metres += f64::from(unit.position.distance(starts[&unit.id])));
        let damage: f64 = battle.tallies().iter().map(|tally| tally.damage_dealt).sum();
        Self {
            stopwatch,
            damage: damage / battle.spawned() as f64,
            metres: metres / battle.alive() as f64,
        }
    }
}
