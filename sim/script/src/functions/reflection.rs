//! Entities, and their fragments, tags and flags by name.

use std::collections::BTreeMap;

use throng_ecs::{Channel, Entity, ReflectError, Scalar, World};

use crate::{Call, Library, Value, context};

type Stored = throng_ecs::Value;

/// A query costs one step for this many entities.
const ENTITIES_IN_STEP: u64 = 16;

/// What each field and flag held before a look-ahead first wrote to it, by entity and full name.
#[derive(Debug, Default)]
pub(crate) struct UndoLog(BTreeMap<(Entity, String), Original>);

#[derive(Debug)]
enum Original {
    Field(Stored),
    Flag(bool),
}

impl UndoLog {
    fn note(entity: Entity, path: &str, original: Original) {
        context::with(|context| {
            if let Some(Self(all)) = &mut context.undo_log {
                // A lone number has two spellings, which must share an entry.
                let path = path.strip_suffix(".value").unwrap_or(path);
                all.entry((entity, path.to_owned())).or_insert(original);
            }
        });
    }

    pub fn undo(self, world: &World) {
        for ((entity, path), original) in self.0 {
            let (name, field) = split(&path);
            // This can fail only where the script's own write did.
            _ = match original {
                Original::Field(value) => world.set_field(entity, name, field, value),
                Original::Flag(was_on) => world.set_flag_named(entity, &path, was_on),
            };
        }
    }
}

pub(super) fn add(library: &mut Library) {
    let (may_write, may_move) = (library.may_write, library.may_move);
    library.function("query", 1, |world, _, call| query(world, call));
    library.function("exists", 1, |world, _, call| {
        Ok((*call.value(0) != Value::Nothing && world.contains(call.entity(0)?)).into())
    });
    library.function("has", 2, |world, _, call| {
        let (entity, name) = (call.entity(0)?, call.text(1)?);
        check_readable(world, name)?;
        let has_fragment = || world.fragment_names(entity).is_ok_and(|all| all.contains(&name));
        Ok((world.flag_named(entity, name) == Ok(true) || has_fragment()).into())
    });
    library.function("get", 2, |world, _, call| {
        let (fragment, field) = split(call.text(1)?);
        check_readable(world, fragment)?;
        load(world.field(call.entity(0)?, fragment, field).map_err(|it| explain(world, it))?)
    });
    library.function("set", 3, move |world, _, call| {
        let (entity, (fragment, field)) = (call.entity(0)?, split(call.text(1)?));
        check_writable(world, fragment, may_write)?;
        let old = world.field(entity, fragment, field).map_err(|it| explain(world, it))?;
        let new = store(call.value(2), old.scalar()).ok_or_else(|| {
            let (name, wanted) = (call.value(1), old.scalar().name());
            format!("`{name}` is {wanted}, and cannot hold {}", call.value(2).quoted())
        })?;
        UndoLog::note(entity, call.text(1)?, Original::Field(old));
        done(world, world.set_field(entity, fragment, field, new))
    });
    library.function("set_flag", 3, move |world, _, call| {
        check_writable(world, call.text(1)?, may_write)?;
        let (entity, name, is_on) = (call.entity(0)?, call.text(1)?, call.switch(2)?);
        let was_on = world.flag_named(entity, name).map_err(|it| explain(world, it))?;
        UndoLog::note(entity, name, Original::Flag(was_on));
        done(world, world.set_flag_named(entity, name, is_on))
    });
    library.function("insert", 2, move |world, commands, call| {
        check_structural(world, call.text(1)?, may_move)?;
        commands.insert_named(call.entity(0)?, call.text(1)?);
        Ok(Value::Nothing)
    });
    library.function("remove", 2, move |world, commands, call| {
        let entity = call.entity(0)?;
        check_structural(world, call.text(1)?, may_move)?;
        commands.remove_named(entity, call.text(1)?);
        Ok(Value::Nothing)
    });
}

