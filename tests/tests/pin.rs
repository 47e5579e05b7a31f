//! The same hashes on every machine, from the start or from another's snapshot. CI also runs this on
//! aarch64 and on Windows, and `wasm/` does the same on wasm32.
//!
//! `PIN_SNAPSHOTS` names a folder, in which each platform has one of its own for its snapshots.
//! `PIN_SIMD` names an instruction set that must be among those tried.

use std::env::{self, consts::ARCH};
use std::fs;
use std::path::{Path, PathBuf};

use throng_battle::{RULES_VERSION, Scenario, Simd};
use throng_tests::{on_threads, physics_pin, pin, script_pin};

const PLATFORMS: [&str; 4] = ["x86_64", "aarch64", "wasm32", "windows"];
/// Windows has a name of its own, as it shares its architecture with Linux.
const PLATFORM: &str = if cfg!(windows) { "windows" } else { ARCH };
const PHYSICS_SNAPSHOT: &str = "physics.world";

#[test]
fn each_built_in_scenario_gives_its_pin_with_every_instruction_set() {
    let folder = env::var_os("PIN_SNAPSHOTS").map(|it| Path::new(&it).join(PLATFORM));
    for simd in instruction_sets() {
        assert_pinned(&format!("{PLATFORM} with SIMD {}", simd.name()), |name| {
            let (hash, snapshot) = pin::play(name, simd);
            if let Some(folder) = &folder {
                fs::create_dir_all(folder).unwrap();
                fs::write(snapshot_path(folder, name), snapshot).unwrap();
            }
            hash
        });
    }
}

#[test]
#[ignore = "needs PIN_SNAPSHOTS, which the other platforms have filled"]
fn the_snapshots_of_the_other_platforms_play_on_to_the_pins() {
    let folder = env::var_os("PIN_SNAPSHOTS").expect("PIN_SNAPSHOTS names the folder of snapshots");
    for writer in PLATFORMS.into_iter().filter(|&it| it != PLATFORM) {
        for simd in instruction_sets() {
            assert_pinned(
                &format!("{PLATFORM} with SIMD {}, from {writer}", simd.name()),
                |name| {
                    let path = snapshot_path(&Path::new(&folder).join(writer), name);
                    pin::play_on(name, &read(&path), simd)
                },
            );
        }
    }
}

#[test]
fn the_physics_scene_gives_its_pin() {
    let (digest, snapshot) = physics_pin::play();
    if let Some(folder) = env::var_os("PIN_SNAPSHOTS").map(|it| Path::new(&it).join(PLATFORM)) {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(PHYSICS_SNAPSHOT), &snapshot).unwrap();
    }
    assert_physics_pinned(PLATFORM, digest);
}

#[test]
#[ignore = "needs PIN_SNAPSHOTS, which the other platforms have filled"]
fn the_physics_snapshots_of_the_other_platforms_play_on_to_the_pin() {
    let folder = env::var_os("PIN_SNAPSHOTS").expect("PIN_SNAPSHOTS names the folder of snapshots");
    for writer in PLATFORMS.into_iter().filter(|&it| it != PLATFORM) {
        let snapshot = read(&Path::new(&folder).join(writer).join(PHYSICS_SNAPSHOT));
        assert_physics_pinned(
            &format!("{PLATFORM}, from {writer}"),
            physics_pin::play_on(&snapshot),
        );
    }
}

#[test]
fn the_script_gives_its_pin() {
    let path = format!("{}/pins/scripts-{}.txt", env!("CARGO_MANIFEST_DIR"), script_pin::VERSION);
    let digest = format!("{:016x}", script_pin::play());
    assert!(
        fs::read_to_string(&path).unwrap_or_default().trim_end() == digest,
        "{PLATFORM}: {digest} is not in {path}\n\
         If that was meant, raise script_pin::VERSION and RULES_VERSION, and add a file with it."
    );
}

fn read(path: &Path) -> Vec<u8> {
    fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn instruction_sets() -> Vec<Simd> {
    let available = Simd::available();
    if let Ok(wanted) = env::var("PIN_SIMD") {
        let names: Vec<_> = available.iter().map(|it| it.name()).collect();
        assert!(names.contains(&&*wanted), "PIN_SIMD asks for {wanted}, but there are {names:?}");
    }
    available
}

fn snapshot_path(folder: &Path, name: &str) -> PathBuf {
    folder.join(format!("{name}.battle"))
}

/// Fails unless the file of pins has exactly these hashes, a line for each built-in scenario.
fn assert_pinned(run: &str, hash: impl Fn(&str) -> u64 + Sync) {
    let path = format!("{}/pins/scenarios-{RULES_VERSION}.txt", env!("CARGO_MANIFEST_DIR"));
    let pins = fs::read_to_string(&path).unwrap_or_default();
    let line = |name| format!("{name} {:016x}", hash(name));
    let found: Vec<String> = on_threads(2, || Scenario::built_in().map(line).collect());
    let unpinned = found.iter().filter(|&it| !pins.lines().any(|pin| pin == it));
    let unpinned = Vec::from_iter(unpinned.filter_map(|line| line.split(' ').next()));
    assert!(
        pins.lines().eq(&found),
        "{run}: these differ from {path}: {unpinned:?}\n\
         If that was meant, see \"Renew a pin\" in CONTRIBUTING.md. The new lines are:\n{}\n",
        found.join("\n")
    );
    println!("{run}: {} pins", found.len());
}

fn assert_physics_pinned(run: &str, digest: u64) {
    let path = format!("{}/pins/physics-{}.txt", env!("CARGO_MANIFEST_DIR"), physics_pin::VERSION);
    assert!(
        fs::read_to_string(&path).unwrap_or_default().trim_end() == format!("{digest:016x}"),
        "{run}: {digest:016x} is not in {path}\n\
         If that was meant, raise physics_pin::VERSION and RULES_VERSION, and add a file with it."
    );
    println!("{run}: the physics pin");
}

/// A test in `sim/physics/src/solver/mod.rs` repeats a formula of this version's.
#[test]
fn parry_is_the_version_whose_use_of_a_logarithm_was_checked() {
    assert!(include_str!("../../Cargo.lock").contains("\"parry3d\"\nversion = \"0.31.1\""));
}
