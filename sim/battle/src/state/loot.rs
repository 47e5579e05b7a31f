//! The fragment of loot on the ground.

use throng_ecs::Fragment;
use throng_math::Vec2;

use crate::state::Team;

/// A heap of items.
#[derive(Clone, Copy, Debug, Fragment)]
#[channel(sim, name = "battle::Loot")]
#[repr(C)]
pub struct Loot {
    pub(crate) dropped: u64,
    pub(crate) position: Vec2,
    pub(crate) count: u32,
    /// Its type, as an index into the roster's items.
    pub(crate) item: u16,
    /// Who dropped it.
    pub(crate) team: Team,
    pub(crate) spare: u8,
}

impl Loot {
    /// Where it lies.
    pub fn position(&self) -> Vec2 {
        self.position
    }
}
