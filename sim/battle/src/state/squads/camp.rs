//! A camp is the ground round a goal on which those who march there come to rest.

use throng_ecs::Encode;
use throng_math::Vec2;

use crate::state::Flow;

#[derive(Clone, Copy, Debug, Encode)]
pub(crate) struct Camp {
    /// The goal, or the nearest point to it that can be reached.
    pub centre: Vec2,
    /// The field's distance, in cells, within which they all fit.
    pub radius: f32,
    /// The square metres that its units take up. It is pitched again when they need more.
    pub room: f32,
    /// The metres from the centre within which its crowd lies so far. Only there does the flow hold.
    pub core: f32,
    /// How those in a loose camp should move.
    pub flow: Flow,
    /// The way that a formation faces, once its units have their posts.
    pub front: Option<Vec2>,
}
