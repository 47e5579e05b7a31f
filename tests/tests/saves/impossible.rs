//! A save with a valid checksum and an impossible value is refused, or else plays without a panic.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Value, json};
use throng_battle::rules::Area;
use throng_battle::{Battle, Effects, Identity, Simd, Spawns, Team};
use throng_math::vec3;
use throng_sim::Snapshot;
use throng_tests::run;

use crate::field::{army, on_open_ground};
use crate::{json_of, resume};

const RULES: &str = "
    [effects.rage]
    seconds = 9
    stacks = 2
    changes = [{ key = 'attack.damage', factor = 1.5 }]
    [effects.daze]
    seconds = 1
    changes = [{ key = 'speed', factor = 0.5 }]
    [projectiles.dart]
    speed = 14
    [units.tank]
    health = 5000
    attacks = [
        { range = 12, projectile = 'dart', damage = 3, ammunition = 50, cooldown = 0.3, effects = ['daze'] },
        { range = 1, damage = 5, cooldown = 0.3, impact = { impulse = 10 } },
        { range = 15, damage = 1, cooldown = 0.3, turret = {} },
    ]
    energy = { most = 50 }
    auras = [{ effect = 'rage', radius = 5 }]
    abilities.zap = { damage = 2, range = 20, cost = 1, cooldown = 0.4, automatic = true }
    [structures.hut]
    solids = [{ size = [2, 2, 2], centre = [0, 0, 1] }]
    [[placements]]
    structure = 'hut'
    at = [20, 30]
    team = 1
    [[obstacles]]
    area = [22, 28, 24, 32]
";

/// A battle that has each part of a unit, and something in each queue.
fn save() -> Value {
    let armies = [(0, 14.0), (1, 25.0)]
        .map(|(team, x)| army("tank", team, 1, [x, 20.0, x, 20.0], "'enemy'"));
    let mut battle = on_open_ground(40, &format!("{RULES}{}", armies.concat()));
    run(&mut battle, 25);
    let (world, mut units) = (battle.runner().world(), Vec::new());
    battle.for_each_unit(|unit| units.push(unit.id));
    let (by, rage) = (Identity::of(world, units[0]).unwrap(), battle.effect("rage").unwrap());
    let (mut effects, mut spawns) =
        (world.resource_mut::<Effects>(), world.resource_mut::<Spawns>());
    effects.apply(units[0], rage);
    effects.upgrade(Team(0), None, rage);
    drop((effects, spawns));
    run(&mut battle, 1);

    let world = battle.runner().world();
    (effects, spawns) = (world.resource_mut::<Effects>(), world.resource_mut::<Spawns>());
    effects.apply(units[1], rage);
    effects.upgrade(Team(1), Some("tank"), rage);
    spawns.units(Team(0), by.kind, 1, Area::new(1.0, 1.0, 5.0, 5.0));
    spawns.projectile(by, 0, [vec3(20.0, 20.0, 1.0), vec3(25.0, 20.0, 1.0)], Some(units[1]));
    spawns.change_type(units[1], by.kind);
    drop((effects, spawns));

    // No blow waits between ticks, unless the save has been changed.
    let mut save = json_of(&battle);
    let shot =
        save["entities"].as_object().unwrap().values().find_map(|it| it.get("battle::Projectile"));
    let shot = shot.expect("a dart is in flight");
    let blow = json!({
        "by": shot["by"], "source": { "edge": 0, "profile": 1, "payload": 1 }, "projectile": 0,
        "victim": units[1], "at": shot["position"], "direction": shot["velocity"], "charge": 0,
    });
    save["resources"]["battle::Blows"] = json!({ "on_units": [blow], "on_structures": [blow] });
    save
}

/// The JSON pointer of each number, and the same pointer with no entity and no index.
fn find_numbers(value: &Value, pointer: &str, shape: &str, found: &mut Vec<(String, String)>) {
    match value {
        Value::Number(_) => found.push((pointer.into(), shape.into())),
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| {
            find_numbers(item, &format!("{pointer}/{index}"), shape, found)
        }),
        Value::Object(fields) => fields.iter().for_each(|(name, field)| {
            let is_index = name.starts_with(|it: char| it.is_ascii_digit());
            let shape = if is_index { shape.to_owned() } else { format!("{shape}/{name}") };
            find_numbers(field, &format!("{pointer}/{name}"), &shape, found)
        }),
        _ => {}
    }
}

/// Also makes the reports, as a game would.
fn play(mut battle: Battle) {
    for _ in 0..18 {
        battle.for_each_unit(|_| {});
        battle.for_each_projectile(|_| {});
        battle.step(&mut ());
    }
}

#[test]
fn no_number_in_a_battles_state_can_cause_a_panic() {
    let (save, mut numbers) = (save(), Vec::new());
    play(resume(&save).unwrap());
    for part in ["entities", "resources"] {
        find_numbers(&save[part], &format!("/{part}"), "", &mut numbers);
    }
    let mut shapes = BTreeSet::new();
    numbers
        .retain(|(pointer, shape)| pointer.contains("/battle::") && shapes.insert(shape.clone()));
    assert!(numbers.len() > 100, "{}", numbers.len());

    let (mut panics, mut refusals) = (Vec::new(), 0);
    for (pointer, _) in &numbers {
        for value in json!([0, 2, 255, 65_535, -1e30, "NaN"]).as_array().unwrap() {
            let mut changed = save.clone();
            *changed.pointer_mut(pointer).unwrap() = value.clone();
            // The value may not fit its type.
            let Ok(snapshot) = serde_json::from_value::<Snapshot>(changed) else { continue };
            let attempt = || Battle::resume(snapshot, Simd::OFF, |_| {}).map(|it| play(it.0));
            match catch_unwind(AssertUnwindSafe(attempt)) {
                Ok(result) => refusals += u32::from(result.is_err()),
                Err(_) => panics.push(format!("{pointer} = {value}")),
            }
        }
    }
    assert!(panics.is_empty() && refusals > 20, "{refusals} were refused, and {panics:#?} panic");
}

#[test]
fn a_number_that_the_rules_have_no_name_for_is_refused() {
    let (save, mut numbers) = (save(), Vec::new());
    find_numbers(&save["entities"], "/entities", "", &mut numbers);
    find_numbers(&save["resources"], "/resources", "", &mut numbers);
    for shape in [
        "/battle::Kind",
        "/battle::Profile",
        "/battle::Target/weapon",
        "/battle::AttackCycle/weapon",
        "/battle::Turrets/cycle/weapon",
        "/battle::Caster/order/number",
        "/battle::ActiveEffects/effect",
        "/battle::Projectile/sort",
        "/battle::Projectile/source/payload",
        "/battle::Modifiers/upgrades/effect",
        "/battle::Modifiers/profiles/kind",
        "/battle::Modifiers/profiles/effects",
        "/battle::Blows/on_units/source/payload",
        "/battle::Blows/on_structures/projectile",
    ] {
        let (pointer, _) = numbers.iter().find(|it| it.1 == shape).expect(shape);
        let mut changed = save.clone();
        *changed.pointer_mut(pointer).unwrap() = json!(99);
        let error = resume(&changed).expect_err(shape).to_string();
        assert!(error.ends_with("its rules or its units are impossible"), "{shape}: {error}");
    }
}
