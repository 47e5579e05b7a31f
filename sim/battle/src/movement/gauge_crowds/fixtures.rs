//! The cells that units of speed 0 close to routes.

use std::collections::BTreeMap;

use throng_ecs::World;
use throng_flow::Cell;

use crate::map::crowding::differences;
use crate::map::{Crowding, Ground, cells};
use crate::rules::Area;
use crate::state::{Kind, Locomotion, Position, Roster};

/// A unit of speed 0 closes a cell whose middle is within this many metres of it, as a man would not fit there.
const WALKER_RADIUS: f32 = 0.4;
/// Smaller ones close a cell if their widths add up to this share of its side.
const CLOSING_WIDTH: f32 = 0.75;

/// Whether the number of such units has changed.
pub(super) fn recount(world: &World) -> bool {
    let count = world.query::<&Kind>().without::<Locomotion>().count() as u32;
    std::mem::replace(&mut world.resource_mut::<Crowding>().unmoving, count) != count
}

/// Renews the list of the cells that units of speed 0 close. Returns those that have changed.
pub(super) fn renew(world: &World) -> Vec<Cell> {
    let (roster, ground) = (world.resource::<Roster>(), world.resource::<Ground>());
    let (mut closed, mut widths) = (Vec::new(), BTreeMap::<[u32; 2], f32>::new());
    for (&Position(centre), &kind) in
        &mut world.query::<(&Position, &Kind)>().without::<Locomotion>()
    {
        let gait = &roster[kind].gait;
        let reach = gait.radius + WALKER_RADIUS;
        let Some(block) = ground.block_of(Area::at(centre).grow(reach)).filter(|_| !gait.flies)
        else {
            continue;
        };
        let covered =
            cells(block).filter(|&cell| ground.area_of(cell).centre().distance(centre) < reach);
        closed.extend(covered.map(|cell| [cell.y, cell.x]));
        let Cell { x, y } = ground.cell_at(centre);
        *widths.entry([y, x]).or_default() += 2.0 * gait.radius;
    }
    closed.extend(widths.iter().filter(|it| *it.1 >= CLOSING_WIDTH * ground.cell).map(|it| *it.0));
    closed.sort_unstable();
    closed.dedup();
    let fixtures = &mut world.resource_mut::<Crowding>().fixtures;
    let changed = differences(fixtures, &closed);
    *fixtures = closed;
    let cells = changed.into_iter().map(|[y, x]| Cell::new(x, y));
    cells.filter(|&cell| ground.costs.contains(cell)).collect()
}
