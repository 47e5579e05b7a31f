//! One fragment of each sort, and a world that has an observer of each sort.

use throng_ecs::{
    ChangeTracker, Channel, Encode, Entity, Event, Events, Fragment, Observer, Resource, Signals,
    Tag, Targets, Value, World,
};

use crate::links::Likes;

macro_rules! numbers {
    ($($name:ident $channel:ident)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Fragment)]
        #[channel($channel)]
        pub struct $name(pub u8);
    )*};
}
numbers!(Small sim  Group sim  Fixed sim  Heat sim  Ping net  Note local);

#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub struct List(pub Vec<u16>);

#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(sim)]
pub struct Name(pub String);

/// It is in a side table, and needs dropping.
#[derive(Clone, Debug, PartialEq, Fragment)]
#[channel(net)]
pub struct Memo(pub String);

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

/// The bytes in all `Name`s and the number of `Likes` links, as the observers count.
#[derive(Debug, Default, PartialEq, Encode, Resource)]
#[channel(sim)]
pub struct Totals(pub [i64; 2]);

#[derive(Default, Encode, Resource)]
#[channel(sim)]
pub struct Tracked(pub ChangeTracker<Small>);

#[derive(Debug, PartialEq, Encode, Event)]
#[channel(sim)]
pub struct Shout(pub Entity, pub String);

/// A text whose length varies too.
pub fn text(n: u8) -> String {
    format!("{}{n}", "x".repeat(usize::from(n % 5)))
}

pub fn new_world(chunk_rows: usize) -> World {
    let mut world = World::with_chunk_rows(chunk_rows);
    world.insert_resource(Holders(0));
    world.insert_resource(Totals::default());
    world.insert_resource(Tracked::default());
    world.insert_resource(Events::<Shout>::default());
    world.insert_resource(Signals::default());
    world.define("Mana", Channel::Sim, &[("points", Value::U8(9))]).unwrap();
    world.add_flag::<Alert>();
    observe(&mut world);
    world
}

/// Keeps one of the [`Totals`] up to date.
fn keep_total<T: Send + Sync + 'static>(world: &mut World, at: usize, weigh: fn(&T) -> usize) {
    let observer = |sign: i64| {
        Observer::new(move |world, batch, _| {
            let sum: usize = batch.iter().map(|&it| weigh(&world.get::<T>(it).unwrap())).sum();
            world.resource_mut::<Totals>().0[at] += sign * sum as i64;
        })
    };
    world.on_insert::<T>(observer(1));
    world.on_replace::<T>(observer(-1));
    world.on_remove::<T>(observer(-1));
}

pub fn observe(world: &mut World) {
    keep_total(world, 0, |name: &Name| name.0.len());
    keep_total(world, 1, Targets::<Likes>::count);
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
