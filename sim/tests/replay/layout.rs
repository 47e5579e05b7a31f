//! Replays made from `docs/replays.md` alone, with right checksums round any records.

use std::io::Cursor;

use throng_sim::replay::{Ending, Playback, Replay};
use throng_sim::{Snapshot, StateHash};
use twox_hash::XxHash3_64;

use crate::game::{RULES, game, orders, submit};

/// A kind and a body.
pub type Record = (u8, Vec<u8>);

/// The hash and the snapshot of each state up to `last`, from a game that nothing records.
pub fn states(last: u64) -> Vec<(StateHash, Snapshot)> {
    let mut runner = game();
    let state = |_| {
        let state = (runner.hash().unwrap(), Snapshot::of(runner.world()).unwrap());
        submit(&mut runner);
        runner.step(&mut ()).unwrap();
        state
    };
    (0..=last).map(state).collect()
}

/// Ticks 0 to 5 and 9 to 11, with snapshots at 0, 4 and 9.
pub fn sample() -> Vec<Record> {
    let (states, mut records) = (states(12), Vec::new());
    let hash = |tick: u64| states[tick as usize].0.to_bits().to_le_bytes();
    for tick in (0..6).chain(9..12_u64) {
        if [0, 4, 9].contains(&tick) {
            let bytes = states[tick as usize].1.to_bytes().unwrap();
            records.extend(bytes.chunks(100).map(|piece| (b'P', piece.to_vec())));
            records.push((b'S', [tick.to_le_bytes(), hash(tick)].concat()));
        }
        if [0, 9].contains(&tick) {
            records.push((b'J', tick.to_le_bytes().into()));
        }
        let mut body = hash(tick + 1).to_vec();
        for (player, sealed) in orders(tick) {
            body.extend([&[player.0], &(sealed.len() as u32).to_le_bytes()[..], &sealed].concat());
        }
        records.push((b'T', body));
    }
    records.push((b'E', Vec::new()));
    records
}

pub fn file(records: &[Record]) -> Vec<u8> {
    let add_checksum = |file: &mut Vec<u8>, start: usize, length: usize| {
        let checksum = XxHash3_64::oneshot_with_seed(start as u64, &file[start..]);
        file.extend(&checksum.to_le_bytes()[..length]);
    };
    let mut file = [&b"\x89REPLAY\n"[..], &1_u32.to_le_bytes(), &RULES.to_le_bytes()].concat();
    add_checksum(&mut file, 0, 4);
    for (kind, body) in records {
        let start = file.len();
        file.push(*kind);
        file.extend(&body.len().to_le_bytes()[..3]);
        add_checksum(&mut file, start, 2);
        file.extend(body);
        add_checksum(&mut file, start, 4);
    }
    file
}

/// Any file must be refused, or else be played to an error or to where the reader says it leads.
///
/// Returns whether the file was read to its end mark and played to its last tick, under either rules. So a test can
/// show that its inputs get past the checksums.
pub fn try_file(file: &[u8]) -> bool {
    let mut is_accepted = false;
    for rules in [RULES, RULES + 1] {
        let Ok(replay) = Replay::open(Cursor::new(file)) else { return false };
        let is_whole = replay.ending() == Ending::Whole;
        let (first, last) = (replay.first_tick(), replay.last_tick());
        let snapshots: Vec<u64> = replay.snapshot_ticks().collect();
        assert!(snapshots[0] == first && snapshots.iter().all(|&tick| tick <= last));
        assert!(replay.gaps().all(|gap| !gap.is_empty() && snapshots.contains(&gap.end)));

        let (mut runner, mut playback) = (game(), Playback::new(replay, rules));
        let end = std::iter::repeat_with(|| playback.step(&mut runner, &mut ()))
            .find(|step| !matches!(step, Ok(true)));
        assert!(matches!(end, Some(Err(_))) || runner.tick() == last);
        is_accepted |= is_whole && matches!(end, Some(Ok(false)));
        for goal in [u64::MAX, first + 1, first.midpoint(last), 0] {
            if let Ok(reached) = playback.seek(&mut runner, goal, &mut ()) {
                assert!(reached == runner.tick() && reached >= goal.min(last));
            }
        }
    }
    is_accepted
}
