//! Numbers and ids that keep their bits in any text format.
//!
//! JSON has no NaN or infinity, many tools hold every number as an `f64` and drop the sign of zero, and fast parsers
//! miss the last bit of a long fraction. So a number that any of these could change is written as a string.

use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize, Serializer};
use throng_ecs::{Encode, Entity, Scalar, Value};

use super::data::Data;

/// Every parser reads a whole number below this exactly, even as an `f64` with `.0` after it.
const EXACT_WHOLE: u64 = 10_u64.pow(14);
/// A NaN with other bits is written with them, as in `NaN 0xffc00000`.
const USUAL_NAN_32: u64 = 0x7fc0_0000;
const USUAL_NAN_64: u64 = 0x7ff8_0000_0000_0000;

pub fn serialize<S: Serializer>(value: Value, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = match value {
        Value::U8(it) => Some(it.into()),
        Value::U16(it) => Some(it.into()),
        Value::U32(it) => Some(it.into()),
        Value::U64(it) => it.try_into().ok(),
        Value::U128(it) => it.try_into().ok(),
        Value::I8(it) => Some(it.into()),
        Value::I16(it) => Some(it.into()),
        Value::I32(it) => Some(it.into()),
        Value::I64(it) => Some(it),
        Value::I128(it) => it.try_into().ok(),
        _ => None,
    };
    let float = match value {
        Value::F32(it) => safe_f32(it),
        Value::F64(it) => safe_f64(it),
        _ => None,
    };
    match (whole.filter(|it: &i64| it.unsigned_abs() < EXACT_WHOLE), float) {
        (Some(whole), _) => whole.serialize(serializer),
        (_, Some(float)) => float.serialize(serializer),
        _ => serializer.serialize_str(&text(value)),
    }
}

/// Text from which [`parse`] gets the same bits.
pub fn text(value: Value) -> String {
    let (bits, usual) = match value {
        Value::F32(it) if it.is_nan() => (it.to_bits().into(), USUAL_NAN_32),
        Value::F64(it) if it.is_nan() => (it.to_bits(), USUAL_NAN_64),
        _ => return value.to_string(),
    };
    if bits == usual { "NaN".to_owned() } else { format!("NaN {bits:#x}") }
}

/// The `f64` that prints as this `f32` does, unless a small error in reading it would give another `f32`.
fn safe_f32(number: f32) -> Option<f64> {
    const MARGIN: f64 = 8.0 * f64::EPSILON;
    let wide: f64 = format!("{number:e}").parse().ok()?;
    let is_kept = |factor: f64| ((wide * factor) as f32).to_bits() == number.to_bits();
    let is_ordinary = number.is_finite() && number.to_bits() != (-0.0_f32).to_bits();
    (is_ordinary && is_kept(1.0 - MARGIN) && is_kept(1.0 + MARGIN)).then_some(wide)
}

/// The number, if its digits and its power of ten are both exact as an `f64`. Every parser reads those exactly.
fn safe_f64(number: f64) -> Option<f64> {
    let is_short = || {
        let text = format!("{number:e}");
        text.bytes().take_while(|&it| it != b'e').filter(u8::is_ascii_digit).count() <= 15
    };
    (number.to_bits() == 0 || ((1e-7..EXACT_WHOLE as f64).contains(&number.abs()) && is_short()))
        .then_some(number)
}

/// Appends the encoding of a number; `None` if it is not one that the type can hold.
pub fn read(scalar: Scalar, data: &Data, output: &mut Vec<u8>) -> Option<()> {
    match (scalar, data) {
        (_, Data::Text(text)) => return parse(scalar, text, output),
        (Scalar::F32, &Data::Whole(number)) => (number as f32).encode(output),
        (Scalar::F64, &Data::Whole(number)) => (number as f64).encode(output),
        (Scalar::F32, &Data::Float(number)) => {
            Some(number as f32).filter(|it| it.is_finite() == number.is_finite())?.encode(output);
        }
        (Scalar::F64, &Data::Float(number)) => number.encode(output),
        (_, &Data::Whole(number)) => {
            scalar.whole(number)?;
            output.extend_from_slice(&i128::from(number).to_le_bytes()[..scalar.size()]);
        }
        (_, &Data::Float(number)) if number.fract() == 0.0 && number.abs() < EXACT_WHOLE as f64 => {
            return read(scalar, &Data::Whole(number as i64), output);
        }
        _ => return None,
    }
    Some(())
}

fn parse(scalar: Scalar, text: &str, output: &mut Vec<u8>) -> Option<()> {
    let nan_bits = |usual: u64| match text.strip_prefix("NaN")? {
        "" => Some(usual),
        rest => u64::from_str_radix(rest.strip_prefix(" 0x")?, 16).ok(),
    };
    // A number that is too large parses as infinity.
    let is_meant = |is_finite: bool| is_finite || matches!(text, "inf" | "-inf");
    match scalar {
        Scalar::F32 => match nan_bits(USUAL_NAN_32) {
            Some(bits) => {
                u32::try_from(bits).ok().filter(|&it| f32::from_bits(it).is_nan())?.encode(output)
            }
            None => text.parse::<f32>().ok().filter(|it| is_meant(it.is_finite()))?.encode(output),
        },
        Scalar::F64 => match nan_bits(USUAL_NAN_64) {
            Some(bits) => f64::from_bits(bits).is_nan().then_some(bits)?.encode(output),
            None => text.parse::<f64>().ok().filter(|it| is_meant(it.is_finite()))?.encode(output),
        },
        Scalar::U64 => text.parse::<u64>().ok()?.encode(output),
        Scalar::U128 => text.parse::<u128>().ok()?.encode(output),
        Scalar::I128 => text.parse::<i128>().ok()?.encode(output),
        Scalar::Entity => {
            Entity::deserialize(StrDeserializer::<Error>::new(text)).ok()?.encode(output)
        }
        _ => return read(scalar, &Data::Whole(text.parse().ok()?), output),
    }
    Some(())
}
