//! Computes the centre and size of a [`Camp`]: the ground round a goal where the units that march there stop.

use std::f32::consts::PI;

use throng_flow::{Cell, FlowField};
use throng_math::{Vec2, max, min};

use crate::map::Ground;
use crate::state::{Camp, CrowdFlow, KindRules};

/// A camp has this many times the ground that its units need when packed in squares.
const SLACK: f32 = 1.5;
/// A camp reaches at most this many times as far as it would on open ground.
const MAX_STRETCH: u32 = 8;

impl Camp {
    /// The least `core`, in metres.
    pub const LEAST_CORE: f32 = 2.0;

    /// A camp with no walls in its way, as for flyers.
    pub fn unwalled(centre: Vec2, room: f32, ground: &Ground) -> Self {
        let radius = margin((SLACK * room / PI).sqrt() / ground.cell);
        Self { centre, radius, room, core: Self::LEAST_CORE, flow: CrowdFlow::default() }
    }

    /// A camp in the cell `end`, as near to `goal` as a unit of this type can stand.
    pub fn pitch(goal: Vec2, end: Cell, kind: &KindRules, room: f32, ground: &Ground) -> Self {
        let radius = kind.gait.radius;
        let inner = ground.area_of(end).grow(-min(radius, 0.49 * ground.cell));
        let is_there = ground.cell_at(goal) == end && ground.walls.fits(goal, radius);
        let open = Self::unwalled(if is_there { goal } else { inner.clamp(goal) }, room, ground);
        let needed = (SLACK * room / (ground.cell * ground.cell)) as usize;
        let mut reach = open.radius.ceil() as u32 + 2;
        let most = MAX_STRETCH * reach;
        loop {
            let (mut distances, last_try) =
                (distances_near(ground, kind.layer, end, reach), reach >= most);
            // Only up to this distance is the window sure to hold every cell.
            distances.retain(|&distance| {
                last_try
                    || distance
                        <= reach
                            * u32::from(ground.route_cost(kind.layer, end) / ground.open_cost())
                                .max(1)
            });
            if distances.len() > needed || last_try {
                let at = needed.min(distances.len().saturating_sub(1));
                let radius =
                    if distances.is_empty() { 0 } else { *distances.select_nth_unstable(at).1 };
                return Self { radius: margin(radius as f32), ..open };
            }
            reach *= 2;
        }
    }
}

/// Even a small group can straddle the corner of a cell.
fn margin(cells: f32) -> f32 {
    max(cells, 1.0) + 1.0
}

/// The cost of the route to `end` from each cell within `reach` of it, rounded up.
fn distances_near(ground: &Ground, layer: usize, end: Cell, reach: u32) -> Vec<u32> {
    let low = Cell::new(end.x.saturating_sub(reach), end.y.saturating_sub(reach));
    let high = Cell::new(
        (end.x + reach).min(ground.costs.width() - 1),
        (end.y + reach).min(ground.costs.height() - 1),
    );
    let window = ground.window(layer, [low, high]);
    let field = FlowField::new(&window, [Cell::new(end.x - low.x, end.y - low.y)]);
    window
        .cells()
        .filter_map(|cell| {
            Some((field.distance(cell)? / f32::from(ground.open_cost())).ceil() as u32)
        })
        .collect()
}
