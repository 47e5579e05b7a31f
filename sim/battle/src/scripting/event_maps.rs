//! The map that a handler gets for an event.

use throng_math::Vec3;
use throng_script::Value;

use crate::combat::apply_damage::IncomingHit;
use crate::state::{Cause, Event, Identity, MoraleState, Roster};

type Entry = (&'static str, Value);

pub(super) fn describe(event: &Event, roster: &Roster) -> Value {
    match *event {
        Event::Spawned { unit, position } => about(unit, [at(position)], roster),
        Event::Attacked { unit, target, weapon, position } => {
            let more = [("target", target.into()), ("weapon", weapon.into()), at(position)];
            about(unit, more, roster)
        }
        Event::Hit { unit, by, damage, critical, weapon, position, .. } => {
            let is_critical = critical;
            let hit =
                IncomingHit { victim: unit, by, weapon, position, is_critical, amount: damage };
            describe_hit(&hit, damage, roster)
        }
        Event::Died { unit, position, cause } => {
            let (cause, by) = match cause {
                Cause::Damage(by) => ("damage", by),
                Cause::Suicide => ("suicide", None),
                Cause::Age => ("age", None),
                Cause::Depth => ("depth", None),
            };
            about(unit, [attacker(by, roster), at(position), ("cause", cause.into())], roster)
        }
        Event::Impact { type_index, by, position, .. } => {
            let kind = roster.projectiles.get(usize::from(type_index)).map(|(name, _)| &**name);
            Value::map([("kind", kind.into()), attacker(Some(by), roster), at(position)])
        }
        Event::Collected { unit, item_index, count, position } => {
            let item = roster.items.get(usize::from(item_index)).map(|(name, _)| &**name);
            let more = [("item", item.into()), ("count", count.into()), ("at", position.into())];
            about(unit, more, roster)
        }
        Event::Wave { army, number } => {
            Value::map([("army", army.into()), ("number", (number as i64).into())])
        }
        Event::Arrived { team, kind, to } => {
            let kind = roster[kind].name.as_str().into();
            Value::map([("team", team.0.into()), ("kind", kind), ("to", to.into())])
        }
        Event::Refused { player, ref reason } => {
            Value::map([("player", player.0.into()), ("reason", reason.to_string().into())])
        }
        Event::Used { unit, ability, target, position } => {
            let ability = roster.abilities.get(usize::from(ability.0)).map(String::as_str);
            let more = [("ability", ability.into()), ("target", target.into()), at(position)];
            about(unit, more, roster)
        }
        Event::Deployed { unit, deployment } => {
            about(unit, [("deployment", deployment.into())], roster)
        }
        Event::Morale { regiment, team, state, position } => {
            let state = match state {
                MoraleState::Steady => "steady",
                MoraleState::Wavering => "wavering",
                MoraleState::Routing => "routing",
                MoraleState::Shattered => "shattered",
            };
            let own = [("regiment", regiment.number().into()), ("team", team.0.into())];
            Value::map(own.into_iter().chain([("state", state.into()), ("at", position.into())]))
        }
        Event::Said { .. } => Value::Nothing,
    }
}

/// A hit has the same keys before it lands and after.
pub(super) fn describe_hit(hit: &IncomingHit, damage: f32, roster: &Roster) -> Value {
    let more = [
        attacker(hit.by, roster),
        ("damage", damage.into()),
        ("critical", hit.is_critical.into()),
        ("weapon", hit.weapon.into()),
        at(hit.position),
    ];
    about(hit.victim, more, roster)
}

fn about(unit: Identity, more: impl IntoIterator<Item = Entry>, roster: &Roster) -> Value {
    let kind = roster[unit.kind].name.as_str().into();
    let own = [("unit", unit.entity.into()), ("kind", kind), ("team", unit.team.0.into())];
    Value::map(own.into_iter().chain(more))
}

fn attacker(by: Option<Identity>, roster: &Roster) -> Entry {
    ("by", by.map(|by| about(by, [], roster)).into())
}

fn at(position: Vec3) -> Entry {
    ("at", position.truncate().into())
}
