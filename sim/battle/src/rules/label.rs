//! The form of a key that picks units by type or by tag.

use throng_schema::{Form, InputError, List, Manual, Shape, Text, Value};

pub(super) const LABELS: List<Label> = List(Label, 16);

/// The names of the unit types in a value's file, and their tags.
pub(super) fn labels(value: &Value<'_>) -> Vec<String> {
    let mut known = Vec::new();
    for (unit, table) in value.root().entries_in("units") {
        known.extend(table.items_in("tags").iter().filter_map(|tag| tag.name().ok()));
        known.push(unit);
    }
    known
}

/// The name of a unit type, or a tag that one carries.
pub(super) struct Label;

impl Form<String> for Label {
    fn read(&self, value: &Value<'_>, _: Option<&String>) -> Result<String, InputError> {
        let (name, known) = (value.name()?, labels(value));
        let unknown = || {
            value.unknown("unit or tag", &name, &Vec::from_iter(known.iter().map(String::as_str)))
        };
        known.contains(&name).then(|| name.clone()).ok_or_else(unknown)
    }

    fn write(&self, value: &String) -> Option<String> {
        Text.write(value)
    }

    fn describe(&self, _: &mut Manual) -> String {
        "a name in `units`, or a tag".to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Text
    }
}
