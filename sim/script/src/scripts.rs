//! Compiles scripts, and calls their handlers.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use rhai::{AST, CallFnOptions, Dynamic, Engine, Scope};
use throng_ecs::{Commands, World};
use throng_math::{Purpose, Random};
use throng_sim::Time;

use crate::context::{self, Context, ScriptInfo};
use crate::error::Fault;
use crate::functions::reflection::UndoLog;
use crate::{Library, Memory, ScriptError, Value, engine, functions, lint};

/// Compiled scripts. They hold no state of their own: that is in the world's [`Memory`].
pub struct Scripts {
    engine: Engine,
    all: Vec<Script>,
    seed: u64,
    max_steps: u32,
}

struct Script {
    ast: AST,
    info: Arc<ScriptInfo>,
    handlers: BTreeSet<&'static str>,
}

impl Scripts {
    /// The usual limit on the steps in a turn.
    pub const DEFAULT_STEPS: u32 = 1_000_000;

    /// Checks some scripts, and evaluates their constants. `seed` decides their random numbers, and `max_steps` limits
    /// each turn.
    pub fn new(
        mut library: Library,
        texts: &[&str],
        seed: u64,
        max_steps: u32,
    ) -> Result<Self, ScriptError> {
        let own = std::mem::take(&mut library.functions);
        functions::add_built_in(&mut library);
        // A later release may have more built in, and must not take a game's function away.
        library.functions.extend(own);
        let in_place = functions::in_place::SIGNATURES.iter();
        let built_in = library.functions.keys().chain(in_place).copied().collect();
        let (engine, handlers) = (engine::new(library.functions), library.handlers);

        let compile = |text: &str| {
            let ast = lint::parse(&engine, text)?;
            let info = lint::check(&ast, text, &handlers, &built_in)?;
            let info = Arc::new(with_constants(info, &engine, &ast, max_steps)?);
            let is_defined = |name: &&str| ast.iter_functions().any(|it| it.name == *name);
            let handlers = handlers.keys().copied().filter(is_defined).collect();
            Ok::<_, Fault>(Script { ast, info, handlers })
        };
        let all = texts.iter().enumerate();
        let all = all.map(|(at, text)| compile(text).map_err(|fault| fault.in_script(at)));
        let all = all.collect::<Result<_, _>>()?;
        Ok(Self { engine, all, seed, max_steps })
    }

    /// Whether any script defines a handler. If none does, its arguments need not be made.
    pub fn handles(&self, handler: &str) -> bool {
        self.all.iter().any(|script| script.handlers.contains(handler))
    }

    /// Whether the script at this position defines a handler.
    pub fn defines(&self, script: usize, handler: &str) -> bool {
        self.all.get(script).is_some_and(|script| script.handlers.contains(handler))
    }

    /// Whether any script has a call of this function of the library.
    pub fn calls(&self, function: &str) -> bool {
        self.all.iter().any(|script| script.info.library_calls.contains(function))
    }

    /// Begins a turn, within a simulation processor.
    pub fn turn<'a>(&'a self, world: &'a World, commands: &'a mut Commands) -> Turn<'a> {
        let mut context = Context::new(self.max_steps);
        context.get_mut().tick = world.resource::<Time>().tick();
        Turn { scripts: self, world, commands, context, calls: BTreeMap::new() }
    }

    /// Finds out what the scripts would do in ticks to come, if nothing else changed. All that `work` asks of
    /// them shares `max_steps`.
    ///
    /// It leaves `state` and the entities as they were. What a game's own functions do is for the game to undo.
    pub fn look_ahead<T>(
        &self,
        world: &World,
        max_steps: u32,
        work: impl FnOnce(&mut LookAhead<'_>) -> T,
    ) -> T {
        let (memory, mut context) = (world.resource::<Memory>().clone(), Context::new(max_steps));
        context.get_mut().undo_log = Some(UndoLog::default());
        let commands = &mut Commands::new();
        let turn = Turn { scripts: self, world, commands, context, calls: BTreeMap::new() };
        let mut look_ahead = LookAhead(turn);
        let result = work(&mut look_ahead);
        look_ahead.0.context.into_inner().undo_log.unwrap_or_default().undo(world);
        *world.resource_mut() = memory;
        result
    }
}

/// Runs what is outside the functions.
fn with_constants(
    info: ScriptInfo,
    engine: &Engine,
    ast: &AST,
    max_steps: u32,
) -> Result<ScriptInfo, Fault> {
    let (context, mut scope) = (Context::new(max_steps), Scope::new());
    context.borrow_mut().info = Arc::new(info.clone());
    context::enter(&context, None, || engine.run_ast_with_scope(&mut scope, ast))?;
    let latest = |name: &str| Some((name.to_owned(), scope.get(name)?.clone()));
    let constants = scope.iter_raw().filter_map(|(name, ..)| latest(name)).collect();
    Ok(ScriptInfo { constants, ..info })
}

