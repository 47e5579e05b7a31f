//! Covers the built walls in a block of cells with few boxes.

use throng_ecs::Plain;
use throng_flow::Cell;
use throng_physics::fracture::Bounds;

use crate::map::{Ground, cells};

/// Cells share a box if the ground under them differs by at most this many metres.
const LEVEL_TOLERANCE: f32 = 0.05;
/// A box reaches this many metres under the ground, so that a body within it is never pushed out downward.
const DEPTH: f32 = 64.0;

/// A rectangle of wall cells, from its first cell to its last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Plain)]
#[repr(C)]
pub(super) struct WallBox {
    pub low: [u32; 2],
    pub high: [u32; 2],
}

impl WallBox {
    /// The space that it fills, in metres.
    pub fn bounds(self, ground: &Ground, wall_height: f32) -> Bounds {
        let block = [self.low, self.high].map(|[x, y]| Cell::new(x, y));
        let level = level(ground, block[0]);
        let low = ground.area_of(block[0]).low.extend(level - DEPTH);
        Bounds::new(low, ground.area_of(block[1]).high.extend(level + wall_height))
    }
}

/// Boxes that cover each wall cell of a block once. Each is made as wide as it can be, and then as long.
pub(super) fn cover(ground: &Ground, [low, high]: [Cell; 2]) -> Vec<WallBox> {
    let mut boxes = Vec::new();
    let index = |cell: Cell| ((cell.y - low.y) * (high.x - low.x + 1) + cell.x - low.x) as usize;
    let mut is_bare = Vec::from_iter(cells([low, high]).map(|cell| ground.built.is_wall(cell)));
    for first in cells([low, high]) {
        if !is_bare[index(first)] {
            continue;
        }
        let own_level = level(ground, first);
        let fits = |x, y| {
            let cell = Cell::new(x, y);
            is_bare[index(cell)] && (level(ground, cell) - own_level).abs() <= LEVEL_TOLERANCE
        };
        let columns = (first.x..=high.x).take_while(|&x| fits(x, first.y));
        let last_x = columns.last().unwrap_or(first.x);
        let rows = (first.y..=high.y).take_while(|&y| (first.x..=last_x).all(|x| fits(x, y)));
        let last = Cell::new(last_x, rows.last().unwrap_or(first.y));
        cells([first, last]).for_each(|cell| is_bare[index(cell)] = false);
        boxes.push(WallBox { low: [first.x, first.y], high: [last.x, last.y] });
    }
    boxes
}

fn level(ground: &Ground, cell: Cell) -> f32 {
    ground.height_at(ground.area_of(cell).centre())
}
