//! Where units go, and how they get there.
//!
//! `refresh_routes` keeps a flow field for each squad, and `march` turns it into a heading for each unit.
//! `knock_back`, `move_units` and `fall` then change positions. Once a second, `track_progress` and `pitch_camps`
//! decide when a march is over and where its units stand, and `gauge_crowds` adds their queues to the routes' costs.

mod camp;
mod carry;
pub(crate) mod contact_solver;
pub(crate) mod fall;
pub(crate) mod find_footing;
pub(crate) mod gauge_crowds;
mod heading_updates;
pub(crate) mod keep_posts;
pub(crate) mod knock_back;
mod manner;
pub(crate) mod march;
pub(crate) mod move_units;
mod path_following;
pub(crate) mod pitch_camps;
pub(crate) mod refresh_routes;
pub(crate) mod track_progress;

use throng_ecs::World;

use crate::state::{Knockbacks, Squads};

pub(crate) fn install(world: &mut World) {
    world.insert_resource(Knockbacks::default());
    world.insert_resource(Squads::default());
}
