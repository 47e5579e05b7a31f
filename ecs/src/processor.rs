//! One named piece of a tick's work.

use std::fmt;

use crate::channel::Scope;
use crate::{Commands, World};

type Work = dyn FnMut(&World, &mut Commands) + Send;

/// A named function over a world, run by a [`Subsystem`](crate::Subsystem).
///
/// It cannot change the world's shape at once: it records [`Commands`].
pub struct Processor {
    name: &'static str,
    pub(crate) scope: Scope,
    pub(crate) work: Box<Work>,
}

impl Processor {
    /// A simulation processor. It must act alike on every machine, so it panics if it borrows
    /// `net` or `local` data, and what the closure keeps between runs must not affect its results.
    pub fn new(
        name: &'static str,
        work: impl FnMut(&World, &mut Commands) + Send + 'static,
    ) -> Self {
        Self { name, scope: Scope::Simulation, work: Box::new(work) }
    }

    /// A processor that only some machines may run, such as a renderer. It can read everything,
    /// and panics if it changes the simulation. Its commands are applied as soon as it returns.
    pub fn local(
        name: &'static str,
        work: impl FnMut(&World, &mut Commands) + Send + 'static,
    ) -> Self {
        Self { scope: Scope::Local, ..Self::new(name, work) }
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether it was made by [`local`](Self::local).
    pub fn is_local(&self) -> bool {
        self.scope == Scope::Local
    }
}

impl fmt::Debug for Processor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Processor").field(&self.name).finish()
    }
}

/// Hears when each piece of work starts and ends. The library reads no clock, so this is how a program times
/// processors. `()` is the probe that does nothing.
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