impl fmt::Debug for Scripts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Scripts({})", self.all.len())
    }
}

/// Calls of handlers that share one limit of steps.
#[derive(Debug)]
pub struct Turn<'a> {
    scripts: &'a Scripts,
    world: &'a World,
    commands: &'a mut Commands,
    context: RefCell<Context>,
    /// How often each handler has been called.
    calls: BTreeMap<&'static str, u64>,
}

impl Turn<'_> {
    /// Calls a handler in each script that defines it, in order, and gives the first text that one
    /// returns. A failure goes to the [`Memory`], and then no call does anything.
    ///
    /// Random numbers are keyed by the tick, the script, the handler, and the count of its calls in
    /// this turn. So call each handler in only one turn of a tick.
    ///
    /// # Panics
    /// If the world has no [`Memory`] or no `Time`, or if what a script asks for is borrowed.
    pub fn call(&mut self, handler: &'static str, arguments: &[Value]) -> Option<String> {
        self.call_in(|_| true, handler, || arguments)
    }

    /// The same as [`call`](Self::call), but the arguments are made anew for each script. They can then show what the
    /// scripts before it have done.
    pub fn call_with<A: AsRef<[Value]>>(
        &mut self,
        handler: &'static str,
        arguments: impl Fn() -> A,
    ) -> Option<String> {
        self.call_in(|_| true, handler, arguments)
    }

    fn call_in<A: AsRef<[Value]>>(
        &mut self,
        is_called: impl Fn(usize) -> bool,
        handler: &'static str,
        arguments: impl Fn() -> A,
    ) -> Option<String> {
        let count = *self.calls.entry(handler).and_modify(|count| *count += 1).or_insert(0);
        let (scripts, tick) = (self.scripts, self.context.get_mut().tick);
        let mut answer = None;
        for (at, script) in scripts.all.iter().enumerate() {
            if !(is_called(at) && script.handlers.contains(handler)) {
                continue;
            } else if self.world.resource::<Memory>().failure().is_some() {
                return None;
            }
            let key = (at as u64) << 40 | count;
            self.context.get_mut().random =
                Random::new(scripts.seed, tick, key, Purpose::new(handler));
            match self.run(script, handler, arguments().as_ref()) {
                Ok(returned) => answer = answer.or_else(|| returned.into_string().ok()),
                Err(fault) => self.world.resource_mut::<Memory>().stop(fault.in_script(at)),
            }
        }
        answer
    }

    fn run(
        &mut self,
        script: &Script,
        handler: &str,
        arguments: &[Value],
    ) -> Result<Dynamic, Fault> {
        let context = self.context.get_mut();
        // The steps may run out between two calls of one handler. The error then names that handler's last line.
        if !Arc::ptr_eq(&context.info, &script.info) {
            (context.info, context.line) = (Arc::clone(&script.info), 1);
        }
        context.meter.clear_frames();
        std::mem::swap(&mut context.commands, self.commands);
        let result = context::enter(&self.context, Some(self.world), || {
            let arguments: Vec<Dynamic> = context::try_with(|context| {
                arguments.iter().map(|it| engine::copy_to_script(it, context)).collect()
            })?;
            let options = CallFnOptions::new().eval_ast(false);
            let engine = &self.scripts.engine;
            engine.call_fn_with_options(options, &mut Scope::new(), &script.ast, handler, arguments)
        });
        std::mem::swap(&mut self.context.get_mut().commands, self.commands);
        result
    }
}

/// Calls of handlers for ticks that have not come; see [`Scripts::look_ahead`].
#[derive(Debug)]
pub struct LookAhead<'a>(Turn<'a>);

impl LookAhead<'_> {
    /// Calls a handler as it would be called in that tick, in the scripts whose positions pass a test.
    pub fn call(
        &mut self,
        tick: u64,
        is_called: impl Fn(usize) -> bool,
        handler: &'static str,
        arguments: &[Value],
    ) {
        if std::mem::replace(&mut self.0.context.get_mut().tick, tick) != tick {
            self.0.calls.clear();
        }
        self.0.call_in(is_called, handler, || arguments);
    }

    /// Whether a script has failed, or the steps have run out.
    pub fn has_stopped(&self) -> bool {
        self.0.world.resource::<Memory>().failure().is_some()
    }
}
