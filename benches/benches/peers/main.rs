//! Our contacts beside rapier2d's, and our `clash` beside a plain one on `bevy_ecs`, on one thread.
//!
//! `cargo bench -p throng-benches --features battle-peers --bench peers [-- PART... UNITS]`. The parts
//! are `contacts` and `melee`. The status is 1 if a target is missed.

mod bevy;
mod bins;
mod contacts;
mod melee;

use std::process::ExitCode;

use throng_benches::{Targets, Words};
use throng_tests::{Survey, on_threads};

fn main() -> ExitCode {
    let (words, mut targets) = (Words::read(&["contacts", "melee"]), Targets::default());
    on_threads(1, || {
        if words.want("contacts") {
            contacts::judge(words.units, &mut targets);
        }
        if words.want("melee") {
            melee::judge(words.units, &mut targets);
        }
    });
    targets.status()
}

/// The heads of the columns that [`overlaps`] fills.
const OVERLAPS: &str = "mean overlap     deepest   uncrushed";

/// The overlap left, as means over some surveys.
fn overlaps(surveys: &[Survey]) -> String {
    let shares: [fn(&Survey) -> f64; 3] =
        [|it| it.mean_overlap, |it| it.worst_overlap.into(), |it| it.uncrushed];
    shares.map(|share| percent(surveys, share)).concat()
}

/// A column with the mean of a share.
fn percent(surveys: &[Survey], share: fn(&Survey) -> f64) -> String {
    format!("{:>11.2}%", 100.0 * surveys.iter().map(share).sum::<f64>() / surveys.len() as f64)
}
