//! The tags, fragments and flags that a scenario adds to a unit type.

use std::collections::BTreeSet;

use throng_ecs::{Channel, Entity, Scalar, Schema, Template, Value, World};

use crate::rules::{Rules, UnitType};

/// Adds them to a unit type's template, and defines any that the world does not know.
pub(crate) fn add(
    spec: &UnitType,
    rules: &Rules,
    world: &mut World,
    template: &mut Template,
) -> Result<(), String> {
    for name in spec.tags.iter().chain(spec.fragments.keys()) {
        let shown = name.escape_debug();
        if name.is_empty() || Rules::is_reserved(name) {
            return Err(format!("cannot carry `{shown}`: that name is the engine's"));
        }
        if rules.flags.contains_key(name) {
            return Err(format!("has `{shown}` as a tag or a fragment, but it is a flag"));
        } else if world.schema(name).is_none() {
            define(name, rules, world)?;
        }
        let is_declared = rules.fragments.contains_key(name) || rules.tags.contains_key(name);
        let schema = world.schema(name).filter(|it| is_declared || it.channel() == Channel::Sim);
        let schema =
            schema.ok_or(format!("cannot carry `{shown}`: it is not in the `sim` channel"))?;
        template.with_named(name);
        for (field, &number) in spec.fragments.get(name).into_iter().flatten() {
            template.with_field(name, field, convert(&schema, field, number)?);
        }
    }
    spec.flags.iter().for_each(|flag| _ = template.with_flag(flag));
    Ok(())
}

/// Takes those of one type off a unit, and gives it those of another. What both types have keeps its values.
///
/// The simulation may not touch `net` or `local` data, so those stay as they are.
pub(crate) fn exchange(world: &mut World, unit: Entity, old: &UnitType, new: &UnitType) {
    let is_sim = |name: &&String| world.schema(name).is_some_and(|it| it.channel() == Channel::Sim);
    let names = |spec: &UnitType| {
        BTreeSet::from_iter(spec.tags.iter().chain(spec.fragments.keys()).filter(is_sim).cloned())
    };
    let flags = Vec::from_iter(old.flags.iter().chain(&new.flags).filter(is_sim));
    let (before, after) = (names(old), names(new));
    // The roster has checked each name and field, and a script may have removed a fragment already.
    before.difference(&after).for_each(|name| _ = world.remove_named(unit, name));
    for name in after.difference(&before) {
        _ = world.insert_named(unit, name);
        for (field, &number) in new.fragments.get(name).into_iter().flatten() {
            if let Some(Ok(value)) =
                world.schema(name).map(|schema| convert(&schema, field, number))
            {
                _ = world.set_field(unit, name, field, value);
            }
        }
    }
    for flag in flags {
        if old.flags.contains(flag) != new.flags.contains(flag) {
            _ = world.set_flag_named(unit, flag, new.flags.contains(flag));
        }
    }
}

/// A fragment with each field that any unit type gives it.
fn define(name: &str, rules: &Rules, world: &mut World) -> Result<(), String> {
    let uses = rules.units.values().filter_map(|unit| unit.fragments.get(name));
    let fields: BTreeSet<&str> =
        uses.flat_map(|fields| fields.keys().map(String::as_str)).collect();
    let fields: Vec<_> = fields.into_iter().map(|field| (field, Value::F32(0.0))).collect();
    world.define(name, Channel::Sim, &fields).map_err(|error| error.to_string())
}

fn convert(schema: &Schema, field: &str, number: f64) -> Result<Value, String> {
    let name = format!("{}.{}", schema.name().escape_debug(), field.escape_debug());
    let Some(place) = schema.field(field).filter(|_| !schema.is_buffer()) else {
        let known: Vec<&str> = schema.fields().iter().map(|field| field.name()).collect();
        return Err(format!("sets `{name}`, but the fields are: {}", known.join(", ")));
    };
    let value = match place.scalar() {
        Scalar::F32 => Some(Value::F32(number as f32)),
        Scalar::F64 => Some(Value::F64(number)),
        integer => integer.whole(number as i64).filter(|_| number.fract() == 0.0),
    };
    value.ok_or(format!("sets `{name}` to {number}, which is no {}", place.scalar().name()))
}
