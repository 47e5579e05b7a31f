//! The workloads that take the same steps in every library. They are generic, so a timed loop has no indirect call.

use crate::row::Row;
use crate::scene::{ENTITIES, REPLACED, glance, replacements, sequence};
use crate::workload::Workload;

/// One library's world of units. The default is empty.
pub trait UnitWorld: Default + 'static {
    type Id: Copy;
    type Saved: Saved;

    /// A world of `count` units, and their ids in spawn order.
    fn populated(count: u32) -> (Self, Vec<Self::Id>);
    fn checksum(&mut self) -> u64;
    fn position(&self, id: Self::Id) -> [f32; 3];
    /// Calls `advance` on every unit.
    fn advance_all(&mut self);
    /// Despawns a unit, and spawns one with the values of `index`.
    fn replace(&mut self, id: Self::Id, index: u32) -> Self::Id;
    fn save(&mut self, saved: &mut Self::Saved);
    fn load(&mut self, saved: &Self::Saved);
    /// Untimed upkeep after a sample that removed something.
    fn end_frame(&mut self) {}
}

/// A snapshot of a [`UnitWorld`].
pub trait Saved: Default {
    fn count(&self) -> usize;
    fn checksum(&self) -> u64;
}

pub fn spawn<W: UnitWorld>(fill: fn(&mut W)) -> Workload {
    Workload::new(move |sample| {
        let mut world = W::default();
        sample.time(|| fill(&mut world));
        sample.check(|| world.checksum());
    })
}

pub fn iterate<W: UnitWorld>(row: Row, pass: fn(&mut W)) -> Workload {
    let (mut world, _) = W::populated(row.entities());
    Workload::new(move |sample| {
        sample.time(|| pass(&mut world));
        sample.check(|| world.checksum());
    })
}

/// Times `add` and then `remove`. `holders` counts the units that have what was added.
pub fn there_and_back<W: UnitWorld>(
    (mut world, ids): (W, Vec<W::Id>),
    add: impl Fn(&mut W, &[W::Id]) + 'static,
    remove: impl Fn(&mut W, &[W::Id]) + 'static,
    holders: impl Fn(&mut W) -> usize + 'static,
) -> Workload {
    Workload::new(move |sample| {
        for half in [&add as &dyn Fn(&mut W, &[W::Id]), &remove] {
            sample.time(|| half(&mut world, &ids));
            sample.check(|| holders(&mut world) as u64);
            sample.check(|| world.checksum());
        }
        world.end_frame();
    })
}

/// Times `read`, and checks its result.
pub fn reading(mut read: impl FnMut() -> u64 + 'static) -> Workload {
    Workload::new(move |sample| {
        let mut sum = 0;
        sample.time(|| sum = read());
        sample.check(|| sum);
    })
}

pub fn churn<W: UnitWorld>() -> Workload {
    let ((mut world, mut ids), mut which) = (W::populated(ENTITIES), replacements());
    Workload::new(move |sample| {
        sample.time(|| {
            for (place, index) in which.by_ref().take(ENTITIES as usize) {
                ids[place] = world.replace(ids[place], index);
            }
        });
        sample.check(|| world.checksum());
        world.end_frame();
    })
}

pub fn snapshot<W: UnitWorld>() -> Workload {
    let ((mut world, _), mut saved) = (W::populated(ENTITIES), W::Saved::default());
    Workload::new(move |sample| {
        sample.time(|| world.save(&mut saved));
        sample.check(|| saved.count() as u64);
        sample.check(|| saved.checksum());
    })
}

pub fn restore<W: UnitWorld>() -> Workload {
    let ((mut world, ids), mut saved) = (W::populated(ENTITIES), W::Saved::default());
    Workload::new(move |sample| {
        world.save(&mut saved);
        world.advance_all();
        let mut live = ids.clone();
        for (place, index) in replacements().take(REPLACED) {
            live[place] = world.replace(live[place], index);
        }
        sample.check(|| world.checksum());
        sample.time(|| world.load(&saved));
        sample.check(|| world.checksum());
        sample.check(|| sequence(ids.iter().map(|&id| glance(&world.position(id)))));
        world.end_frame();
    })
}
