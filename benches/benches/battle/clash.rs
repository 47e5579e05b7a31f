//! `clash` on one thread and on two, beside the floor.

use rayon::ThreadPoolBuilder;
use throng_benches::{Targets, floor};

use crate::bout::{Bout, MEASURED, Start, WARM_UP};
use crate::inspection::Inspection;

/// The ticks are run in this many rounds. Each size, each thread count and the floor have a turn in
/// each round, so that a slow spell of the machine hits all alike.
const ROUNDS: u64 = 5;

/// What was measured at one size.
pub struct Costs {
    pub units: u32,
    /// On one thread and on two.
    pub bouts: [Bout; 2],
    /// Nanoseconds for each ball: the mean over the rounds.
    pub floor: f64,
}

impl Costs {
    pub fn of(units: u32) -> Self {
        let [costs] = in_turn([units], &[Start::of("clash", units)]);
        costs
    }

    /// Nanoseconds for each living unit, on one thread and on two.
    pub fn per_unit(&self) -> [f64; 2] {
        self.bouts.each_ref().map(Bout::per_unit)
    }
}

pub fn judge(sizes: [u32; 2], targets: &mut Targets) -> [Costs; 2] {
    let starts = sizes.map(|units| Start::of("clash", units));
    let both = in_turn(sizes, &starts);
    for (costs, start) in both.iter().zip(&starts) {
        println!("\n`clash`, {} units, ticks {WARM_UP} to {}", costs.units, WARM_UP + MEASURED);
        let ([one, two], floor) = (costs.per_unit(), costs.floor);
        println!("  floor        {floor:>6.1} ns per unit");
        let bouts = || ["one thread", "two threads"].into_iter().zip(&costs.bouts);
        for (name, bout) in bouts() {
            let [median, p99, longest] = [50, 99, 100].map(|percent| bout.percentile(percent));
            print!("  {name:<12} {:>6.1} ns per unit; a tick in ms: ", bout.per_unit());
            println!("mean {:.2}, median {median:.2}, p99 {p99:.2}, max {longest:.2}", bout.mean());
        }
        let inspection = Inspection::of(start);
        inspection.print();
        println!("  Amdahl's law gives {:.1}% from the speed-up", 100.0 * (2.0 * two / one - 1.0));

        inspection.judge(targets);
        targets.at_most("tick on one thread / floor", one / floor, 1.5);
        targets.at_least("tick on one thread / on two", one / two, 1.7);
        for (name, bout) in bouts() {
            let ratio = bout.percentile(99) / bout.percentile(50);
            targets.at_most(&format!("99th percentile / median, {name}"), ratio, 1.5);
        }
    }
    println!();
    let [small, large] = both.each_ref().map(|costs| costs.per_unit()[0]);
    let name = format!("cost per unit on one thread, at {} / at {}", sizes[1], sizes[0]);
    targets.at_most(&name, large / small, 1.3);
    both
}

fn in_turn<const N: usize>(sizes: [u32; N], starts: &[Start; N]) -> [Costs; N] {
    let pools = [1, 2].map(|threads| {
        ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
    });
    let mut battles =
        starts.each_ref().map(|start| pools.each_ref().map(|pool| pool.install(|| start.battle())));
    let mut all = sizes.map(|units| Costs { units, bouts: Default::default(), floor: 0.0 });
    for _ in 0..ROUNDS {
        for (costs, battles) in all.iter_mut().zip(&mut battles) {
            costs.floor += floor(costs.units as usize) / ROUNDS as f64;
            for ((bout, battle), pool) in costs.bouts.iter_mut().zip(battles).zip(&pools) {
                pool.install(|| bout.run(battle, MEASURED / ROUNDS));
            }
        }
    }
    for pair in &mut battles {
        let [one, two] = pair.each_mut().map(|battle| battle.runner_mut().hash().ok());
        assert!(one.is_some() && one == two, "one thread and two fought different battles");
    }
    all
}
