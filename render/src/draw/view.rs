//! The viewer's choices: the camera, the time between ticks and the selection.

use std::sync::Arc;

use throng_ecs::Entity;

use crate::{Camera, Flags};

/// The settings with which a frame is drawn.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// The camera to draw with.
    pub camera: Camera,
    /// From 0 at the last tick to 1 at this one. Past 1, positions are extrapolated, up to
    /// [`MAX_FRACTION`](Self::MAX_FRACTION).
    pub fraction: f32,
    /// Flags on top of the frame's own.
    pub highlights: Highlights,
    /// Levels of detail are lowered until the meshes of a frame have about this many triangles.
    pub triangles: u32,
    /// The spacing in metres of grid lines on the ground, if any.
    pub grid: Option<f32>,
    /// Whether rigid pieces are drawn in the colours of their [marks](crate::rigid::Placing::mark).
    pub marks_pieces: bool,
}

impl View {
    /// The limit of extrapolation when a tick is late.
    pub const MAX_FRACTION: f32 = 1.5;

    /// The default triangle budget.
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
    /// By entity index. Local entities have no entry.
    pub(super) by_entity: Option<Arc<[(Entity, Flags)]>>,
}

impl Highlights {
    /// Sets flags on every instance, and further flags on some entities.
    pub fn new(everyone: Flags, some: impl IntoIterator<Item = (Entity, Flags)>) -> Self {
        let mut table: Vec<(Entity, Flags)> = Vec::new();
        for (entity, flags) in some.into_iter().filter(|(entity, _)| !entity.is_local()) {
            let index = entity.index() as usize;
            table.resize(table.len().max(index + 1), Default::default());
            let (known, old) = table[index];
            // Of two entities with one index, the earlier generation is dead.
            if known <= entity {
                table[index] = (entity, if known == entity { old | flags } else { flags });
            }
        }
        Self { everyone, by_entity: (!table.is_empty()).then(|| table.into()) }
    }

    /// Whether one is a clone of the other.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let table = |it: &Self| it.by_entity.as_ref().map(|table| table.as_ptr());
        self.everyone == other.everyone && table(self) == table(other)
    }
}
