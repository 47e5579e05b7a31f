//! The scenario's own ECS types: the tables `[fragments.NAME]`, `[tags.NAME]` and `[flags.NAME]`.

use std::collections::BTreeMap;

use throng_ecs::{Channel, Scalar, World};

use super::Rules;
use throng_schema::{Choice, InputError, Named, Needed, Value, table};

/// The prefixes of the engine's own fragment names. A scenario cannot use them.
const RESERVED: [&str; 5] = ["battle::", "ecs::", "physics::", "script::", "sim::"];

const CHANNEL: Choice<Channel> = Choice(&[
    ("sim", Channel::Sim, " Hashed and saved. Scripts can use only this."),
    ("net", Channel::Net, " Saved, but not hashed."),
    ("local", Channel::Local, " Neither hashed nor saved."),
]);

const SCALAR: Choice<Scalar> = Choice(&[
    ("f32", Scalar::F32, " A number of about 7 digits."),
    ("f64", Scalar::F64, " A number of about 16 digits."),
    ("u8", Scalar::U8, " A whole number from 0 to 255."),
    ("u32", Scalar::U32, " A whole number from 0 to 2³² − 1."),
    ("i32", Scalar::I32, " A whole number of 32 bits, with a sign."),
    ("i64", Scalar::I64, " A whole number of 64 bits, with a sign."),
    ("entity", Scalar::Entity, " An id, or none."),
]);

table! {
    /// A fragment that has no Rust type.
    pub struct FragmentType where FragmentType::check {
        /// Its [channel](determinism.md).
        channel: Channel = Channel::Sim => CHANNEL,
        /// The type of each field. A field starts at 0, unless a unit type gives it a value.
        fields: BTreeMap<String, Scalar> = BTreeMap::new() => Needed(Named(SCALAR)),
    }
}

impl FragmentType {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let cause = "must have a field; with none, declare a tag";
        table.refuse_if(self.fields.is_empty(), "fields", cause)
    }
}

table! {
    /// A tag or a flag that has no Rust type.
    #[derive(Copy)]
    pub struct MarkType {
        /// Its [channel](determinism.md).
        channel: Channel = Channel::Sim => CHANNEL,
    }
}

/// A declaration that failed: its table, its name and the cause.
pub(crate) type DeclareError<'a> = (&'static str, &'a str, &'static str);

impl Rules {
    /// Whether the name of a fragment is one of the engine's.
    pub(crate) fn is_reserved(name: &str) -> bool {
        RESERVED.iter().any(|prefix| name.starts_with(prefix))
    }

    /// Defines the scenario's fragments, tags and flags in a new world.
    pub(crate) fn declare(&self, world: &mut World) -> Result<(), DeclareError<'_>> {
        for (name, fragment) in &self.fragments {
            let fields = fragment.fields.iter().map(|(field, &it)| (field.as_str(), it.zero()));
            define(world, "fragments", name, fragment.channel, &Vec::from_iter(fields))?;
        }
        for (name, tag) in &self.tags {
            define(world, "tags", name, tag.channel, &[])?;
        }
        for (name, flag) in &self.flags {
            define(world, "flags", name, flag.channel, &[])?;
            world.add_flag_named(name).expect("it has just been defined");
        }
        Ok(())
    }

    pub(super) fn check_declared(&self, root: &Value<'_>) -> Result<(), InputError> {
        self.declare(&mut World::new()).map_err(|(key, name, cause)| {
            let entry = root.entries_in(key).remove(name);
            entry.as_ref().unwrap_or(root).fault(&format!("cannot be declared: {cause}"))
        })
    }
}

fn define<'a>(
    world: &mut World,
    table: &'static str,
    name: &'a str,
    channel: Channel,
    fields: &[(&str, throng_ecs::Value)],
) -> Result<(), DeclareError<'a>> {
    let cause = if Rules::is_reserved(name) {
        "that name is the engine's"
    } else if name.is_empty() || name.contains('.') {
        "a name must not be empty, nor have a dot"
    } else if world.schema(name).is_some() || world.define(name, channel, fields).is_err() {
        "another fragment, tag or flag has that name"
    } else {
        return Ok(());
    };
    Err((table, name, cause))
}
