//! Resources that are nested too deep for the thread's own stack.

use std::collections::BTreeSet;
use std::sync::Arc;

use throng_ecs::state::MAX_DEPTH;
use throng_ecs::{Encode, Resource, StateError, World};
use throng_state::{Hasher, Snapshot};

use crate::colony::stores;
use crate::files::{body, open, replaced};
use crate::{hash, restored, saved};

#[derive(Encode)]
struct Node {
    kids: Vec<Node>,
}

#[derive(Encode, Resource)]
#[channel(sim)]
struct Tree {
    root: Node,
}

/// Its `Drop` is the compiler's, which recurses.
#[derive(Encode)]
struct Link(Option<Arc<Link>>);

#[derive(Encode, Resource)]
#[channel(sim)]
struct History {
    last: Link,
}

fn links(count: usize) -> Vec<u8> {
    [vec![1; count], vec![0]].concat()
}

/// The snapshot of a resource whose one field has other bytes.
fn with_bytes<T: Send + Sync + 'static>(resource: T, old: Vec<u8>, new: Vec<u8>) -> Snapshot {
    let mut world = World::new();
    world.insert_resource(resource);
    // This gives the file the second format, whose values are checked as it is read.
    world.insert_resource(stores());
    let [old, new] = [old, new].map(|bytes| {
        let mut field = Vec::new();
        bytes.encode(&mut field);
        field
    });
    open(&replaced(&body(&world), &old, &new)).unwrap()
}

fn history(bytes: Vec<u8>) -> Snapshot {
    let last = (0..3).fold(Link(None), |rest, _| Link(Some(Arc::new(rest))));
    with_bytes(History { last }, links(3), bytes)
}

#[test]
fn a_deep_save_of_the_first_release_opens_whole() {
    let file = include_bytes!("../../../../tests/formats/snapshot-1-deep.world");
    let world = restored(&Snapshot::from_bytes(file).unwrap());
    let (tree, history) = (world.resource::<Tree>(), world.resource::<History>());
    assert_eq!(std::iter::successors(Some(&tree.root), |it| it.kids.first()).count(), 20_001);
    assert_eq!(std::iter::successors(Some(&history.last), |it| it.0.as_deref()).count(), 20_001);
    assert_eq!(hash(&world).to_string(), "f020db3a2d49b61c");
    assert_eq!(Snapshot::of(&world).unwrap().to_bytes().unwrap(), file);
}

#[test]
fn the_deepest_resource_is_hashed_saved_compared_and_dropped() {
    let (mut deepest, shorter) = (history(links(MAX_DEPTH)), history(links(MAX_DEPTH - 1)));
    let mut world = restored(&deepest);
    assert!(deepest.migrate(&world, &[]).unwrap().is_empty());
    assert!(deepest.diff(&saved(&world)).is_empty());
    assert_eq!(deepest.diff(&shorter).len(), 1);
    let before = hash(&world);
    shorter.restore(&mut world).unwrap();
    assert_ne!(hash(&world), before);

    for _ in 0..2 {
        let last = &mut world.resource_mut::<History>().last;
        last.0 = Some(Arc::new(Link(last.0.take())));
    }
    assert_eq!(Hasher::new().hash(&world), Err(StateError::TooDeep("History".into())));
    assert_eq!(Snapshot::of(&world).unwrap_err(), StateError::TooDeep("History".into()));
}

#[test]
fn the_deepest_lists_open() {
    let lists = |count| [1_u64.to_le_bytes().repeat(count), vec![0; 8]].concat();
    let tree = Tree { root: Node { kids: vec![Node { kids: Vec::new() }] } };
    let snapshot = with_bytes(tree, lists(1), lists(MAX_DEPTH - 1));
    assert!(snapshot.diff(&saved(&restored(&snapshot))).is_empty());
}

#[test]
fn a_deeper_or_damaged_resource_is_refused_by_its_cause() {
    let refusal = |bytes| history(bytes).restore(&mut World::new()).unwrap_err().to_string();
    for count in [MAX_DEPTH + 1, 4 * MAX_DEPTH] {
        assert!(refusal(links(count)).ends_with("the resource \"History\" is nested too deep"));
    }
    // The whole chain is made, and must then be dropped.
    let left_over = [links(MAX_DEPTH), vec![0]].concat();
    assert!(refusal(left_over).ends_with("does not fit this program's"));
}

#[test]
fn a_value_outside_a_world_is_only_as_deep_as_its_thread_can_drop() {
    let (bytes, mut written) = (links(4096), vec![7]);
    Link::decode(&mut &bytes[..]).unwrap().encode(&mut written);
    assert_eq!(written[1..], bytes);
    assert!(Link::decode(&mut &links(4097)[..]).is_none());
}

#[test]
fn deep_keys_are_compared_on_the_large_stack() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Encode)]
    struct Key(Option<Box<Key>>);

    #[derive(Encode, Resource)]
    #[channel(sim)]
    struct Keys(BTreeSet<Key>);

    let twice = [&2_u64.to_le_bytes()[..], &links(MAX_DEPTH - 1), &links(MAX_DEPTH - 1)].concat();
    let one = [&1_u64.to_le_bytes()[..], &links(0)].concat();
    let snapshot = with_bytes(Keys([Key(None)].into()), one, twice);
    let error = snapshot.restore(&mut World::new()).unwrap_err().to_string();
    assert!(error.ends_with("does not fit this program's"), "{error}");
}
