//! Parallel walks in which each entity borrows the elements of its own slot.
#![expect(unsafe_code, reason = "lends each slot to the one entity that owns it")]

use std::slice;

use super::{SlotArrays, SlotGroups, SlotId, Slots};
use crate::{Entity, Fetch, Query, Rows, Sink};

/// Parallel walks over slots.
impl<Q: Fetch, const EXCLUSIVE: bool> Query<'_, Q, EXCLUSIVE> {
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
        self.par_slot_groups(&slots.0, [arrays], &mut Vec::<()>::new(), |rows, _| {
            for (item, slot) in rows {
                if let Some(slot) = slot {
                    visit(item, slot.into_elements());
                }
            }
        });
    }

    /// Like [`par_emit`](Self::par_emit), but each row comes with a slot that its entity owns, or with `None` if
    /// [`SlotGroups::get`] finds none. `arrays` has an item for each group, in order.
    ///
    /// While slots are in the order of the rows, the walk needs no look-up.
    ///
    /// ```
    /// # use throng_ecs::{Entity, SlotGroups, World};
    /// let (mut world, mut slots) = (World::new(), SlotGroups::new());
    /// let [a, b, c] = [1_u8, 2, 3].map(|number| world.spawn((number,)));
    /// slots.assign(1, a);
    /// slots.assign(0, c);
    ///
    /// let (mut arrays, mut unassigned) = ([[0_u8], [0]], Vec::new());
    /// let by_group = arrays.iter_mut().map(|array| &mut array[..]);
    /// world.query::<(Entity, &u8)>().par_slot_groups(&slots, by_group, &mut unassigned, |rows, unassigned| {
    ///     for ((entity, &number), slot) in rows {
    ///         match slot {
    ///             Some(slot) => *slot.into_elements() = number,
    ///             None => unassigned.push(entity),
    ///         }
    ///     }
    /// });
    /// assert_eq!((arrays, unassigned), ([[3], [1]], vec![b]));
    /// ```
    ///
    /// An element cannot outlive its task:
    ///
    /// ```compile_fail
    /// # let (world, slots) = (throng_ecs::World::new(), throng_ecs::SlotGroups::new());
    /// let mut kept = Vec::<&mut u8>::new();
    /// world.query::<()>().par_slot_groups(&slots, [&mut [0_u8][..]], &mut kept, |rows, kept| {
    ///     kept.extend(rows.filter_map(|((), slot)| Some(slot?.into_elements())));
    /// });
    /// ```
    ///
    /// # Panics
    /// If a group that was ever used has no item in `arrays`, or an array is shorter than its group's
    /// [owners](SlotGroups::owners).
    pub fn par_slot_groups<A: SlotArrays, S: Sink>(
        &mut self,
        slots: &SlotGroups,
        arrays: impl IntoIterator<Item = A>,
        sink: &mut S,
        visit: impl Fn(SlotRows<'_, Q, A>, &mut S) + Sync,
    ) {
        let into_raw = |(group, arrays): (usize, A)| arrays.into_raw(slots.owners(group).len());
        let arrays: Vec<A::Raw> = arrays.into_iter().enumerate().map(into_raw).collect();
        let (given, groups) = (arrays.len(), slots.groups.len());
        assert!(given >= groups, "arrays for {given} of {groups} groups");
        // The entities of each chunk, after the position of the first of them in the walk.
        let (mut chunks, mut walked) = (Vec::new(), 0);
        for entities in self.entities() {
            chunks.push((walked, entities));
            walked += entities.len();
        }
        self.par_emit(sink, |task, sink| {
            let span = task.span();
            let (first, entities) = chunks[chunks.partition_point(|it| it.0 <= span.start) - 1];
            let rows = SlotRows {
                rows: task.into_iter(),
                entities: entities[span.start - first..span.end - first].iter(),
                slots,
                arrays: &arrays,
                next: SlotId::default(),
                owners: &[],
                group_arrays: None,
            };
            visit(rows, sink);
        });
    }
}

/// The rows of one task of [`Query::par_slot_groups`], each with its entity's slot.
#[derive(Debug)]
pub struct SlotRows<'s, Q: Fetch, A: SlotArrays> {
    rows: Rows<'s, Q>,
    /// The entity of each row. These come from the store, so no other task has any of them.
    entities: slice::Iter<'s, Entity>,
    slots: &'s SlotGroups,
    /// By group.
    arrays: &'s [A::Raw],
    /// The slot after the last one found, which is tried before a look-up.
    next: SlotId,
    /// The owners and the arrays of `next.group`; none before the first look-up.
    owners: &'s [Entity],
    group_arrays: Option<&'s A::Raw>,
}

impl<'s, Q: Fetch, A: SlotArrays> Iterator for SlotRows<'s, Q, A> {
    type Item = (Q::Item<'s>, Option<SlotMut<'s, A>>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (item, entity) = (self.rows.next()?, self.entities.next()?);
        if self.owners.get(self.next.index) != Some(entity) {
            let Some(found) = self.slots.get(*entity) else { return Some((item, None)) };
            self.next = found;
            self.owners = self.slots.owners(found.group);
            self.group_arrays = self.arrays.get(found.group);
        }
        let slot = self.group_arrays.map(|arrays| SlotMut { id: self.next, arrays });
        self.next.index += 1;
        Some((item, slot))
    }
}

/// Exclusive access to one slot's element in each array of its group.
#[derive(Debug)]
pub struct SlotMut<'s, A: SlotArrays> {
    id: SlotId,
    arrays: &'s A::Raw,
}

impl<'s, A: SlotArrays> SlotMut<'s, A> {
    /// Which slot it is.
    #[inline(always)]
    pub fn id(&self) -> SlotId {
        self.id
    }

    /// The elements, in the shape of `A`.
    #[inline(always)]
    pub fn into_elements(self) -> A::Slot<'s> {
        // SAFETY: `SlotRows` made this for the slot's owner, whom the walk meets once, and it is consumed here. The
        // slot is among its group's owners, whose count `into_raw` checked, and those are borrowed for the walk.
        unsafe { A::slot(self.arrays, self.id.index) }
    }
}
