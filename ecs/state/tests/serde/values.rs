//! Values that text formats tend to change.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use throng_ecs::{Encode, Entity, Event, Events, Fragment, Resource, World};
use throng_state::Snapshot;

use crate::{from_json, hash, round_trips, to_json};

#[derive(Fragment)]
#[channel(sim)]
struct Numbers {
    narrow: Vec<f32>,
    wide: Vec<f64>,
    whole: Vec<(u64, i64, u128, i128)>,
}

/// What a tool does that holds each number as an `f64`, and has no negative zero.
fn through_f64(json: &mut Value) {
    match json {
        Value::Number(number) => *json = json!(number.as_f64().unwrap() + 0.0),
        Value::Array(items) => items.iter_mut().for_each(through_f64),
        Value::Object(entries) => entries.values_mut().for_each(through_f64),
        _ => {}
    }
}

fn assert_is_kept(value: impl Send + Sync + 'static) {
    let mut world = World::new();
    world.spawn((value,));
    let mut json = to_json(&world);
    through_f64(&mut json["entities"]);
    for copy in round_trips(&world).into_iter().chain([from_json(&json)]) {
        assert_eq!(Snapshot::of(&copy).unwrap().diff(&Snapshot::of(&world).unwrap()), []);
        assert_eq!(hash(&copy), hash(&world));
    }
}

#[test]
fn extreme_numbers_keep_their_bits() {
    // The last `f32` changes if its text is read as an `f64` first.
    let narrow = [
        f32::NAN,
        -f32::NAN,
        f32::from_bits(0x7f80_0001),
        f32::INFINITY,
        -0.0,
        f32::MAX,
        1e-45,
        7.038531e-26,
    ];
    let wide =
        [f64::NAN, f64::from_bits(u64::MAX), f64::NEG_INFINITY, -0.0, f64::MIN, 5e-324, 0.1 + 0.2];
    let whole = vec![(u64::MAX, i64::MIN, u128::MAX, i128::MIN), ((1 << 53) + 1, -1, 0, -1)];
    assert_is_kept(Numbers { narrow: narrow.into(), wide: wide.into(), whole });
}

#[test]
fn random_numbers_keep_their_bits() {
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 10, ..ProptestConfig::default() };
    proptest!(config, |(bits in prop::collection::vec(any::<u64>(), 1000))| {
        let decimal = |it: &u64| format!("{}e-{}", (it >> 14) >> (it % 50), it % 23).parse::<f64>().unwrap();
        assert_is_kept(Numbers {
            narrow: bits.iter().map(|&it| f32::from_bits(it as u32)).collect(),
            wide: bits.iter().flat_map(|it| [f64::from_bits(*it), decimal(it)]).collect(),
            whole: bits.iter().map(|&it| (it >> (it % 64), it as i64 >> (it % 64), 0, 0)).collect(),
        });
    });
}

#[test]
fn awkward_shapes_are_kept() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Encode)]
    struct Id(i128);

    struct Secret(u16);

    impl Encode for Secret {
        fn encode(&self, output: &mut Vec<u8>) {
            self.0.encode(output);
        }

        fn decode(input: &mut &[u8]) -> Option<Self> {
            u16::decode(input).map(Self)
        }
    }

    #[derive(Fragment)]
    #[channel(sim)]
    struct Sealed(Secret);

    #[derive(Fragment)]
    #[channel(sim)]
    struct Awkward {
        options: [Option<Option<()>>; 3],
        by_id: BTreeMap<Id, BTreeMap<bool, char>>,
        by_entity: BTreeMap<Entity, Result<u8, String>>,
        by_option: BTreeMap<Option<String>, Box<[u8]>>,
    }

    assert_is_kept(Sealed(Secret(0xab01)));
    assert_is_kept(Awkward {
        options: [None, Some(None), Some(Some(()))],
        by_id: [
            (Id(i128::MIN), [(true, '"')].into()),
            (Id(9), [].into()),
            (Id(10), [(false, '\0')].into()),
        ]
        .into(),
        by_entity: [(Entity::NONE, Ok(1)), (Entity::from_bits(7), Err("\u{1f600}\n".into()))]
            .into(),
        by_option: [(None, [1].into()), (Some(String::new()), [].into())].into(),
    });
}

#[test]
fn a_resource_with_one_unnamed_field_is_written_as_that_field() {
    #[derive(Encode, Resource)]
    #[channel(content)]
    struct Title(String);

    let mut world = World::new();
    world.insert_resource(Title("Marsh".into()));
    assert_eq!(to_json(&world)["resources"], json!({ "Title": "Marsh" }));
    assert_eq!(from_json(&to_json(&world)).resource::<Title>().0, "Marsh");
}

#[test]
fn json_that_is_too_deep_to_read_is_not_written() {
    #[derive(Fragment)]
    #[channel(sim)]
    struct Link {
        next: Option<Box<Link>>,
    }

    let nested = |depth: usize| {
        let mut world = World::new();
        world
            .spawn(((1..depth).fold(Link { next: None }, |it, _| Link { next: Some(it.into()) }),));
        world
    };
    assert_eq!(hash(&from_json(&to_json(&nested(120)))), hash(&nested(120)));
    let error = serde_json::to_string(&Snapshot::of(&nested(121)).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "entity 0v1: `Link` is nested more than 120 deep");
}

#[test]
fn a_queue_of_events_is_readable() {
    #[derive(Encode, Event)]
    #[channel(sim)]
    struct Born {
        name: String,
    }

    let (mut world, mut births) = (World::new(), Events::<Born>::default());
    births.send(Born { name: "Cy".into() });
    world.insert_resource(births);
    let json = to_json(&world);
    let queue = json["resources"].as_object().unwrap().values().next().unwrap();
    assert_eq!(*queue, json!([{ "deliveries_left": 0, "event": { "name": "Cy" } }]));
    assert_eq!(hash(&from_json(&json)), hash(&world));
}
