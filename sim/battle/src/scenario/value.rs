//! TOML values that know their key and line, so that every refusal can give both.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::InputError;
use crate::files::line_at;

pub(super) struct Document<'d> {
    file: &'d str,
    text: &'d str,
    root: Spanned<DeValue<'d>>,
}

impl<'d> Document<'d> {
    pub fn parse(text: &'d str, file: &'d str) -> Result<Self, InputError> {
        let text = text.trim_start_matches('\u{feff}');
        let table = DeTable::parse(text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start).min(text.trim_end().len());
            let cause = format!("this is not valid TOML: {}", error.message());
            InputError::new(file, Some(line_at(text.as_bytes(), at)), cause)
        })?;
        // What the top level lacks is missing at the end of the file.
        let end = text.trim_end().len();
        Ok(Self { file, text, root: Spanned::new(end..end, DeValue::Table(table.into_inner())) })
    }

    pub fn root(&'d self) -> Value<'d> {
        Value { document: self, key: String::new(), value: &self.root }
    }
}

#[derive(Clone)]
pub(super) struct Value<'d> {
    document: &'d Document<'d>,
    /// The dotted path from the top level.
    key: String,
    value: &'d Spanned<DeValue<'d>>,
}

impl<'d> Value<'d> {
    pub fn line(&self) -> usize {
        line_at(self.document.text.as_bytes(), self.value.span().start)
    }

    pub fn error(&self, cause: String) -> InputError {
        InputError::new(self.document.file, Some(self.line()), cause)
    }

    /// An error that starts with this value's key.
    pub fn fault(&self, predicate: &str) -> InputError {
        self.error(format!("`{}` {predicate}", self.key))
    }

    /// A number, written with or without a fraction.
    pub fn number(&self, limits: RangeInclusive<f32>) -> Result<f32, InputError> {
        // Adding zero turns -0.0 into 0.0, which would otherwise hash differently.
        (self.real().map(|number| number as f32 + 0.0).filter(|number| limits.contains(number)))
            .ok_or_else(|| {
                self.expected(&format!("a number from {} to {}", limits.start(), limits.end()))
            })
    }

    /// A whole number, which may be written as `3.0`.
    pub fn whole<N: TryFrom<i128> + PartialOrd + Display>(
        &self,
        limits: RangeInclusive<N>,
    ) -> Result<N, InputError> {
        let exact =
            |number: f64| (number.fract() == 0.0 && number.abs() < 9e15).then_some(number as i128);
        (self.integer().or_else(|| self.real().and_then(exact)))
            .and_then(|number| N::try_from(number).ok())
            .filter(|number| limits.contains(number))
            .ok_or_else(|| {
                self.expected(&format!(
                    "a whole number from {} to {}",
                    limits.start(),
                    limits.end()
                ))
            })
    }

    pub fn text(&self) -> Result<&'d str, InputError> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn choice(&self, choices: &[&str]) -> Result<&'d str, InputError> {
        (self.text().ok().filter(|text| choices.contains(text)))
            .ok_or_else(|| self.expected(&format!("\"{}\"", choices.join("\" or \""))))
    }

    /// A list of exactly `N` numbers.
    pub fn list<T, const N: usize>(
        &self,
        read: impl Fn(&Self) -> Result<T, InputError>,
    ) -> Result<[T; N], InputError> {
        let wrong_shape = || self.expected(&format!("a list of {N} numbers"));
        let items = self.items(N).map_err(|_| wrong_shape())?;
        items.iter().map(read).collect::<Result<Vec<T>, _>>()?.try_into().map_err(|_| wrong_shape())
    }

    /// The items of a list.
    pub fn items(&self, most: usize) -> Result<Vec<Self>, InputError> {
        let advice =
            || self.fault(&format!("must be a list: start each entry with [[{}]]", self.key));
        let items = self.value.get_ref().as_array().ok_or_else(advice)?;
        self.check_count(items.len(), most)?;
        Ok(items.iter().map(|value| Self { value, ..self.clone() }).collect())
    }

