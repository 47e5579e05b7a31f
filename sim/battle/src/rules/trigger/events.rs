//! What sets a trigger off.

use super::node::{Code, Node, NodeForm, NodeType, joined};
use crate::rules::ability::AbilityName;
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
    /// Which hits or deaths an event is about.
    pub struct Victim {
        /// Only those of units of this team.
        team: Option<u8> = None => Optional(TEAM),
        /// Only those of units of this type or with this tag.
        only: Option<String> = None => Optional(Label),
        /// Only those that come from a unit of this type or with this tag.
        by: Option<String> = None => Optional(Label),
    }
}

table! {
    /// Which uses of an ability an event is about.
    pub struct AbilityUse {
        /// Only those by units of this team.
        team: Option<u8> = None => Optional(TEAM),
        /// Only those by units of this type or with this tag.
        only: Option<String> = None => Optional(Label),
        /// Only those of this ability.
        ability: Option<String> = None => Optional(AbilityName),
    }
}

table! {
    /// Which waves an event is about.
    pub struct Wave {
        /// Only waves of this entry of `armies`, from 0.
        army: Option<u32> = None => Optional(Whole(0..=1023, "")),
    }
}

table! {
    /// Which routs an event is about.
    #[derive(Copy)]
    pub struct Rout {
        /// Only those of this team's regiments.
        team: Option<u8> = None => Optional(TEAM),
    }
}

impl Victim {
    fn code(&self, handler: &'static str) -> Code {
        // The attacker may be gone, so the test is of its type's name.
        let by = self
            .by
            .as_ref()
            .map(|by| format!("event.by != () && is_a(event.by.kind, {})", quote(by)));
        on_unit(handler, self.team, self.only.as_deref(), by)
    }
}

pub(super) fn start() -> Node {
    Node { written: r#"{ node = "start" }"#.to_owned(), code: on("on_start()", []) }
}

fn node_types() -> Vec<NodeType> {
    let of_unit = |name, handler, about| {
        NodeType::new(name, about, move |it: &Subject| {
            on_unit(handler, it.team, it.only.as_deref(), None)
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
        of_unit(
            "deployed",
            "on_deployed(event)",
            "A unit appears that a trigger or a script deployed.",
        ),
        of_unit("attacked", "on_attacked(event)", "A unit attacks."),
        NodeType::new("hitting", "A hit is about to land on a unit.", |it: &Victim| Code {
            has_pending_hit: true,
            ..it.code("on_hitting(event)")
        }),
        NodeType::new("hit", "A unit is hit.", |it: &Victim| it.code("on_hit(event)")),
        NodeType::new("died", "A unit dies.", |it: &Victim| it.code("on_died(event)")),
        of_unit("collected", "on_collected(event)", "A unit picks up loot."),
        NodeType::new("used", "A unit uses an ability.", |it: &AbilityUse| {
            let ability = it.ability.as_ref().map(|it| format!("event.ability == {}", quote(it)));
            on_unit("on_used(event)", it.team, it.only.as_deref(), ability)
        }),
        NodeType::new("routed", "A regiment routs, or is shattered.", |it: &Rout| {
            let is_broken =
                r#"(event.state == "routing" || event.state == "shattered")"#.to_owned();
            on(
                "on_morale(event)",
                it.team.map(|team| format!("event.team == {team}")).into_iter().chain([is_broken]),
            )
        }),
        NodeType::new("wave", "A wave comes.", |it: &Wave| {
            on("on_wave(event)", it.army.map(|army| format!("event.army == {army}")))
        }),
    ]
}

/// An event that has a unit. `more` is a test besides those of the unit's team and type.
fn on_unit(
    handler: &'static str,
    team: Option<u8>,
    only: Option<&str>,
    more: Option<String>,
) -> Code {
    let team = team.map(|team| format!("event.team == {team}"));
    let only = only.map(|only| format!("event.unit.is_a({})", quote(only)));
    Code { has_unit: true, ..on(handler, [team, only, more].into_iter().flatten()) }
}

fn on(handler: &'static str, tests: impl IntoIterator<Item = String>) -> Code {
    Code { handler, ..joined(&Vec::from_iter(tests), "&&").into() }
}
