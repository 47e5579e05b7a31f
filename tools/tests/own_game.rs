//! A game's own program, built on `throng::main`, and `verify` catching a fault in it.
//!
//! This test has no harness: given `PLANTED_FAULT` it is the game, and otherwise it runs itself so.

use std::process::{Command, ExitCode};

use throng_battle::{Battle, Health};
use throng_ecs::Processor;
use throng_sim::{Stage, Time};

/// Heals every unit by an amount that depends on a count of ticks, or on the threads.
fn set_up(battle: &mut Battle, fault: &str) {
    let (fault, mut own_count) = (fault.to_owned(), 0);
    let heal = Processor::new("heal", move |world, _| {
        let amount = match &*fault {
            "state outside the snapshot" => own_count,
            "threads" => (rayon::current_num_threads() / 7) as u64,
            _ => world.resource::<Time>().tick(),
        };
        own_count += 1;
        world.query::<&mut Health>().iter().for_each(|health| health.0 += amount as f32);
    });
    battle.runner_mut().schedule_mut().push(Stage::Damage, heal).unwrap();
}

fn main() -> ExitCode {
    if let Ok(fault) = std::env::var("PLANTED_FAULT") {
        return throng::main(move |battle| set_up(battle, &fault));
    }
    // A test runner may ask for a list of tests first.
    if std::env::args().any(|word| word == "--list") {
        return ExitCode::SUCCESS;
    }
    for (fault, status, message) in [
        ("none", 0, ""),
        ("state outside the snapshot", 1, "at tick 2, the run on 2 threads"),
        ("threads", 1, "at tick 1, the run on 7 threads"),
    ] {
        let mut game = Command::new(std::env::current_exe().unwrap());
        game.env("PLANTED_FAULT", fault)
            .args(["verify", "skirmish", "--units", "50", "--ticks", "9"]);
        let output = game.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(status) && errors.contains(message),
            "{fault}: {errors}"
        );
    }
    ExitCode::SUCCESS
}
