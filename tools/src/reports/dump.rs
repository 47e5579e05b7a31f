//! The living units as CSV.

use std::path::Path;

use throng_battle::Battle;
use throng_frontend::Failure;

use super::table::{self, as_text};

pub fn write(path: &Path, battle: &Battle) -> Result<(), Failure> {
    let mut rows = Vec::new();
    let mut kinds: Vec<String> = Vec::new();
    battle.for_each_unit(|unit| {
        let kind = kinds.iter().position(|known| known == unit.kind).unwrap_or_else(|| {
            kinds.push(unit.kind.to_owned());
            kinds.len() - 1
        });
        let numbers = [unit.position.x, unit.position.y, unit.z, unit.radius, unit.health];
        rows.push((unit.id.to_bits(), unit.team.0, kind, numbers));
    });
    rows.sort_by_key(|&(id, ..)| id);

    let rows = rows.into_iter().map(|(id, team, kind, numbers)| {
        let labels = [id.to_string(), team.to_string(), as_text(&kinds[kind])];
        labels.into_iter().chain(numbers.map(|number| number.to_string()))
    });
    table::write(path, &["id", "team", "kind", "x", "y", "z", "radius", "health"], rows)
}
