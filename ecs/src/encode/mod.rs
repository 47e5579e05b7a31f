//! The canonical bytes of values that are not plain data, and descriptions of those bytes.
//!
//! | Type | Bytes, with numbers in little-endian order |
//! |---|---|
//! | Plain data | As in memory |
//! | `bool`, `char` | 0 or 1 in a byte; the code point as a `u32` |
//! | Struct, tuple, array | The members in order |
//! | Enum, `Option` | The variant's position in a byte, then its fields |
//! | `String`, list, set, map | A `u64` count, then the UTF-8 bytes, the items, or each key and its value |
//! | `Box`, `Arc` | The value |
//!
//! Keys rise strictly. A [`TypeTree`] describes such bytes, and a [`Part`] reads them with no code of the type.

mod bytewise;
mod depth;
mod part;
#[cfg(feature = "derive")]
mod refused;
mod stack;
mod standard;
mod tree;

pub use bytewise::Bytewise;
pub(crate) use depth::{
    Depth, decode_fragments, decode_whole, drop_deep, encode_fragments, encode_whole,
};
pub use depth::{MAX_DEPTH, SHALLOW_DEPTH, within_depth};
pub use part::{Fault, Part, Step};
pub use tree::{Describer, Node, TypeBuilder, TypeIndex, TypeTree};

use crate::Scalar;
use depth::{decode_level, encode_level};

/// The most items in a list whose items take no bytes. The bytes that are left bound any other count.
const MAX_EMPTY_ITEMS: usize = 1 << 16;

/// One encoding per value, the same on every machine. Resources, orders, and fragments that are not
/// [plain data](crate::Plain) are hashed and saved in it.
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
///
/// Lists, maps and boxes may be nested 256 deep in a fragment, 262,144 deep in a resource, and 4,096 deep in any other
/// value. A deeper value does not decode. To hash it or take a snapshot of it is an error, and to call `encode` on it
/// panics. On wasm32 no value may be more than 2,048 deep.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be hashed and saved, as it does not implement `Encode`",
    label = "this needs `Encode`",
    note = "add `#[derive(Encode)]` to a type of your own, or wrap another crate's type and implement `Encode` for that"
)]
pub trait Encode: Sized + 'static {
    /// The encoding field by field, so that a saved value can still be read after its fields have changed.
    #[doc(hidden)]
    const FIELDS: &[FieldCodec<Self>] = &[FieldCodec::WHOLE];

    /// Set for plain data, so that many values can be copied in one piece.
    #[doc(hidden)]
    const BYTEWISE: Option<Bytewise<Self>> = None;

    /// Appends the value's bytes.
    fn encode(&self, output: &mut Vec<u8>);

    /// Takes one value off the front of `input`; `None` if the bytes are no value's encoding.
    fn decode(input: &mut &[u8]) -> Option<Self>;

    /// Says what `encode` writes; see [`TypeBuilder`]. Without it the bytes are *opaque*, and so is the whole fragment
    /// or resource field that holds them: it is hashed and saved, but a diff, a migration and JSON cannot look inside.
    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.add(Node::Opaque)
    }

    /// The type of the value, if it is one number or id.
    #[doc(hidden)]
    fn scalar() -> Option<Scalar> {
        None
    }

    /// Whether a restore may use `decode_over`, and so change a value before it knows that all will decode.
    ///
    /// That needs three things. All bytes that fit the type's description decode. To decode or drop a value runs none
    /// of the user's code. And it has at most this many levels of lists, which rules out a recursive type.
    #[doc(hidden)]
    #[inline]
    fn can_decode_over(_levels: u8) -> bool {
        Self::BYTEWISE.is_some()
    }

    /// As `decode`, but into an old value, whose memory it reuses. After a failure that value is only partly new.
    #[doc(hidden)]
    #[inline]
    fn decode_over(old: &mut Self, input: &mut &[u8]) -> Option<()> {
        Self::decode(input).map(|new| *old = new)
    }

    #[doc(hidden)]
    fn encode_all(values: &[Self], output: &mut Vec<u8>) {
        match Self::BYTEWISE {
            Some(plain) => output.extend_from_slice(plain.bytes(values)),
            None => encode_nested(values, output),
        }
    }

    #[doc(hidden)]
    fn decode_all(count: usize, input: &mut &[u8]) -> Option<Vec<Self>> {
        if let Some(plain) = Self::BYTEWISE {
            return plain.take_all(count, input);
        }
        decode_level(input, |input| decode_items(count, input))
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
    /// Describes the field's encoding.
    pub describe: Describer,
}

