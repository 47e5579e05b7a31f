//! `throng view`, and `throng` with no command.

use crate::arguments::{BattleArguments, PictureArguments, RunArguments, ViewArguments};
use crate::contacts::Exact;
use crate::failure::Failure;
use crate::terminal::note;
use crate::viewer::{self, SharedSetUp, Simulation, Solo};

/// Behind the player's army in the default battle, near enough to make the units out.
const OPENING: [f32; 5] = [112.0, 104.0, 125.0, -55.0, 30.0];

pub fn run(arguments: &ViewArguments, set_up: &SharedSetUp) -> Result<(), Failure> {
    if arguments.record.is_some() || arguments.replay().is_some() {
        Exact::Replay.check_flag(arguments.battle.contacts)?;
    }
    match arguments.replay() {
        Some(path) => show(arguments, || arguments.start_replay(path, set_up)),
        None => show(arguments, || arguments.start(set_up)),
    }
}

fn show<D: Solo + Send>(
    arguments: &ViewArguments,
    start: impl FnOnce() -> Result<Simulation<D>, Failure> + Send,
) -> Result<(), Failure> {
    match &arguments.screenshot {
        Some(path) => viewer::screenshot::run(arguments, path, start),
        None => viewer::desktop::run(arguments, start),
    }
}

pub fn run_default(set_up: &SharedSetUp) -> Result<(), Failure> {
    let battle = BattleArguments { scenario: viewer::DEFAULT.into(), ..BattleArguments::default() };
    if viewer::desktop::has_display() {
        let picture = PictureArguments { camera: Some(OPENING), ..PictureArguments::default() };
        match run(
            &ViewArguments { battle: battle.clone(), picture, ..ViewArguments::default() },
            set_up,
        ) {
            Err(failure @ (Failure::Window(_) | Failure::Gl(_))) => note(&failure.to_string()),
            result => return result,
        }
    }
    super::run::run(&RunArguments { battle, ..RunArguments::default() }, &**set_up)
}
