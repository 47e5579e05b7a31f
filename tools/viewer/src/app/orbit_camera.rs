//! A strategy camera, which orbits a point on the ground.

use glam::{BVec3, Vec2, Vec3, vec2};
use throng_frontend::PictureArguments;
use throng_math::{atan2, max, min};
use throng_render::{Camera, Ground};

const MIN_DISTANCE: f32 = 4.0;
const MAX_DISTANCE: f32 = 40_000.0;
const MIN_TILT: f32 = 5.0;
const MAX_TILT: f32 = 89.0;

/// Distances are in metres, and angles in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrbitCamera {
    pub focus: Vec2,
    pub distance: f32,
    /// The yaw, anticlockwise. At 0 the camera looks along -y, to the top of the map.
    pub turn: f32,
    /// The pitch, down from the horizon.
    pub tilt: f32,
}

impl OrbitCamera {
    pub fn new([x, y, distance, turn, tilt]: [f32; 5]) -> Self {
        let distance = distance.clamp(MIN_DISTANCE, MAX_DISTANCE);
        Self { focus: vec2(x, y), distance, turn, tilt: tilt.clamp(MIN_TILT, MAX_TILT) }
    }

    /// The nearest camera that has the whole of a box in view.
    pub fn framing(
        [low, high]: [Vec3; 2],
        turn: f32,
        ground: Option<&Ground>,
        size: [u32; 2],
    ) -> Self {
        let middle = low.midpoint(high);
        let mut orbit = Self::new([middle.x, middle.y, 30.0, turn, PictureArguments::DEFAULT_TILT]);
        // In perspective, the near edge looks larger than the far one.
        orbit.focus -= 0.1 * (high - low).truncate() * orbit.ahead();
        let is_framed = |camera: Camera| {
            let is_inside = |pixel: Vec2| (pixel / camera.size() - 0.5).abs().max_element() < 0.47;
            let mut corners = (0..8).map(|bits| {
                Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit > 0)), high, low)
            });
            corners.all(|corner| camera.project(corner).is_some_and(is_inside))
        };
        while !is_framed(orbit.to_camera(ground, size)) && orbit.distance < MAX_DISTANCE {
            orbit.distance *= 1.03;
        }
        orbit
    }

    pub fn to_camera(self, ground: Option<&Ground>, size: [u32; 2]) -> Camera {
        let height = |position: Vec2| ground.map_or(0.0, |ground| ground.height_at(position));
        // Average a few heights, so that a cliff does not jolt the camera.
        let around = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .map(|direction| height(self.focus + direction * 0.05 * self.distance));
        let target = self.focus.extend(around.iter().sum::<f32>() / 4.0);
        let tilt = Vec2::from_angle(self.tilt.to_radians());
        let eye = target + Vec3::from((-self.ahead() * tilt.x, tilt.y)) * self.distance;
        Camera::new(eye.with_z(max(eye.z, height(eye.truncate()) + 1.0)), target, size)
    }

    /// Moves the focus to the right and ahead, by fractions of the camera's distance.
    pub fn pan(&mut self, by: Vec2) {
        self.focus += (self.ahead() * by.y + self.ahead().perp() * by.x) * self.distance;
    }

    pub fn orbit(&mut self, turn: f32, tilt: f32) {
        self.turn += turn;
        self.tilt = (self.tilt + tilt).clamp(MIN_TILT, MAX_TILT);
    }

    /// Multiplies the distance, and keeps the position `toward` at the same spot on the screen.
    pub fn zoom(&mut self, factor: f32, toward: Vec2) {
        let distance = (self.distance * factor).clamp(MIN_DISTANCE, MAX_DISTANCE);
        self.focus = toward.lerp(self.focus, distance / self.distance);
        self.distance = distance;
    }

    pub fn clamp_to_map(&mut self, extent: Vec2) {
        self.focus = self.focus.clamp(Vec2::ZERO, extent);
        self.distance = min(self.distance, 100.0 + 3.0 * extent.max_element());
    }

    /// Moves a fraction of the way to `goal`.
    pub fn approach(&mut self, goal: &Self, fraction: f32) {
        let mix = |from: f32, to: f32| from + (to - from) * fraction;
        let distance = mix(self.distance, goal.distance);
        let turn = mix(self.turn, goal.turn);
        let tilt = mix(self.tilt, goal.tilt);
        let next = Self { focus: self.focus.lerp(goal.focus, fraction), distance, turn, tilt };
        // Snap to the goal at the end, so that a paused battle stops uploading to the GPU.
        let gap = (next.focus.distance(goal.focus) + (distance - goal.distance).abs()) / distance;
        let angle_gap = (turn - goal.turn).abs() + (tilt - goal.tilt).abs();
        *self = if gap < 1e-4 && angle_gap < 0.01 { *goal } else { next };
    }

    /// The horizontal direction in which a camera with this turn looks.
    pub fn heading(turn: f32) -> Vec2 {
        -Vec2::from_angle(-turn.to_radians()).perp()
    }

    /// The turn of a camera that looks in this direction.
    pub fn turn_toward(heading: Vec2) -> f32 {
        atan2(-heading.x, -heading.y).to_degrees()
    }

    fn ahead(&self) -> Vec2 {
        Self::heading(self.turn)
    }
}
