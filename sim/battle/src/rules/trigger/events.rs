//! What sets a trigger off.

use super::node::{Code, Node, NodeForm, NodeType, joined};
use crate::rules::label::Label;
use crate::rules::{SECONDS, TEAM};
use throng_schema::text::quote;
use throng_schema::{Needed, Optional, Whole, table};

pub(super) const EVENT: NodeForm = NodeForm(node_types, || NodeForm::keys(node_types()));

table! {
    /// When a `time` event comes.
    #[derive(Copy)]
    pub struct Timer {
        /// The first time.
        at: f32 = 0.0 => Needed(SECONDS),
        /// It then repeats at this interval, which is at least a tick.
        every: Option<f32> = None => Optional(SECONDS),
    }
}

table! {
    /// Which units an event is about.
    pub struct Subject {
        /// Only units of this team.
        team: Option<u8> = None => Optional(TEAM),
        /// Only units of this type or with this tag.
        only: Option<String> = None => Optional(Label),
    }
}

table! {
    /// Which waves an event is about.
    pub struct Wave {
        /// Only waves of this entry of `armies`, from 0.
        army: Option<u32> = None => Optional(Whole(0..=1023, "")),
    }
}

pub(super) fn start() -> Node {
    Node { written: r#"{ node = "start" }"#.to_owned(), code: on("on_start()", []) }
}

fn node_types() -> Vec<NodeType> {
    let of_unit = |name, handler, about| {
        NodeType::new(name, about, move |it: &Subject| {
            let team = it.team.map(|team| format!("event.team == {team}"));
            let only = it.only.as_ref().map(|only| format!("event.unit.is_a({})", quote(only)));
            Code { has_unit: true, ..on(handler, team.into_iter().chain(only)) }
        })
    };
    vec![
        NodeType::bare("start", "The battle begins.", start().code),
        NodeType::new("time", "A time has come.", |&timer: &Timer| Code {
            timer: Some(timer),
            ..on("on_tick()", [])
        }),
        NodeType::bare("tick", "Any tick begins.", on("on_tick()", [])),
        of_unit("spawned", "on_spawned(event)", "A unit appears, after the start."),
        of_unit("attacked", "on_attacked(event)", "A unit attacks."),
        of_unit("hit", "on_hit(event)", "A unit is hit."),
        of_unit("died", "on_died(event)", "A unit dies."),
        of_unit("collected", "on_collected(event)", "A unit picks up loot."),
        NodeType::new("wave", "A wave comes.", |it: &Wave| {
            on("on_wave(event)", it.army.map(|army| format!("event.army == {army}")))
        }),
    ]
}

fn on(handler: &'static str, tests: impl IntoIterator<Item = String>) -> Code {
    Code { handler, ..joined(&Vec::from_iter(tests), "&&").into() }
}
