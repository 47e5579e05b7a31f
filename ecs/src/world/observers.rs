//! Calls code with each batch of entities that gain, replace or lose a fragment.

use std::any::type_name;
use std::borrow::Cow;
use std::fmt;
use std::sync::{LockResult, Mutex, PoisonError};

use super::{Watch, World};
use crate::channel::Scope;
use crate::fragment::FragmentId;
use crate::unwind::finally;
use crate::{Commands, Entity};

type React = dyn FnMut(&World, &[Entity], &mut Commands) + Send;

/// Code that is told of changes to one fragment; see [`World::on_add`] and the methods after it.
///
/// It is called once for each operation, with all the entities concerned. Deferred commands of one
/// sort that follow each other count as one operation. What it records is applied when that
/// operation is complete. A restore calls no observer.
///
/// ```
/// # use throng_ecs::{Observer, World};
/// struct Crate;
/// struct Loot;
///
/// let mut world = World::new();
/// world.on_remove::<Crate>(Observer::new(|_, broken, commands| {
///     broken.iter().for_each(|_| _ = commands.spawn((Loot,)));
/// }));
/// let crates: Vec<_> = world.spawn_batch([(Crate,), (Crate,)]).collect();
/// world.despawn_batch(&crates).unwrap();
/// assert_eq!(world.query::<&Loot>().count(), 2);
/// ```
pub struct Observer {
    scope: Scope,
    react: Box<React>,
}

impl Observer {
    /// Part of the simulation, under the rules of [`Processor::new`](crate::Processor::new). It is
    /// not told of local entities.
    pub fn new(react: impl FnMut(&World, &[Entity], &mut Commands) + Send + 'static) -> Self {
        Self { scope: Scope::Simulation, react: Box::new(react) }
    }

    /// For one machine, under the rules of [`Processor::local`](crate::Processor::local).
    pub fn local(react: impl FnMut(&World, &[Entity], &mut Commands) + Send + 'static) -> Self {
        Self { scope: Scope::Local, react: Box::new(react) }
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Observer").field(&self.scope).finish()
    }
}

/// The mutexes only make the world `Sync`: nothing ever waits on them.
#[derive(Default)]
pub(super) struct Observers {
    all: Vec<(Watch, FragmentId, Scope, Mutex<Box<React>>)>,
    /// What the simulation's observers have recorded, and then the local ones.
    recorded: Box<[Mutex<Option<Box<Commands>>>; 2]>,
    may_have_recorded: bool,
    mutes_local: bool,
}

