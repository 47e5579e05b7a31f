//! Panics in the user's code, at every point where an operation calls it.
//!
//! The model is the same history with no panic in its last step. After a panic, what each entity
//! has must be as it was before that step, or as it is in the model.

mod operations;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::Relaxed;

use operations::{OPERATIONS, Operation, Subject};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_ecs::{ChildOf, Entity, Parent, Relation, Sources, Targets, World};
use throng_state::{Hasher, StateHash};
use types::*;

use crate::types::{Alert, Small};

/// An operation, what it picks, a number for it, and where among its calls a panic comes.
type Step = (Operation, [usize; 2], u8, u16);

/// Runs some work in which this call of the user's code panics. Gives how many calls it made.
fn with_fuse(call: i64, work: impl FnOnce()) -> i64 {
    FUSE.store(call, Relaxed);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let calls = call - FUSE.swap(-1, Relaxed);
    match outcome {
        Err(panic) if !panic.is::<Planned>() => resume_unwind(panic),
        _ => assert_eq!(outcome.is_err(), calls > call, "a panic reaches the caller"),
    }
    calls
}

/// All that can be read of an entity, a fragment at a time.
type Record = [Option<Vec<u8>>; 12];

fn record(world: &World, entity: Entity) -> Record {
    let has = |is_there: bool| is_there.then(Vec::new);
    [
        world.get::<Small>(entity).ok().map(|it| vec![it.0]),
        world.get::<FirstRow>(entity).ok().map(|it| it.0.0.clone()),
        world.get::<SecondRow>(entity).ok().map(|it| it.0.0.clone()),
        world.get::<NetSide>(entity).ok().map(|it| it.0.0.clone()),
        world.get::<LocalSide>(entity).ok().map(|it| it.0.0.clone()),
        world.shared::<OfGroup>(entity).ok().map(|it| it.0.0.clone()),
        world.get::<Parent>(entity).ok().map(|it| it.get().to_bits().to_le_bytes().to_vec()),
        world.get::<Tale>(entity).ok().map(|it| it.0.0.clone()),
        links::<Owes>(world, entity, |it| &it.0),
        links::<Serves>(world, entity, |it| &it.0),
        has(world.has::<OfChunk>(entity)),
        has(world.flag::<Alert>(entity)),
    ]
}

fn links<R: Relation>(world: &World, source: Entity, data: fn(&R) -> &Counted) -> Option<Vec<u8>> {
    let bytes =
        |(target, it): (Entity, &R)| [&target.to_bits().to_le_bytes()[..], &data(it).0].concat();
    Some(world.get::<Targets<R>>(source).ok()?.iter().flat_map(bytes).collect())
}

/// Checks that each link is at both of its ends, and that a local source's target is alive.
fn check_links<R: Relation>(world: &World, targets: fn(&R::Targets) -> Vec<Entity>) {
    let (mut upward, mut downward) = (Vec::new(), Vec::new());
    for (source, own) in &mut world.query::<(Entity, &R::Targets)>() {
        upward.extend(targets(own).into_iter().map(|target| (target, source)));
    }
    for (target, sources) in &mut world.query::<(Entity, &Sources<R>)>() {
        downward.extend(sources.get().iter().map(|&source| (target, source)));
    }
    upward.sort();
    downward.sort();
    assert_eq!(upward, downward, "both ends of {} agree", std::any::type_name::<R>());
    assert!(
        world.query_local::<&R::Targets>().iter().flat_map(targets).all(|it| world.contains(it))
    );
}

#[derive(Debug, PartialEq)]
struct View {
    records: BTreeMap<Entity, Record>,
    hash: StateHash,
}

/// Checks all that must hold of any world, and reads it.
fn check(subject: &mut Subject) -> View {
    let (entities, world) = (subject.entities(), &subject.world);
    world.check_invariants();
    let hash = Hasher::new().hash(world).unwrap();
    assert_eq!(subject.hasher.hash(world).unwrap(), hash, "a hasher that is kept is not misled");

    let simulated = || entities.iter().copied().filter(|it| !it.is_local());
    let (flagged, joined) =
        (world.query::<Entity>().flagged::<Alert>(), world.query::<Entity>().with::<NetSide>());
    assert!(
        { flagged }.iter().eq(simulated().filter(|&it| world.flag::<Alert>(it))),
        "no cache is stale"
    );
    assert!(
        { joined }.iter().eq(simulated().filter(|&it| world.has::<NetSide>(it))),
        "no cache is stale"
    );
    check_links::<ChildOf>(world, |parent| vec![parent.get()]);
    check_links::<Owes>(world, |targets| targets.iter().map(|it| it.0).collect());
    check_links::<Serves>(world, |targets| vec![targets.first().0]);
    View { records: entities.into_iter().map(|it| (it, record(world, it))).collect(), hash }
}

fn compare(operation: Operation, before: &View, found: &View, after: &View) {
    let ids = |view: &View| BTreeSet::from_iter(view.records.keys().copied());
    match operation {
        Operation::Restore
        | Operation::Take
        | Operation::Despawn
        | Operation::DespawnBatch
        | Operation::DespawnAll => {
            assert!(found == before || found == after, "all or nothing: {found:?}");
        }
        // The local entities go in a second step.
        Operation::Clear => return assert!([before.hash, after.hash].contains(&found.hash)),
        _ => assert!(ids(before).is_subset(&ids(found)) && ids(found).is_subset(&ids(after))),
    }
    for (entity, record) in &found.records {
        let sources = [before, after].map(|view| view.records.get(entity));
        for (at, value) in record.iter().enumerate() {
            let is_known = sources.iter().flatten().any(|source| source[at] == *value);
            assert!(is_known, "{entity:?} has {record:?}, between {sources:?}");
        }
    }
}

/// Makes a world from steps, each with the call that panics in it.
fn replay(chunk_rows: usize, history: &[(Step, i64)]) -> Subject {
    let mut subject = Subject::new(chunk_rows);
    for &((operation, picks, n, _), call) in history {
        with_fuse(call, || subject.apply(operation, picks, n));
        subject.commands.apply(&mut subject.world);
    }
    subject
}

fn run(chunk_rows: usize, steps: &[Step]) {
    LIVING.store(0, Relaxed);
    let mut history = Vec::new();
    for &step in steps {
        let (operation, picks, n, place) = step;
        let mut model = replay(chunk_rows, &history);
        let before = check(&mut model);
        let calls = with_fuse(i64::MAX, || model.apply(operation, picks, n));
        let after = check(&mut model);
        drop(model);

        let call = i64::from(place) % calls.max(1);
        let mut subject = replay(chunk_rows, &history);
        check(&mut subject);
        with_fuse(call, || subject.apply(operation, picks, n));
        compare(operation, &before, &check(&mut subject), &after);
        subject.commands.apply(&mut subject.world);
        check(&mut subject);
        with_fuse(i64::from(n % 16), || drop(subject));
        assert_eq!(LIVING.load(Relaxed), 0, "each value is dropped once, after {operation:?}");

        // Most steps stay in the history whole, so that the world grows.
        history.push((step, if place.is_multiple_of(4) { call } else { i64::MAX }));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    /// The fuse and the count are global, so no other test may use these types.
    #[test]
    fn a_panic_in_the_users_code_leaves_a_consistent_world(
        chunk_rows in 1..5_usize,
        steps in prop::collection::vec(
            (prop::sample::select(OPERATIONS), any::<[usize; 2]>(), any::<u8>(), any::<u16>()),
            0..40,
        ),
    ) {
        run(chunk_rows, &steps);
    }
}
