//! What a recorder writes, also when the disk is slow or full.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use throng_ecs::{Encode, Resource};
use throng_math::{Purpose, Random};
use throng_sim::replay::{Ending, Recorder, ReplayError};
use throng_sim::{Player, Snapshot, StateHash};

use crate::game::{RULES, game, orders, submit};
use crate::layout::states;
use crate::{open, play};

/// Bytes count as written once they are flushed.
#[derive(Clone, Default)]
struct Disk {
    flushed: Arc<Mutex<Vec<u8>>>,
    cached: Vec<u8>,
    /// The one write that would pass this many bytes stops there, and the next fails.
    hiccup: Option<usize>,
    /// What each piece of a snapshot takes.
    delay: Duration,
}

impl Disk {
    fn recorder(&self) -> Recorder {
        Recorder::new(self.clone(), RULES).unwrap()
    }

    fn file(&self) -> Vec<u8> {
        self.flushed.lock().unwrap().clone()
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes[0] == b'P' {
            std::thread::sleep(self.delay);
        }
        let length = self.flushed.lock().unwrap().len() + self.cached.len();
        let room = self.hiccup.map_or(bytes.len(), |at| bytes.len().min(at - length));
        if room == 0 {
            self.hiccup = None;
            return self.flush().and(Err(io::ErrorKind::StorageFull.into()));
        }
        self.cached.write(&bytes[..room])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.flushed.lock().unwrap().append(&mut self.cached);
        Ok(())
    }
}

type States = [(StateHash, Snapshot)];

fn add_ticks(recorder: &mut Recorder, states: &States, ticks: Range<u64>) {
    for tick in ticks {
        let orders = orders(tick);
        let orders = orders.iter().map(|(player, sealed)| (*player, &sealed[..]));
        recorder.tick(tick, orders, states[tick as usize + 1].0).unwrap();
    }
}

/// Gives the snapshot of `state` as that of `tick`.
fn add_snapshot(recorder: &mut Recorder, states: &States, tick: u64, state: u64) {
    let (hash, snapshot) = states[state as usize].clone();
    recorder.snapshot(tick, hash, snapshot).unwrap();
}

#[test]
fn a_game_recorded_by_ticks_and_by_stages_plays_as_a_plain_run_does() {
    let (disk, mut runner) = (Disk::default(), game());
    let mut recorder = disk.recorder();
    recorder.set_period(40);
    for tick in 0..100 {
        submit(&mut runner);
        if tick % 2 == 0 {
            recorder.step(&mut runner, &mut ()).unwrap();
        } else {
            recorder.before_tick(&mut runner).unwrap();
            let hash = (0..).find_map(|_| runner.step_stage(&mut ()).unwrap()).unwrap();
            recorder.after_tick(hash).unwrap();
        }
    }
    recorder.finish().unwrap();

    let file = disk.file();
    let replay = open(&file).unwrap();
    assert_eq!((replay.rules_version(), replay.ending()), (RULES, Ending::Whole));
    // The one at 40 is skipped if the first has not been started on by tick 80.
    assert!(replay.snapshot_ticks().filter(|&tick| tick != 40).eq([0, 80]));
    for tick in 0..100 {
        let read = replay.tick(tick).unwrap().orders();
        assert!(read.map(|(player, sealed)| (player, sealed.to_vec())).eq(orders(tick)));
    }
    assert!(play(&file).into_iter().eq(1..=100));
}

#[test]
fn a_tick_is_flushed_at_once_and_an_idle_one_takes_18_bytes() {
    let (disk, states) = (Disk::default(), states(5));
    let mut recorder = disk.recorder();
    add_ticks(&mut recorder, &states, 0..3);
    let before = disk.file().len();
    add_ticks(&mut recorder, &states, 3..5);
    assert_eq!(disk.file().len() - before, 2 * 18);

    add_snapshot(&mut recorder, &states, 0, 0);
    drop(recorder);
    assert_eq!(open(&disk.file()).unwrap().ending(), Ending::CutShort);
    assert_eq!(play(&disk.file()), [1, 2, 3, 4, 5]);
}

#[test]
fn a_snapshot_is_wanted_at_first_once_in_a_period_and_after_a_gap() {
    let (states, mut recorder) = (states(30), Disk::default().recorder());
    assert!(recorder.wants_snapshot(5));
    add_snapshot(&mut recorder, &states, 5, 5);
    add_ticks(&mut recorder, &states, 5..10);
    assert_eq!([0, 5, 904, 905].map(|it| recorder.wants_snapshot(it)), [false, false, false, true]);
    add_ticks(&mut recorder, &states, 20..21);
    assert!(recorder.wants_snapshot(21));
}

