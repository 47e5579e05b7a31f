//! The fragment that ties two bodies together.

use throng_ecs::{Entity, Fragment, Plain};

use crate::error::{Result, require};
use crate::{Pose, limits};

/// How a joint lets its two frames move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
pub struct JointKind(u16);

impl JointKind {
    /// They are locked together.
    pub const FIXED: Self = Self(0);
    /// They turn freely about their common origin.
    pub const BALL: Self = Self(1);
    /// They turn about their x axis, within the range in radians.
    pub const HINGE: Self = Self(2);
    /// They slide along their x axis, within the range.
    pub const SLIDER: Self = Self(3);
    /// Their origins stay within the end of the range of each other.
    pub const ROPE: Self = Self(4);
}

/// The fragment of an entity that joins two bodies. It acts while both are in the step.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "physics::Joint")]
#[repr(C)]
#[non_exhaustive]
pub struct Joint {
    /// The two bodies. [`Entity::NONE`] stands for the world.
    pub bodies: [Entity; 2],
    /// Where the joint is in each body's frame. A body's scale does not apply.
    pub frames: [Pose; 2],
    /// How far it can move; with no end by default.
    pub range: [f32; 2],
    /// It breaks above this force; infinity by default.
    pub break_force: f32,
    /// It breaks above this torque; infinity by default.
    pub break_torque: f32,
    /// How it lets them move.
    pub kind: JointKind,
    collides: u8,
    broken: u8,
}

impl Joint {
    /// A joint that never breaks, between bodies that pass through each other.
    pub fn new(kind: JointKind, bodies: [Entity; 2], frames: [Pose; 2]) -> Self {
        let never = f32::INFINITY;
        Self {
            bodies,
            frames,
            range: [-never, never],
            break_force: never,
            break_torque: never,
            kind,
            collides: 0,
            broken: 0,
        }
    }

    /// This joint, with its bodies still colliding.
    #[must_use]
    pub fn colliding(self) -> Self {
        Self { collides: 1, ..self }
    }

    /// Whether its bodies collide.
    pub fn collides(&self) -> bool {
        self.collides != 0
    }

    /// Whether it has broken. It then does nothing, but its entity stays.
    pub fn is_broken(&self) -> bool {
        self.broken != 0
    }

    /// Breaks or repairs the joint.
    pub fn set_broken(&mut self, broken: bool) {
        self.broken = broken.into();
    }

    pub(crate) fn is_breakable(&self) -> bool {
        self.break_force.is_finite() || self.break_torque.is_finite()
    }

    /// Refuses a field that is past its limits, as the step would.
    pub fn check(&self) -> Result<()> {
        let [least, most] = self.range;
        require!(self.kind.0 <= 4, "its kind is {}, not from 0 to 4", self.kind.0);
        require!(self.bodies[0] != self.bodies[1], "it joins {:?} to itself", self.bodies[0]);
        self.frames.into_iter().try_for_each(Pose::check)?;
        limits::number("the start of its range", least, [f32::NEG_INFINITY, limits::DISTANCE])?;
        limits::number("the end of its range", most, [-limits::DISTANCE, f32::INFINITY])?;
        require!(least <= most, "its range, from {least} to {most}, is empty");
        if self.kind == JointKind::ROPE {
            limits::number("the length of the rope", most, limits::SIZE)?;
        }
        limits::number("the break force", self.break_force, [0.0, f32::INFINITY])?;
        limits::number("the break torque", self.break_torque, [0.0, f32::INFINITY])
    }
}