impl<T: Encode> FieldCodec<T> {
    /// A whole value as one field.
    pub const WHOLE: Self = Self {
        name: "value",
        encode: <T as Encode>::encode,
        scalar: T::scalar,
        describe: <T as Encode>::describe_encoding,
    };
}

/// How a fragment is encoded. `Source` is `OwnEncode` or [`DerivedFields`].
///
/// For a struct of one `Vec`, deriving `Fragment` implements this and not [`Encode`]: a buffer may have its own.
pub trait FragmentCodec<Source>: Sized + 'static {
    /// As [`Encode::encode`].
    fn encode(&self, output: &mut Vec<u8>);

    /// As [`Encode::decode`].
    fn decode(input: &mut &[u8]) -> Option<Self>;

    /// As [`Encode::can_decode_over`].
    fn can_decode_over(levels: u8) -> bool;

    /// As [`Encode::decode_over`].
    fn decode_over(old: &mut Self, input: &mut &[u8]) -> Option<()>;

    /// As [`Encode::describe_encoding`].
    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex;
}

/// Selects a fragment's own [`Encode`].
#[derive(Debug)]
pub enum OwnEncode {}

/// Selects the code that deriving `Fragment` wrote.
#[derive(Debug)]
pub enum DerivedFields {}

impl<T: Encode> FragmentCodec<OwnEncode> for T {
    fn encode(&self, output: &mut Vec<u8>) {
        Encode::encode(self, output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Encode::decode(input)
    }

    fn can_decode_over(levels: u8) -> bool {
        <T as Encode>::can_decode_over(levels)
    }

    #[inline]
    fn decode_over(old: &mut Self, input: &mut &[u8]) -> Option<()> {
        Encode::decode_over(old, input)
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        <T as Encode>::describe_encoding(types)
    }
}

/// Appends the contents of a container, which are one level deeper than it is.
fn encode_nested<'a, T: Encode>(
    values: impl IntoIterator<Item = &'a T> + Copy,
    output: &mut Vec<u8>,
) {
    encode_level(std::any::type_name::<T>(), output, |output| {
        for value in values {
            Encode::encode(value, output);
        }
    });
}

#[inline]
fn decode_items<T: Encode>(count: usize, input: &mut &[u8]) -> Option<Vec<T>> {
    // `collect` would instantiate much more code for each type.
    let mut values = Vec::new();
    for _ in 0..count {
        values.push(<T as Encode>::decode(input)?);
    }
    Some(values)
}

/// Reads a count of items, and refuses one that is larger than the bytes that are left.
#[inline]
pub(crate) fn decode_count(input: &mut &[u8]) -> Option<usize> {
    decode_count_or(0, input)
}

/// The same, but any count up to `allowed` is accepted.
#[inline]
fn decode_count_or(allowed: usize, input: &mut &[u8]) -> Option<usize> {
    let count = <u64 as Encode>::decode(input)?;
    (count <= input.len().max(allowed) as u64).then_some(count as usize)
}

/// Appends a count and then the items, as a `Vec` does. One buffer in a column is such a list of bytes.
pub fn encode_list<T: Encode>(values: &[T], output: &mut Vec<u8>) {
    Encode::encode(&(values.len() as u64), output);
    T::encode_all(values, output);
}

/// Takes one buffer's items, or one encoded value, off the front of a column's encoding.
#[inline]
pub(crate) fn take_buffer<'a>(column: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = decode_count(column)?;
    column.split_off(..length)
}
