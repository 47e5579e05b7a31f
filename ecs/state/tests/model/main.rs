//! Every operation against a naive model, and against a twin world.
//!
//! The twin gets only the simulation's operations, and is often made anew from a snapshot's file
//! form. So if local data, capacity or anything outside the snapshot mattered, the hashes would part.
//! `panics` makes the user's code panic in the middle of each operation that calls it.

mod bundles;
mod entities;
mod links;
mod naive;
mod operations;
mod panics;
mod queries;
mod tracking;
mod types;

use std::collections::BTreeSet;
use std::ops::Range;

use naive::{Model, Record};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use throng_ecs::{Entity, Observer, PerChunk, Query, Shared, Slots, World};
use throng_state::{Hasher, Snapshot, clone_world};
use tracking::Trackers;
use types::*;

/// Does one of a module's operations to a world and its model, with two entities and a number.
type Apply = fn(&mut World, &mut Model, u8, [Entity; 2], u8);

/// How many operations each module has.
const MODULES: [(u8, Apply); 6] = [
    (operations::COUNT, operations::apply),
    (bundles::COUNT, bundles::apply),
    (entities::COUNT, entities::apply),
    (links::COUNT, links::apply),
    (queries::COUNT, queries::apply),
    (tracking::COUNT, tracking::apply),
];

/// How many operations the twin does not get.
const OWN_COUNT: u8 = 18;

/// An operation, what it picks, and a number for it.
type Step = (u8, [usize; 2], u8);

#[derive(Default)]
struct Trial {
    world: World,
    twin: World,
    model: Model,
    /// Every id ever seen, so that dead ones are used too.
    ids: Vec<Entity>,
    saved: (Snapshot, Model),
    hasher: Hasher,
    trackers: Trackers,
}

impl Trial {
    /// One of the last simulation or local ids.
    fn pick(&self, local: bool, pick: usize) -> Entity {
        let most = if local { 8 } else { 30.max(self.model.crowd) };
        let recent: Vec<_> =
            self.ids.iter().rev().filter(|id| id.is_local() == local).take(most).collect();
        recent.get(pick % (recent.len() + 1)).map_or(Entity::NONE, |id| **id)
    }

    fn apply(&mut self, (mut operation, picks, n): Step) {
        let pair = picks.map(|pick| self.pick(false, pick));
        for (count, apply) in MODULES {
            if operation < count {
                return self.apply_to_both(|world, model| apply(world, model, operation, pair, n));
            }
            operation -= count;
        }
        self.apply_own(operation, picks, n);
    }

    fn apply_to_both(&mut self, apply: impl Fn(&mut World, &mut Model)) {
        let Self { world, twin, model, .. } = self;
        let (mark, before) = (world.mark(), model.clone());
        apply(twin, &mut model.shared_part());
        apply(world, model);
        let noticed = found(world.query().changed_since::<Small>(mark));
        for entity in model.visible(|it| it.small.is_some()) {
            let was = before.records.get(&entity).and_then(|it| it.small);
            assert!(was == model.records[&entity].small || noticed.binary_search(&entity).is_ok());
        }
    }

    fn apply_own(&mut self, operation: u8, picks: [usize; 2], n: u8) {
        let [a, b] = picks.map(|pick| self.pick(false, pick));
        let [spark, other_spark] = picks.map(|pick| self.pick(true, pick));
        let (world, model) = (&mut self.world, &mut self.model);
        match operation {
            0 => model.follow(world.insert(a, Note(n)), a, |it| it.note = Some(n)),
            1 => model.follow(world.set_flag::<Hovered>(a, true), a, |it| it.hovered = true),
            2 => {
                for entity in entities::some(model, n) {
                    model.follow(world.insert(entity, Note(n)), entity, |it| it.note = Some(n));
                    let (done, on) = (world.set_flag::<Hovered>(entity, n < 200), n < 200);
                    model.follow(done, entity, |it| it.hovered = on);
                }
            }
            3 | 4 => {
                let spark = world.spawn_local((Small(n), Note(n)));
                model.born(spark, Record { small: Some(n), note: Some(n), ..Record::default() });
                links::apply(world, model, 0, [spark, a], n);
                assert!(world.set_parent(a, spark).is_err());
            }
            5..=8 if spark == Entity::NONE => {}
            5 => bundles::apply(world, model, picks[1] as u8 % bundles::COUNT, [spark, b], n),
            6 | 7 => {
                let target = if operation == 6 { b } else { other_spark };
                links::apply(world, model, picks[1] as u8 % links::SINGLE, [spark, target], n);
            }
            8 => assert_eq!(world.despawn(spark).is_ok(), model.kill(spark)),
            9..=11 => queries::walk(world, model, picks[0] as u64, queries::Reach::Local),
            12 => self.trackers.check_rarely(world, model),
            13 => world.shrink_to_fit(),
            14 | 15 => {
                self.saved.0.capture(world).unwrap();
                self.saved.1 = model.shared_part();
            }
            16 => self.roll_back(),
            _ => self.renew_twin(n),
        }
    }

