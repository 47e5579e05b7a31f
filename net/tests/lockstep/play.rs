//! Pace, input delay, pauses, and players or a host that go.

use std::time::Duration;

use throng_net::{Ending, Event, OrderError, Session, Wish};

use crate::ledger::Ledger;
use crate::network::{Network, Weather};
use crate::table::{PERIOD, Table, fixture, named, seconds};

fn ticks_in(table: &mut Table, time: f32) -> u64 {
    let before = table[0].tick().unwrap();
    table.run(seconds(time));
    table[0].tick().unwrap() - before
}

#[test]
fn the_delay_follows_the_round_trip_and_orders_land_on_their_tick() {
    let mut table = Table::playing(2, Weather::delay(8));
    for one_way in [8, 280, 104, 8] {
        table.network.wires().weather = Weather::delay(one_way);
        table.run(seconds(20.0));
        let delay = table[1].lobby().input_delay();
        let round_trip = Duration::from_millis(2 * u64::from(one_way));
        assert!((round_trip..round_trip + 2 * PERIOD).contains(&(PERIOD * delay)), "{delay}");

        let mut expected = Vec::new();
        for machine in [0, 1].repeat(10) {
            table[machine].give(vec![]).unwrap();
            expected.push((table[machine].tick().unwrap() + u64::from(delay), machine as u8));
            table.run(seconds(0.1));
        }
        assert_eq!(ticks_in(&mut table, 6.4), 100, "the delay does not slow the match");
        let entries = table[0].game().books.entries.iter().rev().take(20).rev();
        expected.sort();
        assert_eq!(Vec::from_iter(entries.map(|it| (it.tick, it.slot))), expected);
    }
}

#[test]
fn all_agree_on_the_last_tick_of_a_player_who_drops() {
    let mut table = Table::playing(4, Weather::delay(24));
    for number in 0..20 {
        table[3].give(vec![number]).unwrap();
        table.run(seconds(0.05));
        match number {
            6 => table.cut(1, seconds(3.0)),
            12 => table.cut(2, seconds(5.0)),
            _ => {}
        }
    }
    table[3].give(vec![20]).unwrap();
    table.machines[3].is_dead = true;
    table.run(seconds(0.5));
    let held = [0, 1, 2].map(|machine| table[machine].game().books.entries.len());
    assert!(held[1] < held[2] && held[2] < held[0], "{held:?}");

    table.run(seconds(15.0));
    table.finish();
    assert_eq!(table[1].game().books.entries.len(), 20);
    let departures = [0, 1, 2].map(|machine| {
        let events = table.machines[machine].events.iter();
        Vec::from_iter(events.filter_map(|event| match event {
            Event::Left { slot, tick, .. } => Some((*slot, *tick)),
            _ => None,
        }))
    });
    let [(3, tick)] = departures[0][..] else { panic!("{departures:?}") };
    assert!(departures.iter().all(|it| *it == departures[0]));
    assert!(tick > table[0].game().books.entries[19].tick);
}

#[test]
fn a_silent_player_is_awaited_then_dropped_and_comes_back_with_its_orders() {
    let mut table = Table::playing(2, Weather::delay(24));
    table.cut(1, seconds(15.0));
    table[1].give(vec![42]).unwrap();
    table.run(seconds(3.0));
    assert_eq!(ticks_in(&mut table, 5.0), 0);
    assert!(table[0].lobby().slots()[1].is_awaited());
    table.run(seconds(3.0));
    assert!(!table[0].lobby().slots()[1].is_present());
    assert_eq!(ticks_in(&mut table, 3.2), 50);

    table.run(seconds(3.0));
    table.finish();
    assert_eq!(table.machines[1].count(|it| *it == Event::Reconnecting), 1);
    assert_eq!(table.machines[1].count(|it| matches!(it, Event::Restored { .. })), 1);
    assert!(table.machines[1].turns().eq(table.machines[0].turns()));
    assert_eq!(table[0].game().books.entries.len(), 1);
}

#[test]
fn a_player_whose_slot_was_taken_sends_no_order_twice() {
    let mut table = Table::playing(2, Weather::delay(24));
    // It is heard, but hears nothing, and then neither.
    table.network.wires().cuts[1] = [table.now, table.now + seconds(15.0)];
    table[1].give(vec![1]).unwrap();
    table.run(seconds(0.5));
    table.cut(1, seconds(15.0));
    let stand_in = table.join(Ledger::new(), named("stand-in").wish(Wish::Slot(1)));
    table.until("the stand-in", |table| table[stand_in].slot().is_some());
    table[stand_in].leave();
    table.run(seconds(1.0));
    table.machines[stand_in].is_dead = true;
    table[1].choose(Wish::Slot(1));
    table.run(seconds(8.0));
    table.finish();
    assert_eq!(table.machines[1].count(|it| matches!(it, Event::Unseated { orders: 1, .. })), 1);
    assert_eq!((table[1].slot(), table[0].game().books.entries.len()), (Some(1), 1));
}

