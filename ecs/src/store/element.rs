//! What untyped storage must know of a type.
#![expect(unsafe_code, reason = "functions over untyped pointers")]

use std::alloc::Layout;
use std::any::TypeId;
use std::ptr;

use crate::Plain;
use crate::encode::{FragmentCodec, take_buffer};
use crate::plain::Buffer;

/// One type, which is always `Send + Sync`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Element {
    /// `None` for a type defined at run time.
    pub(super) type_id: Option<TypeId>,
    pub(super) layout: Layout,
    /// Drops a number of values, which are not used again.
    pub(super) drop: Option<unsafe fn(*mut u8, usize)>,
    pub(super) encoding: Encoding,
    /// Set if [`Encode::can_decode_over`](crate::Encode::can_decode_over).
    pub(super) decode_over: Option<DecodeOver>,
}

/// Decodes a column's encoding over this many values. Returns false if the bytes are not that many values.
type DecodeOver = unsafe fn(*mut u8, usize, &[u8]) -> bool;

/// The most levels of lists in a value that is decoded over an old one.
const LEVELS_DECODED_OVER: u8 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Encoding {
    /// The type cannot be read or written as bytes.
    None,
    /// Its bytes are all initialised, and any bytes are a value.
    Plain,
    Buffer {
        /// The bytes of the items of the value at an address.
        items: unsafe fn(*const u8) -> *const [u8],
        /// Writes a value with these items, of which there must be a whole number.
        write: unsafe fn(*mut u8, &[u8]),
    },
    Encoded {
        /// Appends the encoding of the value at an address.
        encode: unsafe fn(*const u8, &mut Vec<u8>),
        /// Writes the value that has exactly these bytes. If none has, it writes nothing and returns false.
        decode: unsafe fn(*mut u8, &[u8]) -> bool,
    },
}

impl Element {
    pub fn of<T: Send + Sync + 'static>() -> Self {
        // SAFETY: the contract of `Element::drop`.
        let drop: unsafe fn(*mut u8, usize) = |first, count| unsafe {
            ptr::slice_from_raw_parts_mut(first.cast::<T>(), count).drop_in_place();
        };
        Self {
            type_id: Some(TypeId::of::<T>()),
            layout: Layout::new::<T>(),
            drop: std::mem::needs_drop::<T>().then_some(drop),
            encoding: Encoding::None,
            decode_over: None,
        }
    }

    pub fn type_id(&self) -> Option<TypeId> {
        self.type_id
    }

    pub fn plain<T: Plain>() -> Self {
        Self { encoding: Encoding::Plain, ..Self::of::<T>() }
    }

    pub fn buffer<T: Buffer>() -> Self {
        let encoding = Encoding::Buffer {
            // SAFETY: the caller passes the address of a `T`.
            items: |value| bytemuck::cast_slice::<_, u8>(unsafe { &*value.cast::<T>() }.items()),
            write: |place, bytes| {
                let items = bytes.chunks(size_of::<T::Item>()).map(bytemuck::pod_read_unaligned);
                // SAFETY: the caller passes room for a `T`.
                unsafe { place.cast::<T>().write(T::from_items(items.collect())) }
            },
        };
        Self { encoding, ..Self::of::<T>() }
    }

    pub fn encoded<T: FragmentCodec<Source> + Send + Sync, Source>() -> Self {
        let encoding = Encoding::Encoded {
            // SAFETY: the caller passes the address of a `T`.
            encode: |value, output| unsafe { &*value.cast::<T>() }.encode(output),
            decode: |place, mut bytes| {
                let value = T::decode(&mut bytes).filter(|_| bytes.is_empty());
                // SAFETY: the caller passes room for a `T`.
                value.map(|value| unsafe { place.cast::<T>().write(value) }).is_some()
            },
        };
        let decode_over: DecodeOver = |first, count, mut column| {
            // SAFETY: the caller passes this many values of `T`, which nothing else is using.
            let values = unsafe { std::slice::from_raw_parts_mut(first.cast::<T>(), count) };
            values.iter_mut().all(|old| {
                take_buffer(&mut column).is_some_and(|mut bytes| {
                    T::decode_over(old, &mut bytes).is_some() && bytes.is_empty()
                })
            })
        };
        let decode_over = T::can_decode_over(LEVELS_DECODED_OVER).then_some(decode_over);
        Self { encoding, decode_over, ..Self::of::<T>() }
    }

    /// Whether a value is made, copied and dropped without any of the caller's code.
    pub(super) fn is_plain(&self) -> bool {
        matches!(self.encoding, Encoding::Plain)
    }

    /// Whether its encoding is always empty.
    pub(super) fn is_tag(&self) -> bool {
        self.layout.size() == 0 && self.is_plain()
    }

    /// A type that is `size` bytes of plain data.
    pub fn bytes(size: usize) -> Self {
        let layout = Layout::array::<u8>(size).expect("definitions are small");
        Self { type_id: None, layout, drop: None, encoding: Encoding::Plain, decode_over: None }
    }
}
