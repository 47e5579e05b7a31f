//! One hash on every machine. CI also runs this on aarch64, and `wasm/` does the same on wasm32.

use throng_battle::{RULES_VERSION, Simd};
use throng_tests::pinned_hash;

#[test]
fn the_built_in_scenarios_give_the_pinned_hash_with_every_instruction_set() {
    let path = format!("{}/pins/rules-{RULES_VERSION}.txt", env!("CARGO_MANIFEST_DIR"));
    let pin = std::fs::read_to_string(&path).unwrap_or_default();
    for simd in Simd::available() {
        let advice = "if the rules were meant to change, raise RULES_VERSION and add a pin";
        assert_eq!(
            format!("{:016x}", pinned_hash(simd)),
            pin.trim(),
            "{}, {path}: {advice}",
            simd.name()
        );
    }
}
