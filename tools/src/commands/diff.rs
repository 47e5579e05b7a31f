//! `throng diff`.

use serde_json::{Value, json};
use throng_frontend::launch::load;
use throng_frontend::{Failure, count, report};
use throng_state::Difference;

use crate::arguments::DiffArguments;

pub fn run(arguments: &DiffArguments) -> Result<(), Failure> {
    let differences = load(&arguments.a)?.diff(&load(&arguments.b)?);
    let shown = &differences[..differences.len().min(arguments.limit.unwrap_or(usize::MAX))];
    if arguments.json {
        let (same, total) = (differences.is_empty(), differences.len());
        let shown: Value = shown.iter().map(json).collect();
        report("", Some(json!({ "same": same, "count": total, "differences": shown })))?;
    } else if differences.is_empty() {
        report("The two snapshots are the same.\n", None)?;
    } else {
        report(&String::from_iter(shown.iter().map(|it| format!("{it}\n"))), None)?;
    }
    let cause = format!("the snapshots differ; differences: {}", count(differences.len()));
    if differences.is_empty() { Ok(()) } else { Err(Failure::Difference(cause)) }
}

pub fn json(Difference { entity, fragment, field, values: [a, b], .. }: &Difference) -> Value {
    let entity = entity.map(|id| id.to_bits());
    json!({ "entity": entity, "fragment": fragment, "field": field, "a": a, "b": b })
}
