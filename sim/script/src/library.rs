//! What a game offers its scripts.

use std::collections::BTreeMap;
use std::fmt;

use throng_ecs::{Commands, World};

use crate::{Call, Value, context};

pub(crate) type Body = Box<dyn Fn(&Call<'_>) -> Result<Value, String> + Send + Sync>;
type WorldBody =
    Box<dyn Fn(&World, &mut Commands, &Call<'_>) -> Result<Value, String> + Send + Sync>;

/// The steps that any call that uses the world costs.
const WORLD_STEPS: u64 = 8;

/// The handlers that a game calls, and the functions that it adds to the built-in ones.
pub struct Library {
    /// With the number of parameters.
    pub(crate) handlers: BTreeMap<&'static str, usize>,
    /// By name and number of parameters.
    pub(crate) functions: BTreeMap<(&'static str, usize), Body>,
    pub(crate) may_write: fn(&str) -> bool,
    pub(crate) may_move: fn(&str) -> bool,
}

impl Library {
    /// A library with no handlers, in which scripts may change any `sim` fragment but those of the ECS.
    pub fn new() -> Self {
        Self {
            handlers: BTreeMap::new(),
            functions: BTreeMap::new(),
            may_write: |_| true,
            may_move: |_| true,
        }
    }

    /// Lets scripts define a handler. Its name should start with `on_`: any other function with such a name is refused
    /// as a typing mistake.
    pub fn handler(&mut self, name: &'static str, parameters: usize) -> &mut Self {
        self.handlers.insert(name, parameters);
        self
    }

    /// Adds a function. It runs within a simulation processor, and an error stops the scripts.
    pub fn function(
        &mut self,
        name: &'static str,
        parameters: usize,
        body: impl Fn(&World, &mut Commands, &Call<'_>) -> Result<Value, String> + Send + Sync + 'static,
    ) -> &mut Self {
        self.add_boxed(name, parameters, Box::new(body))
    }

    /// Lets scripts write only the fragments and flags whose names pass a test.
    pub fn guard_writes(&mut self, may_write: fn(&str) -> bool) -> &mut Self {
        self.may_write = may_write;
        self
    }

    /// Lets scripts insert and remove only the fragments and tags whose names pass a test.
    pub fn guard_moves(&mut self, may_move: fn(&str) -> bool) -> &mut Self {
        self.may_move = may_move;
        self
    }

    /// Adds a function of its arguments alone, which constants can use too.
    pub(crate) fn pure(
        &mut self,
        name: &'static str,
        parameters: usize,
        body: fn(&Call<'_>) -> Result<Value, String>,
    ) {
        self.functions.insert((name, parameters), Box::new(body));
    }

    /// `body` is boxed so that this is compiled only once.
    fn add_boxed(&mut self, name: &'static str, parameters: usize, body: WorldBody) -> &mut Self {
        let with_world = move |call: &Call<'_>| {
            call.spend(WORLD_STEPS)?;
            let mut commands = context::with(|context| std::mem::take(&mut context.commands));
            let result = context::with_world(name, |world| body(world, &mut commands, call));
            context::with(|context| context.commands = commands);
            result
        };
        self.functions.insert((name, parameters), Box::new(with_world));
        self
    }
}

impl Default for Library {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (handlers, functions) = (self.handlers.len(), self.functions.len());
        write!(formatter, "Library({handlers} handlers, {functions} functions)")
    }
}
