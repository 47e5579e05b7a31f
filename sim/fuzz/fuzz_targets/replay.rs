//! Fuzzes the replay reader, and the playing of what it accepts.
#![no_main]

#[path = "../../tests/replay/game.rs"]
mod game;
#[path = "../../tests/replay/layout.rs"]
mod layout;

use std::sync::LazyLock;

use layout::{Record, file, try_file};

static SAMPLE: LazyLock<Vec<Record>> = LazyLock::new(layout::sample);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    try_file(input);
    try_file(&[&file(&[]), input].concat());
    // Random bytes seldom pass a checksum, so the input is also taken as edits to good records.
    let mut records = SAMPLE.clone();
    for &[edit, record, place, byte] in input.as_chunks().0.iter().take(12) {
        let [at, other] = [record, place].map(|it| usize::from(it) % records.len());
        let (body, place) = (&mut records[at].1, usize::from(place));
        match edit % 8 {
            0 => records[at].0 = byte,
            1 => body.resize(place, byte),
            2 => records.swap(at, other),
            3 => records.insert(other, records[at].clone()),
            4 => drop(records.remove(at)),
            _ => body.get_mut(place).into_iter().for_each(|it| *it = byte),
        }
    }
    let is_accepted = try_file(&file(&records));
    assert!(is_accepted || input.len() >= 4, "the good records are refused, so no edit is tested");
});
