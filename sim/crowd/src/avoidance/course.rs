//! What a unit shows its neighbours of where it means to go.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use throng_math::Vec2;

use super::PACKED_RESTRAINT;
use crate::lanes::{LANES, Vectors};
use crate::{Gait, Motion};

/// The share of its radius that a unit takes up when it is side-on.
const SIDE_ON_GIRTH: f32 = 0.4;
/// A unit that has planted its feet yields this share of what it otherwise would.
const PLANTED_GIVE: f32 = 0.25;

/// Where a unit means to go, as others see it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    pub(crate) heading: Vec2,
    swerve: Vec2,
    pub(super) lean: f32,
    pub(super) route: u16,
    flags: u16,
}

impl Course {
    pub(super) const HELD_UP: u16 = 1;
    pub(super) const MAKES_WAY: u16 = 2;
    pub(super) const SIDE_ON: u16 = 4;
    const PLANTED: u16 = 8;

    /// `heading` is the velocity that it wants, as a share of its full speed. Zero is to stand.
    ///
    /// Give the same `route` to units that are bound for the same place. They merge where they meet,
    /// and those on different routes keep to the right of each other.
    #[inline]
    pub fn new(heading: Vec2, route: u16, motion: &Motion) -> Self {
        let Motion { swerve, lean, restraint, .. } = *motion;
        let is_held_up = Self::stands(heading) | (restraint > PACKED_RESTRAINT);
        Self { heading, swerve, lean, route, flags: 0 }.with(Self::HELD_UP, is_held_up)
    }

    /// Whether a heading is zero. It compares the bits, which is quicker than two comparisons of floats.
    #[inline]
    pub fn stands(heading: Vec2) -> bool {
        const ALL_BUT_SIGNS: u64 = 0x7fff_ffff_7fff_ffff;
        bytemuck::cast::<_, u64>(heading) & ALL_BUT_SIGNS == 0
    }

    /// Sets whether friends on other routes may pass close by the unit, and need not go round its crowd.
    #[inline]
    pub fn making_way(self, makes_way: bool) -> Self {
        self.with(Self::MAKES_WAY, makes_way)
    }

    /// Sets whether the unit has turned side-on, as its last [`Look`](crate::Look) said. It then takes less room in contacts.
    #[inline]
    pub fn side_on(self, is_side_on: bool) -> Self {
        self.with(Self::SIDE_ON, is_side_on)
    }

    /// Sets whether the unit has planted its feet, and so is harder to push.
    #[inline]
    pub fn planted(self, is_planted: bool) -> Self {
        self.with(Self::PLANTED, is_planted)
    }

    #[inline(always)]
    fn with(self, flag: u16, is_on: bool) -> Self {
        Self { flags: self.flags & !flag | (flag * u16::from(is_on)), ..self }
    }

    #[inline(always)]
    pub(super) fn has(&self, flag: u16) -> bool {
        self.flags & flag != 0
    }

    /// For eight units: what contacts multiply their radii by, as `x`, and their inverse masses, as `y`.
    #[inline(always)]
    pub(crate) fn girth_and_give<S: Simd>(simd: S, courses: &[Self; LANES]) -> Vectors<S> {
        let flags = u32x8::from_fn(simd, |lane| courses[lane].flags.into());
        let is_square = (flags & u32::from(Self::SIDE_ON)).simd_eq(0);
        let is_loose = (flags & u32::from(Self::PLANTED)).simd_eq(0);
        let (whole, less) =
            (f32x8::splat(simd, 1.0), Vectors::splat(simd, Vec2::new(SIDE_ON_GIRTH, PLANTED_GIVE)));
        Vectors { x: is_square.select(whole, less.x), y: is_loose.select(whole, less.y) }
    }

    /// The velocity that the unit has chosen, not the one that the crowd allows. So a queue is no obstacle to the units
    /// that join it, and the units in a jam still see where their neighbours want to go.
    #[inline(always)]
    pub(super) fn velocity(&self, gait: &Gait) -> Vec2 {
        (self.heading + self.heading.rotate(self.swerve)) * gait.speed
    }
}
