//! Every simulation operation, done to a world and to the model.

use throng_ecs::{Builder, Commands, Entity, PerChunk, Selection, Signals, Template, World};

use crate::naive::{Model, Record};
use crate::types::*;

pub const COUNT: u8 = 36;

/// One of three filters, as a query and as a test of a record.
fn select(world: &World, model: &Model, which: u8) -> (Selection, Vec<Entity>) {
    let query = world.query::<&Small>();
    let (query, test): (_, fn(&Record) -> bool) = match which % 3 {
        0 => (query, |_| true),
        1 => (query.without::<List>(), |it| it.list.is_none()),
        _ => (query.flagged::<Alert>(), |it| it.alert),
    };
    (query.select(), model.visible(|it| it.small.is_some() && test(it)))
}

pub fn apply(world: &mut World, model: &mut Model, operation: u8, [a, b]: [Entity; 2], n: u8) {
    let list = || (0..u16::from(n % 5)).collect::<Vec<_>>();
    let small = |n| Record { small: Some(n), ..Record::default() };
    let alive = model.records.contains_key(&a);
    macro_rules! both {
        ($done:expr, $change:expr) => {
            assert_eq!($done.is_ok(), model.change(a, $change))
        };
    }
    macro_rules! taken {
        ($done:expr, $field:ident) => {
            assert_eq!(
                $done.is_ok(),
                model
                    .records
                    .get_mut(&a)
                    .is_some_and(|it| std::mem::take(&mut it.$field) != Record::default().$field)
            )
        };
    }
    match operation {
        0 => model.born(world.spawn((Small(n), Ping(n))), Record { ping: Some(n), ..small(n) }),
        1 | 2 => world
            .spawn_batch((0..n % 14).map(|at| (Small(at),)))
            .zip(0..)
            .for_each(|(id, at)| model.born(id, small(at))),
        3 => {
            let entity =
                Builder::new().with(List(vec![7])).with(Ping(n)).with(List(list())).spawn(world);
            model.born(entity, Record { list: Some(list()), ping: Some(n), ..Record::default() });
        }
        4 => {
            let mut template = Template::new();
            template.with_trait(&|it: &mut Template| {
                _ = it.with(List(list())).with(Small(0)).with(Marked)
            });
            template
                .shared(Group(n % 3))
                .constant(Fixed(n % 2))
                .per_chunk(Heat(0))
                .with_named("Mana");
            let (group, fixed) = (Some(model.group(n % 3)), Some(n % 2));
            for (entity, at) in
                template.spawn(world, (0..n % 7).map(|at| (Small(at),))).unwrap().zip(0..)
            {
                let base = Record {
                    list: Some(list()),
                    marked: true,
                    alert: true,
                    mana: Some(9),
                    ..small(at)
                };
                model.born(entity, Record { group, fixed, heated: true, ..base });
            }
        }
        5 => assert_eq!(world.despawn(a).is_ok(), model.kill(a)),
        6 => {
            let valid = a != b && alive && model.records.contains_key(&b);
            assert_eq!(world.despawn_batch(&[a, b]).is_ok(), valid);
            [a, b].into_iter().filter(|_| valid).for_each(|entity| _ = model.kill(entity));
        }
        7 => both!(world.insert(a, Small(n)), |it| it.small = Some(n)),
        8 => both!(world.insert(a, List(list())), |it| it.list = Some(list())),
        9 => both!(world.insert(a, Marked), Record::mark),
        10 => both!(world.insert(a, Ping(n)), |it| it.ping = Some(n)),
        11 => taken!(world.remove::<Small>(a), small),
        12 => taken!(world.remove::<List>(a), list),
        13 => taken!(world.remove::<Ping>(a), ping),
        14 => {
            let valid = a != b && alive && model.records.contains_key(&b);
            assert_eq!(world.insert_batch([(a, Small(n)), (b, Small(n))]).is_ok(), valid);
            [a, b]
                .into_iter()
                .filter(|_| valid)
                .for_each(|id| _ = model.change(id, |it| it.small = Some(n)));
        }
        15 => both!(world.set_flag::<Alert>(a, n < 170), |it| it.alert = n < 170),
        16 => both!(if n < 128 { world.disable(a) } else { world.enable(a) }, |it| it.disabled =
            n < 128),
        17 => {
            let group = alive.then(|| model.group(n % 3));
            both!(world.share(a, Group(n % 3)), |it| it.group = group);
        }
        18 => taken!(world.unshare::<Group>(a), group),
        19 => {
            let group = model.records.get(&a).and_then(|it| it.group);
            assert_eq!(
                world.shared_mut::<Group>(a).map(|mut it| it.0 = n % 4).is_ok(),
                group.is_some()
            );
            group.into_iter().for_each(|group| model.groups[group] = n % 4);
        }
        20 => both!(world.share_constant(a, Fixed(n % 2)), |it| it.fixed = Some(n % 2)),
        21 if n < 170 => both!(world.add_per_chunk(a, Heat(0)), |it| it.heated = true),
        21 => taken!(world.remove_per_chunk::<Heat>(a), heated),
        22 | 23 => assert_eq!(world.set_parent(a, b).is_ok(), model.adopt(a, b)),
        24 => taken!(world.remove_parent(a), parent),
        25 if n < 170 => both!(
            world.insert_named(a, "Mana").and_then(|()| world.set_field(a, "Mana", "points", n)),
            |it| it.mana = Some(n)
        ),
        25 => taken!(world.remove_named(a, "Mana"), mana),
        26..=30 => {
            let (selection, entities) = select(world, model, n);
            let change: fn(&mut Model, Entity, u8) -> bool = match operation {
                26 => {
                    (world.insert_all(selection, Marked), |model: &mut Model, id, _| {
                        model.change(id, Record::mark)
                    })
                        .1
                }
                27 => {
                    (
                        world.insert_all(selection, List(vec![n.into()])),
                        |model: &mut Model, id, n: u8| {
                            model.change(id, |it| it.list = Some(vec![n.into()]))
                        },
                    )
                        .1
                }
                28 => {
                    (world.remove_all::<Marked>(selection), |model: &mut Model, id, _| {
                        model.change(id, |it| it.marked = false)
                    })
                        .1
                }
                29 => {
                    (world.remove_all::<List>(selection), |model: &mut Model, id, _| {
                        model.change(id, |it| it.list = None)
                    })
                        .1
                }
                _ => (world.despawn_all(selection), |model: &mut Model, id, _| model.kill(id)).1,
            };
            entities.into_iter().for_each(|entity| _ = change(model, entity, n));
        }
        31 => world.sort_rows(|small: &Small| small.0 % 4),
        32 => breed_in_parallel(world, model, n),
        33 => {
            let mut query = world.query::<(&mut Small, Option<PerChunk<&mut Heat>>)>();
            query.par_for_each(|chunk| {
                let (smalls, heat) = chunk.slices();
                smalls.iter_mut().for_each(|it| it.0 ^= n);
                heat.into_iter().for_each(|it| it.0 = it.0.wrapping_add(smalls[0].0));
            });
            model
                .visible(|_| true)
                .into_iter()
                .for_each(|id| _ = model.change(id, |it| it.small = it.small.map(|it| it ^ n)));
        }
        34 => {
            world.resource_mut::<Signals>().raise("wake", [a, b], u64::from(n % 3));
            model.alarms.extend([a, b].map(|entity| (u64::from(n % 3), entity)));
        }
        _ => {
            let woken = world.resource_mut::<Signals>().take("wake");
            world.resource_mut::<Signals>().advance();
            let alert = world.flag_mut::<Alert>();
            world
                .query::<Entity>()
                .only(&woken)
                .par_for_each(|chunk| chunk.into_iter().for_each(|id| alert.set(id, false)));
            let due: Vec<_> = model.alarms.extract_if(.., |it| it.0 == 0).map(|it| it.1).collect();
            model.alarms.iter_mut().for_each(|it| it.0 -= 1);
            for entity in model.visible(|_| true).into_iter().filter(|id| due.contains(id)) {
                model.change(entity, |it| it.alert = false);
            }
        }
    }
}

