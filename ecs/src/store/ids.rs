//! Hands out entity ids and knows where each living entity's row is.

use crate::Entity;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    block: u32,
    row: u32,
}

impl Location {
    const NOWHERE: Self = Self { block: u32::MAX, row: 0 };

    #[inline]
    pub fn new(block: usize, row: usize) -> Self {
        Self { block: block as u32, row: row as u32 }
    }

    #[inline]
    pub fn block(self) -> usize {
        self.block as usize
    }

    #[inline]
    pub fn row(self) -> usize {
        self.row as usize
    }
}

#[derive(Clone, Copy)]
struct Record {
    generation: u32,
    location: Location,
}

pub(crate) struct Ids {
    local: bool,
    /// By entity index.
    records: Vec<Record>,
    /// The ids to hand out next, from the back, with their generations already advanced.
    free: Vec<Entity>,
    living: usize,
}

impl Ids {
    pub fn new(local: bool) -> Self {
        Self { local, records: Vec::new(), free: Vec::new(), living: 0 }
    }

    #[inline]
    pub fn is_local(&self) -> bool {
        self.local
    }

    pub fn living(&self) -> usize {
        self.living
    }

    /// How many indices have ever been handed out.
    pub fn indices(&self) -> usize {
        self.records.len()
    }

    pub fn free(&self) -> &[Entity] {
        &self.free
    }

    #[inline]
    pub fn allocate(&mut self, location: Location) -> Entity {
        let entity =
            self.free.pop().unwrap_or_else(|| Entity::first(self.records.len(), self.local));
        let record = Record { generation: entity.generation(), location };
        match self.records.get_mut(entity.index() as usize) {
            Some(reused) => *reused = record,
            None => self.records.push(record),
        }
        self.living += 1;
        entity
    }

    /// Frees a living entity's index. One whose generations are used up is never reused.
    #[inline]
    pub fn release(&mut self, entity: Entity) {
        self.relocate(entity, Location::NOWHERE);
        self.free.extend(entity.successor());
        self.living -= 1;
    }

    #[inline]
    pub fn relocate(&mut self, entity: Entity, location: Location) {
        self.records[entity.index() as usize].location = location;
    }

    #[inline]
    pub fn locate(&self, entity: Entity) -> Option<Location> {
        let record = self.records.get(entity.index() as usize)?;
        let alive = record.generation == entity.generation()
            && record.location.block != Location::NOWHERE.block
            && entity.is_local() == self.local;
        alive.then_some(record.location)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_retires_when_its_generations_run_out() {
        let mut ids = Ids::new(false);
        let place = Location::new(0, 0);
        ids.allocate(place);
        ids.records[0].generation = u32::MAX;
        let last = Entity::from_bits(u64::from(u32::MAX) << 32);
        ids.release(last);
        assert_eq!(ids.allocate(place).index(), 1);
        assert_eq!(ids.locate(last), None);
    }
}