#[test]
fn a_game_that_loads_a_later_save_leaves_a_gap_and_an_earlier_one_is_refused() {
    let (disk, states, mut runner) = (Disk::default(), states(20), game());
    let mut recorder = disk.recorder();
    for start in [3, 10] {
        runner.restore(&states[start].1).unwrap();
        for _ in 0..2 {
            submit(&mut runner);
            recorder.step(&mut runner, &mut ()).unwrap();
        }
    }
    runner.restore(&states[11].1).unwrap();
    assert!(matches!(recorder.step(&mut runner, &mut ()), Err(ReplayError::OutOfOrder(11))));
    recorder.finish().unwrap();
    assert_eq!(play(&disk.file()), [4, 5, 11, 12]);
}

#[test]
fn wrong_snapshots_and_ticks_that_none_leads_to_are_left_out() {
    let (disk, states) = (Disk::default(), states(40));
    let mut recorder = disk.recorder();
    // Wrong then put right; wrong; right then wrong; in a gap; late in a stretch; after the end.
    for (tick, state) in [(0, 1), (0, 0), (3, 4), (5, 5), (5, 6), (9, 9), (22, 22), (39, 39)] {
        add_snapshot(&mut recorder, &states, tick, state);
    }
    for ticks in [0..7, 12..15, 20..24] {
        add_ticks(&mut recorder, &states, ticks);
    }
    recorder.finish().unwrap();

    let file = disk.file();
    let mut replay = open(&file).unwrap();
    assert!(replay.snapshot_ticks().eq([0, 5, 22]) && replay.gaps().eq(std::iter::once(7..22)));
    assert_eq!(replay.stranded_ticks(), 5);
    for (asked, tick) in [(4, 0), (5, 5), (21, 5), (99, 22)] {
        let read = replay.snapshot(asked).unwrap();
        assert!(read.tick == tick && read.snapshot.diff(&states[tick as usize].1).is_empty());
    }
    assert_eq!(play(&file), [1, 2, 3, 4, 5, 6, 7, 23, 24]);
}

#[test]
fn a_slow_disk_never_loses_the_snapshot_that_starts_a_stretch() {
    let (disk, states) = (Disk { delay: Duration::from_millis(2), ..Disk::default() }, states(99));
    let (mut recorder, mut expected) = (disk.recorder(), Vec::new());
    for start in (0..90).step_by(10) {
        // The snapshots come early, late, or with the one that matters last.
        let (mut snapshots, case): (Vec<u64>, _) = ((start..start + 6).collect(), start / 10 % 3);
        if case > 0 {
            add_ticks(&mut recorder, &states, start..start + 6);
            snapshots.rotate_left(case as usize - 1);
        }
        snapshots.into_iter().for_each(|tick| add_snapshot(&mut recorder, &states, tick, tick));
        if case == 0 {
            add_ticks(&mut recorder, &states, start..start + 6);
        }
        expected.extend(start + 1..=start + 6);
    }
    recorder.finish().unwrap();
    assert_eq!(play(&disk.file()), expected);
}

#[test]
fn a_snapshot_of_many_pieces_comes_back_whole_from_between_the_ticks() {
    #[derive(Encode, Resource)]
    #[channel(content)]
    struct Noise(Vec<u32>);

    let (disk, mut runner) = (Disk { delay: Duration::from_millis(1), ..Disk::default() }, game());
    let mut random = Random::new(1, 0, 0, Purpose::new("noise"));
    runner.world_mut().insert_resource(Noise((0..99_000).map(|_| random.below(!0)).collect()));
    let (start, mut recorder) = (Snapshot::of(runner.world()).unwrap(), disk.recorder());
    for _ in 0..2000 {
        recorder.step(&mut runner, &mut ()).unwrap();
    }
    recorder.finish().unwrap();
    assert!(open(&disk.file()).unwrap().snapshot(0).unwrap().snapshot.diff(&start).is_empty());
}

#[test]
fn a_failed_write_is_reported_and_leaves_the_file_cut_and_not_damaged() {
    let record = |disk: &Disk| {
        let (mut runner, mut recorder) = (game(), Recorder::new(disk.clone(), RULES)?);
        for _ in 0..6 {
            submit(&mut runner);
            _ = recorder.step(&mut runner, &mut ());
        }
        recorder.finish()
    };
    let whole = Disk::default();
    record(&whole).unwrap();
    for at in 0..whole.file().len() {
        let disk = Disk { hiccup: Some(at), ..Disk::default() };
        let error = record(&disk).unwrap_err();
        assert!(matches!(error, ReplayError::Io(it) if it.kind() == io::ErrorKind::StorageFull));
        assert_eq!(disk.file().len(), at);
    }
}

#[test]
fn too_many_orders_are_refused_and_the_recording_can_go_on() {
    let (disk, states) = (Disk::default(), states(2));
    let mut recorder = disk.recorder();
    add_snapshot(&mut recorder, &states, 0, 0);
    let refused = recorder.tick(0, [(Player(0), &vec![0; 1 << 24][..])], states[1].0);
    assert!(matches!(refused, Err(ReplayError::TooLarge)));
    add_ticks(&mut recorder, &states, 0..2);
    recorder.finish().unwrap();
    assert_eq!(play(&disk.file()), [1, 2]);
}
