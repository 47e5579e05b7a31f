//! A value as a self-describing format gives it, before its type is known.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::MAX_NESTING;

/// With its `arbitrary_precision` feature, `serde_json` gives a number as an object with this key.
const JSON_NUMBER: &str = "$serde_json::private::Number";

#[derive(Debug)]
pub enum Data {
    Null,
    Bool(bool),
    /// A larger number becomes text.
    Whole(i64),
    Float(f64),
    Text(Box<str>),
    List(Box<[Data]>),
    /// In the order of the input. A key may be there twice.
    Object(Box<[(Data, Data)]>),
}

/// What was found, for an error.
impl fmt::Display for Data {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(value) => value.fmt(out),
            Self::Whole(number) => number.fmt(out),
            Self::Float(number) => write!(out, "{number:?}"),
            Self::Text(text) => write!(out, "{:?}", &text[..text.floor_char_boundary(60)]),
            Self::List(items) => write!(out, "a list of {}", items.len()),
            Self::Object(entries) => write!(out, "an object with {} keys", entries.len()),
        }
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Reader { depth: 0 }.deserialize(deserializer)
    }
}

/// Counts the nesting, as not every format does.
#[derive(Clone, Copy)]
struct Reader {
    depth: usize,
}

impl Reader {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        match self.depth < MAX_NESTING {
            true => Ok(Self { depth: self.depth + 1 }),
            false => Err(E::custom(format!("a value is nested more than {MAX_NESTING} deep"))),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Reader {
    type Value = Data;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Data, D::Error> {
        deserializer.deserialize_any(self)
    }
}

fn whole(number: impl TryInto<i64> + ToString + Copy) -> Data {
    number.try_into().map_or_else(|_| Data::Text(number.to_string().into()), Data::Whole)
}

impl<'de> Visitor<'de> for Reader {
    type Value = Data;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_none<E>(self) -> Result<Data, E> {
        Ok(Data::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Data, D::Error> {
        self.inner()?.deserialize(deserializer)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Data, E> {
        Ok(Data::Bool(value))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Data, E> {
        Ok(Data::Whole(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Data, E> {
        Ok(whole(number))
    }

    fn visit_i128<E>(self, number: i128) -> Result<Data, E> {
        Ok(whole(number))
    }

    fn visit_u128<E>(self, number: u128) -> Result<Data, E> {
        Ok(whole(number))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Data, E> {
        Ok(Data::Float(number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Data, E> {
        Ok(Data::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Data, A::Error> {
        let (inner, mut items) = (self.inner()?, Vec::new());
        while let Some(item) = input.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Data::List(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Data, A::Error> {
        let (inner, mut entries) = (self.inner()?, Vec::new());
        while let Some(entry) = input.next_entry_seed(inner, inner)? {
            match entry {
                (Data::Text(key), number) if *key == *JSON_NUMBER && entries.is_empty() => {
                    return Ok(number);
                }
                entry => entries.push(entry),
            }
        }
        Ok(Data::Object(entries.into()))
    }
}
