//! What a renderer or a debugging overlay reads, besides the fragments. None of it changes the state.

use throng_ecs::{Entity, Ref};
use throng_flow::{Cell, CostGrid, HeightMap};
use throng_math::Vec2;

use crate::ground::Ground;
use crate::processors::afflict::{Afflictions, Effect};
use crate::processors::build_grid::UnitGrid;
use crate::processors::place_obstacles;
use crate::roster::Roster;
use crate::routes::Routes;
use crate::rules::{Rules, RulesInForce};
use crate::squads::{Member, Squads, Task};
use crate::{Battle, Elements, Identity};

/// The map as it is now, obstacles included. Drop it before the next tick.
#[derive(Debug)]
pub struct MapReport<'a>(Ref<'a, Ground>);

impl MapReport<'_> {
    /// The cost of each cell. Too steep a slope is a wall.
    pub fn costs(&self) -> &CostGrid {
        &self.0.costs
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
    /// What its damage is made of.
    pub elements: Elements,
}

/// For drawing.
impl Battle {
    /// The rules in force. They have no looks, and their map is only a size.
    pub fn rules(&self) -> Ref<'_, Rules> {
        Ref::map(self.runner().world().resource::<RulesInForce>(), |rules| &rules.0)
    }

    /// The map.
    pub fn map(&self) -> MapReport<'_> {
        place_obstacles::catch_up(self.runner().world());
        MapReport(self.runner().world().resource())
    }

    /// Calls `visit` for each affliction that was felt in the last tick.
    pub fn for_each_affliction(&self, mut visit: impl FnMut(AfflictionReport)) {
        for it in &self.runner().world().resource::<Afflictions>().0 {
            let (slows, elements) = match it.effect {
                Effect::Slow(_) => (true, Elements::default()),
                Effect::Harm(_, _, elements) => (false, elements),
            };
            visit(AfflictionReport { unit: it.victim, slows, elements });
        }
    }

    /// The side of a cell in the grid of the smallest units, once a tick has run.
    pub fn grid_cell(&self) -> Option<f32> {
        self.runner().world().resource::<UnitGrid>().space.least_cell()
    }

    /// The way that a unit's flow field points at a place, if it follows one and that tile is ready.
    /// Where the way is a straight line, no tile is needed.
    pub fn flow_at(&self, unit: Entity, place: Vec2) -> Option<Vec2> {
        let world = self.runner().world();
        let (squads, ground) = (world.resource::<Squads>(), world.resource::<Ground>());
        let squad = squads.get(*world.get::<Member>(unit).ok()?)?;
        let goal = match squad.tasks.first()? {
            Task::March(march) => Some(march.to),
            _ => squad.lure,
        };
        match goal
            .filter(|_| ground.is_plain() || world.resource::<Roster>()[squad.kind].gait.flies)
        {
            Some(goal) => (goal - place).try_normalize(),
            None => world.resource::<Routes>().peek(squad.field()?, place),
        }
    }
}
