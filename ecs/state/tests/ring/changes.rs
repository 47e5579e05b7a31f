//! One change to each sort of part that has a version.

use throng_ecs::{Encode, Entity, Fragment, PerChunk, Resource, Tag, World};

#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub struct Mass(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub struct Heat(pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub struct Group(pub u8);

#[derive(Clone, Debug, Fragment)]
#[channel(sim)]
pub struct Path(pub Vec<u8>);

#[derive(Clone, Debug, Fragment)]
#[channel(sim)]
pub struct Name(pub String);

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
pub struct Alert;

#[derive(Clone, Copy, Debug, Fragment)]
#[channel(net)]
pub struct Owner(pub u8);

#[derive(Clone, Copy, Fragment)]
#[channel(local)]
struct Note;

#[derive(Clone, Copy, Tag)]
#[channel(local)]
struct Hovered;

#[derive(Encode, Resource)]
#[channel(sim)]
struct Score(u8);

/// The sort of change, the entity, and a value.
pub type Change = (u8, u8, u8);

pub fn new_world(chunk_rows: usize) -> World {
    let mut world = World::with_chunk_rows(chunk_rows);
    world.add_flag::<Alert>();
    world
}

/// The entities that have local data, sorted, and which data that is.
pub fn notes(world: &World) -> Vec<(Entity, bool, bool)> {
    let local = |entity| (entity, world.has::<Note>(entity), world.flag::<Hovered>(entity));
    let mut notes =
        Vec::from_iter(world.query::<Entity>().iter().map(local).filter(|it| it.1 || it.2));
    notes.sort();
    notes
}

pub fn apply(world: &mut World, (sort, pick, value): Change) {
    let all = Vec::from_iter(world.query::<Entity>().iter());
    let (entity, value) = (all.get(usize::from(pick) % all.len().max(1)), value % 4);
    let Some(&entity) = entity else {
        world.spawn_batch((0..pick % 16).map(|at| (Mass(at % 4),)));
        return;
    };
    match sort % 30 {
        0 => _ = world.spawn((Mass(value),)),
        1 => {
            _ = world
                .spawn_batch(vec![(Mass(value), Path(vec![value]), Name(value.to_string())); 7])
        }
        2 | 3 => world.despawn(entity).unwrap(),
        4 => world.despawn_all(world.query::<&Path>().select()),
        // This can leave a free list of several pages.
        5 => _ = world.spawn_at(Entity::from_bits(2 << 32 | (u64::from(pick) * 9)), (Mass(value),)),
        6 | 7 => world.insert(entity, Mass(value)).unwrap(),
        8 => world.insert(entity, Path(vec![value; value.into()])).unwrap(),
        9 => world.insert(entity, Name(value.to_string())).unwrap(),
        10 => _ = world.remove::<Path>(entity),
        11 => world.query::<&mut Mass>().iter().for_each(|mass| mass.0 ^= value),
        12 => world.query::<&mut Path>().iter().for_each(|path| path.0.push(value)),
        13 => world.insert_all(world.query::<&Mass>().select(), Path(vec![value])),
        14 => world.remove_all::<Path>(world.query::<&Mass>().select()),
        15 => world.share(entity, Group(value)).unwrap(),
        16 => _ = world.shared_mut::<Group>(entity).map(|mut group| group.0 = value),
        17 => world.add_per_chunk(entity, Heat(0)).unwrap(),
        18 => world.query::<PerChunk<&mut Heat>>().chunks().for_each(|it| it.slices().0 = value),
        19 => world.set_flag::<Alert>(entity, value > 0).unwrap(),
        20 => world.flag_mut::<Alert>().set(entity, value > 0),
        21 => world.insert(entity, Owner(value)).unwrap(),
        22 if value == 0 => _ = world.remove::<Owner>(entity),
        22 if world.has::<Owner>(entity) => {
            world.side_mut::<Owner>().unwrap().iter_mut().for_each(|(_, owner)| owner.0 = value);
        }
        23 => world.insert(entity, Note).unwrap(),
        24 => world.set_flag::<Hovered>(entity, true).unwrap(),
        25 => world.sort_rows(|mass: &Mass| mass.0 ^ value),
        26 => world.insert_resource(Score(value)),
        27 => world.insert(entity, Alert).unwrap(),
        28 => _ = world.spawn_batch(vec![(Mass(value), Alert); 19]),
        _ => world.shrink_to_fit(),
    }
}
