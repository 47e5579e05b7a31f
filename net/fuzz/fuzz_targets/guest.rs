//! Fuzzes a guest, through a host that can also say what is right, so that a match gets going.
#![no_main]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/lockstep/log_game.rs"]
mod log_game;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/lockstep/mock.rs"]
mod mock;
mod script;

use log_game::LogGame;
use mock::{Mock, datagram, to_guest, wire};
use script::Script;
use throng_net::{Address, Game, Session, Settings, State};

const OFFER: u8 = Script::MOVES;
const PIECE: u8 = Script::MOVES + 1;
const TURN: u8 = Script::MOVES + 2;
const HASH: u8 = Script::MOVES + 3;
const CLAIM: u8 = Script::MOVES + 4;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut script, [host, guest]) = (Script::new(input), script::pipes());
    let mut guest = Session::join(LogGame::new(), guest, Settings::new("guest").without_threads());
    let history = u64::from(script.byte());
    let welcome = wire![to_guest::WELCOME, mock::secret(1), 0, 64_000_000, history, mock::fingerprint()];
    let mut host = Mock::new(host, Address(1), if history == 255 { Vec::new() } else { welcome });
    let (mut game, mut snapshot) = (LogGame::new(), Vec::new());

    while !script.is_over() && guest.ending().is_none() {
        script.update(&mut guest);
        script::check(&guest);
        host.poll();
        let (tick, hash) = (game.state.tick, game.hash().unwrap().to_bits());
        match script.byte() % (CLAIM + 1) {
            OFFER => {
                snapshot = game.state.pack().unwrap();
                host.say(wire![to_guest::OFFER, 1, tick, hash, 1, 1, "gold", 0]);
                host.say(wire![to_guest::PACKED, 1, snapshot.len() as u64, 0]);
            }
            PIECE => host.send_on_link(datagram::PIECE, wire![1, 0, &snapshot[..]]),
            TURN => {
                for tick in tick..=tick + u64::from(script.byte() % 8) {
                    host.say(wire![to_guest::TURN, tick, u64::from(script.byte() % 4), 0]);
                    let hash = game.step(&[]).unwrap().hash().to_bits();
                    if script.byte() == 255 {
                        break;
                    }
                    host.say(wire![to_guest::HASH, tick, hash]);
                }
            }
            HASH => host.say(wire![to_guest::HASH, tick.wrapping_sub(1), hash]),
            CLAIM => {
                host.say(wire![to_guest::CLAIM, 1, 0, u64::from(script.byte() % 2)]);
                host.say(mock::lobby(2));
            }
            choice => script.act(choice, &mut host, &mut guest),
        }
    }
});
