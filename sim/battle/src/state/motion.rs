//! The fragments that say how a unit moves.

use throng_crowd::Course;
use throng_ecs::Fragment;
use throng_math::Vec2;

use crate::state::NextTurn;

/// The velocity that a unit wants, as a share of its top speed. `march` and `attack` write it, and `move_units` obeys
/// it. A unit whose type has no speed lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Heading")]
pub struct Heading(pub Vec2);

impl Heading {
    /// No velocity.
    pub const STAND: Self = Self(Vec2::ZERO);

    #[inline]
    pub(crate) fn is_moving(self) -> bool {
        !Course::stands(self.0)
    }
}

/// The direction that a unit faces, as a unit vector.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Facing")]
pub struct Facing(pub Vec2);

/// A unit's [`Motion`], field for field: a type of `throng-crowd` cannot be a fragment itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Fragment)]
#[channel(sim, name = "battle::Stride")]
#[repr(C)]
pub(crate) struct Locomotion {
    pub velocity: Vec2,
    swerve: Vec2,
    lean: f32,
    pub restraint: f32,
}

/// How high a unit is.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Elevation")]
#[repr(C)]
pub struct Elevation {
    pub(crate) z: f32,
    /// Its speed upward, in metres a second. It is exactly 0 only when the unit is not in the air.
    climb: f32,
}

impl Elevation {
    /// The height of its feet.
    #[inline]
    pub fn z(self) -> f32 {
        self.z
    }

    pub(crate) const fn resting(z: f32) -> Self {
        Self { z, climb: 0.0 }
    }

    /// The elevation of a unit in the air, with this speed upward.
    pub(crate) fn airborne(z: f32, climb: f32) -> Self {
        Self { z, climb: if climb == 0.0 { -f32::MIN_POSITIVE } else { climb } }
    }

    #[inline]
    pub(crate) fn is_airborne(self) -> bool {
        self.climb != 0.0
    }

    pub(crate) fn climb(self) -> f32 {
        self.climb
    }
}

/// What a unit's speed is multiplied by: the product of its slows.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Haste")]
pub(crate) struct SpeedFactor(pub f32);

impl SpeedFactor {
    pub const FULL: Self = Self(1.0);
}

/// A unit's post, or the middle of its patrol. While its squad is in [`Ranks`](crate::state::Ranks), it is its slot in
/// the frame of its regiment's anchor: `x` is forward and `y` is across.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Post")]
pub(crate) struct FormationSlot(pub Vec2);

/// How the ground and the crowd let a unit walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Footing")]
#[repr(C)]
pub(crate) struct Footing {
    /// What the ground and its slope multiply its speed by, in hundredths.
    pub pace: u8,
    flags: u8,
    /// When it next plans its avoidance.
    pub next_look: NextTurn,
    /// When it next reads its route, if it is on its way.
    pub next_heading: NextTurn,
}

impl Footing {
    pub const LEVEL: Self =
        Self { pace: 100, flags: 0, next_look: NextTurn::NOW, next_heading: NextTurn::NOW };
    /// It has turned side-on, to pass between friends.
    pub const SIDE_ON: u8 = 1;
    /// It walks straight to its slot in a formation.
    pub const IN_RANKS: u8 = 2;

    #[inline]
    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    #[inline]
    pub fn set(&mut self, flag: u8, is_on: bool) {
        self.flags = self.flags & !flag | if is_on { flag } else { 0 };
    }

    /// What the ground multiplies its speed by.
    #[inline]
    pub fn share(self) -> f32 {
        0.01 * f32::from(self.pace)
    }
}
