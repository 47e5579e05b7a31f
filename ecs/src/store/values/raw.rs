//! Moves values in and out of a list by address, with no allocation.

use std::ptr;

use super::Values;
use crate::store::Element;
use crate::store::column::copy_values;

impl Values {
    pub fn has_element(&self, element: &Element) -> bool {
        let own = self.column.element();
        (own.type_id, own.layout) == (element.type_id, element.layout)
    }

    /// Room for one more value, which stays where it is until the list next changes.
    #[inline]
    pub fn spare(&mut self) -> *mut u8 {
        self.reserve_one();
        self.column.address(self.len)
    }

    /// # Safety
    /// A value has been written to [`spare`](Self::spare).
    #[inline]
    pub unsafe fn adopt_spare(&mut self) {
        self.len += 1;
    }

    /// # Safety
    /// The address has a value of this list's type, which its owner gives up.
    pub unsafe fn push_from(&mut self, value: *const u8) {
        // SAFETY: the caller's promise, and there is room.
        unsafe { ptr::copy_nonoverlapping(value, self.spare(), self.column.size()) };
        self.len += 1;
    }

    /// Moves a value to `out`, or else forgets it, and puts the last in its place.
    ///
    /// # Safety
    /// `out` has room for a value, which the caller then owns.
    #[inline]
    pub unsafe fn swap_remove_to(&mut self, row: usize, out: Option<*mut u8>) {
        assert!(row < self.len);
        self.len -= 1;
        let (hole, last) = (self.column.address(row), self.column.address(self.len));
        // SAFETY: both rows held values, and the caller's promise.
        unsafe { copy_values(self.column.size(), [(hole, out.unwrap_or(hole)), (last, hole)]) };
    }
}
