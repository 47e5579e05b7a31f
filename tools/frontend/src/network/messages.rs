//! The messages that tell a player what happens in a match.

use throng_net::{Event, Lobby, Slot};

use crate::count;

/// A line about an event, unless the player need not know of it.
pub fn describe_event(event: &Event, lobby: &Lobby) -> Option<String> {
    let name = |slot: u8| lobby.slots().get(usize::from(slot)).and_then(Slot::name).unwrap_or("?");
    Some(match event {
        Event::Joined { slot, tick, .. } => {
            format!("tick {tick}: {} has joined in slot {slot}", name(*slot))
        }
        Event::Left { slot, tick, .. } => {
            format!("tick {tick}: {} has left slot {slot}", name(*slot))
        }
        Event::Restored { tick, bytes, was_fetched, .. } => {
            let way = if *was_fetched { "TCP" } else { "UDP" };
            format!("tick {tick}: took on the host's state, {} bytes over {way}", count(*bytes))
        }
        Event::Mismatch { name, tick, .. } => {
            format!("tick {tick}: the hash of {name} is not the host's")
        }
        Event::Healed(report) => format!("back in step: {report}"),
        Event::Reconnecting => "the link to the host is lost; calling again".to_owned(),
        Event::Unseated { orders, .. } => {
            format!("another has had your slot; orders of yours that may be lost: {orders}")
        }
        Event::Parted { name, cause, .. } if name.is_empty() => format!("a guest is gone: {cause}"),
        Event::Parted { name, cause, .. } => format!("{name} is gone: {cause}"),
        _ => return None,
    })
}

/// The state of the lobby or the match, for the player in slot `own`. Minor changes leave the text the same.
pub fn describe_lobby(lobby: &Lobby, own: Option<u8>) -> Option<String> {
    let slots = || lobby.slots().iter().zip(0_u8..);
    if !lobby.has_started() {
        let line = |(slot, number): (&Slot, u8)| {
            let you = if own == Some(number) { " (you)" } else { "" };
            let ready = if slot.is_ready() { ", ready" } else { "" };
            let name = slot.name().unwrap_or("free");
            format!("\n  slot {number}, team {}: {name}{you}{ready}", slot.team())
        };
        let mut lines: String = slots().map(line).collect();
        if own.is_none() && !lines.is_empty() {
            lines += "\n  you have no slot";
        }
        return (!lines.is_empty()).then(|| format!("the lobby of {}:{lines}", lobby.title()));
    }
    let awaited: Vec<&str> =
        slots().filter(|it| it.0.is_awaited()).filter_map(|it| it.0.name()).collect();
    Some(match (lobby.paused_by(), slots().find(|&(_, number)| own == Some(number))) {
        (Some(name), _) => format!("{name} has paused the match"),
        _ if !awaited.is_empty() => format!("waiting for {}", awaited.join(", ")),
        (_, Some((slot, number))) => format!("playing in slot {number}, for team {}", slot.team()),
        (_, None) => "the match is running, and you have no slot in it".to_owned(),
    })
}
