//! What each kind of command does to a world. The common kinds are applied in batches.

use std::collections::vec_deque::Drain;
use std::marker::PhantomData;
use std::slice;

use smallvec::SmallVec;

use super::queue::{Command, Spawned, Subject};
use crate::bundle::Members;
use crate::{Builder, Bundle, Entity, Selection, Template, World};

pub(super) struct Spawn<I, const LOCAL: bool>(pub I);

impl<I: Members, const LOCAL: bool> Command for Spawn<I, LOCAL> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize {
        world.spawn_each(LOCAL, run.map(|spawn| spawn.0), &mut spawned.ids);
        0
    }
}

pub(super) struct SpawnWith<F>(pub Subject, pub F);

impl<B: Bundle, F: FnOnce(Entity) -> B + Send + 'static> Command for SpawnWith<F> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize {
        // One at a time, as each may refer to the one before.
        for Self(other, make) in run {
            let bundle = make(other.resolve_checked(&spawned.ids, world)).into_members();
            world.spawn_each(false, [bundle].into_iter(), &mut spawned.ids);
        }
        0
    }

    fn subjects(&mut self) -> &mut [Subject] {
        slice::from_mut(&mut self.0)
    }
}

pub(super) struct SpawnFrom<I>(pub Template, pub I);

impl<I: Members> Command for SpawnFrom<I> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize {
        let first = spawned.ids.len();
        let mut run = run.peekable();
        while let Some(Self(template, overrides)) = run.next() {
            let alike = std::iter::from_fn(|| run.next_if(|next| next.0.is(&template)));
            let batch: Vec<I> = std::iter::once(overrides).chain(alike.map(|it| it.1)).collect();
            let (end, mut made) = (spawned.ids.len() + batch.len(), SmallVec::new());
            _ = template.spawn_silently(world, batch.into_iter(), &mut made);
            spawned.ids.extend_from_slice(&made);
            spawned.ids.resize(end, Entity::NONE);
        }
        world.notify_spawned(&spawned.ids[first..]);
        spawned.ids[first..].iter().filter(|&&entity| entity == Entity::NONE).count()
    }
}

impl Command for Builder {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize {
        let first = spawned.ids.len();
        run.for_each(|mut builder| spawned.ids.push(builder.spawn_silently(world)));
        world.notify_spawned(&spawned.ids[first..]);
        0
    }
}

pub(super) struct Despawn(pub Subject);

impl Command for Despawn {
    const CHANGES_SUBJECT: bool = true;

    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize {
        world.despawn_each(&SmallVec::<[_; 8]>::from_iter(
            run.map(|despawn| despawn.0.resolve(&spawned.ids)),
        ))
    }

    fn subjects(&mut self) -> &mut [Subject] {
        slice::from_mut(&mut self.0)
    }
}

/// Removes the bundle `R`, and inserts `I`.
pub(super) struct Exchange<R, I>(pub Subject, pub I, pub PhantomData<R>);

impl<R: Members, I: Members> Command for Exchange<R, I> {
    const CHANGES_SUBJECT: bool = true;

    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize {
        world.exchange_each::<R, I>(
            run.map(|Self(subject, new, _)| (subject.resolve(&spawned.ids), new)),
        )
    }

    fn subjects(&mut self) -> &mut [Subject] {
        slice::from_mut(&mut self.0)
    }
}

/// Any other change, with the entities that it refers to. The closure says whether it was made.
pub(super) struct Other<F, const N: usize>(pub [Subject; N], pub F);

impl<F: FnOnce(&mut World, [Entity; N]) -> bool + Send + 'static, const N: usize> Command
    for Other<F, N>
{
    const CHANGES_SUBJECT: bool = N == 1;

    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize {
        run.map(|Self(subjects, change)| {
            usize::from(!change(world, subjects.map(|it| it.resolve(&spawned.ids))))
        })
        .sum()
    }

    fn subjects(&mut self) -> &mut [Subject] {
        &mut self.0
    }
}

/// A change to all that a query selects, but for the spawns that were recorded after it, which have been applied already.
pub(super) struct ForAll<S, F> {
    pub first_later_spawn: Subject,
    pub select: S,
    pub change: F,
}

impl<S, F> Command for ForAll<S, F>
where
    S: FnOnce(&World) -> Selection + Send + 'static,
    F: FnOnce(&mut World, Selection) + Send + 'static,
{
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: &mut Spawned) -> usize {
        for Self { first_later_spawn, select, change } in run {
            let mut selection = select(world);
            let later =
                spawned.recorded_from(first_later_spawn.position().expect("it is a spawn's"));
            selection.exclude(&later, &world.stores[usize::from(selection.local)]);
            change(world, selection);
        }
        0
    }

    fn subjects(&mut self) -> &mut [Subject] {
        slice::from_mut(&mut self.first_later_spawn)
    }
}
