//! The pinned runs as a WebAssembly module, which `check.mjs` drives.
//!
//! Only numbers cross the boundary, so names and snapshots pass through a buffer in the module's memory.
#![expect(unsafe_code, reason = "exports; nothing else in the module has their names")]

use std::sync::{Mutex, MutexGuard};

use throng_battle::{RULES_VERSION, Scenario, Simd};
use throng_tests::{physics_pin, pin, script_pin};

/// The rules version whose pins apply.
#[unsafe(no_mangle)]
pub extern "C" fn rules_version() -> u32 {
    RULES_VERSION
}

/// Puts the name of the instructions that the runs use in the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn name_simd() {
    *buffer() = Simd::detect().name().into();
}

/// Puts the names of the built-in scenarios in the buffer, one on each line.
#[unsafe(no_mangle)]
pub extern "C" fn list_scenarios() {
    *buffer() = Scenario::built_in().collect::<Vec<_>>().join("\n").into_bytes();
}

/// Gives the hash of a scenario's run, and puts a snapshot from it in the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn play(scenario: usize) -> u64 {
    let (hash, snapshot) = pin::play(name(scenario), Simd::detect());
    *buffer() = snapshot;
    hash
}

/// Gives the hash of a scenario's run, played on from the snapshot in the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn play_on(scenario: usize) -> u64 {
    pin::play_on(name(scenario), &buffer(), Simd::detect())
}

/// The version of the physics pin that applies.
#[unsafe(no_mangle)]
pub extern "C" fn physics_version() -> u32 {
    physics_pin::VERSION
}

/// Gives the digest of the physics run, and puts a snapshot from it in the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn play_physics() -> u64 {
    let (digest, snapshot) = physics_pin::play();
    *buffer() = snapshot;
    digest
}

/// Gives the digest of the physics run, played on from the snapshot in the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn play_physics_on() -> u64 {
    physics_pin::play_on(&buffer())
}

/// The version of the script pin that applies.
#[unsafe(no_mangle)]
pub extern "C" fn script_version() -> u32 {
    script_pin::VERSION
}

/// Gives the digest of the script's run.
#[unsafe(no_mangle)]
pub extern "C" fn play_script() -> u64 {
    script_pin::play()
}

/// How many bytes the buffer has.
#[unsafe(no_mangle)]
pub extern "C" fn buffer_length() -> usize {
    buffer().len()
}

/// Makes the buffer this long, and gives its address, which holds until the next call.
#[unsafe(no_mangle)]
pub extern "C" fn resize_buffer(length: usize) -> *mut u8 {
    let mut buffer = buffer();
    buffer.resize(length, 0);
    buffer.as_mut_ptr()
}

fn buffer() -> MutexGuard<'static, Vec<u8>> {
    static BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());
    BUFFER.lock().expect("a panic ends the module")
}

fn name(scenario: usize) -> &'static str {
    Scenario::built_in().nth(scenario).expect("a place in the list of scenarios")
}
