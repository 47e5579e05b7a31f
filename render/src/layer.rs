//! The arrays of one batch in one tick, by slot.

use std::ops::Range;

use bytemuck::{cast_ref, cast_slice};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4};
use glam::Vec3;
use rayon::prelude::*;
use throng_ecs::Entity;

use crate::{Animation, Array, Instance, Marks, Pose, Status};

/// The number of slots in a page. Culling tests whole pages first.
pub(crate) const PAGE: usize = 64;

/// Parallel arrays, indexed by slot. An array that the material does not read is empty.
#[derive(Debug, Default)]
pub(crate) struct Layer {
    /// [`Entity::NONE`] in a free slot.
    pub owners: Vec<Entity>,
    pub poses: Vec<Pose>,
    pub animations: Vec<Animation>,
    pub statuses: Vec<Status>,
    pub marks: Vec<Marks>,
    pub healths: Vec<f32>,
    pub scales: Vec<f32>,
    pub pages: Vec<Page>,
    /// The square of the longest step that any owner took in this tick.
    pub squared_step: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Page {
    /// A bit for each slot that has an owner.
    pub live: u64,
    /// The bounding box of the live slots' positions.
    pub low: Vec3,
    pub high: Vec3,
}

impl Layer {
    /// Changes the number of slots. New ones are free.
    pub fn resize(&mut self, slots: usize, arrays: &[Array]) {
        let len = |array: Array| if arrays.contains(&array) { slots } else { 0 };
        self.owners.resize(slots, Entity::NONE);
        self.pages.resize(slots.div_ceil(PAGE), Page::default());
        self.poses.resize(slots, Pose::default());
        self.animations.resize(len(Array::Animation), Animation::default());
        self.statuses.resize(len(Array::Status), Status::default());
        self.marks.resize(len(Array::Marks), Marks::default());
        self.healths.resize(len(Array::Health), 1.0);
        self.scales.resize(len(Array::Scale), 1.0);
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Instance {
        #[inline(always)]
        fn at<T: Copy>(array: &[T], slot: usize, default: T) -> T {
            array.get(slot).copied().unwrap_or(default)
        }
        Instance {
            pose: at(&self.poses, slot, Pose::default()),
            animation: at(&self.animations, slot, Animation::default()),
            status: at(&self.statuses, slot, Status::default()),
            marks: at(&self.marks, slot, Marks::default()),
            health: at(&self.healths, slot, 1.0),
            scale: at(&self.scales, slot, 1.0),
        }
    }

    #[inline]
    pub fn set(&mut self, slot: usize, owner: Entity, instance: Instance) {
        (self.owners[slot], self.poses[slot]) = (owner, instance.pose);
        write(self.animations.get_mut(slot), instance.animation);
        write(self.statuses.get_mut(slot), instance.status);
        write(self.marks.get_mut(slot), instance.marks);
        write(self.healths.get_mut(slot), instance.health);
        write(self.scales.get_mut(slot), instance.scale);
    }

    /// Recomputes the bounding box of every page.
    pub fn update_bounds(&mut self) {
        let pages = self.pages.par_iter_mut().zip(self.poses.par_chunks(PAGE)).with_min_len(64);
        pages.for_each(|(page, poses)| page.update_bounds(poses));
    }

    /// Fills each slot from the slot of another layer that `order` gives.
    pub fn gather(&mut self, from: &Self, order: &[usize]) {
        fn gather<T: Copy>(into: &mut [T], from: &[T], order: &[usize]) {
            into.iter_mut().zip(order).for_each(|(element, &slot)| *element = from[slot]);
        }
        gather(&mut self.owners, &from.owners, order);
        gather(&mut self.poses, &from.poses, order);
        gather(&mut self.animations, &from.animations, order);
        gather(&mut self.statuses, &from.statuses, order);
        gather(&mut self.marks, &from.marks, order);
        gather(&mut self.healths, &from.healths, order);
        gather(&mut self.scales, &from.scales, order);
    }

    /// For [`Array::Previous`], call this on the previous layer.
    pub fn bytes(&self, array: Array) -> &[u8] {
        match array {
            Array::Pose | Array::Previous => cast_slice(&self.poses),
            Array::Animation => cast_slice(&self.animations),
            Array::Status => cast_slice(&self.statuses),
            Array::Marks => cast_slice(&self.marks),
            Array::Health => cast_slice(&self.healths),
            Array::Scale => cast_slice(&self.scales),
        }
    }
}

impl Page {
    /// Finds the bounding box of the live slots.
    fn update_bounds(&mut self, poses: &[Pose]) {
        dispatch!(Level::baseline(), simd => {
            let (mut low, mut high) = (f32x4::splat(simd, f32::MAX), f32x4::splat(simd, f32::MIN));
            // The fourth lane holds the packed facing, and is discarded.
            for slots in bit_runs(self.live) {
                for lanes in poses[slots].iter().map(|pose| f32x4::from_slice(simd, cast_ref::<_, [f32; 4]>(pose))) {
                    (low, high) = (lanes.min(low), lanes.max(high));
                }
            }
            [self.low, self.high] = [low, high].map(|lanes| Vec3::from_slice(lanes.as_slice()));
        });
    }
}

/// Writes an element of an array, if the batch has that array.
#[inline(always)]
pub(crate) fn write<T>(element: Option<&mut T>, value: T) {
    if let Some(element) = element {
        *element = value;
    }
}

/// Each run of bits that are set, lowest first.
pub(crate) fn bit_runs(bits: u64) -> impl Iterator<Item = Range<usize>> {
    set_bits(bits & !(bits << 1))
        .zip(set_bits(bits & !(bits >> 1)))
        .map(|(first, last)| first..last + 1)
}

/// The bit mask, within one page, of a range of slots.
pub(crate) fn page_mask(page: usize, slots: &Range<usize>) -> u64 {
    let below = |slot: usize| {
        u64::MAX.unbounded_shr((PAGE - slot.saturating_sub(page * PAGE).min(PAGE)) as u32)
    };
    below(slots.end) & !below(slots.start)
}

/// The position of each bit that is set, lowest first.
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        at
    })
}
