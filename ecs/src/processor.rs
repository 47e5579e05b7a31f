//! One named piece of a tick's work.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use crate::access::Access;
use crate::channel::Scope;
use crate::{Commands, World};

type Work = dyn FnMut(&World, &mut Commands) + Send;

/// A named function over a world, run by a [`Subsystem`](crate::Subsystem).
///
/// It cannot change the world's shape at once: it records [`Commands`].
pub struct Processor {
    name: &'static str,
    pub(crate) scope: Scope,
    /// `None` if it declares nothing, and so may touch anything.
    pub(crate) access: Option<Arc<Access>>,
    work: Box<Work>,
}

impl Processor {
    /// A simulation processor. It must act alike on every machine, so it panics if it borrows
    /// `net` or `local` data, and what the closure keeps between runs must not affect its results.
    pub fn new(
        name: &'static str,
        work: impl FnMut(&World, &mut Commands) + Send + 'static,
    ) -> Self {
        Self { name, scope: Scope::Simulation, access: None, work: Box::new(work) }
    }

    /// A processor that only some machines may run, such as a renderer. It can read everything,
    /// and panics if it changes the simulation. Its commands are applied as soon as it returns.
    pub fn local(
        name: &'static str,
        work: impl FnMut(&World, &mut Commands) + Send + 'static,
    ) -> Self {
        Self { scope: Scope::Local, ..Self::new(name, work) }
    }

    /// Declares that it borrows `T`, as a fragment, a flag or a resource, and never mutably.
    ///
    /// A processor that declares anything must declare all that it borrows, or it panics. Simulation processors that
    /// follow each other in a view, and that all declare, run side by side where neither writes what the other touches.
    /// The result is exactly that of running them in order. Commands, and filters and tests of what an entity has, need
    /// no declaration.
    ///
    /// ```
    /// # use throng_ecs::Processor;
    /// struct Hunger(u32);
    /// struct Appetite(u32);
    ///
    /// let starve = Processor::new("starve", |world, _| {
    ///     for (hunger, appetite) in &mut world.query::<(&mut Hunger, &Appetite)>() {
    ///         hunger.0 += appetite.0;
    ///     }
    /// });
    /// let starve = starve.writes::<Hunger>().reads::<Appetite>();
    /// ```
    #[must_use]
    #[track_caller]
    pub fn reads<T: 'static>(self) -> Self {
        self.declare(TypeId::of::<T>(), std::any::type_name::<T>(), false)
    }

    /// Declares that it may borrow `T` mutably too; see [`reads`](Self::reads).
    #[must_use]
    #[track_caller]
    pub fn writes<T: 'static>(self) -> Self {
        self.declare(TypeId::of::<T>(), std::any::type_name::<T>(), true)
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it was made by [`local`](Self::local).
    pub fn is_local(&self) -> bool {
        self.scope == Scope::Local
    }

    /// The world must be in this processor's scope, unless it declares what it touches.
    pub(crate) fn run(&mut self, world: &World, commands: &mut Commands) {
        match &self.access {
            Some(access) => {
                world.with_access(self.scope, access, |world| (self.work)(world, commands))
            }
            None => (self.work)(world, commands),
        }
    }

    #[track_caller]
    fn declare(mut self, type_id: TypeId, name: &str, write: bool) -> Self {
        crate::type_info::check_fragment_name(name);
        let access = Arc::make_mut(self.access.get_or_insert_default());
        access.processor = self.name;
        access.types.push((type_id, write));
        self
    }
}

impl fmt::Debug for Processor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Processor").field(&self.name).finish()
    }
}

/// Hears when each piece of work starts and ends. The library reads no clock, so this is how a program times
/// processors. Those that run side by side all begin, and then all end. `()` is the probe that does nothing.
pub trait Probe {
    /// The named work is about to run.
    fn begin(&mut self, name: &'static str);

    /// The named work is done.
    fn end(&mut self, name: &'static str);
}

impl Probe for () {
    fn begin(&mut self, _: &'static str) {}

    fn end(&mut self, _: &'static str) {}
}
