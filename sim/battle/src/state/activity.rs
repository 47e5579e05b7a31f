//! The states that keep a unit from acting and that say why it moves, and the one word that sums all states up.

use throng_ecs::Fragment;

use crate::state::Phase;

/// The conditions that keep a unit from moving and fighting. It can have several at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Conditions")]
pub struct Conditions(u8);

impl Conditions {
    /// No condition.
    pub const NONE: Self = Self(0);
    /// Entering the battle.
    pub const APPEARING: Self = Self(1);
    /// Thrown or falling.
    pub const AIRBORNE: Self = Self(2);
    /// Not yet woken.
    pub const ASLEEP: Self = Self(4);
    /// Under an effect that stuns.
    pub const STUNNED: Self = Self(8);

    /// Whether the unit has no condition.
    #[inline]
    pub fn can_act(self) -> bool {
        self == Self::NONE
    }

    /// Whether the unit has this condition.
    #[inline]
    pub fn has(self, condition: Self) -> bool {
        self.0 & condition.0 != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, condition: Self, is_on: bool) {
        self.0 = self.0 & !condition.0 | if is_on { condition.0 } else { 0 };
    }
}

/// Why a unit moves or stands. `attack` sets the last two constants, and `march` steers all other units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Fragment)]
#[channel(sim, name = "battle::Movement")]
pub struct Movement(u8);

impl Movement {
    /// It has nowhere to go.
    pub const IDLE: Self = Self(0);
    /// It wanders round the middle of its patrol.
    pub const PATROLLING: Self = Self(1);
    /// It is on the way to where its orders send it.
    pub const APPROACHING: Self = Self(2);
    /// A fight is over, and it goes back to its post.
    pub const RETURNING: Self = Self(3);
    /// It closes on its target.
    pub const CHASING: Self = Self(4);
    /// It has stopped to fight its target.
    pub const ENGAGED: Self = Self(5);

    pub(crate) const ALL: [Self; 6] = [
        Self::IDLE,
        Self::PATROLLING,
        Self::APPROACHING,
        Self::RETURNING,
        Self::CHASING,
        Self::ENGAGED,
    ];

    /// Below 8, whatever a save holds.
    #[inline]
    pub(crate) fn number(self) -> usize {
        usize::from(self.0 % 8)
    }

    /// Whether it follows its orders, and not a target.
    #[inline]
    pub fn is_free(self) -> bool {
        self < Self::CHASING
    }
}

/// What a unit is doing, as the first of these constants that applies. It sums up the unit's [`Conditions`],
/// [`Movement`] and [`AttackCycle`](crate::AttackCycle) at the end of each tick, and no rule reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Fragment)]
#[channel(sim, name = "battle::Activity")]
pub struct Activity(pub(crate) u8);

impl Activity {
    /// Entering the battle.
    pub const APPEARING: Self = Self(0);
    /// Thrown or falling.
    pub const AIRBORNE: Self = Self(1);
    /// Not yet woken.
    pub const ASLEEP: Self = Self(2);
    /// Under an effect that stuns.
    pub const STUNNED: Self = Self(3);
    /// Standing after a hit.
    pub const RECOVERING: Self = Self(4);
    /// About to hit.
    pub const WINDING_UP: Self = Self(5);
    /// Turning to its target.
    pub const AIMING: Self = Self(6);
    /// In range of its target, until its attack has cooled down.
    pub const WAITING: Self = Self(7);
    /// Closing on its target.
    pub const CHASING: Self = Self(8);
    /// On the way to where its orders send it, or back to its post.
    pub const APPROACHING: Self = Self(9);
    /// Wandering round the middle of its patrol.
    pub const PATROLLING: Self = Self(10);
    /// Standing.
    pub const IDLE: Self = Self(11);

    #[inline(always)]
    pub(crate) fn of(conditions: Conditions, movement: Movement, phase: Phase) -> Self {
        const BY_CONDITION: [Activity; 4] =
            [Activity::APPEARING, Activity::AIRBORNE, Activity::ASLEEP, Activity::STUNNED];
        const BY_PHASE: [Activity; 4] =
            [Activity::WAITING, Activity::AIMING, Activity::WINDING_UP, Activity::RECOVERING];
        /// By movement and then by phase.
        const FREE_TO_ACT: [[Activity; 4]; 8] = [
            [Activity::IDLE; 4],
            [Activity::PATROLLING; 4],
            [Activity::APPROACHING; 4],
            [Activity::APPROACHING; 4],
            [Activity::CHASING; 4],
            BY_PHASE,
            BY_PHASE,
            BY_PHASE,
        ];
        match conditions.can_act() {
            true => FREE_TO_ACT[movement.number()][phase.number() % 4],
            false => BY_CONDITION[conditions.0.trailing_zeros() as usize % 4],
        }
    }
}
