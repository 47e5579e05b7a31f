//! Snapshots in JSON, RON and postcard.

#[path = "../any_type/colony.rs"]
mod colony;
mod edits;
mod values;

use colony::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use throng_ecs::{Entity, World};
use throng_state::{Hasher, Snapshot, StateHash};

fn hash(world: &World) -> StateHash {
    Hasher::new().hash(world).unwrap()
}

fn restored(snapshot: Snapshot) -> World {
    let mut world = World::new();
    snapshot.restore(&mut world).unwrap();
    world
}

fn to_json(world: &World) -> Value {
    serde_json::from_str(&serde_json::to_string(&Snapshot::of(world).unwrap()).unwrap()).unwrap()
}

fn from_json(json: &Value) -> World {
    restored(serde_json::from_str(&format!("{json:#}")).unwrap())
}

/// The world after JSON, RON and postcard.
fn round_trips(world: &World) -> [World; 3] {
    let snapshot = Snapshot::of(world).unwrap();
    [
        serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap(),
        ron::from_str(&ron::to_string(&snapshot).unwrap()).unwrap(),
        postcard::from_bytes(&postcard::to_allocvec(&snapshot).unwrap()).unwrap(),
    ]
    .map(restored)
}

#[test]
fn every_format_keeps_every_place() {
    round_trips(&world().0).iter().for_each(assert_is_the_colony);
}

#[test]
fn the_first_text_version_opens_whole() {
    let text = include_str!("../../../../tests/formats/snapshot-1.json");
    assert_is_the_colony(&restored(serde_json::from_str(text).unwrap()));
}

#[test]
fn json_has_the_entities_and_resources_by_name() {
    let json = to_json(&world().0);
    let ada = json!({
        "Name": "Ada",
        "Body": { "place": [1.5, "-0.0"], "health": 10 },
        "Inventory": { "items": { "wood": 3, "st.one": 1 }, "tools": ["Saw", "Axe"], "is_locked": true },
        "Route": [[1, 2]],
    });
    assert_eq!(json["entities"]["1v1"], ada);
    let job = json!({ "Then": [{ "Haul": { "load": 7, "to": "1v1" } }, { "Use": "Saw" }] });
    assert_eq!(json["entities"]["2v1"]["Job"], job);
    let cells = json!([[[-1, 2], "Saw"], [[0, 0], "Axe"]]);
    let stores = json!({ "day": 3, "cells": cells, "wear": { "Saw": 0.1, "Axe": 0.25 } });
    assert_eq!(json["resources"], json!({ "Stores": stores }));
    assert_eq!(json["flags"], json!({ "Asleep": ["2v1"] }));
}

#[test]
fn a_file_of_types_that_the_program_lacks_goes_through_json_unchanged() {
    let file = include_bytes!("../../../../tests/formats/snapshot-1.world");
    let snapshot = Snapshot::from_bytes(file).unwrap();
    let again: Snapshot = serde_json::from_str(&serde_json::to_string(&snapshot).unwrap()).unwrap();
    assert_eq!(again.diff(&snapshot), []);
}

#[test]
fn an_id_is_text_or_a_number() {
    let mut world = World::new();
    let ids = [world.spawn(()), world.spawn_local(()), Entity::NONE, Entity::from_bits(u64::MAX)];
    let text = serde_json::to_string(&ids).unwrap();
    assert_eq!(text, r#"["0v1","local 0v1","0v0","local 2147483647v4294967295"]"#);
    assert_eq!(serde_json::from_str::<[Entity; 4]>(&text).unwrap(), ids);
    assert_eq!(postcard::from_bytes(&postcard::to_allocvec(&ids).unwrap()), Ok(ids));
    assert!(serde_json::from_str::<Entity>(r#""2147483648v1""#).is_err());
}

/// Makes one of many sorts of change.
fn change(world: &mut World, ids: &mut Vec<Entity>, (sort, number): (u8, u8)) {
    let id = ids[usize::from(number) % ids.len()];
    match sort {
        0 | 1 => ids.push(world.spawn((inventory(number.into()),))),
        _ if !world.contains(id) => {}
        2 => _ = world.despawn(id),
        3 => _ = world.insert(id, job(id)),
        4 => _ = world.remove::<Inventory>(id),
        5 => _ = world.insert(id, diary()),
        6 => _ = world.share(id, Name((number % 3).to_string())),
        7 => _ = world.set_flag::<Asleep>(id, number % 2 == 0),
        _ => _ = world.set_parent(id, ids[0]),
    }
}

#[test]
fn a_loaded_world_has_the_same_hash_and_the_same_future() {
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(3), cases: 60, ..ProptestConfig::default() };
    let changes = || prop::collection::vec((0..9_u8, any::<u8>()), 0..80);
    proptest!(config, |(past in changes(), future in changes())| {
        let (mut world, mut ids) = world();
        past.into_iter().for_each(|it| change(&mut world, &mut ids, it));
        let copies = round_trips(&world);
        let outcome = |mut world: World| {
            let (start, mut ids) = (hash(&world), ids.clone());
            future.iter().for_each(|&it| change(&mut world, &mut ids, it));
            (start, hash(&world), ids, to_json(&world))
        };
        let expected = outcome(world);
        for copy in copies {
            assert_eq!(outcome(copy), expected);
        }
    });
}
