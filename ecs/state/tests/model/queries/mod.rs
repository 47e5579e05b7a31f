//! Queries of several types, under random chains of filters, walked in every way.
//!
//! A walk must meet just the entities that the model picks, in the order of a walk over all entities.

mod fetches;
mod filters;

use fetches::*;
use filters::{Filter, Random};
use throng_ecs::{Entity, Query, World};

use crate::naive::{Model, Record};
use crate::types::{Alert, Hovered, Memo, Note, Ping};

pub const COUNT: u8 = 5;

/// What a walk may depend on, and what it writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It sees nothing local, and writes `sim` and `net` fragments.
    Simulation,
    /// It sees everything, and writes local fragments.
    Local,
}

pub fn apply(world: &mut World, model: &mut Model, operation: u8, [a, _]: [Entity; 2], n: u8) {
    walk(
        world,
        model,
        a.to_bits() << 16 | u64::from(operation) << 8 | u64::from(n),
        Reach::Simulation,
    );
}

/// A plan keeps the rows of its first flag and of its side tables. These are asked for after every operation.
pub fn check_cached(world: &World, model: &Model) {
    let order: Vec<Entity> = world.query::<Entity>().iter().collect();
    let those = |test: fn(&Record) -> bool| {
        order.iter().copied().filter(move |id| test(&model.records[id]))
    };
    let query = || world.query::<Entity>();
    assert!(query().flagged::<Alert>().iter().eq(those(|it| it.alert)));
    assert!(query().unflagged::<Alert>().iter().eq(those(|it| !it.alert)));
    assert!(query().flagged::<Hovered>().iter().eq(those(|it| it.hovered)));
    assert!(query().without::<Note>().iter().eq(those(|it| it.note.is_none())));
    let mut joined = world.query::<(&Ping, Option<&Memo>)>();
    let found = joined.iter().map(|(ping, memo)| (Some(ping.0), memo.map(|it| &it.0)));
    let records = those(|it| it.ping.is_some()).map(|id| &model.records[&id]);
    assert!(found.eq(records.map(|it| (it.ping, it.memo.as_ref()))));

    // A chunk is a whole run of rows that pass, whichever way they were found.
    let mut runs = Vec::new();
    for chunk in query().chunks() {
        runs.extend(
            chunk
                .slices()
                .split(|id| !model.records[id].alert)
                .map(<[_]>::len)
                .filter(|&len| len > 0),
        );
    }
    assert!(query().flagged::<Alert>().chunks().map(|chunk| chunk.span().len()).eq(runs));
}

/// Makes several walks.
pub fn walk(world: &mut World, model: &mut Model, seed: u64, reach: Reach) {
    let mut random = Random(seed);
    for _ in 0..6 {
        let walk = match random.below(if reach == Reach::Local { 7 } else { 4 }) {
            0 => walk_as::<Column>,
            1 => walk_as::<Joined>,
            2 => walk_as::<Either>,
            3 => walk_as::<Derived<'static>>,
            4 => walk_as::<Noted>,
            5 => walk_as::<MaybeNoted>,
            _ => walk_as::<AnySide>,
        };
        walk(world, model, &mut random, reach);
    }
}

