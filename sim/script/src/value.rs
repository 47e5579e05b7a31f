//! What passes between a script and its game, and what a script keeps.

use std::collections::BTreeMap;
use std::fmt;

use throng_ecs::{Encode, Entity};
use throng_math::Vec2;

use crate::meter::{ENTRY_BYTES, MAP_BYTES, MAX_NESTING, VALUE_BYTES};

/// A script's value. A value that comes from a script has only finite numbers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `()`.
    Nothing,
    /// `true` or `false`.
    Switch(bool),
    /// An integer.
    Whole(i64),
    /// A float.
    Number(f64),
    /// A string.
    Text(String),
    /// The id of an entity, which may be dead.
    Entity(Entity),
    /// An array.
    List(Vec<Value>),
    /// An object map.
    Map(BTreeMap<String, Value>),
}

impl Value {
    /// A map with these entries.
    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Self::Whole(whole) => Some(whole as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Accepts `3.0` as `3`.
    pub(crate) fn whole(&self) -> Option<i64> {
        match *self {
            Self::Whole(whole) => Some(whole),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 9e18 => {
                Some(number as i64)
            }
            _ => None,
        }
    }

    /// The size in bytes that the meter charges for it.
    pub(crate) fn size(&self) -> u64 {
        let entry = |(key, value): (&String, &Self)| ENTRY_BYTES + key.len() as u64 + value.size();
        VALUE_BYTES
            + match self {
                Self::Text(text) => text.len() as u64,
                Self::List(items) => items.iter().map(Self::size).sum(),
                Self::Map(entries) => MAP_BYTES + entries.iter().map(entry).sum::<u64>(),
                _ => 0,
            }
    }

    /// As a script would write it, for a message or within a list.
    pub(crate) fn quoted(&self) -> String {
        match self {
            Self::Text(text) => format!("\"{text}\""),
            other => other.to_string(),
        }
    }

    fn decode_within(input: &mut &[u8], depth: u32) -> Option<Self> {
        let inner = depth.checked_sub(1);
        Some(match u8::decode(input)? {
            0 => Self::Nothing,
            1 => Self::Switch(bool::decode(input)?),
            2 => Self::Whole(i64::decode(input)?),
            3 => Self::Number(f64::decode(input).filter(|number| number.is_finite())?),
            4 => Self::Text(String::decode(input)?),
            5 => Self::Entity(Entity::decode(input)?),
            6 => {
                let items = (0..u64::decode(input)?).map(|_| Self::decode_within(input, inner?));
                Self::List(items.collect::<Option<_>>()?)
            }
            7 => Self::Map(decode_entries(input, inner)?),
            _ => return None,
        })
    }
}

impl Encode for Value {
    fn encode(&self, output: &mut Vec<u8>) {
        fn tagged(tag: u8, value: &impl Encode, output: &mut Vec<u8>) {
            output.push(tag);
            value.encode(output);
        }
        match self {
            Self::Nothing => output.push(0),
            Self::Switch(switch) => tagged(1, switch, output),
            Self::Whole(whole) => tagged(2, whole, output),
            Self::Number(number) => tagged(3, number, output),
            Self::Text(text) => tagged(4, text, output),
            Self::Entity(entity) => tagged(5, entity, output),
            Self::List(items) => tagged(6, items, output),
            Self::Map(entries) => {
                output.push(7);
                encode_entries(entries, output);
            }
        }
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Self::decode_within(input, MAX_NESTING)
    }
}

pub(crate) fn encode_entries(entries: &BTreeMap<String, Value>, output: &mut Vec<u8>) {
    (entries.len() as u64).encode(output);
    for (key, value) in entries {
        key.encode(output);
        value.encode(output);
    }
}

/// With no `depth` left, only an empty map can be read.
pub(crate) fn decode_entries(
    input: &mut &[u8],
    depth: Option<u32>,
) -> Option<BTreeMap<String, Value>> {
    let entries = (0..u64::decode(input)?)
        .map(|_| Some((String::decode(input)?, Value::decode_within(input, depth?)?)));
    let entries: Vec<_> = entries.collect::<Option<_>>()?;
    entries.is_sorted_by(|a, b| a.0 < b.0).then(|| entries.into_iter().collect())
}

/// The value as a script prints it. Rust formats a float without the platform's help, so all machines agree.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => out.write_str("()"),
            Self::Switch(switch) => write!(out, "{switch}"),
            Self::Whole(whole) => write!(out, "{whole}"),
            Self::Number(number) => write!(out, "{number}"),
            Self::Text(text) => out.write_str(text),
            Self::Entity(entity) => write!(out, "{}v{}", entity.index(), entity.generation()),
            Self::List(items) => {
                write!(out, "[{}]", Vec::from_iter(items.iter().map(Self::quoted)).join(", "))
            }
            Self::Map(entries) => {
                let pairs = entries.iter().map(|(key, value)| format!("{key}: {}", value.quoted()));
                write!(out, "#{{{}}}", Vec::from_iter(pairs).join(", "))
            }
        }
    }
}

macro_rules! conversions {
    ($($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Switch, u8 => Whole, u16 => Whole, u32 => Whole, i64 => Whole, f32 => Number,
    f64 => Number, &str => Text, String => Text, Entity => Entity,
}

/// A place is `[x, y]`.
impl From<Vec2> for Value {
    fn from(place: Vec2) -> Self {
        place.to_array().into_iter().collect()
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nothing, T::into)
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(T::into).collect())
    }
}
