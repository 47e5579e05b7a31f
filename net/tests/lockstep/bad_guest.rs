//! A guest that has the key and keeps no rule, in a match with one that keeps them all.

use crate::harness::named;
use crate::log_game::LogGame;
use crate::mock::to_host::*;
use crate::mock::{self, Mock, datagram, wire};
use crate::mock_match::{MockMatch, STEPS, survive};
use crate::network::{Endpoint, random};

#[test]
fn random_datagrams_are_ignored() {
    let mut random = random(1, 0);
    survive(|mock, _| {
        for _ in 0..50 {
            let body = Vec::from_iter((0..random.below(40)).map(|_| random.below(256) as u8));
            mock.send(&body);
            mock.send_on_link(random.below(8).into(), body);
        }
    });
}

#[test]
fn malformed_messages_are_refused() {
    let streams = [
        wire![0],
        wire![1, LEAVE + 1],
        wire![2, READY, 2],
        wire![&wire![ORDER, 0, 0, u64::MAX][..]],
        wire![&mock::hello(0)[..]],
        wire![(512 << 10) + 1],
        vec![0xff; 11],
    ];
    let (mut streams, mut last) = (streams.iter(), None);
    let mock_match = survive(|mock, _| {
        if mock.link.is_some() && std::mem::replace(&mut last, mock.link) != mock.link {
            streams.next().into_iter().for_each(|bytes| mock.send_raw(bytes));
        }
    });
    assert_eq!(mock_match.refusals, ["it sent a malformed message"; 7]);
}

#[test]
fn a_guest_cannot_speak_on_the_link_of_another() {
    let mock_match = survive(|mock, step| {
        let forged = wire![&wire![ORDER, 1000 + step, 0, "forged"][..]];
        // The honest guest has link 1, and one of these is the next offset in its stream.
        for offset in (0..64).map(|it| step * 64 % 4096 + it) {
            mock.send(&wire![1, datagram::STREAM, 1, 0, 0, 0, offset, &forged[..]]);
        }
        mock.send(&wire![1, datagram::CLOSE, 1]);
    });
    assert_eq!(mock_match.harness[0].game().state.entries.len(), mock_match.honest_orders);
}

#[test]
fn a_guest_cannot_take_the_slot_of_one_who_is_there() {
    let mock_match = survive(|mock, step| {
        mock.greeting = wire![HELLO, mock::fingerprint(), "honest", mock::secret(step), 2, 1];
        mock.say(wire![CHOOSE, 2, step % 2]);
        mock.say(wire![ORDER, step / 16, 0, "forged"]);
        if step % 400 == 399 {
            mock.connect();
        }
    });
    assert!(mock_match.harness[0].game().state.entries.len() > mock_match.honest_orders);
}

#[test]
fn a_flood_of_dials_leaves_room_for_others() {
    let mut mock_match = MockMatch::new();
    let late = mock_match.harness.join(LogGame::new(), named("late"));
    mock_match.run(200, |mock, _| (0..200).for_each(|_| mock.connect()));
    assert!(mock_match.harness[late].tick().is_some());
    survive(|mock, _| (0..200).for_each(|_| mock.connect()));
}

#[test]
fn calling_again_does_not_lift_the_limits() {
    let (all, mut links) = (Vec::from_iter((0..256).flat_map(|it| wire![it])), Vec::new());
    survive(|mock, step| {
        links.extend(mock.link.filter(|link| links.last() != Some(link)));
        if step % 2 == 0 {
            (0..8).for_each(|_| mock.say(wire![NEED_STATE, 1, 1]));
        } else {
            (1..16).for_each(|it| mock.send_on_link(datagram::WANT, wire![it, 256, all.clone()]));
            mock.connect();
        }
    });
    assert!(links.len() <= 4 + 13, "{} links", links.len());
}

#[test]
fn huge_hellos_are_refused() {
    let types = (0..5000).flat_map(|it| wire![format!("{it:04}").as_str(), "u8"]);
    let hello = wire![HELLO, 1, 5000, Vec::from_iter(types), 0, "mock", mock::secret(0), 0];
    let mock_match = survive(|mock, _| {
        mock.greeting = hello.clone();
        mock.connect();
    });
    assert!(mock_match.refusals.iter().any(|it| it.ends_with(" more") && it.len() < 1000));
}

