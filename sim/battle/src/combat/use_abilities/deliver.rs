//! Queues what an ability does: its projectile, or its blow and its effects, and what it spawns.

use throng_ecs::{Entity, World};
use throng_sim::Time;

use super::{Aim, User};
use crate::map::Battlefield;
use crate::state::{
    Blow, Blows, Effects, Event, Events, Group, Launch, Source, SpawnSource, Spawns,
};

pub(super) fn deliver(
    user: &User<'_>,
    number: usize,
    aim: Aim,
    world: &World,
    battlefield: &Battlefield<'_>,
) {
    let &User { unit: by, profile, rules, body } = user;
    let ((id, ability), place) = (&rules.abilities[number], rules.weapons.len() + number);
    let (payload, source) =
        (&rules.payloads[place], Source { edge: 0.0, profile, payload: place as u16 });
    let (target, direction) = (aim.unit.unwrap_or(Entity::NONE), aim.point - body.eye());
    world.resource_mut::<Events>().0.push(Event::Used {
        unit: by,
        ability: *id,
        target: aim.unit,
        position: aim.point,
    });

    let mut spawns = world.resource_mut::<Spawns>();
    let origin = SpawnSource {
        by,
        weapon: source,
        key: by.entity,
        spared: Entity::NONE,
        at: aim.point,
        forward: direction,
        tasks: &[],
        group: Group(0),
    };
    spawns.queue_remains(
        &ability.spawn,
        &origin,
        &battlefield.roster,
        world.resource::<Time>().tick(),
    );
    if let Some(sort) = payload.projectile {
        return spawns
            .launches
            .push(Launch { target, ..Launch::new(sort, by, source, body.eye(), aim.point) });
    }
    if let Some(damage) = payload.damage {
        let at = if damage.beam > 0.0 { body.eye() } else { aim.point };
        let blow =
            Blow { by, source, projectile: None, victim: target, at, direction, charge: 0.0 };
        world.resource_mut::<Blows>().on_units.push(blow);
    }

    let mut effects = world.resource_mut::<Effects>();
    // Any other target has passed the ability's filter already.
    let own = if target == by.entity { payload.effects_on(rules) } else { &payload.effects };
    own.iter().filter(|_| aim.unit.is_some()).for_each(|&effect| effects.apply(target, effect));
    if ability.radius > 0.0 {
        battlefield.space().touching(aim.point.truncate(), ability.radius, |index| {
            let other = battlefield.grid.units[index].unit;
            if other.entity != target
                && battlefield.are_allies(by.team, other.team) == ability.target.is_friendly()
            {
                let own = payload.effects_on(battlefield.rules_of(index));
                own.iter().for_each(|&effect| effects.apply(other.entity, effect));
            }
        });
    }
}
