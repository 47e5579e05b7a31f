//! Gives loot on the ground to the nearest unit, and removes what has lain too long.

use throng_ecs::{Commands, Entity, World};
use throng_sim::Time;

use crate::map::Battlefield;
use crate::rules::ItemType;
use crate::state::{Event, Events, Health, Identity, Loot, Stagger, Statistics};

pub(crate) fn run(world: &World, commands: &mut Commands) {
    if world.query::<&Loot>().is_empty() {
        return;
    }
    let (battlefield, tick) = (Battlefield::of(world), world.resource::<Time>().tick());
    let (roster, healths) = (&*battlefield.roster, world.lookup::<&Health>());
    let stagger = Stagger::new(roster.rules.seed, tick, Stagger::PERIOD);
    let collector = |loot: &Loot, spec: &ItemType| {
        let mut best: Option<(Identity, f32)> = None;
        battlefield.space().touching(loot.position, spec.reach, |index| {
            let (unit, body) = battlefield.unit(index);
            let gap = body.position().distance(loot.position) - body.radius;
            let may = !roster[unit.kind].gait.flies
                && (spec.allies_collect || !battlefield.are_allies(unit.team, loot.team))
                && healths.get(unit.entity).is_some_and(|health| health.0 > 0.0);
            if may && best.is_none_or(|(_, least)| gap < least) {
                best = Some((unit, gap));
            }
        });
        best.map(|(unit, _)| unit)
    };
    let mut gone: Vec<(Entity, Loot, Option<Identity>)> = Vec::new();
    world.query::<(Entity, &Loot)>().par_emit(&mut gone, |chunk, gone| {
        for (entity, loot) in chunk {
            let spec = roster.items.get(usize::from(loot.item)).map(|(_, spec)| spec);
            match spec
                .filter(|spec| tick.saturating_sub(loot.dropped) < roster.ticks(spec.lifespan))
            {
                None => gone.push((entity, *loot, None)),
                Some(spec) if stagger.include(entity) => {
                    gone.extend(collector(loot, spec).map(|unit| (entity, *loot, Some(unit))));
                }
                Some(_) => {}
            }
        }
    });

    let (mut statistics, mut events) =
        (world.resource_mut::<Statistics>(), world.resource_mut::<Events>());
    for (entity, Loot { item, count, position, .. }, collector) in gone {
        if let Some(unit) = collector {
            statistics.collect(unit.team, item, count);
            events.0.push(Event::Collected { unit, item_index: item, count, position });
        }
        commands.despawn(entity);
    }
}
