//! Files that are cut, damaged or impossible.

use throng_sim::replay::{Ending, ReplayError};

use crate::layout::{Record, file, sample, try_file};
use crate::{open, play};

/// The states that the sample's ticks lead to.
const REACHED: [u64; 9] = [1, 2, 3, 4, 5, 6, 10, 11, 12];

/// Where the record that has this byte starts, and what those before it lead to, if they have a
/// snapshot.
fn before(records: &[Record], byte: usize) -> (u64, Option<&'static [u64]>) {
    let count = (0..=records.len()).take_while(|&it| file(&records[..it]).len() <= byte).last();
    let whole = &records[..count.unwrap_or(0)];
    let of_kind = |kind| whole.iter().filter(|it| it.0 == kind).count();
    (file(whole).len() as u64, (of_kind(b'S') > 0).then(|| &REACHED[..of_kind(b'T')]))
}

#[test]
fn a_file_made_from_the_manual_is_read() {
    let file = file(&sample());
    let replay = open(&file).unwrap();
    assert_eq!((replay.first_tick(), replay.last_tick(), replay.ending()), (0, 12, Ending::Whole));
    assert!(replay.gaps().eq(std::iter::once(6..9)) && replay.snapshot_ticks().eq([0, 4, 9]));
    assert_eq!(play(&file), REACHED);
}

#[test]
fn a_cut_at_any_byte_plays_up_to_the_last_whole_tick() {
    let records = sample();
    let file = file(&records);
    for length in 0..file.len() {
        match (open(&file[..length]), before(&records, length).1) {
            (Ok(replay), Some(reached)) => {
                assert_eq!(replay.ending(), Ending::CutShort);
                assert_eq!(play(&file[..length]), reached, "{length}");
            }
            (Err(ReplayError::NotAReplay), None) if length < 8 => {}
            (Err(ReplayError::NoSnapshot), None) => {}
            other => panic!("{length}: {other:?}"),
        }
    }
}

#[test]
fn any_flipped_bit_is_damage_and_what_comes_before_it_plays() {
    let records = sample();
    let good = file(&records);
    for byte in 0..good.len() {
        let (start, reached) = before(&records, byte);
        for bit in 0..8 {
            let mut file = good.clone();
            file[byte] ^= 1 << bit;
            match (open(&file).map(|replay| replay.ending()), reached) {
                (Ok(Ending::Damaged(damage)), Some(reached)) => {
                    assert_eq!(damage.offset(), start);
                    assert!(bit != byte % 8 || play(&file) == reached, "{byte}");
                }
                (Err(ReplayError::NotAReplay), None) if byte < 8 => {}
                (Err(ReplayError::Newer(_)), None) if byte < 12 => {}
                (Err(ReplayError::Damaged(damage)), None) => {
                    assert_eq!(damage.offset(), if byte < 20 { 0 } else { start });
                }
                other => panic!("byte {byte}, bit {bit}: {other:?}"),
            }
        }
    }
}

#[test]
fn records_that_cannot_be_there_are_damage() {
    let mut records = sample();
    let whole = file(&records);
    records.pop();
    let (open_ended, last) = (file(&records), file(&records[..records.len() - 1]).len());
    let with = |kind, body: &[u8]| file(&[&records[..], &[(kind, body.to_vec())]].concat());
    for (file, cause) in [
        ([&whole[..], b"\n"].concat(), "after its end"),
        ([&open_ended[..], &open_ended[last..]].concat(), "checksum"),
        (with(b'J', &3_u64.to_le_bytes()), "do not rise"),
        (with(b'J', &[0xFF; 8]), "malformed"),
        (with(b'T', &[1; 14]), "malformed"),
        (with(b'?', &[]), "malformed"),
    ] {
        let Ending::Damaged(damage) = open(&file).unwrap().ending() else { panic!("{cause}") };
        assert!(damage.to_string().contains(cause), "{damage}");
        assert_eq!(play(&file), REACHED);
    }
}

#[test]
fn a_newer_format_says_so() {
    let mut file = file(&sample());
    file[8] = 2;
    let error = open(&file).unwrap_err().to_string();
    assert_eq!(error, "the replay has format version 2; this program reads up to 1");
}

#[test]
fn a_change_behind_right_checksums_is_refused_or_played() {
    let records = sample();
    assert!(try_file(&file(&records)));
    let mut outcomes = Vec::new();
    for (at, (_, body)) in records.iter().enumerate() {
        outcomes.push(try_file(&file(&[&records[..at], &records[at + 1..]].concat())));
        for (byte, mask) in (0..body.len().min(16)).flat_map(|byte| [(byte, 1), (byte, 0x3C)]) {
            let mut records = records.clone();
            records[at].1[byte] ^= mask;
            outcomes.push(try_file(&file(&records)));
        }
    }
    let accepted = outcomes.iter().filter(|&&is_accepted| is_accepted).count();
    assert!(accepted > 100 && outcomes.len() - accepted > 100, "{accepted} of {}", outcomes.len());
}
