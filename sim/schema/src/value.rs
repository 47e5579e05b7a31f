//! TOML values that know their key and line, so that every error can give both.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::InputError;
use crate::text::{line_at, normal_name};

/// A parsed TOML file.
#[derive(Debug)]
pub struct Document<'d> {
    path: &'d Path,
    text: &'d str,
    root: Spanned<DeValue<'d>>,
}

impl<'d> Document<'d> {
    /// `path` names the text in errors, and the paths in it are relative to its folder.
    pub fn parse(text: &'d str, path: &'d Path) -> Result<Self, InputError> {
        let text = text.trim_start_matches('\u{feff}');
        let table = DeTable::parse(text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start).min(text.trim_end().len());
            let cause = format!("this is not valid TOML: {}", error.message());
            InputError::new(path.display(), Some(line_at(text, at)), cause)
        })?;
        // A key that is missing from the top level is reported at the end of the file.
        let end = text.trim_end().len();
        Ok(Self { path, text, root: Spanned::new(end..end, DeValue::Table(table.into_inner())) })
    }

    /// The top-level table.
    pub fn root(&'d self) -> Value<'d> {
        Value { document: self, key: String::new(), value: &self.root }
    }
}

/// A value in a [`Document`]. The methods that read it fail if it has another type, or is out of range.
#[derive(Clone, Debug)]
pub struct Value<'d> {
    document: &'d Document<'d>,
    /// The dotted path from the top level.
    key: String,
    value: &'d Spanned<DeValue<'d>>,
}