/// Observers.
impl World {
    /// Tells an observer of entities that have just gained a `T`, by a spawn or an insert.
    ///
    /// # Panics
    /// If a simulation observer would watch a `net` or `local` fragment.
    pub fn on_add<T: Send + Sync + 'static>(&mut self, observer: Observer) {
        self.observe::<T>(Watch::ADD, observer);
    }

    /// Tells an observer of entities that are about to lose their `T`, by a remove or a despawn. It
    /// can still read all that they have. It panics as [`on_add`](Self::on_add) does.
    pub fn on_remove<T: Send + Sync + 'static>(&mut self, observer: Observer) {
        self.observe::<T>(Watch::REMOVE, observer);
    }

    /// Tells an observer of entities whose `T` is about to be overwritten by an insert. It can still read the old value.
    /// A write through a reference is no insert; a [`ChangeTracker`](crate::ChangeTracker) finds those.
    pub fn on_replace<T: Send + Sync + 'static>(&mut self, observer: Observer) {
        self.observe::<T>(Watch::REPLACE, observer);
    }

    /// Tells an observer of entities that have just been given a `T`, whether or not they had one. With
    /// [`on_replace`](Self::on_replace) and [`on_remove`](Self::on_remove), it can keep an index of the values.
    pub fn on_insert<T: Send + Sync + 'static>(&mut self, observer: Observer) {
        self.observe::<T>(Watch::INSERT, observer);
    }

    /// While this is on, no local observer is called. A runner uses it for the ticks that it runs again.
    pub fn mute_local_observers(&mut self, mute: bool) {
        self.observers.mutes_local = mute;
    }

    #[track_caller]
    fn observe<T: Send + Sync + 'static>(&mut self, watch: Watch, observer: Observer) {
        let fragment = self.fragments.register::<T>();
        observer.scope.check(type_name::<T>(), self.fragments[fragment].is_per_peer(), false);
        self.watch(fragment, watch);
        self.observers.all.push((watch, fragment, observer.scope, Mutex::new(observer.react)));
    }

    pub(crate) fn without_local_observers(&mut self, work: impl FnOnce(&mut Self)) {
        let was_muted = std::mem::replace(&mut self.observers.mutes_local, true);
        finally(self, work, |world| world.observers.mutes_local = was_muted);
    }

    /// Calls the observers of these changes to `only`, or to any fragment. Each gets the entities that have its fragment.
    #[inline]
    pub(crate) fn notify(&mut self, watch: Watch, entities: &[Entity], only: Option<FragmentId>) {
        if only.map_or(self.fragments.watch, |id| self.fragments[id].watch).meets(watch) {
            self.call_observers(watch, entities, only);
        }
    }

    fn call_observers(&mut self, watch: Watch, entities: &[Entity], only: Option<FragmentId>) {
        for at in 0..self.observers.all.len() {
            let (wanted, fragment, scope, _) = self.observers.all[at];
            let is_muted = scope == Scope::Local && self.observers.mutes_local;
            if !wanted.meets(watch) || is_muted || only.is_some_and(|only| only != fragment) {
                continue;
            }
            let is_told = |&entity: &Entity| {
                (scope == Scope::Local || !entity.is_local())
                    && self.store(entity).has(entity, fragment)
            };
            let batch: Cow<'_, [Entity]> = match entities {
                [only] => entities[..usize::from(is_told(only))].into(),
                _ => entities.iter().copied().filter(is_told).collect(),
            };
            if !batch.is_empty() {
                self.in_scope(scope, |world| world.call_observer(at, &batch));
            }
        }
    }

    /// The observer and its buffer leave the world for the call, which takes less time than to lock them.
    #[inline]
    fn call_observer(&mut self, at: usize, entities: &[Entity]) {
        let (observers, buffer) = (&mut self.observers, usize::from(self.scope == Scope::Local));
        observers.may_have_recorded = true;
        let commands = unpoisoned(observers.recorded[buffer].get_mut()).take().unwrap_or_default();
        let react =
            std::mem::replace(unpoisoned(observers.all[at].3.get_mut()), Box::new(|_, _, _| {}));
        finally(
            &mut (self, react, Some(commands)),
            |(world, react, commands)| {
                react(world, entities, commands.as_mut().expect("it is lent"))
            },
            |(world, react, commands)| {
                std::mem::swap(unpoisoned(world.observers.all[at].3.get_mut()), react);
                *unpoisoned(world.observers.recorded[buffer].get_mut()) = commands.take();
            },
        );
    }

    /// Applies all that observers have recorded.
    #[inline]
    pub(crate) fn apply_reactions(&mut self) {
        if let Some(mut reactions) = self.take_reactions() {
            let scope = if self.scope == Scope::Local { Scope::Local } else { Scope::Simulation };
            self.in_scope(scope, |world| reactions.apply(world));
        }
    }

    /// Takes out the observers' commands that a panic left unapplied.
    pub(crate) fn forget_reactions(&mut self) -> impl Sized + use<> {
        [false, true].map(|local| self.observers.take_recorded(local))
    }

    /// What the observers of this scope have recorded. Outside the local scope, what local ones
    /// recorded is applied first, as it cannot disturb the simulation.
    #[inline]
    pub(crate) fn take_reactions(&mut self) -> Option<Box<Commands>> {
        if self.observers.may_have_recorded { self.take_recorded() } else { None }
    }

    fn take_recorded(&mut self) -> Option<Box<Commands>> {
        let local = self.observers.take_recorded(true);
        if self.scope == Scope::Local {
            return local;
        }
        if let Some(mut local) = local {
            self.in_scope(Scope::Local, |world| local.apply(world));
        }
        self.observers.may_have_recorded = false;
        self.observers.take_recorded(false)
    }
}

impl Observers {
    #[inline]
    fn take_recorded(&mut self, local: bool) -> Option<Box<Commands>> {
        let recorded = unpoisoned(self.recorded[usize::from(local)].get_mut());
        recorded.take_if(|commands| !commands.is_empty())
    }
}

/// The mutexes only make the world `Sync`, and are never locked.
fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}
