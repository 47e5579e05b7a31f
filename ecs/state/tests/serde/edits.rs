//! JSON that people and tools have changed.

use serde_json::{Value, json};
use throng_ecs::{Encode, Entity, Relation, World};
use throng_state::Snapshot;

use crate::colony::*;
use crate::{from_json, to_json};

fn reverse_keys(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(reverse_keys),
        Value::Object(entries) => {
            entries.values_mut().for_each(reverse_keys);
            *entries = std::mem::take(entries).into_iter().rev().collect();
        }
        _ => {}
    }
}

#[test]
fn the_order_of_keys_does_not_matter() {
    let mut json = to_json(&world().0);
    reverse_keys(&mut json);
    json["entities"]["1v1"]["Inventory"]["tools"] = json!(["Axe", "Saw"]);
    assert!(json.to_string().starts_with(r#"{"types""#));
    assert_is_the_colony(&from_json(&json));
    json.sort_all_objects();
    assert_is_the_colony(&from_json(&json));
}

#[test]
fn values_fragments_and_entities_can_be_changed_by_hand() {
    let (original, ids) = world();
    let mut json = to_json(&original);
    let entities = &mut json["entities"];
    entities["1v1"]["Inventory"]["items"]["apple"] = json!(2.0);
    entities["1v1"]["Body"]["place"] = json!([3, "inf"]);
    entities["3v1"]["Job"] = json!({ "Haul": { "load": 1 } });
    entities["9v1"] = json!({ "Name": "Cy", "ecs::Disabled": {} });
    entities.as_object_mut().unwrap().remove("2v1");
    let mut world = from_json(&json);
    world.check_invariants();

    assert_eq!(world.get::<Inventory>(ids[0]).unwrap().items["apple"], 2);
    assert_eq!(world.get::<Body>(ids[0]).unwrap().place, [3.0, f32::INFINITY]);
    assert_eq!(*world.get::<Job>(ids[2]).unwrap(), Job::Haul { load: 1, to: None });
    assert_eq!(world.get::<Name>(Entity::from_bits(1 << 32 | 9)).unwrap().0, "Cy");
    assert_eq!(world.len(), 5);
    let later: Vec<_> = world.spawn_batch([(); 10]).collect();
    assert!(!world.contains(ids[1]) && later.iter().any(|it| it.index() == ids[1].index()));
}

#[test]
fn an_older_save_is_migrated_even_if_its_keys_were_reordered() {
    let mut json = to_json(&world().0);
    reverse_keys(&mut json);
    let older = json.to_string().replace("is_locked", "was_locked").replace("\"day\"", "\"week\"");
    let (mut world, ids) = world();
    let mut snapshot: Snapshot = serde_json::from_str(&older).unwrap();
    assert!(snapshot.restore(&mut world).is_err());
    snapshot.migrate(&world, &[]).unwrap();
    snapshot.restore(&mut world).unwrap();
    assert_eq!(
        *world.get::<Inventory>(ids[0]).unwrap(),
        Inventory { is_locked: false, ..inventory(3) }
    );
    assert_eq!(*world.resource::<Stores>(), stores());
}

#[test]
fn an_error_names_the_entity_the_fragment_and_the_field() {
    let text = to_json(&world().0).to_string();
    for (old, new, expected) in [
        (
            r#""wood":3"#,
            r#""wood":-3"#,
            r#"entity 1v1: `Inventory.items["wood"]` must be a number that fits in u32, not -3"#,
        ),
        (r#""wood":3"#, r#""wood":3.5"#, "not 3.5"),
        (
            r#""wood":3"#,
            r#""st.one":3"#,
            r#"entity 1v1: `Inventory.items["st.one"]` is there twice"#,
        ),
        ("[1.5,", "[1e300,", "entity 1v1: `Body.place.0` must be a number that fits in f32"),
        ("[1.5,", "[1.5,1,", "entity 1v1: `Body.place` must be a list of 2, not a list of 3"),
        (
            r#""health":10"#,
            r#""helth":10"#,
            r#"entity 1v1: `Body` has no field "helth"; it has ["place", "health"]"#,
        ),
        (r#","health":10"#, "", "entity 1v1: `Body.health` is missing"),
        (r#""health":10"#, r#""health":1,"health":2"#, r#"`Body` has the field "health" twice"#),
        (
            r#"{"Use":"Saw"}"#,
            r#"{"Use":"Awl"}"#,
            r#"entity 2v1: `Job.Then.1.Use` has no variant "Awl"; it has ["Axe", "Saw"]"#,
        ),
        (r#"{"Use":"Saw"}"#, r#""Use""#, "`Job.Then.1` needs the fields of its variant"),
        (r#""to":"1v1""#, r#""to":1"#, "`Job.Then.0.Haul.to` must be an entity id"),
        (r#""Name":"Ada""#, r#""Nam":"Ada""#, "entity 1v1: `Nam` is not a fragment"),
        (r#""Name":"Ada""#, r#""Name":"Ada","Name":"Bo""#, r#""Name" is there twice"#),
        (r#""day":3"#, r#""day":null"#, "`Stores.day` must be a number that fits in u32, not null"),
        (r#""day":3,"#, "", "`Stores.day` is missing"),
        (r#""1v1":"#, r#""1v2":{},"1v1":"#, "entities 1v1 and 1v2 have one index"),
        (r#""1v1":"#, r#""2000000000v1":{},"1v1":"#, "is far past the last index; use 6v1"),
        (
            r#""Asleep":["2v1"]"#,
            r#""Asleep":["8v1"]"#,
            "the flag `Asleep` is on for 8v1, which does not exist",
        ),
        (r#""throng_snapshot":1"#, r#""throng_snapshot":2"#, "text version 2"),
    ] {
        assert!(text.contains(old), "{old}");
        let error = serde_json::from_str::<Snapshot>(&text.replacen(old, new, 1)).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

/// The JSON pointer of every value.
fn pointers(json: &Value, pointer: String, all: &mut Vec<String>) {
    match json {
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(at, it)| pointers(it, format!("{pointer}/{at}"), all));
        }
        Value::Object(entries) => {
            entries.iter().for_each(|(key, it)| pointers(it, format!("{pointer}/{key}"), all))
        }
        _ => {}
    }
    all.push(pointer);
}

#[test]
fn any_one_value_replaced_is_refused_or_gives_a_sound_world() {
    let (json, mut all, mut accepted) = (to_json(&world().0), Vec::new(), 0);
    pointers(&json, String::new(), &mut all);
    for pointer in all {
        let others = match json.pointer(&pointer).unwrap() {
            Value::Number(_) => {
                vec![json!(0), json!(1), json!(3), json!(u32::MAX), json!(u64::MAX)]
            }
            Value::String(_) => vec![json!("0"), json!("3v1"), json!("net"), json!("buffer")],
            _ => vec![json!(null), json!([]), json!({})],
        };
        for other in others {
            let (mut altered, mut world) = (json.clone(), World::new());
            *altered.pointer_mut(&pointer).unwrap() = other;
            let Ok(mut snapshot) = serde_json::from_value::<Snapshot>(altered) else { continue };
            serde_json::to_string(&snapshot).unwrap();
            if snapshot.migrate(&world, &[]).and_then(|_| snapshot.restore(&mut world)).is_ok() {
                world.check_invariants();
                accepted += 1;
            }
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn a_link_that_was_edited_at_one_end_is_refused() {
    #[derive(Encode, Relation)]
    #[channel(sim)]
    #[relation(many)]
    struct Owes(u8);

    let mut world = World::new();
    let [ada, bo, cy] = [(); 3].map(|()| world.spawn(()));
    world.link(ada, bo, Owes(7)).unwrap();
    world.set_parent(cy, ada).unwrap();
    let json = to_json(&world);
    assert_eq!(*from_json(&json).sources::<Owes>(bo), [ada]);
    type Edit = fn(&mut Value);
    let edits: [(Edit, &str); 4] = [
        (
            |it| it["0v1"]["Targets<Owes>"]["2v1"] = json!(1),
            "0v1: `Targets<Owes>` links to 2v1, which does not list it",
        ),
        (
            |it| it["1v1"]["Sources<Owes>"] = json!(["0v1", "0v1"]),
            "1v1: `Sources<Owes>` lists 0v1 twice",
        ),
        (
            |it| it["2v1"] = json!({}),
            "0v1: `ecs::Children` lists 2v1, which has no `ecs::Parent` link",
        ),
        (
            |it| _ = it.as_object_mut().unwrap().remove("1v1"),
            "links to 1v1, which does not list it",
        ),
    ];
    for (edit, expected) in edits {
        let mut json = json.clone();
        edit(&mut json["entities"]);
        let error = serde_json::from_value::<Snapshot>(json).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}
