//! `throng run`.

use std::path::Path;

use throng_battle::{Battle, Event, Simd};
use throng_state::Snapshot;

use crate::arguments::{BattleArguments, RunArguments, SimdChoice};
use crate::failure::Failure;
use crate::stopwatch::Stopwatch;
use crate::summary::Summary;
use crate::terminal::{count, note, progress_bar, report};
use crate::{SetUp, dump, launch, outputs, statistics};

/// Only so many refused orders are reported, as a controller may repeat one every second.
const MAX_REFUSALS: u32 = 20;

pub fn run(arguments: &RunArguments, set_up: SetUp<'_>) -> Result<(), Failure> {
    let simd = match arguments.simd {
        SimdChoice::Auto => Simd::detect(),
        SimdChoice::Off => Simd::OFF,
    };
    launch::pool(arguments.threads)?.install(|| {
        let mut battle = prepare(arguments, simd, set_up)?;
        let stopwatch = fight(&mut battle, &arguments.battle)?;
        if let Some(path) = &arguments.save {
            let saved = Snapshot::of(battle.runner().world())?.save(path);
            saved.map_err(|error| Failure::Snapshot(path.clone(), error))?;
        }
        if let Some(path) = &arguments.dump {
            dump::write(path, &battle)?;
        }
        if let Some(path) = &arguments.stats {
            statistics::write(path, &battle)?;
        }
        let (hash, threads) = (battle.runner_mut().hash()?, rayon::current_num_threads());
        let summary = Summary { battle: &battle, stopwatch: &stopwatch, hash, threads, simd };
        report(&summary.to_string(), arguments.battle.json.then(|| summary.json()))
    })
}

/// Starts or resumes the battle, and checks that its outputs can be written.
fn prepare(arguments: &RunArguments, simd: Simd, set_up: SetUp<'_>) -> Result<Battle, Failure> {
    let (named, scenario) = (arguments.battle.scenario.as_path(), arguments.battle.written()?);
    let battle =
        arguments.battle.begin(scenario.as_ref(), arguments.load.as_deref(), simd, set_up)?;
    let mut taken: Vec<&Path> = scenario.iter().flat_map(|it| it.files().chain([named])).collect();
    // A save may replace the one that it began from.
    if let Some(path) = &arguments.save {
        outputs::check(path, &taken)?;
    }
    taken.extend(
        [Some(named), arguments.load.as_deref(), arguments.save.as_deref()].into_iter().flatten(),
    );
    for path in [&arguments.dump, &arguments.stats].into_iter().flatten() {
        outputs::check(path, &taken)?;
        taken.push(path);
    }
    Ok(battle)
}

fn fight(battle: &mut Battle, arguments: &BattleArguments) -> Result<Stopwatch, Failure> {
    // With no set number of ticks, the bar counts the fallen.
    let bar = progress_bar(arguments.ticks.unwrap_or(battle.spawned()));
    let (mut stopwatch, mut refusals) = (Stopwatch::new(), 0);
    while !arguments.is_done(battle, stopwatch.ticks()) {
        stopwatch.step(battle)?;
        for event in battle.events().all() {
            if let Event::Refused { player, reason, .. } = event
                && refusals < MAX_REFUSALS
            {
                let tick = battle.runner().tick() - 1;
                bar.suspend(|| {
                    note(&format!(
                        "tick {tick}: an order of player {} was refused: {reason}",
                        player.0
                    ))
                });
                refusals += 1;
            }
        }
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
