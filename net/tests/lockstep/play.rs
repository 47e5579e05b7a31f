//! Pace, input delay, pauses, and players or a host that go.

use std::time::Duration;

use throng_net::{Ending, Event, OrderError, Session, Wish};

use crate::harness::{Harness, PERIOD, fixture, named, seconds};
use crate::log_game::LogGame;
use crate::network::{Conditions, Network};

fn ticks_in(harness: &mut Harness, time: f32) -> u64 {
    let before = harness[0].tick().unwrap();
    harness.run(seconds(time));
    harness[0].tick().unwrap() - before
}

#[test]
fn the_delay_follows_the_round_trip_and_orders_land_on_their_tick() {
    let mut harness = Harness::playing(2, Conditions::delay(8));
    for one_way in [8, 280, 104, 8] {
        harness.network.wires().conditions = Conditions::delay(one_way);
        harness.run(seconds(20.0));
        let delay = harness[1].lobby().input_delay();
        let round_trip = Duration::from_millis(2 * u64::from(one_way));
        assert!((round_trip..round_trip + 2 * PERIOD).contains(&(PERIOD * delay)), "{delay}");

        let mut expected = Vec::new();
        for machine in [0, 1].repeat(10) {
            harness[machine].give(vec![]).unwrap();
            expected.push((harness[machine].tick().unwrap() + u64::from(delay), machine as u8));
            harness.run(seconds(0.1));
        }
        assert_eq!(ticks_in(&mut harness, 6.4), 100, "the delay does not slow the match");
        let entries = harness[0].game().state.entries.iter().rev().take(20).rev();
        expected.sort();
        assert_eq!(Vec::from_iter(entries.map(|it| (it.tick, it.slot))), expected);
    }
}

#[test]
fn all_agree_on_the_last_tick_of_a_player_who_drops() {
    let mut harness = Harness::playing(4, Conditions::delay(24));
    for number in 0..20 {
        harness[3].give(vec![number]).unwrap();
        harness.run(seconds(0.05));
        match number {
            6 => harness.cut(1, seconds(3.0)),
            12 => harness.cut(2, seconds(5.0)),
            _ => {}
        }
    }
    harness[3].give(vec![20]).unwrap();
    harness.machines[3].is_dead = true;
    harness.run(seconds(0.5));
    let held = [0, 1, 2].map(|machine| harness[machine].game().state.entries.len());
    assert!(held[1] < held[2] && held[2] < held[0], "{held:?}");

    harness.run(seconds(15.0));
    harness.finish();
    assert_eq!(harness[1].game().state.entries.len(), 20);
    let departures = [0, 1, 2].map(|machine| {
        let events = harness.machines[machine].events.iter();
        Vec::from_iter(events.filter_map(|event| match event {
            Event::Left { slot, tick, .. } => Some((*slot, *tick)),
            _ => None,
        }))
    });
    let [(3, tick)] = departures[0][..] else { panic!("{departures:?}") };
    assert!(departures.iter().all(|it| *it == departures[0]));
    assert!(tick > harness[0].game().state.entries[19].tick);
}

#[test]
fn a_silent_player_is_awaited_then_dropped_and_comes_back_with_its_orders() {
    let mut harness = Harness::playing(2, Conditions::delay(24));
    harness.cut(1, seconds(15.0));
    harness[1].give(vec![42]).unwrap();
    harness.run(seconds(3.0));
    assert_eq!(ticks_in(&mut harness, 5.0), 0);
    assert!(harness[0].lobby().slots()[1].is_awaited());
    harness.run(seconds(3.0));
    assert!(!harness[0].lobby().slots()[1].is_present());
    assert_eq!(ticks_in(&mut harness, 3.2), 50);

    harness.run(seconds(3.0));
    harness.finish();
    assert_eq!(harness.machines[1].count(|it| *it == Event::Reconnecting), 1);
    assert_eq!(harness.machines[1].count(|it| matches!(it, Event::Restored { .. })), 1);
    assert!(harness.machines[1].turns().eq(harness.machines[0].turns()));
    assert_eq!(harness[0].game().state.entries.len(), 1);
}

#[test]
fn a_player_whose_slot_was_taken_sends_no_order_twice() {
    let mut harness = Harness::playing(2, Conditions::delay(24));
    // It is heard, but hears nothing, and then neither.
    harness.network.wires().cuts[1] = [harness.now, harness.now + seconds(15.0)];
    harness[1].give(vec![1]).unwrap();
    harness.run(seconds(0.5));
    harness.cut(1, seconds(15.0));
    let stand_in = harness.join(LogGame::new(), named("stand-in").wish(Wish::Slot(1)));
    harness.until("the stand-in", |harness| harness[stand_in].slot().is_some());
    harness[stand_in].leave();
    harness.run(seconds(1.0));
    harness.machines[stand_in].is_dead = true;
    harness[1].choose(Wish::Slot(1));
    harness.run(seconds(8.0));
    harness.finish();
    assert_eq!(harness.machines[1].count(|it| matches!(it, Event::Unseated { orders: 1, .. })), 1);
    assert_eq!((harness[1].slot(), harness[0].game().state.entries.len()), (Some(1), 1));
}

