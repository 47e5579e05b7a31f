//! How far the camera may move before the lists must be made again.

use crate::Camera;

/// While the camera moves, the lists take in what it may see in this many more pictures like the last.
/// That is about the rest of a tick, so they are seldom made twice in one.
const FORESIGHT: f32 = 3.5;
/// The most slack, in radians and as a share of the distance to the target.
const MAX_SLACK: f32 = 0.08;

/// How far a camera has moved: its eye in metres, and its sides in radians.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Drift {
    pub metres: f32,
    pub radians: f32,
}

impl Drift {
    pub fn between(a: &Camera, b: &Camera) -> Self {
        let turns =
            a.sides().into_iter().zip(b.sides()).map(|(a, b)| a.truncate().distance(b.truncate()));
        let radians = if a.focal_length() == b.focal_length() {
            turns.fold(0.0, f32::max)
        } else {
            f32::INFINITY
        };
        Self { metres: a.eye().distance(b.eye()), radians }
    }

    /// The slack to leave, after a camera has moved so far in one picture. A jump is no guide.
    pub fn foreseen(self, camera: &Camera) -> Self {
        let most =
            Self { metres: MAX_SLACK * camera.eye().distance(camera.target()), radians: MAX_SLACK };
        let [metres, radians] = [(self.metres, most.metres), (self.radians, most.radians)]
            .map(|(it, most)| most.min(FORESIGHT * it));
        if self.is_within(most) { Self { metres, radians } } else { Self::default() }
    }

    pub fn is_within(self, slack: Self) -> bool {
        self.metres <= slack.metres && self.radians <= slack.radians
    }
}
