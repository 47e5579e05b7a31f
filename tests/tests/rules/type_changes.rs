//! A unit that changes its type in place.

use throng_battle::orders::Action;
use throng_battle::{Caster, Identity, Spawns, Turrets};
use throng_math::{Vec2, vec2};

use crate::arena::{Arena, CENTRE, assert_near, role};
use crate::movement::go;

const TYPES: &str = "
    effects.growth = { seconds = 3, changes = [{ key = 'health', factor = 2 }] }
    [units.wagon]
    tags = ['packed']
    [units.racer]
    speed = 8
    health = 400
    [units.tower]
    speed = 0
    radius = 1.5
    attack = { range = 20, damage = 5, cooldown = 1, ammunition = 3, turret.turn_rate = 1e4 }
    abilities.repair = { target = 'self', effects = ['growth'], cooldown = 1 }
";

/// Runs the tick at whose end the change is made.
fn change<'a>(arena: &'a mut Arena, role: usize, name: &str) -> &'a mut Arena {
    let kind = arena.battle.kind(name).unwrap();
    arena.battle.runner().world().resource_mut::<Spawns>().change_type(arena.ids[role], kind);
    arena.run(1);
    let unit = Identity::of(arena.battle.runner().world(), arena.ids[role]);
    assert_eq!(unit.unwrap().kind, kind);
    arena
}

#[test]
fn a_unit_keeps_its_id_group_orders_effects_and_share_of_health() {
    let (mut arena, goal) = (Arena::new(TYPES, &[role("wagon", 0, CENTRE)]), vec2(100.0, 160.0));
    arena.tell(0, Action::Group(7)).tell(0, go(goal)).strike(0, Vec2::X, "normal = 25").run(10);
    let before = arena.affect(0, "growth").run(9).at(0);
    assert_near(change(&mut arena, 0, "racer").at(0).distance(before), 0.3, 1e-3);

    let unit = arena.run(10).unit(0);
    assert_eq!((unit.group, unit.health, unit.full_health), (7, 600.0, 800.0));
    assert_near(unit.velocity.length(), 8.0, 1e-3);
    assert_eq!([arena.run(10).unit(0).health, arena.run(1).unit(0).health], [600.0, 300.0]);
    assert_near(arena.run(60).at(0).distance(goal), 0.0, 0.1);
    assert_eq!((arena.battle.spawned(), arena.battle.deaths()), (1, 0));
}

#[test]
fn a_unit_gains_and_loses_the_parts_and_tags_of_its_types() {
    let mut arena = Arena::new(TYPES, &[role("wagon", 0, CENTRE), ("dummy", 1, 110.0, 100.0)]);
    let parts = |arena: &Arena| {
        let (world, id) = (arena.battle.runner().world(), arena.ids[0]);
        [
            world.has::<Turrets>(id),
            world.has::<Caster>(id),
            world.query::<()>().with_named("packed").count() == 1,
        ]
    };
    arena.tell(0, go(vec2(100.0, 190.0))).run(5);
    for round in [1.0, 2.0] {
        let place = change(&mut arena, 0, "tower").at(0);
        assert_eq!((arena.run(50).at(0), arena.lost(1)), (place, round * 15.0));
        assert_eq!(parts(&arena), [true, true, false]);
        assert_near(change(&mut arena, 0, "wagon").run(10).at(0).distance(place), 3.0, 0.3);
        assert_eq!(parts(&arena), [false, false, true]);
    }
}

#[test]
fn an_attacker_closes_in_again_when_its_target_shrinks() {
    let keep = "[units.keep]\nradius = 4\nhealth = 1000\nspeed = 0";
    let mut arena = Arena::new(keep, &[("spearman", 0, 94.7, 100.0), role("keep", 1, CENTRE)]);
    change(arena.tell(0, Action::Stop).run(5), 1, "dummy").until(|it| it.hits(1).len() == 2);
    assert!(arena.at(0).distance(CENTRE) <= 1.81);
}

#[test]
fn a_shot_in_the_air_lands_after_its_shooter_has_changed() {
    let text = "projectiles.dart = { flight = 'curved', speed = 10 }
        [units.archer]\nattack = { range = 30, damage = 7, cooldown = 9, projectile = 'dart' }";
    let mut arena = Arena::new(text, &[role("archer", 0, CENTRE), ("dummy", 1, 120.0, 100.0)]);
    assert_eq!(change(arena.run(5), 0, "porter").run(30).hits(1), [(19, 7.0)]);
}
