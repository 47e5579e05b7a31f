//! A battle that was saved under rules 6 carries on.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use throng_battle::{Activity, Battle, Elevation, Event, Heading, Position, Simd, Target};
use throng_ecs::{Encode, Entity};
use throng_math::vec3;
use throng_physics::{Body, BodySetup, Motion, Pose, Shape, Velocity, add_setup};
use throng_sim::Snapshot;
use throng_tests::{RULES_6_SAVES, run};

use crate::{json_of, resume, to_json};

/// By the number that each had under rules 6.
const ACTIVITIES: [Activity; 11] = [
    Activity::APPEARING,
    Activity::AIRBORNE,
    Activity::ASLEEP,
    Activity::RECOVERING,
    Activity::WINDING_UP,
    Activity::AIMING,
    Activity::WAITING,
    Activity::CHASING,
    Activity::APPROACHING,
    Activity::PATROLLING,
    Activity::IDLE,
];

fn snapshot(name: &str) -> Snapshot {
    Snapshot::load(format!("{}/formats/rules-6/{name}.battle", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn sample(name: &str) -> Value {
    to_json(&snapshot(name))
}

/// The fragments of each unit in a save.
fn units(save: &Value) -> Vec<(Entity, &Value)> {
    let all = save["entities"].as_object().unwrap().iter();
    let units = all.filter(|(_, fragments)| fragments.get("battle::Kind").is_some());
    units.map(|(id, fragments)| (serde_json::from_value(json!(id)).unwrap(), fragments)).collect()
}

fn fragments(save: &mut Value, unit: Entity) -> &mut Value {
    &mut save["entities"][json!(unit).as_str().unwrap()]
}

fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is no whole number"))
}

fn activity(battle: &Battle, unit: Entity) -> Activity {
    *battle.runner().world().get(unit).unwrap()
}

/// The first unit of a type.
fn first(battle: &Battle, kind: &str) -> Entity {
    let mut found = None;
    battle.for_each_unit(|unit| found = found.or((unit.kind == kind).then_some(unit.id)));
    found.unwrap()
}

/// For each unit that attacks within so many ticks, the first tick in which it does, counted from 1.
fn first_attacks(battle: &mut Battle, ticks: u64) -> BTreeMap<Entity, u64> {
    let mut attacks = BTreeMap::new();
    for tick in 1..=ticks {
        battle.step(&mut ());
        for event in battle.events().all() {
            if let Event::Attacked { unit, .. } = event {
                attacks.entry(unit.entity).or_insert(tick);
            }
        }
    }
    attacks
}

#[test]
fn each_unit_is_doing_what_it_was_and_has_the_fragments_of_a_new_one() {
    for name in RULES_6_SAVES {
        let save = sample(name);
        let mut battle = resume(&save).unwrap();
        let world = battle.runner().world();
        let names = |unit| world.fragment_names(unit).unwrap().join(" ");
        let mut by_kind = BTreeMap::new();
        for (unit, old) in units(&save) {
            let expected = ACTIVITIES[number(&old["battle::Activity"]) as usize];
            assert_eq!(activity(&battle, unit), expected, "{name} {old}");
            let target = world.get::<Target>(unit).ok().and_then(|it| it.get());
            assert_eq!(json!(target.unwrap_or(Entity::NONE)), old["battle::Target"]["entity"]);
            let kind = *world.get::<throng_battle::Kind>(unit).unwrap();
            let speed = battle.rules().units[&battle.name_of(kind)].speed;
            assert_eq!(world.has::<Heading>(unit), speed > 0.0, "{name}");
            assert_eq!(by_kind.entry(kind).or_insert_with(|| names(unit)), &names(unit), "{name}");
        }

        let (old_ids, area) = (units(&save), throng_battle::rules::Area::new(0.0, 0.0, 50.0, 50.0));
        for &kind in by_kind.keys() {
            let mut spawns = battle.runner().world().resource_mut::<throng_battle::Spawns>();
            spawns.units(throng_battle::Team(0), kind, 1, area);
        }
        run(&mut battle, 2);
        let (world, mut compared) = (battle.runner().world(), 0);
        for (unit, kind) in &mut world.query::<(Entity, &throng_battle::Kind)>() {
            if let Some(old) = by_kind.get(kind).filter(|_| old_ids.iter().all(|it| it.0 != unit)) {
                let sorted =
                    |names: &str| Vec::from_iter(BTreeSet::from_iter(names.split(' '))).join(" ");
                assert_eq!(
                    sorted(&world.fragment_names(unit).unwrap().join(" ")),
                    sorted(old),
                    "{name}"
                );
                compared += 1;
            }
        }
        assert!(compared >= by_kind.len(), "{name}");
    }
}

#[test]
fn a_wind_up_ends_on_its_tick_and_no_unit_attacks_before_its_cooldown_is_over() {
    let (mut winding, mut on_time, mut cooling, mut cooled) = (0, 0, 0, 0);
    for name in RULES_6_SAVES {
        let save = sample(name);
        let attacks = first_attacks(&mut resume(&save).unwrap(), 60);
        for (unit, old) in units(&save) {
            let [timer, cooldown] =
                ["battle::Timer", "battle::Cooldown"].map(|it| number(&old[it]));
            let attack = attacks.get(&unit).copied();
            if ACTIVITIES[number(&old["battle::Activity"]) as usize] == Activity::WINDING_UP {
                assert!(attack.is_none_or(|tick| tick >= timer), "{name} {attack:?} {old}");
                winding += 1;
                on_time += u32::from(attack == Some(timer));
            } else if cooldown > 0 {
                assert!(attack.is_none_or(|tick| tick >= cooldown), "{name} {attack:?} {old}");
                cooling += 1;
                cooled += u32::from(attack.is_some());
            }
        }
    }
    // The others die first, or their targets do.
    assert!(winding >= 10 && 10 * on_time >= 8 * winding, "{on_time} of {winding}");
    assert!(cooling >= 10 && 2 * cooled >= cooling, "{cooled} of {cooling}");
}

/// The horde's ghouls take 1.5 s to appear, which is 23 ticks.
#[test]
fn a_unit_that_appears_sleeps_or_is_in_the_air_carries_on() {
    let mut save = sample("horde");
    let battle = resume(&save).unwrap();
    let (ghoul, stray, tick) =
        (first(&battle, "ghoul"), first(&battle, "stray"), battle.runner().tick());
    let lurker = battle.kind("lurker").unwrap().index();
    let mut edit = |unit, changes: Value| {
        let fragments = fragments(&mut save, unit);
        fragments["battle::Health"] = json!(1e6);
        fragments["battle::Target"]["entity"] = json!(Entity::NONE);
        changes.as_object().unwrap().iter().for_each(|(name, it)| fragments[name] = it.clone());
    };
    edit(ghoul, json!({ "battle::Activity": 0, "battle::Born": tick - 10, "battle::Timer": 13 }));
    edit(stray, json!({ "battle::Activity": 1, "battle::Elevation": { "z": 0.0, "climb": 9.81 } }));
    let mut battle = resume(&save).unwrap();
    let (mut appearing, mut airborne, mut top) = (0, 0, 0.0);
    for _ in 0..40 {
        battle.step(&mut ());
        appearing += u32::from(activity(&battle, ghoul) == Activity::APPEARING);
        airborne += u32::from(activity(&battle, stray) == Activity::AIRBORNE);
        top = throng_math::max(top, battle.runner().world().get::<Elevation>(stray).unwrap().z());
    }
    // It is thrown at g m/s, so it rises g / 2 metres and lands after 2 s.
    assert!(appearing == 13 && (29..=30).contains(&airborne) && (top - 4.905).abs() < 0.01);

    // A lurker sleeps once it has appeared.
    for old_activity in [0, 2] {
        let unit = fragments(&mut save, stray);
        unit["battle::Kind"] = json!(lurker);
        unit["battle::Activity"] = json!(old_activity);
        unit["battle::Elevation"]["climb"] = json!(0.0);
        let mut battle = resume(&save).unwrap();
        let place = *battle.runner().world().get::<Position>(stray).unwrap();
        run(&mut battle, 10);
        assert_eq!(activity(&battle, stray), Activity::ASLEEP);
        assert_eq!(*battle.runner().world().get::<Position>(stray).unwrap(), place);
    }
}

fn hex(value: &impl Encode) -> Value {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    json!(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

/// No sample has these, so the test writes them, field by field as rules 6 did.
#[test]
fn queued_spawns_are_made_and_the_names_in_events_become_numbers() {
    let mut save = sample("horde");
    let battle = resume(&save).unwrap();
    let (guard, grub) = (first(&battle, "guard"), battle.kind("grub").unwrap());
    let by = (guard, battle.kind("guard").unwrap(), [0_u8; 2]);
    let march = (1_u8, [3.0_f32, 4.0], 0_u8, [true, false]);
    let troop = (1_u8, grub, vec![march], 7_u16, None::<[f32; 2]>);
    // A field with no tree is written as its bytes.
    for resource in ["battle::Spawns", "battle::Events"] {
        let fields = save["types"]["resources"][resource]["fields"].as_array_mut().unwrap();
        let lists =
            fields.iter_mut().filter(|it| it["name"] != "loot" && it["name"] != "has_newcomers");
        lists.for_each(|field| _ = field.as_object_mut().unwrap().remove("tree"));
    }
    let spawns = &mut save["resources"]["battle::Spawns"];
    spawns["musters"] = hex(&vec![(troop.clone(), 3_u32, [1.0_f32, 1.0, 9.0, 9.0], 0_u8)]);
    spawns["strays"] = hex(&vec![(troop, [12.0_f32; 2], [12.0_f32; 2])]);
    let shell = (1_u16, by, [5.0_f32, 5.0, 1.0], [5.0_f32, 30.0, 0.0], [Entity::NONE; 2]);
    spawns["launches"] = hex(&vec![shell]);
    let impact = (4_u8, Entity::NONE, "splinter".to_owned(), [1.0_f32, 2.0, 3.0]);
    save["resources"]["battle::Events"] =
        hex(&(2_u64, impact, (5_u8, by, "bone".to_owned(), 4_u32)));

    let mut battle = resume(&save).unwrap();
    let place = battle.runner().world().get::<Position>(guard).unwrap().0;
    let events = battle.events().all().to_vec();
    let [
        Event::Impact { type_index: 2, position: end, .. },
        Event::Collected { count: 4, position, .. },
    ] = events[..]
    else {
        panic!("{events:?}")
    };
    assert_eq!((end.to_array(), position), ([1.0, 2.0, 3.0], place));

    battle.step(&mut ());
    let (mut grubs, mut shells) = (0, 0);
    battle.for_each_unit(|it| grubs += u32::from(it.kind == "grub" && it.group == 7));
    battle.for_each_projectile(|it| shells += u32::from(it.kind == "shell" && it.position.x < 6.0));
    assert_eq!((grubs, shells), (4, 1));
}

#[test]
fn a_disabled_unit_is_upgraded_too() {
    let mut save = sample("skirmish");
    let unit = units(&save)[0].0;
    fragments(&mut save, unit)["ecs::Disabled"] = json!({});
    let mut battle = resume(&save).unwrap();
    assert!(!json_of(&battle)["entities"].to_string().contains("battle::Timer"));
    battle.runner_mut().world_mut().enable(unit).unwrap();
    assert!(battle.runner().world().has::<throng_battle::Conditions>(unit));
}

#[test]
fn an_upgraded_battle_is_saved_as_one_of_today() {
    for name in RULES_6_SAVES {
        let (mut battle, notes) = Battle::resume(snapshot(name), Simd::detect(), |_| {}).unwrap();
        assert!(notes.len() == 1 && notes[0].to_string().contains("rules 6"), "{notes:?}");
        let bytes = Snapshot::of(battle.runner().world()).unwrap().to_bytes().unwrap();
        let (mut again, notes) =
            Battle::resume(Snapshot::from_bytes(&bytes).unwrap(), Simd::OFF, |_| {}).unwrap();
        assert_eq!(notes, []);
        (0..20).for_each(|_| assert_eq!(again.step(&mut ()), battle.step(&mut ()), "{name}"));
    }
}

#[test]
fn the_walls_of_an_old_siege_stop_a_body() {
    let (mut battle, _) = Battle::resume(snapshot("siege"), Simd::detect(), |_| {}).unwrap();
    let wall = battle.rules().obstacles[0].area;
    let world = battle.runner_mut().world_mut();
    let ball = add_setup(world, &BodySetup::new([Shape::sphere(0.5)])).unwrap();
    let (start, velocity) =
        (vec3(wall.low.x - 5.0, 2.0, 2.0), Velocity::linear(vec3(30.0, 0.0, 0.0)));
    let ball = world.spawn(Body::new(ball, Motion::DYNAMIC).moving(Pose::at(start), velocity));
    run(&mut battle, 6);
    let x = battle.runner().world().get::<Pose>(ball).unwrap().position.x;
    assert!((x - (wall.low.x.floor() - 0.5)).abs() < 0.2, "{x} {wall:?}");
}
