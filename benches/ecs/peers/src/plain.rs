//! The stand-ins. Most are plain vectors, with one set for each archetype that has units.

use std::hint::black_box;
use std::ops::Range;

use bytemuck::cast_slice;
use rayon::prelude::*;
use throng_ecs_jobs::values::{
    self, advance, checksum, digest, digest_text, heal, sequence, steer, summary,
};
use throng_ecs_jobs::{Counter, Library, Row, Scene, Size, Snapshots, Workload};
use twox_hash::XxHash3_64;

use crate::columns::Columns;
use crate::hecs;

type World = Vec<Columns<u64>>;
/// The archetype and the row.
type Id = (usize, usize);

struct Plain;

pub fn prepare(row: Row, size: Size) -> Option<Workload> {
    let is_flat = size.archetypes == 1;
    Some(match row {
        Row::Iterate | Row::IterateSmall if is_flat => scene(size).iterate(Plain::advance_all),
        Row::IterateParallel if is_flat => scene(size).iterate(|world| {
            let Columns { positions, velocities, .. } = &mut world[0];
            positions.par_iter_mut().zip(&*velocities).for_each(|(at, goal)| steer(at, goal));
        }),
        Row::BatchSpawn if is_flat => Workload::new(size.entities, move |sample| {
            let mut world = vec![Columns::default()];
            sample.time(|| fill(&mut world[0], 0..size.entities));
            sample.check(|| Plain::checksum(&mut world));
        }),
        Row::FlaggedFew => hecs::flagged_stand_in(size, 1_000),
        Row::FlaggedHalf => hecs::flagged_stand_in(size, 2),
        Row::SideJoin => hecs::join_stand_in(size),
        Row::OnlyTen => hecs::only_stand_in(size),
        Row::Clear => hecs::clear_stand_in(size),
        Row::Sort => {
            let mut round = 0;
            scene(size).workload(size.entities, move |Scene { world, .. }, sample| {
                sample.repeat(|| {
                    round += 1;
                    world.iter_mut().for_each(|columns| sort(columns, round));
                });
                sample.require(|| {
                    world
                        .iter()
                        .all(|it| it.healths.is_sorted_by_key(|&it| values::sort_key(it, round)))
                });
            })
        }
        Row::Snapshot => scene(size).snapshot(scene(size)),
        Row::Restore => scene(size).restore(),
        Row::SnapshotOne => scene(size).snapshot_one(heal_one),
        Row::RestoreOne => scene(size).restore_one(heal_one),
        Row::DiffOne => {
            let mut copy = World::new();
            scene(size).workload(1, move |scene, sample| {
                sample.repeat(|| Plain::save(&mut scene.world, &mut copy));
                sample.require(|| Plain::checksum(&mut copy) == Plain::checksum(&mut scene.world));
            })
        }
        Row::Hash => scene(size).iterate(|world| _ = black_box(hash(world))),
        Row::HashOne => {
            let scene = scene(size);
            let id = scene.ids[scene.ids.len() / 2];
            scene.repeat(1, move |world| {
                heal_one(world, id);
                black_box(hash(world));
            })
        }
        Row::TextSnapshot | Row::TextRestore | Row::TextHash => text(row, scene(size)),
        _ => return None,
    })
}

fn scene(size: Size) -> Scene<Plain> {
    let (mut world, mut ids) = (World::new(), Vec::new());
    for members in (0..size.archetypes).map(|it| size.members(it)).filter(|it| !it.is_empty()) {
        ids.extend((0..members.len()).map(|row| (world.len(), row)));
        let mut columns =
            Columns { ids: members.clone().map(u64::from).collect(), ..Columns::default() };
        fill(&mut columns, members);
        world.push(columns);
    }
    Scene { world, ids, size, counter: Counter::default() }
}

fn fill(columns: &mut Columns<u64>, indices: Range<u32>) {
    columns.positions.extend(indices.clone().map(values::position));
    columns.velocities.extend(indices.clone().map(values::velocity));
    columns.healths.extend(indices.map(values::health));
}