impl<'d> Value<'d> {
    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        line_at(self.document.text, self.value.span().start)
    }

    /// Its file, and the lines on which the text of a string begins and ends.
    pub fn extent(&self) -> (&'d Path, [usize; 2]) {
        let (text, span) = (self.document.text, self.value.span());
        // TOML drops a line break that follows three quotes.
        let after_quotes = text.get(span.start + 3..span.end).unwrap_or_default();
        let first = self.line() + usize::from(after_quotes.starts_with(['\r', '\n']));
        (self.document.path, [first, line_at(text, span.end)])
    }

    /// How many tables it is within.
    pub fn depth(&self) -> usize {
        self.key.matches('.').count()
    }

    /// The top level of its file.
    pub fn root(&self) -> Self {
        self.document.root()
    }

    /// One key of a table, whatever its other keys are.
    pub fn get(&self, key: &str) -> Option<Self> {
        self.value.get_ref().as_table()?.get(key).map(|value| self.child(key, value))
    }

    /// Whether it is a table.
    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    /// An error at its line.
    pub fn error(&self, cause: String) -> InputError {
        InputError::new(self.document.path.display(), Some(self.line()), cause)
    }

    /// An error that is this value's key followed by `predicate`, such as "must be even".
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

    /// Text, exactly as it is written.
    pub fn text(&self) -> Result<&'d str, InputError> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// `true` or `false`.
    pub fn switch(&self) -> Result<bool, InputError> {
        self.value.get_ref().as_bool().ok_or_else(|| self.expected("true or false"))
    }

    /// Text, with its accents [normalised](normal_name).
    pub fn name(&self) -> Result<String, InputError> {
        self.text().map(normal_name)
    }

    /// A path, from the document's folder. `\` counts as `/`, so that a file from Windows works everywhere.
    pub fn file(&self) -> Result<PathBuf, InputError> {
        Ok(self
            .document
            .path
            .parent()
            .unwrap_or(Path::new(""))
            .join(self.text()?.replace('\\', "/")))
    }

    /// The index of this word among the choices.
    pub fn choice(&self, choices: &[&str]) -> Result<usize, InputError> {
        (self.text().ok().and_then(|text| choices.iter().position(|&choice| choice == text)))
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

    /// The items of a list of at most `most`.
    pub fn items(&self, most: usize) -> Result<Vec<Self>, InputError> {
        let advice = || match self.is_table() && !self.key.contains('.') {
            true => self.fault(&format!("must be a list: start each entry with [[{}]]", self.key)),
            false => self.expected("a list in square brackets"),
        };
        let items = self.value.get_ref().as_array().ok_or_else(advice)?;
        self.check_count(items.len(), most)?;
        Ok(items.iter().map(|value| Self { value, ..self.clone() }).collect())
    }

    /// The entries of a table whose keys the user chooses, sorted by key.
    pub fn entries(&self, most: usize) -> Result<BTreeMap<String, Self>, InputError> {
        let (table, mut entries) = (self.as_table()?, BTreeMap::new());
        self.check_count(table.len(), most)?;
        for (key, value) in table {
            let entry = self.child(key.get_ref(), value);
            if let Some(twin) = entries.insert(normal_name(key.get_ref()), entry) {
                return Err(twin.fault("is there twice, with its accents typed in two ways"));
            }
        }
        Ok(entries)
    }

    /// Fails unless it is a table with no keys but these.
    pub fn check_keys(&self, keys: &[&str]) -> Result<(), InputError> {
        let entries = self.as_table()?;
        let unknown = entries.keys().filter(|key| !keys.contains(&key.get_ref().as_ref()));
        if let Some(key) = unknown.min_by_key(|key| key.span().start) {
            let cause = format!(
                "unknown key `{}`{}",
                self.path(key.get_ref()),
                suggest(key.get_ref(), keys)
            );
            let line = line_at(self.document.text, key.span().start);
            return Err(InputError::new(self.document.path.display(), Some(line), cause));
        }
        Ok(())
    }

    /// An error for a key that this table lacks.
    pub fn missing(&self, key: &str) -> InputError {
        self.error(format!("`{}` is missing", self.path(key)))
    }

    /// An error about one key of this table, at that key's line if it is there.
    pub fn fault_in(&self, key: &str, predicate: &str) -> InputError {
        let place = self.get(key).unwrap_or_else(|| self.clone());
        place.error(format!("`{}` {predicate}", self.path(key)))
    }

    /// Fails with [`fault_in`](Self::fault_in) if `is_wrong`. It suits a table's `check`.
    pub fn refuse_if(&self, is_wrong: bool, key: &str, predicate: &str) -> Result<(), InputError> {
        if is_wrong { Err(self.fault_in(key, predicate)) } else { Ok(()) }
    }

    /// Fails unless exactly one of these keys of a table has a value, as `given` says.
    pub fn need_one_of(&self, keys: &str, given: &[bool]) -> Result<(), InputError> {
        let is_one = given.iter().filter(|&&it| it).count() == 1;
        if is_one { Ok(()) } else { Err(self.fault(&format!("needs {keys}"))) }
    }

    /// The items of the list under a key of a table; none if there is no such list.
    pub fn items_in(&self, key: &str) -> Vec<Self> {
        self.get(key).and_then(|list| list.items(usize::MAX).ok()).unwrap_or_default()
    }

    /// The entries of the table under a key of a table; none if there is no such table.
    pub fn entries_in(&self, key: &str) -> BTreeMap<String, Self> {
        self.get(key).and_then(|table| table.entries(usize::MAX).ok()).unwrap_or_default()
    }

    /// An error for a name that is none of the known ones.
    pub fn unknown(&self, what: &str, name: &str, known: &[&str]) -> InputError {
        self.error(format!("unknown {what} `{}`{}", name.escape_debug(), suggest(name, known)))
    }

    fn as_table(&self) -> Result<&'d DeTable<'d>, InputError> {
        self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))
    }

    fn integer(&self) -> Option<i128> {
        let integer = self.value.get_ref().as_integer()?;
        i128::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    /// Any number, with no limits; `None` if the value is not a number.
    pub fn real(&self) -> Option<f64> {
        let float = || self.value.get_ref().as_float()?.as_str().parse().ok();
        self.integer().map(|integer| integer as f64).or_else(float)
    }

    fn check_count(&self, count: usize, most: usize) -> Result<(), InputError> {
        let too_many = || self.fault(&format!("has {count} entries; the limit is {most}"));
        if count > most { Err(too_many()) } else { Ok(()) }
    }

    /// An error that says what the value must be, and what it is.
    pub fn expected(&self, wanted: &str) -> InputError {
        self.fault(&format!(
            "must be {wanted}, not {}",
            excerpt(self.document.text, self.value.span())
        ))
    }

    fn path(&self, key: &str) -> String {
        let mut path = String::with_capacity(self.key.len() + 1 + key.len()) + &self.key;
        path.extend((!path.is_empty()).then_some('.').into_iter().chain(key.escape_debug()));
        path
    }

    fn child(&self, key: &str, value: &'d Spanned<DeValue<'d>>) -> Self {
        Self { document: self.document, key: self.path(key), value }
    }
}

/// The end of a message about an unknown name: the nearest of the known ones.
pub fn suggest(unknown: &str, known: &[&str]) -> String {
    // The time to compare two names is the product of their lengths, and names can be very long.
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
