//! Ends the appearing of new units, and wakes sleepers that an enemy has come near.

use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_sim::Time;

use crate::map::Battlefield;
use crate::rules::UnitType;
use crate::state::{Activity, Elevation, Kind, Position, Team, Timer, Turns};

pub(crate) fn run(world: &World, _: &mut Commands) {
    let field = Battlefield::of(world);
    let (roster, tick) = (&*field.roster, world.resource::<Time>().tick());
    if !roster.any(|unit| unit.sleep.is_some() || unit.appear != Default::default()) {
        return;
    }
    let turns = Turns::new(roster.rules.seed, tick, Turns::PERIOD);
    let is_disturbed = |at: Vec2, spec: &UnitType, team: Team| {
        let gap = spec.sleep.map_or(0.0, |sleep| sleep.wake) + spec.radius;
        let is_heard = |_, place: Vec2| field.ground.walls.is_clear(at, place);
        field.grid.space.nearest_rival(at, gap, roster.side(team), u32::MAX, is_heard).is_some()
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
                        if turns.include(entity)
                            && is_disturbed(position.0, &roster[kind].spec, team) =>
                    {
                        *activity = Activity::IDLE;
                    }
                    _ => {}
                }
            }
        });
}
