//! Recording, reading and playing, against a game that is simply played.

mod game;
mod layout;
mod playing;
mod reading;
mod recording;

use std::io::Cursor;

use throng_sim::replay::{Playback, Replay, ReplayError};

fn open(file: &[u8]) -> Result<Replay<Cursor<&[u8]>>, ReplayError> {
    Replay::open(Cursor::new(file))
}

/// Plays a whole file, checks each state against a plain run, and gives their ticks.
fn play(file: &[u8]) -> Vec<u64> {
    let mut playback = Playback::new(open(file).unwrap(), game::RULES);
    let (states, mut ticks) = (layout::states(playback.replay().last_tick()), Vec::new());
    let mut runner = game::game();
    while playback.step(&mut runner, &mut ()).unwrap() {
        assert_eq!(runner.hash().unwrap(), states[runner.tick() as usize].0);
        ticks.push(runner.tick());
    }
    assert_eq!(runner.tick(), playback.replay().last_tick());
    ticks
}
