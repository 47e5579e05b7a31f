//! Format version 2, and values that cannot be saved or loaded.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_ecs::state::SHALLOW_DEPTH;
use throng_ecs::{Encode, Fragment, Resource, StateError, World};
use throng_state::{Hasher, Snapshot, SnapshotError};

use crate::colony::*;
use crate::forms::{Even, Pairs};
use crate::{hash, restored, saved};

fn file(world: &World) -> Vec<u8> {
    Snapshot::of(world).unwrap().to_bytes().unwrap()
}

pub fn body(world: &World) -> Vec<u8> {
    let file = file(world);
    let length = u32::decode(&mut &file[12..]).unwrap();
    lz4_flex::decompress(&file[20..file.len() - 8], length as usize).unwrap()
}

/// Opens a file that has a right checksum round any body.
pub fn open(body: &[u8]) -> Result<Snapshot, SnapshotError> {
    let (mut file, packed) = (b"\x89THRONG\n".to_vec(), lz4_flex::compress(body));
    [2, body.len() as u32, packed.len() as u32].encode(&mut file);
    file.extend(packed);
    twox_hash::XxHash3_64::oneshot(&file).encode(&mut file);
    Snapshot::from_bytes(&file)
}

pub fn replaced(body: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = body.windows(old.len()).position(|it| it == old).unwrap();
    [&body[..at], new, &body[at + old.len()..]].concat()
}

#[test]
fn the_second_file_format_opens_whole() {
    let file = include_bytes!("../../../../tests/formats/snapshot-2.world");
    assert_eq!(file[8], 2);
    let world = restored(&Snapshot::from_bytes(file).unwrap());
    assert_is_the_colony(&world);
    assert_eq!(hash(&world).to_string(), "624ffe3d6f1006f1");
}

#[test]
fn only_a_world_that_needs_it_gets_the_second_format() {
    #[derive(Encode, Resource)]
    #[channel(sim)]
    struct Roll(Vec<Option<String>>, Tool);

    let mut world = World::new();
    world.spawn((BODY, Route(vec![[1, 2]])));
    world.insert_resource(Roll(vec![None], Tool::Axe));
    assert_eq!(file(&world)[8], 1);
    world.insert_resource(stores());
    assert_eq!(file(&world)[8], 2);

    let first = include_bytes!("../../../../tests/formats/snapshot-1.world");
    assert_eq!(Snapshot::from_bytes(first).unwrap().to_bytes().unwrap(), first);
}

