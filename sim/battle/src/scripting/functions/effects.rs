//! The functions that change a unit's numbers: effects, upgrades, and a change of type.
//!
//! An event may name a unit that is gone, so none of these fails for such a unit.

use throng_ecs::{Commands, Entity, World};
use throng_schema::suggest;
use throng_schema::text::normal_name;
use throng_script::{Call, Library, Value};

use super::{Answer, QUEUED_STEPS, kind_named};
use crate::rules::Upgrade;
use crate::scripting::tables;
use crate::state::{ActiveEffects, EffectId, Effects, Kind, Roster, Spawns, Team};

/// A change to one unit waits in a queue for at most a tick, and costs this many more steps.
const CHANGE_STEPS: u64 = 10;

pub(super) fn add(library: &mut Library) {
    library.function("apply_effect", 2, |world, _, call| queue(world, call, Effects::apply));
    library.function("remove_effect", 2, |world, _, call| queue(world, call, Effects::remove));
    library.function("effect_stacks", 2, |world, _, call| {
        let (unit, effect) = (call.entity(0)?, effect_named(world, call.text(1)?)?);
        Ok(world.get::<ActiveEffects>(unit).map_or(0, |active| active.stacks(effect)).into())
    });
    library.function("upgrade", 2, upgrade).function("change_type", 2, change_type);
}

fn effect_named(world: &World, name: &str) -> Result<EffectId, String> {
    let roster = world.resource::<Roster>();
    roster.effect(&normal_name(name)).ok_or_else(|| {
        let known = Vec::from_iter(roster.effects.iter().map(|(name, _)| name.as_str()));
        format!("unknown effect `{name}`{}", suggest(name, &known))
    })
}

fn queue(world: &World, call: &Call<'_>, change: fn(&mut Effects, Entity, EffectId)) -> Answer {
    let (unit, effect) = (call.entity(0)?, effect_named(world, call.text(1)?)?);
    call.spend(CHANGE_STEPS)?;
    if world.has::<Kind>(unit) {
        change(&mut world.resource_mut(), unit, effect);
    }
    Ok(Value::Nothing)
}

/// The second argument is a table as in a team's `upgrades`, or only the name of an effect.
fn upgrade(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    let team = Team(call.whole(0)?);
    let entries = match call.value(1) {
        Value::Map(entries) => entries.clone(),
        name @ Value::Text(_) => [("effect".to_owned(), name.clone())].into(),
        _ => return Err(call.expected(1, "the name of an effect, or a map")),
    };
    let Upgrade { effect, only } =
        tables::read("upgrade", &entries, &world.resource::<Roster>().rules, call)?;
    let effect = effect_named(world, &effect)?;
    call.spend(QUEUED_STEPS)?;
    world.resource_mut::<Effects>().upgrade(team, only.as_deref(), effect);
    Ok(Value::Nothing)
}

fn change_type(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    let (unit, kind) = (call.entity(0)?, kind_named(&world.resource(), call.text(1)?)?);
    call.spend(CHANGE_STEPS)?;
    if world.has::<Kind>(unit) {
        world.resource_mut::<Spawns>().change_type(unit, kind);
    }
    Ok(Value::Nothing)
}
