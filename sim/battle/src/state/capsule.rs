//! The shape of a unit.

use throng_math::{Vec2, Vec3, max};

/// All points within `radius` of a vertical line segment. The capsule's lowest point is `foot`, and it is `height`
/// tall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capsule {
    pub foot: Vec3,
    pub radius: f32,
    pub height: f32,
}

impl Capsule {
    #[inline]
    pub fn position(&self) -> Vec2 {
        self.foot.truncate()
    }

    /// The point that attackers aim at.
    pub fn middle(&self) -> Vec3 {
        self.foot + Vec3::Z * (0.5 * self.height)
    }

    /// The point that the unit sees and shoots from.
    #[inline]
    pub fn eye(&self) -> Vec3 {
        self.foot + Vec3::Z * (0.75 * self.height)
    }

    /// How far a point is from the capsule's surface; 0 inside.
    pub fn gap(&self, point: Vec3) -> f32 {
        self.gap_to_box(point, point)
    }

    pub fn gap_to_box(&self, low: Vec3, high: Vec3) -> f32 {
        let [bottom, top] = self.ends();
        let outside = |side: Vec3| side.map(|metres| max(0.0, metres));
        max(0.0, (outside(low - top) + outside(bottom - high)).length() - self.radius)
    }

    /// The share of `travel` after which a ball that starts at `from` first touches the capsule.
    pub fn sweep(&self, from: Vec3, travel: Vec3, radius: f32) -> Option<f32> {
        if self.gap(from) <= radius {
            return Some(0.0);
        }
        let ([bottom, top], reach) = (self.ends(), self.radius + radius);
        let side = ray_sphere((from - bottom).with_z(0.0), travel.with_z(0.0), reach)
            .filter(|&share| (bottom.z..=top.z).contains(&(from.z + travel.z * share)));
        let caps = [bottom, top].map(|end| ray_sphere(from - end, travel, reach));
        caps.into_iter().chain([side]).flatten().min_by(f32::total_cmp)
    }

    fn ends(&self) -> [Vec3; 2] {
        [self.radius, self.height - self.radius].map(|up| self.foot + Vec3::Z * up)
    }
}

/// The share of `travel` after which a point comes within `reach` of the origin. Working back from the nearest approach
/// keeps the result precise on a long path.
fn ray_sphere(from: Vec3, travel: Vec3, reach: f32) -> Option<f32> {
    let nearest = -from.dot(travel) / travel.length_squared();
    let inside = reach * reach - (from + travel * nearest).length_squared();
    // A miss, or no travel, gives NaN.
    Some(nearest - (inside / travel.length_squared()).sqrt()).filter(|it| (0.0..=1.0).contains(it))
}
