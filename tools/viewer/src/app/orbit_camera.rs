//! A strategy camera: it circles a point on the ground.

use glam::{BVec3, Vec2, Vec3, vec2};
use throng_frontend::PictureArguments;
use throng_math::{atan2, max, min};
use throng_render::{Camera, Ground};

const DISTANCES: (f32, f32) = (4.0, 40_000.0);
const TILTS: (f32, f32) = (5.0, 89.0);

/// In metres and degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrbitCamera {
    pub focus: Vec2,
    pub distance: f32,
    /// Anticlockwise. At 0 it looks along -y, to the top of the map.
    pub turn: f32,
    /// Down from the horizon.
    pub tilt: f32,
}

impl OrbitCamera {
    pub const USUAL_TILT: f32 = PictureArguments::USUAL_TILT;

    pub fn new([x, y, distance, turn, tilt]: [f32; 5]) -> Self {
        let (distance, tilt) =
            (distance.clamp(DISTANCES.0, DISTANCES.1), tilt.clamp(TILTS.0, TILTS.1));
        Self { focus: vec2(x, y), distance, turn, tilt }
    }

    /// As near as it can be with all of a box in the picture.
    pub fn framing(
        [low, high]: [Vec3; 2],
        turn: f32,
        ground: Option<&Ground>,
        size: [u32; 2],
    ) -> Self {
        let middle = low.midpoint(high);
        let mut rig = Self::new([middle.x, middle.y, 30.0, turn, Self::USUAL_TILT]);
        // The near edge looms larger than the far one.
        rig.focus -= 0.1 * (high - low).truncate() * rig.ahead();
        let is_framed = |camera: Camera| {
            let is_inside = |pixel: Vec2| (pixel / camera.size() - 0.5).abs().max_element() < 0.47;
            let mut corners = (0..8).map(|bits| {
                Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit > 0)), high, low)
            });
            corners.all(|corner| camera.project(corner).is_some_and(is_inside))
        };
        while !is_framed(rig.camera(ground, size)) && rig.distance < DISTANCES.1 {
            rig.distance *= 1.03;
        }
        rig
    }

    pub fn camera(&self, ground: Option<&Ground>, size: [u32; 2]) -> Camera {
        let height = |place: Vec2| ground.map_or(0.0, |ground| ground.height_at(place));
        // The mean of a few places keeps a cliff from jolting it.
        let around = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
            .map(|way| height(self.focus + way * 0.05 * self.distance));
        let (target, tilt) = (
            self.focus.extend(around.iter().sum::<f32>() / 4.0),
            Vec2::from_angle(self.tilt.to_radians()),
        );
        let eye = target + Vec3::from((-self.ahead() * tilt.x, tilt.y)) * self.distance;
        Camera::new(eye.with_z(max(eye.z, height(eye.truncate()) + 1.0)), target, size)
    }

    /// Moves by shares of its distance: to the right, and ahead.
    pub fn pan(&mut self, by: Vec2) {
        self.focus += (self.ahead() * by.y + self.ahead().perp() * by.x) * self.distance;
    }

    pub fn orbit(&mut self, turn: f32, tilt: f32) {
        (self.turn, self.tilt) = (self.turn + turn, (self.tilt + tilt).clamp(TILTS.0, TILTS.1));
    }

    /// Multiplies its distance, and keeps a place where it is in the picture.
    pub fn zoom(&mut self, factor: f32, toward: Vec2) {
        let distance = (self.distance * factor).clamp(DISTANCES.0, DISTANCES.1);
        (self.focus, self.distance) = (toward.lerp(self.focus, distance / self.distance), distance);
    }

    pub fn confine(&mut self, extent: Vec2) {
        self.focus = self.focus.clamp(Vec2::ZERO, extent);
        self.distance = min(self.distance, 100.0 + 3.0 * extent.max_element());
    }

    /// Goes a share of the way to another.
    pub fn approach(&mut self, goal: &Self, share: f32) {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        let (distance, turn, tilt) = (
            mix(self.distance, goal.distance),
            mix(self.turn, goal.turn),
            mix(self.tilt, goal.tilt),
        );
        let next = Self { focus: self.focus.lerp(goal.focus, share), distance, turn, tilt };
        // Coming to rest lets a paused picture stop uploading.
        let gap = (next.focus.distance(goal.focus) + (distance - goal.distance).abs()) / distance;
        *self = if gap < 1e-4 && (turn - goal.turn).abs() + (tilt - goal.tilt).abs() < 0.01 {
            *goal
        } else {
            next
        };
    }

    /// The way along the ground that a camera with this turn looks.
    pub fn heading(turn: f32) -> Vec2 {
        -Vec2::from_angle(-turn.to_radians()).perp()
    }

    /// The turn of a camera that looks this way.
    pub fn turn_toward(heading: Vec2) -> f32 {
        atan2(-heading.x, -heading.y).to_degrees()
    }

    fn ahead(&self) -> Vec2 {
        Self::heading(self.turn)
    }
}
