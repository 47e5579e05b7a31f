//! The operations on single fragments, groups, flags and selections, done to a world and to the model.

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
    let is_valid_batch = a != b && alive && model.records.contains_key(&b);
    macro_rules! taken {
        ($done:expr, $field:ident) => {{
            let old = model.records.get_mut(&a).map(|it| std::mem::take(&mut it.$field));
            assert_eq!($done.is_ok(), old.is_some_and(|it| it != Record::default().$field))
        }};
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
            let basics = |it: &mut Template| _ = it.with(List(list())).with(Small(0)).with(Marked);
            template.with_trait(&basics).with_named("Mana");
            template.shared(Group(n % 3)).constant(Fixed(n % 2)).per_chunk(Heat(0));
            let (group, fixed) = (Some(model.group(n % 3)), Some(n % 2));
            let batch = template.spawn(world, (0..n % 7).map(|at| (Small(at),))).unwrap();
            for (entity, at) in batch.zip(0..) {
                let mut record = Record { list: Some(list()), mana: Some(9), ..small(at) };
                record.mark();
                model.born(entity, Record { group, fixed, heated: true, ..record });
            }
        }
        5 => assert_eq!(world.despawn(a).is_ok(), model.kill(a)),
        6 => {
            assert_eq!(world.despawn_batch(&[a, b]).is_ok(), is_valid_batch);
            [a, b].into_iter().filter(|_| is_valid_batch).for_each(|entity| _ = model.kill(entity));
        }
        7 => model.follow(world.insert(a, Small(n)), a, |it| it.small = Some(n)),
        8 => model.follow(world.insert(a, List(list())), a, |it| it.list = Some(list())),
        9 => model.follow(world.insert(a, Marked), a, Record::mark),
        10 => model.follow(world.insert(a, Ping(n)), a, |it| it.ping = Some(n)),
        11 => taken!(world.remove::<Small>(a), small),
        12 => taken!(world.remove::<List>(a), list),
        13 => taken!(world.remove::<Ping>(a), ping),
        14 => {
            assert_eq!(world.insert_batch([(a, Small(n)), (b, Small(n))]).is_ok(), is_valid_batch);
            for entity in [a, b].into_iter().filter(|_| is_valid_batch) {
                model.change(entity, |it| it.small = Some(n));
            }
        }
        15 => model.follow(world.set_flag::<Alert>(a, n < 170), a, |it| it.alert = n < 170),
        16 if n < 128 => model.follow(world.disable(a), a, |it| it.disabled = true),
        16 => model.follow(world.enable(a), a, |it| it.disabled = false),
        17 => {
            let group = alive.then(|| model.group(n % 3));
            model.follow(world.share(a, Group(n % 3)), a, |it| it.group = group);
        }
        18 => taken!(world.unshare::<Group>(a), group),
        19 => {
            let group = model.records.get(&a).and_then(|it| it.group);
            let written = world.shared_mut::<Group>(a).map(|mut it| it.0 = n % 4);
            assert_eq!(written.is_ok(), group.is_some());
            group.into_iter().for_each(|group| model.groups[group] = n % 4);
        }
        20 => model.follow(world.share_constant(a, Fixed(n % 2)), a, |it| it.fixed = Some(n % 2)),
        21 if n < 170 => model.follow(world.add_per_chunk(a, Heat(0)), a, |it| it.heated = true),
        21 => taken!(world.remove_per_chunk::<Heat>(a), heated),
        22 | 23 => assert_eq!(world.set_parent(a, b).is_ok(), model.adopt(a, b)),
        24 => assert_eq!(world.remove_parent(a).ok(), model.disown(a)),
        25 if n < 170 => {
            let inserted = world.insert_named(a, "Mana");
            let written = inserted.and_then(|()| world.set_field(a, "Mana", "points", n));
            model.follow(written, a, |it| it.mana = Some(n));
        }
        25 => taken!(world.remove_named(a, "Mana"), mana),
        26..=30 => {
            let (selection, entities) = select(world, model, n);
            match operation {
                26 => world.insert_all(selection, Marked),
                27 => world.insert_all(selection, List(vec![n.into()])),
                28 => world.remove_all::<Marked>(selection),
                29 => world.remove_all::<List>(selection),
                _ => world.despawn_all(selection),
            }
            for entity in entities {
                match operation {
                    26 => model.change(entity, Record::mark),
                    27 => model.change(entity, |it| it.list = Some(vec![n.into()])),
                    28 => model.change(entity, |it| it.marked = false),
                    29 => model.change(entity, |it| it.list = None),
                    _ => model.kill(entity),
                };
            }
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
            for entity in model.visible(|_| true) {
                model.change(entity, |it| it.small = it.small.map(|small| small ^ n));
            }
        }
        34 => {
            world.resource_mut::<Signals>().raise("wake", [a, b], u64::from(n % 3));
            model.alarms.extend([a, b].map(|entity| (u64::from(n % 3), entity)));
        }
        _ => {
            let woken = world.resource_mut::<Signals>().take("wake");
            world.resource_mut::<Signals>().advance();
            let alert = world.flag_mut::<Alert>();
            let mut query = world.query::<Entity>().only(&woken);
            query.par_for_each(|chunk| chunk.into_iter().for_each(|id| alert.set(id, false)));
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
        model.born(child, Record { ping: Some(2), ..Record::default() });
        let list = Some(vec![child.index() as u16]);
        model.born(youngest(child), Record { list, ..Record::default() });
        assert!(model.adopt(child, parent) && model.adopt(youngest(child), child));
    }
}
