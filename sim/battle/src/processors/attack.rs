//! Units with a target close in on it, and strike when it is in reach.

use throng_ecs::{Commands, Fragment, World};

use super::apply_damage::{Hit, Hits};
use super::find_targets::Target;
use super::move_units::Heading;
use crate::rules::{Goal, Rules};
use crate::terrain::Terrain;
use crate::unit::{Army, Position};

/// A hit lands this far beyond its reach. Contacts keep units apart, so without it an attack with
/// no range would land or not by rounding.
const GRACE: f32 = 0.002;

/// Ticks until the unit can strike again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Fragment)]
#[channel(sim, name = "battle::Cooldown")]
pub(crate) struct Cooldown(u32);

impl Cooldown {
    pub const READY: Self = Self(0);
}

pub(crate) fn run(world: &World, _: &mut Commands) {
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let positions = world.lookup::<&Position>();
    let mut query = world.query::<(&Position, &Army, &mut Target, &mut Cooldown, &mut Heading)>();
    query.par_emit(&mut world.resource_mut::<Hits>().0, |chunk, hits| {
        for (position, &army, target, cooldown, heading) in chunk {
            cooldown.0 = cooldown.0.saturating_sub(1);
            let Some(place) = positions.get(target.entity) else {
                *target = Target::NONE;
                continue;
            };
            let (army, offset) = (&rules[army], place.0 - position.0);
            let distance = offset.length();
            if distance > target.reach + GRACE {
                *heading = Heading(offset / distance);
                if army.goal == Goal::Hold {
                    *target = Target::NONE;
                }
                continue;
            }
            *heading = Heading::STAND;
            if let (Cooldown::READY, Some(attack)) = (*cooldown, rules[army.kind].attack) {
                if terrain.walls.is_clear(position.0, place.0) {
                    hits.push(Hit { target: target.entity, damage: attack.damage });
                    cooldown.0 = attack.cooldown;
                } else {
                    *target = Target::NONE;
                }
            }
        }
    });
}
