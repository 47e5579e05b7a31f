//! Operations on whole entities and their ids, and on many entities at once.

use throng_ecs::{AccessError, Builder, Commands, Entity, Template, TickPeriod, World};

use crate::naive::{Model, Record};
use crate::types::*;

pub const COUNT: u8 = 13;

fn small(n: u8) -> Record {
    Record { small: Some(n), ..Record::default() }
}

/// Simulation entities in one of several patterns: all, every other, runs, or a few.
pub fn some(model: &Model, n: u8) -> Vec<Entity> {
    let (period, run) = [(1, 1), (2, 1), (7, 3), (150, 90), (41, 1), (173, 5)][usize::from(n % 6)];
    let mut chosen =
        model.select(|id, _| !id.is_local() && (id.index() + u32::from(n)) % period < run);
    if n % 5 == 1 {
        chosen.reverse();
    }
    chosen
}

pub fn spawn_crowd(world: &mut World, model: &mut Model, n: u8) {
    let (mut template, mut record) = (Template::new(), Record::default());
    if n & 1 == 1 {
        template.with(Name(text(n))).with(Ping(n));
        (record.name, record.ping) = (Some(text(n)), Some(n));
    }
    if n & 4 == 4 {
        template.constant(Fixed(1)).constant(TickPeriod(2));
        record.fixed = Some(1);
    }
    let batch = template.spawn(world, (0..model.crowd).map(|at| (Small(at as u8),))).unwrap();
    for (at, entity) in batch.enumerate() {
        model.born(entity, Record { small: Some(at as u8), ..record.clone() });
    }
}

pub fn apply(world: &mut World, model: &mut Model, operation: u8, [a, b]: [Entity; 2], n: u8) {
    match operation {
        0 if world.len() < 4 * model.crowd + 20 => spawn_crowd(world, model, n),
        0 => {
            let entities = some(model, n);
            world.despawn_batch(&entities).unwrap();
            entities.into_iter().for_each(|entity| _ = model.kill(entity));
        }
        1 | 2 => {
            for entity in some(model, n) {
                model.follow(world.set_flag::<Alert>(entity, n < 170), entity, |it| {
                    it.alert = n < 170
                });
            }
        }
        3 => {
            for entity in some(model, n) {
                match n {
                    ..100 => {
                        model.follow(world.insert(entity, Ping(n)), entity, |it| it.ping = Some(n))
                    }
                    100..170 => model.follow(world.insert(entity, Memo(text(n))), entity, |it| {
                        it.memo = Some(text(n))
                    }),
                    _ => {
                        let expected = model.records.get_mut(&entity).unwrap().ping.take();
                        assert_eq!(world.remove::<Ping>(entity).ok().map(|it| it.0), expected);
                    }
                }
            }
        }
        4 | 5 => take(world, model, [a, b], n),
        6 if n < 40 => {
            world.clear();
            model.records.clear();
            model.links.clear();
        }
        6 | 7 => spawn_at(world, model, a, n),
        8 | 9 => reserve(world, model, a, n),
        10 => change_all_between_spawns(world, model, n),
        11 => {
            let written =
                world.query_one_mut::<(&mut Small, Option<&mut Name>)>(a).map(|(small, name)| {
                    small.0 = n;
                    name.into_iter().for_each(|name| name.0.make_ascii_uppercase());
                });
            let record = model.records.get_mut(&a).filter(|it| it.small.is_some());
            assert_eq!(written.is_ok(), record.is_some());
            if let Some(record) = record {
                (record.small, record.name) =
                    (Some(n), record.name.as_deref().map(str::to_uppercase));
            }
        }
        _ => {
            let smalls = [a, b].map(|id| model.records.get(&id).and_then(|it| it.small));
            let swapped =
                world.get_many_mut::<&mut Small, 2>([a, b]).map(|[a, b]| std::mem::swap(a, b));
            assert_eq!(swapped.is_ok(), a != b && smalls.iter().all(Option::is_some));
            for (id, small) in [b, a].into_iter().zip(smalls).filter(|_| swapped.is_ok()) {
                model.change(id, |it| it.small = small);
            }
        }
    }
}

