//! Typed access to a side table.
#![expect(unsafe_code, reason = "lends out a side table's values under their lock")]

use std::any::{TypeId, type_name};
use std::slice;
use std::sync::atomic::Ordering::Relaxed;

use super::World;
use crate::store::SideTable;
use crate::{Entity, Ref, RefMut};

/// Side tables.
impl World {
    /// The simulation entities' values of a `net` or `local` fragment; `None` if none ever had one.
    #[track_caller]
    pub fn side<T: Sync + 'static>(&self) -> Option<Side<'_, T>> {
        let table = self.side_table::<T>(false)?;
        let (first, len) = (table.values().column().first::<T>().as_ptr(), table.values().len());
        // SAFETY: the table has `len` values, borrowed only as long as the read lock on `T`.
        let values = Ref::map(self.fragments[table.fragment].read(), |()| unsafe {
            slice::from_raw_parts(first, len)
        });
        Some(Side { table, values })
    }

    /// The same as [`side`](Self::side), mutably.
    #[track_caller]
    pub fn side_mut<T: Send + Sync + 'static>(&self) -> Option<SideMut<'_, T>> {
        let table = self.side_table::<T>(true)?;
        let (first, len) = (table.values().column().first::<T>().as_ptr(), table.values().len());
        // SAFETY: the table has `len` values, borrowed only as long as the write lock on `T`.
        let values = RefMut::map(self.fragments[table.fragment].write(), |()| unsafe {
            slice::from_raw_parts_mut(first, len)
        });
        table.stamp(self.stores[0].clock.load(Relaxed));
        Some(SideMut { table, values })
    }

    #[track_caller]
    fn side_table<T: 'static>(&self, write: bool) -> Option<&SideTable> {
        self.scope.check(type_name::<T>(), true, false);
        self.check_declared(TypeId::of::<T>(), type_name::<T>(), write);
        self.stores[0].sides.get(self.fragments.asked::<T>()?)
    }
}

/// A borrow of one `net` or `local` fragment of all simulation entities; see [`World::side`].
#[derive(Debug)]
pub struct Side<'w, T> {
    table: &'w SideTable,
    values: Ref<'w, [T]>,
}

impl<T> Side<'_, T> {
    /// The entity's value, if it has one.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.values.get(self.table.row(entity)?)
    }

    /// Every value, in no promised order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, &T)> {
        self.table.entities().iter().copied().zip(self.values.iter())
    }
}

/// The same as a [`Side`], mutably; see [`World::side_mut`].
#[derive(Debug)]
pub struct SideMut<'w, T> {
    table: &'w SideTable,
    values: RefMut<'w, [T]>,
}

impl<T> SideMut<'_, T> {
    /// The entity's value, if it has one.
    #[inline]
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        self.values.get_mut(self.table.row(entity)?)
    }

    /// Every value, in no promised order.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (Entity, &mut T)> {
        self.table.entities().iter().copied().zip(self.values.iter_mut())
    }
}
