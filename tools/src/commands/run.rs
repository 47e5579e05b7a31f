//! `throng run`.

use throng_battle::{Battle, Simd};

use crate::arguments::{BattleArguments, RunArguments, SimdChoice};
use crate::failure::Failure;
use crate::stopwatch::Stopwatch;
use crate::summary::Summary;
use crate::terminal::{count, progress_bar, report};
use crate::{SetUp, dump, launch};

pub fn run(arguments: &RunArguments, set_up: SetUp<'_>) -> Result<(), Failure> {
    let scenario = arguments.battle.scenario()?;
    let simd = match arguments.simd {
        SimdChoice::Auto => Simd::detect(),
        SimdChoice::Off => Simd::OFF,
    };
    launch::pool(arguments.threads)?.install(|| {
        let mut battle = launch::start(&scenario, simd, set_up)?;
        if let Some(path) = &arguments.dump {
            dump::check(path, &[Some(&arguments.battle.scenario), scenario.map_file()])?;
        }
        let stopwatch = fight(&mut battle, &arguments.battle)?;
        if let Some(path) = &arguments.dump {
            dump::write(path, &battle)?;
        }
        let (hash, threads) = (battle.runner_mut().hash()?, rayon::current_num_threads());
        let summary = Summary { battle: &battle, stopwatch: &stopwatch, hash, threads, simd };
        report(&summary.to_string(), arguments.battle.json.then(|| summary.json()))
    })
}

fn fight(battle: &mut Battle, arguments: &BattleArguments) -> Result<Stopwatch, Failure> {
    // With no set number of ticks, the bar counts the fallen.
    let bar = progress_bar(arguments.ticks.unwrap_or(battle.spawned()));
    let mut stopwatch = Stopwatch::new();
    while !arguments.is_done(battle, stopwatch.ticks()) {
        stopwatch.step(battle)?;
        if !bar.is_hidden() {
            bar.set_position(arguments.ticks.map_or(battle.deaths(), |_| stopwatch.ticks()));
            bar.set_message(format!(
                "tick {}, {} alive",
                count(stopwatch.ticks()),
                count(battle.alive())
            ));
        }
    }
    Ok(stopwatch)
}
