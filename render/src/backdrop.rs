//! The ground, props and fog. They seldom change, so frames share them.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::Frame;
use crate::model::Image;

/// The ground, what is built on it, and the fog over it. Clones are cheap.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Backdrop {
    /// With none, instances are drawn against the sky and cast no shadows.
    pub ground: Option<Arc<Ground>>,
    /// Walls, rocks and trees.
    pub props: Frame,
    /// Darkens the ground and the props.
    pub fog: Option<Arc<Fog>>,
}

/// A height field with a sample at the centre of each cell. Beyond its edges it continues flat.
#[derive(Clone, Debug)]
pub struct Ground {
    cell: f32,
    paint: Image,
    heights: Vec<f32>,
    range: [f32; 2],
}

/// The fog of war over each cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fog {
    /// The side of a cell, in metres.
    pub cell: f32,
    /// A pixel for each cell, with row 0 at y = 0. Alpha is the fog's opacity.
    pub veil: Image,
}

impl Fog {
    /// Fog over cells that are `cell` metres wide.
    pub fn new(cell: f32, veil: Image) -> Self {
        Self { cell, veil }
    }
}

impl Ground {
    /// `paint` has a pixel for each cell, with row 0 at y = 0: a colour, and how much of the grass it
    /// covers. `heights` has a number for each in the same order, or none if the ground is flat.
    ///
    /// # Panics
    /// If there are no cells, or `heights` is neither empty nor as long as `paint`.
    pub fn new(cell: f32, paint: Image, heights: Vec<f32>) -> Self {
        let cells = paint.pixels().len();
        assert!(
            cells > 0 && [0, cells].contains(&heights.len()),
            "a height for each cell, or none"
        );
        let first = heights.first().copied().unwrap_or(0.0);
        let range = heights.iter().fold([first; 2], |[low, high], &it| [low.min(it), high.max(it)]);
        Self { cell, paint, heights, range }
    }

    /// The side of a cell, in metres.
    pub fn cell(&self) -> f32 {
        self.cell
    }

    /// The colours that are blended over the grass.
    pub fn paint(&self) -> &Image {
        &self.paint
    }

    /// The size of the ground, in metres.
    pub fn extent(&self) -> Vec2 {
        Vec2::from(self.paint.size().map(|cells| cells as f32)) * self.cell
    }

    /// The lowest and the highest height.
    pub fn range(&self) -> [f32; 2] {
        self.range
    }

    /// The height of a cell, or of the nearest one.
    pub fn height_of(&self, x: u32, y: u32) -> f32 {
        let [width, height] = self.paint.size();
        let index = y.min(height - 1) * width + x.min(width - 1);
        self.heights.get(index as usize).copied().unwrap_or(0.0)
    }

    /// The height at a point.
    pub fn height_at(&self, point: Vec2) -> f32 {
        let point = (point.min(self.extent()) / self.cell - 0.5).max(Vec2::ZERO);
        let (x, y, share) = (point.x as u32, point.y as u32, point.fract());
        let mix = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let row = |y: u32| mix(self.height_of(x, y), self.height_of(x + 1, y), share.x);
        mix(row(y), row(y + 1), share.y)
    }

    /// Where a ray from above the ground first meets it, if it points down.
    pub fn cast(&self, from: Vec3, along: Vec3) -> Option<Vec3> {
        let [far, near] = self.range.map(|height| ((height - from.z) / along.z).max(0.0));
        let is_below = |distance: &f32| {
            let point = from + along * *distance;
            point.z <= self.height_at(point.truncate())
        };
        let steps = ((far - near) * along.length() * 2.0 / self.cell).clamp(1.0, 4096.0).ceil();
        let step = (far - near) / steps;
        let mut end =
            (0..=steps as u32).map(|at| near + step * at as f32).find(is_below).unwrap_or(far);
        for half in (1..12).map(|halvings| step / (1 << halvings) as f32) {
            end = Some(end - half).filter(is_below).unwrap_or(end);
        }
        (along.z < 0.0).then(|| from + along * end)
    }
}

/// A team's colour in sRGB: eight that are easy to tell apart, and then hues round the wheel.
pub fn team_colour(team: u16) -> [u8; 3] {
    const FIRST: [[u8; 3]; 8] = [
        [48, 112, 240],
        [226, 48, 40],
        [246, 190, 40],
        [160, 72, 214],
        [40, 206, 200],
        [246, 124, 32],
        [240, 240, 232],
        [240, 110, 176],
    ];
    FIRST.get(usize::from(team)).copied().unwrap_or_else(|| {
        // Steps of the golden angle keep the hues of any few teams apart.
        let hue = f32::from(team) * 0.381_966;
        [0.0, 1.0, 2.0].map(|third| {
            (140.0 + 105.0 * (std::f32::consts::TAU * (hue + third / 3.0)).cos()) as u8
        })
    })
}
