//! One fragment of each sort, and a world that has an observer of each sort.

use throng_ecs::{Channel, Encode, Fragment, Observer, Resource, Signals, Tag, Value, World};

macro_rules! numbers {
    ($($name:ident $channel:ident)*) => {$(
        #[derive(Clone, Copy, PartialEq, Fragment)]
        #[channel($channel)]
        pub struct $name(pub u8);
    )*};
}
numbers!(Small sim  Group sim  Fixed sim  Heat sim  Ping net  Note local);

#[derive(Clone, Fragment)]
#[channel(sim)]
pub struct List(pub Vec<u16>);

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
pub struct Marked;

#[derive(Clone, Copy, Tag)]
#[channel(sim)]
pub struct Alert;

#[derive(Tag)]
#[channel(local)]
pub struct Hovered;

/// How many entities have a `Small`, as the observers count.
#[derive(Encode, Resource)]
#[channel(sim)]
pub struct Holders(pub u32);

pub fn new_world(chunk_rows: usize) -> World {
    let mut world = World::with_chunk_rows(chunk_rows);
    world.insert_resource(Holders(0));
    world.insert_resource(Signals::default());
    world.define("Mana", Channel::Sim, &[("points", Value::U8(9))]).unwrap();
    world.add_flag::<Alert>();
    observe(&mut world);
    world
}

pub fn observe(world: &mut World) {
    world.on_add::<Small>(Observer::new(|world, batch, _| {
        world.resource_mut::<Holders>().0 += batch.len() as u32
    }));
    world.on_remove::<Small>(Observer::new(|world, batch, _| {
        assert!(batch.iter().all(|&entity| world.get::<Small>(entity).is_ok()));
        world.resource_mut::<Holders>().0 -= batch.len() as u32;
    }));
    world.on_add::<Marked>(Observer::new(|_, batch, commands| {
        batch.iter().for_each(|&entity| commands.set_flag::<Alert>(entity, true));
    }));
}
