//! A copy of some entities' data, kept in step with the world by roll call.

use std::collections::HashMap;

use throng_ecs::Entity;

/// For look-up only.
pub type Map<K, V> = HashMap<K, V, std::hash::BuildHasherDefault<ahash::AHasher>>;

/// The order of its rows depends only on the history of calls.
#[derive(Clone, Debug)]
pub struct Table<T> {
    rows: Vec<(Entity, T)>,
    /// Which rows have answered the roll call under way.
    present: Vec<bool>,
    places: Map<Entity, usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), present: Vec::new(), places: Map::default() }
    }
}

impl<T> Table<T> {
    pub fn rows(&self) -> &[(Entity, T)] {
        &self.rows
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Entity, &mut T)> {
        self.rows.iter_mut().map(|(entity, row)| (*entity, row))
    }

    pub fn get(&self, entity: Entity) -> Option<&T> {
        Some(&self.rows[*self.places.get(&entity)?].1)
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        Some(&mut self.rows[*self.places.get(&entity)?].1)
    }

    /// Marks a row as present, and lends it.
    pub fn call(&mut self, entity: Entity) -> Option<&mut T> {
        let place = *self.places.get(&entity)?;
        self.present[place] = true;
        Some(&mut self.rows[place].1)
    }

    /// Adds a row, marked as present, for an entity that has none.
    pub fn insert(&mut self, entity: Entity, row: T) {
        self.places.insert(entity, self.rows.len());
        self.rows.push((entity, row));
        self.present.push(true);
    }

    pub fn remove(&mut self, entity: Entity) -> Option<T> {
        let place = self.places.remove(&entity)?;
        self.present.swap_remove(place);
        let (_, row) = self.rows.swap_remove(place);
        self.places.extend(self.rows.get(place).map(|(moved, _)| (*moved, place)));
        Some(row)
    }

    /// Ends a roll call: takes out the rows that did not answer it.
    pub fn take_absent(&mut self) -> Vec<T> {
        let absent = self.present.iter().zip(&self.rows).filter(|(present, _)| !**present);
        let absent: Vec<Entity> = absent.map(|(_, (entity, _))| *entity).collect();
        self.present.fill(false);
        absent.into_iter().filter_map(|entity| self.remove(entity)).collect()
    }
}

impl<T> FromIterator<(Entity, T)> for Table<T> {
    fn from_iter<I: IntoIterator<Item = (Entity, T)>>(rows: I) -> Self {
        let mut table = Self::default();
        rows.into_iter().for_each(|(entity, row)| table.insert(entity, row));
        table.present.fill(false);
        table
    }
}

/// Whether two values have the same bits. Unlike `==`, it tells 0.0 from -0.0.
pub fn same<T: bytemuck::Pod>(a: &T, b: &T) -> bool {
    bytemuck::bytes_of(a) == bytemuck::bytes_of(b)
}
