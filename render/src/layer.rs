//! The arrays of one batch in one tick, by slot.

use bytemuck::cast_slice;
use glam::Vec3;
use throng_ecs::Entity;

use crate::{Animation, Array, Instance, Marks, Pose, Status};

/// The slots in a page, which is culled as a whole where it can be.
pub(crate) const PAGE: usize = 64;

/// An array that the material does not read is empty.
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
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Page {
    /// A bit for each slot that has an owner.
    pub live: u64,
    /// The box that holds their positions.
    pub low: Vec3,
    pub high: Vec3,
    /// The longest step that any took in this tick, along any axis.
    pub step: f32,
}

impl Layer {
    /// Changes the number of slots. New ones are free.
    pub fn resize(&mut self, slots: usize, arrays: &[Array]) {
        let len = |array: Array| if arrays.contains(&array) { slots } else { 0 };
        self.owners.resize(slots, Entity::NONE);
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
        #[inline(always)]
        fn put<T>(array: &mut [T], slot: usize, value: T) {
            if let Some(element) = array.get_mut(slot) {
                *element = value;
            }
        }
        (self.owners[slot], self.poses[slot]) = (owner, instance.pose);
        put(&mut self.animations, slot, instance.animation);
        put(&mut self.statuses, slot, instance.status);
        put(&mut self.marks, slot, instance.marks);
        put(&mut self.healths, slot, instance.health);
        put(&mut self.scales, slot, instance.scale);
    }

    /// The previous poses are the poses of the previous layer.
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
    /// Measures up to [`PAGE`] slots. `before` may be shorter.
    pub fn of(poses: &[Pose], before: &[Pose]) -> Self {
        // Unlike `f32::min`, these are one instruction. They pass over NaN too.
        let least =
            |a: [f32; 4], b: [f32; 4]| [0, 1, 2, 3].map(|i| if b[i] < a[i] { b[i] } else { a[i] });
        let most =
            |a: [f32; 4], b: [f32; 4]| [0, 1, 2, 3].map(|i| if b[i] > a[i] { b[i] } else { a[i] });
        let lanes = |pose: &Pose| pose.position().extend(0.0).to_array();
        let (mut low, mut high, mut steps) = ([f32::MAX; 4], [f32::MIN; 4], [0.0; 4]);
        let mut live = 0;
        for (slot, pose) in poses.iter().enumerate().filter(|(_, pose)| pose.token() != 0) {
            let now = lanes(pose);
            (low, high) = (least(low, now), most(high, now));
            live |= 1 << slot;
            if let Some(then) = before.get(slot).filter(|it| it.token() == pose.token()).map(lanes)
            {
                steps = most(steps, [0, 1, 2, 3].map(|i| (now[i] - then[i]).abs()));
            }
        }
        let [low, high, steps] = [low, high, steps].map(|lanes| Vec3::from_slice(&lanes));
        Self { live, low, high, step: steps.max_element() }
    }
}

/// The position of each bit that is set, lowest first.
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let at = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        at
    })
}
