//! Finds what is wrong with a script without running it: bad syntax, unknown names, and what would
//! differ between machines.

use std::collections::{BTreeMap, BTreeSet};

use rhai::{AST, ASTFlags, ASTNode, Engine, Expr, FnCallExpr, LexError, ParseErrorType, Stmt};

use crate::context::ScriptInfo;
use crate::engine::BANNED;
use crate::error::{Fault, line_of};
use crate::memory::STATE;

/// Rhai counts lines in 16 bits.
const MAX_LINES: usize = 60_000;
const MAX_KIB: usize = 256;
/// Rhai walks an arm of a `switch` once for each of its cases, which nesting multiplies.
const MAX_NODES: u32 = 1_000_000;

/// Names, with numbers of parameters.
pub(crate) type Signatures<'a> = BTreeSet<(&'a str, usize)>;

pub(crate) fn parse(engine: &Engine, text: &str) -> Result<AST, Fault> {
    if text.len() > MAX_KIB << 10 || text.lines().count() > MAX_LINES {
        let cause = format!("it is past the limit of {MAX_KIB} KiB or {MAX_LINES} lines");
        return Err(Fault::new(1, &cause));
    }
    engine.compile(text).map_err(|error| {
        let symbol = match error.err_type() {
            ParseErrorType::BadInput(LexError::ImproperSymbol(symbol, _))
            | ParseErrorType::BadInput(LexError::UnexpectedInput(symbol))
            | ParseErrorType::Reserved(symbol)
            | ParseErrorType::UnknownOperator(symbol) => symbol.as_str(),
            _ => "",
        };
        let cause = match BANNED.iter().find(|(symbols, _)| symbols.contains(&symbol)) {
            Some((_, advice)) => format!("`{symbol}` is not allowed: {advice}"),
            None => format!("this is not valid Rhai: {}", error.err_type()),
        };
        Fault::new(line_of(error.position()).unwrap_or(1), &cause)
    })
}

/// Returns the script's `ScriptInfo`, without the constants.
///
/// Rhai visits functions and cases in hash order. So the walk goes on past a fault, to find the first in the text.
pub(crate) fn check(
    ast: &AST,
    text: &str,
    handlers: &BTreeMap<&str, usize>,
    built_in: &Signatures<'_>,
) -> Result<ScriptInfo, Fault> {
    let own: Signatures<'_> = ast.iter_functions().map(|it| (it.name, it.params.len())).collect();
    let constants = ast.statements().iter().filter_map(|statement| match statement {
        Stmt::Var(variable, ..) => Some(variable.0.as_str()),
        _ => None,
    });
    let known = KnownNames { own: &own, built_in, globals: constants.chain([STATE]).collect() };
    let mut first = (ast.statements().iter().find_map(check_top_level))
        .or_else(|| own.iter().find_map(|&signature| check_handler(signature, text, handlers)));
    let (mut info, mut nodes) = (ScriptInfo::default(), 0);
    let is_walked = ast.walk(&mut |path: &[ASTNode<'_>]| {
        known.note(path, &mut info);
        let line = path.last().and_then(|node| line_of(node.position())).unwrap_or(1);
        if first.as_ref().is_none_or(|first| line <= first.line)
            && let Err(cause) = known.check(path)
        {
            first = first.take().into_iter().chain([Fault::new(line, &cause)]).min();
        }
        nodes += 1;
        nodes <= MAX_NODES
    });
    if !is_walked {
        return Err(Fault::new(1, "its `switch`es have too many cases within each other"));
    }
    first.map_or(Ok(info), Err)
}

fn check_top_level(statement: &Stmt) -> Option<Fault> {
    let Stmt::Var(_, flags, position) = statement else { return None };
    let cause = "outside a function use `const`, and keep what changes in `state`";
    (!flags.contains(ASTFlags::CONSTANT))
        .then(|| Fault::new(line_of(*position).unwrap_or(1), cause))
}

