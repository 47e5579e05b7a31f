//! All that the colony consists of. A type in the `sim` channel is hashed and saved, with no other code.

use std::collections::BTreeMap;

use throng_ecs::{Bundle, ChangeTracker, Encode, Entity, Event, Fragment, Relation, Resource};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode)]
pub enum Item {
    Bread,
    Stone,
    Wood,
}

#[derive(Fragment)]
#[channel(sim)]
pub struct Name(pub String);

#[derive(Fragment)]
#[channel(sim)]
pub struct Inventory(pub BTreeMap<Item, u32>);

impl Inventory {
    pub fn count(&self, item: Item) -> u32 {
        self.0.get(&item).copied().unwrap_or(0)
    }

    pub fn add(&mut self, item: Item, count: u32) {
        *self.0.entry(item).or_default() += count;
    }

    /// Takes one, and says whether there was one.
    pub fn take(&mut self, item: Item) -> bool {
        self.0.get_mut(&item).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub enum Job {
    Idle,
    Produce(Item),
}

/// The days since the last meal.
#[derive(Clone, Copy, Fragment)]
#[channel(sim)]
pub struct Hunger(pub u32);

#[derive(Bundle)]
pub struct Colonist {
    name: Name,
    inventory: Inventory,
    job: Job,
    hunger: Hunger,
}

impl Colonist {
    pub fn new(name: &str) -> Self {
        Self {
            name: Name(name.into()),
            inventory: Inventory([(Item::Bread, 2)].into()),
            job: Job::Idle,
            hunger: Hunger(0),
        }
    }
}

/// A place to work, and what is made there.
#[derive(Fragment)]
#[channel(sim)]
pub struct Workplace(pub Item);

/// From a colonist to at most one workplace.
#[derive(Encode, Relation)]
#[channel(sim)]
pub struct WorksAt {
    pub days: u32,
}

/// From a colonist to each one that they have worked with.
#[derive(Encode, Relation)]
#[channel(sim)]
#[relation(many)]
pub struct Likes {
    pub days_together: u32,
}

/// From a tool to its owner, with whom it is buried.
#[derive(Encode, Relation)]
#[channel(sim)]
#[relation(despawn_sources)]
pub struct OwnedBy {
    /// What the tool adds to each day's work of its owner.
    pub bonus: u32,
}

/// A day's work, on its way to the worker's inventory.
#[derive(Encode, Event)]
#[channel(sim)]
pub struct Produced {
    pub worker: Entity,
    pub item: Item,
    pub count: u32,
}

/// What the player is told. It has names and not ids, as a colonist may be dead by then.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Encode, Event)]
#[channel(sim)]
pub enum News {
    Arrived(String),
    NewJob(String, Item),
    Befriended(String, String),
    Fed { giver: String, taker: String },
    Starved(String),
}

/// The jobs as they were last reported. It is saved too, so a loaded game does not report them all again.
#[derive(Default, Encode, Resource)]
#[channel(sim)]
pub struct ReportedJobs(pub ChangeTracker<Job>);
