//! The canonical bytes of values that own heap data.

use std::sync::Arc;

use crate::plain::only_scalar;
use crate::{Plain, Scalar};

/// One encoding per value, the same on every machine. Resources are hashed, and orders kept, in it.
///
/// ```
/// use throng_ecs::Encode;
///
/// #[derive(Debug, PartialEq, Encode)]
/// struct Scores { names: Vec<String>, best: Option<u16> }
///
/// let scores = Scores { names: vec!["red".into()], best: Some(9) };
/// let mut bytes = Vec::new();
/// scores.encode(&mut bytes);
/// assert_eq!(Scores::decode(&mut &bytes[..]), Some(scores));
/// ```
pub trait Encode: Sized + 'static {
    /// The encoding field by field, so that a saved value can still be read after its fields have changed.
    #[doc(hidden)]
    const FIELDS: &[FieldCodec<Self>] =
        &[FieldCodec { name: "value", encode: Self::encode, scalar: Self::scalar }];

    /// Appends the value's bytes.
    fn encode(&self, output: &mut Vec<u8>);

    /// Takes one value off the front of `input`; `None` if the bytes are no value's encoding.
    fn decode(input: &mut &[u8]) -> Option<Self>;

    /// The type of the value, if it is one number or id.
    #[doc(hidden)]
    fn scalar() -> Option<Scalar> {
        None
    }

    /// Lets plain data be copied in one piece.
    #[doc(hidden)]
    fn encode_all(values: &[Self], output: &mut Vec<u8>) {
        for value in values {
            value.encode(output);
        }
    }

    #[doc(hidden)]
    fn decode_all(count: usize, input: &mut &[u8]) -> Option<Vec<Self>> {
        // `collect` would instantiate much more code for each type.
        let mut values = Vec::new();
        for _ in 0..count {
            values.push(Self::decode(input)?);
        }
        Some(values)
    }
}

/// The name and the encoder of one field.
#[derive(Debug)]
pub struct FieldCodec<T> {
    /// The field's name.
    pub name: &'static str,
    /// Appends the field's encoding.
    pub encode: fn(&T, &mut Vec<u8>),
    /// The field's type, if it is one number or id.
    pub scalar: fn() -> Option<Scalar>,
}

impl<T: Plain> Encode for T {
    fn scalar() -> Option<Scalar> {
        only_scalar(T::describe)
    }

    fn encode(&self, output: &mut Vec<u8>) {
        output.extend_from_slice(bytemuck::bytes_of(self));
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        input.split_off(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    fn encode_all(values: &[Self], output: &mut Vec<u8>) {
        output.extend_from_slice(bytemuck::cast_slice(values));
    }

    fn decode_all(count: usize, input: &mut &[u8]) -> Option<Vec<Self>> {
        let bytes = input.split_off(..count.checked_mul(size_of::<T>())?)?;
        let mut values = vec![T::zeroed(); count];
        bytemuck::cast_slice_mut(&mut values).copy_from_slice(bytes);
        Some(values)
    }
}

impl Encode for bool {
    fn encode(&self, output: &mut Vec<u8>) {
        output.push(u8::from(*self));
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        u8::decode(input).filter(|&byte| byte <= 1).map(|byte| byte == 1)
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, output: &mut Vec<u8>) {
        self.is_some().encode(output);
        T::encode_all(self.as_slice(), output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Some(if bool::decode(input)? { Some(T::decode(input)?) } else { None })
    }
}

/// Only the value is encoded, so two `Arc`s of one value are separate after decoding.
impl<T: Encode> Encode for Arc<T> {
    fn encode(&self, output: &mut Vec<u8>) {
        T::encode(self, output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        T::decode(input).map(Self::new)
    }
}

/// A count, then the items. Each item must take at least one byte, so that a false count can be refused at once.
impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, output: &mut Vec<u8>) {
        encode_list(self, output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        T::decode_all(decode_count(input)?, input)
    }
}

impl Encode for String {
    fn encode(&self, output: &mut Vec<u8>) {
        encode_list(self.as_bytes(), output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(Vec::decode(input)?).ok()
    }
}

/// Reads a count of items, and refuses one that is larger than the bytes that are left.
pub(crate) fn decode_count(input: &mut &[u8]) -> Option<usize> {
    u64::decode(input).filter(|&count| count <= input.len() as u64).map(|count| count as usize)
}

/// Appends a count and then the items, as a `Vec` does. One buffer in a column is such a list of bytes.
pub fn encode_list<T: Encode>(values: &[T], output: &mut Vec<u8>) {
    (values.len() as u64).encode(output);
    T::encode_all(values, output);
}
