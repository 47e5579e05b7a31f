//! The fragments that say what a body is.

use std::ops::BitOr;

use glam::Vec3;
use throng_ecs::{Fragment, Plain};

use crate::error::{Result, require};
use crate::{Collision, Forces, Pose, SetupId, Velocity, limits};

/// What moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
pub struct Motion(u8);

impl Motion {
    /// It never moves.
    pub const STATIC: Self = Self(0);
    /// It follows its [`KinematicTarget`](crate::KinematicTarget). It pushes, and is never pushed.
    pub const KINEMATIC: Self = Self(1);
    /// Gravity, forces, contacts and joints move it.
    pub const DYNAMIC: Self = Self(2);
}

/// What a body's shapes take part in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
pub struct Usage(u8);

impl Usage {
    /// Queries and triggers. It collides with nothing.
    pub const QUERY: Self = Self(1);
    /// Collisions. No query or trigger finds it.
    pub const PHYSICS: Self = Self(2);
    /// Both.
    pub const BOTH: Self = Self(3);

    pub(crate) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A body's switches. Join them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Plain)]
pub struct BodyFlags(u16);

impl BodyFlags {
    /// All are off.
    pub const NONE: Self = Self(0);
    /// It raises a [`Trigger`](crate::Trigger) when it starts or stops overlapping another body.
    pub const TRIGGER: Self = Self(1);
    /// Continuous collision detection against moving bodies. Every fast body already has it against static ones.
    pub const BULLET: Self = Self(2);

    /// Whether all of these are on.
    pub fn contains(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }
}

impl BitOr for BodyFlags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The fragment that makes an entity an instance of a setup. The step only reads it.
///
/// The entity also needs a [`Pose`] and, unless it is static, a [`Velocity`] and an [`Activity`].
/// Any field can change at any time. A body with a value past its limits is left out of the step,
/// and listed in [`PhysicsEvents::refused`](crate::PhysicsEvents::refused).
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "physics::Body")]
#[repr(C)]
#[non_exhaustive]
pub struct Body {
    /// Its shapes. A [`Subset`] picks some of them.
    pub setup: SetupId,
    /// Stretches the setup along the body's own axes. A negative factor mirrors it.
    pub scale: Vec3,
    /// What moves it.
    pub motion: Motion,
    /// What its shapes take part in; both by default.
    pub usage: Usage,
    /// Its switches.
    pub flags: BodyFlags,
    /// Its channel and responses.
    pub collision: Collision,
    /// Bodies in two different positive groups pass through each other. Group 0, the default, collides with any group
    /// that is not negative. A negative group collides with nothing. Queries ignore groups.
    pub group: i32,
    /// Its mass; or 0, the default, to take that from its materials.
    pub mass: f32,
    /// How much of gravity it feels; 1 by default.
    pub gravity_scale: f32,
    /// The rate at which it loses speed, in 1/s; 0 by default.
    pub linear_damping: f32,
    /// The rate at which it loses spin, in 1/s; 0.05 by default.
    pub angular_damping: f32,
    /// It can sleep only under this speed; 0.1 m/s by default. With 0 it never does.
    pub linear_sleep_threshold: f32,
    /// It can sleep only under this spin; 0.2 rad/s by default.
    pub angular_sleep_threshold: f32,
    /// An impulse above this, in one substep, raises a [`Contact`](crate::Contact). The default is
    /// infinity. A body at rest gets its weight times the length of a substep.
    pub contact_threshold: f32,
}

impl Body {
    /// A body that blocks everything, at the setup's own size.
    pub fn new(setup: SetupId, motion: Motion) -> Self {
        Self {
            setup,
            scale: Vec3::ONE,
            motion,
            usage: Usage::BOTH,
            flags: BodyFlags::NONE,
            collision: Collision::default(),
            group: 0,
            mass: 0.0,
            gravity_scale: 1.0,
            linear_damping: 0.0,
            angular_damping: 0.05,
            linear_sleep_threshold: 0.1,
            angular_sleep_threshold: 0.2,
            contact_threshold: f32::INFINITY,
        }
    }

    /// The fragments of this body, awake and at rest, to spawn.
    pub fn at(self, pose: Pose) -> (Self, Pose, Velocity, Activity, Forces) {
        self.moving(pose, Velocity::ZERO)
    }

    /// The fragments of this body, awake and on the move, to spawn.
    pub fn moving(
        self,
        pose: Pose,
        velocity: Velocity,
    ) -> (Self, Pose, Velocity, Activity, Forces) {
        (self, pose, velocity, Activity::AWAKE, Forces::default())
    }

    /// Refuses a field that is past its limits, as the step would.
    pub fn check(&self) -> Result<()> {
        const ANY: [f32; 2] = [0.0, f32::INFINITY];
        require!(self.motion.0 <= 2, "its motion is {}, not from 0 to 2", self.motion.0);
        require!(self.usage.0 <= 3, "its usage is {}, not from 0 to 3", self.usage.0);
        limits::scale(self.scale)?;
        self.collision.check()?;
        if self.mass != 0.0 {
            limits::number("the mass", self.mass, limits::MASS)?;
        }
        limits::number("the gravity scale", self.gravity_scale, [-1e3, 1e3])?;
        limits::number("the linear damping", self.linear_damping, [0.0, 1e6])?;
        limits::number("the angular damping", self.angular_damping, [0.0, 1e6])?;
        limits::number("the linear sleep threshold", self.linear_sleep_threshold, ANY)?;
        limits::number("the angular sleep threshold", self.angular_sleep_threshold, ANY)?;
        limits::number("the contact threshold", self.contact_threshold, ANY)
    }
}

/// The fragment that limits a body to some of its setup's simple shapes, given by number in ascending order. So the
/// pieces of a broken object need no setups of their own.
///
/// When it changes, the shapes that stay keep their contacts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "physics::Subset")]
pub struct Subset(pub Vec<u32>);

/// The fragment that says whether a body is being simulated. The step writes it, and so can a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "physics::Activity")]
pub struct Activity(u32);

impl Activity {
    /// It moves.
    pub const AWAKE: Self = Self(0);
    /// It is still until it is touched, pushed or changed. Bodies that touch sleep and wake as one.
    pub const ASLEEP: Self = Self(1);
    /// It is out of the step and of queries, until a game changes this.
    pub const DISABLED: Self = Self(2);

    pub(crate) fn check(self) -> Result<()> {
        require!(self.0 <= 2, "its activity is {}, not from 0 to 2", self.0);
        Ok(())
    }
}
