//! Writes the declared keys as Markdown.

use crate::{Field, Table};

/// A reference of keys that is being written: a section for each table, in the order of first mention.
#[derive(Debug, Default)]
pub struct Manual {
    sections: Vec<(&'static str, String)>,
}

impl Manual {
    /// The sections of a table and of all the tables within it.
    pub fn of<T: Table>() -> String {
        let mut manual = Self::default();
        manual.add(T::NAME, T::ABOUT, &T::default().fields());
        manual.sections.into_iter().map(|(name, text)| format!("\n## {name}\n\n{text}")).collect()
    }

    /// Adds a table's section, unless it is there already, and returns a link to it.
    pub(crate) fn add(
        &mut self,
        name: &'static str,
        about: &str,
        defaults: &[Field<'_>],
    ) -> String {
        if self.sections.iter().all(|(other, _)| *other != name) {
            // The section is added before its rows are written, as a table may hold its own type.
            let at = self.sections.len();
            self.sections.push((name, String::new()));
            let rows: String = defaults.iter().map(|field| self.row(field)).collect();
            let head = "| Key | Unit and limits | Default | Meaning |\n|---|---|---|---|";
            self.sections[at].1 = format!("{}\n\n{head}\n{rows}", about.trim());
        }
        format!("[{name}](#{})", name.to_lowercase())
    }

    fn row(&mut self, Field { name, about, value }: &Field<'_>) -> String {
        let default = match value.write() {
            _ if value.is_needed() => "needed".to_owned(),
            Some(table) if table.starts_with('{') => String::new(),
            Some(text) => format!("`{text}`"),
            None => "none".to_owned(),
        };
        format!("| `{name}` | {} | {default} | {} |\n", value.describe(self), about.trim())
    }
}
