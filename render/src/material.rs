//! How a batch is shaded, and so which arrays it needs.

use glam::Vec3;

/// One of the arrays of a batch. Each has an element for every instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Array {
    /// This tick's [`Pose`](crate::Pose). Every batch has it.
    Pose,
    /// The last tick's [`Pose`](crate::Pose).
    Previous,
    /// [`Animation`](crate::Animation).
    Animation,
    /// [`Status`](crate::Status).
    Status,
    /// [`Marks`](crate::Marks).
    Marks,
    /// [`Instance::health`](crate::Instance::health), an `f32`.
    Health,
    /// [`Instance::scale`](crate::Instance::scale), an `f32`.
    Scale,
}

impl Array {
    /// Every array, in order.
    pub const ALL: &[Self] = &[
        Self::Pose,
        Self::Previous,
        Self::Animation,
        Self::Status,
        Self::Marks,
        Self::Health,
        Self::Scale,
    ];

    /// The bytes in an element.
    pub fn stride(self) -> usize {
        match self {
            Self::Pose | Self::Previous => 16,
            Self::Animation => 8,
            Self::Status | Self::Marks | Self::Health | Self::Scale => 4,
        }
    }
}

/// What an instance is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// A mesh: one of the model's levels of detail.
    Mesh(u8),
    /// An impostor: one of the model's [`Sprites`](crate::model::Sprites).
    Sprite,
    /// A dot of the model's mean colour.
    Point,
}

/// What a back end shades a batch with. Entities with the same model and an equal material share a
/// batch.
pub trait Material: Clone + PartialEq + Send + Sync {
    /// Whether the material reads an array at a level of detail. A batch asks once, when it is made, and neither fills
    /// nor uploads the other arrays.
    fn reads(&self, array: Array, detail: Detail) -> bool;

    /// The model's scale along each of its axes.
    fn scale(&self) -> Vec3 {
        Vec3::ONE
    }
}

/// The standard material, lit by the sun and the sky. The default suits static props.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// The model's scale along each of its axes.
    pub scale: Vec3,
    /// Multiplies the model's colours, in sRGB.
    pub tint: [u8; 3],
    /// Whether it shines with its own light, and casts no shadow.
    pub glows: bool,
    /// Whether it is interpolated between ticks.
    pub moves: bool,
    /// Whether it plays clips.
    pub is_animated: bool,
    /// Whether it has a team, a status, a health bar and flags, and can dissolve.
    pub is_unit: bool,
    /// Whether each instance has a scale of its own.
    pub varies_in_size: bool,
    /// Has no effect on drawing. It gives separate batches to types that look the same.
    pub label: u32,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            scale: Vec3::ONE,
            tint: [u8::MAX; 3],
            glows: false,
            moves: false,
            is_animated: false,
            is_unit: false,
            varies_in_size: false,
            label: 0,
        }
    }
}

impl Material for Surface {
    fn reads(&self, array: Array, detail: Detail) -> bool {
        match array {
            Array::Pose => true,
            Array::Previous => self.moves,
            Array::Animation => self.is_animated && detail != Detail::Point,
            Array::Status => self.is_unit && detail != Detail::Point,
            Array::Marks => self.is_unit,
            Array::Health => self.is_unit && matches!(detail, Detail::Mesh(_)),
            Array::Scale => self.varies_in_size,
        }
    }

    fn scale(&self) -> Vec3 {
        self.scale
    }
}
