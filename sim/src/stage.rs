//! The parts of a tick.

use std::fmt;

/// A part of a tick.
///
/// Every tick starts with `Orders`, and ends with `PostSim` and `Network`. Between them are the six stages from `Grid`
/// to `Move`, unless the game [sets its own](crate::Schedule::set_stages).
///
/// By default each stage ends with [`Flush::Spawns`], so what one spawns the next sees. Despawns, archetype moves and
/// row sorts wait for the end of `PostSim`, so a row keeps its place all through the six.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    /// A stage of the game's own. Only a schedule gives it a place in the tick; `<` does not.
    Named(&'static str),
}

impl Stage {
    /// The default stages, in the order in which they run. [`Schedule::stages`](crate::Schedule::stages) has a game's.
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

    /// The name of its variant, or the name that the game gave it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Orders => "Orders",
            Self::Grid => "Grid",
            Self::Sense => "Sense",
            Self::Behaviour => "Behaviour",
            Self::Projectile => "Projectile",
            Self::Damage => "Damage",
            Self::Move => "Move",
            Self::PostSim => "PostSim",
            Self::Network => "Network",
            Self::Named(name) => name,
        }
    }
}

impl fmt::Debug for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// Which of the waiting [`Commands`](throng_ecs::Commands) are applied at the end of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flush {
    /// None: the next stage sees the same entities in the same rows.
    Nothing,
    /// The spawns. They only add rows, so each earlier row keeps its place.
    Spawns,
    /// All of them.
    All,
}
