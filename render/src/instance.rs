//! What is drawn for one entity, packed into 32-bit words as `instance.glsl` in `throng-miniquad` reads them.
//!
//! ```text
//!            word  fields and their widths in bits, from the lowest bit
//! Pose       0-2   position x, y and z, each an f32
//!            3     forward x 8 | forward y 8 | forward z 8 | token 8
//! Animation  0     this tick's frame 16 | last tick's frame 16
//!            1     fading frame 16 | its weight in the last tick 8 | its weight in this tick 8
//! Status     0     hit 8 | ice 8 | fire 8 | poison 8
//! Marks      0     team 10 | dissolve 10 | level of detail 9 | debug 1 | being selected 1 | selected 1
//! ```
//!
//! Only `Batches` sets the token, and only `DrawLists` sets the level of detail.

use std::ops::BitOr;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// One entity in one tick. Fields that its material does not read are not stored.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// The position and the facing.
    pub pose: Pose,
    /// The frames to blend.
    pub animation: Animation,
    /// The glows and tints.
    pub status: Status,
    /// The team, the dissolve and the flags.
    pub marks: Marks,
    /// The fraction of health that is left.
    pub health: f32,
    /// Multiplies the material's scale.
    pub scale: f32,
}

impl Instance {
    /// An instance at full health, in frame 0 of its model. `forward` is a unit vector.
    #[inline]
    pub fn new(position: Vec3, forward: Vec3) -> Self {
        Self {
            pose: Pose::new(position, forward),
            animation: Animation::default(),
            status: Status::default(),
            marks: Marks::default(),
            health: 1.0,
            scale: 1.0,
        }
    }
}

/// An instance's position and facing, with its slot's token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pose {
    position: Vec3,
    /// Each axis of the forward vector is `128 + 127 * value`, from the lowest byte.
    word: u32,
}

impl Pose {
    /// `forward` is a unit vector.
    #[inline]
    pub fn new(position: Vec3, forward: Vec3) -> Self {
        // Adding 2²³ leaves the rounded number in the lowest bits, which is cheaper than a cast.
        let [x, y, z] = (forward * 127.0 + 8_388_736.0).to_array().map(|it| it.to_bits() & 255);
        Self { position, word: x | y << 8 | z << 16 }
    }

    /// The position of the model's origin.
    #[inline]
    pub fn position(self) -> Vec3 {
        self.position
    }

    /// The same pose, somewhere else.
    #[inline]
    pub fn moved_to(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// The facing, accurate to half a degree.
    pub fn forward(self) -> Vec3 {
        let [x, y, z, _] = self.word.to_le_bytes().map(|byte| f32::from(byte) - 128.0);
        Vec3::new(x, y, z).normalize_or(Vec3::X)
    }

    /// A number that changes when the slot changes owner, and is 0 while the slot is free. Never interpolate between
    /// poses with different tokens.
    #[inline]
    pub fn token(self) -> u8 {
        (self.word >> 24) as u8
    }

    #[inline]
    pub(crate) fn with_token(self, token: u8) -> Self {
        Self { word: self.word & 0xFF_FFFF | u32::from(token) << 24, ..self }
    }
}

/// Three 16-bit frames and two 8-bit weights, from the lowest bit of two words.
///
/// The frames are this tick's, the last tick's, and that of a clip which is fading out. The weights
/// are the third frame's share in the last tick and in this one. So a shader draws
/// `mix(mix(b, c, weights[0]), mix(a, c, weights[1]), fraction)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Animation([u32; 2]);

impl Animation {
    /// The weight that a fading clip loses in each tick.
    const FADE: u8 = 85;

    /// Packs the five fields.
    #[inline]
    pub fn new(frames: [u16; 3], weights: [u8; 2]) -> Self {
        let ([a, b, c], [before, now]) = (frames.map(u32::from), weights.map(u32::from));
        Self([a | b << 16, c | before << 16 | now << 24])
    }

    /// One frame, with no blending.
    #[inline]
    pub fn still(frame: u16) -> Self {
        Self::new([frame; 3], [0; 2])
    }

    /// The three frames.
    #[inline]
    pub fn frames(self) -> [u16; 3] {
        [self.0[0] as u16, (self.0[0] >> 16) as u16, self.0[1] as u16]
    }

    /// The two weights.
    #[inline]
    pub fn weights(self) -> [u8; 2] {
        [(self.0[1] >> 16) as u8, (self.0[1] >> 24) as u8]
    }

    /// The animation of the next tick, in the same clip.
    #[inline]
    pub fn then(self, frame: u16) -> Self {
        let ([last, _, fading], [_, weight]) = (self.frames(), self.weights());
        Self::new([frame, last, fading], [weight, weight.saturating_sub(Self::FADE)])
    }

    /// The animation of the next tick, in another clip. The present clip fades out over three ticks.
    #[inline]
    pub fn fade_to(self, frame: u16) -> Self {
        Self::new([frame, frame, self.frames()[0]], [u8::MAX, u8::MAX - Self::FADE])
    }

    /// The animation of the next tick, which ends on exactly this frame, with no fade left.
    #[inline]
    pub fn cut_to(self, frame: u16) -> Self {
        let ([last, _, fading], [_, weight]) = (self.frames(), self.weights());
        Self::new([frame, last, fading], [weight, 0])
    }
}

/// Four strengths of 8 bits, from the lowest byte of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(4))]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Status {
    pub hit: u8,
    pub ice: u8,
    pub fire: u8,
    pub poison: u8,
}

/// From the lowest bit of one word: team in 10 bits, dissolve in 10, level of detail in 9, and the
/// three [`Flags`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Marks(u32);

impl Marks {
    /// The highest team, and the dissolve at which an instance is invisible. Larger values are clamped.
    pub const MOST: u16 = 1023;

    /// The level of detail is 0 until [`DrawLists`](crate::DrawLists) sets it.
    #[inline]
    pub fn new(team: u16, dissolve: u16, flags: Flags) -> Self {
        let [team, dissolve] = [team, dissolve].map(|field| u32::from(field.min(Self::MOST)));
        Self(team | dissolve << 10).or_fields(0, flags)
    }

    /// Its team.
    pub fn team(self) -> u16 {
        self.0 as u16 & Self::MOST
    }

    /// How far it has dissolved.
    pub fn dissolve(self) -> u16 {
        (self.0 >> 10) as u16 & Self::MOST
    }

    /// Its level of detail, from 0 for the finest.
    pub fn level(self) -> u16 {
        (self.0 >> 20) as u16 & 511
    }

    /// Its flags.
    pub fn flags(self) -> Flags {
        Flags((self.0 >> 29) as u8)
    }

    #[inline]
    pub(crate) fn or_fields(self, level: u16, flags: Flags) -> Self {
        Self(self.0 | u32::from(level.min(511)) << 20 | u32::from(flags.0) << 29)
    }
}

/// The top three bits of [`Marks`]. Join them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u8);

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// The instance is drawn in a colour that shows its level of detail.
    pub const DEBUG: Self = Self(1);
    /// The instance is in the box that the player is dragging.
    pub const BEING_SELECTED: Self = Self(2);
    /// The instance is selected.
    pub const SELECTED: Self = Self(4);
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