#[test]
fn a_slow_player_slows_the_match_by_half_at_most_and_a_spectator_not_at_all() {
    for (cost, wish, expected) in
        [(0.08, Wish::Play, 790..810), (1.0, Wish::Play, 450..550), (1.0, Wish::Watch, 1000..1001)]
    {
        let mut harness = Harness::hosting(Conditions::delay(8), LogGame::new(), fixture(&[0, 1]));
        harness.join(LogGame::new(), named("slow").wish(wish));
        harness[0].start();
        harness.until_playing();
        harness.machines[1].tick_cost = seconds(cost);
        harness.run(seconds(30.0));
        let ticks = ticks_in(&mut harness, 64.0);
        assert!(expected.contains(&ticks), "{cost} {wish:?}: {ticks}");
    }
}

#[test]
fn a_guest_too_far_behind_skips_ahead() {
    let fixture = fixture(&[0]).history(64);
    let mut harness = Harness::hosting(Conditions::delay(8), LogGame::new(), fixture);
    harness.join(LogGame::new(), named("slow"));
    harness.machines[1].tick_cost = seconds(0.5);
    harness.run(seconds(60.0));
    harness.until("a state", |harness| harness[1].tick().is_some());
    assert!(harness[0].tick().unwrap() - harness[1].tick().unwrap() < 128);
    harness.finish();
    assert_eq!(harness[1].resyncs(), 0);
}

#[test]
fn any_player_pauses_for_all_but_a_guest_not_for_ever() {
    let mut harness = Harness::playing(3, Conditions::delay(24));
    harness[1].set_paused(true);
    harness.run(seconds(1.0));
    assert_eq!((ticks_in(&mut harness, 60.0), harness[2].lobby().paused_by()), (0, Some("1")));
    harness[2].set_paused(false);
    assert!(ticks_in(&mut harness, 1.0) > 10);

    harness[1].set_paused(true);
    harness.run(seconds(1.0));
    assert_eq!(ticks_in(&mut harness, 57.0), 0);
    assert!(ticks_in(&mut harness, 4.0) > 10);
    harness[1].set_paused(true);
    assert_eq!(ticks_in(&mut harness, 6.4), 100);

    harness[0].set_paused(true);
    assert_eq!(ticks_in(&mut harness, 170.0), 0);
    harness[0].set_paused(false);
    harness.finish();
}

#[test]
fn a_burst_of_orders_is_spread_over_ticks_or_refused_at_once() {
    let mut harness = Harness::playing(2, Conditions { loss: 20, ..Conditions::delay(24) });
    assert_eq!(harness[1].give(vec![0; (32 << 10) + 1]), Err(OrderError::TooLarge));
    (0..4).for_each(|_| harness[1].give(vec![0; 32 << 10]).unwrap());
    (4..256).for_each(|number| harness[1].give(vec![number as u8]).unwrap());
    assert_eq!(harness[1].give(vec![0]), Err(OrderError::TooMany));
    harness.finish();
    assert_eq!(harness[0].game().state.entries.len(), 256);
    for turn in harness.machines[1].turns() {
        let bytes: usize = turn.orders().iter().map(|order| order.bytes().len()).sum();
        assert!(turn.orders().len() <= 8 && bytes <= 32 << 10);
    }
}

#[test]
fn when_the_host_goes_anyone_can_host_from_their_state() {
    for (is_killed, ending) in [(false, Ending::HostLeft), (true, Ending::HostLost)] {
        let mut harness = Harness::playing(3, Conditions::delay(24));
        harness[2].give(vec![7]).unwrap();
        harness.run(seconds(2.0));
        harness[0].leave();
        harness.machines[0].is_dead = is_killed;
        harness.until_all("the end", |it| it.ending().is_some());
        assert_eq!([harness[1].ending(), harness[2].ending()], [Some(&ending); 2]);
        assert_eq!(harness[1].game().state, harness[0].game().state);

        let saved = harness.machines.remove(1).session.into_game();
        let (tick, network) = (saved.state.tick, Network::new(2, Conditions::delay(24)));
        let mut harness =
            Harness::new(network, saved, named("1"), fixture(&[1, 2]).first_tick(tick));
        harness.join(LogGame::new(), named("2"));
        harness.run(seconds(3.0));
        harness.finish();
        assert_eq!(harness.machines[1].turns().next().unwrap().tick(), tick);
        assert_eq!(harness[1].game().state.entries.len(), 1);
    }
}

#[test]
fn a_guest_does_not_slip_into_another_match_at_the_same_address() {
    let mut harness = Harness::playing(2, Conditions::delay(8));
    harness.run(seconds(1.0));
    let other =
        Session::host(LogGame::new(), harness.network.plug_at(0), named("0"), fixture(&[0, 1]));
    harness.machines[0].session = other.unwrap();
    harness.run(seconds(3.0));
    assert_eq!(harness[1].ending(), Some(&Ending::HostLost));
    assert!(harness[1].game().state.tick > 10);
}
