//! The cells that each alliance sees, and has seen.

use rayon::prelude::*;
use throng_crowd::Body;
use throng_ecs::{Encode, Resource};
use throng_math::{Purpose, Random, Vec2, max};
use throng_sim::{for_each_task, par_tasks};

use super::vision::{Eye, reveal};
use crate::map::{Ground, UnitGrid};
use crate::state::{Roster, entry};

/// The most cells of fog along each axis.
const MAX_SIDE: f32 = 1024.0;
const BODIES_IN_TASK: usize = 8192;

#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::FogOfWar")]
pub(crate) struct FogOfWar {
    /// `None` if the battle has no fog.
    layout: Option<Layout>,
    /// Sorted by side.
    sheets: Vec<Visibility>,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode)]
struct Layout {
    cell: f32,
    columns: u32,
    rows: u32,
}

/// What one side sees and has seen: a bit for each cell, row after row.
#[derive(Debug, Default, Encode)]
struct Visibility {
    side: u8,
    visible: Vec<u64>,
    explored: Vec<u64>,
}

impl FogOfWar {
    pub fn new(roster: &Roster, ground: &Ground) -> Self {
        let extent = ground.bounds().high;
        let layout = roster.rules.fog.map(|fog| {
            let cell = max(fog.cell, max(extent.x, extent.y) / MAX_SIDE);
            let [columns, rows] = (extent / cell).ceil().to_array().map(|cells| cells as u32);
            Layout { cell, columns, rows }
        });
        Self { layout, sheets: Vec::new() }
    }

    /// Whether the fog has the cells that these rules give it.
    pub fn fits(&self, roster: &Roster, ground: &Ground) -> bool {
        self.layout == Self::new(roster, ground).layout
    }

    pub fn cell(&self) -> Option<f32> {
        self.layout.map(|layout| layout.cell)
    }

    /// Whether a side sees the middle of a disc, or any of its four outermost points.
    #[inline]
    pub fn shows(&self, side: u8, centre: Vec2, radius: f32) -> bool {
        let Some(layout) = self.layout else { return true };
        let points = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter();
        // Vision reaches a whole cell past its edge, which covers a small disc.
        let mut points = points.take(if 2.0 * radius > layout.cell { 5 } else { 1 });
        self.visibility(side).is_some_and(|visibility| {
            points.any(|way| bit(&visibility.visible, layout.index(centre + way * radius)))
        })
    }

    pub fn has_shown(&self, side: u8, point: Vec2) -> bool {
        self.layout.is_none_or(|layout| {
            self.visibility(side)
                .is_some_and(|visibility| bit(&visibility.explored, layout.index(point)))
        })
    }

    /// How many cells have been seen, summed over the sides.
    pub fn explored_cells(&self) -> u64 {
        let words = self.sheets.iter().flat_map(|visibility| &visibility.explored);
        words.map(|word| u64::from(word.count_ones())).sum()
    }

    /// The free ground that a side has never seen.
    pub fn unexplored(&self, side: u8, ground: &Ground) -> Vec<Vec2> {
        let (Some(layout), Some(visibility)) = (self.layout, self.visibility(side)) else {
            return Vec::new();
        };
        let places = (0..layout.cells())
            .filter(|&index| !bit(&visibility.explored, index))
            .map(|index| layout.middle(index));
        places.filter(|&place| !ground.walls.is_solid(place)).collect()
    }

    /// A free place that a side does not see, chosen anew for each round.
    pub fn hidden_place(&self, side: u8, ground: &Ground, round: u64) -> Option<Vec2> {
        const SCOUT: Purpose = Purpose::new("battle::scout");
        let (layout, mut random) = (self.layout?, Random::new(0, round, side.into(), SCOUT));
        let mut places =
            (0..64).map(|_| layout.middle(random.below(layout.cells() as u32) as usize));
        places.find(|&place| !self.shows(side, place, 0.0) && !ground.walls.is_solid(place))
    }

    pub fn refresh(&mut self, grid: &UnitGrid, roster: &Roster) {
        let Some(layout) = self.layout else { return };
        let reaches = Vec::from_iter(
            roster.rows().map(|it| ((it.vision + it.gait.radius) / layout.cell).ceil() as u32),
        );
        let eyes_of = |bodies: &[Body]| {
            let eye = |body: &Body| {
                Eye::new(body.side, reaches[usize::from(body.gait)], layout.cell_at(body.position))
            };
            let mut eyes = Vec::from_iter(bodies.iter().map(eye));
            eyes.dedup();
            eyes.sort_unstable();
            eyes.dedup();
            eyes
        };
        let mut eyes = par_tasks(grid.bodies.par_chunks(BODIES_IN_TASK))
            .map(eyes_of)
            .collect::<Vec<_>>()
            .concat();
        // This sort merges the runs that are already in order.
        eyes.sort();
        for own in eyes.chunk_by(|a, b| a.side() == b.side()) {
            entry(
                &mut self.sheets,
                Visibility { side: own[0].side(), ..Visibility::default() },
                |it| it.side,
            );
        }
        for_each_task(&mut self.sheets, |Visibility { side, visible, explored }| {
            visible.clear();
            visible.resize(layout.cells().div_ceil(64), 0);
            let own = eyes.partition_point(|eye| eye.side() < *side)
                ..eyes.partition_point(|eye| eye.side() <= *side);
            reveal(visible, [layout.columns, layout.rows], &eyes[own]);
            explored.resize(visible.len(), 0);
            explored.iter_mut().zip(visible).for_each(|(explored, visible)| *explored |= *visible);
        });
    }

    #[inline]
    fn visibility(&self, side: u8) -> Option<&Visibility> {
        // Sides are mostly numbered from 0 with no gap.
        let guess = self.sheets.get(usize::from(side)).filter(|it| it.side == side);
        guess.or_else(|| {
            Some(&self.sheets[self.sheets.binary_search_by_key(&side, |it| it.side).ok()?])
        })
    }
}

impl Layout {
    fn cells(self) -> usize {
        (self.columns * self.rows) as usize
    }

    #[inline]
    fn index(self, point: Vec2) -> usize {
        let [x, y] = self.cell_at(point);
        (y * self.columns + x) as usize
    }

    #[inline]
    fn cell_at(self, point: Vec2) -> [u32; 2] {
        let axis = |metres: f32, cells: u32| ((metres / self.cell) as u32).min(cells - 1);
        [axis(point.x, self.columns), axis(point.y, self.rows)]
    }

    /// The exact middle is often on an edge between cells of the map, and would always count as in the higher cell.
    /// That favours one side, so it is moved a little toward the map's centre.
    fn middle(self, index: usize) -> Vec2 {
        let along = |at: u32, cells: u32| at as f32 + if 2 * at < cells { 0.51 } else { 0.49 };
        let (column, row) = (index as u32 % self.columns, index as u32 / self.columns);
        Vec2::new(along(column, self.columns), along(row, self.rows)) * self.cell
    }
}

#[inline]
fn bit(bits: &[u64], index: usize) -> bool {
    bits.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
}
