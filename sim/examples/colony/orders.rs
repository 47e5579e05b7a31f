//! What the player can order, and the processors that carry it out.

use throng_ecs::{Commands, Encode, Entity, World};
use throng_sim::{Order, Orders};

use crate::state::{Colonist, Job, Name, OwnedBy, Workplace, WorksAt};

/// Brings in a colonist, perhaps with a tool.
#[derive(Encode)]
pub struct Settle {
    pub name: String,
    pub tool: Option<String>,
}

impl Order for Settle {
    const NAME: &'static str = "settle";
}

/// Sends a colonist to a workplace.
#[derive(Encode)]
pub struct Assign {
    pub colonist: Entity,
    pub workplace: Entity,
}

impl Order for Assign {
    const NAME: &'static str = "assign";
}

pub fn settle(world: &World, commands: &mut Commands) {
    for (_, Settle { name, tool }) in world.resource::<Orders>().read() {
        let colonist = commands.spawn(Colonist::new(&name));
        if let Some(tool) = tool {
            let tool = commands.spawn((Name(tool),));
            commands.link(tool, colonist, OwnedBy { bonus: 1 });
        }
    }
}

pub fn assign(world: &World, commands: &mut Commands) {
    for (_, Assign { colonist, workplace }) in world.resource::<Orders>().read() {
        // An order can name any entity, such as a colonist who died while it was on its way.
        if let Ok(place) = world.get::<Workplace>(workplace)
            && let Ok(mut job) = world.query_one::<&mut Job>(colonist)
        {
            *job.get() = Job::Produce(place.0);
            commands.link(colonist, workplace, WorksAt { days: 0 });
        }
    }
}