#[test]
fn a_message_that_never_ends_and_a_gap_that_never_fills_take_little_room() {
    let mock_match = survive(|mock, step| {
        if step == 0 {
            mock.send_raw(&wire![512 << 10, vec![0; 500 << 10]]);
        }
        for offset in (0..8).map(|it| (510 << 10) + step * 8 + it) {
            mock.send_on_link(datagram::STREAM, wire![0, 0, 0, offset, &[0; 1100][..]]);
        }
    });
    assert!(mock_match.refusals.is_empty());
}

#[test]
fn too_many_orders_and_too_large_ones_are_refused() {
    let cases = [
        (33 << 10, 1, "the order has more than 32 KiB"),
        (32 << 10, 1, "too many orders are waiting"),
        (1, 10, "too many orders are waiting"),
    ];
    for (length, count, cause) in cases {
        let mut numbers = 0..;
        let mock_match = survive(|mock, _| {
            for number in numbers.by_ref().take(count) {
                mock.say(wire![ORDER, number, 0, &vec![0; length][..]]);
            }
        });
        mock_match.assert_refused(cause);
    }
}

#[test]
fn ticks_from_the_far_future_hold_nothing_up() {
    let mock_match = survive(|mock, step| {
        let far = u64::MAX - step % 2;
        mock.say(wire![FOLLOW, far]);
        mock.say(wire![RAN, far, 0]);
        if step % 400 == 0 {
            mock.say(wire![NEED_STATE, 1, far]);
            mock.say(wire![ORDER, step, far, "some day"]);
        }
    });
    assert_eq!(mock_match.harness[0].game().state.entries.len(), mock_match.honest_orders + 4);
}

#[test]
fn snapshots_are_taken_only_so_often() {
    let mock_match = survive(|mock, _| {
        (1..16).for_each(|snapshot_id| mock.say(wire![RESTORED, snapshot_id]));
        mock.say(wire![NEED_STATE, 0]);
    });
    mock_match.assert_refused("it sent too much");
    assert!(mock_match.harness[0].game().captures > 10);
}

#[test]
fn pieces_are_sent_only_so_fast() {
    let mock_match = survive(|mock, step| {
        if step == 0 {
            mock.say(wire![NEED_STATE, 0]);
        }
        mock.send_on_link(datagram::WANT, wire![2, 1000, vec![7; 1000]]);
        mock.send_on_link(datagram::WANT, wire![2, 1, u64::from(u32::MAX)]);
    });
    assert!(mock_match.sent > 13 * 4_000_000);
}

#[test]
fn a_flood_of_datagrams_is_refused() {
    survive(|mock, _| (0..200).for_each(|_| mock.say(wire![RESTORED, 0])))
        .assert_refused("it sent too much");
}

#[test]
fn a_guest_that_keeps_changing_the_lobby_does_not_flood_the_others() {
    survive(|mock, step| mock.say(wire![READY, step % 2]));
}

#[test]
fn a_guest_that_never_acknowledges_costs_only_a_window() {
    let mock_match = survive(|mock, step| {
        mock.acknowledges = false;
        mock.say(wire![FOLLOW, 0]);
        if step % 8 == 0 {
            mock.say(wire![ORDER, step, 0, &[0; 1000][..]]);
        }
    });
    // Its 32 KiB are sent again about three times a second.
    assert!(mock_match.sent < 13 * 4 * (40 << 10));
    assert!(mock_match.refusals.is_empty());
}

#[test]
fn a_guest_that_never_advances_halves_the_speed_at_most() {
    let mut mock_match = MockMatch::new();
    let act = |mock: &mut Mock<Endpoint>, _| mock.say(wire![RAN, 0, 0]);
    mock_match.run(STEPS, act);
    let ticks = mock_match.run(STEPS, act);
    assert!((99..=101).contains(&ticks), "{ticks}");
    mock_match.finish();
}

#[test]
fn a_guest_that_keeps_pausing_has_two_minutes_under_any_pass() {
    let mut mock_match = MockMatch::new();
    let act = |mock: &mut Mock<Endpoint>, step| {
        mock.say(wire![PAUSE, 0]);
        mock.say(wire![PAUSE, 1]);
        if step % 500 == 499 {
            mock.greeting = mock::hello(step);
            mock.connect();
        }
    };
    assert!(mock_match.run(9 * STEPS, act) < 100);
    mock_match.run(STEPS / 2, act);
    assert_eq!(mock_match.run(STEPS, act), 200);
    mock_match.finish();
}
