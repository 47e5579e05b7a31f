//! Gives each entity a slot in a batch, and fills the slots once a tick.

mod ledger;
mod seats;
mod walk;

use std::sync::Arc;

use ledger::Ledger;
use seats::{Seat, Seats};
use throng_ecs::{Entity, Fetch, Query};

use crate::frame::Recipe;
use crate::model::Model;
use crate::{Frame, Instance, Material, Pose, Surface};

/// A batch's position in [`Frame::batches`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchId(pub(crate) u32);

impl BatchId {
    /// That position.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The slots of everything that is drawn. Each tick, [`fill`](Self::fill) them and then
/// [`publish`](Self::publish) them. An entity that is not filled in loses its slot.
#[derive(Debug)]
pub struct Batches<M = Surface> {
    ledgers: Vec<Ledger<M>>,
    seats: Seats,
    /// Those that were filled in, and have no slot in their batch yet.
    newcomers: Vec<(Entity, BatchId, Instance)>,
    is_cut: bool,
}

impl<M: Material> Default for Batches<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: Material> Batches<M> {
    /// No batches.
    pub fn new() -> Self {
        Self { ledgers: Vec::new(), seats: Seats::default(), newcomers: Vec::new(), is_cut: false }
    }

    /// The batch for a model and a material, which is made if need be.
    pub fn batch(&mut self, model: &Arc<Model>, material: M) -> BatchId {
        let known = self.ledgers.iter().position(|ledger| {
            Arc::ptr_eq(&ledger.recipe.model, model) && ledger.recipe.material == material
        });
        BatchId(known.unwrap_or_else(|| {
            self.ledgers.push(Ledger::new(Recipe::new(model.clone(), material)));
            self.ledgers.len() - 1
        }) as u32)
    }

    /// Walks a query on the current rayon pool. `describe` is given what the entity was in the last
    /// frame, if it was there, and says what it is now; `None` hides it.
    ///
    /// Call it for each query that has something to draw. All of their entities need distinct ids.
    pub fn fill<Q: Fetch>(
        &mut self,
        query: &mut Query<'_, (Entity, Q)>,
        describe: impl Fn(Entity, Q::Item<'_>, Option<&Instance>) -> Option<(BatchId, Instance)> + Sync,
    ) {
        let seats = (!self.is_cut).then_some(&self.seats);
        let (newcomers, runs) = walk::fill(query, seats, &mut self.ledgers, describe);
        self.newcomers.extend(newcomers);
        runs.into_iter().for_each(|(batch, run)| self.ledgers[batch.index()].runs.push(run));
    }

    /// What an entity was in the last frame.
    pub fn last(&self, entity: Entity) -> Option<(BatchId, Instance)> {
        let Seat { batch, slot } = self.seats.get(entity)?;
        Some((batch, self.ledgers[batch.index()].last.get(slot as usize)))
    }

    /// Its pose alone, which is quicker to find than [`last`](Self::last).
    pub fn last_pose(&self, entity: Entity) -> Option<Pose> {
        let Seat { batch, slot } = self.seats.get(entity)?;
        self.ledgers[batch.index()].last.poses.get(slot as usize).copied()
    }

    /// Changes what has been filled in for an entity, all but its pose, unless it is new in this frame.
    pub fn edit(&mut self, entity: Entity, change: impl FnOnce(&mut Instance)) {
        let Some(Seat { batch, slot }) = self.seats.get(entity) else { return };
        let (layer, slot) = (&mut self.ledgers[batch.index()].next, slot as usize);
        let mut instance = layer.get(slot);
        change(&mut instance);
        instance.pose = layer.poses[slot];
        layer.set(slot, entity, instance);
    }

    /// Ends the frame for a tick. `rate` is the ticks in a second.
    ///
    /// # Panics
    /// If an entity was put in a batch that another `Batches` made.
    pub fn publish(&mut self, tick: u64, rate: u32) -> Frame<M> {
        // A panic half way could leave a slot in the free list twice, and so with two owners.
        let is_ours = |(_, batch, _): &(_, BatchId, _)| batch.index() < self.ledgers.len();
        assert!(self.newcomers.iter().all(is_ours), "the batch is another `Batches`'s");
        let (mut spawns, mut deaths) = (Vec::new(), Vec::new());

        for (ledger, batch) in self.ledgers.iter_mut().zip((0..).map(BatchId)) {
            ledger.sweep(|entity, slot| {
                self.seats.release(entity, Seat { batch, slot });
                deaths.push(entity);
            });
        }
        for (entity, batch, instance) in std::mem::take(&mut self.newcomers) {
            let seat = Seat { batch, slot: self.ledgers[batch.index()].admit(entity, instance) };
            self.seats.assign(entity, seat);
            spawns.push(entity);
        }
        for (ledger, batch) in self.ledgers.iter_mut().zip((0..).map(BatchId)) {
            if ledger.reorder() {
                let owners = ledger.next.owners.iter().zip(0..);
                owners.for_each(|(&entity, slot)| self.seats.assign(entity, Seat { batch, slot }));
            }
        }
        self.is_cut = false;
        let batches =
            self.ledgers.iter_mut().zip(0..).map(|(it, at)| it.close(BatchId(at))).collect();
        let (spawns, deaths) = (spawns.into(), deaths.into());
        Frame { tick, rate: rate.max(1), batches, spawns, deaths, rigids: Vec::new() }
    }

    /// Makes every instance in the next frame appear in place. Call it between frames, when time has
    /// jumped.
    pub fn cut(&mut self) {
        (self.seats, self.is_cut) = (Seats::default(), true);
    }
}
