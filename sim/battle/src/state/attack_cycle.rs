//! The timer of a weapon.
//!
//! A timer holds the tick at which a phase ends, so waiting writes nothing. It also holds the fraction of a tick by
//! which the true end differs from that tick. The next phase starts from the true end, so no rounding adds up, and a
//! weapon hits as often at any tick rate.

use throng_ecs::{Fragment, Plain, World};
use throng_sim::Time;

/// A tick has 2¹⁶ *subticks*.
const SUBTICK_BITS: u32 = 16;
const HALF_TICK: i64 = 1 << (SUBTICK_BITS - 1);
/// An attack that starts at most this many ticks late makes up the time. A search for a new target takes that long.
pub(crate) const CATCH_UP: u32 = 4;

/// The tick under way, as timers hold it. They stop after 2³² ticks, which is nine years at the default rate.
pub(crate) fn now(world: &World) -> u32 {
    u32::try_from(world.resource::<Time>().tick()).unwrap_or(u32::MAX)
}

/// The four times of an attack, in subticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AttackTimes {
    aim: i64,
    wind_up: i64,
    recover: i64,
    cooldown: i64,
}

impl AttackTimes {
    /// From seconds, in the order of the fields.
    pub fn new(seconds: [f32; 4], rate: u32) -> Self {
        let subticks =
            |seconds: f32| (f64::from(seconds) * f64::from(rate << SUBTICK_BITS)).round() as i64;
        let [aim, wind_up, recover, cooldown] = seconds.map(subticks);
        let least = subticks(if seconds == [0.0; 4] { 1.0 / 15.0 } else { 0.01 });
        Self { aim, wind_up, recover, cooldown: cooldown.max(least - aim - wind_up - recover) }
    }
}

/// The part of an attack that a weapon is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Plain)]
#[repr(transparent)]
pub struct Phase(u8);

impl Phase {
    /// It cools down, or is ready.
    pub const COOLING: Self = Self(0);
    /// It turns to its target.
    pub const AIMING: Self = Self(1);
    /// It is about to hit.
    pub const WINDING_UP: Self = Self(2);
    /// It has just hit.
    pub const RECOVERING: Self = Self(3);

    #[inline]
    pub(crate) fn number(self) -> usize {
        self.0.into()
    }
}

/// Which weapon a unit holds, and how far its attack has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::AttackCycle")]
#[repr(C)]
pub struct AttackCycle {
    end: u32,
    /// The subticks by which the true end is later than `end`; at most half a tick either way.
    fraction: i16,
    phase: Phase,
    pub(crate) weapon: u8,
}

impl AttackCycle {
    /// The part of the attack that it is in.
    #[inline]
    pub fn phase(self) -> Phase {
        self.phase
    }

    /// The tick in which that phase ends.
    #[inline]
    pub fn end(self) -> u32 {
        self.end
    }

    /// The weapon, as its place in [`UnitType::weapons`](crate::rules::UnitType::weapons).
    #[inline]
    pub fn weapon(self) -> usize {
        self.weapon.into()
    }

    pub(crate) const fn new(weapon: u8, phase: Phase, end: u32) -> Self {
        Self { end, fraction: 0, phase, weapon }
    }

    /// Whether an attack has begun, and has not yet hit.
    #[inline]
    pub(crate) fn is_committed(self) -> bool {
        (self.phase == Phase::AIMING) | (self.phase == Phase::WINDING_UP)
    }

    /// Drops an attack that has not yet hit. That costs no cooldown.
    #[inline]
    pub(crate) fn cancel(&mut self, now: u32) {
        if self.is_committed() {
            *self = Self::new(self.weapon, Phase::COOLING, now);
        }
    }

    /// Starts the cooldown if the recovery is over. That needs no target.
    #[inline]
    pub(crate) fn recover(&mut self, now: u32, times: &AttackTimes) {
        self.pass(now, Phase::RECOVERING, Phase::COOLING, times.cooldown);
    }

    /// Goes on with an attack on a target in range. Returns whether the wind-up is over.
    #[inline]
    pub(crate) fn advance(&mut self, now: u32, times: &AttackTimes, is_facing: bool) -> bool {
        if self.phase == Phase::COOLING && now.saturating_sub(self.end) > CATCH_UP {
            *self = Self::new(self.weapon, Phase::COOLING, now);
        }
        self.pass(now, Phase::COOLING, Phase::AIMING, times.aim);
        if is_facing {
            self.pass(now, Phase::AIMING, Phase::WINDING_UP, times.wind_up);
        } else if self.phase == Phase::AIMING && self.end <= now {
            *self = Self::new(self.weapon, Phase::AIMING, now.saturating_add(1));
        }
        self.phase == Phase::WINDING_UP && self.end <= now
    }

    /// Ends the wind-up with a hit. Returns whether the next hit is due in this tick too.
    #[inline]
    pub(crate) fn hit(&mut self, now: u32, times: &AttackTimes) -> bool {
        self.pass(now, Phase::WINDING_UP, Phase::RECOVERING, times.recover);
        self.recover(now, times);
        now < u32::MAX && self.advance(now, times, true)
    }

    /// If the phase `from` has ended, starts the phase `to`.
    #[inline]
    fn pass(&mut self, now: u32, from: Phase, to: Phase, length: i64) {
        if self.phase == from && self.end <= now {
            let total = i64::from(self.fraction) + length + HALF_TICK;
            self.end = self.end.saturating_add((total >> SUBTICK_BITS) as u32);
            self.fraction = (i64::from(total as u16) - HALF_TICK) as i16;
            self.phase = to;
        }
    }
}
