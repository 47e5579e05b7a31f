//! The parallel walk, in which each entity writes its own slot with no lock.
#![expect(unsafe_code, reason = "threads write different elements of the same arrays")]

use std::marker::PhantomData;

use throng_ecs::{Entity, Fetch, Query};

use super::BatchId;
use super::ledger::{Ledger, Run};
use super::seats::{Seat, Seats};
use crate::layer::Layer;
use crate::{Animation, Instance, Marks, Pose, Status};

/// What a walk leaves to be done, in walk order: those that have no slot in their batch, and the runs
/// of slots that were written.
type Leftovers = (Vec<(Entity, BatchId, Instance)>, Vec<(BatchId, Run)>);

/// An array that many threads write.
struct Shared<'a, T>(*mut T, usize, PhantomData<&'a mut [T]>);

// SAFETY: threads reach only different elements through it, which is sending them.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<'a, T: Copy> Shared<'a, T> {
    fn new(array: &'a mut [T]) -> Self {
        Self(array.as_mut_ptr(), array.len(), PhantomData)
    }

    /// Does nothing past the end, so an array that is not read needs no other test.
    ///
    /// # Safety
    /// No other thread may write this slot meanwhile.
    #[inline(always)]
    unsafe fn write(&self, slot: usize, value: T) {
        if slot < self.1 {
            // SAFETY: the slot is in the array, which is borrowed, and is the caller's alone.
            unsafe { self.0.add(slot).write(value) }
        }
    }
}

/// One batch: the last frame to read, and the next to write.
struct Desk<'a> {
    last: &'a Layer,
    owners: Shared<'a, Entity>,
    poses: Shared<'a, Pose>,
    animations: Shared<'a, Animation>,
    statuses: Shared<'a, Status>,
    marks: Shared<'a, Marks>,
    healths: Shared<'a, f32>,
    scales: Shared<'a, f32>,
}

impl<'a> Desk<'a> {
    fn new<M>(Ledger { last, next, .. }: &'a mut Ledger<M>) -> Self {
        Self {
            last,
            owners: Shared::new(&mut next.owners),
            poses: Shared::new(&mut next.poses),
            animations: Shared::new(&mut next.animations),
            statuses: Shared::new(&mut next.statuses),
            marks: Shared::new(&mut next.marks),
            healths: Shared::new(&mut next.healths),
            scales: Shared::new(&mut next.scales),
        }
    }
}

/// With no `seats`, everyone is new.
pub(super) fn fill<Q: Fetch, M>(
    query: &mut Query<'_, (Entity, Q)>,
    seats: Option<&Seats>,
    ledgers: &mut [Ledger<M>],
    describe: impl Fn(Entity, Q::Item<'_>, Option<&Instance>) -> Option<(BatchId, Instance)> + Sync,
) -> Leftovers {
    let desks: Vec<Desk<'_>> =
        ledgers.iter_mut().filter(|_| seats.is_some()).map(Desk::new).collect();
    let mut leftovers = Leftovers::default();
    query.par_emit(&mut leftovers, |chunk, (newcomers, runs)| {
        // By batch: the run that is under way.
        let (mut open, mut at) = (vec![Run::default(); desks.len()], 0);
        for (entity, item) in chunk {
            // Slots follow the rows, so most entities are in the next one and need no look-up.
            let next = open
                .get(at)
                .map(|run| Seat { batch: BatchId(at as u32), slot: run.slots.end as u32 });
            let is_own =
                |seat: &Seat| desks[at].last.owners.get(seat.slot as usize) == Some(&entity);
            let Some(seat) = next.filter(is_own).or_else(|| seats?.get(entity)) else {
                newcomers.extend(describe(entity, item, None).map(|(to, it)| (entity, to, it)));
                continue;
            };
            at = seat.batch.index();
            let (desk, run, slot) = (&desks[at], &mut open[at], seat.slot as usize);
            let before = desk.last.get(slot);
            let Some((batch, now)) = describe(entity, item, Some(&before)) else { continue };
            if batch != seat.batch {
                newcomers.push((entity, batch, now));
                continue;
            }
            // SAFETY: a seat leads only to a slot that is this entity's, and a walk meets each entity once.
            unsafe {
                desk.owners.write(slot, entity);
                desk.poses.write(slot, now.pose.with_token(before.pose.token()));
                desk.animations.write(slot, now.animation);
                desk.statuses.write(slot, now.status);
                desk.marks.write(slot, now.marks);
                desk.healths.write(slot, now.health);
                desk.scales.write(slot, now.scale);
            }
            if run.slots.end != slot {
                runs.push((batch, std::mem::replace(run, Run::at(slot))));
            }
            run.extend(now.pose.position().distance_squared(before.pose.position()));
        }
        runs.extend((0..).map(BatchId).zip(open).filter(|(_, run)| !run.slots.is_empty()));
    });
    leftovers
}
