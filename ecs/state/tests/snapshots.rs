//! Restores, files and diffs.

mod sample;

use std::panic::{AssertUnwindSafe, catch_unwind};

use sample::*;
use throng_ecs::{Encode, Entity, Fragment, Parent, PerChunk, Resource, Template, Value, World};
use throng_state::{Hasher, Snapshot, SnapshotError, clone_world};

/// It panics when it is dropped, unless it is empty.
#[derive(Clone, PartialEq, Fragment)]
#[channel(sim)]
struct Trap(Vec<u8>);

impl Drop for Trap {
    fn drop(&mut self) {
        assert!(self.0.is_empty());
    }
}

#[test]
fn spawns_after_each_restore_get_the_same_ids_and_walk_order() {
    let (mut world, _) = world();
    let snapshot = Snapshot::of(&world).unwrap();
    let carry_on = |world: &mut World| {
        let ids: Vec<_> =
            world.spawn_batch([(Banner(0),); 3]).chain([world.spawn((Asleep,))]).collect();
        (ids, world.query::<Entity>().iter().collect::<Vec<_>>(), hash(world))
    };
    let mut clone = clone_world(&world).unwrap();
    let expected = carry_on(&mut world);
    for _ in 0..2 {
        snapshot.restore(&mut world).unwrap();
        assert_eq!(carry_on(&mut world), expected);
    }
    assert_eq!(carry_on(&mut clone), expected);
}

#[test]
fn the_first_file_format_opens_whole() {
    let (original, ids) = world();
    let mut loaded = World::new();
    let file = include_bytes!("../../../tests/formats/snapshot-1.world");
    Snapshot::from_bytes(file).unwrap().restore(&mut loaded).unwrap();
    assert_eq!(hash(&loaded), hash(&original));
    assert_eq!(loaded.field(ids[8], "Mana", "points"), Ok(Value::F32(5.0)));
    assert_eq!(loaded.get::<Path>(ids[7]).unwrap().0, [[1, 2], [3, 4]]);
    assert_eq!(loaded.get::<Owner>(ids[6]).unwrap().0, 1);
    assert_eq!(loaded.get::<Parent>(ids[3]).unwrap().get(), ids[4]);
    assert_eq!(loaded.resource::<Level>().0, "marsh");
}

#[test]
fn a_snapshot_that_does_not_fit_leaves_the_world_unchanged() {
    let snapshot = Snapshot::of(&world().0).unwrap();
    let mut other = World::new();
    other.define("Mana", throng_ecs::Channel::Sim, &[("points", Value::U8(0))]).unwrap();
    other.spawn((Banner(1),));
    let before = hash(&other);
    let error = snapshot.restore(&mut other).unwrap_err();
    assert!(matches!(&error, SnapshotError::Mismatch(cause) if cause.contains("Mana")), "{error}");
    assert_eq!(hash(&other), before);
}

#[test]
fn a_save_replaces_the_old_file_only_when_it_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("game.save"), folder.path().join("old inode"));
    Snapshot::default().save(&path).unwrap();
    std::fs::hard_link(&path, &link).unwrap();
    Snapshot::of(&world().0).unwrap().save(&path).unwrap();
    assert_eq!([&link, &path].map(|it| Snapshot::load(it).unwrap().entities()), [0, 8]);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2, "nothing is left beside it");
    assert!(Snapshot::default().save(&folder).is_err());
}

