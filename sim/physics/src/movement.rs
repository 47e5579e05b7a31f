//! The fragments that say where a body is, and what moves it.

use glam::{Quat, Vec3};
use rapier3d::math::Pose as SolverPose;
use throng_ecs::Fragment;

use crate::error::{Result, require};
use crate::limits;

/// A position and a rotation. As a body's fragment, the step writes it; a game's write teleports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Fragment)]
#[channel(sim, name = "physics::Pose")]
#[repr(C)]
pub struct Pose {
    /// Where the origin is.
    pub position: Vec3,
    /// How it is turned. It must have a length of 1.
    pub rotation: Quat,
}

impl Pose {
    /// At the origin, and not turned.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// A pose.
    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    /// A pose that is not turned.
    pub const fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// Where a point that is given in this frame lies.
    pub fn transform(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// Where a pose that is given in this frame lies.
    pub fn then(self, local: Self) -> Self {
        Self::new(self.transform(local.position), self.rotation * local.rotation)
    }

    pub(crate) fn check(self) -> Result<()> {
        limits::vector("the position", self.position, limits::DISTANCE)?;
        let is_unit = (self.rotation.length_squared() - 1.0).abs() < 0.01;
        require!(is_unit, "the rotation is {}, whose length is not 1", self.rotation);
        Ok(())
    }

    pub(crate) fn to_solver(self) -> SolverPose {
        SolverPose::from_parts(self.position, self.rotation.normalize())
    }

    pub(crate) fn from_solver(pose: &SolverPose) -> Self {
        Self::new(pose.translation, pose.rotation)
    }
}

/// The fragment that says how fast a body moves. The step writes it; a game's write takes effect
/// on a dynamic body, and wakes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Fragment)]
#[channel(sim, name = "physics::Velocity")]
#[repr(C)]
pub struct Velocity {
    /// The velocity of its centre of mass.
    pub linear: Vec3,
    /// In radians a second, about the world's axes.
    pub angular: Vec3,
}

impl Velocity {
    /// At rest.
    pub const ZERO: Self = Self::linear(Vec3::ZERO);

    /// A velocity with no spin.
    pub const fn linear(linear: Vec3) -> Self {
        Self { linear, angular: Vec3::ZERO }
    }

    /// The velocity of the point that is `arm` away from the centre of mass.
    pub fn at(self, arm: Vec3) -> Vec3 {
        self.linear + self.angular.cross(arm)
    }

    /// This velocity, clamped to the limits of the step.
    pub(crate) fn limited(self) -> Self {
        let limit = |part: f32| part.clamp(-limits::SPEED, limits::SPEED);
        Self { linear: self.linear.map(limit), angular: self.angular.map(limit) }
    }

    pub(crate) fn check(self) -> Result<()> {
        limits::vector("the velocity", self.linear, limits::SPEED)?;
        limits::vector("the angular velocity", self.angular, limits::SPEED)
    }
}

/// The fragment that gathers pushes for the next step, which clears it. They act on a dynamic body
/// at its centre of mass, along the world's axes, and wake it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Fragment)]
#[channel(sim, name = "physics::Forces")]
#[repr(C)]
#[non_exhaustive]
pub struct Forces {
    /// Acts all through the tick.
    pub force: Vec3,
    /// Acts all through the tick.
    pub torque: Vec3,
    /// Acts at the start of the tick.
    pub impulse: Vec3,
    /// Acts at the start of the tick.
    pub angular_impulse: Vec3,
}

impl Forces {
    /// Adds an impulse at the point that is `arm` away from the centre of mass.
    pub fn add_impulse_at(&mut self, impulse: Vec3, arm: Vec3) {
        self.impulse += impulse;
        self.angular_impulse += arm.cross(impulse);
    }

    pub(crate) fn check(&self) -> Result<()> {
        limits::vector("the force", self.force, limits::FORCE)?;
        limits::vector("the torque", self.torque, limits::FORCE)?;
        limits::vector("the impulse", self.impulse, limits::FORCE)?;
        limits::vector("the angular impulse", self.angular_impulse, limits::FORCE)
    }
}

/// The fragment that says where a kinematic body will be at the end of the next step. It moves
/// there evenly, and pushes what is in its way.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "physics::KinematicTarget")]
pub struct KinematicTarget(pub Pose);

/// The fragment that holds a kinematic body at this pose in the frame of its parent's [`Pose`], as
/// that is at the start of the step. It takes the place of a [`KinematicTarget`]. If the parent is
/// a body, the two do not collide.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "physics::Attached")]
pub struct Attached(pub Pose);
