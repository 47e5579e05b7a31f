//! Snapshots that are cut short, altered or impossible.

mod sample;

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sample::*;
use throng_ecs::Entity;
use throng_state::{Snapshot, SnapshotError};

fn refusal(body: &[u8]) -> String {
    Snapshot::from_bytes(&seal(body, 1, body.len())).unwrap_err().to_string()
}

#[test]
fn every_cut_and_every_flipped_bit_is_an_error() {
    let file = file();
    assert!(Snapshot::from_bytes(&seal(&body(), 1, body().len())).is_ok());
    assert!((0..file.len()).all(|end| Snapshot::from_bytes(&file[..end]).is_err()));
    assert!(Snapshot::from_bytes(&[&file[..], &[0]].concat()).is_err());
    for bit in 0..8 * file.len() {
        let mut flipped = file.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(Snapshot::from_bytes(&flipped).is_err());
    }
}

#[test]
fn a_repeated_id_a_huge_count_and_a_later_version_are_errors() {
    let with = |at: usize, bytes: &[u8]| {
        let mut body = body();
        body[at..][..bytes.len()].copy_from_slice(bytes);
        refusal(&body)
    };
    // The body starts with the rows in a chunk, the count of ids, and the list of free ones.
    assert!(with(16, &world().1[0].to_bits().to_le_bytes()).contains("the id 0v1 twice"));
    assert!(with(16, &Entity::NONE.to_bits().to_le_bytes()).contains("twice"));
    assert!(with(16, &[200]).contains("out of range"));
    assert!(with(0, &[255; 4]).contains("rows"));
    assert!(with(4, &[255; 4]).contains("counts 4294967295 ids"));
    assert!(with(8, &[255; 8]).contains("a count"));
    let open = |version, length| Snapshot::from_bytes(&seal(&body(), version, length)).unwrap_err();
    assert!(matches!(open(1, 1 << 30), SnapshotError::Damaged(_)));
    assert!(matches!(open(1, 3 << 30), SnapshotError::TooLarge));
    assert!(matches!(open(3, body().len()), SnapshotError::Newer(3)));
}

#[test]
fn an_altered_body_is_refused_or_gives_a_sound_world() {
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 20_000, ..ProptestConfig::default() };
    let edits = prop::collection::vec((any::<usize>(), prop_oneof![0..5_u8, any::<u8>()]), 1..4);
    let original = body();
    assert!(try_body(&original));
    let restored = Cell::new(0);
    let refused = Cell::new(0);
    proptest!(config, |(edits in edits)| {
        let mut body = original.clone();
        edits.into_iter().for_each(|(at, byte)| body[at % original.len()] = byte);
        if body != original {
            (if try_body(&body) { &restored } else { &refused }).update(|count| count + 1);
        }
    });
    assert!(
        restored.get() > 500 && refused.get() > 500,
        "{restored:?} restored, {refused:?} refused"
    );
}
