//! The living units as CSV.

use std::fs::File;
use std::io;
use std::path::Path;

use throng_battle::Battle;

use crate::failure::Failure;

pub fn write(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let mut rows = Vec::new();
    let mut kinds: Vec<String> = Vec::new();
    battle.for_each_unit(|unit| {
        let kind = kinds.iter().position(|known| known == unit.kind).unwrap_or_else(|| {
            kinds.push(unit.kind.to_owned());
            kinds.len() - 1
        });
        let numbers = [unit.position.x, unit.position.y, 0.0, unit.radius, unit.health];
        rows.push((unit.id.to_bits(), unit.team.0, kind, numbers));
    });
    rows.sort_by_key(|&(id, ..)| id);

    let write = || -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(File::create(path)?);
        csv.write_record(["id", "team", "kind", "x", "y", "z", "radius", "health"])?;
        for (id, team, kind, numbers) in rows {
            let labels = [id.to_string(), team.to_string(), as_text(&kinds[kind])];
            csv.write_record(labels.into_iter().chain(numbers.map(|number| number.to_string())))?;
        }
        csv.flush()
    };
    write().map_err(|error| Failure::Write(path.into(), error))
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn as_text(text: &str) -> String {
    let is_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
