//! `Serialize` and `Deserialize` for [`Entity`].

use serde::de::{Error, Unexpected};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Entity;

/// In a format that people read, an id is text such as `3v1`, as it prints. In any other it is a `u64`.
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.collect_str(&format_args!("{self:?}")),
            false => serializer.serialize_u64(self.to_bits()),
        }
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return u64::deserialize(deserializer).map(Self::from_bits);
        }
        let text = String::deserialize(deserializer)?;
        let expected = "an entity id such as \"3v1\"";
        parse(&text).ok_or_else(|| Error::invalid_value(Unexpected::Str(&text), &expected))
    }
}

fn parse(text: &str) -> Option<Entity> {
    let local = text.strip_prefix("local ");
    let (index, generation) = local.unwrap_or(text).split_once('v')?;
    let index = index.parse::<u32>().ok().filter(|&it| (it as usize) < Entity::MAX_INDICES)?;
    let index_bits = Entity::first(index, local.is_some()).to_bits() as u32;
    Some(Entity::from_bits(
        u64::from(generation.parse::<u32>().ok()?) << 32 | u64::from(index_bits),
    ))
}
