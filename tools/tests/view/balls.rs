//! `throng balls` with no display.

use crate::program::Folder;
use crate::refusal;

/// Leaves Vulkan's loader, if there is one, with no driver. Older loaders know only the second name.
pub const NO_VULKAN: &[(&str, &str)] =
    &[("VK_DRIVER_FILES", "missing.json"), ("VK_ICD_FILENAMES", "missing.json")];

#[test]
#[cfg(not(feature = "gpu"))]
fn a_program_without_the_solver_says_how_to_get_it() {
    assert!(refusal(&Folder::new(), NO_VULKAN, "balls").contains("with its feature `gpu`"));
}

#[test]
#[cfg(all(feature = "gpu", target_os = "linux"))]
fn with_no_adapter_it_says_what_to_install() {
    let folder = Folder::new();
    let errors = refusal(&folder, NO_VULKAN, "balls --screenshot a.png");
    assert!(
        errors.contains("no GPU adapter") && errors.contains("mesa-vulkan-drivers"),
        "{errors}"
    );
    assert!(!folder.path("a.png").exists());
}

#[test]
#[cfg(feature = "gpu")]
fn bad_flags_are_refused_with_or_without_an_adapter() {
    for (flags, message) in [
        ("--count 0", "1..=4000000"),
        ("--count 4000001", "1..=4000000"),
        ("--groups newton", "jacobi, gauss-seidel"),
        ("--size 0x10", "from 1 to 8192"),
        ("--screenshot a.jpg", "must end in .png"),
        ("--screenshot missing/a.png", "missing/a.png: cannot be written"),
    ] {
        let (_, errors) = Folder::new().run_with(NO_VULKAN, 2, &format!("balls {flags}"));
        assert!(errors.contains(message), "{flags}: {errors}");
    }
}

#[test]
#[cfg(feature = "gpu")]
#[ignore = "needs a GPU adapter"]
fn the_balls_fall_into_a_heap_that_is_as_deep_as_their_size_demands() {
    use std::f64::consts::PI;

    // A ball's area or volume, and the shares of a heap that loose and tight balls fill.
    for (flags, size, shares) in [("--flat", PI / 4.0, 0.7..0.95), ("", PI / 6.0, 0.45..0.75)] {
        let json = Folder::new().json(&format!("balls {flags} --count 500 --tick 75 --json"));
        let number = |value: &serde_json::Value| value.as_f64().unwrap();
        let floor = number(&json["box"][0]) * number(&json["box"][1]);
        let share = 500.0 * size / (floor * 2.0 * number(&json["mean_height"]));
        assert!(shares.contains(&share), "{flags}: they fill {share}");
    }
}

#[test]
#[cfg(feature = "gpu")]
#[ignore = "needs a GPU adapter and EGL"]
fn a_screenshot_shows_the_balls_lower_as_they_fall() {
    for flags in ["", "--flat", "--groups jacobi", "--flat --groups gauss-seidel"] {
        let folder = Folder::new();
        let [before, after] = [0, 30].map(|tick| {
            let picture = "--size 160x120 --screenshot a.png";
            folder.run(0, &format!("balls {flags} --count 200 --tick {tick} {picture}"));
            let (_, pixels) = crate::read(&folder, "a.png");
            let is_red = |&at: &usize| pixels[at][0] / 2 > pixels[at][1].max(pixels[at][2]);
            let rows: Vec<usize> = (0..pixels.len()).filter(is_red).map(|at| at / 160).collect();
            assert!(rows.len() > 10, "{flags}: {} red pixels at tick {tick}", rows.len());
            rows.iter().sum::<usize>() / rows.len()
        });
        assert!(after > before + 10, "{flags}: from row {before} to {after}");
    }
}
