//! Every operation against a naive model, and against a twin world.
//!
//! The twin gets only the simulation's operations, and is often made anew from a snapshot's file
//! form. So if local data, capacity or anything outside the snapshot mattered, the hashes would part.
//! `panics` makes the user's code panic in the middle of each operation that calls it.

mod naive;
mod operations;
mod panics;
mod types;

use naive::{Model, Record};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_ecs::{Entity, Observer, PerChunk, Query, Shared, Slots, World};
use throng_state::{Hasher, Snapshot, clone_world};
use types::*;

#[derive(Default)]
struct Trial {
    world: World,
    twin: World,
    model: Model,
    /// Every id ever seen, so that dead ones are used too.
    ids: Vec<Entity>,
    saved: (Snapshot, Model),
    hasher: Hasher,
}

impl Trial {
    fn apply(&mut self, (operation, picks, n): (u8, [usize; 2], u8)) {
        let recent: Vec<_> =
            self.ids.iter().rev().copied().filter(|id| !id.is_local()).take(30).collect();
        let [a, b] = picks
            .map(|pick| recent.get(pick % (recent.len() + 1)).copied().unwrap_or(Entity::NONE));
        let (world, model) = (&mut self.world, &mut self.model);
        match operation.checked_sub(operations::COUNT) {
            None => {
                let (mark, before) = (world.mark(), model.clone());
                operations::apply(&mut self.twin, &mut model.clone(), operation, [a, b], n);
                operations::apply(world, model, operation, [a, b], n);
                let noticed = found(world.query().changed_since::<Small>(mark));
                for entity in model.visible(|it| it.small.is_some()) {
                    let was = before.records.get(&entity).and_then(|it| it.small);
                    assert!(was == model.records[&entity].small || noticed.contains(&entity));
                }
            }
            Some(0) => model.follow(world.insert(a, Note(n)), a, |it| it.note = Some(n)),
            Some(1) => model.follow(world.set_flag::<Hovered>(a, true), a, |it| it.hovered = true),
            Some(2) => {
                let spark = world.spawn_local((Small(n), Note(n)));
                model.born(spark, Record { small: Some(n), note: Some(n), ..Record::default() });
                assert_eq!(world.set_parent(spark, a).is_ok(), model.adopt(spark, a));
                assert!(world.set_parent(a, spark).is_err());
            }
            Some(3) => world.shrink_to_fit(),
            Some(4) => {
                self.saved.0.capture(world).unwrap();
                self.saved.1 = model.clone();
            }
            Some(5) => self.roll_back(),
            _ => {
                let bytes = Snapshot::of(&clone_world(world).unwrap()).unwrap().to_bytes().unwrap();
                self.twin = World::new();
                observe(&mut self.twin);
                Snapshot::from_bytes(&bytes).unwrap().restore(&mut self.twin).unwrap();
            }
        }
        self.ids.extend(self.model.select(|id, _| !self.ids.contains(&id)));
    }

    fn roll_back(&mut self) {
        for spark in self.model.select(|id, _| id.is_local()) {
            assert!(self.world.despawn(spark).is_ok() && self.model.kill(spark));
        }
        self.saved.0.restore(&mut self.world).unwrap();
        self.saved.0.restore(&mut self.twin).unwrap();
        let later = std::mem::replace(&mut self.model, self.saved.1.clone());
        self.model.records.retain(|id, _| !id.is_local());
        for (id, record) in &mut self.model.records {
            (record.note, record.hovered) =
                later.records.get(id).map_or((None, false), |it| (it.note, it.hovered));
        }
    }

    fn check(&mut self) {
        let Self { world, twin, model, .. } = self;
        world.check_invariants();
        twin.check_invariants();
        self.ids.iter().for_each(|&entity| model.check(world, entity));
        assert_eq!(self.hasher.hash(world).unwrap(), Hasher::new().hash(twin).unwrap());
        let holders = model.select(|id, it| !id.is_local() && it.small.is_some());
        assert_eq!(world.resource::<Holders>().0 as usize, holders.len());

        let query = || world.query::<Entity>();
        assert_eq!(found(query().including_disabled()), model.select(|id, _| !id.is_local()));
        type Test = fn(&Record) -> bool;
        let filters: [(_, Test); _] = [
            (query().with::<Small>().without::<Marked>(), |it| it.small.is_some() && !it.marked),
            (query().with_any::<(List, Heat)>(), |it| it.list.is_some() || it.heated),
            (query().with_named("Mana").unflagged::<Alert>(), |it| it.mana.is_some() && !it.alert),
            (query().where_chunk(|it: &Fixed| it.0 == 1), |it| it.fixed == Some(1)),
            (query().without_named("Mana"), |it| it.mana.is_none()),
        ];
        for (number, (query, test)) in filters.into_iter().enumerate() {
            assert_eq!(found(query), model.visible(test), "filter {number}");
        }
        for (entity, group, heat) in
            &mut world.query::<(Entity, Shared<Group>, Option<PerChunk<&Heat>>)>()
        {
            let record = &model.records[&entity];
            assert_eq!(group.0, model.groups[record.group.unwrap()]);
            assert_eq!(heat.is_some(), record.heated);
        }

        let mut slots = Slots::new();
        holders.iter().rev().for_each(|&entity| _ = slots.assign(entity));
        let mut written = vec![None; slots.len()];
        let mut smalls = world.query::<&Small>().including_disabled();
        smalls.par_slots(&slots, &mut written[..], |small, slot| *slot = Some(small.0));
        assert!(slots.owners().iter().map(|id| model.records[id].small).eq(written));
    }
}

fn found(mut query: Query<'_, Entity>) -> Vec<Entity> {
    let mut entities: Vec<_> = query.iter().collect();
    assert_eq!(entities.len(), query.count());
    entities.sort();
    entities
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn the_world_matches_the_model_and_its_twin(
        chunk_rows in 1..9_usize,
        steps in prop::collection::vec((0..operations::COUNT + 7, any::<[usize; 2]>(), any::<u8>()), 0..120),
    ) {
        let mut world = new_world(chunk_rows);
        world.on_remove::<List>(Observer::local(|_, _, commands| {
            let puff = commands.spawn_local((Note(0),));
            commands.despawn(puff);
        }));
        let saved = (Snapshot::of(&world).unwrap(), Model::default());
        let mut trial = Trial { world, twin: new_world(chunk_rows), saved, ..Trial::default() };
        for step in steps {
            trial.apply(step);
            trial.check();
        }
        prop_assert_eq!(Snapshot::of(&trial.world).unwrap().diff(&Snapshot::of(&trial.twin).unwrap()), []);
    }
}
