//! Scenarios that are generated from the keys' own declarations, so that a new key joins them.
//!
//! Each of the first seeds aims at one limit of one key. The rest mix usual values with wild ones, and every
//! twentieth is a dense crowd of thousands. `SEEDS=FIRST..END` plays other seeds than the usual share.

mod aims;
mod features;
mod generator;
mod hints;
mod numbers;
mod trial;
mod writer;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{env, fs};

use crate::generator::Generator;
use crate::trial::Trial;

/// It is the only test here, as it measures the heap of the whole process.
#[test]
fn generated_scenarios_play_alike_in_every_way_with_no_panic_nan_or_excess_of_memory() {
    let (mut generator, trial) = (Generator::new(), Trial::new());
    let (mut faults, mut played, mut fought, mut crowded) = (Vec::new(), 0, 0, 0);
    let mut uses = BTreeMap::from(features::ALL.map(|feature| (feature, 0)));
    for seed in seeds(generator.aims.len() as u64) {
        let aim = generator.aims.get(seed as usize).map(ToString::to_string).unwrap_or_default();
        // The file stays if the scenario fails, even by ending the process.
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("generated-{seed}.toml"));
        let play = || generator.generate(seed, &path).map(|sample| trial.run(sample, seed));
        match catch_unwind(AssertUnwindSafe(play)) {
            Ok(Some(figures)) => {
                played += 1;
                fought += u32::from(figures.has_damage);
                crowded += u32::from(figures.most_units >= 2000);
                figures.features.seen.iter().for_each(|it| *uses.entry(*it).or_default() += 1);
            }
            Ok(None) => faults.push(format!("no valid scenario has {aim}")),
            Err(_) => {
                faults.push(format!("{} {aim}", path.display()));
                continue;
            }
        }
        _ = fs::remove_file(path);
    }
    println!(
        "{played} scenarios passed: {fought} with damage, and {crowded} with 2,000 units or more"
    );
    println!("Scenarios in which each feature came into play: {uses:?}");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    if env::var_os("SEEDS").is_none() {
        assert!(2 * fought > played && crowded >= 5, "the scenarios have become too tame");
        uses.retain(|_, count| *count < 3);
        assert!(uses.is_empty(), "these features seldom come into play: {uses:?}");
    }
}

/// The usual share has every aim, and 200 seeds more.
fn seeds(aims: u64) -> std::ops::Range<u64> {
    let Ok(range) = env::var("SEEDS") else { return 0..aims + 200 };
    let ends = range.split_once("..").and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
    let (first, end) = ends.expect("SEEDS is FIRST..END");
    first..end
}
