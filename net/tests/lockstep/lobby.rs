//! The handshake, slots, teams and ready.

use throng_ecs::Fragment;
use throng_net::{Ending, Event, Fingerprint, Fixture, OrderError, Session, Wish};

use crate::harness::{Harness, PERIOD, fixture, named, seconds};
use crate::log_game::LogGame;
use crate::network::{Conditions, Network};

fn lobby(teams: &[u8], wish: Wish) -> Harness {
    let network = Network::new(1, Conditions::delay(20));
    Harness::new(network, LogGame::new(), named("host").wish(wish), fixture(teams).title("Fields"))
}

fn names(session: &Session<LogGame>) -> Vec<Option<&str>> {
    session.lobby().slots().iter().map(|slot| slot.name()).collect()
}

#[test]
fn the_match_starts_when_every_slot_is_taken_and_ready() {
    let mut harness = lobby(&[5, 5, 9], Wish::Play);
    let ann = harness.join(LogGame::new(), named("ann").wish(Wish::Team(9)));
    harness.run(seconds(2.0));
    assert_eq!(names(&harness[ann]), [Some("host"), None, Some("ann")]);
    assert_eq!(harness[ann].lobby().title(), "Fields");
    assert_eq!(harness[ann].give(vec![1]), Err(OrderError::NotPlaying));

    harness[ann].set_ready(false);
    harness[ann].choose(Wish::Slot(1));
    harness.run(seconds(1.0));
    let bob = harness.join(LogGame::new(), named("b\u{1b}[2Job\n"));
    harness.run(seconds(2.0));
    assert_eq!(names(&harness[ann]), [Some("host"), Some("ann"), Some("b [2Job ")]);
    let ready = harness[bob].lobby().slots().iter().map(|slot| slot.is_ready());
    assert_eq!((Vec::from_iter(ready), harness[0].tick()), (vec![true, false, true], Some(0)));

    harness[ann].set_ready(true);
    harness.until_playing();
    harness[ann].choose(Wish::Watch);
    harness.run(seconds(1.0));
    [ann, bob].into_iter().for_each(|guest| harness[guest].give(vec![guest as u8]).unwrap());
    harness.finish();
    let entries = harness[0].game().state.entries.iter().map(|it| (it.bytes[0], it.slot, it.team));
    assert_eq!(Vec::from_iter(entries), [(1, 1, 5), (2, 2, 9)]);
}

#[test]
fn a_host_needs_no_player_and_spectators_give_no_orders() {
    let mut harness = lobby(&[0, 1], Wish::Watch);
    let wishes = [Wish::Watch, Wish::Play, Wish::Play, Wish::Play];
    for (wish, name) in wishes.into_iter().zip(["eye", "a", "b", "spare"]) {
        harness.join(LogGame::new(), named(name).wish(wish));
        harness.run(seconds(1.0));
    }
    harness.until_playing();
    assert_eq!(harness[2].lobby().spectators(), ["eye", "spare"]);
    let given = (0..5).map(|machine| harness[machine].give(vec![1]).is_ok());
    assert_eq!(Vec::from_iter(given), [false, false, true, true, false]);
    harness[1].set_paused(true);
    harness.run(seconds(1.0));
    assert_eq!(harness[0].lobby().paused_by(), None);
    harness.finish();
    assert_eq!(harness[1].game().state.entries.len(), 2);
}

#[test]
fn a_match_takes_eight_players_and_sixteen_spectators() {
    assert!(Fixture::new(&[0; 9], PERIOD).is_err() && Fixture::new(&[], PERIOD).is_err());
    let mut harness = Harness::playing(8, Conditions::delay(10));
    (0..16).for_each(|_| _ = harness.join(LogGame::new(), named("eye")));
    harness.until_playing();
    let extra = harness.join(LogGame::new(), named("one too many"));
    harness.until("a refusal", |harness| harness[extra].ending().is_some());
    assert_eq!(harness[extra].ending(), Some(&Ending::Refused("the match is full".into())));
    harness.machines.pop();
    harness.finish();
}

