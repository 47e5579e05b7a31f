//! Structural changes that wait until no walk is under way.

mod kinds;
mod queue;
mod stepwise;

use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use kinds::{Despawn, Exchange, ForAll, Other, Spawn, SpawnFrom, SpawnWith};
use queue::{Command, Queue, Run, Spawned, Subject};
pub use stepwise::Phase;

use crate::{Builder, Bundle, Entity, Relation, Selection, Sink, Template, World};

/// A buffer of structural changes.
///
/// All spawns are applied first, in the order recorded, and then the rest in the order recorded. A change to all that a
/// query selects leaves out the entities whose spawns were recorded after it.
///
/// Ids are assigned when the buffer is applied, so they do not depend on which thread recorded what. Until then a
/// [`Pending`] stands for a new entity:
///
/// ```
/// # use throng_ecs::{Commands, Entity, World};
/// struct Tows(Entity);
///
/// let mut commands = Commands::new();
/// let cart = commands.spawn(("cart",));
/// let ox = commands.spawn_with(cart, |cart| ("ox", Tows(cart)));
/// commands.set_parent(cart, ox);
///
/// let mut world = World::new();
/// commands.apply(&mut world);
/// let towed = world.query::<&Tows>().iter().next().unwrap().0;
/// assert_eq!(*world.get::<&str>(towed).unwrap(), "cart");
/// ```
#[derive(Default)]
pub struct Commands {
    spawns: Queue,
    changes: Queue,
    /// How many spawns were recorded since the buffer was last empty, and how many have begun.
    recorded: usize,
    begun: usize,
    spawned: Spawned,
    /// Marks this buffer's pending entities; 0 until there is one.
    serial: u64,
}

/// An entity that a [`Commands`] buffer will spawn.
///
/// Only that buffer knows it, and only until it is applied or merged; to use it elsewhere panics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending {
    buffer: u64,
    position: usize,
}

/// An [`Entity`] or a [`Pending`] one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target(TargetKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TargetKind {
    Entity(Entity),
    Pending(Pending),
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self(TargetKind::Entity(entity))
    }
}

impl From<Pending> for Target {
    fn from(pending: Pending) -> Self {
        Self(TargetKind::Pending(pending))
    }
}

impl Commands {
    /// An empty buffer. It allocates only once it is used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether nothing waits.
    pub fn is_empty(&self) -> bool {
        self.spawns.runs.is_empty() && self.changes.runs.is_empty()
    }

