//! Random changes, captures and restores over a ring of snapshots and two worlds.
//!
//! What is skipped as unchanged must not show. So the oracle for a world is a twin, made for each check: it is loaded
//! from a file, which shares no version with anything, gets the same changes, and is then read once, in full.

mod changes;
mod dump;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throng_ecs::{Entity, World};
use throng_state::{Hasher, Snapshot};

const RING: usize = 4;

fn file(snapshot: &Snapshot) -> Vec<u8> {
    snapshot.to_bytes().unwrap()
}

/// A new world with the state in a file.
fn load(file: &[u8]) -> World {
    let mut world = changes::new_world(1);
    Snapshot::from_bytes(file).unwrap().restore(&mut world).unwrap();
    world
}

struct Subject {
    world: World,
    hasher: Hasher,
    /// The changes since the state in `start`, which make the twin.
    start: Vec<u8>,
    changes: Vec<changes::Change>,
}

impl Subject {
    fn new(chunk_rows: usize) -> Self {
        let start = file(&Snapshot::of(&changes::new_world(chunk_rows)).unwrap());
        Self {
            world: changes::new_world(chunk_rows),
            hasher: Hasher::new(),
            start,
            changes: Vec::new(),
        }
    }

    /// Its first capture or hash is its only one, and reads all that the changes touched.
    fn twin(&self) -> World {
        let mut twin = load(&self.start);
        self.changes.iter().for_each(|&change| changes::apply(&mut twin, change));
        twin
    }

    /// The file of the twin. It is read through a snapshot that holds nothing yet.
    fn expected(&self) -> Vec<u8> {
        file(&Snapshot::of(&self.twin()).unwrap())
    }

    fn check_hash(&mut self) {
        let mut fresh = Hasher::new();
        assert_eq!(self.hasher.hash(&self.world), fresh.hash(&self.twin()));
        assert_eq!(self.hasher.digest(), fresh.digest());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(17), cases: 200, ..ProptestConfig::default() })]

    #[test]
    fn a_ring_gives_what_full_copies_give(
        chunk_rows in [1..6_usize, 4..20_usize],
        steps in prop::collection::vec((0..16, 0..7_usize, 0..RING, any::<changes::Change>()), 0..100),
    ) {
        let mut subjects = chunk_rows.map(Subject::new);
        let first = Snapshot::of(&subjects[0].world).unwrap();
        let mut ring = vec![(first.clone(), file(&first), dump::of(&subjects[0].world)); RING];
        for (action, subject, slot, change) in steps {
            let subject = &mut subjects[subject / 4];
            match action {
                0..3 => {
                    let (snapshot, bytes, dump) = &mut ring[slot];
                    snapshot.capture(&subject.world).unwrap();
                    (*bytes, *dump) = (subject.expected(), dump::of(&subject.world));
                    prop_assert!(file(snapshot) == *bytes);
                    prop_assert_eq!(snapshot.entities(), subject.world.len());
                }
                3..5 => {
                    let (snapshot, bytes, dump) = &ring[slot];
                    let notes = changes::notes(&subject.world);
                    snapshot.restore(&mut subject.world).unwrap();
                    (subject.start, subject.changes) = (bytes.clone(), Vec::new());
                    prop_assert_eq!(&dump::of(&subject.world), dump);
                    let kept = Vec::from_iter(notes.into_iter().filter(|it| subject.world.contains(it.0)));
                    prop_assert_eq!(changes::notes(&subject.world), kept);
                }
                5 => subject.check_hash(),
                6 if change.0 % 4 == 0 => ring[slot].0 = Snapshot::from_bytes(&ring[slot].1).unwrap(),
                6 => {
                    let [a, b] = [&ring[slot], &ring[(slot + 1) % RING]];
                    let differences = a.0.diff(&b.0);
                    prop_assert_eq!(dump::named(&differences), dump::differing(&a.2, &b.2));
                    prop_assert_eq!(differences.is_empty(), a.1 == b.1);
                    let [a, b] = [a, b].map(|it| Snapshot::from_bytes(&it.1).unwrap());
                    prop_assert_eq!(differences, a.diff(&b));
                }
                _ => {
                    changes::apply(&mut subject.world, change);
                    subject.changes.push(change);
                }
            }
            subject.world.check_invariants();
        }
        subjects.iter_mut().for_each(Subject::check_hash);
    }
}

#[test]
fn a_restore_marks_as_changed_only_what_differs_in_any_order() {
    let (mut world, mut ring) = (World::with_chunk_rows(10), Vec::new());
    let ids = Vec::from_iter(world.spawn_batch([(changes::Mass(0), changes::Heat(0)); 100]));
    for chunk in 0..4 {
        world.get_mut::<changes::Mass>(ids[10 * chunk]).unwrap().0 = 1;
        ring.push(Snapshot::of(&world).unwrap());
    }
    let mut current = 3_usize;
    for slot in [3, 0, 0, 2, 1, 3, 1, 1] {
        let mark = world.mark();
        ring[slot].restore(&mut world).unwrap();
        assert_eq!(
            world.query::<()>().changed_since::<changes::Mass>(mark).count(),
            10 * slot.abs_diff(current)
        );
        assert_eq!(world.query::<()>().changed_since::<changes::Heat>(mark).count(), 0);
        ring[slot].capture(&world).unwrap();
        current = slot;
    }
}

/// The free list is copied in pages, so this needs thousands of ids.
#[test]
fn a_long_free_list_is_restored_after_changes_at_its_end_and_in_its_middle() {
    let mut subject = Subject::new(500);
    let ids = Vec::from_iter(subject.world.spawn_batch([(); 5000]));
    subject.world.despawn_batch(&ids[..4096]).unwrap();
    let (mut ring, mut files) = (vec![Snapshot::default(); RING], vec![Vec::new(); RING]);
    for step in 0..60_usize {
        let (world, slot) = (&mut subject.world, step % RING);
        // The twin has the same state in memory that has never been captured.
        let mut twin = load(&file(&Snapshot::of(world).unwrap()));
        for world in [&mut *world, &mut twin] {
            match step % 3 {
                0 => _ = world.spawn_at(ids[step * 677 % 4096], ()),
                1 => _ = world.spawn_batch(vec![(); step * 31 % 1100]),
                _ => {
                    let living =
                        Vec::from_iter(world.query::<Entity>().iter().take(step * 53 % 1100));
                    world.despawn_batch(&living).unwrap();
                    world.spawn_batch(vec![(); step % 2 * living.len()]);
                }
            }
        }
        ring[slot].capture(world).unwrap();
        files[slot] = file(&Snapshot::of(&twin).unwrap());
        assert!(file(&ring[slot]) == files[slot], "step {step}");
        assert_eq!(subject.hasher.hash(world), Hasher::new().hash(&twin));
        if step % 5 == 4 {
            let slot = step * 7 / 5 % RING;
            ring[slot].restore(world).unwrap();
            world.check_invariants();
            assert!(file(&Snapshot::of(world).unwrap()) == files[slot], "step {step}");
        }
    }
}
