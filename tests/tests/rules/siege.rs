//! The story of the built-in `siege`, stage by stage.

use throng_battle::{Battle, Cause, Event, Outcome, Scenario, Simd, Team};
use throng_flow::Cell;
use throng_math::{Vec2, max, vec2};
use throng_physics::destruction::{BreakEvents, read_leaves};

const ATTACKERS: Team = Team(0);

fn scenario(units: u32) -> Scenario {
    let mut scenario = Scenario::load("siege").unwrap();
    scenario.scale_to(units).unwrap();
    scenario
}

/// The height of the highest piece.
fn top(battle: &Battle) -> f32 {
    let mut top = 0.0;
    read_leaves(battle.runner().world(), |leaf| top = max(top, leaf.position().z));
    top
}

/// Whether a walker could cross the map from west to east, by a flood over its cells.
fn is_breached(battle: &Battle) -> bool {
    let mut costs = battle.map().costs().clone();
    let (width, height) = (costs.width(), costs.height());
    let mut front = vec![[0_u32; 2]];
    while let Some([x, y]) = front.pop() {
        if x < width && y < height && !costs.is_wall(Cell::new(x, y)) {
            costs.set(Cell::new(x, y), u8::MAX);
            front.extend([[x + 1, y], [x.wrapping_sub(1), y], [x, y + 1], [x, y.wrapping_sub(1)]]);
        }
    }
    costs.is_wall(Cell::new(width - 1, 0))
}

fn attackers_past(battle: &Battle, gate: Vec2) -> usize {
    let mut count = 0;
    battle.for_each_unit(|it| count += usize::from(it.team == ATTACKERS && it.position.x > gate.x));
    count
}

/// Whether the route of a swordsman who is outside leads from where he stands to behind the wall.
/// Rubble can bury any fixed place to start from, so it asks ten of the men.
fn leads_in(battle: &Battle, gate: Vec2) -> bool {
    let mut outside = Vec::new();
    battle.for_each_unit(|it| {
        if it.kind == "swordsman" && it.position.x < gate.x - 2.0 {
            outside.push((it.id, vec2(it.position.x, it.position.y)));
        }
    });
    outside.iter().step_by(outside.len() / 10 + 1).any(|&(swordsman, start)| {
        let step = |&place: &Vec2| Some(place + 0.25 * battle.flow_at(swordsman, place)?);
        std::iter::successors(Some(start), step).take(300).any(|place| place.x > gate.x + 2.0)
    })
}

#[test]
fn catapults_breach_the_wall_the_tower_falls_and_the_army_pours_in() {
    let scenario = scenario(500);
    let gate = scenario.rules().placements[0].at;
    let mut battle = Battle::new(&scenario, Simd::detect()).unwrap();
    assert!(top(&battle) > 19.0 && !is_breached(&battle) && attackers_past(&battle, gate) == 0);

    let stone = scenario.rules().projectiles.keys().position(|name| name == "stone");
    // The first tick in which each was so.
    let [mut struck, mut broke, mut opened, mut routed, mut entered, mut fell] = [None; 6];
    let (mut hurt, mut killed) = (Vec::new(), 0);
    while battle.outcome().is_none() {
        battle.step(&mut ());
        let tick = battle.runner().tick();
        let note = |first: &mut Option<u64>, is_so: bool| *first = first.or(is_so.then_some(tick));
        for event in battle.events().all() {
            match event {
                Event::Impact { type_index, position, .. } => {
                    let is_stone = stone == Some(usize::from(*type_index));
                    note(&mut struck, is_stone && (position.x - gate.x).abs() < 1.1)
                }
                Event::Hit { by: None, .. } => hurt.push(tick),
                Event::Died { cause: Cause::Damage(None), .. } => killed += 1,
                _ => {}
            }
        }
        note(&mut broke, !battle.runner().world().resource::<BreakEvents>().all().is_empty());
        note(&mut fell, top(&battle) < 13.0);
        let is_open = opened.is_some() || is_breached(&battle);
        note(&mut opened, is_open);
        note(&mut routed, leads_in(&battle, gate));
        note(&mut entered, attackers_past(&battle, gate) > 0);
    }

    let story = [struck, broke, opened, routed].map(|tick| tick.expect("a stage is missing"));
    assert!(story.is_sorted() && struck < broke && opened <= entered, "{story:?} {entered:?}");
    assert!(fell > broke && Some(hurt[0]) > broke, "{fell:?} {broke:?}");
    assert!(hurt.len() > 50 && killed > 10, "rubble hit {} and killed {killed}", hurt.len());
    assert!(attackers_past(&battle, gate) > 100);
    assert_eq!(battle.outcome(), Some(Outcome::Victory(ATTACKERS)));
    assert!(battle.runner().tick() < scenario.rules().ticks(90.0).into());
}

#[test]
fn with_no_catapults_nobody_gets_in() {
    let mut rules = scenario(500).rules().clone();
    rules.armies.retain(|army| army.unit != "catapult");
    let (gate, ticks) = (rules.placements[0].at, rules.ticks(90.0));
    let mut battle = Battle::new(&Scenario::new(rules).unwrap(), Simd::detect()).unwrap();
    for _ in 0..ticks {
        battle.step(&mut ());
        assert!(attackers_past(&battle, gate) == 0 && !leads_in(&battle, gate));
    }
    assert!(attackers_past(&battle, gate - vec2(4.0, 0.0)) > 20, "they must come up to the wall");
    assert!(top(&battle) > 19.0 && !is_breached(&battle));
    assert!(battle.tallies().iter().all(|it| it.damage_taken == 0.0), "the wall stops every blow");
}

#[test]
fn the_wall_is_whole_and_parts_the_two_sides_at_every_scale() {
    for units in [100, 300, 1000, 3000, 20_000] {
        let scenario = scenario(units);
        let (battle, gate) =
            (Battle::new(&scenario, Simd::detect()).unwrap(), scenario.rules().placements[0].at);
        assert!(!is_breached(&battle), "{units}");
        battle.for_each_unit(|it| {
            assert_eq!(it.team == ATTACKERS, it.position.x < gate.x, "{units}")
        });
    }
}
