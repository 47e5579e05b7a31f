//! How far the camera may move before the draw lists must be rebuilt.

use crate::Camera;

/// While the camera moves, the lists cover what it may see in this many more pictures at the same speed. That is about
/// the rest of a tick, so they are seldom rebuilt twice in one tick.
const LOOKAHEAD: f32 = 3.5;
/// The largest margin, in radians and as a fraction of the distance to the target.
const MAX_MARGIN: f32 = 0.08;

/// A movement of the camera: of its eye in metres, and of its side planes in radians.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CameraMotion {
    pub metres: f32,
    pub radians: f32,
}

impl CameraMotion {
    pub fn between(a: &Camera, b: &Camera) -> Self {
        let sides = a.sides().into_iter().zip(b.sides());
        let turn = sides.map(|(a, b)| a.truncate().distance(b.truncate())).fold(0.0, f32::max);
        let radians = if a.focal_length() == b.focal_length() { turn } else { f32::INFINITY };
        Self { metres: a.eye().distance(b.eye()), radians }
    }

    /// The margin to leave after the camera has moved this far in one picture. A jump gets no margin.
    pub fn margin(self, camera: &Camera) -> Self {
        let max_metres = MAX_MARGIN * camera.eye().distance(camera.target());
        if !self.is_within(Self { metres: max_metres, radians: MAX_MARGIN }) {
            return Self::default();
        }
        let metres = max_metres.min(LOOKAHEAD * self.metres);
        Self { metres, radians: MAX_MARGIN.min(LOOKAHEAD * self.radians) }
    }

    pub fn is_within(self, margin: Self) -> bool {
        self.metres <= margin.metres && self.radians <= margin.radians
    }
}
