//! The `net` and `local` fragments of simulation entities.
//!
//! They live outside the archetypes, so that having one moves no row and changes no hash. Each change to
//! a table stamps its column.
#![expect(unsafe_code, reason = "adopts values that were written by address")]

use std::sync::atomic::Ordering::Relaxed;

use super::Values;
use crate::Entity;
use crate::fragment::{FragmentId, Fragments};

const ABSENT: u32 = u32::MAX;

/// The values of one fragment, by entity.
#[derive(Debug)]
pub(crate) struct SideTable {
    pub fragment: FragmentId,
    /// By entity index: a row, or `ABSENT`.
    rows: Vec<u32>,
    entities: Vec<Entity>,
    values: Values,
}

impl SideTable {
    pub fn new(fragment: FragmentId, entities: Vec<Entity>, values: Values) -> Self {
        assert!(entities.len() == values.len());
        let mut table = Self { fragment, rows: Vec::new(), entities, values };
        (0..table.entities.len()).for_each(|row| table.set_row(table.entities[row], row));
        table
    }

    #[inline]
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// One for each entity.
    #[inline]
    pub fn values(&self) -> &Values {
        &self.values
    }

    #[inline]
    pub fn row(&self, entity: Entity) -> Option<usize> {
        let row = *self.rows.get(entity.index() as usize)? as usize;
        (*self.entities.get(row)? == entity).then_some(row)
    }

    pub fn get_mut<T: 'static>(&mut self, entity: Entity) -> Option<&mut T> {
        let row = self.row(entity)?;
        Some(&mut self.values.as_mut_slice()[row])
    }

    #[inline]
    pub fn address(&self, entity: Entity) -> Option<*mut u8> {
        Some(self.values.column().address(self.row(entity)?))
    }

    /// Notes that it is about to change.
    #[inline]
    pub fn stamp(&self, now: u64) {
        self.values.changed.store(now, Relaxed);
    }

    /// Room for one more value.
    #[inline]
    pub fn spare(&mut self) -> *mut u8 {
        self.values.spare()
    }

    /// Gives an entity that has none the value in [`spare`](Self::spare).
    ///
    /// # Safety
    /// One has been written there.
    #[inline]
    pub unsafe fn adopt_spare(&mut self, entity: Entity) {
        self.set_row(entity, self.entities.len());
        self.entities.push(entity);
        // SAFETY: the caller's promise.
        unsafe { self.values.adopt_spare() };
    }

    /// The entity's value, as a list of one.
    pub fn remove(&mut self, entity: Entity) -> Option<Values> {
        let row = self.unlist(entity)?;
        Some(self.values.swap_remove(row))
    }

    /// Takes out the entity's value without dropping it.
    #[inline]
    pub fn forget(&mut self, entity: Entity) {
        if let Some(row) = self.unlist(entity) {
            // SAFETY: the value goes nowhere.
            unsafe { self.values.swap_remove_to(row, None) };
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.rows
            .truncate(self.rows.iter().rposition(|&row| row != ABSENT).map_or(0, |last| last + 1));
        self.rows.shrink_to_fit();
        self.entities.shrink_to_fit();
        self.values.shrink_to_fit();
    }

    /// Returns the entity's row, whose value the caller must replace with the last.
    #[inline]
    fn unlist(&mut self, entity: Entity) -> Option<usize> {
        let row = self.row(entity)?;
        self.entities.swap_remove(row);
        if let Some(&moved) = self.entities.get(row) {
            self.rows[moved.index() as usize] = row as u32;
        }
        self.rows[entity.index() as usize] = ABSENT;
        Some(row)
    }

    #[inline]
    fn set_row(&mut self, entity: Entity, row: usize) {
        let index = entity.index() as usize;
        if self.rows.len() <= index {
            self.rows.resize(index + 1, ABSENT);
        }
        self.rows[index] = row as u32;
    }
}

#[derive(Debug, Default)]
pub(crate) struct SideTables(pub Vec<SideTable>);

impl SideTables {
    #[inline]
    pub fn get(&self, fragment: FragmentId) -> Option<&SideTable> {
        self.0.iter().find(|table| table.fragment == fragment)
    }

    /// The fragment's table, made if need be, and stamped as about to change.
    #[inline]
    pub fn table(
        &mut self,
        fragment: FragmentId,
        fragments: &Fragments,
        now: u64,
    ) -> &mut SideTable {
        let position =
            self.0.iter().position(|table| table.fragment == fragment).unwrap_or_else(|| {
                let values = Values::new(&fragments[fragment].element, 0);
                self.0.push(SideTable::new(fragment, Vec::new(), values));
                self.0.len() - 1
            });
        self.0[position].stamp(now);
        &mut self.0[position]
    }

    #[inline]
    pub fn has_any(&self, entity: Entity) -> bool {
        self.0.iter().any(|table| table.row(entity).is_some())
    }

    /// Removes all of an entity's values. The caller drops those in `taken` once the store is consistent.
    #[inline]
    pub fn take_all(&mut self, entity: Entity, now: u64, taken: &mut Vec<Values>) {
        for table in self.0.iter_mut().filter(|table| table.row(entity).is_some()) {
            table.stamp(now);
            match table.values.column().element().drop {
                Some(_) => taken.extend(table.remove(entity)),
                None => table.forget(entity),
            }
        }
    }
}
