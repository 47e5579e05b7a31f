//! All that scripts keep from one turn to the next.

use std::collections::BTreeMap;

use rhai::{Dynamic, Engine, ImmutableString, Module};
use throng_ecs::{Encode, Resource};

use crate::context::{self, with_world};
use crate::meter::{ENTRY_BYTES, MAX_NESTING};
use crate::value::{decode_entries, encode_entries};
use crate::{ScriptError, Value, dynamic, engine};

/// The name by which every function knows the entries.
pub(crate) const STATE: &str = "state";
/// The limit on `state`, all of which is hashed in every tick.
const MAX_MIB: u64 = 1;

/// The resource that holds the scripts' `state`, and their failure. A world needs one for a
/// [`Turn`](crate::Turn).
#[derive(Clone, Debug, Default, Encode, Resource)]
#[channel(sim, name = "script::Memory")]
pub struct Memory {
    state: Entries,
    stopped_at: Option<SourceLine>,
    /// The wording may differ between two builds that give the same hashes.
    #[unhashed]
    cause: String,
}

#[derive(Clone, Debug, Default)]
struct Entries(BTreeMap<String, Value>);

#[derive(Clone, Copy, Debug, Encode)]
struct SourceLine {
    script: u32,
    line: u32,
}

impl Memory {
    /// What a script sees as `state.NAME`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.state.0.get(name)
    }

    /// Why the scripts have stopped, if they have. None of them runs again.
    pub fn failure(&self) -> Option<ScriptError> {
        let SourceLine { script, line } = self.stopped_at?;
        Some(ScriptError { script, line, cause: self.cause.clone() })
    }

    pub(crate) fn stop(&mut self, ScriptError { script, line, cause }: ScriptError) {
        (self.stopped_at, self.cause) = (Some(SourceLine { script, line }), cause);
    }
}

impl Encode for Entries {
    fn encode(&self, output: &mut Vec<u8>) {
        encode_entries(&self.0, output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        decode_entries(input, Some(MAX_NESTING)).map(Self)
    }
}

/// What `state` is to Rhai, which takes an unknown property for an index. So `state.list.push(1)`
/// reads the entry, changes the copy, and writes that back.
#[derive(Clone)]
struct Handle;

pub(crate) fn register(engine: &mut Engine) {
    let mut module = Module::new();
    module.set_var(STATE, Handle);
    engine.register_global_module(module.into()).register_type_with_name::<Handle>(STATE);
    engine.register_indexer_get(|_: &mut Handle, name: ImmutableString| {
        let result = read(&name);
        context::try_with(|_| result)
    });
    engine.register_indexer_set(|_: &mut Handle, name: ImmutableString, value: Dynamic| {
        let result = dynamic::to_value(&value).and_then(|value| write(&name, value));
        context::try_with(|_| result)
    });
}

fn read(name: &str) -> Result<Dynamic, String> {
    with_world(STATE, |world| {
        let memory = world.resource::<Memory>();
        let value = memory.get(name).unwrap_or(&Value::Nothing);
        context::with(|context| engine::copy_to_script(value, context))
    })
}

/// An entry that is `()` is not kept.
fn write(name: &str, value: Value) -> Result<(), String> {
    let size = |name: &str, value: &Value| ENTRY_BYTES + name.len() as u64 + value.size();
    let value = Some(value).filter(|value| *value != Value::Nothing);
    with_world(STATE, |world| {
        let entries = &mut world.resource_mut::<Memory>().state.0;
        let before = context::with(|context| context.state_bytes)
            .unwrap_or_else(|| entries.iter().map(|(name, value)| size(name, value)).sum());
        let [old, new] = [entries.get(name), value.as_ref()].map(|it| it.map(|it| size(name, it)));
        let after = before - old.unwrap_or(0) + new.unwrap_or(0);
        if after > MAX_MIB << 20 {
            return Err(format!("`state` would pass the limit of {MAX_MIB} MiB of memory"));
        }
        context::with(|context| context.state_bytes = Some(after));
        match value {
            Some(value) => entries.insert(name.to_owned(), value),
            None => entries.remove(name),
        };
        Ok(())
    })
}
