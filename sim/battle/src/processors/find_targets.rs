//! Gives each armed unit the nearest enemy that it can see.

use throng_ecs::{Commands, Entity, Fragment, World};
use throng_math::{Purpose, Random, Vec2, max, min};
use throng_sim::Time;

use super::build_grid::UnitGrid;
use super::move_units::Heading;
use crate::rules::{Goal, Rules};
use crate::terrain::Terrain;
use crate::unit::{Army, Position};

/// Each unit looks once in this many ticks.
pub(crate) const PERIOD: u32 = 4;
const TURNS: Purpose = Purpose::new("battle::turns");
/// Beyond this many metres, a search ends after so many hidden enemies. Otherwise each archer
/// facing a wall would trace a line to every unit of the army behind it.
const FAR: (f32, u32) = (16.0, 32);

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
    // Ids follow the order of deployment, so plain turns by index would favour one flank.
    let shuffle = Random::new(rules.seed, 0, 0, TURNS).bits() as u32 | 1;
    let turn_of = |entity: Entity| {
        let bits = entity.index().wrapping_mul(shuffle);
        (bits ^ bits >> 15).wrapping_mul(shuffle) / (u32::MAX / PERIOD + 1)
    };
    world.query::<(Entity, &Position, &Army, &Heading, &mut Target)>().par_for_each(|chunk| {
        for (entity, position, &army, heading, target) in chunk {
            // One that stands with a target is fighting it, and sees that through.
            if turn_of(entity) == turn && (target.is_none() || *heading != Heading::STAND) {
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
        let within = |radius: f32, patience: u32| {
            units.rivals.nearest(
                &units.grid,
                position,
                radius,
                army.team.0.into(),
                patience,
                is_seen,
            )
        };
        let near = min(search, FAR.0 + kind.radius + largest_radius);
        let found =
            within(near, u32::MAX).or_else(|| (search > near).then(|| within(search, FAR.1))?)?;
        Some(Target { entity: units.units[found].entity, reach: range + radii(found) })
    }
}
