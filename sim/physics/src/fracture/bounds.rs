//! Axis-aligned bounding boxes.

use throng_ecs::Encode;
use throng_math::Vec3;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq, Encode)]
pub struct Bounds {
    /// The corner with the least x, y and z.
    pub low: Vec3,
    /// The corner with the greatest.
    pub high: Vec3,
}

impl Bounds {
    pub(crate) const ALL: Self = Self { low: Vec3::NEG_INFINITY, high: Vec3::INFINITY };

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

    /// A box of this half size, plus a margin so that rounding can put no point of it outside.
    pub(crate) fn safely_around(centre: Vec3, half_size: Vec3) -> Self {
        let margin = 0.01 + 1e-3 * half_size.max_element() + 1e-5 * centre.abs().max_element();
        Self::new(centre - half_size, centre + half_size).grow(margin)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub(crate) fn grow(self, margin: f32) -> Self {
        Self::new(self.low - margin, self.high + margin)
    }
}