/// Some entities each get a child and a grandchild, which are known only as pending.
fn breed_in_parallel(world: &mut World, model: &mut Model, n: u8) {
    let (mut commands, breeds) = (Commands::new(), |small: u8| small % 16 == n % 16);
    world.query::<(Entity, &Small)>().par_emit(&mut commands, |chunk, commands| {
        for (entity, _) in chunk.into_iter().filter(|(_, small)| breeds(small.0)) {
            let child = commands.spawn((Ping(1),));
            let grandchild =
                commands.spawn_with(child, |child| (List(vec![child.index() as u16]),));
            commands.set_parent(child, entity);
            commands.set_parent(grandchild, child);
            commands.insert(child, Ping(2));
            commands.remove::<Marked>(grandchild);
        }
    });
    let parents = model.visible(|it| it.small.is_some_and(breeds));
    assert_eq!(commands.apply(world), parents.len(), "each remove is skipped");
    let youngest =
        |parent| *world.get::<throng_ecs::Children>(parent).unwrap().get().last().unwrap();
    for parent in parents {
        let child = youngest(parent);
        model.born(child, Record { ping: Some(2), parent: Some(parent), ..Record::default() });
        let list = Some(vec![child.index() as u16]);
        model.born(youngest(child), Record { list, parent: Some(child), ..Record::default() });
    }
}
