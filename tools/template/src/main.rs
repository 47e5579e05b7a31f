//! The game: Throng's battle and commands, with rules of its own.

mod regenerate;

use std::process::ExitCode;

use throng_battle::Battle;
use throng_ecs::Processor;
use throng_sim::Stage;

/// Runs the command in the program's arguments.
pub fn main() -> ExitCode {
    throng::main_with_default("battle.toml", set_up)
}

/// Every battle comes here first, be it new, loaded, replayed or joined.
fn set_up(battle: &mut Battle) {
    let regenerate = Processor::new("regenerate", regenerate::run);
    let schedule = battle.runner_mut().schedule_mut();
    schedule.push(Stage::Damage, regenerate).expect("no other processor has that name");
}
