//! A game's own program, built on `throng::main`, and `verify` catching a fault in it.
//!
//! This test has no harness: given `PLANTED_FAULT` it is the game, and otherwise it runs itself so.
//! In the same way it is the tutorial's game.

mod tutorial;

use std::process::{Command, ExitCode};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value;
use throng_battle::{Battle, Health};
use throng_ecs::Processor;
use throng_sim::{Stage, TickHash, Time};

static FRAMES: AtomicU64 = AtomicU64::new(0);

/// Heals every unit by an amount that depends on the tick, or on what it must not.
fn set_up(battle: &mut Battle, fault: &str) {
    #[cfg(feature = "gpu")]
    if fault == "gpu" {
        battle.solve_contacts_on(&throng_battle::Gpu::new().unwrap()).unwrap();
    }
    let (fault, mut own_count) = (fault.to_owned(), 0);
    let heal = Processor::new("heal", move |world, _| {
        let tick = world.resource::<Time>().tick();
        let amount = match &*fault {
            "state outside the snapshot" => own_count,
            "threads" => (rayon::current_num_threads() / 7) as u64,
            "two threads" => u64::from(rayon::current_num_threads() == 2),
            "static" => FRAMES.load(Relaxed),
            "local data" if tick == 4 => world.resource::<TickHash>().get().to_bits() % 2,
            _ => tick,
        };
        own_count += 1;
        world.query::<&mut Health>().iter().for_each(|health| health.0 += amount as f32);
    });
    battle.runner_mut().schedule_mut().push(Stage::Damage, heal).unwrap();
    let draw = Processor::local("draw", |_, _| _ = FRAMES.fetch_add(1, Relaxed));
    battle.runner_mut().schedule_mut().push(Stage::Network, draw).unwrap();
}

fn main() -> ExitCode {
    if let Ok(fault) = std::env::var("PLANTED_FAULT") {
        return throng::main(move |battle| set_up(battle, &fault));
    }
    if std::env::var_os(tutorial::IS_GAME).is_some() {
        return tutorial::main();
    }
    // A test runner may ask for a list of tests first.
    if std::env::args().any(|word| word == "--list") {
        return ExitCode::SUCCESS;
    }
    if std::env::args().any(|word| word == "--ignored") {
        #[cfg(feature = "gpu")]
        a_set_up_that_uses_the_gpu_serves_every_command();
        return ExitCode::SUCCESS;
    }
    tutorial::check();
    let (status, json, _) = verify("none");
    assert!(status == Some(0) && json["ok"] == true && json["desync"].is_null(), "{json}");
    for (fault, tick) in [("state outside the snapshot", 1), ("threads", 0), ("static", 0)] {
        let (status, json, errors) = verify(fault);
        let (desync, first) = (&json["desync"], &json["desync"]["differences"][0]);
        assert!(status == Some(1) && json["first_difference"] == tick + 1, "{fault}: {json}");
        assert!(desync["tick"] == tick && desync["processor"] == "heal", "{fault}: {json}");
        assert!(first["fragment"] == "battle::Health" && first["field"] == "value", "{first}");
        let place = format!("in tick {tick}, stage Damage, the processor `heal`");
        assert!(errors.contains(&place) && errors.contains("battle::Health.value"), "{errors}");
    }

    let (status, json, errors) = verify("local data");
    assert!(status == Some(1) && json["desync"]["tick"] == 4, "{json}");
    assert!(errors.contains("`heal` panicked") && errors.contains("TickHash"), "{errors}");
    // No run of the sync test has two threads, so only the comparison of the runs finds this.
    let (status, json, errors) = verify("two threads");
    assert!(status == Some(1) && json["first_difference"] == 1 && json["desync"].is_null());
    assert!(errors.contains("at tick 1, the run on 2 threads"), "{errors}");
    ExitCode::SUCCESS
}

/// It needs a GPU adapter.
#[cfg(feature = "gpu")]
fn a_set_up_that_uses_the_gpu_serves_every_command() {
    let folder = tempfile::tempdir().unwrap();
    let run = |fault: &str, arguments: &str| {
        let mut game = Command::new(std::env::current_exe().unwrap());
        game.env("PLANTED_FAULT", fault).current_dir(&folder).args(arguments.split(' '));
        let output = game.args(["--ticks", "2", "--json"]).output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
    };
    assert_eq!(run("none", "run skirmish --units 50 --record old.replay").0, Some(0));
    let (status, text) = run("gpu", "run skirmish --units 50");
    assert!(status == Some(0) && text.contains("contacts on the GPU"), "{text}");
    for arguments in [
        "host skirmish --units 50 --headless --port 0 --players 1 --key k",
        "run skirmish --units 50 --record new.replay",
        "replay old.replay",
        "verify skirmish --units 50",
    ] {
        let (status, errors) = run("gpu", arguments);
        assert!(status == Some(0), "{arguments}: {errors}");
    }
}

/// The exit status, the JSON and the errors.
fn verify(fault: &str) -> (Option<i32>, Value, String) {
    let mut game = Command::new(std::env::current_exe().unwrap());
    game.env("PLANTED_FAULT", fault);
    game.args(["verify", "skirmish", "--units", "50", "--ticks", "9", "--json"]);
    let output = game.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    (output.status.code(), serde_json::from_slice(&output.stdout).expect(&errors), errors)
}
