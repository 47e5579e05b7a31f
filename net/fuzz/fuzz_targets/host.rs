//! Fuzzes a host, through two guests that are already past the handshake.
#![no_main]

#[path = "../../tests/lockstep/log_game.rs"]
mod log_game;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/lockstep/mock.rs"]
mod mock;
mod script;

use std::time::Duration;

use log_game::LogGame;
use mock::{Mock, datagram, to_host, wire};
use script::Script;
use throng_net::{Address, Fixture, Session, Settings};

const TEAMS: [u8; 3] = [2, 0, 1];
const CONNECT: u8 = Script::MOVES;
const ORDER: u8 = Script::MOVES + 1;
const WANT: u8 = Script::MOVES + 2;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut script, [host, first, second]) = (Script::new(input), script::pipes());
    let settings = Settings::new("host").without_threads().wish(script.wish());
    let fixture = Fixture::new(&TEAMS, Duration::from_millis(64)).unwrap().history(32);
    let mut host = Session::host(LogGame::with_padding(1200), host, settings, fixture).unwrap();
    let mut guests = [(first, 0), (second, 1)]
        .map(|(pipe, pass)| Mock::new(pipe, Address::HOST, mock::hello(pass)));
    guests.iter_mut().for_each(Mock::connect);

    while !script.is_over() && host.ending().is_none() {
        script.update(&mut host);
        script::check(&host);
        guests.iter_mut().for_each(Mock::poll);
        let byte = script.byte();
        let guest = &mut guests[usize::from(byte >> 7)];
        match byte % (WANT + 1) {
            CONNECT => {
                let pass = script.byte() % 4;
                guest.greeting = if pass == 3 { Vec::new() } else { mock::hello(pass.into()) };
                guest.connect();
            }
            ORDER => {
                let [number, tick] = [script.byte(), script.byte()].map(u64::from);
                let bytes = vec![0; usize::from(script.byte()).pow(2)];
                guest.say(wire![to_host::ORDER, number, tick, &bytes[..]]);
            }
            WANT => {
                guest.send_on_link(datagram::WANT, wire![u64::from(script.byte() % 4), 2, 0, 1])
            }
            choice => script.act(choice, guest, &mut host),
        }
    }
    let entries = &host.game().state.entries;
    assert!(entries.iter().all(|it| it.team == TEAMS[usize::from(it.slot)]));
});
