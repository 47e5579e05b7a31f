//! `Encode` for the types of the standard library.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;
use std::sync::Arc;

use super::{
    Bytewise, Encode, MAX_EMPTY_ITEMS, Node, TypeBuilder, TypeIndex, decode_count_or, decode_items,
    decode_level, encode_level, encode_list, encode_nested, take_buffer,
};
use crate::Scalar;

impl Encode for bool {
    fn encode(&self, output: &mut Vec<u8>) {
        output.push(u8::from(*self));
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        u8::decode(input).filter(|&byte| byte <= 1).map(|byte| byte == 1)
    }

    fn can_decode_over(_: u8) -> bool {
        true
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.add(Node::Bool)
    }
}

impl Encode for char {
    fn encode(&self, output: &mut Vec<u8>) {
        u32::from(*self).encode(output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Self::from_u32(u32::decode(input)?)
    }

    fn can_decode_over(_: u8) -> bool {
        true
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.add(Node::Char)
    }
}

impl Encode for String {
    fn encode(&self, output: &mut Vec<u8>) {
        encode_list(self.as_bytes(), output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Self::from_utf8(Vec::decode(input)?).ok()
    }

    fn can_decode_over(_: u8) -> bool {
        true
    }

    #[inline]
    fn decode_over(old: &mut Self, input: &mut &[u8]) -> Option<()> {
        let new = take_buffer(input)?;
        // To compare is faster than to check UTF-8, and most text stays the same.
        if old.as_bytes() != new {
            str::from_utf8(new).ok()?.clone_into(old);
        }
        Some(())
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.add(Node::Text)
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, output: &mut Vec<u8>) {
        self.is_some().encode(output);
        if let Some(value) = self {
            value.encode(output);
        }
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Some(if bool::decode(input)? { Some(T::decode(input)?) } else { None })
    }

    fn can_decode_over(levels: u8) -> bool {
        T::can_decode_over(levels)
    }

    #[inline]
    fn decode_over(old: &mut Self, input: &mut &[u8]) -> Option<()> {
        match (bool::decode(input)?, &mut *old) {
            (true, Some(value)) => T::decode_over(value, input)?,
            (true, None) => *old = Some(T::decode(input)?),
            (false, _) => *old = None,
        }
        Some(())
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.around(T::describe_encoding, Node::Option)
    }
}

macro_rules! pointers {
    ($($(#[$doc:meta])* $pointer:ident)*) => {$(
        $(#[$doc])*
        impl<T: Encode> Encode for $pointer<T> {
            fn encode(&self, output: &mut Vec<u8>) {
                encode_nested::<T>([&**self], output);
            }

            fn decode(input: &mut &[u8]) -> Option<Self> {
                decode_level(input, |input| T::decode(input).map(Self::new))
            }

            fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
                T::describe_encoding(types)
            }
        }

        impl Encode for $pointer<str> {
            #[inline]
            fn encode(&self, output: &mut Vec<u8>) {
                encode_list(self.as_bytes(), output);
            }

            #[inline]
            fn decode(input: &mut &[u8]) -> Option<Self> {
                String::decode(input).map(Self::from)
            }

            fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
                types.add(Node::Text)
            }
        }

        impl<T: Encode> Encode for $pointer<[T]> {
            fn encode(&self, output: &mut Vec<u8>) {
                encode_list(self, output);
            }

            fn decode(input: &mut &[u8]) -> Option<Self> {
                Vec::decode(input).map(Self::from)
            }

            fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
                types.around(T::describe_encoding, Node::List)
            }
        }
    )*};
}
pointers! {
    Box
    /// Only the value is encoded, so two `Arc`s of one value are separate after decoding.
    Arc
}

/// Reads how many `T`s follow. A false count is refused at once.
fn decode_count<T>(input: &mut &[u8]) -> Option<usize> {
    decode_count_or(if size_of::<T>() == 0 { MAX_EMPTY_ITEMS } else { 0 }, input)
}

/// Each item must take at least one byte, unless its type has no size. A list of those holds at most 65,536.
impl<T: Encode> Encode for Vec<T> {
    fn encode(&self, output: &mut Vec<u8>) {
        encode_list(self, output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        T::decode_all(decode_count::<T>(input)?, input)
    }

    fn can_decode_over(levels: u8) -> bool {
        size_of::<T>() > 0 && levels.checked_sub(1).is_some_and(T::can_decode_over)
    }

    #[inline]
    fn decode_over(old: &mut Self, input: &mut &[u8]) -> Option<()> {
        let count = decode_count::<T>(input)?;
        if let Some(plain) = T::BYTEWISE {
            return plain.take_into(old, count, input);
        }
        old.truncate(count);
        for item in &mut *old {
            T::decode_over(item, input)?;
        }
        while old.len() < count {
            old.push(T::decode(input)?);
        }
        Some(())
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.around(T::describe_encoding, Node::List)
    }
}

impl<T: Encode> Encode for VecDeque<T> {
    fn encode(&self, output: &mut Vec<u8>) {
        let (front, back) = self.as_slices();
        (self.len() as u64).encode(output);
        T::encode_all(front, output);
        T::encode_all(back, output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Vec::decode(input).map(Self::from)
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.around(T::describe_encoding, Node::List)
    }
}

impl<T: Encode, const N: usize> Encode for [T; N] {
    const BYTEWISE: Option<Bytewise<Self>> = match T::BYTEWISE {
        Some(item) => Some(item.array()),
        None => None,
    };

