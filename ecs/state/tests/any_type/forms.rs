//! Which form a type takes, and that each is hashed and restored in every place.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;

use throng_ecs::__derive::{Declaration, submit};
use throng_ecs::{Channel, Encode, Entity, Fragment, PerChunk, World};
use throng_state::{Hasher, Snapshot};

use crate::colony::*;
use crate::{restored, saved};

#[test]
fn every_place_is_restored_from_memory_and_from_a_file() {
    let (world, _) = world();
    assert_is_the_colony(&restored(&Snapshot::of(&world).unwrap()));
    assert_is_the_colony(&restored(&saved(&world)));
}

#[test]
fn a_new_chunk_of_a_restored_world_gets_a_copy_of_the_first_value() {
    let mut world = World::with_chunk_rows(1);
    let first = world.spawn(());
    world.add_per_chunk(first, Name("camp".into())).unwrap();
    let mut world = restored(&saved(&world));
    world.insert(first, BODY).unwrap();
    let mut query = world.query::<(&Body, PerChunk<&Name>)>();
    assert_eq!(query.chunks().next().unwrap().slices().1.0, "camp");
}

#[test]
fn the_hash_follows_each_change_and_not_the_memory() {
    let ((mut world, ids), mut hasher) = (world(), Hasher::new());
    let mut seen = vec![hasher.hash(&world).unwrap()];
    let changes: [&dyn Fn(&mut World); 4] = [
        &|world| world.get_mut::<Name>(ids[0]).unwrap().0.push('m'),
        &|world| world.get_mut::<Inventory>(ids[3]).unwrap().tools.clear(),
        &|world| *world.get_mut::<Job>(ids[1]).unwrap() = Job::Idle,
        &|world| world.resource_mut::<Stores>().cells.clear(),
    ];
    for change in changes {
        change(&mut world);
        let hash = hasher.hash(&world).unwrap();
        assert!(!seen.contains(&hash));
        seen.push(hash);
    }
    world.get_mut::<Name>(ids[0]).unwrap().0.reserve(1000);
    assert_eq!(seen.last(), Some(&hasher.hash(&world).unwrap()));
}

#[test]
fn a_type_takes_the_fastest_form_that_its_fields_allow() {
    type Text = String;

    #[derive(Clone, Copy, Fragment)]
    #[channel(sim)]
    struct Holds(Tool, Entity);

    #[derive(Fragment)]
    #[channel(sim)]
    struct Aliased(Text);

    #[derive(Encode, Fragment)]
    #[channel(sim)]
    struct Names(Vec<String>);

    #[derive(Encode, Fragment)]
    #[channel(sim)]
    struct Marks(Vec<Body>);

    #[derive(Encode, Fragment)]
    #[channel(sim)]
    struct Family(Vec<Self>);

    #[derive(Clone, Copy, Fragment)]
    #[channel(sim)]
    #[repr(C, packed)]
    struct Packed(u8, u32);

    let form =
        |name| World::new().schema(name).map(|it| (it.is_encoded(), it.is_buffer())).unwrap();
    assert_eq!(["Holds", "Aliased", "Names", "Family", "Job"].map(form), [(true, false); 5]);
    assert_eq!(["Marks", "Route", "ecs::Children"].map(form), [(false, true); 3]);
    assert_eq!(["Body", "Packed", "Asleep"].map(form), [(false, false); 3]);
}

#[test]
fn the_bytes_are_as_documented_and_only_they_decode() {
    let mut bytes = Vec::new();
    (Box::new('é'), BTreeMap::from([(2_u8, Some(true)), (1, None)]), [Tool::Saw; 2])
        .encode(&mut bytes);
    assert_eq!(bytes, [0xe9, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 1, 1, 1, 1]);

    let keys = |keys: [u8; 2]| [&2_u64.to_le_bytes()[..], &keys].concat();
    let is_set = |it| BTreeSet::<u8>::decode(&mut &keys(it)[..]).is_some();
    let is_map = |it| BTreeMap::<u8, ()>::decode(&mut &keys(it)[..]).is_some();
    assert_eq!([[1, 2], [2, 1], [1, 1]].map(is_set), [true, false, false]);
    assert_eq!([[1, 2], [2, 1], [1, 1]].map(is_map), [true, false, false]);
    assert_eq!(char::decode(&mut &0xd800_u32.to_le_bytes()[..]), None);
    assert_eq!(Vec::<String>::decode(&mut &[255; 16][..]), None);
    assert_eq!(Vec::<()>::decode(&mut &[255; 16][..]), None);
}

#[test]
fn an_instance_of_a_generic_type_can_be_declared() {
    struct Owns;

    #[derive(Encode)]
    struct Links<Relation, Data>(Vec<Data>, PhantomData<Relation>);

    submit!(Declaration::encoded_fragment::<Links<Owns, ()>>("Links<Owns>", Channel::Sim));

    let mut world = World::new();
    let owner = world.spawn((Links::<Owns, ()>(vec![(); 100], PhantomData),));
    assert_eq!(restored(&saved(&world)).get::<Links<Owns, ()>>(owner).unwrap().0.len(), 100);
}

/// An even number, with an `Encode` that does not describe itself.
#[derive(Debug, PartialEq)]
pub struct Even(pub u8);

impl Encode for Even {
    fn encode(&self, output: &mut Vec<u8>) {
        output.push(self.0);
    }

    fn decode(input: &mut &[u8]) -> Option<Self> {
        u8::decode(input).filter(|it| it % 2 == 0).map(Self)
    }
}

#[derive(Debug, PartialEq, Fragment)]
#[channel(sim)]
pub struct Pairs(pub Vec<Even>, pub u8);

#[test]
fn a_hand_written_encode_is_saved_as_opaque_bytes() {
    let mut world = World::new();
    let id = world.spawn((Pairs(vec![Even(2), Even(4)], 9),));
    assert_eq!(
        *restored(&saved(&world)).get::<Pairs>(id).unwrap(),
        Pairs(vec![Even(2), Even(4)], 9)
    );
}
