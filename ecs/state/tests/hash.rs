//! What the hash covers, and what it does not.

use throng_ecs::{Encode, Entity, Fragment, Resource, StateError, Tag, World};
use throng_state::Hasher;

#[derive(Clone, Copy, PartialEq, Fragment)]
#[channel(sim)]
struct Health(u32);

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
struct Red;

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
struct Blue;

#[derive(Clone, Copy, Tag)]
#[channel(net)]
struct Lagging;

#[derive(Encode, Resource)]
#[channel(sim)]
struct Queues(Vec<u8>, Vec<u8>);

#[derive(Encode, Resource)]
#[channel(content)]
struct Map(String);

#[derive(Resource)]
#[channel(derived)]
struct Cache;

#[derive(Encode, Resource)]
#[channel(net)]
struct Delay(u8);

type Change = fn(&mut World, [Entity; 2]);

fn hash_after(hasher: &mut Hasher, change: Change) -> Result<u64, StateError> {
    let mut world = World::new();
    world.insert_resource(Queues(vec![1], vec![]));
    world.insert_resource(Map("plain".into()));
    let ids: Vec<_> = world.spawn_batch([(Health(5), Red); 4]).collect();
    ids[2..].iter().for_each(|&id| world.despawn(id).unwrap());
    hasher.hash(&world)?;
    change(&mut world, [ids[0], ids[1]]);
    Ok(hasher.hash(&world)?.to_bits())
}

#[test]
fn every_part_of_the_state_changes_the_hash() {
    let changes: [Change; 14] = [
        |world, [a, _]| world.set_flag::<Red>(a, true).unwrap(),
        |world, [_, b]| world.set_flag::<Red>(b, true).unwrap(),
        |world, [a, _]| world.share(a, Health(1)).unwrap(),
        |world, [a, _]| world.share(a, Health(2)).unwrap(),
        |_, _| {},
        |world, [a, _]| world.get_mut::<Health>(a).unwrap().0 = 6,
        |world, ids| ids.into_iter().for_each(|id| _ = world.remove::<Red>(id)),
        |world, ids| {
            ids.into_iter().for_each(|id| _ = (world.remove::<Red>(id), world.insert(id, Blue)))
        },
        // Only the order of the rows.
        |world, [a, _]| _ = (world.remove::<Red>(a), world.insert(a, Red)),
        // Only the generation of a living entity, and then of a free id.
        |world, [_, b]| _ = (world.despawn(b), world.spawn((Health(5), Red))),
        |world, _| _ = [world.spawn(())].map(|id| world.despawn(id)),
        |world, _| _ = [world.spawn(()), world.spawn(())].map(|id| world.despawn(id)),
        |world, _| *world.resource_mut() = Queues(vec![], vec![1]),
        |world, _| world.insert_resource(Map("hills".into())),
    ];
    let mut hasher = Hasher::new();
    let mut hashes = changes.map(|change| hash_after(&mut hasher, change).unwrap()).to_vec();
    hashes.sort();
    hashes.dedup();
    assert_eq!(hashes.len(), changes.len());
}

#[test]
fn nothing_else_does() {
    let changes: [Change; 5] = [
        |world, [a, _]| world.insert(a, Lagging).unwrap(),
        |world, _| _ = world.spawn_local((Health(1), "no channel")),
        |world, _| _ = (world.insert_resource(Cache), world.insert_resource(Delay(3))),
        |world, _| world.insert_resource(Map("plain".into())),
        // It leaves an empty archetype behind.
        |world, [_, b]| _ = (world.insert(b, 1_u8), world.remove::<u8>(b)),
    ];
    let expected = hash_after(&mut Hasher::new(), |_, _| {}).unwrap();
    for change in changes {
        assert_eq!(hash_after(&mut Hasher::new(), change), Ok(expected));
    }
}

#[test]
fn a_type_with_no_channel_or_a_taken_name_is_an_error_that_names_it() {
    #[derive(Clone, Copy, Tag)]
    #[channel(sim, name = "Red")]
    struct Crimson;

    let error = |change| hash_after(&mut Hasher::new(), change).unwrap_err();
    assert_eq!(error(|world, _| _ = world.spawn((1_i16,))), StateError::NoChannel("i16".into()));
    assert_eq!(error(|world, _| world.insert_resource('x')), StateError::NoChannel("char".into()));
    assert_eq!(error(|world, _| _ = world.spawn((Crimson,))), StateError::SameName("Red".into()));
}

#[test]
fn a_digest_names_just_the_parts_that_differ() {
    let digest = |change| {
        let mut hasher = Hasher::new();
        let hash = hash_after(&mut hasher, change).unwrap();
        let digest = hasher.digest().unwrap();
        assert_eq!(digest.hash().to_bits(), hash);
        digest
    };
    let cases: [(Change, &[&str]); 5] = [
        (|world, _| world.insert_resource(Delay(3)), &[]),
        (|world, [_, id]| world.get_mut::<Health>(id).unwrap().0 = 6, &["Health"]),
        (|world, _| world.resource_mut::<Queues>().1.push(0), &["Queues"]),
        (|world, _| _ = world.remove_resource::<Map>(), &["Map"]),
        (|world, [id, _]| world.despawn(id).unwrap(), &["(world)", "Health"]),
    ];
    for (change, names) in cases {
        assert_eq!(digest(|_, _| {}).differing(&digest(change)), names);
    }
}
