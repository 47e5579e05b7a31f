//! Arrays in which each entity owns one element, so that threads write them with no lock.
#![expect(unsafe_code, reason = "lends each slot to the one entity that has it")]

use std::marker::PhantomData;

use rayon::prelude::*;
use throng_tasks::par_tasks;

use crate::{Entity, Fetch, Query};

/// Gives entities slots: small numbers that stay theirs until released, and are then reused.
///
/// ```
/// # use throng_ecs::{Slots, World};
/// let mut world = World::new();
/// let mut slots = Slots::new();
/// for entity in world.spawn_batch([(1.5_f32,), (2.5,)]) {
///     slots.assign(entity);
/// }
/// let (mut heights, mut tall) = (vec![0.0; slots.len()], vec![false; slots.len()]);
/// world.query::<&f32>().par_slots(&slots, (&mut heights[..], &mut tall[..]), |own, (height, tall)| {
///     (*height, *tall) = (*own, *own > 2.0);
/// });
/// assert_eq!((heights, tall), (vec![1.5, 2.5], vec![false, true]));
/// ```
///
/// A slot cannot be kept beyond its visit:
///
/// ```compile_fail,E0521
/// # let (world, slots) = (throng_ecs::World::new(), throng_ecs::Slots::new());
/// let kept = std::sync::Mutex::new(Vec::<&mut u8>::new());
/// world.query::<()>().par_slots(&slots, &mut [0_u8][..], |(), slot| kept.lock().unwrap().push(slot));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Slots {
    /// By slot; `Entity::NONE` if it is free.
    owners: Vec<Entity>,
    /// For simulation and then local entities, by index: the slot last given to that index.
    given: [Vec<u32>; 2],
    free: Vec<u32>,
}

impl Slots {
    /// No slots.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long an array must be: one more than the highest slot ever given.
    pub fn len(&self) -> usize {
        self.owners.len()
    }

    /// Whether no slot was ever given.
    pub fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    /// The entity that has each slot, or [`Entity::NONE`].
    pub fn owners(&self) -> &[Entity] {
        &self.owners
    }

    /// The entity's slot, if it has one.
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<usize> {
        self.of_index(entity).filter(|&slot| self.owners[slot] == entity)
    }

    /// The entity's slot, which is given now if need be. One that an earlier entity at the same
    /// index left behind is taken over.
    ///
    /// # Panics
    /// For [`Entity::NONE`].
    pub fn assign(&mut self, entity: Entity) -> usize {
        assert!(entity != Entity::NONE, "`Entity::NONE` cannot have a slot");
        let slot = self
            .of_index(entity)
            .or_else(|| Some(self.free.pop()? as usize))
            .unwrap_or_else(|| {
                self.owners.push(entity);
                self.owners.len() - 1
            });
        let given = &mut self.given[usize::from(entity.is_local())];
        given.resize(given.len().max(entity.index() as usize + 1), u32::MAX);
        (given[entity.index() as usize], self.owners[slot]) = (slot as u32, entity);
        slot
    }

    /// Frees the entity's slot and returns it, if it has one.
    pub fn release(&mut self, entity: Entity) -> Option<usize> {
        let slot = self.get(entity)?;
        self.given[usize::from(entity.is_local())][entity.index() as usize] = u32::MAX;
        self.owners[slot] = Entity::NONE;
        self.free.push(slot as u32);
        Some(slot)
    }

    #[inline]
    fn of_index(&self, entity: Entity) -> Option<usize> {
        let slot = *self.given[usize::from(entity.is_local())].get(entity.index() as usize)?;
        (slot != u32::MAX).then_some(slot as usize)
    }
}

/// What [`Query::par_slots`] writes: a `&mut [T]`, or a tuple of up to six of them.
pub trait SlotArrays: Arrays {}

impl<A: Arrays> SlotArrays for A {}

/// The working half of [`SlotArrays`], which other crates cannot name or implement.
pub trait Arrays {
    type Raw: Sync;
    type Slot<'s>;

    /// Panics if an array has fewer elements than this.
    fn into_raw(self, slots: usize) -> Self::Raw;

    /// # Safety
    /// The slot is below the count given to `into_raw`, and nothing else uses it for `'s`.
    unsafe fn slot<'s>(raw: &Self::Raw, slot: usize) -> Self::Slot<'s>;
}

#[derive(Debug)]
pub struct RawArray<'a, T>(*mut T, PhantomData<&'a mut [T]>);

// SAFETY: threads reach only different elements through it, which is sending them.
unsafe impl<T: Send> Sync for RawArray<'_, T> {}

impl<'a, T: Send + 'static> Arrays for &'a mut [T] {
    type Raw = RawArray<'a, T>;
    type Slot<'s> = &'s mut T;

    fn into_raw(self, slots: usize) -> Self::Raw {
        assert!(self.len() >= slots, "an array of {} for {slots} slots", self.len());
        RawArray(self.as_mut_ptr(), PhantomData)
    }

    #[inline]
    unsafe fn slot<'s>(raw: &Self::Raw, slot: usize) -> Self::Slot<'s> {
        // SAFETY: the caller's promise.
        unsafe { &mut *raw.0.add(slot) }
    }
}

macro_rules! tuples {
    ($(($($member:ident $at:tt)*))*) => {$(
        impl<$($member: Arrays),*> Arrays for ($($member,)*) {
            type Raw = ($($member::Raw,)*);
            type Slot<'s> = ($($member::Slot<'s>,)*);

            fn into_raw(self, slots: usize) -> Self::Raw {
                ($(self.$at.into_raw(slots),)*)
            }

            #[inline]
            unsafe fn slot<'s>(raw: &Self::Raw, slot: usize) -> Self::Slot<'s> {
                // SAFETY: the caller's promise covers every member.
                unsafe { ($($member::slot(&raw.$at, slot),)*) }
            }
        }
    )*};
}
tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));

/// Slots.
impl<Q: Fetch> Query<'_, Q> {
    /// Visits in parallel every entity that has a slot, with its own element of each array.
    ///
    /// # Panics
    /// If an array is shorter than [`Slots::len`].
    pub fn par_slots<A: SlotArrays>(
        &mut self,
        slots: &Slots,
        arrays: A,
        visit: impl Fn(Q::Item<'_>, A::Slot<'_>) + Sync,
    ) {
        let (raw, blocks) = (arrays.into_raw(slots.len()), self.entities());
        let (tasks, mut blocks, mut rest) = (self.tasks(), blocks.into_iter(), &[][..]);
        let entities = tasks.iter().map(|task| {
            if rest.is_empty() {
                rest = blocks.next().expect("the tasks are the chunks, cut up");
            }
            rest.split_off(..task.span().len()).expect("a task is within one chunk")
        });
        let entities: Vec<&[Entity]> = entities.collect();
        par_tasks(tasks).zip(entities).for_each(|(chunk, entities)| {
            for (item, &entity) in chunk.into_iter().zip(entities) {
                if let Some(slot) = slots.get(entity) {
                    // SAFETY: a slot has one owner, and a walk meets each entity once.
                    visit(item, unsafe { A::slot(&raw, slot) });
                }
            }
        });
    }
}
