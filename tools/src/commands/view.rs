//! `throng view`, and `throng` with no command.

use crate::SharedSetUp;
use crate::arguments::{BattleArguments, RunArguments, ViewArguments};
use crate::failure::Failure;
#[cfg(feature = "viewer")]
use crate::{contacts::Exact, viewer};

pub fn run_default(scenario: &str, set_up: &SharedSetUp) -> Result<(), Failure> {
    let battle = BattleArguments { scenario: scenario.into(), ..BattleArguments::default() };
    #[cfg(feature = "viewer")]
    if viewer::desktop::has_display() {
        /// Behind the player's army in the engine's default battle, near enough to make the units out.
        const OPENING: [f32; 5] = [112.0, 104.0, 125.0, -55.0, 30.0];

        let mut arguments = ViewArguments { battle: battle.clone(), ..ViewArguments::default() };
        arguments.picture.camera = (scenario == crate::DEFAULT).then_some(OPENING);
        match run(&arguments, set_up) {
            Err(failure @ (Failure::Window(_) | Failure::Gl(_))) => {
                crate::terminal::note(&failure.to_string());
            }
            result => return result,
        }
    }
    super::run::run(&RunArguments { battle, ..RunArguments::default() }, &**set_up)
}

#[cfg(not(feature = "viewer"))]
pub fn run(_: &ViewArguments, _: &SharedSetUp) -> Result<(), Failure> {
    Err(Failure::NoViewer)
}

#[cfg(feature = "viewer")]
pub fn run(arguments: &ViewArguments, set_up: &SharedSetUp) -> Result<(), Failure> {
    if arguments.record.is_some() || arguments.replay().is_some() {
        Exact::Replay.check_flag(arguments.battle.contacts)?;
    }
    match arguments.replay() {
        Some(path) => show(arguments, || arguments.start_replay(path, set_up)),
        None => show(arguments, || arguments.start(set_up)),
    }
}

#[cfg(feature = "viewer")]
fn show<D: viewer::Solo + Send>(
    arguments: &ViewArguments,
    start: impl FnOnce() -> Result<viewer::Simulation<D>, Failure> + Send,
) -> Result<(), Failure> {
    match &arguments.screenshot {
        Some(path) => viewer::screenshot::run(arguments, path, start),
        None => viewer::desktop::run(arguments, start),
    }
}
