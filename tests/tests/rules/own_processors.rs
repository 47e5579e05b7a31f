//! A game replaces targeting, attacks and steering with processors of its own, from outside the engine's crates.

use throng_battle::orders::Action;
use throng_battle::rules::Damage;
use throng_battle::{
    Activity, Battlefield, Heading, Health, Hits, Identity, Movement, Position, Target, Team,
};
use throng_ecs::{Commands, Entity, Processor, World};
use throng_math::Vec2;

use crate::arena::{Arena, CENTRE, assert_near, role};

fn replace(arena: &mut Arena, name: &'static str, run: fn(&World, &mut Commands)) {
    arena.battle.runner_mut().schedule_mut().replace(name, Processor::new(name, run)).unwrap();
}

/// Each unit takes the weakest of the eight nearest enemies.
fn find_weakest(world: &World, _: &mut Commands) {
    let (battlefield, healths) = (Battlefield::of(world), world.lookup::<&Health>());
    for (position, &team, target) in &mut world.query::<(&Position, &Team, &mut Target)>() {
        let enemies =
            battlefield.nearest(position.0, 8, |it| !battlefield.are_allies(team, it.team));
        let health = |unit: &Entity| healths.get(*unit).unwrap().0;
        let weakest =
            enemies.iter().map(|it| it.entity).min_by(|a, b| health(a).total_cmp(&health(b)));
        if target.get() != weakest {
            *target = weakest.map_or(Target::NONE, Target::new);
        }
    }
}

/// Each unit runs to within 4 m of its target's centre, and then drains 2 health in each tick.
fn drain(world: &World, _: &mut Commands) {
    let positions = world.lookup::<&Position>();
    let mut units = world.query::<(Entity, &Position, &mut Target, &mut Movement, &mut Heading)>();
    for (unit, position, target, movement, heading) in &mut units {
        match target.get().and_then(|enemy| Some((enemy, positions.get(enemy)?.0 - position.0))) {
            Some((_, offset)) if offset.length() > 4.0 => {
                (*movement, *heading) = (Movement::CHASING, Heading(offset.normalize()));
            }
            Some((enemy, offset)) => {
                (*movement, *heading) = (Movement::ENGAGED, Heading::STAND);
                let by = Identity::of(world, unit);
                world.resource_mut::<Hits>().strike(by, enemy, offset, Damage::normal(2.0));
            }
            None if movement.is_free() => {}
            None => (*target, *movement) = (Target::NONE, Movement::IDLE),
        }
    }
}

/// The free units of team 0 walk along +y at half speed, whatever their orders.
fn drift(world: &World, _: &mut Commands) {
    for (team, movement, heading) in &mut world.query::<(&Team, &Movement, &mut Heading)>() {
        if movement.is_free() && team.0 == 0 {
            *heading = Heading(0.5 * Vec2::Y);
        }
    }
}

#[test]
fn the_engine_chases_and_attacks_the_targets_that_a_game_finds() {
    let roles =
        [role("spearman", 0, CENTRE), ("dummy", 1, 101.5, 100.0), ("porter", 1, 100.0, 80.0)];
    let mut arena = Arena::new("", &roles);
    replace(&mut arena, "find_targets", find_weakest);
    let first = arena.tell(0, Action::Stop).until(|it| !it.hits(2).is_empty());
    assert_near(first as f32, 10.0 * (20.0 - 1.8) / 3.0, 2.0);
    assert_eq!((arena.until(|it| it.is_dead(2)) - first, arena.hits(1)), (8 * 12, vec![]));
    // The 16.3 m back take 55 ticks, and a second blow 12 more.
    assert_eq!(arena.run(62).lost(1), 12.0);
}

#[test]
fn the_engine_makes_no_attack_on_a_games_target_that_it_cannot_harm() {
    let roles = [role("spearman", 0, CENTRE), ("ghost", 1, 101.5, 100.0)];
    let mut arena = Arena::new("units.ghost.resist.normal = 1", &roles);
    replace(&mut arena, "find_targets", find_weakest);
    assert_eq!((arena.run(20).attacks(0), arena.target(0)), (vec![], None));
}

#[test]
fn a_game_attacks_the_targets_that_the_engine_finds() {
    let roles =
        [role("spearman", 0, CENTRE), ("porter", 1, 110.0, 100.0), ("porter", 1, 106.0, 108.5)];
    let mut arena = Arena::new("", &roles);
    replace(&mut arena, "attack", drain);
    let first = arena.tell(0, Action::Stop).until(|it| !it.hits(1).is_empty());
    assert_near(first as f32, 10.0 * 6.0 / 3.0, 2.0);
    assert_eq!(arena.unit(0).activity, Activity::WAITING);
    assert_eq!(arena.until(|it| it.is_dead(1)) - first, 49);
    arena.until(|it| it.is_dead(2));
    assert_eq!((arena.battle.tallies()[0].kills, arena.attacks(0)), (2, vec![]));
}

#[test]
fn a_game_steers_the_units_that_are_not_in_a_fight() {
    let mut arena = Arena::new("", &[role("spearman", 0, CENTRE), ("porter", 1, 105.0, 130.0)]);
    replace(&mut arena, "march", drift);
    arena.tell(0, Action::Stop).run(100);
    assert_near(arena.at(0).distance(CENTRE + Vec2::Y * 15.0), 0.0, 0.1);
    arena.until(|it| it.is_dead(1));
    assert_near(arena.run(10).unit(0).velocity.distance(1.5 * Vec2::Y), 0.0, 1e-3);
}
