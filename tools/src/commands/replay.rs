//! `throng replay`.

use serde_json::{Value, json};
use throng_frontend::{
    BattlePlayback, Failure, Interrupt, SetUp, Stopwatch, count, launch, note, report,
};
use throng_sim::replay::{Ending, ReplayError};

use crate::arguments::ReplayArguments;
use crate::reports::{Progress, joined};

pub fn run(arguments: &ReplayArguments, set_up: &SetUp) -> Result<(), Failure> {
    let headless = &arguments.headless;
    launch::pool(headless.threads)?.install(|| {
        let mut playback = BattlePlayback::open(&arguments.file, headless.simd(), set_up)?;
        headless.check_outputs(&[&arguments.file], &[], &[])?;
        playback.notes().iter().for_each(|text| note(text));

        let mut stopwatch = Stopwatch::default();
        // If a hash differs, the state is still reported and written, so that the user can examine it.
        let (difference, played) = match play(&mut playback, arguments, &mut stopwatch) {
            played @ (Ok(()) | Err(Failure::Interrupted { .. })) => (None, played),
            Err(failure @ Failure::Replay(_, ReplayError::Differs { tick, .. })) => {
                (Some(tick), Err(failure))
            }
            Err(failure) => return Err(failure),
        };
        let verdict = match (difference, playback.checks_hashes()) {
            (Some(_), _) => "A hash differs from the replay's.",
            (None, true) => "Every hash that was played matches the replay's.",
            (None, false) => "No hash was checked: the replay is from other rules.",
        };
        let mut extra = describe(&playback);
        extra["hashes_checked"] = json!(playback.checks_hashes());
        extra["first_difference"] = json!(difference);

        let written = headless.write_outputs(playback.battle());
        let reported = headless.summary(playback.battle_mut(), &stopwatch).and_then(|summary| {
            let json = arguments.json.then(|| joined(summary.json(), extra));
            report(&format!("{verdict}\n{summary}"), json)
        });
        Failure::all([played.and_then(|()| playback.check_intact()), written, reported])
    })
}

fn play(
    playback: &mut BattlePlayback,
    arguments: &ReplayArguments,
    stopwatch: &mut Stopwatch,
) -> Result<(), Failure> {
    let from = playback.start_tick("--from", arguments.from)?;
    let interrupt = Interrupt::listen();
    let left = playback.replay().last_tick() - playback.seek(from)?;
    let ticks = arguments.ticks.map_or(left, |ticks| ticks.min(left));
    let mut progress = Progress::new(playback.battle(), Some(ticks));
    while stopwatch.ticks() < ticks {
        interrupt.check(playback.battle().runner().tick())?;
        if !playback.step(|battle| Ok(stopwatch.step(battle)?))? {
            break;
        }
        progress.show(playback.battle(), stopwatch.ticks());
    }
    drop(progress);
    if arguments.ticks > Some(stopwatch.ticks()) {
        note(&format!("the replay had only {} more ticks", count(stopwatch.ticks())));
    }
    Ok(())
}

/// The JSON keys that `replay` and `check` share.
pub fn describe(playback: &BattlePlayback) -> Value {
    let replay = playback.replay();
    let damage = if let Ending::Damaged(it) = replay.ending() { Some(it.offset()) } else { None };
    json!({
        "first_tick": replay.first_tick(),
        "last_tick": replay.last_tick(),
        "gaps": replay.gaps().map(|gap| json!([gap.start, gap.end])).collect::<Value>(),
        "snapshots": replay.snapshot_ticks().collect::<Value>(),
        "recorded_rules_version": replay.rules_version(),
        "cut_short": replay.ending() == Ending::CutShort,
        "damaged_at": damage,
    })
}