/// The matching entities, in iteration order.
fn query(world: &World, call: &Call<'_>) -> Result<Value, String> {
    let name = call.text(0)?;
    check_readable(world, name)?;
    if is_flag(world, name) {
        let mut all = world.query::<Entity>();
        call.spend(all.count() as u64 / 2)?;
        return Ok(all.iter().filter(|&it| world.flag_named(it, name) == Ok(true)).collect());
    }
    let mut matching = world.query::<Entity>().with_named(name);
    call.spend(matching.count() as u64 / ENTITIES_IN_STEP)?;
    Ok(matching.iter().collect())
}

/// The ECS would panic at a name in another channel.
fn check_readable(world: &World, name: &str) -> Result<(), String> {
    match world.schema(name).map(|schema| schema.channel()) {
        Some(Channel::Sim) => Ok(()),
        Some(_) => Err(format!("`{name}` is not in the `sim` channel, so a script cannot use it")),
        None => Err(format!("no fragment, tag or flag is named `{name}`")),
    }
}

fn check_writable(world: &World, name: &str, may: fn(&str) -> bool) -> Result<(), String> {
    match may(name) && !name.starts_with("ecs::") {
        true => check_readable(world, name),
        false => Err(format!("a script cannot change `{name}` in that way")),
    }
}

fn check_structural(world: &World, name: &str, may: fn(&str) -> bool) -> Result<(), String> {
    check_writable(world, name, may)?;
    if is_flag(world, name) { Err(format!("`{name}` is a flag: use `set_flag`")) } else { Ok(()) }
}

fn is_flag(world: &World, name: &str) -> bool {
    world.flag_named(Entity::NONE, name).is_ok()
}

/// A fragment that is a lone number needs no field.
fn split(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or((path, "value"))
}

fn done(world: &World, result: Result<(), ReflectError>) -> Result<Value, String> {
    result.map(|()| Value::Nothing).map_err(|error| explain(world, error))
}

fn explain(world: &World, error: ReflectError) -> String {
    let ReflectError::UnknownField(fragment, _) = &error else { return error.to_string() };
    let schema = world.schema(fragment);
    let fields = Vec::from_iter(schema.iter().flat_map(|it| it.fields()).map(|it| it.name()));
    format!("{error}; its fields are: {}", fields.join(", "))
}

fn load(stored: Stored) -> Result<Value, String> {
    let whole = match stored {
        Stored::F32(number) => return Ok(number.into()),
        Stored::F64(number) => return Ok(number.into()),
        Stored::Entity(entity) => return Ok(Some(entity).filter(|&it| it != Entity::NONE).into()),
        Stored::U8(whole) => Some(whole.into()),
        Stored::U16(whole) => Some(whole.into()),
        Stored::U32(whole) => Some(whole.into()),
        Stored::U64(whole) => whole.try_into().ok(),
        Stored::U128(whole) => whole.try_into().ok(),
        Stored::I8(whole) => Some(whole.into()),
        Stored::I16(whole) => Some(whole.into()),
        Stored::I32(whole) => Some(whole.into()),
        Stored::I64(whole) => Some(whole),
        Stored::I128(whole) => whole.try_into().ok(),
        _ => None,
    };
    whole.map(Value::Whole).ok_or_else(|| format!("{stored} is too large for a whole number"))
}

fn store(value: &Value, scalar: Scalar) -> Option<Stored> {
    match (scalar, value) {
        (Scalar::Entity, Value::Entity(entity)) => Some(Stored::Entity(*entity)),
        (Scalar::Entity, Value::Nothing) => Some(Stored::Entity(Entity::NONE)),
        (Scalar::F32, _) => {
            Some(value.number()? as f32).filter(|it| it.is_finite()).map(Stored::F32)
        }
        (Scalar::F64, _) => value.number().map(Stored::F64),
        _ => scalar.whole(value.whole()?),
    }
}