/// Takes `a` out, perhaps through another world, and spawns it again or gives what it had to `b`.
fn take(world: &mut World, model: &mut Model, [a, b]: [Entity; 2], n: u8) {
    let Some(had) = model.records.get(&a).cloned() else {
        return assert_eq!(world.take(a).err(), Some(AccessError::NoEntity(a)));
    };
    let mut builder: Builder = world.take(a).unwrap();
    model.kill(a);
    assert_eq!(builder.get::<List>().map(|it| &it.0), had.list.as_ref());
    if n.is_multiple_of(2) {
        let mut other = World::new();
        let guest = builder.spawn(&mut other);
        assert_eq!(other.get::<Memo>(guest).ok().map(|it| it.0.clone()), had.memo);
        builder = other.take(guest).unwrap();
        assert!(other.is_empty());
    }
    let heir = if n < 128 && model.records.contains_key(&b) {
        builder.insert(world, b).unwrap();
        b
    } else {
        let heir = builder.spawn(world);
        model.born(heir, Record::default());
        heir
    };
    assert_eq!(builder.names().len(), 0);
    let record = model.records.get_mut(&heir).unwrap();
    macro_rules! inherit {
        ($($field:ident)*) => { $(record.$field = had.$field.or(record.$field.take());)* };
    }
    inherit!(small list name memo mana ping note);
    record.disabled |= had.disabled;
    if had.marked {
        record.mark();
    }
}

/// Spawns at the id of `a`, or at one that is near it.
fn spawn_at(world: &mut World, model: &mut Model, a: Entity, n: u8) {
    let (index, generation) = if a == Entity::NONE { (0, 1) } else { (a.index(), a.generation()) };
    let (index, generation) = (index + u32::from(n % 3) * 4, generation + u32::from(n % 2));
    let wanted = Entity::from_bits(u64::from(generation) << 32 | u64::from(index));
    let holder = model.select(|id, _| !id.is_local() && id.index() == index).pop();
    let done = world.spawn_at(wanted, (Small(n), Memo(text(n))));
    assert_eq!(done.err(), holder.map(|holder| AccessError::IndexInUse(wanted, holder)));
    if holder.is_none() {
        model.born(wanted, Record { memo: Some(text(n)), ..small(n) });
    }
}

/// Reserves ids around a spawn and a despawn, and then makes them real in one of the ways that there are.
fn reserve(world: &mut World, model: &mut Model, a: Entity, n: u8) {
    let mut reserved = vec![world.reserve_entity(), world.reserve_entity()];
    if n & 4 == 4 {
        model.born(world.spawn((Small(n),)), small(n));
    }
    if n & 8 == 8 && model.kill(a) {
        world.despawn(a).unwrap();
    }
    reserved.push(world.reserve_entity());
    for &entity in &reserved {
        assert!(!world.contains(entity));
        model.born(entity, Record::default());
    }
    let (mut commands, last) = (Commands::new(), reserved[2]);
    match n % 4 {
        0 => world.spawn_reserved(),
        1 => model.follow(world.insert(last, Small(n)), last, |it| it.small = Some(n)),
        2 => assert!(world.set_parent(last, reserved[0]).is_ok() && model.adopt(last, reserved[0])),
        _ => {
            if n < 128 {
                commands.insert(last, Name(text(n)));
            } else {
                commands.run(move |world| world.insert(last, Name(text(n))).unwrap());
            }
            model.change(last, |it| it.name = Some(text(n)));
            assert_eq!(commands.apply(world), 0);
        }
    }
}

/// A change to all reaches the spawn that was recorded before it, but not the one after it.
fn change_all_between_spawns(world: &mut World, model: &mut Model, n: u8) {
    let select = |world: &World| world.query::<&Small>().without::<Name>().select();
    let (mut commands, list) = (Commands::new(), Some(vec![1]));
    commands.spawn((Small(0), List(vec![1])));
    match n % 4 {
        0 => commands.despawn_all(select),
        1 => commands.insert_all(select, List(vec![2])),
        2 => commands.insert_all(select, Memo(text(n))),
        _ => commands.remove_all::<List>(select),
    }
    commands.spawn((Small(1), List(vec![1])));
    assert_eq!(commands.apply(world), 0);

    let is_later = |id: &Entity| world.get::<Small>(*id).unwrap().0 == 1;
    let (later, earlier): (Vec<_>, Vec<_>) = model.newcomers(world).into_iter().partition(is_later);
    assert_eq!([earlier.len(), later.len()], [usize::from(!n.is_multiple_of(4)), 1]);
    earlier.into_iter().for_each(|id| model.born(id, Record { list: list.clone(), ..small(0) }));
    for entity in model.visible(|it| it.small.is_some() && it.name.is_none()) {
        match n % 4 {
            0 => model.kill(entity),
            1 => model.change(entity, |it| it.list = Some(vec![2])),
            2 => model.change(entity, |it| it.memo = Some(text(n))),
            _ => model.change(entity, |it| it.list = None),
        };
    }
    model.born(later[0], Record { list, ..small(1) });
}
