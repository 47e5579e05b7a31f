//! The rows that copy, compare and hash a world.

use std::hint::black_box;

use throng_ecs::Fragment;
use throng_ecs_jobs::values::{self, checksum, digest_text};
use throng_ecs_jobs::{Row, Scene, Size, Workload};
use throng_state::{Hasher, Snapshot};

use crate::library::{Throng, heal_one};

#[derive(Clone, Fragment)]
#[channel(sim)]
struct Colonist {
    name: String,
    items: Vec<u32>,
}

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let scene = || Scene::<Throng>::new(size);
    Some(match row {
        Row::Snapshot => scene().snapshot(scene()),
        Row::Restore => scene().restore(),
        Row::SnapshotOne => scene().snapshot_one(heal_one),
        Row::RestoreOne => scene().restore_one(heal_one),
        Row::DiffOne => diff_one(scene()),
        Row::Hash => scene().iterate(|world| _ = black_box(Hasher::new().hash(world).unwrap())),
        Row::HashOne => {
            let (scene, mut hasher) = (scene(), Hasher::new());
            let id = scene.ids[scene.ids.len() / 2];
            scene.repeat(1, move |world| {
                heal_one(world, id);
                black_box(hasher.hash(world).unwrap());
            })
        }
        Row::TextSnapshot | Row::TextRestore | Row::TextHash => text(row, scene()),
        _ => return None,
    })
}

/// The snapshots are of two worlds, as after a desync, so nothing tells where they differ.
fn diff_one(scene: Scene<Throng>) -> Workload {
    let mut twin = Scene::<Throng>::new(scene.size);
    heal_one(&mut twin.world, twin.ids[twin.ids.len() / 2]);
    let [ours, theirs] = [&scene.world, &twin.world].map(|world| Snapshot::of(world).unwrap());
    scene.workload(1, move |_, sample| {
        let mut found = 0;
        sample.repeat(|| found = ours.diff(&theirs).len());
        sample.require(|| found == 1);
    })
}

fn text(row: Row, mut scene: Scene<Throng>) -> Workload {
    let entities = scene.size.entities;
    for (&id, (name, items)) in scene.ids.iter().zip((0..entities).map(values::text)) {
        scene.world.insert(id, Colonist { name, items }).unwrap();
    }
    let mut saved = Snapshot::of(&scene.world).unwrap();
    scene.workload(entities, move |Scene { world, .. }, sample| {
        world.query::<&mut Colonist>().iter().for_each(|it| it.items[0] += 1);
        sample.time(|| match row {
            Row::TextSnapshot => saved.capture(world).unwrap(),
            Row::TextRestore => saved.restore(world).unwrap(),
            _ => _ = black_box(Hasher::new().hash(world).unwrap()),
        });
        sample.check(|| {
            if row == Row::TextSnapshot {
                saved.restore(world).unwrap();
            }
            checksum(world.query::<&Colonist>().iter().map(|it| digest_text(&it.name, &it.items)))
        });
    })
}
