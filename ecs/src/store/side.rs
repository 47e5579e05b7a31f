//! The `net` and `local` fragments of simulation entities.
//!
//! They live outside the archetypes, so that having one moves no row and changes no hash.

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

    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// One for each entity.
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

    /// Adds the value of an entity that has none.
    pub fn push<T: 'static>(&mut self, entity: Entity, value: T) {
        self.values.push(value);
        self.list(entity);
    }

    /// The same, from a list of one value.
    pub fn push_untyped(&mut self, entity: Entity, mut value: Values) {
        self.values.push_last_of(&mut value);
        self.list(entity);
    }

    /// The entity's value, as a list of one.
    pub fn remove(&mut self, entity: Entity) -> Option<Values> {
        let row = self.row(entity)?;
        self.entities.swap_remove(row);
        if let Some(&moved) = self.entities.get(row) {
            self.set_row(moved, row);
        }
        self.rows[entity.index() as usize] = ABSENT;
        Some(self.values.swap_remove(row))
    }

    pub fn shrink_to_fit(&mut self) {
        self.rows
            .truncate(self.rows.iter().rposition(|&row| row != ABSENT).map_or(0, |last| last + 1));
        self.rows.shrink_to_fit();
        self.entities.shrink_to_fit();
        self.values.shrink_to_fit();
    }

    fn list(&mut self, entity: Entity) {
        self.set_row(entity, self.entities.len());
        self.entities.push(entity);
    }

    fn set_row(&mut self, entity: Entity, row: usize) {
        let index = entity.index() as usize;
        self.rows.resize(self.rows.len().max(index + 1), ABSENT);
        self.rows[index] = row as u32;
    }
}

#[derive(Debug, Default)]
pub(crate) struct SideTables(pub Vec<SideTable>);

impl SideTables {
    pub fn get(&self, fragment: FragmentId) -> Option<&SideTable> {
        self.0.iter().find(|table| table.fragment == fragment)
    }

    /// The fragment's table, made if need be.
    pub fn table(&mut self, fragment: FragmentId, fragments: &Fragments) -> &mut SideTable {
        let position =
            self.0.iter().position(|table| table.fragment == fragment).unwrap_or_else(|| {
                let values = Values::new(&fragments[fragment].element, 0);
                self.0.push(SideTable::new(fragment, Vec::new(), values));
                self.0.len() - 1
            });
        &mut self.0[position]
    }

    /// Removes all of an entity's values, for the caller to drop once the store is consistent.
    pub fn take_all(&mut self, entity: Entity, taken: &mut Vec<Values>) {
        taken.extend(self.0.iter_mut().filter_map(|table| table.remove(entity)));
    }
}
