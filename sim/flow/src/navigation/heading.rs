//! What a unit in one cell should do, in 32 bits.

use throng_math::{Vec2, max, min};

use super::eikonal::FAR;
use super::tile::Side;

/// A direction as two signed 16-bit fractions, or one of a few special values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Heading(u32);

const SCALE: f32 = i16::MAX as f32;
/// The low half of a heading that is not a direction. No fraction is this low.
const SPECIAL: u32 = 0x8000;

impl Heading {
    /// A route ends here.
    pub const END: Self = Self::special(4);
    /// The class does not fit here, or no route was found.
    pub const UNREACHED: Self = Self::special(5);
    /// There is no way down. Only seeds from before a change of costs can leave a cell so.
    pub const PIT: Self = Self::special(6);

    const fn special(number: u32) -> Self {
        Self(number << 16 | SPECIAL)
    }

    /// Head for the centre of the neighbour on this side.
    #[inline]
    pub const fn through(side: Side) -> Self {
        Self::special(side as u32)
    }

    /// Leave by the side with this number, around a doorpost. `is_higher` says which adjacent side the door is on.
    #[inline]
    const fn round_post(side: u32, is_higher: bool) -> Self {
        Self::special(8 + 2 * side + is_higher as u32)
    }

    /// Go along a vector that is not zero.
    #[inline]
    pub fn along(x: f32, y: f32) -> Self {
        let scale = SCALE / (x * x + y * y).sqrt();
        Self(round(x * scale) as u32 & 0xffff | (round(y * scale) as u32) << 16)
    }

    /// The way down from the middle of three rows of three values.
    ///
    /// The heading crosses only sides with a lower cell beyond them, so a unit that follows it never comes back. Where
    /// it could run into the corner of a wall or of a higher cell, it points at a cell's centre instead.
    #[inline]
    pub fn downhill([above, [west, here, east], below]: [[f32; 3]; 3]) -> Self {
        let (north, south) = (above[1], below[1]);
        let (is_west, is_north) = (west < east, north < south);
        let (x, y) = (max(here - min(west, east), 0.0), max(here - min(north, south), 0.0));
        let pick = |first: bool, a: f32, b: f32| if first { a } else { b };
        let (upper, lower) = (pick(is_west, above[0], above[2]), pick(is_west, below[0], below[2]));
        let left = pick(is_north, above[0], below[0]);
        let right = pick(is_north, above[2], below[2]);
        let (corner, is_across) = (pick(is_north, upper, lower), x >= y);
        let either_corner = pick(is_across, max(upper, lower), max(left, right));
        let is_straight = min(x, y) < 0.05 * max(x, y);
        let is_blocked = (is_straight & (either_corner >= FAR)) | (!is_straight & (corner >= here));
        let side = if is_across { u32::from(!is_west) } else { 2 + u32::from(!is_north) };

        let heading = Self::along(pick(is_west, -x, x), pick(is_north, -y, y));
        let heading = if is_blocked { Self::special(side) } else { heading };
        // A column of units that turns out of a door must not cut the corner, or its lanes merge.
        let is_door = |[a, door, b]: [f32; 3]| (min(a, b) >= FAR) & (door < FAR) & (door > here);
        let column = |at: usize, middle: f32| [above[at], middle, below[at]];
        let lower = if is_across { is_door(above) } else { is_door(column(0, west)) };
        let higher = if is_across { is_door(below) } else { is_door(column(2, east)) };
        let heading = if lower != higher { Self::round_post(side, higher) } else { heading };
        let heading = if x + y > 0.0 { heading } else { Self::PIT };
        if here < FAR { heading } else { Self::UNREACHED }
    }

    #[inline]
    pub fn direction(self) -> Option<Vec2> {
        let fraction = |bits: u32| f32::from(bits as i16) * (1.0 / SCALE);
        (self.0 & 0xffff != SPECIAL).then(|| Vec2::new(fraction(self.0), fraction(self.0 >> 16)))
    }

    /// The side of a heading made by [`through`](Self::through). It must not be a direction.
    #[inline]
    pub fn side(self) -> Option<Side> {
        Side::ALL.get((self.0 >> 16) as usize).copied()
    }

    /// For a heading round a door's post: the unit vectors toward the side to leave by, and toward
    /// the door. It must not be a direction.
    #[inline]
    pub fn post(self) -> Option<[Vec2; 2]> {
        let number = (self.0 >> 16).checked_sub(8)?;
        let (dx, dy) = Side::ALL.get(number as usize / 2)?.step();
        let out = Vec2::new(dx.into(), dy.into());
        Some([out, Vec2::new(out.y.abs(), out.x.abs()) * if number % 2 == 1 { 1.0 } else { -1.0 }])
    }
}

/// The nearest whole number to a value under 32,768 either way. The sum leaves it in the low bits,
/// with none of the range tests that keep a cast from SIMD.
#[inline]
pub(super) fn round(value: f32) -> i32 {
    ((value + 12_582_912.0).to_bits() as i16).into()
}