/// The names are in one vector, and the items in another. A copy reuses the memory of each.
fn text(row: Row, scene: Scene<Plain>) -> Workload {
    type Texts = (Vec<String>, Vec<Vec<u32>>);
    fn copy(to: (&mut World, &mut Texts), from: (&World, &Texts)) {
        Plain::load(to.0, from.0);
        to.1.0.clone_from(&from.1.0);
        to.1.1.clone_from(&from.1.1);
    }
    let entities = scene.size.entities;
    let mut texts: Texts = (0..entities).map(values::text).unzip();
    let (mut saved, mut saved_texts) = (World::new(), Texts::default());
    copy((&mut saved, &mut saved_texts), (&scene.world, &texts));
    scene.workload(entities, move |Scene { world, .. }, sample| {
        texts.1.iter_mut().for_each(|items| items[0] += 1);
        sample.time(|| match row {
            Row::TextSnapshot => copy((&mut saved, &mut saved_texts), (world, &texts)),
            Row::TextRestore => copy((world, &mut texts), (&saved, &saved_texts)),
            _ => {
                let parts = texts
                    .0
                    .iter()
                    .zip(&texts.1)
                    .flat_map(|(name, items)| [name.as_bytes(), cast_slice(items)]);
                black_box(sequence(parts.map(XxHash3_64::oneshot).chain([hash(world)])));
            }
        });
        let (names, items) = if row == Row::TextSnapshot { &saved_texts } else { &texts };
        sample.check(|| {
            checksum(names.iter().zip(items).map(|(name, items)| digest_text(name, items)))
        });
    })
}

fn sort(Columns { ids, positions, velocities, healths }: &mut Columns<u64>, round: u32) {
    fn gather<T: Copy>(column: &mut Vec<T>, order: &[(u32, u32)]) {
        *column = order.iter().map(|&(_, row)| column[row as usize]).collect();
    }
    let mut order: Vec<_> =
        healths.iter().map(|&it| values::sort_key(it, round)).zip(0..).collect();
    order.sort_unstable();
    gather(ids, &order);
    gather(positions, &order);
    gather(velocities, &order);
    gather(healths, &order);
}

fn heal_one(world: &mut World, (archetype, row): Id) {
    heal(&mut world[archetype].healths[row]);
}

fn hash(world: &World) -> u64 {
    sequence(world.iter().flat_map(|Columns { ids, positions, velocities, healths }| {
        [cast_slice(ids), cast_slice(positions), cast_slice(velocities), cast_slice(healths)]
            .map(XxHash3_64::oneshot)
    }))
}

impl Library for Plain {
    type World = World;
    type Id = Id;

    fn checksum(world: &mut World) -> u64 {
        let rows =
            world.iter().flat_map(|it| it.positions.iter().zip(&it.velocities).zip(&it.healths));
        summary(checksum(rows.map(|((at, by), &health)| digest(at, by, health))), 0, 0)
    }

    fn position(world: &World, (archetype, row): Id) -> [f32; 3] {
        world[archetype].positions[row]
    }
}

impl Snapshots for Plain {
    type Saved = World;

    fn save(world: &mut World, saved: &mut World) {
        Self::load(saved, world);
    }

    fn load(world: &mut World, saved: &World) {
        world.resize_with(saved.len(), Columns::default);
        for (columns, saved) in world.iter_mut().zip(saved) {
            columns.ids.clone_from(&saved.ids);
            columns.positions.clone_from(&saved.positions);
            columns.velocities.clone_from(&saved.velocities);
            columns.healths.clone_from(&saved.healths);
        }
    }

    fn advance_all(world: &mut World) {
        for Columns { positions, velocities, .. } in world {
            positions.iter_mut().zip(&*velocities).for_each(|(at, by)| advance(at, by));
        }
    }

    fn replace(world: &mut World, (archetype, row): Id, index: u32) -> Id {
        let columns = &mut world[archetype];
        columns.ids[row] = index.into();
        columns.positions[row] = values::position(index);
        columns.velocities[row] = values::velocity(index);
        columns.healths[row] = values::health(index);
        (archetype, row)
    }
}
