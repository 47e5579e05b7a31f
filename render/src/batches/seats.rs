//! Finds an entity's slot.
//!
//! A seat leads to a slot that its entity owns, which the walk's safety rests on. A slot is given out only
//! when it is free, and is freed only with [`Seats::release`]; a reorder reseats all at once.

use throng_ecs::Entity;

use super::BatchId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Seat {
    pub batch: BatchId,
    pub slot: u32,
}

/// For simulation and then local entities, by index: a generation and its seat. No entity has
/// generation 0.
#[derive(Debug, Default)]
pub(super) struct Seats([Vec<(u32, Seat)>; 2]);

impl Seats {
    const EMPTY: (u32, Seat) = (0, Seat { batch: BatchId(0), slot: 0 });

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<Seat> {
        let &(generation, seat) =
            self.0[usize::from(entity.is_local())].get(entity.index() as usize)?;
        (generation == entity.generation() && generation != 0).then_some(seat)
    }

    #[inline]
    pub fn assign(&mut self, entity: Entity, seat: Seat) {
        let (table, index) = (&mut self.0[usize::from(entity.is_local())], entity.index() as usize);
        if table.len() <= index {
            table.resize(index + 1, Self::EMPTY);
        }
        table[index] = (entity.generation(), seat);
    }

    /// Takes a seat from an entity, unless it has lost it already.
    pub fn release(&mut self, entity: Entity, seat: Seat) {
        if self.get(entity) == Some(seat) {
            self.0[usize::from(entity.is_local())][entity.index() as usize] = Self::EMPTY;
        }
    }
}
