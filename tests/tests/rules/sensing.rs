//! How long a unit takes to notice an enemy, against brute force in random crowds.

use throng_battle::orders::{Action, Selection, UnitOrder};
use throng_battle::rules::{Area, Formation};
use throng_battle::{Battle, Team};
use throng_ecs::Entity;
use throng_math::{Purpose, Random, Vec2, max, min, vec2};
use throng_sim::Player;

use crate::field::{army, on_open_ground};

const SIDE: u32 = 96;
/// A line that passes this many metres from a wall, or ends this near to the end of a range, may fall either way.
const MARGIN: f32 = 0.05;

#[derive(Clone, Copy)]
struct Sighting {
    id: Entity,
    team: Team,
    position: Vec2,
    radius: f32,
    range: f32,
    has_target: bool,
}

/// Two teams of two types. Team 0 holds, and team 1 is on a plain move across the map, so contacts come and go.
fn random_battle(seed: u64) -> (Battle, Vec<Area>) {
    let random = &mut Random::new(seed, 0, 0, Purpose::new("test"));
    let mut text = String::new();
    let wall = |random: &mut Random| {
        let [x, y] = [(); 2].map(|()| random.below(SIDE - 8) as f32);
        let size = [1.0, 1.0 + random.below(8) as f32];
        let turn = random.below(2) as usize;
        Area::new(x, y, x + size[turn], y + size[1 - turn])
    };
    let walls = Vec::from_iter((0..random.below(40)).map(|_| wall(random)));
    for Area { low, high } in &walls {
        text += &format!("[[obstacles]]\narea = {:?}\n", [low.x, low.y, high.x, high.y]);
    }
    for (name, most_range) in [("pike", 3.0), ("gun", 30.0)] {
        let (radius, range) = (random.between(0.25, 0.9), random.between(0.3, 1.0) * most_range);
        text += &format!(
            "[units.{name}]\nhealth = 1e6\nradius = {radius}\nspeed = {}
            attack = {{ range = {range}, damage = 1, cooldown = 1, on_the_move = true }}\n",
            random.between(2.0, 8.0)
        );
        for team in 0..2 {
            let (count, size) = (5 + random.below(70), random.between(20.0, 70.0));
            let [x, y] = [(); 2].map(|()| random.between(0.0, SIDE as f32 - size));
            text += &army(name, team, count, [x, y, x + size, y + size], "");
        }
    }
    let mut battle = on_open_ground(SIDE, &text);
    let order = Action::Move(vec2(48.0, 48.0) + random.direction() * 45.0, Formation::Loose);
    battle.runner_mut().submit(0, Player(1), &UnitOrder::new(Selection::all(), order)).unwrap();
    (battle, walls)
}

fn crosses(wall: &Area, from: Vec2, to: Vec2) -> bool {
    let [a, b] =
        [wall.low - MARGIN, wall.high + MARGIN].map(|corner| (corner - from) / (to - from));
    let enters = max(max(min(a.x, b.x), min(a.y, b.y)), 0.0);
    enters <= min(min(max(a.x, b.x), max(a.y, b.y)), 1.0)
}

fn can_hit(own: &Sighting, other: &Sighting, walls: &[Area]) -> bool {
    own.team != other.team
        && own.position.distance(other.position) < own.radius + own.range + other.radius - MARGIN
        && !walls.iter().any(|wall| crosses(wall, own.position, other.position))
}

#[test]
fn no_unit_waits_more_than_eight_ticks_for_a_target_once_an_enemy_is_in_its_range() {
    let (mut waits_ended, mut late) = (0, Vec::new());
    for seed in 0..16 {
        let (mut battle, walls) = random_battle(seed);
        let mut waits = vec![0; battle.alive() as usize];
        for tick in 0..120 {
            battle.step(&mut ());
            let mut units = Vec::new();
            battle.for_each_unit(|unit| {
                units.push(Sighting {
                    id: unit.id,
                    team: unit.team,
                    position: unit.position,
                    radius: unit.radius,
                    range: unit.range.unwrap(),
                    has_target: unit.target.is_some(),
                });
            });
            units.sort_by_key(|unit| unit.id);
            for (own, wait) in units.iter().zip(&mut waits) {
                waits_ended += usize::from(own.has_target && *wait > 0);
                let is_waiting = !own.has_target && units.iter().any(|it| can_hit(own, it, &walls));
                *wait = if is_waiting { *wait + 1 } else { 0 };
                late.extend((*wait == 9).then_some((seed, tick, own.position)));
            }
        }
    }
    assert!(waits_ended > 1000, "only {waits_ended} units found a target");
    assert!(late.is_empty(), "{} of {waits_ended} waited too long: {late:?}", late.len());
}

#[test]
fn a_large_army_spreads_its_first_searches_over_eight_ticks() {
    const SIDE: u32 = 9_000;
    let text = format!(
        "[units.gun]\nhealth = 1e6\nspeed = 0\nattack = {{ range = 400, damage = 1, cooldown = 9 }}\n{}{}",
        army("gun", 0, SIDE, [5.0, 5.0, 110.0, 235.0], ""),
        army("gun", 1, SIDE, [130.0, 5.0, 235.0, 235.0], ""),
    );
    let (mut battle, mut armed) = (on_open_ground(240, &text), 0);
    for tick in 0..=8 {
        battle.step(&mut ());
        let mut now = 0;
        battle.for_each_unit(|unit| now += u32::from(unit.target.is_some()));
        assert!(now - armed < 2 * SIDE / 3, "{} in tick {tick}", now - armed);
        armed = now;
    }
    assert_eq!(armed, 2 * SIDE);
}
