//! Fuzzes the snapshot reader, and all that can be done with what it accepts.
#![no_main]

#[path = "../../tests/sample/mod.rs"]
mod sample;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = throng_state::Snapshot::from_bytes(input);
    sample::try_body(input);
    // Random bytes seldom get far, so the input is also taken as edits to a good body.
    let mut body = sample::body();
    for &[low, high, byte] in input.as_chunks().0.iter().take(12) {
        let at = usize::from(u16::from_le_bytes([low, high])) % body.len();
        body[at] = byte;
    }
    let is_restored = sample::try_body(&body);
    assert!(is_restored || input.len() >= 3, "the good body is refused, so no edit is tested");
});
