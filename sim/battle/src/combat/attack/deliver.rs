//! Queues the blows, projectiles and events of a tick's attacks, in the order of the units.
//!
//! Shots that are released in one tick cannot know of each other. So a shot at a unit that those before it will kill
//! is taken back here: it costs no ammunition and no cooldown.

use throng_ecs::World;
use throng_math::Vec2;
use throng_tasks::Scratch;

use super::release::{Delivery, Release};
use crate::combat::find_targets::SearchClock;
use crate::combat::tally_shots::Incoming;
use crate::state::{
    AttackCycle, Blows, Casualties, Cause, Event, Events, Grade, Health, Locomotion, Magazines,
    NextSearch, NextTurn, Phase, Profile, Regiments, Roster, Spawns, SquadMember, Squads,
    Statistics, Target, Turrets, add,
};

pub(super) fn deliver<'a>(
    releases: impl Iterator<Item = &'a Release> + Clone,
    world: &World,
    roster: &Roster,
    clock: SearchClock,
) {
    let (mut blows, mut spawns) = (world.resource_mut::<Blows>(), world.resource_mut::<Spawns>());
    let (mut events, mut statistics) =
        (world.resource_mut::<Events>(), world.resource_mut::<Statistics>());
    let (mut incoming, healths) = (world.resource_mut::<Incoming>(), world.lookup::<&Health>());
    let mut locomotions = world.lookup::<&mut Locomotion>();
    // The first attacks of a battle all come in one tick, and a queue that doubled for them would stay that large.
    let count = releases.clone().count();
    blows.on_units.reserve_exact(count);
    events.0.reserve_exact(2 * count);
    let scratch = Scratch::new();
    let mut withheld = scratch.vec();
    for release @ &Release { by, foot, target, weapon, claim, .. } in releases {
        if claim > 0.0 {
            if incoming.dooms(target, &healths) {
                withheld.push(release);
                continue;
            }
            incoming.add(target, claim);
        }
        match release.delivery {
            Delivery::OnUnit(blow) => blows.on_units.push(blow),
            Delivery::OnStructure(blow) => blows.on_structures.push(blow),
            Delivery::Projectile(launch) => spawns.launches.push(launch),
        }
        events.0.push(Event::Attacked { unit: by, target, weapon, position: foot });
        add(&mut statistics.of(by.team, by.kind).attacks, 1);
        if let Delivery::OnUnit(blow) | Delivery::OnStructure(blow) = release.delivery
            && blow.charge > 0.0
            && let Some(charger) = locomotions.get_mut(by.entity)
        {
            charger.velocity = Vec2::ZERO;
            let struck =
                world.get::<SquadMember>(target).map(|it| world.resource::<Squads>().regiment(*it));
            if let Some(regiment) =
                world.resource_mut::<Regiments>().get_mut(struck.unwrap_or_default())
            {
                regiment.spirit.charged = regiment.spirit.charged.saturating_add(1);
            }
        }
        if release.is_suicide {
            world.resource_mut::<Casualties>().add(by.entity, Cause::Suicide);
        }
    }
    take_back(&withheld, world, roster, clock);
}

fn take_back(withheld: &[&Release], world: &World, roster: &Roster, clock: SearchClock) {
    let mut units = world.lookup::<(
        (&Profile, &mut Target, &mut AttackCycle, &mut NextSearch),
        (Option<&mut Magazines>, Option<&mut Turrets>),
    )>();
    for &&Release { by, foot, weapon: number, .. } in withheld {
        let ((&profile, target, cycle, next_search), (magazines, turrets)) =
            units.get_mut(by.entity).expect("it has just attacked");
        let rules = roster.of(by.kind, by.team, profile);
        let weapon = &rules.weapons[usize::from(number)];
        let (target, cycle, spent) =
            match weapon.turret.and(turrets).and_then(|it| it.0.get_mut(weapon.slot)) {
                Some(turret) => (&mut turret.target, &mut turret.cycle, Some(&mut turret.spent)),
                None => (target, cycle, magazines.and_then(|it| it.spent.get_mut(weapon.slot))),
            };
        spent.into_iter().for_each(|spent| *spent = spent.saturating_sub(1));
        *cycle = AttackCycle::new(number, Phase::COOLING, clock.now);
        (target.grade, target.next_check) = (target.grade.with(Grade::DOOMED, true), NextTurn::NOW);
        clock.hasten(next_search, rules, foot.truncate());
    }
}
