//! Simple volumes, and the objects without a body that a game adds to queries.

use glam::Vec3;
use rapier3d::parry::shape::{Ball, Capsule, Cuboid, Shape};
use throng_ecs::Entity;

use crate::error::Result;
use crate::limits::{self, SIZE};
use crate::{Collision, Material, Pose};

/// What a sweep or an overlap tests with, and the form of a [`Thing`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A sphere of this radius.
    Sphere(f32),
    /// A box that reaches this far along each axis.
    Cuboid(Vec3),
    /// A capsule along z.
    Capsule {
        /// Its radius.
        radius: f32,
        /// From its centre to that of either cap.
        half_height: f32,
    },
}

impl Volume {
    pub(crate) fn check(self) -> Result<()> {
        match self {
            Self::Sphere(radius) => limits::number("the radius", radius, SIZE),
            Self::Cuboid(half) => limits::each("a half size", &half.to_array(), SIZE),
            Self::Capsule { radius, half_height } => {
                limits::number("the radius", radius, SIZE)?;
                limits::number("the half height", half_height, [0.0, SIZE[1]])
            }
        }
    }

    pub(super) fn with_shape<T>(self, work: impl FnOnce(&dyn Shape) -> T) -> T {
        match self {
            Self::Sphere(radius) | Self::Capsule { radius, half_height: 0.0 } => {
                work(&Ball::new(radius))
            }
            Self::Cuboid(half) => work(&Cuboid::new(half)),
            Self::Capsule { radius, half_height } => work(&Capsule::new_z(half_height, radius)),
        }
    }
}

/// The space that a query covers: a box that moves along a line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// Where the centre of the box starts.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// How far the box reaches along each of the world's axes.
    pub half_size: Vec3,
}

impl Region {
    /// The lowest and the highest corner of a box around it all.
    pub fn bounds(&self) -> [Vec3; 2] {
        [self.from.min(self.to) - self.half_size, self.from.max(self.to) + self.half_size]
    }

    /// The fraction of the path at which the region first meets a box. It is never later for a larger box.
    pub(super) fn entry(&self, low: Vec3, high: Vec3) -> Option<f32> {
        let (low, high) = (low - self.half_size - self.from, high + self.half_size - self.from);
        let (path, mut enter, mut leave) = (self.to - self.from, 0.0, 1.0);
        for axis in 0..3 {
            if path[axis] != 0.0 {
                let (a, b) = (low[axis] / path[axis], high[axis] / path[axis]);
                enter = throng_math::max(enter, throng_math::min(a, b));
                leave = throng_math::min(leave, throng_math::max(a, b));
            } else if low[axis] > 0.0 || high[axis] < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }
}

/// An object that is not a body, such as a unit. Queries treat it as a body with a single shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Thing {
    /// What a hit on it names.
    pub entity: Entity,
    /// Its form.
    pub volume: Volume,
    /// Where its centre is.
    pub pose: Pose,
    /// Its channel and responses.
    pub collision: Collision,
    /// What a hit on it returns.
    pub material: Material,
}

impl Thing {
    /// A thing of the default material.
    pub fn new(entity: Entity, volume: Volume, pose: Pose, collision: Collision) -> Self {
        Self { entity, volume, pose, collision, material: Material::default() }
    }
}

/// A game's own index of things, such as its grid of units; see
/// [`Filter::including`](crate::Filter::including).
pub trait Things: Sync {
    /// Calls `found` for each thing that may reach into the region. Extra things do no harm, and the order is free.
    fn near(&self, region: &Region, found: &mut dyn FnMut(Thing));
}

impl Things for Vec<Thing> {
    fn near(&self, _: &Region, found: &mut dyn FnMut(Thing)) {
        self.iter().copied().for_each(found);
    }
}