#[test]
fn a_slow_player_slows_the_match_by_half_at_most_and_a_spectator_not_at_all() {
    for (cost, wish, expected) in
        [(0.08, Wish::Play, 790..810), (1.0, Wish::Play, 450..550), (1.0, Wish::Watch, 1000..1001)]
    {
        let network = Network::new(1, Weather::delay(8));
        let mut table = Table::new(network, Ledger::new(), named("host"), fixture(&[0, 1]));
        table.join(Ledger::new(), named("slow").wish(wish));
        table[0].start();
        table.until_playing();
        table.machines[1].tick_cost = seconds(cost);
        table.run(seconds(30.0));
        let ticks = ticks_in(&mut table, 64.0);
        assert!(expected.contains(&ticks), "{cost} {wish:?}: {ticks}");
    }
}

#[test]
fn a_guest_too_far_behind_skips_ahead() {
    let network = Network::new(1, Weather::delay(8));
    let mut table = Table::new(network, Ledger::new(), named("host"), fixture(&[0]).history(64));
    table.join(Ledger::new(), named("slow"));
    table.machines[1].tick_cost = seconds(0.5);
    table.run(seconds(60.0));
    table.until("a state", |table| table[1].tick().is_some());
    assert!(table[0].tick().unwrap() - table[1].tick().unwrap() < 128);
    table.finish();
    assert_eq!(table[1].resyncs(), 0);
}

#[test]
fn any_player_pauses_for_all_but_a_guest_not_for_ever() {
    let mut table = Table::playing(3, Weather::delay(24));
    table[1].set_paused(true);
    table.run(seconds(1.0));
    assert_eq!((ticks_in(&mut table, 60.0), table[2].lobby().paused_by()), (0, Some("1")));
    table[2].set_paused(false);
    assert!(ticks_in(&mut table, 1.0) > 10);

    table[1].set_paused(true);
    table.run(seconds(1.0));
    assert_eq!(ticks_in(&mut table, 57.0), 0);
    assert!(ticks_in(&mut table, 4.0) > 10);
    table[1].set_paused(true);
    assert_eq!(ticks_in(&mut table, 6.4), 100);

    table[0].set_paused(true);
    assert_eq!(ticks_in(&mut table, 170.0), 0);
    table[0].set_paused(false);
    table.finish();
}

#[test]
fn a_burst_of_orders_is_spread_over_ticks_or_refused_at_once() {
    let mut table = Table::playing(2, Weather { loss: 20, ..Weather::delay(24) });
    assert_eq!(table[1].give(vec![0; (32 << 10) + 1]), Err(OrderError::TooLarge));
    (0..4).for_each(|_| table[1].give(vec![0; 32 << 10]).unwrap());
    (4..256).for_each(|number| table[1].give(vec![number as u8]).unwrap());
    assert_eq!(table[1].give(vec![0]), Err(OrderError::TooMany));
    table.finish();
    assert_eq!(table[0].game().books.entries.len(), 256);
    for turn in table.machines[1].turns() {
        let bytes: usize = turn.orders().iter().map(|order| order.bytes().len()).sum();
        assert!(turn.orders().len() <= 8 && bytes <= 32 << 10);
    }
}

#[test]
fn when_the_host_goes_anyone_can_host_from_their_state() {
    for (is_killed, ending) in [(false, Ending::HostLeft), (true, Ending::HostLost)] {
        let mut table = Table::playing(3, Weather::delay(24));
        table[2].give(vec![7]).unwrap();
        table.run(seconds(2.0));
        table[0].leave();
        table.machines[0].is_dead = is_killed;
        table.until("the end", |table| table.living().all(|it| it.session.ending().is_some()));
        assert_eq!([table[1].ending(), table[2].ending()], [Some(&ending); 2]);
        assert_eq!(table[1].game().books, table[0].game().books);

        let saved = table.machines.remove(1).session.into_game();
        let (tick, network) = (saved.books.tick, Network::new(2, Weather::delay(24)));
        let mut table = Table::new(network, saved, named("1"), fixture(&[1, 2]).first_tick(tick));
        table.join(Ledger::new(), named("2"));
        table.run(seconds(3.0));
        table.finish();
        assert_eq!(table.machines[1].turns().next().unwrap().tick(), tick);
        assert_eq!(table[1].game().books.entries.len(), 1);
    }
}

#[test]
fn a_guest_does_not_slip_into_another_match_at_the_same_address() {
    let mut table = Table::playing(2, Weather::delay(8));
    table.run(seconds(1.0));
    let other =
        Session::host(Ledger::new(), table.network.plug_at(0), named("0"), fixture(&[0, 1]));
    table.machines[0].session = other.unwrap();
    table.run(seconds(3.0));
    assert_eq!(table[1].ending(), Some(&Ending::HostLost));
    assert!(table[1].game().books.tick > 10);
}
