//! The parts of a tick.

/// A part of a tick: the six stages from `Grid` to `Move`, with one step before them and two after.
///
/// Each ends at a spawn boundary, so what one spawns the next sees. Despawns, archetype moves and
/// row sorts wait for the end of `PostSim`, so a row keeps its place all through the six.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Carry out this tick's [`Orders`](crate::Orders).
    Orders,
    /// Build the spatial index and other look-up structures.
    Grid,
    /// Find targets, and react to what is near.
    Sense,
    /// Decide and act.
    Behaviour,
    /// Move projectiles, and find what they hit.
    Projectile,
    /// Take damage and die.
    Damage,
    /// Steer and collide. It is last, so that no push is left in flight at the end of a tick.
    Move,
    /// Tidy up. All waiting commands are applied at its end.
    PostSim,
    /// The tick is over and hashed. Only local processors run here.
    Network,
}

impl Stage {
    /// Every part, in the order in which they run.
    pub const ALL: &[Self] = &[
        Self::Orders,
        Self::Grid,
        Self::Sense,
        Self::Behaviour,
        Self::Projectile,
        Self::Damage,
        Self::Move,
        Self::PostSim,
        Self::Network,
    ];

    pub(crate) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }
}
