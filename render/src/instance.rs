//! What is drawn for one entity, packed as a shader reads it.

use std::ops::BitOr;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// One entity in one tick. What its material does not read is dropped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Where it is.
    pub pose: Pose,
    /// The first two packed words.
    pub animation: Animation,
    /// The third.
    pub status: Status,
    /// The fourth.
    pub marks: Marks,
    /// The share of its health that is left.
    pub health: f32,
    /// It multiplies the material's scale.
    pub scale: f32,
}

impl Instance {
    /// A whole and healthy one, in its first frame. `forward` is a unit vector.
    #[inline]
    pub fn new(position: Vec3, forward: Vec3) -> Self {
        let (animation, status, marks) = Default::default();
        let pose = Pose::new(position, forward);
        Self { pose, animation, status, marks, health: 1.0, scale: 1.0 }
    }
}

/// Three `f32` for the position, three bytes for the way that it faces, and the slot's token.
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

    /// Where its model's origin is.
    #[inline]
    pub fn position(self) -> Vec3 {
        self.position
    }

    /// The same pose, somewhere else.
    #[inline]
    pub fn moved_to(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// The way that it faces, to half a degree.
    pub fn forward(self) -> Vec3 {
        let [x, y, z, _] = self.word.to_le_bytes().map(|byte| f32::from(byte) - 128.0);
        Vec3::new(x, y, z).normalize_or(Vec3::X)
    }

    /// It changes when the slot changes hands, and is 0 while the slot is free. Never interpolate
    /// between poses with different tokens.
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
    /// What a fading clip loses in a tick.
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

    /// The next tick's, in the same clip.
    #[inline]
    pub fn then(self, frame: u16) -> Self {
        let ([last, _, fading], [_, weight]) = (self.frames(), self.weights());
        Self::new([frame, last, fading], [weight, weight.saturating_sub(Self::FADE)])
    }

    /// The next tick's, in another clip. This one fades out over three ticks.
    #[inline]
    pub fn fade_to(self, frame: u16) -> Self {
        Self::new([frame, frame, self.frames()[0]], [u8::MAX, u8::MAX - Self::FADE])
    }

    /// The next tick's, which ends on exactly this frame.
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
    /// The highest team, and the dissolve at which nothing is left. More counts as this.
    pub const MOST: u16 = 1023;

    /// Its level of detail is 0 until [`DrawLists`](crate::DrawLists) sets it.
    #[inline]
    pub fn new(team: u16, dissolve: u16, flags: Flags) -> Self {
        let [team, dissolve] = [team, dissolve].map(|field| u32::from(field.min(Self::MOST)));
        Self(team | dissolve << 10).stamped(0, flags)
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
    pub(crate) fn stamped(self, level: u16, flags: Flags) -> Self {
        Self(self.0 | u32::from(level.min(511)) << 20 | u32::from(flags.0) << 29)
    }
}

/// The top three bits of [`Marks`]. Join them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u8);

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// It is drawn in a colour that shows its level of detail.
    pub const DEBUG: Self = Self(1);
    /// It is in the box that the player is dragging.
    pub const BEING_SELECTED: Self = Self(2);
    /// It is selected.
    pub const SELECTED: Self = Self(4);
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
