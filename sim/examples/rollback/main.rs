//! Two peers play a 60 Hz game under GGRS, over a link that loses, delays and reorders packets.
//!
//! `cargo run -p throng-sim --example rollback` plays twenty seconds of it as fast as it can. It then checks each
//! peer's hashes and sounds against a run with no network. `peer.rs` is all that joins the runner to GGRS.

mod game;
mod link;
mod peer;

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::Duration;

use game::{Buttons, Combat, FIRE, LEFT, RATE, RIGHT, Score};
use link::Link;
use peer::{INPUT_DELAY, Peer};
use throng_math::{Purpose, Random};
use throng_sim::{EventStatus, Notice, Player, Runner, StateHash};

const SEED: u64 = 7;
const TICKS: u64 = 20 * RATE as u64;

/// Stands in for a gamepad. A player changes buttons every few ticks, which the other peer cannot predict.
fn gamepad(player: usize, tick: u64) -> u8 {
    let mut random = Random::new(SEED, tick / 7, player as u64, Purpose::new("gamepad"));
    random.bits() as u8 & (LEFT | RIGHT | FIRE)
}

/// Stands in for the sound system.
struct Speaker {
    notices: Receiver<Notice<Combat>>,
    /// Each sound that was started, by tick, and whether its event still stands.
    started: BTreeMap<(u64, Combat), bool>,
    cancelled: u32,
}

impl Speaker {
    fn new(runner: &mut Runner) -> Self {
        // A player fires and hits at most once in a tick, so the whole event is a good key.
        let notices = runner.subscribe(|event: &Combat| *event);
        Self { notices, started: BTreeMap::new(), cancelled: 0 }
    }

    fn play(&mut self) {
        for Notice { tick, status, event } in self.notices.try_iter() {
            let earlier = self.started.insert((tick, event), status != EventStatus::Cancelled);
            match status {
                EventStatus::New => {
                    assert_eq!(earlier, None, "{event:?} of tick {tick} came twice")
                }
                // A real game would fade the sound out, and fade it in again.
                EventStatus::Cancelled => self.cancelled += 1,
                EventStatus::Restored => {}
            }
        }
    }

    /// The events of the match that were not cancelled.
    fn standing(&self) -> Vec<(u64, Combat)> {
        let standing = self.started.iter().filter(|&(&(tick, _), &stands)| stands && tick < TICKS);
        standing.map(|(&sound, _)| sound).collect()
    }
}

/// The match on one machine, which knows all input in time.
fn straight_run() -> Result<(Vec<StateHash>, Speaker), Box<dyn Error>> {
    let mut runner = game::new()?;
    let mut speaker = Speaker::new(&mut runner);
    let mut hashes = Vec::new();
    for tick in 0..TICKS {
        let pressed_at = tick.checked_sub(INPUT_DELAY as u64);
        for player in 0..2 {
            let buttons = pressed_at.map_or(0, |tick| gamepad(player.into(), tick));
            runner.submit(tick, Player(player), &Buttons(buttons))?;
        }
        hashes.push(runner.step(&mut ())?);
    }
    speaker.play();
    println!("straight: the score is {:?}", runner.world().resource::<Score>().0);
    Ok((hashes, speaker))
}

fn main() -> Result<(), Box<dyn Error>> {
    let link = Link::new(SEED);
    let mut peers = Vec::new();
    for player in 0..2 {
        let mut runner = game::new()?;
        let speaker = Speaker::new(&mut runner);
        peers.push((Peer::new(player, runner, link.socket(player))?, speaker));
    }

    // A peer may have input for ticks that it has not run yet.
    let is_done = |peer: &Peer| {
        peer.runner.tick() >= TICKS && i64::from(peer.session.confirmed_frame()) >= TICKS as i64
    };
    while !peers.iter().all(|(peer, _)| is_done(peer)) {
        let mut has_advanced = false;
        for (peer, speaker) in &mut peers {
            let tick = peer.runner.tick();
            peer.frame(gamepad(peer.player, tick))?;
            speaker.play();
            has_advanced |= peer.runner.tick() > tick;
        }
        link.pass_frame();
        // A real game waits for its next frame here. This one waits only when GGRS must send a packet again.
        if !has_advanced {
            thread::sleep(Duration::from_millis(1));
        }
    }

    let (hashes, straight_speaker) = straight_run()?;
    for (peer, speaker) in &peers {
        let Peer { player, rollbacks, .. } = *peer;
        let (sounds, cancelled) = (speaker.started.len(), speaker.cancelled);
        println!("player {player}: {rollbacks} rollbacks, {sounds} sounds, {cancelled} cancelled");
        assert_eq!(peer.hashes[..hashes.len()], hashes);
        assert_eq!(speaker.standing(), straight_speaker.standing());
    }
    let has_mispredicted =
        |(peer, speaker): &(Peer, Speaker)| peer.rollbacks > 0 && speaker.cancelled > 0;
    assert!(peers.iter().any(has_mispredicted), "the link was too good to test anything");
    println!("{} packets were lost; all {TICKS} hashes agree", link.lost_packets());
    Ok(())
}

#[test]
fn both_peers_agree_with_a_straight_run() {
    main().unwrap();
}
