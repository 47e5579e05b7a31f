//! `--contacts gpu`: what refuses it, and the battle that it gives.

use crate::balls::NO_VULKAN;
use crate::program::Folder;
use crate::{SMALL, refusal};

#[test]
fn what_needs_the_same_bits_refuses_the_gpu_and_leaves_no_file() {
    let folder = Folder::new();
    folder.run(0, &format!("run {SMALL} --ticks 1 --record old.replay"));
    for (command, what) in [
        (format!("host {SMALL} --port 0 --players 1 --ticks 1 --key k"), "a network match"),
        // It is no address, so nothing is called even if the refusal fails.
        ("join no-port --key k".to_owned(), "a network match"),
        (format!("run {SMALL} --record new.replay"), "a replay"),
        (format!("view {SMALL} --record new.replay"), "a replay"),
        ("view old.replay".to_owned(), "a replay"),
        (format!("verify {SMALL}"), "`verify`"),
    ] {
        let errors = refusal(&folder, NO_VULKAN, &format!("{command} --contacts gpu"));
        let cause = format!("{what} cannot have contacts solved on the GPU: each GPU rounds");
        assert!(errors.contains(&cause), "{command}: {errors}");
    }
    assert!(!folder.path("new.replay").exists());
}

#[test]
#[cfg(any(not(feature = "gpu"), target_os = "linux"))]
fn with_no_adapter_or_no_solver_it_says_what_is_missing() {
    let advice = if cfg!(feature = "gpu") { "mesa-vulkan-drivers" } else { "its feature `gpu`" };
    for command in ["run", "view --screenshot a.png"] {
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

    /// The position and health of each unit of a `clash`.
    fn clash(solver: &str, ticks: u32) -> Vec<[f64; 3]> {
        let (folder, flags) = (Folder::new(), "--units 2000 --dump a.csv --json");
        let json = folder.json(&format!("run clash --ticks {ticks} --contacts {solver} {flags}"));
        assert!(json["contacts"]["solver"] == solver && json["contacts"]["failure"].is_null());
        let unit = |line: &str| {
            let fields: Vec<&str> = line.split(',').collect();
            [3, 4, 7].map(|column| fields[column].parse().unwrap())
        };
        std::fs::read_to_string(folder.path("a.csv")).unwrap().lines().skip(1).map(unit).collect()
    }

    #[test]
    #[ignore = "needs a GPU adapter"]
    fn a_clash_stays_orderly_and_close_to_that_of_the_cpu() {
        let [cpu, gpu] = ["cpu", "gpu"].map(|solver| clash(solver, 200));
        let others_within = |units: &[[f64; 3]], distance: f64| {
            let is_near = |a: &[f64; 3], b: &[f64; 3]| {
                (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) < distance * distance
            };
            units.iter().filter(|a| units.iter().filter(|b| is_near(a, b)).count() > 1).count()
        };
        // Two radii are 0.8 m. A unit is crushed if a quarter of that is lost.
        let [crushed, touching] = [0.6, 0.8].map(|distance| others_within(&gpu, distance));
        assert!(100 * crushed <= gpu.len() && touching > 100, "{crushed} of {touching}");
        let [expected, wounds] =
            [&cpu, &gpu].map(|units| 2000.0 * 500.0 - units.iter().map(|it| it[2]).sum::<f64>());
        assert!((0.95..1.05).contains(&(wounds / expected)), "{wounds} against {expected}");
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
