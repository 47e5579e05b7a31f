//! A table that mirrors some entities, and drops stale rows by mark and sweep.

use std::collections::HashMap;

use throng_ecs::Entity;

/// For look-up only.
pub type Map<K, V> = HashMap<K, V, std::hash::BuildHasherDefault<ahash::AHasher>>;

/// The order of the rows depends only on the history of insertions and removals.
#[derive(Clone, Debug)]
pub struct Table<T> {
    rows: Vec<(Entity, T)>,
    /// By row: whether it has been marked since the last sweep.
    marks: Vec<bool>,
    places: Map<Entity, usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), marks: Vec::new(), places: Map::default() }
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

    /// Marks an entity's row, and returns it.
    pub fn mark(&mut self, entity: Entity) -> Option<&mut T> {
        let place = *self.places.get(&entity)?;
        self.marks[place] = true;
        Some(&mut self.rows[place].1)
    }

    /// Adds a marked row for an entity that has none.
    pub fn insert(&mut self, entity: Entity, row: T) {
        self.places.insert(entity, self.rows.len());
        self.rows.push((entity, row));
        self.marks.push(true);
    }

    pub fn remove(&mut self, entity: Entity) -> Option<T> {
        let place = self.places.remove(&entity)?;
        self.marks.swap_remove(place);
        let (_, row) = self.rows.swap_remove(place);
        self.places.extend(self.rows.get(place).map(|(moved, _)| (*moved, place)));
        Some(row)
    }

    /// The sweep: removes and returns the unmarked rows, and clears the marks.
    pub fn remove_unmarked(&mut self) -> Vec<T> {
        let unmarked = self.marks.iter().zip(&self.rows).filter(|(is_marked, _)| !**is_marked);
        let unmarked: Vec<Entity> = unmarked.map(|(_, (entity, _))| *entity).collect();
        self.marks.fill(false);
        unmarked.into_iter().filter_map(|entity| self.remove(entity)).collect()
    }
}

/// Whether two values have the same bits. Unlike `==`, it tells 0.0 from -0.0.
pub fn same_bits<T: bytemuck::Pod>(a: &T, b: &T) -> bool {
    bytemuck::bytes_of(a) == bytemuck::bytes_of(b)
}
