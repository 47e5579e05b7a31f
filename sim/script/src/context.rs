//! What a running script can reach. Rhai's callbacks cannot borrow, so they find it through their thread.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rhai::{Dynamic, EvalAltResult, Position};
use scoped_tls::scoped_thread_local;
use throng_ecs::{Commands, World};
use throng_math::{Purpose, Random};

use crate::error::Fault;
use crate::functions::reflection::UndoLog;
use crate::meter::Meter;

scoped_thread_local!(static CONTEXT: RefCell<Context>);
scoped_thread_local!(static WORLD: World);

pub(crate) type RhaiResult<T> = Result<T, Box<EvalAltResult>>;

/// What is known of a script besides its syntax tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScriptInfo {
    pub constants: BTreeMap<String, Dynamic>,
    /// The statements that are only an expression. Rhai's debugger shows them as expressions.
    pub bare_statements: BTreeSet<Position>,
    /// Each call of one of its own functions, and how deep in its function's syntax that is.
    pub call_depths: BTreeMap<Position, u32>,
    /// The functions of the library that it calls.
    pub library_calls: BTreeSet<String>,
}

#[derive(Debug)]
pub(crate) struct Context {
    pub info: Arc<ScriptInfo>,
    pub meter: Meter,
    pub random: Random,
    pub commands: Commands,
    /// The tick that the scripts see.
    pub tick: u64,
    /// The log is kept only in a look-ahead.
    pub undo_log: Option<UndoLog>,
    /// The size of `state`, once it has been measured.
    pub state_bytes: Option<u64>,
    /// The line that has been reached.
    pub line: u32,
    /// Rhai ignores an error in some places, so the first is kept here, and ends the script.
    pub fault: Option<Fault>,
    /// Constants are evaluated with no world.
    has_world: bool,
}

impl Context {
    pub fn new(max_steps: u32) -> RefCell<Self> {
        RefCell::new(Self {
            info: Arc::default(),
            meter: Meter::new(max_steps),
            random: Random::new(0, 0, 0, Purpose::new("")),
            commands: Commands::new(),
            tick: 0,
            undo_log: None,
            state_bytes: None,
            line: 1,
            fault: None,
            has_world: false,
        })
    }
}

/// Does some work in which Rhai runs a script.
pub(crate) fn enter<T>(
    context: &RefCell<Context>,
    world: Option<&World>,
    work: impl FnOnce() -> RhaiResult<T>,
) -> Result<T, Fault> {
    context.borrow_mut().has_world = world.is_some();
    let result = CONTEXT.set(context, || match world {
        Some(world) => WORLD.set(world, work),
        None => work(),
    });
    let mut context = context.borrow_mut();
    match context.fault.take() {
        Some(fault) => Err(fault),
        None => result.map_err(|error| Fault::of(*error, context.line)),
    }
}

pub(crate) fn with<T>(work: impl FnOnce(&mut Context) -> T) -> T {
    CONTEXT.with(|context| work(&mut context.borrow_mut()))
}

/// The same as [`with`], for work that can fail. It converts the result for Rhai, and records the first error.
pub(crate) fn try_with<T>(work: impl FnOnce(&mut Context) -> Result<T, String>) -> RhaiResult<T> {
    with(|context| {
        work(context).map_err(|cause| {
            context.fault.get_or_insert_with(|| Fault::new(context.line, &cause));
            cause.into()
        })
    })
}

/// `what` is for the message, if there is no world.
pub(crate) fn with_world<T>(
    what: &str,
    work: impl FnOnce(&World) -> Result<T, String>,
) -> Result<T, String> {
    if !with(|context| context.has_world) {
        return Err(format!("`{what}` can be used only by a handler, and by what it calls"));
    }
    WORLD.with(work)
}