    /// Records a [`World::spawn`].
    #[inline]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Pending {
        self.record_spawn(Spawn::<_, false>(bundle.into_members()))
    }

    /// Records a [`World::spawn_local`].
    pub fn spawn_local(&mut self, bundle: impl Bundle) -> Pending {
        self.record_spawn(Spawn::<_, true>(bundle.into_members()))
    }

    /// Records the spawn of a bundle that needs the id of an earlier spawn.
    pub fn spawn_with<B: Bundle>(
        &mut self,
        other: Pending,
        make: impl FnOnce(Entity) -> B + Send + 'static,
    ) -> Pending {
        self.record_spawn(SpawnWith(self.subject(other), make))
    }

    /// Records a [`Template::spawn`] of one entity.
    pub fn spawn_from(&mut self, template: &Template, overrides: impl Bundle) -> Pending {
        self.record_spawn(SpawnFrom(template.clone(), overrides.into_members()))
    }

    /// Records a [`Builder::spawn`].
    pub fn spawn_built(&mut self, builder: Builder) -> Pending {
        self.record_spawn(builder)
    }

    /// Records a [`World::despawn`].
    #[inline]
    pub fn despawn(&mut self, entity: impl Into<Target>) {
        self.changes.push(Despawn(self.subject(entity)));
    }

    /// Records a [`World::insert`].
    #[inline]
    pub fn insert<T: Send + Sync + 'static>(&mut self, entity: impl Into<Target>, value: T) {
        self.exchange::<(), _>(entity, (value,));
    }

    /// Records a [`World::insert_bundle`].
    #[inline]
    pub fn insert_bundle(&mut self, entity: impl Into<Target>, bundle: impl Bundle) {
        self.exchange::<(), _>(entity, bundle);
    }

    /// Records a [`Builder::insert`].
    pub fn insert_built(&mut self, entity: impl Into<Target>, mut builder: Builder) {
        self.record_on(entity, move |world, entity| {
            builder.insert_deferring(world, entity).is_ok()
        });
    }

    /// Records the insert of a value that needs the id of a spawn.
    pub fn insert_with<T: Send + Sync + 'static>(
        &mut self,
        entity: impl Into<Target>,
        other: Pending,
        make: impl FnOnce(Entity) -> T + Send + 'static,
    ) {
        self.record([entity.into(), other.into()], move |world, [entity, other]| {
            let value = make(Subject::entity(other).resolve_checked(&[], world));
            world.exchange_each::<(), _>([(entity, (value,))].into_iter()) == 0
        });
    }

    /// Records a [`World::remove`].
    #[inline]
    pub fn remove<T: Send + Sync + 'static>(&mut self, entity: impl Into<Target>) {
        self.exchange::<(T,), _>(entity, ());
    }

    /// Records a [`World::remove_bundle`].
    #[inline]
    pub fn remove_bundle<B: Bundle>(&mut self, entity: impl Into<Target>) {
        self.exchange::<B, _>(entity, ());
    }

    /// Records a [`World::exchange`].
    #[inline]
    pub fn exchange<Old: Bundle, New: Bundle>(&mut self, entity: impl Into<Target>, new: New) {
        self.changes.push(Exchange::<Old::Members, _>(
            self.subject(entity),
            new.into_members(),
            PhantomData,
        ));
    }

    /// Records a [`World::set_flag`].
    pub fn set_flag<F: Send + Sync + 'static>(&mut self, entity: impl Into<Target>, on: bool) {
        self.record_on(entity, move |world, entity| world.set_flag::<F>(entity, on).is_ok());
    }

    /// Records a [`World::link`].
    pub fn link<R: Relation>(
        &mut self,
        source: impl Into<Target>,
        target: impl Into<Target>,
        data: R,
    ) {
        self.record([source.into(), target.into()], |world, [source, target]| {
            world.link(source, target, data).is_ok()
        });
    }

    /// Records a [`World::unlink`].
    pub fn unlink<R: Relation>(&mut self, source: impl Into<Target>, target: impl Into<Target>) {
        self.record([source.into(), target.into()], |world, [source, target]| {
            world.unlink::<R>(source, target).is_ok()
        });
    }

    /// Records a [`World::set_parent`].
    pub fn set_parent(&mut self, child: impl Into<Target>, parent: impl Into<Target>) {
        self.link(child, parent, crate::ChildOf);
    }

    /// Records a [`World::remove_parent`].
    pub fn remove_parent(&mut self, child: impl Into<Target>) {
        self.record_on(child, |world, child| world.remove_parent(child).is_ok());
    }

    /// Records a [`World::share`].
    pub fn share<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        entity: impl Into<Target>,
        value: T,
    ) {
        self.record_on(entity, |world, entity| world.share(entity, value).is_ok());
    }

    /// Records a [`World::share_constant`].
    pub fn share_constant<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        entity: impl Into<Target>,
        value: T,
    ) {
        self.record_on(entity, |world, entity| world.share_constant(entity, value).is_ok());
    }

    /// Records a [`World::unshare`].
    pub fn unshare<T: 'static>(&mut self, entity: impl Into<Target>) {
        self.record_on(entity, |world, entity| world.unshare::<T>(entity).is_ok());
    }

    /// Records a [`World::add_per_chunk`].
    pub fn add_per_chunk<T: Clone + PartialEq + Send + Sync + 'static>(
        &mut self,
        entity: impl Into<Target>,
        first: T,
    ) {
        self.record_on(entity, |world, entity| world.add_per_chunk(entity, first).is_ok());
    }

    /// Records a [`World::remove_per_chunk`].
    pub fn remove_per_chunk<T: 'static>(&mut self, entity: impl Into<Target>) {
        self.record_on(entity, |world, entity| world.remove_per_chunk::<T>(entity).is_ok());
    }

    /// Records a [`World::insert_named`].
    #[cfg(feature = "derive")]
    pub fn insert_named(&mut self, entity: impl Into<Target>, fragment: &str) {
        let name = fragment.to_owned();
        self.record_on(entity, move |world, entity| world.insert_named(entity, &name).is_ok());
    }

    /// Records a [`World::remove_named`].
    #[cfg(feature = "derive")]
    pub fn remove_named(&mut self, entity: impl Into<Target>, fragment: &str) {
        let name = fragment.to_owned();
        self.record_on(entity, move |world, entity| world.remove_named(entity, &name).is_ok());
    }

    /// Records a [`World::insert_all`] over what `select` picks when its turn comes.
    pub fn insert_all<T: Clone + Send + Sync + 'static>(
        &mut self,
        select: impl FnOnce(&World) -> Selection + Send + 'static,
        value: T,
    ) {
        self.record_for_all(select, |world, selection| world.insert_all(selection, value));
    }

    /// Records a [`World::remove_all`] over what `select` picks when its turn comes.
    pub fn remove_all<T: Send + Sync + 'static>(
        &mut self,
        select: impl FnOnce(&World) -> Selection + Send + 'static,
    ) {
        self.record_for_all(select, World::remove_all::<T>);
    }

    /// Records a [`World::despawn_all`] over what `select` picks when its turn comes.
    pub fn despawn_all(&mut self, select: impl FnOnce(&World) -> Selection + Send + 'static) {
        self.record_for_all(select, World::despawn_all);
    }

    /// Records a [`World::sort_rows`].
    pub fn sort_rows<T: Sync + 'static, K: Into<u32>>(
        &mut self,
        key: impl Fn(&T) -> K + Send + Sync + 'static,
    ) {
        self.record([], |world, []| {
            world.sort_rows(key);
            true
        });
    }

    /// Records any other change, such as to the world's resources. It is part of the simulation, so it must not
    /// depend on `net` or `local` data.
    ///
    /// # Panics
    /// When it is applied, if a local processor or observer has recorded it: nothing could keep it from changing the
    /// simulation.
    pub fn run(&mut self, change: impl FnOnce(&mut World) + Send + 'static) {
        self.record([], |world, []| {
            world.scope.check("`Commands::run`", false, true);
            change(world);
            true
        });
    }

    /// Applies only the spawns, which append rows and move none. Other commands that observers record meanwhile join
    /// the changes that wait here. Returns how many spawns were skipped.
    #[inline]
    pub fn apply_spawns(&mut self, world: &mut World) -> usize {
        world.spawn_reserved();
        let mut skipped = 0;
        while let Some(run) = self.spawns.runs.pop_front() {
            skipped += self.run_spawns(run, world);
        }
        skipped
    }

    /// Applies everything. Returns how many commands were skipped because their entity or fragment was gone.
    pub fn apply(&mut self, world: &mut World) -> usize {
        let mut skipped = self.apply_spawns(world);
        while let Some(run) = self.changes.runs.pop_front() {
            skipped += self.run_changes(run, world);
        }
        self.spawned.clear();
        (self.recorded, self.begun, self.serial) = (0, 0, 0);
        skipped
    }

    fn run_spawns(&mut self, run: Run, world: &mut World) -> usize {
        // If an earlier run panicked, its entities are missing.
        self.spawned.ids.resize(self.begun, Entity::NONE);
        self.begun += run.count;
        let skipped = self.spawns.apply(run, world, &mut self.spawned);
        self.take_reactions(world, Some(self.begun - 1));
        skipped
    }

    fn run_changes(&mut self, run: Run, world: &mut World) -> usize {
        let skipped = self.changes.apply(run, world, &mut self.spawned);
        self.take_reactions(world, None);
        skipped + self.apply_spawns(world)
    }

    #[inline]
    fn take_reactions(&mut self, world: &mut World, cause: Option<usize>) {
        if let Some(reactions) = world.take_reactions() {
            self.spawned.note_reactions(self.recorded..self.recorded + reactions.recorded, cause);
            self.merge(*reactions);
        }
    }

    #[inline]
    fn record_spawn(&mut self, command: impl Command) -> Pending {
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        if self.serial == 0 {
            self.serial = SERIAL.fetch_add(1, Relaxed);
        }
        self.spawns.push(command);
        self.recorded += 1;
        Pending { buffer: self.serial, position: self.recorded - 1 }
    }

    fn record<const N: usize>(
        &mut self,
        targets: [Target; N],
        change: impl FnOnce(&mut World, [Entity; N]) -> bool + Send + 'static,
    ) {
        self.changes.push(Other(targets.map(|target| self.subject(target)), change));
    }

    fn record_on(
        &mut self,
        entity: impl Into<Target>,
        change: impl FnOnce(&mut World, Entity) -> bool + Send + 'static,
    ) {
        self.record([entity.into()], |world, [entity]| change(world, entity));
    }

    fn record_for_all(
        &mut self,
        select: impl FnOnce(&World) -> Selection + Send + 'static,
        change: impl FnOnce(&mut World, Selection) + Send + 'static,
    ) {
        self.changes.push(ForAll {
            first_later_spawn: Subject::spawn(self.recorded),
            select,
            change,
        });
    }

    /// Panics at a pending entity that is not this buffer's.
    #[inline]
    fn subject(&self, target: impl Into<Target>) -> Subject {
        match target.into().0 {
            TargetKind::Entity(entity) => Subject::entity(entity),
            TargetKind::Pending(Pending { buffer, position }) => {
                assert!(buffer == self.serial, "the pending entity is not this buffer's");
                Subject::spawn(position)
            }
        }
    }
}

impl Sink for Commands {
    /// # Panics
    /// If `later` has been applied in part.
    fn merge(&mut self, later: Self) {
        assert!(later.begun == 0, "a buffer that has been applied in part cannot be merged");
        self.spawns.merge(later.spawns, self.recorded);
        self.changes.merge(later.changes, self.recorded);
        self.recorded += later.recorded;
    }
}

impl fmt::Debug for Commands {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Commands({} spawns, {} changes)", self.spawns.len(), self.changes.len())
    }
}
