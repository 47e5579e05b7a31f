//! Boxes along the axes.

use throng_ecs::Encode;
use throng_math::Vec3;

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub struct Bounds {
    /// The corner with the least x, y and z.
    pub low: Vec3,
    /// The corner with the greatest.
    pub high: Vec3,
}

impl Bounds {
    /// The box between two corners.
    pub fn new(low: Vec3, high: Vec3) -> Self {
        Self { low, high }
    }

    /// Whether two boxes have a point in common.
    pub fn touches(self, other: Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }

    /// The smallest box around some points. With none, it touches nothing.
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self::new(Vec3::MAX, Vec3::MIN);
        points.into_iter().fold(empty, |all, it| Self::new(all.low.min(it), all.high.max(it)))
    }

    pub(crate) fn grow(self, margin: f32) -> Self {
        Self::new(self.low - margin, self.high + margin)
    }
}
