//! Scripts that add and remove obstacles, learn the ids of what they deploy, and hear of attacks on structures.

use throng_battle::{Event, Outcome, Team};

use crate::arena::assert_near;
use crate::scripts::{PAIR, arena, assert_saves_change_nothing, failure_of, state};

#[test]
fn an_obstacle_comes_and_goes_as_the_next_tick_begins() {
    let script = "fn on_tick() {
        if tick() == 0 { state.mud = add_obstacle(#{ area: [90, 90, 95, 95], cost: 9 }); }
        if tick() == 1 { state.wall = add_obstacle(#{ area: [30, 30, 32, 34] }); }
        if tick() == 3 {
            let numbers = [state.wall, state.wall, 0, -1, 99, ()];
            state.removed = [];
            for number in numbers { state.removed.push(remove_obstacle(number)); }
        }
        state.solid = (state.solid ?? []) + [is_solid([31.5, 33.5])];
        if is_solid([32.5, 33.5]) || is_solid([92, 92]) { throw `too much is solid`; }
    }";
    let mut arena = arena(script, "", PAIR);
    arena.run(5);
    assert_eq!(state(&arena.battle, "solid"), "[false, false, true, true, false]");
    assert_eq!(state(&arena.battle, "removed"), "[true, false, false, false, false, false]");
    assert_eq!(["mud", "wall"].map(|name| state(&arena.battle, name)), ["1", "2"]);
}

#[test]
fn a_wall_stops_a_march_and_its_removal_opens_the_way() {
    let script = "fn on_tick() {
        if tick() == 0 { state.gate = add_obstacle(#{ area: [20, 0, 22, 200] }); }
        if tick() == 100 { remove_obstacle(state.gate); }
        if tick() in [1, 101] { order(#{ team: 0, action: `move`, to: [30, 10] }); }
    }";
    let mut arena = arena(script, "", PAIR);
    assert!(arena.run(100).at(0).x < 20.0);
    assert_near(arena.run(100).at(0).x, 30.0, 0.5);
}

#[test]
fn the_limit_is_on_the_obstacles_that_are_there_at_one_time() {
    let add = "add_obstacle(#{ area: [70, 70, 71, 71] })";
    let script = format!(
        "fn on_start() {{
            for i in 0..2000 {{ remove_obstacle({add}); }}
            for i in 0..1000000 {{ {add}; state.added = i + 1; }}
        }}"
    );
    let mut arena = arena(&script, "", PAIR);
    let failure = arena.run(3).battle.script_failure().unwrap();
    assert_eq!(failure.cause(), "the scripts may have at most 1024 obstacles at one time");
    let memory = arena.battle.runner().world().resource::<throng_script::Memory>();
    assert_eq!(memory.get("added").unwrap().to_string(), "1024");
}

#[test]
fn a_bad_obstacle_is_an_error() {
    for (code, cause) in [
        ("add_obstacle([0, 0, 1, 1])", "must be a map"),
        ("add_obstacle(#{ cost: 3 })", "`add_obstacle.area` is missing"),
        ("add_obstacle(#{ area: [0, 0, 1, 1], cost: 0 })", "`add_obstacle.cost` must be"),
        ("add_obstacle(#{ area: [0, 0, 1, 1], from: 3 })", "`from` has no meaning in a script"),
        ("add_obstacle(#{ area: [0, 0, 1, 0.0 / 0.0] })", "not a finite number"),
        ("remove_obstacle(unit)", "must be a whole number"),
        ("loop { remove_obstacle(add_obstacle(#{ area: [0, 0, 200, 200] })); }", "steps in a turn"),
    ] {
        let failure = failure_of(code, "");
        assert!(failure.contains(cause), "{code}: {failure}");
    }
}

/// Each deployment has its own number of units, and comes from another turn or tick.
const DEPLOYER: &str = "
    fn send(count) {
        let x = 20 * count;
        let number = deploy(#{ unit: `porter`, team: 0, count: count, area: [x, 90, x + 5, 95], group: count + 1 });
        state.numbers = (state.numbers ?? []) + [number];
    }
    fn on_start() { send(3); send(0); }
    fn on_tick() { if tick() == 2 { send(1); find(#{ team: 1 })[0].hurt(1); } }
    fn on_hitting(hit) { send(2); }
    fn on_hit(hit) { send(4); state.wall = add_obstacle(#{ area: [150, 150, 151, 151] }); }
    fn on_deployed(event) {
        let key = `units of ${event.deployment}`;
        state[key] = (state[key] ?? []) + [event.unit];
        if event.deployment == 5 { remove_obstacle(state.wall); }
    }";

#[test]
fn a_script_learns_the_id_of_each_unit_that_it_deploys_once() {
    let mut arena = arena(DEPLOYER, "", PAIR);
    arena.run(8);
    assert_eq!(state(&arena.battle, "numbers"), "[1, 2, 3, 4, 5]");
    assert_eq!(state(&arena.battle, "units of 2"), "");
    for (number, count) in [(1, 3), (3, 1), (4, 2), (5, 4)] {
        let mut members = Vec::new();
        arena.battle.for_each_unit(|unit| {
            let id = format!("{}v{}", unit.id.index(), unit.id.generation());
            members.extend((unit.group == count + 1).then_some(id));
        });
        let told = state(&arena.battle, &format!("units of {number}"));
        let mut told = Vec::from_iter(told.trim_matches(['[', ']']).split(", "));
        told.sort();
        members.sort();
        assert!(members.len() == usize::from(count) && told == members, "{told:?} {members:?}");
    }
    let ticks = arena.events.iter().filter(|it| matches!(it.1, Event::Deployed { .. }));
    assert_eq!(Vec::from_iter(ticks.map(|it| it.0)), [0, 0, 0, 2, 3, 3, 3, 3, 3, 3]);
}

#[test]
fn deployments_and_obstacles_keep_their_numbers_in_a_save() {
    let mut arena = arena(DEPLOYER, "", PAIR);
    assert_saves_change_nothing(&mut arena.battle, 7);
    assert_eq!(arena.battle.alive(), 12);
}

#[test]
fn a_look_ahead_leaves_no_obstacle_effect_type_or_number_behind() {
    let script = "fn on_tick() {
        let unit = find(#{ team: 0 })[0];
        if tick() == 0 { state.old = add_obstacle(#{ area: [60, 60, 61, 61] }); }
        if tick() == 2 { find(#{ team: 1 })[0].hurt(5000); }
        if tick() == 19 {
            state.before = [is_solid([60.5, 60.5]), is_solid([70.5, 70.5]), unit.kind(), unit.get(`battle::Health`), unit.effect_stacks(`huge`)];
        }
        if tick() == 20 {
            unit.apply_effect(`huge`);
            unit.change_type(`porter`);
            upgrade(0, `huge`);
            state.later = add_obstacle(#{ area: [70, 70, 71, 71] });
            if remove_obstacle(state.old) {
                state.deployment = deploy(#{ unit: `dummy`, team: 1, count: 1, area: [90, 90, 91, 91] });
            }
        }
        if tick() == 30 { win(1); }
    }";
    let huge = "[effects.huge]\nchanges = [{ key = 'health', factor = 2 }]";
    let mut arena = arena(script, huge, PAIR);
    assert_eq!(arena.until(|it| it.battle.outcome().is_some()), 30);
    assert_eq!(arena.battle.outcome(), Some(Outcome::Victory(Team(1))));
    assert_eq!(state(&arena.battle, "before"), "[true, false, \"dummy\", 1000, 0]");
    assert_eq!(["later", "deployment"].map(|name| state(&arena.battle, name)), ["2", "1"]);
}

#[test]
fn a_target_on_a_structure_has_a_team_and_a_place_but_is_no_unit() {
    let script = "
        fn about(target) { [is_unit(target), team(target), distance(position(target), [20, 10]) < 2] }
        fn on_order(given) { state.ordered = about(given.target); }
        fn on_attacked(event) { state.attacked = state.attacked ?? about(event.target); }";
    let siege = "
        [units.ram]
        attack = { range = 2, damage = 1, cooldown = 1, impact = { impulse = 1 } }
        [structures.hut]
        thresholds = [1e9]
        solids = [{ size = [2, 2, 2], centre = [0, 0, 1] }]
        [[placements]]
        structure = 'hut'
        at = [20, 10]
        team = 1
        [[orders]]
        tick = 5
        team = 0
        action = 'attack'
        to = [20, 10]";
    let mut arena = arena(script, siege, &[("ram", 0, 10.0, 10.0), ("dummy", 1, 150.0, 150.0)]);
    arena.run(60);
    assert_eq!(["ordered", "attacked"].map(|it| state(&arena.battle, it)), ["[false, 1, true]"; 2]);
}
