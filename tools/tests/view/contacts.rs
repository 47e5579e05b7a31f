//! `--contacts gpu`: that it changes no hash, and what happens with no GPU.

use crate::balls::NO_VULKAN;
use crate::program::Folder;
use crate::{SMALL, refusal};

#[test]
#[cfg(any(not(feature = "gpu"), target_os = "linux"))]
fn with_no_adapter_or_no_solver_it_says_what_is_missing() {
    let advice = if cfg!(feature = "gpu") { "mesa-vulkan-drivers" } else { "its feature `gpu`" };
    for command in ["run", "view --screenshot a.png", "verify"] {
        let errors =
            refusal(&Folder::new(), NO_VULKAN, &format!("{command} {SMALL} --contacts gpu"));
        assert!(errors.contains(advice), "{command}: {errors}");
    }
}

#[test]
fn the_cpu_is_the_default_and_needs_no_adapter() {
    let [usual, asked] = ["", "--contacts cpu"].map(|flag| {
        let command = format!("run {SMALL} --ticks 5 --json {flag}");
        let (json, text) = Folder::new().run_with(NO_VULKAN, 0, &command);
        assert!(text.contains("contacts on the CPU\n"), "{text}");
        serde_json::from_str::<serde_json::Value>(&json).unwrap()
    });
    assert!(usual["hash"] == asked["hash"] && usual["contacts"]["solver"] == "cpu", "{usual}");
}

#[cfg(feature = "gpu")]
mod on_an_adapter {
    use super::*;

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn a_battle_has_the_hash_of_the_cpu_and_its_replay_plays_there() {
        for battle in ["clash --units 2000 --ticks 200", "combined-arms --units 1500 --ticks 150"] {
            let folder = Folder::new();
            let gpu = folder.json(&format!("run {battle} --contacts gpu --record a.replay --json"));
            assert!(gpu["contacts"]["solver"] == "gpu" && gpu["contacts"]["failure"].is_null());
            let cpu = folder.json("replay a.replay --json");
            assert!(cpu["contacts"]["solver"] == "cpu" && cpu["hash"] == gpu["hash"], "{battle}");
        }
    }

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn the_choice_is_in_no_hash_or_snapshot() {
        let folder = Folder::new();
        let [cpu, gpu] = ["cpu", "gpu"].map(|solver| {
            folder.run(0, &format!("run {SMALL} --ticks 0 --contacts {solver} --save {solver}"));
            std::fs::read(folder.path(solver)).unwrap()
        });
        assert!(cpu == gpu);
        for (flag, solver) in [("", "cpu"), ("--contacts gpu", "gpu")] {
            let json = folder.json(&format!("run ./gpu --ticks 2 --json {flag}"));
            assert_eq!(json["contacts"]["solver"], solver);
        }
    }

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn rules_that_ask_for_gauss_seidel_are_refused() {
        let folder = Folder::new();
        let scenario = "map = { size = [20, 20] }\ncontacts = { method = \"gauss-seidel\" }\n\
            armies = [{ unit = \"fox\", team = 0, count = 5, area = [5, 5, 15, 15] }]\n[units.fox]";
        folder.write("a.toml", scenario);
        assert!(
            refusal(&folder, &[], "run a.toml --contacts gpu").contains("Jacobi's method only")
        );
    }
}
