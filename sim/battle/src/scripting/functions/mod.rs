//! What scripts can ask of a battle, and do to it.
//!
//! Each resource that a function writes to must be listed in `forecast::with_no_effect`.

mod effects;
mod obstacles;
mod orders;

use throng_ecs::{Commands, Entity, World};
use throng_math::{Vec2, Vec3};
use throng_schema::suggest;
use throng_schema::text::normal_name;
use throng_script::{Call, Library, Value};

use super::{Compiled, Handles, ScriptOutput, one_line, tables};
use crate::map::Ground;
use crate::rules::{Army, Damage, Filter, ScriptedField};
use crate::state::{
    Born, Deployment, Event, Events, Group, Health, Hits, Identity, Kind, Position, Roster, Spawns,
    StructureTarget, Team, Verdict,
};

type Answer = Result<Value, String>;

/// A search of this many units costs a script one step.
const UNITS_IN_STEP: u64 = 16;
/// A message, a deployment or a hit stays in the state for a while, and costs this many more steps.
const QUEUED_STEPS: u64 = 100;

pub(super) fn add(library: &mut Library) {
    effects::add(library);
    obstacles::add(library);
    orders::add(library);
    library.function("find", 1, |world, _, call| Ok(find(world, call)?.into_iter().collect()));
    library
        .function("count", 1, |world, _, call| Ok(Value::Whole(find(world, call)?.len() as i64)));
    library.function("deploy", 1, deploy);
    library.function("hurt", 2, hurt).function("blast", 2, blast).function("fire", 1, fire);
    library.function("is_unit", 1, |world, _, call| {
        Ok((*call.value(0) != Value::Nothing && world.has::<Kind>(call.entity(0)?)).into())
    });
    library.function("team", 1, |world, _, call| {
        match world.get::<StructureTarget>(call.entity(0)?) {
            Ok(structure) => Ok(structure.team.0.into()),
            Err(_) => Ok(unit(world, call)?.team.0.into()),
        }
    });
    library.function("kind", 1, |world, _, call| {
        Ok(world.resource::<Roster>()[unit(world, call)?.kind].name.as_str().into())
    });
    library.function("is_a", 2, |world, _, call| {
        let roster = world.resource::<Roster>();
        let kind = match call.value(0) {
            Value::Text(name) => kind_named(&roster, name)?,
            _ => unit(world, call)?.kind,
        };
        Ok(roster[kind].is(call.text(1)?).into())
    });
    library.function("position", 1, |world, _, call| {
        let position = world.get::<Position>(call.entity(0)?).map_err(|it| it.to_string())?;
        Ok(position.0.into())
    });
    library.function("is_solid", 1, |world, _, call| {
        Ok(world.resource::<Ground>().walls.is_solid(call.place(0)?).into())
    });
    library.function("say", 1, |world, _, call| {
        call.spend(QUEUED_STEPS)?;
        let text = one_line(&call.value(0).to_string());
        world.resource_mut::<Events>().0.push(Event::Said { text });
        Ok(Value::Nothing)
    });
    library.function("caption", 1, |world, _, call| {
        world.resource_mut::<ScriptOutput>().caption = one_line(&call.value(0).to_string());
        Ok(Value::Nothing)
    });
    library.function("win", 1, |world, _, call| {
        world.resource_mut::<Verdict>().winner.get_or_insert(Team(call.whole(0)?));
        Ok(Value::Nothing)
    });
    library.function("draw", 0, |world, _, _| {
        world.resource_mut::<ScriptOutput>().is_draw |=
            world.resource::<Verdict>().winner.is_none();
        Ok(Value::Nothing)
    });
}

fn unit(world: &World, call: &Call<'_>) -> Result<Identity, String> {
    Identity::of(world, call.entity(0)?)
        .ok_or_else(|| call.expected(0, "a unit that is still there"))
}

fn kind_named(roster: &Roster, name: &str) -> Result<Kind, String> {
    roster.kind(&normal_name(name)).ok_or_else(|| {
        let known = Vec::from_iter(roster.kinds.iter().map(|kind| kind.name.as_str()));
        format!("unknown unit `{name}`{}", suggest(name, &known))
    })
}

