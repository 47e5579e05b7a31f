//! Ends new units' `APPEARING`, and wakes sleeping units when an enemy comes near.

use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_sim::Time;

use crate::map::Battlefield;
use crate::rules::UnitType;
use crate::state::{Born, Conditions, Dormancy, Elevation, Kind, Position, Profile, Stagger, Team};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let battlefield = Battlefield::awake(world);
    let (roster, tick) = (&*battlefield.roster, world.resource::<Time>().tick());
    if !roster.any(|unit| unit.sleep.is_some() || unit.appear != Default::default()) {
        return;
    }
    let stagger = Stagger::new(roster.rules.seed, tick, Stagger::PERIOD);
    let is_disturbed = |at: Vec2, spec: &UnitType, team: Team| {
        let gap = spec.sleep.map_or(0.0, |sleep| sleep.wake) + spec.radius;
        let is_in_view = |_, place: Vec2| battlefield.ground.walls.is_clear(at, place);
        battlefield
            .space()
            .nearest_rival(at, gap, roster.side(team), u32::MAX, is_in_view)
            .is_some()
    };
    let mut units = world
        .query::<((Entity, &Kind, &Team, &Profile), &Position, &Elevation, &Born, &mut Conditions)>(
        )
        .awake();
    units.par_for_each(|chunk| {
        for ((entity, &kind, &team, &profile), position, elevation, born, conditions) in chunk {
            let spec = || &roster.of(kind, team, profile).spec;
            if conditions.has(Conditions::APPEARING) {
                if tick.saturating_sub(born.0) >= roster.ticks(spec().appear.seconds)
                    && !elevation.is_airborne()
                {
                    conditions.set(Conditions::APPEARING, false);
                    conditions.set(Conditions::ASLEEP, spec().sleep.is_some());
                }
            } else if conditions.has(Conditions::ASLEEP)
                && stagger.include(entity)
                && is_disturbed(position.0, spec(), team)
            {
                conditions.set(Conditions::ASLEEP, false);
            }
        }
    });
}
