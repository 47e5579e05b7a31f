//! The `net` and `local` fragments of simulation entities.
//!
//! They live outside the archetypes, so that having one moves no row and changes no hash.

use std::any::{Any, TypeId, type_name};

use atomic_refcell::AtomicRefCell;

use crate::{Entity, Map, Ref, RefMut};

/// The values of one `net` or `local` fragment, by simulation entity.
#[derive(Debug)]
pub struct SideTable<T> {
    /// By entity index: a position in `entries`, or one past any.
    positions: Vec<u32>,
    entries: Vec<(Entity, T)>,
}

const ABSENT: u32 = u32::MAX;

impl<T> SideTable<T> {
    /// The entity's value, if it has one.
    pub fn get(&self, entity: Entity) -> Option<&T> {
        Some(&self.entries[self.position(entity)?].1)
    }

    /// The entity's value, if it has one.
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let position = self.position(entity)?;
        Some(&mut self.entries[position].1)
    }

    /// Every value, in no promised order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, &T)> {
        self.entries.iter().map(|(entity, value)| (*entity, value))
    }

    /// Every value, in no promised order.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (Entity, &mut T)> {
        self.entries.iter_mut().map(|(entity, value)| (*entity, value))
    }

    fn position(&self, entity: Entity) -> Option<usize> {
        let position = *self.positions.get(entity.index() as usize)? as usize;
        (self.entries.get(position)?.0 == entity).then_some(position)
    }

    pub(crate) fn insert(&mut self, entity: Entity, value: T) {
        let index = entity.index() as usize;
        if self.positions.len() <= index {
            self.positions.resize(index + 1, ABSENT);
        }
        if let Some(earlier) = self.get_mut(entity) {
            *earlier = value;
        } else {
            self.positions[index] = self.entries.len() as u32;
            self.entries.push((entity, value));
        }
    }

    pub(crate) fn remove(&mut self, entity: Entity) -> Option<T> {
        let position = self.position(entity)?;
        let (_, value) = self.entries.swap_remove(position);
        self.positions[entity.index() as usize] = ABSENT;
        if let Some((moved, _)) = self.entries.get(position) {
            self.positions[moved.index() as usize] = position as u32;
        }
        Some(value)
    }
}

trait AnyTable: Any + Send + Sync {
    fn discard(&mut self, entity: Entity);
}

impl<T: Send + Sync + 'static> AnyTable for SideTable<T> {
    fn discard(&mut self, entity: Entity) {
        self.remove(entity);
    }
}

#[derive(Default)]
pub(crate) struct SideTables {
    tables: Vec<AtomicRefCell<Box<dyn AnyTable>>>,
    by_type: Map<TypeId, usize>,
}

impl SideTables {
    #[track_caller]
    pub fn read<T: 'static>(&self) -> Option<Ref<'_, SideTable<T>>> {
        let table =
            Ref::new(&self.tables[*self.by_type.get(&TypeId::of::<T>())?], type_name::<T>());
        Ref::filter_map(table, |table| (&**table as &dyn Any).downcast_ref())
    }

    #[track_caller]
    pub fn write<T: 'static>(&self) -> Option<RefMut<'_, SideTable<T>>> {
        let cell = &self.tables[*self.by_type.get(&TypeId::of::<T>())?];
        Some(RefMut::map(RefMut::new(cell, type_name::<T>()), downcast))
    }

    /// The table of `T`, made if need be.
    pub fn table<T: Send + Sync + 'static>(&mut self) -> &mut SideTable<T> {
        let position = *self.by_type.entry(TypeId::of::<T>()).or_insert_with(|| {
            let table = SideTable::<T> { positions: Vec::new(), entries: Vec::new() };
            self.tables.push(AtomicRefCell::new(Box::new(table)));
            self.tables.len() - 1
        });
        downcast(self.tables[position].get_mut())
    }

    /// Drops all that the entity has.
    #[inline]
    pub fn discard(&mut self, entity: Entity) {
        self.tables.iter_mut().for_each(|table| table.get_mut().discard(entity));
    }
}

fn downcast<T: 'static>(table: &mut Box<dyn AnyTable>) -> &mut SideTable<T> {
    (&mut **table as &mut dyn Any).downcast_mut().expect("tables are found by type")
}