    /// The entries of a table whose keys the user chooses, sorted by key.
    pub fn entries(&self, most: usize) -> Result<Vec<(&'d str, Self)>, InputError> {
        let table = self.as_table()?;
        self.check_count(table.len(), most)?;
        let entry = |(key, value): (&'d Spanned<_>, _)| {
            let key: &'d str = AsRef::as_ref(key.get_ref());
            (key, self.child(key, value))
        };
        let mut entries: Vec<_> = table.iter().map(entry).collect();
        // Another crate in the build can switch `toml` to the file's order.
        entries.sort_by_key(|&(key, _)| key);
        Ok(entries)
    }

    /// A table that has no keys but these.
    pub fn table(&self, keys: &[&str]) -> Result<Table<'d>, InputError> {
        let entries = self.as_table()?;
        let unknown = entries.keys().filter(|key| !keys.contains(&key.get_ref().as_ref()));
        if let Some(key) = unknown.min_by_key(|key| key.span().start) {
            let cause = format!(
                "unknown key `{}`{}",
                self.path(key.get_ref()),
                suggest(key.get_ref(), keys)
            );
            let line = line_at(self.document.text.as_bytes(), key.span().start);
            return Err(InputError::new(self.document.file, Some(line), cause));
        }
        Ok(Table { owner: self.clone(), entries })
    }

    fn as_table(&self) -> Result<&'d DeTable<'d>, InputError> {
        self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))
    }

    fn integer(&self) -> Option<i128> {
        let integer = self.value.get_ref().as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    fn real(&self) -> Option<f64> {
        let float = || self.value.get_ref().as_float()?.as_str().parse().ok();
        self.integer().map(|integer| integer as f64).or_else(float)
    }

    fn check_count(&self, count: usize, most: usize) -> Result<(), InputError> {
        if count > most {
            return Err(self.fault(&format!("has {count} entries; the limit is {most}")));
        }
        Ok(())
    }

    fn expected(&self, wanted: &str) -> InputError {
        self.fault(&format!(
            "must be {wanted}, not {}",
            excerpt(self.document.text, self.value.span())
        ))
    }

    fn path(&self, key: &str) -> String {
        let dot = if self.key.is_empty() { "" } else { "." };
        format!("{}{dot}{}", self.key, key.escape_debug())
    }

    fn child(&self, key: &str, value: &'d Spanned<DeValue<'d>>) -> Self {
        Self { document: self.document, key: self.path(key), value }
    }
}

pub(super) struct Table<'d> {
    owner: Value<'d>,
    entries: &'d DeTable<'d>,
}

impl<'d> Table<'d> {
    pub fn get(&self, key: &str) -> Option<Value<'d>> {
        self.entries.get(key).map(|value| self.owner.child(key, value))
    }

    pub fn require(&self, key: &str) -> Result<Value<'d>, InputError> {
        self.get(key)
            .ok_or_else(|| self.owner.error(format!("`{}` is missing", self.owner.path(key))))
    }

    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Value<'d>) -> Result<T, InputError>,
    ) -> Result<Option<T>, InputError> {
        self.get(key).map(|value| read(&value)).transpose()
    }

    pub fn or<T>(
        &self,
        key: &str,
        default: T,
        read: impl FnOnce(&Value<'d>) -> Result<T, InputError>,
    ) -> Result<T, InputError> {
        Ok(self.optional(key, read)?.unwrap_or(default))
    }
}

/// The end of a message about an unknown name: the nearest of the known ones.
pub(super) fn suggest(unknown: &str, known: &[&str]) -> String {
    // Comparing takes the product of the lengths, and names can be very long.
    let start = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    let nearest =
        known.iter().min_by_key(|name| strsim::osa_distance(&start(unknown), &start(name)));
    nearest.map(|name| format!("; did you mean `{}`?", name.escape_debug())).unwrap_or_default()
}

/// The start of a value as it was written.
fn excerpt(text: &str, span: Range<usize>) -> String {
    let whole = text.get(span).unwrap_or_default();
    let start: String = whole.chars().take_while(|symbol| !symbol.is_control()).take(40).collect();
    format!("{start}{}", if start.len() < whole.len() { "..." } else { "" })
}
