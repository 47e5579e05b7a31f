//! What is where: the ground and its obstacles, flow fields, fog, and the spatial index of the units.

mod ballistics;
mod battlefield;
pub(crate) mod build_grid;
pub(crate) mod crowding;
mod fog;
mod grid;
mod ground;
pub(crate) mod lift_fog;
mod obstacles;
pub(crate) mod place_obstacles;
mod routes;
pub(crate) mod sort_rows;
mod vision;

use throng_crowd::Simd;
use throng_ecs::World;

pub(crate) use self::ballistics::*;
pub use self::battlefield::*;
pub(crate) use self::crowding::{Crowding, Toll};
pub(crate) use self::fog::*;
pub(crate) use self::grid::*;
pub(crate) use self::ground::*;
pub use self::obstacles::*;
pub(crate) use self::routes::*;
use crate::state::Roster;

pub(crate) fn install(world: &mut World, simd: Simd) {
    let roster = world.resource::<Roster>();
    let obstacles = Obstacles::at_start(&roster.rules);
    let ground = Ground::new(&world.resource(), &roster.rules, &obstacles.placed);
    let fog = FogOfWar::new(&roster, &ground);
    let grid = UnitGrid::new(&roster, &ground, simd);
    let routes = Routes::new(&roster, &ground);
    drop(roster);
    world.insert_resource(obstacles);
    world.insert_resource(ground);
    world.insert_resource(fog);
    world.insert_resource(grid);
    world.insert_resource(routes);
    world.insert_resource(OpenRoutes::default());
    world.insert_resource(Crowding::default());
}
