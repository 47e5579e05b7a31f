//! What the one who looks decides: the camera, the moment and the selection.

use std::sync::Arc;

use throng_ecs::Entity;

use crate::{Camera, Flags};

/// How a frame is looked at.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// From where.
    pub camera: Camera,
    /// From 0 at the tick before to 1 at this one. Past 1 instances carry on as they were going, up
    /// to [`MAX_FRACTION`](Self::MAX_FRACTION).
    pub fraction: f32,
    /// Flags on top of the frame's own.
    pub highlights: Highlights,
    /// Levels of detail are lowered until the meshes of a frame have about this many triangles.
    pub triangles: u32,
    /// Lines are drawn on the ground, this many metres apart.
    pub grid: Option<f32>,
    /// Rigid pieces are drawn in the colours of their [marks](crate::rigid::Placing::mark).
    pub marks_pieces: bool,
}

impl View {
    /// The farthest that a late tick is guessed at.
    pub const MAX_FRACTION: f32 = 1.5;

    /// The usual budget of triangles.
    pub const TRIANGLES: u32 = 1_000_000;

    /// The end of the tick, with no highlights.
    pub fn new(camera: Camera) -> Self {
        let (highlights, triangles) = (Highlights::default(), Self::TRIANGLES);
        Self { camera, fraction: 1.0, highlights, triangles, grid: None, marks_pieces: false }
    }
}

/// Flags for some entities, which show at once and need no tick. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Highlights {
    pub(super) everyone: Flags,
    /// By index; local entities have none.
    pub(super) some: Option<Arc<[(Entity, Flags)]>>,
}

impl Highlights {
    /// Flags for everyone, and more for some.
    pub fn new(everyone: Flags, some: impl IntoIterator<Item = (Entity, Flags)>) -> Self {
        let mut table: Vec<(Entity, Flags)> = Vec::new();
        for (entity, flags) in some.into_iter().filter(|(entity, _)| !entity.is_local()) {
            let index = entity.index() as usize;
            table.resize(table.len().max(index + 1), Default::default());
            let (known, old) = table[index];
            // Of two with one index, the earlier generation is dead.
            if known <= entity {
                table[index] = (entity, if known == entity { old | flags } else { flags });
            }
        }
        Self { everyone, some: (!table.is_empty()).then(|| table.into()) }
    }

    /// Whether one is a clone of the other.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let table = |it: &Self| it.some.as_ref().map(|table| table.as_ptr());
        self.everyone == other.everyone && table(self) == table(other)
    }
}
