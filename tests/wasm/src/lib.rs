//! The pinned battle as a WebAssembly module, which `check.mjs` runs.

use throng_battle::{RULES_VERSION, Simd};

/// The rules version whose pin applies.
#[expect(unsafe_code, reason = "an export; nothing else in the module has this name")]
#[unsafe(no_mangle)]
pub extern "C" fn rules_version() -> u32 {
    RULES_VERSION
}

/// The hash to compare with the pin.
#[expect(unsafe_code, reason = "an export; nothing else in the module has this name")]
#[unsafe(no_mangle)]
pub extern "C" fn pinned_hash() -> u64 {
    throng_tests::pinned_hash(Simd::detect())
}
