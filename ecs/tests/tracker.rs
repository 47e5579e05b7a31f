//! A tracker compares rows in groups, so it is checked against a plain map at every place in a long chunk.

use std::collections::BTreeMap;

use throng_ecs::{ChangeTracker, Entity, World};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Health(u32);

struct Moved;

fn values(world: &mut World) -> BTreeMap<Entity, Health> {
    world.query_mut::<(Entity, &Health)>().into_iter().map(|(id, health)| (id, *health)).collect()
}

#[test]
fn each_edit_of_each_row_is_reported_once() {
    let edits: [fn(&mut World, Entity); 4] = [
        |world, entity| world.get_mut::<Health>(entity).unwrap().0 += 1000,
        |world, entity| world.insert(entity, Moved).unwrap(),
        |world, entity| world.despawn(entity).unwrap(),
        |world, entity| {
            world.despawn(entity).unwrap();
            world.spawn((Health(7),));
        },
    ];
    for (edit, row) in edits.into_iter().flat_map(|edit| (0..53).map(move |row| (edit, row))) {
        let (mut world, mut tracker) = (World::with_chunk_rows(40), ChangeTracker::<Health>::new());
        let entities = Vec::from_iter((0..53).map(|number| world.spawn((Health(number % 5),))));
        assert_eq!(tracker.update(&world).added, entities);
        let old = values(&mut world);

        edit(&mut world, entities[row]);
        world.get_mut::<Health>(entities[(row + 19) % 53]).unwrap().0 += 1;
        let new = values(&mut world);

        let old_where = |is_kept: fn(&Health, Option<&Health>) -> bool| {
            let kept = old.iter().filter(|(id, was)| is_kept(was, new.get(id)));
            Vec::from_iter(kept.map(|(id, was)| (*id, *was)))
        };
        let changes = tracker.update(&world);
        let added = new.keys().copied().filter(|id| !old.contains_key(id));
        assert_eq!(changes.added, Vec::from_iter(added), "row {row}");
        assert_eq!(
            changes.changed,
            old_where(|was, is| is.is_some_and(|is| is != was)),
            "row {row}"
        );
        assert_eq!(changes.removed, old_where(|_, is| is.is_none()), "row {row}");

        let again = tracker.update(&world);
        assert_eq!(again.added.len() + again.changed.len() + again.removed.len(), 0, "row {row}");
    }
}