#[test]
fn a_bad_value_is_named_before_the_world_changes() {
    let (mut world, ids) = world();
    world.insert(ids[0], Pairs(vec![Even(0xee), Even(0xec)], 0)).unwrap();
    let (body, before) = (body(&world), hash(&world));
    let mut refusal = |old: &[u8], new: &[u8]| {
        let error = open(&replaced(&body, old, new)).and_then(|it| it.restore(&mut world));
        error.unwrap_err().to_string()
    };
    assert!(refusal(b"Ada", b"A\xffa").ends_with("damaged: entity 1v1: `Name` is not UTF-8"));
    assert!(refusal(b"sun", b"\xffun").ends_with("entity 2v1: `Diary.pages.0.1` is not UTF-8"));
    assert!(refusal(b"wood", b"iron").ends_with(r#"`Inventory.items["iron"]` is out of order"#));
    assert!(refusal(&[0xee, 0xec], &[0xee, 1]).contains("a value of `Pairs`"));
    assert!(
        refusal(&[255, 2, 1, 0, 0], &[255, 2, 1, 255, 2])
            .ends_with("`Stores.cells[(-1, 2)]` is there twice")
    );
    assert!(
        refusal(&[255, 2, 1, 0, 0], &[255, 2, 1, 254, 2])
            .ends_with("`Stores.cells[(-2, 2)]` is out of order")
    );
    assert_eq!(hash(&world), before);
}

#[derive(Fragment)]
#[channel(sim)]
pub struct Chain(Option<Box<Chain>>);

impl Chain {
    pub fn of(boxes: usize) -> Self {
        (0..boxes).fold(Self(None), |rest, _| Self(Some(Box::new(rest))))
    }
}

impl Drop for Chain {
    fn drop(&mut self) {
        while let Some(mut next) = self.0.take() {
            self.0 = next.0.take();
        }
    }
}

#[test]
fn a_long_chain_is_saved_whole_or_refused_by_name() {
    #[derive(Encode, Resource)]
    #[channel(sim)]
    struct Queue(Chain);

    let mut world = World::new();
    let id = world.spawn((Chain::of(SHALLOW_DEPTH),));
    let longest = saved(&world);
    assert_eq!(hash(&restored(&longest)), hash(&world));
    world.insert(id, Chain::of(SHALLOW_DEPTH - 1)).unwrap();
    assert_eq!(longest.diff(&saved(&world)).len(), 1);

    let mut hasher = Hasher::new();
    for boxes in [SHALLOW_DEPTH + 1, 300_000] {
        world.insert(id, Chain::of(boxes)).unwrap();
        assert_eq!(Snapshot::of(&world).unwrap_err(), StateError::TooDeep("Chain".into()));
        for _ in 0..2 {
            assert_eq!(hasher.hash(&world), Err(StateError::TooDeep("Chain".into())));
        }
        assert!(world.field(id, "Chain", "value").is_err());
    }
    longest.restore(&mut world).unwrap();
    world.insert_resource(Queue(Chain::of(300_000)));
    assert_eq!(Snapshot::of(&world).unwrap_err(), StateError::TooDeep("Queue".into()));
    assert_eq!(hasher.hash(&world), Err(StateError::TooDeep("Queue".into())));
}

#[test]
fn a_file_with_a_longer_chain_is_refused() {
    let column = |boxes: usize| {
        let (mut value, mut column) = (Vec::new(), Vec::new());
        [vec![1_u8; boxes], vec![0]].concat().encode(&mut value);
        value.encode(&mut column);
        column
    };
    let mut world = World::new();
    world.spawn((Chain::of(3),));
    let body = body(&world);
    for boxes in [SHALLOW_DEPTH + 1, 300_000] {
        let error = open(&replaced(&body, &column(3), &column(boxes)))
            .and_then(|it| it.restore(&mut world));
        assert!(error.unwrap_err().to_string().contains("`Chain` is nested too deep"));
    }
}

#[test]
fn a_list_that_could_not_be_read_back_is_not_saved() {
    #[derive(Fragment)]
    #[channel(sim)]
    struct Tally(Vec<()>, u8);

    let mut world = World::new();
    world.spawn((Tally(vec![(); 70_000], 0),));
    let error = Snapshot::of(&world).unwrap().to_bytes().unwrap_err().to_string();
    assert!(error.contains("cannot be saved: entity 0v1: `Tally.0` has a count"), "{error}");
}

#[test]
fn an_altered_body_is_refused_or_gives_a_world_that_saves_again() {
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 10_000, ..ProptestConfig::default() };
    let edits = prop::collection::vec((any::<usize>(), prop_oneof![0..13_u8, any::<u8>()]), 1..3);
    let (original, accepted) = (saved(&world().0), Cell::new(0));
    let (body, before) = (body(&world().0), hash(&world().0));
    proptest!(config, |(edits in edits)| {
        let mut altered = body.clone();
        edits.into_iter().for_each(|(at, byte)| altered[at % body.len()] = byte);
        let Ok(mut snapshot) = open(&altered) else { return Ok(()) };
        let (mut world, is_same) = (world().0, original.diff(&snapshot).is_empty());
        let is_restored = snapshot.migrate(&world, &[]).and_then(|_| snapshot.restore(&mut world)).is_ok();
        if !is_restored || is_same {
            assert_eq!(hash(&world), before);
        }
        assert_eq!(hash(&restored(&saved(&world))), hash(&world));
        accepted.update(|count| count + usize::from(is_restored && !is_same));
    });
    assert!(accepted.get() > 100, "{accepted:?}");
}
