//! Calls code with each batch of entities that gain or lose a fragment.

use std::any::type_name;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use super::World;
use crate::channel::Scope;
use crate::fragment::FragmentId;
use crate::{Commands, Entity};

type React = dyn FnMut(&World, &[Entity], &mut Commands) + Send;

/// Code that is told of changes to one fragment; see [`World::on_add`] and [`World::on_remove`].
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    Add,
    Remove,
}

/// The mutexes only make the world `Sync`: nothing ever waits on them.
#[derive(Default)]
pub(super) struct Observers {
    all: Vec<(Trigger, FragmentId, Scope, Mutex<Box<React>>)>,
    /// What the simulation's observers have recorded, and then the local ones.
    recorded: [Mutex<Commands>; 2],
    mutes_local: bool,
}

/// Observers.
impl World {
    /// Tells an observer of entities that have just gained a `T`, by a spawn or an insert.
    ///
    /// # Panics
    /// If a simulation observer would watch a `net` or `local` fragment.
    pub fn on_add<T: Send + Sync + 'static>(&mut self, observer: Observer) {
        self.observe::<T>(Trigger::Add, observer);
    }

    /// Tells an observer of entities that are about to lose their `T`, by a remove or a despawn. It
    /// can still read all that they have. It panics as [`on_add`](Self::on_add) does.
    pub fn on_remove<T: Send + Sync + 'static>(&mut self, observer: Observer) {
        self.observe::<T>(Trigger::Remove, observer);
    }

    /// While this is on, no local observer is called. A runner uses it for the ticks that it runs again.
    pub fn mute_local_observers(&mut self, mute: bool) {
        self.observers.mutes_local = mute;
    }

    fn observe<T: Send + Sync + 'static>(&mut self, trigger: Trigger, observer: Observer) {
        let fragment = self.fragments.register::<T>();
        observer.scope.check(type_name::<T>(), self.fragments[fragment].is_per_peer(), false);
        self.observers.all.push((trigger, fragment, observer.scope, Mutex::new(observer.react)));
    }

    #[inline]
    pub(crate) fn is_observed(&self) -> bool {
        !self.observers.all.is_empty()
    }

    /// Calls the observers of `only`, or of every fragment. Each gets the entities that have its fragment.
    pub(crate) fn notify(
        &mut self,
        trigger: Trigger,
        entities: &[Entity],
        only: Option<FragmentId>,
    ) {
        for at in 0..self.observers.all.len() {
            let (wanted, fragment, scope, _) = self.observers.all[at];
            let is_muted = scope == Scope::Local && self.observers.mutes_local;
            if wanted != trigger || is_muted || only.is_some_and(|only| only != fragment) {
                continue;
            }
            let is_told = |&entity: &Entity| {
                (scope == Scope::Local || !entity.is_local())
                    && self.store(entity).has(entity, fragment)
            };
            let batch: Vec<Entity> = entities.iter().copied().filter(is_told).collect();
            if !batch.is_empty() {
                self.in_scope(scope, |world| {
                    let recorded = &world.observers.recorded[usize::from(scope == Scope::Local)];
                    world.observers.all[at].3.lock().unwrap_or_else(PoisonError::into_inner)(
                        world,
                        &batch,
                        &mut recorded.lock().unwrap_or_else(PoisonError::into_inner),
                    );
                });
            }
        }
    }

    /// Notifies the observers of an addition, and then applies what they recorded.
    #[inline]
    pub(crate) fn notify_added(&mut self, entities: &[Entity], only: Option<FragmentId>) {
        if self.is_observed() {
            self.notify(Trigger::Add, entities, only);
            self.apply_reactions();
        }
    }

    /// Applies all that observers have recorded.
    pub(crate) fn apply_reactions(&mut self) {
        if self.is_observed() {
            let scope = if self.scope == Scope::Local { Scope::Local } else { Scope::Simulation };
            let mut reactions = self.take_reactions();
            self.in_scope(scope, |world| reactions.apply(world));
        }
    }

    /// Takes out the observers' commands that a panic left unapplied.
    pub(crate) fn forget_reactions(&mut self) -> impl Sized + use<> {
        std::mem::take(&mut self.observers.recorded)
    }

    /// What the observers of this scope have recorded. Outside the local scope, what local ones
    /// recorded is applied first, as it cannot disturb the simulation.
    pub(crate) fn take_reactions(&mut self) -> Commands {
        let mut local = std::mem::take(
            self.observers.recorded[1].get_mut().unwrap_or_else(PoisonError::into_inner),
        );
        if self.scope == Scope::Local {
            return local;
        }
        self.in_scope(Scope::Local, |world| local.apply(world));
        std::mem::take(self.observers.recorded[0].get_mut().unwrap_or_else(PoisonError::into_inner))
    }
}
