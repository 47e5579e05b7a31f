//! What a world keeps beside its state must follow a restore: local links, and the index of shared values.

use throng_ecs::{Entity, Fragment, Parent, Relation, Shared, World};
use throng_state::Snapshot;

#[derive(Relation)]
struct Watches;

#[derive(Clone, PartialEq, Fragment)]
#[channel(sim)]
struct Clan(String);

#[derive(Clone, Copy, PartialEq, Fragment)]
#[channel(sim)]
struct Slope(f32);

#[test]
fn a_local_link_never_points_at_the_next_entity_with_its_targets_id() {
    let mut world = World::new();
    let old = world.spawn(());
    let snapshot = Snapshot::of(&world).unwrap();
    let young = world.spawn(());
    let [label, shadow, halo, camera] = [(); 4].map(|()| world.spawn_local(()));
    for (child, parent) in [(label, young), (shadow, label), (halo, old)] {
        world.set_parent(child, parent).unwrap();
    }
    world.link(camera, young, Watches).unwrap();

    snapshot.restore(&mut world).unwrap();
    assert_eq!(world.spawn(()), young);
    assert_eq!(
        [label, shadow, halo, camera].map(|it| world.contains(it)),
        [false, false, true, true]
    );
    assert_eq!(world.target::<Watches>(camera), None);
    assert_eq!(world.get::<Parent>(halo).unwrap().get(), old);
    world.despawn_batch(&[young, old]).unwrap();
    assert_eq!([halo, camera].map(|it| world.contains(it)), [false, true]);
}

/// The entities of the group that an entity is in, which lie in one chunk.
fn group_of(world: &World, entity: Entity) -> Vec<Entity> {
    let mut query = world.query::<(Entity, Shared<Clan>)>();
    query.chunks().map(|chunk| chunk.slices().0.to_vec()).find(|it| it.contains(&entity)).unwrap()
}

/// The model is the list of the groups, each with its value and its members. A value joins the first that has it.
#[test]
fn a_shared_value_is_found_by_its_bytes_after_writes_and_restores() {
    let (mut world, mut groups) = (World::new(), Vec::<(String, Vec<Entity>)>::new());
    let (mut saved, mut random) = ((Snapshot::of(&world).unwrap(), groups.clone()), 1_u64);
    let mut below = |end: usize| {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (random >> 33) as usize % end
    };
    for _ in 0..600 {
        match below(20) {
            0 => saved = (Snapshot::of(&world).unwrap(), groups.clone()),
            1 => {
                saved.0.restore(&mut world).unwrap();
                groups.clone_from(&saved.1);
            }
            2..8 if !groups.is_empty() => {
                // Now and then there are more writes than values.
                for _ in 0..[1, 1, 2, 40][below(4)] {
                    let (at, name) = (below(groups.len()), below(12).to_string());
                    world.shared_mut::<Clan>(groups[at].1[0]).unwrap().0.clone_from(&name);
                    groups[at].0 = name;
                }
            }
            _ => {
                let (entity, name) = (world.spawn(()), below(12).to_string());
                world.share(entity, Clan(name.clone())).unwrap();
                let at = groups.iter().position(|it| it.0 == name).unwrap_or_else(|| {
                    groups.push((name, Vec::new()));
                    groups.len() - 1
                });
                groups[at].1.push(entity);
                assert_eq!(group_of(&world, entity), groups[at].1);
            }
        }
    }
}

#[test]
fn shared_floats_are_the_same_if_their_bits_are() {
    let mut world = World::new();
    for slope in [0.0, -0.0, f32::NAN, f32::NAN, 0.0] {
        let entity = world.spawn(());
        world.share(entity, Slope(slope)).unwrap();
    }
    let mut query = world.query::<Shared<Slope>>();
    assert_eq!(query.chunks().map(|chunk| chunk.span().len()).collect::<Vec<_>>(), [2, 1, 2]);
}
