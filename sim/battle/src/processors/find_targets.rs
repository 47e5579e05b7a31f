//! Gives each armed unit the nearest enemy that it can see.

use throng_ecs::{Commands, Entity, Fragment, World};
use throng_math::{Vec2, max};
use throng_sim::Time;

use super::build_grid::UnitGrid;
use super::move_units::Heading;
use crate::rules::{Goal, Rules};
use crate::terrain::Terrain;
use crate::unit::{Army, Position};

/// Each unit looks once in this many ticks.
pub(crate) const PERIOD: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Target")]
#[repr(C)]
pub(crate) struct Target {
    pub entity: Entity,
    /// The greatest distance between the two centres at which a hit lands.
    pub reach: f32,
}

impl Target {
    pub const NONE: Self = Self { entity: Entity::NONE, reach: 0.0 };

    #[inline]
    pub fn is_none(self) -> bool {
        self.entity == Entity::NONE
    }
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let (units, largest_radius) =
        (world.resource::<UnitGrid>(), rules.greatest(|kind| kind.radius));
    let scene = Scene { rules: &rules, terrain: &terrain, units: &units, largest_radius };
    let turn = (world.resource::<Time>().tick() % u64::from(PERIOD)) as u32;
    world.query::<(Entity, &Position, &Army, &Heading, &mut Target)>().par_for_each(|chunk| {
        for (entity, position, &army, heading, target) in chunk {
            // One that stands with a target is fighting it, and sees that through.
            if entity.index() % PERIOD == turn && (target.is_none() || *heading != Heading::STAND) {
                *target = scene.target_for(position.0, army).unwrap_or(Target::NONE);
            }
        }
    });
}

struct Scene<'a> {
    rules: &'a Rules,
    terrain: &'a Terrain,
    units: &'a UnitGrid,
    largest_radius: f32,
}

impl Scene<'_> {
    fn target_for(&self, position: Vec2, army: Army) -> Option<Target> {
        let Self { rules, terrain, units, largest_radius } = *self;
        let (army, kind) = (&rules[army], &rules[rules[army].kind]);
        let range = kind.attack?.range;
        let sight = match army.goal {
            Goal::Hold => range,
            Goal::Point(_) => kind.sight,
            // Its route ends in the enemy's cell, so it must see across one.
            Goal::Enemy => max(kind.sight, 1.5 * terrain.cell),
        };
        let radii = |other: usize| kind.radius + rules[units.units[other].kind].radius;
        let is_seen = |other: usize, place: Vec2| {
            let limit = sight + radii(other);
            position.distance_squared(place) <= limit * limit
                && terrain.walls.is_clear(position, place)
        };
        let search = sight + kind.radius + largest_radius;
        let found =
            units.rivals.nearest(&units.grid, position, search, army.team.0.into(), is_seen)?;
        Some(Target { entity: units.units[found].entity, reach: range + radii(found) })
    }
}
