//! The values that a battle gives to the game that hosts it.

use throng_ecs::{Entity, Ref};
use throng_flow::{Cell, CostGrid, HeightMap};
use throng_math::{Vec2, Vec3};

use crate::map::Ground;
use crate::rules::GroundType;
use crate::state::{Elements, Identity};

/// One projectile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProjectileReport<'a> {
    /// Its entity.
    pub id: Entity,
    /// The name of its type in the scenario.
    pub kind: &'a str,
    /// The unit that it came from.
    pub by: Identity,
    /// Where it is.
    pub position: Vec3,
    /// Its velocity, in metres a second.
    pub velocity: Vec3,
}

/// One heap of loot on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LootReport<'a> {
    /// Its entity.
    pub id: Entity,
    /// The name of its type in the scenario.
    pub item: &'a str,
    /// How many there are in it.
    pub count: u32,
    /// Where it lies.
    pub position: Vec2,
}

/// How often, in ticks, the work is done that is not done in every tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Periods {
    /// Each unit searches for a target this often, unless its type says otherwise.
    pub targeting: u64,
    /// Each moving unit steers round the units in its way. A share of the units does each of these in a tick.
    pub avoidance: u64,
    /// The rows are put in spatial order.
    pub row_sort: u64,
    /// The flow fields toward the enemy get new goals.
    pub enemy_routes: u64,
}

/// The map as it is now, obstacles included. Drop it before the next tick.
#[derive(Debug)]
pub struct MapReport<'a>(pub(super) Ref<'a, Ground>);

impl MapReport<'_> {
    /// The cost of each cell. Too steep a slope is a wall.
    pub fn costs(&self) -> &CostGrid {
        &self.0.costs
    }

    /// The type of a cell's ground, if an obstacle has given it one.
    pub fn ground(&self, cell: Cell) -> Option<GroundType> {
        self.0.costs.contains(cell).then(|| self.0.type_of(cell)).flatten()
    }

    /// Whether a wall rises from a cell.
    pub fn is_built(&self, cell: Cell) -> bool {
        self.0.built.is_wall(cell)
    }

    /// The heights, unless it is flat.
    pub fn heights(&self) -> Option<&HeightMap> {
        self.0.heights.as_ref()
    }

    /// A number that changes whenever the map of this `Battle` does.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }
}

/// One slow, or one dose of damage over time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AfflictionReport {
    /// The victim.
    pub unit: Identity,
    /// Whether it is a slow.
    pub slows: bool,
    /// Its types of damage.
    pub elements: Elements,
}
