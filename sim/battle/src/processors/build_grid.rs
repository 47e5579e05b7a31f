//! Builds the one grid that serves both targeting and contacts.

use throng_crowd::{Grid, Rivals};
use throng_ecs::{Census, Commands, Entity, Fetch, Query, Resource, World};
use throng_math::Vec2;

use super::move_units::{Heading, Pace};
use crate::rules::Rules;
use crate::terrain::Terrain;
use crate::unit::{Kind, Position, Team};

/// Where the units stood when the tick began. A unit's index is its position in the walk.
#[derive(Debug, Resource)]
#[channel(derived, name = "battle::UnitGrid")]
pub(crate) struct UnitGrid {
    pub grid: Grid,
    pub rivals: Rivals,
    /// By index.
    pub units: Vec<Listing>,
    positions: Vec<Vec2>,
    census: Census,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Listing {
    pub entity: Entity,
    pub kind: Kind,
    pub team: Team,
}

impl UnitGrid {
    pub fn new(rules: &Rules, terrain: &Terrain) -> Self {
        // Contacts are solved after a step, so a cell has a step to spare.
        let cell = rules.greatest(|kind| 2.0 * kind.radius + kind.stride);
        let (rivals, units, positions, census) = Default::default();
        Self { grid: Grid::new(terrain.walls.extent(), cell), rivals, units, positions, census }
    }

    /// The units that are in the grid, in the order of their indices.
    pub fn walk<'w, Q: Fetch>(&'w self, world: &'w World) -> Query<'w, Q> {
        world.query().as_of(&self.census)
    }
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let UnitGrid { grid, rivals, units, positions, census } = &mut *world.resource_mut();
    // The census asks for all that any walk of the grid does, so that they all meet the same rows.
    let mut query =
        world.query::<(Entity, &Position, &Kind, &Team)>().with::<Heading>().with::<Pace>();
    *census = query.census();
    query.par_fill(positions, |chunk, output| {
        chunk.into_iter().zip(output).for_each(|((_, position, ..), output)| *output = position.0);
    });
    query.par_fill(units, |chunk, output| {
        for ((entity, _, &kind, &team), output) in chunk.into_iter().zip(output) {
            *output = Listing { entity, kind, team };
        }
    });
    grid.build(positions);
    rivals.build(grid, |index| units[index].team.0.into());
}
