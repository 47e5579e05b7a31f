//! `throng` with no command.

use throng_frontend::{BattleArguments, Failure, SetUp, ViewArguments, note};

use super::windows;
use crate::arguments::RunArguments;

/// A camera behind the player's army in the engine's default battle, near enough to see single units.
const OPENING_CAMERA: [f32; 5] = [112.0, 104.0, 125.0, -55.0, 30.0];

pub fn run(scenario: &str, set_up: &SetUp) -> Result<(), Failure> {
    let battle = BattleArguments { scenario: scenario.into(), ..BattleArguments::default() };
    if windows::has_display() {
        let mut arguments = ViewArguments { battle: battle.clone(), ..ViewArguments::default() };
        arguments.picture.camera = (scenario == crate::DEFAULT).then_some(OPENING_CAMERA);
        match windows::view(&arguments, set_up) {
            Err(Failure::Window(cause)) => note(&cause),
            result => return result,
        }
    }
    super::run::run(&RunArguments { battle, ..RunArguments::default() }, set_up)
}
