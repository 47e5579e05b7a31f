//! The encoding of the navigation state. Unlike the ECS's `Encode`, it writes a number in as few bytes as it needs.
//! These bytes are hashed and saved, so they cannot change.

use std::sync::Arc;

use super::tile::{CellSet, SIDE, Tile, ones};
use crate::Cell;

/// A value with one encoding, the same on every platform.
pub(super) trait Code: Sized {
    fn put(&self, output: &mut Vec<u8>);

    /// Reads a value from the front of `input`.
    fn take(input: &mut &[u8]) -> Option<Self>;

    /// The encoding, for a value that is compared and copied far more often than it is read.
    fn pack(&self) -> Packed {
        let mut bytes = Vec::with_capacity(256);
        self.put(&mut bytes);
        Packed(bytes.into())
    }
}

/// An encoded value. It is cheap to clone, and to compare with a clone.
#[derive(Clone, Debug, Eq)]
pub(super) struct Packed(Arc<[u8]>);

impl Packed {
    pub fn unpack<T: Code>(&self) -> Option<T> {
        T::take(&mut &*self.0)
    }
}

impl PartialEq for Packed {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Code for Packed {
    fn put(&self, output: &mut Vec<u8>) {
        (self.0.len() as u32).put(output);
        output.extend_from_slice(&self.0);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let length = u32::take(input)? as usize;
        Some(Self(input.split_off(..length)?.into()))
    }
}

impl Code for u8 {
    fn put(&self, output: &mut Vec<u8>) {
        output.push(*self);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        input.split_off_first().copied()
    }
}

/// Seven bits to a byte, lowest first.
impl Code for u32 {
    fn put(&self, output: &mut Vec<u8>) {
        let mut left = *self;
        while left >= 0x80 {
            output.push(left as u8 | 0x80);
            left >>= 7;
        }
        output.push(left as u8);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let mut value = 0_u64;
        for shift in (0..35).step_by(7) {
            let byte = u8::take(input)?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value.try_into().ok();
            }
        }
        None
    }
}

impl<A: Code, B: Code> Code for (A, B) {
    fn put(&self, output: &mut Vec<u8>) {
        self.0.put(output);
        self.1.put(output);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some((A::take(input)?, B::take(input)?))
    }
}

impl<T: Code> Code for Option<T> {
    fn put(&self, output: &mut Vec<u8>) {
        output.push(self.is_some().into());
        self.iter().for_each(|value| value.put(output));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        match u8::take(input)? {
            0 => Some(None),
            1 => T::take(input).map(Some),
            _ => None,
        }
    }
}

impl<T: Code> Code for Vec<T> {
    fn put(&self, output: &mut Vec<u8>) {
        (self.len() as u32).put(output);
        self.iter().for_each(|value| value.put(output));
    }

    /// The list grows as its items are read, so a false count reserves nothing.
    fn take(input: &mut &[u8]) -> Option<Self> {
        (0..u32::take(input)?).map(|_| T::take(input)).collect()
    }
}

/// Only the rows that have cells.
impl Code for CellSet {
    fn put(&self, output: &mut Vec<u8>) {
        (0..SIDE).map(|y| u32::from(self.0[y] != 0) << y).sum::<u32>().put(output);
        self.0.iter().filter(|&&row| row != 0).for_each(|row| output.extend(row.to_le_bytes()));
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let mut cells = Self::default();
        for y in ones(u32::take(input)?.into()) {
            cells.0[y] = u32::from_le_bytes(input.split_off(..4)?.try_into().ok()?);
        }
        Some(cells)
    }
}

/// Codes a struct as its fields, in the order given.
macro_rules! code_fields {
    ($name:ident { $($field:ident),* }) => {
        impl Code for $name {
            fn put(&self, output: &mut Vec<u8>) {
                $(self.$field.put(output);)*
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Code::take(input)?),* })
            }
        }
    };
}
pub(super) use code_fields;

code_fields!(Tile { x, y });
code_fields!(Cell { x, y });