#[test]
fn a_diff_names_entity_fragment_field_and_both_values() {
    type Change = fn(&mut World, &[Entity]);
    let cases: [(Change, &str); 11] = [
        (
            |world, ids| world.get_mut::<Body>(ids[0]).unwrap().place[1] = 0.25,
            "entity 0v1: Body.place.1: 0.5 != 0.25",
        ),
        (
            |world, ids| world.get_mut::<Body>(ids[0]).unwrap().place[0] = -0.0,
            "entity 0v1: Body.place.0: 0.0 != -0.0",
        ),
        (
            |world, ids| world.set_field(ids[7], "Path", "1.0", 9_i16).unwrap(),
            "entity 7v1: Path.1.0: 3 != 9",
        ),
        (
            |world, ids| world.get_mut::<Path>(ids[8]).unwrap().0.truncate(1),
            "entity 8v1: Path.1.0: 3 != absent",
        ),
        (
            |world, ids| world.shared_mut::<Banner>(ids[7]).unwrap().0 = 0,
            "entity 7v1: Banner (shared).value: 6 != 0",
        ),
        (
            |world, ids| world.set_flag::<Asleep>(ids[5], false).unwrap(),
            "entity 5v1: Asleep (flag): present != absent",
        ),
        (|world, ids| world.insert(ids[6], Owner(2)).unwrap(), "entity 6v1: Owner.value: 1 != 2"),
        (|world, _| _ = world.spawn(()), "entity 1v2: absent != present"),
        (|world, _| world.resource_mut::<Score>().points = 4, "Score.points: 3 != 4"),
        (|world, _| world.insert_resource(Level("march".into())), r#"Level.0: "marsh" != "march""#),
        (|world, _| world.sort_rows(|body: &Body| !(body.place[0] as u32)), "(world).walk_order."),
    ];
    for (change, expected) in cases {
        let (mut world, ids) = world();
        let before = Snapshot::of(&world).unwrap();
        change(&mut world, &ids);
        let first = before.diff(&Snapshot::of(&world).unwrap())[0].to_string();
        assert!(first.starts_with(expected), "{first}");
    }
}

#[test]
fn hashing_reads_only_the_columns_that_were_lent_mutably() {
    let (mut world, mut hasher) = (World::with_chunk_rows(100), Hasher::new());
    let first =
        world.spawn_batch([(Body { place: [0.0; 2], health: 1 }, Banner(0)); 1000]).next().unwrap();
    let mut bytes_read = |world: &World| {
        assert_eq!(hasher.hash(world).unwrap(), hash(world));
        hasher.bytes_read()
    };
    assert_eq!(bytes_read(&world), 1000 * (8 + 12 + 2));
    assert_eq!(world.query::<&Body>().iter().count(), 1000);
    assert_eq!(bytes_read(&world), 0);
    world.query::<(&Body, &mut Banner)>().iter().for_each(|(_, banner)| banner.0 = 1);
    assert_eq!(bytes_read(&world), 1000 * 2);
    world.lookup::<&mut Body>().get_mut(first).unwrap().health = 0;
    assert_eq!(bytes_read(&world), 100 * 12);

    let before = Snapshot::of(&world).unwrap();
    world.get_mut::<Banner>(first).unwrap().0 = 2;
    assert_eq!(bytes_read(&world), 100 * 2);
    before.restore(&mut world).unwrap();
    assert_eq!(bytes_read(&world), 100 * 2, "a restore keeps the other columns");
    assert_eq!(bytes_read(&clone_world(&world).unwrap()), 0);
    let mut loaded = World::new();
    Snapshot::from_bytes(&before.to_bytes().unwrap()).unwrap().restore(&mut loaded).unwrap();
    assert_eq!(bytes_read(&loaded), 1000 * (8 + 12 + 2));
}

#[test]
fn a_drop_that_panics_during_a_restore_finds_the_world_already_whole() {
    let (mut world, _) = world();
    let trap = world.spawn((Trap(vec![]),));
    let (snapshot, expected) = (Snapshot::of(&world).unwrap(), hash(&world));
    world.get_mut::<Trap>(trap).unwrap().0.push(1);
    world.spawn((Path(vec![[0, 0]]),));
    assert!(catch_unwind(AssertUnwindSafe(|| snapshot.restore(&mut world))).is_err());
    world.check_invariants();
    assert_eq!(hash(&world), expected);
}

#[test]
fn an_unhashed_field_is_saved_but_neither_hashed_nor_compared() {
    #[derive(Encode, Resource)]
    #[channel(sim)]
    struct Tide {
        #[unhashed]
        cache: Vec<u8>,
        level: u32,
    }
    let state = |level, cache| {
        let mut world = World::new();
        world.insert_resource(Tide { cache, level });
        let file = Snapshot::of(&world).unwrap().to_bytes().unwrap();
        (Hasher::new().hash(&world).unwrap(), Snapshot::from_bytes(&file).unwrap())
    };
    let [first, cached, higher] = [state(1, vec![]), state(1, vec![7]), state(2, vec![7])];
    assert_eq!(first.0, cached.0);
    assert_ne!(first.0, higher.0);
    assert!(first.1.diff(&cached.1).is_empty());
    let differences: Vec<_> = first.1.diff(&higher.1).iter().map(ToString::to_string).collect();
    assert_eq!(differences, ["Tide.level: 1 != 2"]);

    let mut world = World::new();
    cached.1.restore(&mut world).unwrap();
    assert_eq!(world.resource::<Tide>().cache, [7]);
}

#[test]
fn a_resource_s_field_that_is_a_keyword_is_saved_under_its_plain_name() {
    #[derive(Encode, Resource)]
    #[channel(sim)]
    struct Omen {
        r#type: u8,
    }

    let [before, after] = [1, 2].map(|r#type| {
        let mut world = World::new();
        world.insert_resource(Omen { r#type });
        Snapshot::of(&world).unwrap()
    });
    assert_eq!(before.diff(&after)[0].to_string(), "Omen.type: 1 != 2");
}

#[test]
fn a_restore_is_complete_even_if_a_chunk_fragment_panics_as_it_is_dropped() {
    let (mut world, mut template) = (World::with_chunk_rows(2), Template::new());
    template.per_chunk(Trap(Vec::new()));
    let kept = Vec::from_iter(template.spawn(&mut world, [(); 3]).unwrap());
    let snapshot = Snapshot::of(&world).unwrap();
    let later = Vec::from_iter(template.spawn(&mut world, [(); 9]).unwrap());
    let mut chunks = world.query::<PerChunk<&mut Trap>>();
    chunks.chunks().next().unwrap().slices().0.push(1);
    drop(chunks);

    assert!(catch_unwind(AssertUnwindSafe(|| snapshot.restore(&mut world))).is_err());
    world.check_invariants();
    assert!(kept.iter().all(|&it| world.has::<Trap>(it)));
    assert!(!later.iter().any(|&it| world.contains(it)));
    assert_eq!(Snapshot::of(&world).unwrap().diff(&snapshot), []);
}

#[test]
fn a_restore_calls_its_hooks_once_the_state_is_in_place() {
    #[derive(Resource)]
    #[channel(derived)]
    struct Counts(Vec<usize>);

    let (mut world, _) = world();
    let (snapshot, before) = (Snapshot::of(&world).unwrap(), world.len());
    world.insert_resource(Counts(Vec::new()));
    world.on_restore(|world| world.resource_mut::<Counts>().0.push(world.len()));
    world.spawn(());
    snapshot.restore(&mut world).unwrap();
    assert_eq!(world.resource::<Counts>().0, [before]);
}

#[test]
fn the_hash_and_its_parts_never_change() {
    let mut hasher = Hasher::new();
    assert_eq!(hasher.hash(&world().0).unwrap().to_string(), "f7b444be589a8516");
    let digest = hasher.digest().unwrap();
    let parts: Vec<_> = digest.parts().filter(|it| !it.0.starts_with("ecs::")).collect();
    let expected = [
        ("(world)", 0x4ad3_580e_a755_917c),
        ("Asleep", 0x09a0_55fa_8a7a_af82),
        ("Banner", 0xf68b_4450_83c9_17be),
        ("Body", 0x8a8b_a736_82e5_ba4b),
        ("Mana", 0xdfc4_c707_9fdb_45d7),
        ("Path", 0xcb32_785d_c29a_baa3),
        ("Level", 0x8589_c509_1c29_cbce),
        ("Score", 0x30ca_502a_57c0_c389),
    ];
    assert_eq!(parts, expected);
}

#[test]
fn a_diff_of_large_chunks_finds_each_change_in_any_order_of_rows() {
    let mut world = World::with_chunk_rows(300);
    let body = |at: u32| (Body { place: [at as f32, 0.0], health: at * 7919 % 1000 },);
    let ids: Vec<_> = world.spawn_batch((0..1000).map(body)).collect();
    let (before, changed) =
        (Snapshot::of(&world).unwrap(), [0, 63, 64, 299, 300, 999].map(|at| ids[at]));
    changed.iter().for_each(|&entity| world.get_mut::<Body>(entity).unwrap().place[1] = 1.0);
    for _ in 0..2 {
        let differences = before.diff(&Snapshot::of(&world).unwrap());
        assert_eq!(Vec::from_iter(differences.iter().filter_map(|it| it.entity)), changed);
        world.sort_rows(|body: &Body| body.health);
    }
}
