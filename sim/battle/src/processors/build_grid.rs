//! Builds the one spatial index that serves targeting, avoidance and contacts.

use throng_crowd::{Body, Gait, Space};
use throng_ecs::{Census, Commands, Entity, Fetch, Query, Resource, World};

use super::find_targets::Target;
use super::move_units::{Facing, Heading, Stride};
use crate::rules::{KindRules, Rules};
use crate::terrain::Terrain;
use crate::unit::{Army, Kind, Position, Team};

/// Where the units stood when the tick began. A unit's index is its position in the walk.
#[derive(Debug, Resource)]
#[channel(derived, name = "battle::UnitGrid")]
pub(crate) struct UnitGrid {
    pub space: Space,
    /// By index.
    pub bodies: Vec<Body>,
    pub entities: Vec<Entity>,
    census: Census,
}

impl UnitGrid {
    pub fn new(rules: &Rules, terrain: &Terrain) -> Self {
        let gait = |kind: &KindRules| {
            let mut gait = Gait::new(kind.radius, kind.stride);
            gait.inverse_mass = kind.inverse_mass;
            gait
        };
        let gaits: Vec<Gait> = rules.kinds.iter().map(gait).collect();
        let (bodies, entities, census) = Default::default();
        Self { space: Space::new(terrain.walls.extent(), &gaits), bodies, entities, census }
    }

    /// The units that are in the grid, in the order of their indices.
    pub fn walk<'w, Q: Fetch>(&'w self, world: &'w World) -> Query<'w, Q> {
        world.query().as_of(&self.census)
    }
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let UnitGrid { space, bodies, entities, census } = &mut *world.resource_mut();
    // The census asks for all that any walk of the grid does, so that they all meet the same rows.
    let mut query = (world.query::<(Entity, &Position, &Kind, &Team)>())
        .with::<Army>()
        .with::<Heading>()
        .with::<Stride>()
        .with::<Facing>()
        .with::<Target>();
    *census = query.census();
    query.par_fill(bodies, |chunk, output| {
        for ((_, position, kind, team), output) in chunk.into_iter().zip(output) {
            *output = Body { position: position.0, gait: kind.0, side: team.0 };
        }
    });
    query.par_fill(entities, |chunk, output| {
        chunk.into_iter().zip(output).for_each(|((entity, ..), output)| *output = entity);
    });
    space.build(bodies);
}
