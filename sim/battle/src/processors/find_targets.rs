//! Gives each armed unit the nearest enemy that it can see.

use throng_ecs::{Commands, Entity, Fragment, World};
use throng_math::{Purpose, Random, Vec2, max, min};
use throng_sim::Time;

use super::build_grid::UnitGrid;
use super::move_units::Heading;
use crate::rules::{Goal, Rules};
use crate::terrain::Terrain;
use crate::unit::{Army, Kind, Position};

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

/// Says whether a unit looks round in this tick.
pub(crate) fn whose_turn(world: &World) -> impl Fn(Entity) -> bool + Sync + use<> {
    let turn = (world.resource::<Time>().tick() % u64::from(PERIOD)) as u32;
    // Ids follow the order of deployment, so plain turns by index would favour one flank.
    let shuffle = Random::new(world.resource::<Rules>().seed, 0, 0, TURNS).bits() as u32 | 1;
    move |entity| {
        let bits = entity.index().wrapping_mul(shuffle);
        (bits ^ bits >> 15).wrapping_mul(shuffle) / (u32::MAX / PERIOD + 1) == turn
    }
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let (units, has_turn) = (world.resource::<UnitGrid>(), whose_turn(world));
    let scene = Scene { rules: &rules, terrain: &terrain, units: &units };
    world.query::<(Entity, &Position, &Army, &Heading, &mut Target)>().par_for_each(|chunk| {
        for (entity, position, &army, heading, target) in chunk {
            // One that stands with a target is fighting it, and sees that through.
            if has_turn(entity) && (target.is_none() || *heading != Heading::STAND) {
                *target = scene.target_for(position.0, army).unwrap_or(Target::NONE);
            }
        }
    });
}

struct Scene<'a> {
    rules: &'a Rules,
    terrain: &'a Terrain,
    units: &'a UnitGrid,
}

impl Scene<'_> {
    fn target_for(&self, position: Vec2, army: Army) -> Option<Target> {
        let Self { rules, terrain, units } = *self;
        let (army, kind) = (&rules[army], &rules[rules[army].kind]);
        let range = kind.attack?.range;
        let sight = match army.goal {
            Goal::Hold => range,
            Goal::Point(_) => kind.sight,
            // Its route ends in the enemy's cell, so it must see across one.
            Goal::Enemy => max(kind.sight, 1.5 * terrain.cell),
        };
        let within = |sight: f32, patience: u32| {
            let is_seen = |_, place: Vec2| terrain.walls.is_clear(position, place);
            units.space.nearest_rival(position, kind.radius + sight, army.team.0, patience, is_seen)
        };
        let near = min(sight, FAR.0);
        let found =
            within(near, u32::MAX).or_else(|| (sight > near).then(|| within(sight, FAR.1))?)?;
        let radii = kind.radius + rules[Kind(units.bodies[found].gait)].radius;
        Some(Target { entity: units.entities[found], reach: range + radii })
    }
}