fn walk_as<Q: Visit>(world: &mut World, model: &mut Model, random: &mut Random, reach: Reach) {
    let filters: Vec<_> =
        (0..random.below(5)).map(|_| Filter::new(world, model, random, reach)).collect();
    let key = random.below(256) as u8;
    let keys = if reach == Reach::Local {
        Keys { shared: 0, local: key }
    } else {
        Keys { shared: key, local: 0 }
    };
    let order: Vec<Entity> = world.query::<Entity>().including_disabled().iter().collect();
    let shows_disabled = filters.iter().any(Filter::shows_disabled);
    let visit = |&entity: &Entity| {
        let record = model.records.get_mut(&entity).unwrap();
        let passes = (shows_disabled || !record.disabled)
            && filters.iter().all(|it| it.keeps(entity, record));
        Some((entity, passes.then(|| Q::visit_record(record, keys))??))
    };
    let expected: Vec<_> = order.iter().filter_map(visit).collect();

    let visit = |(entity, item): (Entity, Q::Item<'_>)| (entity, Q::visit(item, keys));
    let (way, early) = (random.below(9), random.below(8) as usize);
    let found = match way {
        0 => narrow::<Q, _>(world.query_mut(), &filters, early).into_iter().map(visit).collect(),
        1 => {
            let mut lookup = narrow::<Q, _>(world.query_mut(), &filters, early).into_lookup();
            order.iter().filter_map(|&entity| lookup.get_mut(entity).map(visit)).collect()
        }
        2 => {
            let listed: Vec<_> =
                narrow::<Q, _>(world.query(), &filters, early).iter().map(|it| it.0).collect();
            listed
                .into_iter()
                .map(|entity| (entity, Q::visit(world.query_one::<Q>(entity).unwrap().get(), keys)))
                .collect()
        }
        _ => {
            let query = narrow::<Q, _>(world.query(), &filters, early);
            assert_eq!((query.count(), query.is_empty()), (expected.len(), expected.is_empty()));
            walk_shared(query, way, &order, keys)
        }
    };
    assert_eq!(found, expected, "{} in way {way} under {filters:?}", std::any::type_name::<Q>());
}

/// Applies the filters. A walk begins before the one at `early`, so that it is not all a new query.
fn narrow<'w, Q: Visit, const EXCLUSIVE: bool>(
    mut query: Query<'w, (Entity, Q), EXCLUSIVE>,
    filters: &[Filter],
    early: usize,
) -> Query<'w, (Entity, Q), EXCLUSIVE> {
    for (at, filter) in filters.iter().enumerate() {
        if at == early {
            query.iter().next();
        }
        query = filter.narrow(query);
    }
    query
}

fn walk_shared<Q: Visit>(
    mut query: Query<'_, (Entity, Q)>,
    way: u64,
    order: &[Entity],
    keys: Keys,
) -> Vec<(Entity, Seen)> {
    let visit = |(entity, item): (Entity, Q::Item<'_>)| (entity, Q::visit(item, keys));
    let mut found = Vec::new();
    match way {
        3 => {
            for item in &mut query {
                found.push(visit(item));
            }
        }
        4 => {
            let mut rows = query.iter();
            found.extend(rows.by_ref().take(usize::from(keys.shared | keys.local) % 70).map(visit));
            let count = found.len() + rows.len();
            rows.for_each(|item| found.push(visit(item)));
            assert_eq!(found.len(), count);
        }
        5 => {
            for chunk in query.chunks() {
                assert_eq!(chunk.span().start, found.len());
                let (entities, slices) = chunk.slices();
                found.extend(entities.iter().copied().zip(Q::visit_slices(
                    slices,
                    entities.len(),
                    keys,
                )));
            }
        }
        6 => query.par_emit(&mut found, |chunk, found| found.extend(chunk.into_iter().map(visit))),
        7 => {
            let mut filled = Vec::new();
            query.par_fill(&mut filled, |chunk, own| {
                own.iter_mut().zip(chunk).for_each(|it| *it.0 = Some(visit(it.1)))
            });
            found.extend(filled.into_iter().map(Option::unwrap));
        }
        _ => {
            let mut lookup = query.into_lookup();
            for pair in order.chunks(2) {
                assert!(lookup.get_many_mut([pair[0]; 2]).is_err());
                let ends = [pair[0], pair[pair.len() - 1]];
                let both = lookup.get_many_mut(ends).ok().map(|items| items.map(visit));
                match both {
                    Some(both) => found.extend(both),
                    None => {
                        found.extend(pair.iter().filter_map(|&it| lookup.get_mut(it).map(visit)))
                    }
                }
            }
        }
    }
    found
}
