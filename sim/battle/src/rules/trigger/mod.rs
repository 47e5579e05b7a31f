//! `[[triggers]]`. Each is made into a script, so it has no runtime of its own.

mod actions;
mod conditions;
mod events;
mod node;
mod unit_actions;

use actions::ACTION;
use conditions::CONDITION;
use events::EVENT;
use node::Code;
pub use node::Node;

#[cfg(feature = "script")]
use super::{Rules, Timetable};
use throng_schema::{InputError, List, Needed, Optional, Text, Value, Whole, table};

/// The most conditions in a list, and the most actions.
const MAX_NODES: usize = 64;

table! {
    /// A [trigger](triggers.md): on an event, if all its conditions hold, its actions are taken.
    pub struct Trigger where Trigger::check {
        /// What the editor calls it.
        name: Option<String> = None => Optional(Text),
        /// When it is tried.
        event: Node = events::start() => Needed(EVENT),
        /// They are tested in this order, up to the first that fails.
        conditions: Vec<Node> = Vec::new() => List(CONDITION, MAX_NODES),
        /// They are taken in this order.
        actions: Vec<Node> = Vec::new() => List(ACTION, MAX_NODES),
        /// The most times that it fires. If left out, there is no limit.
        times: Option<u32> = None => Optional(Whole(1..=1_000_000, "")),
    }
}

impl Trigger {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        if !self.event.code.has_unit {
            let cause = "is about the event's unit, but this event has none";
            self.refuse_any(table, |code| code.has_unit, cause)?;
        }
        if !self.event.code.has_pending_hit {
            let cause = "changes a hit before it lands, so the event must be `hitting`";
            self.refuse_any(table, |code| code.has_pending_hit, cause)?;
        }
        if table.root().items_in("placements").is_empty() {
            let cause = "acts on structures, but there are no [[placements]]";
            self.refuse_any(table, |code| code.needs_structures, cause)?;
        }
        Ok(())
    }

    /// Fails at the first condition or action that `is_unfit`.
    fn refuse_any(
        &self,
        table: &Value<'_>,
        is_unfit: fn(&Code) -> bool,
        cause: &str,
    ) -> Result<(), InputError> {
        for (key, nodes) in [("conditions", &self.conditions), ("actions", &self.actions)] {
            let unfit = nodes.iter().position(|node| is_unfit(&node.code));
            if let Some((at, list)) = unfit.zip(table.get(key)) {
                return Err(list.items(MAX_NODES)?[at].fault(cause));
            }
        }
        Ok(())
    }

    /// The fragments, tags and flags that it asks about.
    pub(crate) fn fragment_names(&self) -> impl Iterator<Item = &str> {
        self.conditions.iter().flat_map(|node| &node.code.fragment_names).map(String::as_str)
    }

    /// The ticks at which it is tried, if its event is a `time`.
    #[cfg(feature = "script")]
    pub(crate) fn timetable(&self, rules: &Rules) -> Option<Timetable> {
        let timer = self.event.code.timer?;
        let times = if timer.every.is_some() { 0 } else { 1 };
        Some(Timetable::new(rules, timer.at, timer.every.unwrap_or(0.0), times))
    }

    /// The trigger as a script. `number` gives its count of firings a key of its own in `state`.
    #[cfg(feature = "script")]
    pub(crate) fn script(&self, number: usize, rules: &Rules) -> String {
        let (handler, fired) = (self.event.code.handler, format!("trigger {number}"));
        let (limit, tally) = match self.times {
            Some(times) => (format!("{} < {times}", node::counter(&fired)), node::add(&fired, 1)),
            None => ("true".to_owned(), String::new()),
        };
        let conditions = self.conditions.iter().map(|node| &node.code.text);
        let is_due = self.timetable(rules).map(|Timetable { first, period, last }| {
            format!(
                "tick() >= {first} && tick() <= {} && (tick() - {first}) % {period} == 0",
                last.min(i64::MAX as u64)
            )
        });
        let tests = is_due.iter().chain([&limit, &self.event.code.text]).chain(conditions);
        // One statement for each, as a long chain of `&&` would count as deep nesting.
        let tests: String = tests.map(|test| format!("if !({test}) {{ return; }}\n")).collect();
        let actions: String =
            self.actions.iter().map(|it| format!("{};\n", it.code.text)).collect();
        format!("fn {handler} {{\n{tests}{tally};\n{actions}}}")
    }
}
