//! Sets Rhai up. It starts with none of its own packages, so a script has only the language and the
//! functions of this crate.

use std::any::TypeId;
use std::collections::BTreeMap;

use rhai::debugger::{DebuggerCommand, DebuggerEvent};
use rhai::{ASTNode, Array, Dynamic, Engine, EvalContext, Expr, Position};
use throng_ecs::Entity;

use crate::context::{self, Context};
use crate::error::line_of;
use crate::library::Body;
use crate::{Call, Value, dynamic, functions, memory};

/// The meter stops a script before this.
const MAX_CALLS: usize = 32;
const MAX_DEPTH: usize = 40;
pub(crate) const MAX_VARIABLES: usize = 256;

/// Each symbol that is taken out of the language, and what to tell someone who uses it.
pub(crate) const BANNED: &[(&[&str], &str)] = &[
    // Rhai would ask the platform's maths library.
    (&["**", "**="], "use `pow`"),
    (&["print", "debug"], "scripts have no terminal"),
    (&["eval", "import", "export"], "a script cannot load code"),
    // A script could store an error's text, which may differ between builds, or go on past a limit.
    (&["try"], "an error ends the scripts"),
    // The meter cannot see what these copy.
    (&["this"], "keep what lasts in `state`"),
    (&["Fn", "call", "curry", "is_def_fn", "is_def_var"], "functions are not values"),
];

pub(crate) fn new(functions: BTreeMap<(&'static str, usize), Body>) -> Engine {
    let mut engine = Engine::new_raw();
    // The defaults differ between debug and release builds.
    engine.set_max_call_levels(MAX_CALLS).set_max_expr_depths(MAX_DEPTH, MAX_DEPTH);
    engine.set_max_variables(MAX_VARIABLES).set_allow_anonymous_fn(false);
    BANNED.iter().flat_map(|(symbols, _)| *symbols).for_each(|&it| _ = engine.disable_symbol(it));

    engine.register_type_with_name::<Entity>("entity").register_iterator::<Array>();
    engine.register_iterator::<std::ops::Range<i64>>();
    engine.register_iterator::<std::ops::RangeInclusive<i64>>();
    memory::register(&mut engine);
    functions::in_place::register(&mut engine);
    functions.into_iter().for_each(|(signature, body)| register(&mut engine, signature, body));
    add_meter_hooks(&mut engine);
    engine
}

fn register(engine: &mut Engine, (name, parameters): (&'static str, usize), body: Body) {
    let types = vec![TypeId::of::<Dynamic>(); parameters];
    engine.register_raw_fn(name, types, move |site, arguments| {
        context::with(|context| {
            context.line = line_of(site.call_position()).unwrap_or(context.line)
        });
        let arguments = arguments.iter().map(|it| dynamic::to_value(it)).collect::<Result<_, _>>();
        let result = arguments.and_then(|arguments| body(&Call { name, arguments }));
        context::try_with(|context| copy_to_script(&result?, context))
    });
}

pub(crate) fn copy_to_script(value: &Value, context: &mut Context) -> Result<Dynamic, String> {
    context.meter.copy(value.size()).map(|()| dynamic::from_value(value))
}

/// Tells the meter of each step, each variable and each literal.
fn add_meter_hooks(engine: &mut Engine) {
    engine.on_progress(|_| {
        let has_fault =
            context::try_with(|context| context.meter.spend(1).map(|()| context.fault.is_some()));
        has_fault.unwrap_or(true).then_some(Dynamic::UNIT)
    });
    engine.on_var(|name, index, site| {
        context::try_with(|context| read_variable(name, index > 0, &site, context))
    });
    engine.register_debugger(
        |_, debugger| debugger,
        |site, event, node, _, position| {
            if matches!(event, DebuggerEvent::Start | DebuggerEvent::Step) {
                context::try_with(|context| visit(node, position, &site, context))?;
            }
            Ok(DebuggerCommand::StepInto)
        },
    );
}

/// Gives the value of a constant, which Rhai would hide from functions.
fn read_variable(
    name: &str,
    is_local: bool,
    site: &EvalContext<'_, '_, '_, '_, '_, '_>,
    context: &mut Context,
) -> Result<Option<Dynamic>, String> {
    let found = if is_local { site.scope().get(name) } else { context.info.constants.get(name) };
    let Some(value) = found else { return Ok(None) };
    context.meter.copy(dynamic::size(value)?)?;
    Ok((!is_local).then(|| value.clone()))
}

fn visit(
    node: ASTNode<'_>,
    position: Position,
    site: &EvalContext<'_, '_, '_, '_, '_, '_>,
    context: &mut Context,
) -> Result<(), String> {
    context.line = line_of(position).unwrap_or(context.line);
    context.meter.set_call_level(site.call_level());
    if node.is_stmt() || context.info.bare_statements.contains(&position) {
        context.meter.remeasure(site.scope())?;
    }
    if let Some(&depth) = context.info.call_depths.get(&position) {
        context.meter.enter_call(depth)?;
    }
    if let ASTNode::Expr(literal @ (Expr::Array(..) | Expr::Map(..) | Expr::StringConstant(..))) =
        node
        && let Some(value) = literal.get_literal_value(None)
    {
        context.meter.copy(dynamic::size(&value)?)?;
    }
    Ok(())
}
