//! A `Vec` whose type is known only at run time.
#![expect(unsafe_code, reason = "owns the values in an untyped column")]

mod raw;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::column::{Column, copy_values};
use super::element::{Element, Encoding};
use crate::encode::{decode_fragments, take_buffer};

/// Invariant: exactly the first `len` rows of the column hold values.
#[derive(Debug)]
pub(crate) struct Values {
    column: Column,
    len: usize,
    /// The store's clock when it was last borrowed mutably, if it is a pool, a side table or a chunk's value.
    pub changed: AtomicU64,
    /// Writes a clone of the first value to the second address.
    clone: Option<unsafe fn(*const u8, *mut u8)>,
}

impl Values {
    pub fn new(element: &Arc<Element>, capacity: usize) -> Self {
        Self {
            column: Column::new(element, capacity),
            len: 0,
            changed: AtomicU64::new(0),
            clone: None,
        }
    }

    /// A list of one value.
    pub fn one<T: Send + Sync + 'static>(value: T) -> Self {
        let mut values = Self::new(&Arc::new(Element::of::<T>()), 1);
        values.push(value);
        values
    }

    /// The same, for a value that will be cloned.
    pub fn prototype<T: Clone + Send + Sync + 'static>(value: T) -> Self {
        let mut values = Self::one(value);
        // SAFETY: `clone_to` passes a value of this list's type, and room for one.
        values.clone =
            Some(|from, to| unsafe { to.cast::<T>().write((*from.cast::<T>()).clone()) });
        values
    }

    /// `len` clones of a value, with room for `capacity`.
    pub fn filled<T: Clone + 'static>(
        element: &Arc<Element>,
        capacity: usize,
        len: usize,
        value: &T,
    ) -> Self {
        assert!(len <= capacity);
        let mut values = Self::new(element, capacity);
        let first = values.column.first::<T>();
        for row in 0..len {
            // SAFETY: there is room, and `first` checked the type.
            unsafe { first.add(row).write(value.clone()) };
            values.len = row + 1;
        }
        values
    }

    /// `len` values from what [`Column::encode`] gave. Panics if the bytes are not that.
    pub fn decode(element: &Arc<Element>, len: usize, bytes: &[u8]) -> Self {
        Self::try_decode(element, len, bytes).expect("the bytes of a value decode")
    }

    /// The same, but `None` if an encoded fragment refuses its bytes.
    pub fn try_decode(element: &Arc<Element>, len: usize, mut bytes: &[u8]) -> Option<Self> {
        let mut values = Self::new(element, len);
        if element.is_plain() {
            values.column.decode_plain(len, bytes);
            values.len = len;
            return Some(values);
        }
        decode_fragments(|| {
            for row in 0..len {
                let (place, value) = (values.column.address(row), take_buffer(&mut bytes)?);
                // SAFETY: the row is within the capacity, and counts once it is written.
                unsafe {
                    match element.encoding {
                        Encoding::Buffer { write, .. } => write(place, value),
                        Encoding::Encoded { decode, .. } => decode(place, value).then_some(())?,
                        Encoding::Plain | Encoding::None => panic!("the type has no encoding"),
                    }
                }
                values.len = row + 1;
            }
            Some(values)
        })
    }

    /// # Safety
    /// The first `len` rows hold values that nothing else owns.
    pub(super) unsafe fn adopt(column: Column, len: usize) -> Self {
        Self { column, len, changed: AtomicU64::new(0), clone: None }
    }

    /// Passes the ownership of the values, and their memory, to the caller.
    pub(super) fn into_column(mut self) -> Column {
        self.len = 0;
        let empty = Column::new(self.column.element(), 0);
        std::mem::replace(&mut self.column, empty)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn column(&self) -> &Column {
        &self.column
    }

    #[inline]
    pub fn as_mut_slice<T: 'static>(&mut self) -> &mut [T] {
        // SAFETY: the invariant, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.column.first().as_ptr(), self.len) }
    }

    #[inline]
    pub fn push<T: 'static>(&mut self, value: T) {
        self.reserve_one();
        // SAFETY: there is room, and `first` checks the type.
        unsafe { self.column.first::<T>().add(self.len).write(value) };
        self.len += 1;
    }

    /// Appends the last value of another list of the same type.
    pub fn push_last_of(&mut self, other: &mut Self) {
        self.reserve_one();
        // SAFETY: there is room, and the row then counts.
        unsafe { other.pop_to(&self.column, self.len) };
        self.len += 1;
        self.clone = self.clone.or(other.clone);
    }

    /// A list of one clone of a value.
    ///
    /// # Safety
    /// Nothing is writing the value.
    pub unsafe fn clone_one(&self, row: usize, element: &Arc<Element>) -> Self {
        let mut one = Self::new(element, 1);
        // SAFETY: the caller's promise; there is room, and the row then counts.
        unsafe { self.clone_to(row, &one.column, 0) };
        (one.len, one.clone) = (1, self.clone);
        one
    }

    /// Moves the last value to a row of a column of the same type.
    ///
    /// # Safety
    /// Nothing else is using that row, and the caller takes ownership of what it now holds.
    pub(super) unsafe fn pop_to(&mut self, to: &Column, row: usize) {
        assert!(self.len > 0 && is_same_type(&self.column, to) && row < to.capacity());
        self.len -= 1;
        // SAFETY: the checks above and the caller's promise.
        unsafe { copy_values(to.size(), [(self.column.address(self.len), to.address(row))]) };
    }

    /// Writes a clone of a value to a row of a column of the same type. Panics if the type has
    /// neither a known `Clone` nor an encoding.
    ///
    /// # Safety
    /// As for `pop_to`, and nothing is writing the value.
    #[inline]
    pub(super) unsafe fn clone_to(&self, from: usize, to: &Column, row: usize) {
        assert!(from < self.len && is_same_type(&self.column, to) && row < to.capacity());
        // SAFETY: the checks above and the caller's promise.
        unsafe { self.clone_to_unchecked(from, to, row) }
    }

    /// # Safety
    /// As for `clone_to`. Also the value exists, and the column is of its type and has room for that row.
    #[inline(always)]
    pub(super) unsafe fn clone_to_unchecked(&self, from: usize, to: &Column, row: usize) {
        let (value, place) = (self.column.address(from), to.address(row));
        // SAFETY: the caller's promise. Plain data and buffers are cloned by their bytes even if they have a `Clone`,
        // so that a restored world, which knows none, acts alike.
        unsafe {
            match to.element().encoding {
                Encoding::Plain => copy_values(to.size(), [(value, place)]),
                ref other => self.clone_other(other, value, place),
            }
        }
    }

    /// # Safety
    /// The encoding is of this list's type. The first address has such a value, and the second has room for one.
    #[inline(never)]
    unsafe fn clone_other(&self, encoding: &Encoding, value: *const u8, place: *mut u8) {
        // SAFETY: the caller's promise.
        unsafe {
            match *encoding {
                Encoding::Buffer { items, write } => write(place, &*items(value)),
                Encoding::Encoded { encode, decode } if self.clone.is_none() => {
                    let mut bytes = Vec::new();
                    encode(value, &mut bytes);
                    assert!(decode(place, &bytes), "the bytes of a value decode");
                }
                _ => self.clone.expect("the value was given as `Clone`")(value, place),
            }
        }
    }

    /// Takes a value out, and puts the last in its place.
    pub fn swap_remove(&mut self, row: usize) -> Self {
        assert!(row < self.len);
        let (mut removed, hole) = (Self::new(self.column.element(), 1), self.column.address(row));
        self.len -= 1;
        let moves = [(hole, removed.column.address(0)), (self.column.address(self.len), hole)];
        // SAFETY: both rows held values, and each value still has one owner.
        unsafe { copy_values(self.column.size(), moves) };
        removed.len = 1;
        removed
    }

    pub fn shrink_to_fit(&mut self) {
        self.column.resize(self.len, self.len);
    }

    #[inline]
    fn reserve_one(&mut self) {
        if self.len == self.column.capacity() {
            self.column.resize((2 * self.len).max(1), self.len);
        }
    }
}

impl Drop for Values {
    fn drop(&mut self) {
        // SAFETY: the invariant, and the list is not used again.
        unsafe { self.column.drop_rows(0, self.len) }
    }
}

/// Types defined at run time are all plain bytes, so for them the size is enough.
#[inline]
fn is_same_type(a: &Column, b: &Column) -> bool {
    a.element().type_id == b.element().type_id && a.size() == b.size()
}
