//! A small world with something of every sort that a snapshot holds.
#![allow(dead_code, reason = "each test file uses its own part")]

use throng_ecs::{Channel, Encode, Entity, Fragment, Resource, Tag, Template, Value, World};
use throng_state::{Hasher, Snapshot, StateHash};

#[derive(Clone, Copy, PartialEq, Fragment)]
#[channel(sim)]
#[repr(C)]
pub struct Body {
    pub place: [f32; 2],
    pub health: u32,
}

#[derive(Clone, Fragment)]
#[channel(sim)]
pub struct Path(pub Vec<[i16; 2]>);

#[derive(Clone, Copy, PartialEq, Fragment)]
#[channel(sim)]
pub struct Banner(pub u16);

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
pub struct Asleep;

#[derive(Clone, Copy, Fragment)]
#[channel(net)]
pub struct Owner(pub u8);

#[derive(Encode, Resource)]
#[channel(sim)]
pub struct Score {
    pub points: u32,
    pub names: Vec<String>,
}

#[derive(Encode, Resource)]
#[channel(content)]
pub struct Level(pub String);

pub fn world() -> (World, Vec<Entity>) {
    let mut world = World::with_chunk_rows(4);
    world.define("Mana", Channel::Sim, &[("points", Value::F32(5.0))]).unwrap();
    world.insert_resource(Score { points: 3, names: vec!["é".into()] });
    world.insert_resource(Level("marsh".into()));
    let body = |at: u32| (Body { place: [at as f32, 0.5], health: 10 },);
    let mut ids: Vec<_> = world.spawn_batch((0..7).map(body)).collect();
    let mut scout = Template::new();
    scout.with(Path(vec![[1, 2], [3, 4]])).with_named("Mana");
    scout.shared(Banner(6)).per_chunk(Banner(1));
    ids.extend(scout.spawn(&mut world, (7..9).map(body)).unwrap());
    world.despawn(ids[1]).unwrap();
    world.share_constant(ids[2], Banner(2)).unwrap();
    world.set_parent(ids[3], ids[4]).unwrap();
    world.set_flag::<Asleep>(ids[5], true).unwrap();
    world.insert(ids[6], Owner(1)).unwrap();
    (world, ids)
}

pub fn hash(world: &World) -> StateHash {
    Hasher::new().hash(world).unwrap()
}

pub fn file() -> Vec<u8> {
    Snapshot::of(&world().0).unwrap().to_bytes().unwrap()
}

pub fn body() -> Vec<u8> {
    let file = file();
    lz4_flex::decompress(&file[20..file.len() - 8], u32::decode(&mut &file[12..]).unwrap() as usize)
        .unwrap()
}

/// A file with a right checksum round any body, as `docs/snapshots.md` lays it out.
pub fn seal(body: &[u8], version: u32, length: usize) -> Vec<u8> {
    let (mut file, packed) = (b"\x89THRONG\n".to_vec(), lz4_flex::compress(body));
    [version, length as u32, packed.len() as u32].encode(&mut file);
    file.extend(packed);
    twox_hash::XxHash3_64::oneshot(&file).encode(&mut file);
    file
}

/// Any body must be refused and leave the world as it was, or else give a sound world. Returns whether it was
/// restored, so that a test can show that its inputs get past the checksum and the validation.
pub fn try_body(body: &[u8]) -> bool {
    let Ok(mut snapshot) = Snapshot::from_bytes(&seal(body, 1, body.len())) else { return false };
    let (mut world, _) = world();
    let (before, original) = (hash(&world), Snapshot::of(&world).unwrap());
    let migrated = snapshot.migrate(&world, &[]);
    let same = original.diff(&snapshot).is_empty();
    let is_restored = migrated.and_then(|_| snapshot.restore(&mut world)).is_ok();
    if !is_restored || same {
        assert_eq!(hash(&world), before);
    }
    world.check_invariants();
    world.despawn_all(world.query::<()>().including_disabled().select());
    assert!(world.is_empty());
    is_restored
}
