//! The transform of one piece, as a caller gives it and as a shader reads it.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Quat, Vec3, Vec4};

/// The transform from a piece's mesh to the world: a scale, a rotation and then a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placing {
    /// Where the mesh's origin goes.
    pub position: Vec3,
    /// It must have a length of 1.
    pub rotation: Quat,
    /// Along the mesh's axes; 1 by default. Each factor must be above 0.
    pub scale: Vec3,
    /// The piece's colour when [`View::marks_pieces`](crate::View::marks_pieces) is on; white by default.
    pub mark: [u8; 3],
}

impl Placing {
    /// A transform with a scale of 1.
    pub fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation, scale: Vec3::ONE, mark: [u8::MAX; 3] }
    }
}

/// One piece in 16 words: its pose, its pose in the tick before, its scale, its mark with a byte
/// that says whether it is shown, and two that are spare. All zeroes is a hidden piece.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    current: PackedPose,
    previous: PackedPose,
    scale: Vec3,
    mark: [u8; 3],
    is_shown: u8,
    spare: [u32; 2],
}

/// A piece's pose. It holds the centre, so that the piece rotates about that between ticks, and not about the mesh's
/// origin.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct PackedPose {
    centre: Vec3,
    rotation: [i16; 4],
}

impl Slot {
    pub(super) fn new(placing: Placing, pivot: Vec3, before: Option<&Self>) -> Self {
        let Placing { position, rotation, scale, mark } = placing;
        let current = PackedPose {
            centre: position + rotation * (scale * pivot),
            rotation: rotation.to_array().map(|it| (it * f32::from(i16::MAX)).round() as i16),
        };
        let previous = before.map_or(current, |it| it.current);
        Self { current, previous, scale, mark, is_shown: 1, spare: [0; 2] }
    }

    /// Whether its piece was placed in this tick.
    pub fn is_shown(&self) -> bool {
        self.is_shown != 0
    }

    /// See [`Placing::mark`].
    pub fn mark(&self) -> [u8; 3] {
        self.mark
    }

    /// The transform from offsets from the piece's [pivot](super::Corner::pivot) to the world, a fraction of the way
    /// from the tick before to this one. The piece must be shown.
    pub fn transform(&self, fraction: f32) -> Affine3A {
        let turn =
            |it: PackedPose| Quat::from_vec4(Vec4::from(it.rotation.map(f32::from))).normalize();
        Affine3A::from_scale_rotation_translation(
            self.scale,
            turn(self.previous).lerp(turn(self.current), fraction),
            self.previous.centre.lerp(self.current.centre, fraction),
        )
    }
}