    fn encode(&self, output: &mut Vec<u8>) {
        T::encode_all(self, output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        match Self::BYTEWISE {
            Some(plain) => plain.take(input),
            None => T::decode_all(N, input)?.try_into().ok(),
        }
    }

    fn can_decode_over(levels: u8) -> bool {
        levels.checked_sub(1).is_some_and(T::can_decode_over)
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        let TypeIndex(item) = T::describe_encoding(types);
        types.add(Node::Array(item, N))
    }

    fn scalar() -> Option<Scalar> {
        if N == 1 { T::scalar() } else { None }
    }
}

fn compare_keys<K: Encode + Ord>(mut a: &[u8], mut b: &[u8]) -> Option<Ordering> {
    Some(K::decode(&mut a)?.cmp(&K::decode(&mut b)?))
}

/// Reads a set or a map. Its keys are compared inside its level, as that takes a recursion as deep as they are.
fn decode_sorted<K: Encode + Ord, V: Encode, T>(
    input: &mut &[u8],
    collect: impl Fn(Vec<(K, V)>) -> T,
) -> Option<T> {
    let count = decode_count::<(K, V)>(input)?;
    decode_level(input, |input| {
        let entries: Vec<(K, V)> = decode_items(count, input)?;
        entries.is_sorted_by(|a, b| a.0 < b.0).then(|| collect(entries))
    })
}

impl<K: Encode + Ord> Encode for BTreeSet<K> {
    fn encode(&self, output: &mut Vec<u8>) {
        (self.len() as u64).encode(output);
        encode_nested(self, output);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        decode_sorted::<K, (), _>(input, |entries| entries.into_iter().map(|it| it.0).collect())
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        let TypeIndex(key) = K::describe_encoding(types);
        types.add_sorted(Node::Set(key), compare_keys::<K>)
    }
}

impl<K: Encode + Ord, V: Encode> Encode for BTreeMap<K, V> {
    fn encode(&self, output: &mut Vec<u8>) {
        (self.len() as u64).encode(output);
        encode_level(std::any::type_name::<V>(), output, |output| {
            for (key, value) in self {
                key.encode(output);
                value.encode(output);
            }
        });
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        decode_sorted(input, |entries| entries.into_iter().collect())
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        let [key, value] = [K::describe_encoding(types), V::describe_encoding(types)];
        types.add_sorted(Node::Map(key.0, value.0), compare_keys::<K>)
    }
}

impl<T: ?Sized + 'static> Encode for PhantomData<T> {
    fn encode(&self, _: &mut Vec<u8>) {}

    fn decode(_: &mut &[u8]) -> Option<Self> {
        Some(Self)
    }

    fn can_decode_over(_: u8) -> bool {
        true
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.tuple(&[])
    }
}

macro_rules! tuples {
    ($(($($type:ident $at:tt)*))*) => {$(
        impl<$($type: Encode),*> Encode for ($($type,)*) {
            fn encode(&self, _output: &mut Vec<u8>) {
                $(self.$at.encode(_output);)*
            }

            fn decode(_input: &mut &[u8]) -> Option<Self> {
                Some(($($type::decode(_input)?,)*))
            }

            fn can_decode_over(_levels: u8) -> bool {
                true $(&& $type::can_decode_over(_levels))*
            }

            #[inline]
            fn decode_over(_old: &mut Self, _input: &mut &[u8]) -> Option<()> {
                $($type::decode_over(&mut _old.$at, _input)?;)*
                Some(())
            }

            fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
                types.tuple(&[$($type::describe_encoding),*])
            }
        }
    )*};
}
tuples! { () (A 0) (A 0 B 1) }
#[cfg(feature = "derive")]
tuples! {
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}

#[cfg(feature = "derive")]
impl<T: Encode, E: Encode> Encode for Result<T, E> {
    fn encode(&self, output: &mut Vec<u8>) {
        self.is_err().encode(output);
        match self {
            Ok(value) => value.encode(output),
            Err(error) => error.encode(output),
        }
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        Some(if bool::decode(input)? { Err(E::decode(input)?) } else { Ok(T::decode(input)?) })
    }

    fn describe_encoding(types: &mut TypeBuilder) -> TypeIndex {
        types.variants::<Self>(&[
            ("Ok", &[("0", T::describe_encoding)]),
            ("Err", &[("0", E::describe_encoding)]),
        ])
    }
}
