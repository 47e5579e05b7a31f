//! The places and the weapons that the events of a fight name.

use throng_battle::orders::Action;
use throng_battle::{Cause, Event};
use throng_math::vec3;

use crate::arena::{Arena, assert_near};

const TYPES: &str = "
    projectiles = { arrow = {}, dart = { flight = 'curved', speed = 10, radius = 0 } }
    [units.bat]
    health = 5
    altitude = 0.45
    [units.ranger]
    attack = { range = 1, damage = 3, cooldown = 9 }
    attacks = [{ range = 30, damage = 8, cooldown = 9, projectile = 'dart' }]
    abilities.zap = { damage = 2, range = 30, cooldown = 9 }
";

fn fight(enemy: &str, x: f32) -> Arena {
    Arena::new(TYPES, &[("ranger", 0, 50.0, 60.0), (enemy, 1, x, 60.0)])
}

#[test]
fn a_blow_names_its_weapon_the_attackers_feet_and_the_victims_middle() {
    let mut arena = fight("dummy", 51.5);
    let [(0, Event::Attacked { unit, target, weapon, position, .. }), (0, hit)] =
        &arena.run(5).events.clone()[..]
    else {
        panic!("{:?}", arena.events);
    };
    assert_eq!(
        (unit.entity, *target, *weapon, *position),
        (arena.ids[0], arena.ids[1], 0, vec3(50.0, 60.0, 0.0))
    );
    let &Event::Hit { unit: victim, by, weapon, position, .. } = hit else { panic!("{hit:?}") };
    assert_eq!((victim.entity, by, weapon), (arena.ids[1], Some(*unit), Some(0)));
    assert_near(position.distance(vec3(51.5, 60.0, 0.9)), 0.0, 1e-4);
}

#[test]
fn a_shot_names_its_weapon_and_the_place_where_it_met_its_victim() {
    // The bat's middle is level with the ranger's eye.
    let (mut arena, surface) = (fight("bat", 60.0), vec3(59.6, 60.0, 1.35));
    let events = Vec::from_iter(arena.run(15).events.iter().map(|(_, event)| event.clone()));
    let [
        Event::Attacked { unit: ranger, weapon: 1, .. },
        Event::Impact { type_index: 1, by, position: impact, .. },
        Event::Hit { weapon: Some(1), damage: 5.0, position: hit, .. },
        Event::Died { position: feet, cause, .. },
    ] = events[..]
    else {
        panic!("{events:?}");
    };
    assert_eq!((by, cause, feet), (ranger, Cause::Damage(Some(ranger)), vec3(60.0, 60.0, 0.45)));
    assert_near(impact.distance(surface) + hit.distance(surface), 0.0, 1e-3);
}

#[test]
fn an_ability_names_its_target_and_place_and_its_hit_no_weapon() {
    let mut arena = fight("dummy", 70.0);
    let (zap, dummy) = (arena.battle.ability("zap").unwrap(), arena.ids[1]);
    arena.run(1).events.clear();
    let events = arena.tell(0, Action::UseOn(zap, dummy)).run(1).events.clone();
    let [
        (1, Event::Used { unit, ability, target, position, .. }),
        (1, Event::Hit { by, weapon: None, .. }),
    ] = events[..]
    else {
        panic!("{events:?}");
    };
    assert_eq!((unit.entity, ability, target, by), (arena.ids[0], zap, Some(dummy), Some(unit)));
    assert_near(position.distance(vec3(70.0, 60.0, 0.9)), 0.0, 1e-4);
}
