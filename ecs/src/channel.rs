//! Which data is part of the simulation, and which code may touch it.

/// How a fragment or resource takes part in the simulation, declared once on its type.
///
/// ```
/// use throng_ecs::{Fragment, Resource, Tag};
///
/// #[derive(Clone, Copy, Fragment)]
/// #[channel(sim)]
/// struct Health(f32);
///
/// #[derive(Clone, Copy, Tag)]
/// #[channel(sim, name = "siege::Burning")]
/// struct Burning;
///
/// #[derive(Resource)]
/// #[channel(local)]
/// struct WindowTitle(String);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// The state of the game: hashed every tick.
    Sim,
    /// Plain data about the match that the simulation does not read: not hashed.
    Net,
    /// Anything that belongs to one machine: not hashed.
    Local,
    /// A resource that never changes, such as the map: hashed once.
    Content,
    /// A resource that is rebuilt from hashed state to the same bits, such as a grid: not hashed.
    Derived,
}

impl Channel {
    /// Whether peers may disagree on such data. It is then kept in a side table, outside the archetypes.
    #[inline]
    pub(crate) fn is_per_peer(self) -> bool {
        matches!(self, Self::Net | Self::Local)
    }
}

/// Who is using the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Scope {
    /// The code that owns it, which may do anything.
    #[default]
    Owner,
    /// A simulation processor, which must act alike on every peer.
    Simulation,
    /// A local processor, which may not run on every peer.
    Local,
}

impl Scope {
    /// Panics if this scope may not borrow `what`.
    #[inline]
    #[track_caller]
    pub(crate) fn check(self, what: &str, per_peer: bool, write: bool) {
        match self {
            Self::Simulation if per_peer => {
                panic!("a simulation processor cannot borrow net or local data: {what}")
            }
            Self::Local if write && !per_peer => {
                panic!("a local processor cannot change the simulation: {what}")
            }
            _ => {}
        }
    }
}
