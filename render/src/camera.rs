//! Projects world positions to pixels, and pixels to rays.
//!
//! A map's first row is y = 0, and a picture's first row is at its top. So that a map looks as it was
//! painted, the world is drawn left-handed: from above, x goes right and y goes down. The camera's matrix
//! alone does that, and picking and culling follow from it.

use glam::camera::lh::{proj, view};
use glam::{Mat4, Vec2, Vec3, Vec4, vec2};

/// A perspective camera with z up. Looking along -y, or straight down, it has +x to its right, and so
/// shows a map as it was painted. Pixels are counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    eye: Vec3,
    target: Vec3,
    size: Vec2,
    focal_length: f32,
    matrix: Mat4,
    sides: [Vec4; 4],
}

impl Camera {
    /// A camera with a vertical field of view of 40 degrees.
    pub fn new(eye: Vec3, target: Vec3, size: [u32; 2]) -> Self {
        Self::with_angle(eye, target, size, 40_f32.to_radians())
    }

    /// A camera with a vertical field of view of `angle` radians. Its near and far planes are at 1/50 and 100 times the
    /// distance to the target.
    pub fn with_angle(eye: Vec3, target: Vec3, size: [u32; 2], angle: f32) -> Self {
        let size = Vec2::from(size.map(|pixels| pixels.max(1) as f32));
        let (ahead, distance) =
            ((target - eye).normalize_or(Vec3::X), eye.distance(target).max(1e-3));
        let up = if ahead.z.abs() > 0.9999 { Vec3::NEG_Y } else { Vec3::Z };
        let lens =
            proj::opengl::perspective(angle, size.x / size.y, distance / 50.0, distance * 100.0);
        let matrix = lens * view::look_to_mat4(eye, ahead, up);
        let [x, y, w] = [0, 1, 3].map(|row| matrix.row(row));
        let sides = [w + x, w - x, w + y, w - y].map(|side| side / side.truncate().length());
        Self { eye, target, size, focal_length: 0.5 * size.y / (0.5 * angle).tan(), matrix, sides }
    }

    /// The camera's position.
    pub fn eye(&self) -> Vec3 {
        self.eye
    }

    /// The point that the camera looks at.
    pub fn target(&self) -> Vec3 {
        self.target
    }

    /// The picture's width and height.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// The size in pixels of a metre at a distance of one metre.
    pub fn focal_length(&self) -> f32 {
        self.focal_length
    }

    /// From the world to OpenGL's clip space. The world is left-handed, so a face is clockwise in the
    /// picture if the cross product of its first two edges points at the eye.
    pub fn matrix(&self) -> Mat4 {
        self.matrix
    }

    /// Where a point is in the picture, unless it is behind the camera.
    #[inline]
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.matrix * point.extend(1.0);
        (clip.w > 0.0).then(|| (vec2(clip.x, -clip.y) / clip.w + 1.0) * 0.5 * self.size)
    }

    /// The unit vector from the eye through a pixel.
    pub fn ray(&self, pixel: Vec2) -> Vec3 {
        let [right, up, ahead] = [0, 1, 3].map(|row| self.matrix.row(row).truncate().normalize());
        let offset = pixel - 0.5 * self.size;
        (ahead * self.focal_length + right * offset.x - up * offset.y).normalize()
    }

    /// Whether any of a box may be in the picture.
    pub fn may_see(&self, low: Vec3, high: Vec3) -> bool {
        self.sides.iter().all(|side| depth_range(side, low, high)[1] >= 0.0)
    }

    /// The frustum's side planes. The dot product with a point is its distance inside that plane.
    pub(crate) fn sides(&self) -> [Vec4; 4] {
        self.sides
    }
}

/// The least and greatest distance of a box's points inside a side plane.
#[inline]
pub(crate) fn depth_range(side: &Vec4, low: Vec3, high: Vec3) -> [f32; 2] {
    let (middle, half) = (0.5 * (low + high), 0.5 * (high - low));
    let (depth, spread) = (side.dot(middle.extend(1.0)), side.truncate().abs().dot(half));
    [depth - spread, depth + spread]
}
