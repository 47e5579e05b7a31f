//! Counts the dead, drops their loot, and despawns them.

use throng_ecs::{Commands, Entity, World};
use throng_sim::Time;

use crate::state::{
    Casualties, Casualty, Cause, Event, Events, Facing, Group, Health, Roster, Source, SpawnSource,
    Spawns, SquadMember, Squads, Statistics, UnitLookup, add,
};

pub(crate) fn run(world: &World, commands: &mut Commands) {
    let mut casualties = std::mem::take(&mut world.resource_mut::<Casualties>().0);
    casualties.sort_by_key(|casualty| casualty.entity);
    casualties.dedup_by_key(|casualty| casualty.entity);

    let (roster, squads) = (world.resource::<Roster>(), world.resource::<Squads>());
    let (mut statistics, mut events) =
        (world.resource_mut::<Statistics>(), world.resource_mut::<Events>());
    let (mut spawns, tick) = (world.resource_mut::<Spawns>(), world.resource::<Time>().tick());
    let (unit_lookup, mut units) = (
        UnitLookup::new(world, &roster),
        world.lookup::<(&mut Health, &SquadMember, &Group, &Facing)>(),
    );
    for Casualty { entity, cause } in casualties {
        let Some(((unit, body), (health, &member, &group, facing))) =
            unit_lookup.find(entity).zip(units.get_mut(entity))
        else {
            continue;
        };
        health.0 = 0.0;
        add(&mut statistics.of(unit.team, unit.kind).deaths, 1);
        if let Cause::Damage(Some(by)) = cause {
            add(
                &mut statistics.of(by.team, by.kind).kills,
                (roster.side(by.team) != roster.side(unit.team)).into(),
            );
        }
        events.0.push(Event::Died { unit, position: body.foot, cause });
        let (at, forward) = (body.middle(), facing.0.extend(0.0));
        let source = SpawnSource {
            by: unit,
            weapon: Source::default(),
            key: entity,
            spared: Entity::NONE,
            at,
            forward,
            tasks: squads.tasks(member),
            group,
        };
        spawns.queue_remains(&roster[unit.kind].spec.loot, &source, &roster, tick);
        commands.despawn(entity);
    }
}