#[test]
fn a_slot_that_was_left_is_kept_for_its_name_unless_it_is_asked_for() {
    let mut harness = Harness::playing(3, Conditions::delay(10));
    for guest in [1, 2] {
        harness[guest].leave();
        harness.until("a leave", |harness| harness[guest].ending() == Some(&Ending::Left));
        harness.machines[guest].is_dead = true;
    }
    let guests = [named("stranger"), named("2"), named("stand-in").wish(Wish::Slot(1))];
    let guests = guests.map(|settings| harness.join(LogGame::new(), settings));
    harness.until_playing();
    assert_eq!(guests.map(|guest| harness[guest].slot()), [None, Some(2), Some(1)]);
    harness.finish();
}

#[test]
fn a_name_wins_its_slot_back_however_its_accents_are_composed() {
    let mut harness = lobby(&[0, 1], Wish::Play);
    let gone = harness.join(LogGame::new(), named("Zo\u{eb}"));
    harness.until_playing();
    harness.machines[gone].is_dead = true;
    harness.run(seconds(12.0));
    let back = harness.join(LogGame::new(), named("Zoe\u{308}"));
    harness.until_playing();
    assert_eq!(harness[back].slot(), Some(1));
}

#[test]
fn the_handshake_names_what_differs() {
    #[derive(Clone, Copy, Fragment)]
    #[channel(sim, name = "test::Mood")]
    struct Mood {
        cheer: f32,
    }
    let print = |rules, armour, map: &[u8]| {
        Fingerprint::new(rules).with_type("Armour", armour).with_content("map", map)
    };
    let cases = [
        (print(2, "u8", b"hill"), "the rules version is 1 on the host and 2 on the guest"),
        (print(1, "f32", b"hill"), "the type `Armour` is a u8 on the host and a f32 on the guest"),
        (print(1, "u8", b"dale"), "the content `map` is not the same on both"),
        (Fingerprint::new(1), "only the host has the type `Armour`"),
        (print(1, "u8", b"hill").with_type("Mana", "u8"), "only the guest has the type `Mana`"),
        (print(1, "u8", b"hill").with_type("test::Mood", "u8"), "a sim fragment {cheer: f32} on"),
    ];
    let game = |fingerprint| LogGame { fingerprint, ..LogGame::new() };
    let conditions = Conditions { loss: 20, ..Conditions::delay(20) };
    let mut harness = Harness::hosting(conditions, game(print(1, "u8", b"hill")), fixture(&[0, 1]));
    for (fingerprint, expected) in cases {
        let guest = harness.join(game(fingerprint), named("guest"));
        harness.until("a refusal", |harness| harness[guest].ending().is_some());
        let Some(Ending::Refused(reason)) = harness[guest].ending() else { panic!() };
        assert!(reason.contains(expected), "{reason}");
        let is_told = |it: &Event| matches!(it, Event::Parted { cause, .. } if cause == reason);
        assert_eq!(harness.machines[0].count(is_told), 1);
        harness.machines[guest].is_dead = true;
    }
    // Content that a guest has no copy of comes with the state.
    harness.join(game(Fingerprint::new(1).with_type("Armour", "u8")), named("guest"));
    harness.until_playing();
    harness.finish();
}

#[test]
fn a_guest_that_nobody_answers_gives_up() {
    let mut harness = lobby(&[0, 1], Wish::Play);
    harness.machines[0].is_dead = true;
    let guest = harness.join(LogGame::new(), named("guest").timeout(seconds(2.0)));
    harness.run(seconds(3.9));
    assert_eq!(harness[guest].ending(), None);
    harness.run(seconds(0.2));
    assert_eq!(harness[guest].ending(), Some(&Ending::Unreachable));
}

#[test]
fn a_spectator_is_not_taken_for_a_player_of_the_same_name() {
    let mut harness = Harness::playing(2, Conditions::delay(10));
    let twin = harness.join(LogGame::new(), named("1"));
    harness.run(seconds(2.0));
    harness.cut(1, seconds(12.0));
    harness.run(seconds(14.0));
    harness.finish();
    assert_eq!([harness[1].slot(), harness[twin].slot()], [Some(1), None]);
}