    fn renew_twin(&mut self, n: u8) {
        let mut snapshot = self.saved.0.clone();
        if n.is_multiple_of(2) {
            snapshot.capture(&self.world).unwrap();
        } else {
            snapshot = Snapshot::of(&clone_world(&self.world).unwrap()).unwrap();
        }
        self.twin = World::new();
        observe(&mut self.twin);
        Snapshot::from_bytes(&snapshot.to_bytes().unwrap())
            .unwrap()
            .restore(&mut self.twin)
            .unwrap();
        let model = self.model.shared_part();
        model.records.keys().for_each(|&entity| model.check(&self.twin, entity));
    }

    fn roll_back(&mut self) {
        self.saved.0.restore(&mut self.world).unwrap();
        self.saved.0.restore(&mut self.twin).unwrap();
        let (later, model) =
            (std::mem::replace(&mut self.model, self.saved.1.clone()), &mut self.model);
        for (id, record) in &mut model.records {
            (record.note, record.hovered) =
                later.records.get(id).map_or((None, false), |it| (it.note, it.hovered));
        }
        let lost = later.select(|id, _| !id.is_local() && !model.records.contains_key(&id));
        model.records.extend(later.records.into_iter().filter(|(id, _)| id.is_local()));
        model.links.extend(later.links.into_iter().filter(|link| link.source.is_local()));
        lost.into_iter().for_each(|entity| model.cut_links_of(entity));
    }

    fn check(&mut self) {
        let known = BTreeSet::from_iter(self.ids.iter().copied());
        self.ids.extend(self.model.select(|id, _| !known.contains(&id)));
        let Self { world, twin, model, .. } = self;
        links::check(world, model);
        self.trackers.check(world, model);
        let named = model
            .records
            .iter()
            .filter(|(id, _)| !id.is_local())
            .filter_map(|(_, it)| it.name.as_ref());
        let totals = [named.map(String::len).sum(), model.simulation_likes()];
        assert_eq!(*world.resource::<Totals>(), Totals(totals.map(|it| it as i64)));
        world.check_invariants();
        twin.check_invariants();
        self.ids.iter().for_each(|&entity| model.check(world, entity));
        let diff = || Snapshot::of(world).unwrap().diff(&Snapshot::of(twin).unwrap());
        assert_eq!(
            self.hasher.hash(world).unwrap(),
            Hasher::new().hash(twin).unwrap(),
            "{:?}",
            diff()
        );
        queries::check_cached(world, model);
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

fn run(chunk_rows: usize, crowd: usize, steps: Vec<Step>) {
    let mut world = new_world(chunk_rows);
    world.on_remove::<List>(Observer::local(|_, _, commands| {
        let puff = commands.spawn_local((Note(0),));
        commands.despawn(puff);
    }));
    // So only one of the two worlds takes the watched path of these changes.
    world.on_insert::<Ping>(Observer::local(|_, _, _| {}));
    let model = Model { crowd, ..Model::default() };
    let saved = (Snapshot::of(&world).unwrap(), model.clone());
    let mut trial = Trial { world, twin: new_world(chunk_rows), model, saved, ..Trial::default() };
    for n in [0, 3, 7] {
        trial.apply_to_both(|world, model| entities::spawn_crowd(world, model, n));
    }
    trial.check();
    for step in steps {
        trial.apply(step);
        trial.check();
    }
    assert_eq!(Snapshot::of(&trial.world).unwrap().diff(&Snapshot::of(&trial.twin).unwrap()), []);
}

/// Runs one in `fewer` of the usual number of cases. The macro `proptest!` would let `PROPTEST_CASES` undo that.
fn run_cases(fewer: u32, chunk_rows: Range<usize>, crowd: usize) {
    let usual = ProptestConfig::default();
    let (rng_seed, cases) = (RngSeed::Fixed(6), usual.cases.div_ceil(fewer));
    let count = MODULES.iter().map(|it| it.0).sum::<u8>() + OWN_COUNT;
    let steps = prop::collection::vec((0..count, any::<[usize; 2]>(), any::<u8>()), 0..150);
    let mut runner =
        TestRunner::new(ProptestConfig { rng_seed, cases, failure_persistence: None, ..usual });
    let outcome = runner.run(&(chunk_rows, steps), |(chunk_rows, steps)| {
        run(chunk_rows, crowd, steps);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn the_world_matches_the_model_and_its_twin() {
    run_cases(1, 1..9, 3);
}

/// Only here does a chunk have over 64 rows, a filter keep too many to sort them, and a target have many sources.
#[test]
fn so_does_a_world_of_hundreds() {
    run_cases(6, 65..200, 150);
}
