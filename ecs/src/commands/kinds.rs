//! What each kind of command does to a world. The common kinds are applied in batches.

use std::collections::vec_deque::Drain;
use std::marker::PhantomData;

use super::queue::{Command, Spawned};
use super::{Target, TargetKind};
use crate::world::Trigger;
use crate::{Bundle, Entity, Template, World};

impl Spawned<'_> {
    /// `Entity::NONE` for a spawn that failed.
    pub(super) fn resolve(&self, target: Target) -> Entity {
        match target.0 {
            TargetKind::Entity(entity) => entity,
            TargetKind::Pending(pending) => {
                self.ids.get(self.base + pending.position).copied().unwrap_or(Entity::NONE)
            }
        }
    }

    /// Resolves an id that the caller's code will see. That code might store it, so it must not be a local entity's.
    pub(super) fn resolve_checked(&self, target: Target, world: &World) -> Entity {
        let entity = self.resolve(target);
        world.scope.check("the id of a local entity", entity.is_local(), false);
        entity
    }
}

pub(super) struct Spawn<B, const LOCAL: bool>(pub B);

impl<B: Bundle, const LOCAL: bool> Command for Spawn<B, LOCAL> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize {
        world.spawn_each(LOCAL, run.map(|spawn| spawn.0), spawned.ids);
        0
    }
}

pub(super) struct SpawnWith<F>(pub Target, pub F);

impl<B: Bundle, F: FnOnce(Entity) -> B + Send + 'static> Command for SpawnWith<F> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize {
        // One at a time, as each may refer to the one before.
        for Self(other, make) in run {
            let bundle = make(spawned.resolve_checked(other, world));
            world.spawn_each(false, [bundle].into_iter(), spawned.ids);
        }
        0
    }
}

pub(super) struct SpawnFrom<B>(pub Template, pub B);

impl<B: Bundle> Command for SpawnFrom<B> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize {
        let first = spawned.ids.len();
        let mut run = run.peekable();
        while let Some(Self(template, overrides)) = run.next() {
            let alike = std::iter::from_fn(|| run.next_if(|next| next.0.is(&template)));
            let batch: Vec<B> = std::iter::once(overrides).chain(alike.map(|it| it.1)).collect();
            let count = batch.len();
            let made = template.spawn_silently(world, batch.into_iter());
            spawned.ids.extend(made.unwrap_or_else(|_| vec![Entity::NONE; count]));
        }
        world.notify(Trigger::Add, &spawned.ids[first..], None);
        spawned.ids[first..].iter().filter(|&&entity| entity == Entity::NONE).count()
    }
}

pub(super) struct Despawn(pub Target);

impl Command for Despawn {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize {
        world.despawn_each(&run.map(|despawn| spawned.resolve(despawn.0)).collect::<Vec<_>>())
    }

    fn subject(&self) -> Option<Target> {
        Some(self.0)
    }
}

pub(super) struct Insert<T>(pub Target, pub T);

impl<T: Send + Sync + 'static> Command for Insert<T> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize {
        world.insert_each(run.map(|Self(target, value)| (spawned.resolve(target), value)))
    }

    fn subject(&self) -> Option<Target> {
        Some(self.0)
    }
}

pub(super) struct Remove<T>(pub Target, pub PhantomData<T>);

impl<T: Send + Sync + 'static> Command for Remove<T> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize {
        world.remove_each::<T>(&run.map(|remove| spawned.resolve(remove.0)).collect::<Vec<_>>())
    }

    fn subject(&self) -> Option<Target> {
        Some(self.0)
    }
}

/// Any other change to one entity. The closure says whether it was made.
pub(super) struct On<F>(pub Target, pub F);

impl<F: FnOnce(&mut World, Entity) -> bool + Send + 'static> Command for On<F> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize {
        run.map(|Self(target, change)| usize::from(!change(world, spawned.resolve(target)))).sum()
    }

    fn subject(&self) -> Option<Target> {
        Some(self.0)
    }
}

/// Any other change. The closure says whether it was made.
pub(super) struct Other<F>(pub F);

impl<F: FnOnce(&mut World, &Spawned<'_>) -> bool + Send + 'static> Command for Other<F> {
    fn apply(run: Drain<'_, Self>, world: &mut World, spawned: Spawned<'_>) -> usize {
        run.map(|Self(change)| usize::from(!change(world, &spawned))).sum()
    }
}
