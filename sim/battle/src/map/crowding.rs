//! What units add to the costs of routes: the wait at a narrow way, and the cells that units of speed 0 close.

use throng_crowd::Walls;
use throng_ecs::{Encode, Resource, World};
use throng_flow::Cell;

use crate::map::{Ground, Routes, cells};

/// The *mouth* of a narrow way is the ground within this many metres of it.
pub(crate) const MOUTH: f32 = 6.0;

/// `gauge_crowds` renews it. [`Routes`] and the [`Ground`] hold copies, which [`apply`] brings up to date.
#[derive(Debug, Default, Encode, Resource)]
#[channel(sim, name = "battle::Crowding")]
pub(crate) struct Crowding {
    /// In the order of their cells.
    pub tolls: Vec<Toll>,
    /// The cells that are closed, as a row and a column, in order.
    pub fixtures: Vec<[u32; 2]>,
    /// How many units of speed 0 there were when that list was made.
    pub unmoving: u32,
}

/// A cell of a narrow way that has had a queue before it.
#[derive(Clone, Copy, Debug, Default, Encode)]
pub(crate) struct Toll {
    /// Its row and column.
    pub cell: [u32; 2],
    /// The wait in that queue over the last minute or so, as the metres that a unit could walk meanwhile.
    pub wait: f32,
    /// What routes pay for the cell on top of the ground, in cells of open ground.
    pub delay: u8,
    /// The most that this has been.
    pub peak: u8,
}

impl Crowding {
    /// The cells in the mouths of the ways that have tolls, as a row and a column, in order.
    pub fn mouths(&self, ground: &Ground) -> Vec<[u32; 2]> {
        let mouth = |&Toll { cell: [y, x], .. }: &Toll| {
            ground.block_of(ground.area_of(Cell::new(x, y)).grow(MOUTH))
        };
        let blocks = self.tolls.iter().filter(|toll| toll.delay > 0).filter_map(mouth);
        let mut mouths = Vec::from_iter(blocks.flat_map(cells).map(|cell| [cell.y, cell.x]));
        mouths.sort_unstable();
        mouths.dedup();
        mouths
    }
}

/// Copies what has changed to the routes' costs.
pub(crate) fn apply(world: &World) {
    let (crowding, mut ground) = (world.resource::<Crowding>(), world.resource_mut::<Ground>());
    let mut routes = world.resource_mut::<Routes>();
    let changed = differences(&routes.fixtures, &crowding.fixtures);
    if !changed.is_empty() {
        routes.fixtures.clone_from(&crowding.fixtures);
        let (columns, rows, cell) = (ground.costs.width(), ground.costs.height(), ground.cell);
        let is_closed = |x, y| crowding.fixtures.binary_search(&[y, x]).is_ok();
        ground.fixtures = match ground.fixtures.take() {
            _ if crowding.fixtures.is_empty() => None,
            // Each change of one cell looks at thousands round it.
            Some(mut walls) if changed.len() < ground.costs.costs().len() / 4096 => {
                changed.iter().for_each(|&[y, x]| walls.set((x, y), (x, y), is_closed));
                Some(walls)
            }
            _ => Some(Walls::new(columns, rows, cell, is_closed)),
        };
        let on_map = changed
            .into_iter()
            .map(|[y, x]| Cell::new(x, y))
            .filter(|&it| ground.costs.contains(it));
        on_map.for_each(|cell| routes.copy_costs(&ground, [cell; 2]));
    }
    let tolls = Vec::from_iter(
        crowding.tolls.iter().filter(|it| it.delay > 0).map(|it| (it.cell, it.delay)),
    );
    let changed = differences(&routes.tolls, &tolls);
    routes.tolls = tolls;
    let on_map = changed
        .into_iter()
        .map(|([y, x], _)| Cell::new(x, y))
        .filter(|&it| ground.costs.contains(it));
    on_map.for_each(|cell| routes.copy_costs(&ground, [cell; 2]));
}

/// The items that are in only one of two sorted lists.
pub(crate) fn differences<T: Ord + Copy>(one: &[T], other: &[T]) -> Vec<T> {
    let only = |these: &[T], those: &[T]| {
        Vec::from_iter(these.iter().copied().filter(|it| those.binary_search(it).is_err()))
    };
    if one == other { Vec::new() } else { [only(one, other), only(other, one)].concat() }
}
