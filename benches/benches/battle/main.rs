//! The cost of a battle beside the floor, by size and by thread count.
//!
//! `cargo bench -p throng-benches --bench battle [-- PART... UNITS PLOT.svg]`. The status is 1 if a
//! target is missed. With no part named, all of them run.
//!
//! | Part | What it measures |
//! |---|---|
//! | `clash` | `clash` with UNITS, 100,000 by default, and with ten times as many |
//! | `curve` | Its cost from a hundredth of UNITS to ten times, as a table and as a plot |
//! | `largest` | The largest `clash` that two threads hold at 15 ticks a second |
//! | `arms` | `combined-arms`, on the march and under fire |
//! | `simd` | A contact pass with SIMD and without |

mod arms;
mod bout;
mod clash;
mod idle;
mod inspection;
mod largest;
mod plot;
mod simd;

use std::process::ExitCode;

use throng_benches::{Targets, Words};

use crate::clash::Costs;

fn main() -> ExitCode {
    let words = Words::read(&["clash", "curve", "largest", "arms", "simd"]);
    let (units, mut targets, mut curve) = (words.units, Targets::default(), Vec::new());
    if words.want("clash") {
        curve.extend(clash::judge([units, 10 * units], &mut targets));
    }
    if words.want("curve") || words.plot.is_some() {
        for units in [1, 3, 10, 30, 100, 300, 1000].map(|percent| units * percent / 100) {
            if curve.iter().all(|costs| costs.units != units) {
                curve.push(Costs::of(units));
            }
        }
        curve.sort_by_key(|costs| costs.units);
        println!("\n`clash` by size, in ns per unit");
        println!("{:>9} {:>11} {:>11} {:>11}", "units", "one thread", "two", "floor");
        for costs in &curve {
            let ([one, two], floor) = (costs.per_unit(), costs.floor);
            println!("{:>9} {one:>11.1} {two:>11.1} {floor:>11.1}", costs.units);
        }
    }
    if let Some(path) = &words.plot
        && let Err(error) = std::fs::write(path, plot::svg(&curve))
    {
        eprintln!("{}: cannot be written: {error}", path.display());
        return ExitCode::from(2);
    }
    if words.want("largest") {
        largest::find(&curve.pop().unwrap_or_else(|| Costs::of(units)));
    }
    if words.want("arms") {
        arms::judge(units, &mut targets);
    }
    if words.want("simd") {
        simd::judge(units, &mut targets);
    }
    targets.status()
}
