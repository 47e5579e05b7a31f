//! The functions that add and remove obstacles.

use throng_ecs::{Commands, World};
use throng_script::{Call, Library, Value};

use super::{Answer, QUEUED_STEPS};
use crate::map::{Ground, Obstacles};
use crate::rules::{Area, Obstacle};
use crate::scripting::{Handles, ScriptObstacle, tables};
use crate::state::Roster;

/// The most obstacles that the scripts have at one time. A scenario can list as many.
const MAX_OBSTACLES: usize = 1024;
/// An obstacle costs a script one step for this many cells, as all of them are painted again.
const CELLS_IN_STEP: u64 = 64;

pub(super) fn add(library: &mut Library) {
    library.function("add_obstacle", 1, add_obstacle);
    library.function("remove_obstacle", 1, remove_obstacle);
}

fn add_obstacle(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    let entries = tables::entries(call, 0, &["from", "until"])?;
    let obstacle: Obstacle =
        tables::read("add_obstacle", &entries, &world.resource::<Roster>().rules, call)?;
    call.spend(QUEUED_STEPS + cells_under(obstacle.area, &world.resource()) / CELLS_IN_STEP)?;
    let mut handles = world.resource_mut::<Handles>();
    if handles.obstacles.len() >= MAX_OBSTACLES {
        return Err(format!("the scripts may have at most {MAX_OBSTACLES} obstacles at one time"));
    }
    handles.last_obstacle = handles.last_obstacle.wrapping_add(1);
    let (number, id) = (handles.last_obstacle, world.resource_mut::<Obstacles>().put(&obstacle));
    handles.obstacles.push(ScriptObstacle { number, id });
    Ok(number.into())
}

/// `()` names no obstacle, so a script can pass an entry of `state` that it has not yet set.
fn remove_obstacle(world: &World, _: &mut Commands, call: &Call<'_>) -> Answer {
    if *call.value(0) == Value::Nothing {
        return Ok(false.into());
    }
    let (number, mut handles) = (call.whole::<i64>(0)?, world.resource_mut::<Handles>());
    let found = handles.obstacles.iter().position(|obstacle| obstacle.number == number);
    if let Some(at) = found {
        world.resource_mut::<Obstacles>().remove(handles.obstacles.remove(at).id);
    }
    Ok(found.is_some().into())
}

fn cells_under(area: Area, ground: &Ground) -> u64 {
    let Some([low, high]) = ground.block_of(area) else { return 0 };
    u64::from(high.x - low.x + 1) * u64::from(high.y - low.y + 1)
}
