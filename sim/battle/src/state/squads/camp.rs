//! A camp is the ground round a goal on which the units that march there come to rest.

use throng_ecs::Encode;
use throng_math::Vec2;

use crate::state::CrowdFlow;

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Camp {
    /// The goal, or the nearest point to it that can be reached.
    pub centre: Vec2,
    /// The distance along the flow field, in cells, within which all its units fit.
    pub radius: f32,
    /// The square metres that its units take up. The camp is made again when they need more.
    pub room: f32,
    /// The radius of its crowd so far, in metres. `flow` is valid only within that.
    pub core: f32,
    /// How the units of a loose camp should move.
    pub flow: CrowdFlow,
}
