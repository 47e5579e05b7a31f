//! The handshake, slots, teams and ready.

use throng_ecs::Fragment;
use throng_net::{Ending, Event, Fingerprint, Fixture, OrderError, Session, Wish};

use crate::ledger::Ledger;
use crate::network::{Network, Weather};
use crate::table::{PERIOD, Table, fixture, named, seconds};

fn lobby(teams: &[u8], wish: Wish) -> Table {
    let network = Network::new(1, Weather::delay(20));
    Table::new(network, Ledger::new(), named("host").wish(wish), fixture(teams).title("Fields"))
}

fn names(session: &Session<Ledger>) -> Vec<Option<&str>> {
    session.lobby().slots().iter().map(|slot| slot.name()).collect()
}

#[test]
fn the_match_starts_when_every_slot_is_taken_and_ready() {
    let mut table = lobby(&[5, 5, 9], Wish::Play);
    let ann = table.join(Ledger::new(), named("ann").wish(Wish::Team(9)));
    table.run(seconds(2.0));
    assert_eq!(names(&table[ann]), [Some("host"), None, Some("ann")]);
    assert_eq!(table[ann].lobby().title(), "Fields");
    assert_eq!(table[ann].give(vec![1]), Err(OrderError::NotPlaying));

    table[ann].set_ready(false);
    table[ann].choose(Wish::Slot(1));
    table.run(seconds(1.0));
    let bob = table.join(Ledger::new(), named("b\u{1b}[2Job\n"));
    table.run(seconds(2.0));
    assert_eq!(names(&table[ann]), [Some("host"), Some("ann"), Some("b [2Job ")]);
    let ready = table[bob].lobby().slots().iter().map(|slot| slot.is_ready());
    assert_eq!((Vec::from_iter(ready), table[0].tick()), (vec![true, false, true], Some(0)));

    table[ann].set_ready(true);
    table.until_playing();
    table[ann].choose(Wish::Watch);
    table.run(seconds(1.0));
    [ann, bob].into_iter().for_each(|guest| table[guest].give(vec![guest as u8]).unwrap());
    table.finish();
    let entries = table[0].game().books.entries.iter().map(|it| (it.bytes[0], it.slot, it.team));
    assert_eq!(Vec::from_iter(entries), [(1, 1, 5), (2, 2, 9)]);
}

#[test]
fn a_host_needs_no_player_and_spectators_give_no_orders() {
    let mut table = lobby(&[0, 1], Wish::Watch);
    let wishes = [Wish::Watch, Wish::Play, Wish::Play, Wish::Play];
    for (wish, name) in wishes.into_iter().zip(["eye", "a", "b", "spare"]) {
        table.join(Ledger::new(), named(name).wish(wish));
        table.run(seconds(1.0));
    }
    table.until_playing();
    assert_eq!(table[2].lobby().spectators(), ["eye", "spare"]);
    let given = (0..5).map(|machine| table[machine].give(vec![1]).is_ok());
    assert_eq!(Vec::from_iter(given), [false, false, true, true, false]);
    table[1].set_paused(true);
    table.run(seconds(1.0));
    assert_eq!(table[0].lobby().paused_by(), None);
    table.finish();
    assert_eq!(table[1].game().books.entries.len(), 2);
}

#[test]
fn a_match_takes_eight_players_and_sixteen_spectators() {
    assert!(Fixture::new(&[0; 9], PERIOD).is_err() && Fixture::new(&[], PERIOD).is_err());
    let mut table = Table::playing(8, Weather::delay(10));
    (0..16).for_each(|_| _ = table.join(Ledger::new(), named("eye")));
    table.until_playing();
    let extra = table.join(Ledger::new(), named("one too many"));
    table.until("a refusal", |table| table[extra].ending().is_some());
    assert_eq!(table[extra].ending(), Some(&Ending::Refused("the match is full".into())));
    table.machines.pop();
    table.finish();
}

#[test]
fn a_slot_that_was_left_is_kept_for_its_name_unless_it_is_asked_for() {
    let mut table = Table::playing(3, Weather::delay(10));
    for guest in [1, 2] {
        table[guest].leave();
        table.until("a leave", |table| table[guest].ending() == Some(&Ending::Left));
        table.machines[guest].is_dead = true;
    }
    let guests = [named("stranger"), named("2"), named("stand-in").wish(Wish::Slot(1))];
    let guests = guests.map(|settings| table.join(Ledger::new(), settings));
    table.until_playing();
    assert_eq!(guests.map(|guest| table[guest].slot()), [None, Some(2), Some(1)]);
    table.finish();
}

#[test]
fn a_name_wins_its_slot_back_however_its_accents_are_composed() {
    let mut table = lobby(&[0, 1], Wish::Play);
    let gone = table.join(Ledger::new(), named("Zo\u{eb}"));
    table.until_playing();
    table.machines[gone].is_dead = true;
    table.run(seconds(12.0));
    let back = table.join(Ledger::new(), named("Zoe\u{308}"));
    table.until_playing();
    assert_eq!(table[back].slot(), Some(1));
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
    let game = |fingerprint| Ledger { fingerprint, ..Ledger::new() };
    let network = Network::new(1, Weather { loss: 20, ..Weather::delay(20) });
    let host = game(print(1, "u8", b"hill"));
    let mut table = Table::new(network, host, named("host"), fixture(&[0, 1]));
    for (fingerprint, expected) in cases {
        let guest = table.join(game(fingerprint), named("guest"));
        table.until("a refusal", |table| table[guest].ending().is_some());
        let Some(Ending::Refused(reason)) = table[guest].ending() else { panic!() };
        assert!(reason.contains(expected), "{reason}");
        let is_told = |it: &Event| matches!(it, Event::Parted { cause, .. } if cause == reason);
        assert_eq!(table.machines[0].count(is_told), 1);
        table.machines[guest].is_dead = true;
    }
    // Content that a guest has no copy of comes with the state.
    table.join(game(Fingerprint::new(1).with_type("Armour", "u8")), named("guest"));
    table.until_playing();
    table.finish();
}

#[test]
fn a_guest_that_nobody_answers_gives_up() {
    let mut table = lobby(&[0, 1], Wish::Play);
    table.machines[0].is_dead = true;
    let guest = table.join(Ledger::new(), named("guest").timeout(seconds(2.0)));
    table.run(seconds(3.9));
    assert_eq!(table[guest].ending(), None);
    table.run(seconds(0.2));
    assert_eq!(table[guest].ending(), Some(&Ending::Unreachable));
}

#[test]
fn a_spectator_is_not_taken_for_a_player_of_the_same_name() {
    let mut table = Table::playing(2, Weather::delay(10));
    let twin = table.join(Ledger::new(), named("1"));
    table.run(seconds(2.0));
    table.cut(1, seconds(12.0));
    table.run(seconds(14.0));
    table.finish();
    assert_eq!([table[1].slot(), table[twin].slot()], [Some(1), None]);
}
