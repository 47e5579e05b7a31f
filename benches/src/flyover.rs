//! A camera that never stands still.

use throng_math::{Vec2, Vec3};
use throng_render::Camera;

/// It circles the middle of a square of ground at 1080p, a turn in 12 seconds.
#[derive(Clone, Copy, Debug)]
pub struct Flyover {
    /// How far it is from the middle, as a share of the square's side.
    distance: f32,
    /// How far it looks down, in degrees.
    tilt: f32,
}

impl Flyover {
    /// The size of its picture.
    pub const SIZE: [u32; 2] = [1920, 1080];
    /// Each by its name, from the farthest.
    pub const ALL: [(&str, Self); 3] =
        [("whole", Self::WHOLE), ("half", Self::HALF), ("close", Self::CLOSE)];
    /// All of the square is in view.
    const WHOLE: Self = Self { distance: 1.85, tilt: 50.0 };
    /// About half is in view, as sprites and the coarsest meshes.
    const HALF: Self = Self { distance: 0.6, tilt: 40.0 };
    /// Low among the units, with the battle reaching to the top of the picture at every level of detail.
    const CLOSE: Self = Self { distance: 0.13, tilt: 27.0 };

    /// Where it is at some time, over the ground from the origin to `extent`.
    pub fn camera(self, extent: Vec2, seconds: f64) -> Camera {
        let turn = Vec2::from_angle(30_f32.to_radians() * seconds as f32);
        let (middle, tilt) = ((0.5 * extent).extend(0.0), Vec2::from_angle(self.tilt.to_radians()));
        let offset = Vec3::from((turn * tilt.x, tilt.y)) * self.distance * extent.max_element();
        Camera::new(middle + offset, middle, Self::SIZE)
    }
}
