//! Measures the contenders on one row and size.
//!
//! In a *round*, each contender has a *turn*, so that a slow spell of the machine hits all alike. A turn is the same
//! number of runs for all, so that their worlds age alike, and its best run counts, as the first finds a cold cache.
//! A contender's figure is the lower quartile of its turns: noise only adds time.

use crate::workload::clock;
use crate::{Rival, Row, Size, Workload};

/// The least nanoseconds between two readings of the clock, for work that can be repeated.
const READING: f64 = 50e3;
/// The nanoseconds that the slowest contender's turn should take.
const TURN: f64 = 4e6;
/// A run that takes longer than this warms the cache for itself. A shorter one is made at least three times in a turn.
const LONG_RUN: u64 = 5_000_000;

/// One library, or the stand-ins.
#[derive(Clone, Copy, Debug)]
pub struct Contender {
    /// Its name in the output.
    pub name: &'static str,
    /// `None` for Throng.
    pub rival: Option<Rival>,
    /// Gives `None` for a row that it lacks the feature for.
    pub prepare: fn(Row, Size) -> Option<Workload>,
}

/// Pairs of rounds and nanoseconds. Sampling ends when it has reached both halves of any pair, so a slow job gets fewer
/// rounds.
pub(crate) type Effort = [(usize, f64); 2];

/// The nanoseconds for an operation of each contender that has the row. Panics if two disagree on a check.
pub(crate) fn measure(
    contenders: &[Contender],
    row: Row,
    size: Size,
    effort: Effort,
) -> Vec<(Contender, f64)> {
    let prepare = |&contender: &Contender| {
        let size = match contender.rival {
            Some(Rival::Tenth) if !row.is_growth() => return None,
            Some(Rival::Tenth) => Size::new(size.entities / 10, size.archetypes / 10),
            _ => size,
        };
        Some((contender, (contender.prepare)(row, size)?))
    };
    let (contenders, mut workloads): (Vec<_>, Vec<_>) =
        contenders.iter().filter_map(prepare).unzip();

    let checks: Vec<_> = workloads.iter_mut().map(Workload::checks).collect();
    for (Contender { name, .. }, own) in contenders.iter().zip(&checks) {
        let place = format!("{} at {size}: {name}", row.name());
        assert!(!own.is_empty(), "{place} checks nothing");
        assert_eq!(own, &checks[0], "{place} disagrees with {}", contenders[0].name);
    }

    let mut passes = vec![1; workloads.len()];
    let mut turns = vec![Vec::new(); workloads.len()];
    let (mut runs, mut spent) = (1, 0.0);
    while !effort.iter().any(|&(rounds, time)| turns[0].len() >= rounds && spent >= time) {
        let mut longest = 0;
        for ((workload, passes), turns) in workloads.iter_mut().zip(&mut passes).zip(&mut turns) {
            let mut samples = Vec::with_capacity(runs as usize);
            let turn = clock(runs, &mut || samples.push(workload.sample(*passes)));
            let best = quantile(samples, 0);
            turns.push(best / f64::from(workload.operations()));
            *passes = ((READING / best) as u32).clamp(1, 10_000);
            longest = longest.max(turn as u64 / u64::from(runs));
            spent += turn;
        }
        runs = ((TURN / longest as f64) as u32).clamp(if longest < LONG_RUN { 3 } else { 1 }, 100);
    }
    contenders.into_iter().zip(turns.into_iter().map(|turns| quantile(turns, 25))).collect()
}

fn quantile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}
