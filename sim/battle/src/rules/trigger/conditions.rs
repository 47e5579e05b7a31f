//! What a trigger can ask.

use super::MAX_NODES;
use super::node::{Code, Node, NodeForm, NodeType, counter, joined, map};
use crate::rules::script::RHAI;
use crate::rules::{Filter, SHARE};
use throng_schema::text::quote;
use throng_schema::{
    InputError, List, NameIn, Needed, Nested, Optional, Text, Value, Whole, table,
};

pub(super) const CONDITION: NodeForm = NodeForm(node_types, || NodeForm::keys(node_types()));
pub(super) const AMOUNT: Whole<i32> = Whole(-1_000_000_000..=1_000_000_000, "");

table! {
    /// A test of how many units are alive. It needs at least one of its limits.
    pub struct Census where Census::check {
        /// Which are counted.
        units: Filter = Filter::default() => Nested,
        /// The fewest that pass.
        at_least: Option<i32> = None => Optional(AMOUNT),
        /// The most that pass.
        at_most: Option<i32> = None => Optional(AMOUNT),
    }
}

table! {
    /// A test of a counter. It needs at least one of its limits.
    pub struct Threshold where Threshold::check {
        /// Its name.
        counter: String = "score".to_owned() => Needed(Text),
        /// The least that passes.
        at_least: Option<i32> = None => Optional(AMOUNT),
        /// The most that passes.
        at_most: Option<i32> = None => Optional(AMOUNT),
    }
}

table! {
    /// A roll of the dice.
    pub struct Chance {
        /// How often it passes.
        share: f32 = 0.5 => Needed(SHARE),
    }
}

table! {
    /// A fragment, a tag or a flag.
    pub struct Mark {
        /// Its name.
        name: String = String::new() => Needed(Text),
    }
}

table! {
    /// A test of an effect on the event's unit.
    pub struct EffectTest {
        /// The effect.
        effect: String = String::new() => Needed(NameIn("effects")),
        /// The fewest stacks of it that pass.
        stacks: u8 = 1 => Whole(1..=32, ""),
    }
}

table! {
    /// The conditions within another.
    pub struct Several {
        /// They are tested in this order, until the answer is known.
        of: Vec<Node> = Vec::new() => List(CONDITION, MAX_NODES),
    }
}

table! {
    /// A piece of a [script](scripts.md). It can use `event`, if the handler of its event has one.
    pub struct Snippet {
        /// An expression for a condition, or statements for an action.
        text: String = "true".to_owned() => Needed(RHAI),
    }
}

impl Census {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        check_limits([self.at_least, self.at_most], table)
    }
}

impl Threshold {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        check_limits([self.at_least, self.at_most], table)
    }
}

impl Several {
    fn code(&self, sign: &str, operator: &str) -> Code {
        let tests = Vec::from_iter(self.of.iter().map(|node| node.code.text.clone()));
        let has_unit = self.of.iter().any(|node| node.code.has_unit);
        let fragment_names =
            self.of.iter().flat_map(|node| node.code.fragment_names.clone()).collect();
        Code { has_unit, fragment_names, ..format!("{sign}{}", joined(&tests, operator)).into() }
    }
}

impl Snippet {
    /// The added line breaks end any `//` comment in the snippet.
    pub(super) fn code(&self) -> Code {
        format!("{{\n{}\n}}", self.text).into()
    }
}

fn node_types() -> Vec<NodeType> {
    vec![
        NodeType::new("count", "This many units are alive.", |it: &Census| {
            within(&format!("count({})", map(&it.units)), [it.at_least, it.at_most])
        }),
        NodeType::new("counter", "A counter is within limits.", |it: &Threshold| {
            within(&counter(&it.counter), [it.at_least, it.at_most])
        }),
        NodeType::new("chance", "It passes at random.", |it: &Chance| {
            format!("random() < {}", it.share).into()
        }),
        NodeType::new("has", "The event's unit has a fragment, a tag or a flag.", |it: &Mark| {
            let test = format!("event.unit.has({})", quote(&it.name));
            Code { fragment_names: vec![it.name.clone()], ..Code::of_unit(test) }
        }),
        NodeType::new("effect", "The event's unit is under an effect.", |it: &EffectTest| {
            Code::of_unit(format!(
                "effect_stacks(event.unit, {}) >= {}",
                quote(&it.effect),
                it.stacks
            ))
        }),
        NodeType::new("all", "All of some conditions hold.", |it: &Several| it.code("", "&&")),
        NodeType::new("any", "One of them holds, or more.", |it: &Several| it.code("", "||")),
        NodeType::new("none", "None of them holds.", |it: &Several| it.code("!", "||")),
        NodeType::new("script", "An expression is true.", Snippet::code),
    ]
}

fn check_limits(limits: [Option<i32>; 2], table: &Value<'_>) -> Result<(), InputError> {
    match limits {
        [None, None] => Err(table.fault("needs `at_least`, `at_most` or both")),
        [Some(least), Some(most)] if most < least => {
            Err(table.fault_in("at_most", "must not be below `at_least`"))
        }
        _ => Ok(()),
    }
}

fn within(value: &str, [least, most]: [Option<i32>; 2]) -> Code {
    let tests = [least.map(|it| format!("value >= {it}")), most.map(|it| format!("value <= {it}"))];
    let tests = Vec::from_iter(tests.into_iter().flatten());
    format!("{{ let value = {value}; {} }}", joined(&tests, "&&")).into()
}
