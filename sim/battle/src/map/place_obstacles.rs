//! Puts obstacles on the ground and takes them off, and tells the routes.

use throng_ecs::{Commands, World};
use throng_flow::Cell;
use throng_sim::Time;

use crate::map::{Ground, Obstacles, OpenRoutes, PlacedObstacle, Routes};
use crate::state::{Roster, Squads, StalemateClock, Terrain};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let tick = world.resource::<Time>().tick();
    world.resource_mut::<Ground>().has_changed = false;
    world.resource_mut::<Obstacles>().follow(&world.resource::<Roster>().rules, tick);
    place(world);
}

/// Replaces the placed obstacles by the wanted ones.
pub(crate) fn place(world: &World) {
    {
        let obstacles = &mut *world.resource_mut::<Obstacles>();
        if obstacles.wanted != obstacles.placed {
            let (mut fields, routes) =
                (world.resource_mut::<OpenRoutes>(), world.resource::<Routes>());
            let blocks = changes(&obstacles.placed, &obstacles.wanted, &world.resource());
            blocks.into_iter().for_each(|block| routes.outdate(&mut fields, block));
            obstacles.placed.clone_from(&obstacles.wanted);
            world.resource_mut::<Ground>().has_changed = true;
            reconsider_goals(world);
        }
    }
    update_ground(world);
}

/// Has every squad find out again how near it can get to its goal, as a way may have opened or closed.
pub(crate) fn reconsider_goals(world: &World) {
    world.resource_mut::<StalemateClock>().records.clear();
    for squad in world.resource_mut::<Squads>().all_mut() {
        squad.is_cut_off = false;
        // A camp with no room is made again.
        squad.camp.iter_mut().for_each(|camp| camp.room = 0.0);
    }
}

/// Brings the ground and the routes' costs, which are not saved, up to date with the placed obstacles.
pub(crate) fn update_ground(world: &World) {
    let obstacles = world.resource::<Obstacles>();
    if world.resource::<Ground>().obstacles == obstacles.placed {
        return;
    }
    let mut ground = world.resource_mut::<Ground>();
    let (terrain, mut routes) = (world.resource::<Terrain>(), world.resource_mut::<Routes>());
    let blocks = changes(&ground.obstacles, &obstacles.placed, &ground);
    ground.obstacles.clone_from(&obstacles.placed);
    for block in blocks {
        ground.repaint(&terrain, block);
        routes.copy_costs(&ground, block);
    }
}

/// The cells under each obstacle that is not in both lists, in the same order among the rest.
fn changes(before: &[PlacedObstacle], after: &[PlacedObstacle], ground: &Ground) -> Vec<[Cell; 2]> {
    let (mut rest, mut changed) = (after, Vec::new());
    for old in before {
        match rest.iter().position(|new| new == old) {
            Some(at) => {
                changed.extend(&rest[..at]);
                rest = &rest[at + 1..];
            }
            None => changed.push(old),
        }
    }
    changed.into_iter().chain(rest).filter_map(|obstacle| ground.block_of(obstacle.area)).collect()
}