/// Charges the script for a search of all the units.
fn charge_search(world: &World, call: &Call<'_>) -> Result<(), String> {
    call.spend(world.query::<&Born>().count() as u64 / UNITS_IN_STEP)
}

/// The units that pass a filter, in iteration order.
fn find(world: &World, call: &Call<'_>) -> Result<Vec<Entity>, String> {
    let roster = world.resource::<Roster>();
    let filter: Filter =
        tables::read("find", &tables::entries(call, 0, &[])?, &roster.rules, call)?;
    charge_search(world, call)?;
    let kinds = roster.kinds.iter().map(|kind| filter.only.as_ref().is_none_or(|it| kind.is(it)));
    let (kinds, disc) = (Vec::from_iter(kinds), filter.near.zip(filter.radius));
    let mut units = world.query::<(Entity, &Kind, &Team, &Group, &Position, &Health)>();
    let found = units.iter().filter(|&(_, kind, team, group, &Position(place), health)| {
        kinds.get(kind.index()) == Some(&true)
            && health.0 > 0.0
            && filter.team.is_none_or(|it| it == team.0)
            && filter.group.is_none_or(|it| it == group.0)
            && filter.region.is_none_or(|it| it.contains(place))
            && disc.is_none_or(|(centre, radius)| centre.distance(place) <= radius)
    });
    Ok(found.map(|(entity, ..)| entity).collect())
}

fn deploy(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    let (roster, entries) = (world.resource::<Roster>(), tables::entries(call, 0, &["waves"])?);
    let army: Army = tables::read("deploy", &entries, &roster.rules, call)?;
    call.spend(QUEUED_STEPS + u64::from(army.count))?;
    let mut handles = world.resource_mut::<Handles>();
    handles.last_deployment = handles.last_deployment.wrapping_add(1);
    let mut deployment = Deployment::of(&army, &roster);
    // A ticket moves each unit to another archetype and back, so units have one only if a script will be told.
    if world.resource::<Compiled>().scripts.handles("on_deployed") {
        deployment.params.ticket = Some(handles.last_deployment);
    }
    world.resource_mut::<Spawns>().musters.push(deployment);
    Ok(handles.last_deployment.into())
}

fn hurt(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    let (victim, damage) = (call.entity(0)?, damage(world, call)?);
    world.resource_mut::<Hits>().strike(None, victim, Vec2::ZERO, damage);
    Ok(Value::Nothing)
}

fn blast(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    let (place, damage) = (call.place(0)?, damage(world, call)?);
    if damage.radius == 0.0 || damage.beam > 0.0 {
        return Err("a blast needs a `radius`, and no `beam`".to_owned());
    }
    charge_search(world, call)?;
    let at = place.extend(world.resource::<Ground>().height_at(place));
    world.resource_mut::<Hits>().blast(None, at, Vec3::ZERO, damage);
    Ok(Value::Nothing)
}

/// The second argument. A plain number is normal damage.
fn damage(world: &World, call: &Call<'_>) -> Result<Damage, String> {
    call.spend(QUEUED_STEPS)?;
    let entries = match call.value(1) {
        Value::Map(entries) => entries.clone(),
        amount => [("normal".to_owned(), call.number(1).map(|_| amount.clone())?)].into(),
    };
    tables::read("damage", &entries, &world.resource::<Roster>().rules, call)
}

fn fire(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    let entries = tables::entries(call, 0, &["from", "until", "persistent"])?;
    let rules = &world.resource::<Roster>().rules;
    let field: ScriptedField = tables::read("fire", &entries, rules, call)?;
    if rules.placements.is_empty() {
        return Err(format!(
            "`{}` acts on structures, but there are no [[placements]]",
            field.target
        ));
    }
    #[cfg(feature = "physics")]
    {
        let origin = field.at.extend(world.resource::<Ground>().height_at(field.at));
        let effect = crate::rules::field_effect::effect(&field.target, &field.field, origin);
        let mut queue = world.resource_mut::<throng_physics::destruction::DestructionQueue>();
        queue.apply(effect.map_err(|it| it.to_string())?).map_err(|it| it.to_string())?;
    }
    Ok(Value::Nothing)
}
