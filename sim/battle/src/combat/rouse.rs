//! Ends new units' `APPEARING`, and wakes sleeping units when an enemy comes near.

use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_sim::Time;

use crate::map::Battlefield;
use crate::rules::UnitType;
use crate::state::{Activity, Elevation, Kind, Position, Stagger, Team, Timer};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let battlefield = Battlefield::of(world);
    let (roster, tick) = (&*battlefield.roster, world.resource::<Time>().tick());
    if !roster.any(|unit| unit.sleep.is_some() || unit.appear != Default::default()) {
        return;
    }
    let stagger = Stagger::new(roster.rules.seed, tick, Stagger::PERIOD);
    let is_disturbed = |at: Vec2, spec: &UnitType, team: Team| {
        let gap = spec.sleep.map_or(0.0, |sleep| sleep.wake) + spec.radius;
        let is_in_view = |_, place: Vec2| battlefield.ground.walls.is_clear(at, place);
        battlefield
            .grid
            .space
            .nearest_rival(at, gap, roster.side(team), u32::MAX, is_in_view)
            .is_some()
    };
    world
        .query::<(Entity, &Position, &Elevation, &Kind, &Team, &mut Activity, &mut Timer)>()
        .par_for_each(|chunk| {
            for (entity, position, elevation, &kind, &team, activity, timer) in chunk {
                match *activity {
                    Activity::APPEARING if timer.0 > 0 => timer.0 -= 1,
                    Activity::APPEARING if !elevation.is_airborne() => {
                        *activity = Activity::first_of(&roster[kind].spec)
                    }
                    Activity::ASLEEP
                        if stagger.include(entity)
                            && is_disturbed(position.0, &roster[kind].spec, team) =>
                    {
                        *activity = Activity::IDLE;
                    }
                    _ => {}
                }
            }
        });
}