fn check_handler(
    (name, parameters): (&str, usize),
    text: &str,
    handlers: &BTreeMap<&str, usize>,
) -> Option<Fault> {
    let cause = match handlers.get(name) {
        Some(&wanted) if wanted != parameters => {
            format!("`{name}` must have {}", counted(wanted, "parameter"))
        }
        None if name.starts_with("on_") => unknown("handler", name, handlers.keys().copied()),
        _ => return None,
    };
    // Rhai does not tell where a function is.
    let defines = |line: &str| {
        let words = Vec::from_iter(line.split([' ', '\t', '(']).filter(|it| !it.is_empty()));
        words.windows(2).any(|pair| pair == ["fn", name])
    };
    Some(Fault::new(text.lines().position(defines).unwrap_or(0) as u32 + 1, &cause))
}

struct KnownNames<'a> {
    own: &'a Signatures<'a>,
    built_in: &'a Signatures<'a>,
    globals: BTreeSet<&'a str>,
}

impl KnownNames<'_> {
    fn note(&self, path: &[ASTNode<'_>], info: &mut ScriptInfo) {
        match path.last() {
            Some(ASTNode::Stmt(Stmt::Expr(expression))) => {
                info.bare_statements.insert(expression.position());
            }
            Some(
                ASTNode::Expr(Expr::FnCall(call, position) | Expr::MethodCall(call, position))
                | ASTNode::Stmt(Stmt::FnCall(call, position)),
            ) => {
                if self.is_own(&call.name) {
                    let depth = info.call_depths.entry(*position).or_default();
                    *depth = (*depth).max(path.len() as u32);
                }
                if self.built_in.iter().any(|&(name, _)| name == call.name) {
                    info.library_calls.insert(call.name.to_string());
                }
            }
            _ => {}
        }
    }

    fn is_own(&self, name: &str) -> bool {
        self.own.range((name, 0)..).next().is_some_and(|&(own, _)| own == name)
    }

    /// Checks the last node of a path from an outermost statement.
    fn check(&self, path: &[ASTNode<'_>]) -> Result<(), String> {
        match path {
            // Rhai's walk would not look at the value.
            [.., ASTNode::Stmt(Stmt::BreakLoop(Some(_), ..))] => {
                Err("`break` cannot have a value".to_owned())
            }
            [.., ASTNode::Expr(Expr::Variable(variable, ..))] => {
                let (index, name) = (variable.0, variable.1.as_str());
                match index.is_some() || self.globals.contains(name) {
                    true => Ok(()),
                    false => Err(format!("unknown variable `{name}`")),
                }
            }
            [.., ASTNode::Stmt(Stmt::For(..)), ASTNode::Expr(Expr::FnCall(call, _))]
                if is_range(call) =>
            {
                Ok(())
            }
            [.., ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))] => {
                self.check_call(call, false)
            }
            [.., ASTNode::Expr(Expr::MethodCall(call, _))] => self.check_call(call, true),
            _ => Ok(()),
        }
    }

    fn check_call(&self, call: &FnCallExpr, is_method: bool) -> Result<(), String> {
        let (name, arguments) = (call.name.as_str(), call.args.len() + usize::from(is_method));
        let all = || self.built_in.iter().chain(self.own);
        if is_range(call) {
            // As an index into text, Rhai would cut its ends to the width of a `usize`.
            Err("a range can only follow the `in` of a `for`".to_owned())
        } else if call.is_operator_call()
            || self.built_in.contains(&(name, arguments))
            || (!is_method && self.own.contains(&(name, arguments)))
        {
            Ok(())
        } else if is_method && self.is_own(name) {
            Err(format!("`{name}` is the script's own, so it cannot be called after a dot"))
        } else if let Some(&(_, wanted)) = all().find(|&&(other, _)| other == name) {
            Err(format!("`{name}` takes {}, not {arguments}", counted(wanted, "argument")))
        } else {
            let names = all().map(|&(name, _)| name);
            Err(unknown("function", name, names.filter(|it| it.starts_with(char::is_alphabetic))))
        }
    }
}

fn is_range(call: &FnCallExpr) -> bool {
    matches!(call.name.as_str(), ".." | "..=")
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    // Comparing takes the product of the lengths, and names can be very long.
    let start = |name: &str| name.chars().take(32).collect::<String>();
    let nearest = known.take(256).min_by_key(|it| strsim::osa_distance(&start(name), &start(it)));
    let advice = nearest.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
    format!("unknown {what} `{name}`{advice}")
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
