//! The forms of keys that hold one thing.

use std::fmt::{Debug, Display};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use crate::text::{normal_text, quote};
use crate::{Change, Form, InputError, Manual, Shape, Value};

/// A number with limits, and its unit.
#[derive(Debug)]
pub struct Number(pub RangeInclusive<f32>, pub &'static str);

impl Form<f32> for Number {
    fn read(&self, value: &Value<'_>, _: Option<&f32>) -> Result<f32, InputError> {
        value.number(self.0.clone())
    }

    fn write(&self, value: &f32) -> Option<String> {
        Some(value.to_string().to_lowercase())
    }

    fn describe(&self, _: &mut Manual) -> String {
        limits(&self.0, self.1)
    }

    fn shape(&self) -> Shape {
        Shape::Number(as_f64(&self.0), self.1)
    }

    fn change(&self, value: &mut f32, _: &[&str], change: Change<'_>) {
        *value = (change(f64::from(*value)) as f32).clamp(*self.0.start(), *self.0.end()) + 0.0;
    }
}

/// A whole number with limits, and its unit.
#[derive(Debug)]
pub struct Whole<N>(pub RangeInclusive<N>, pub &'static str);

impl<N: Copy + TryFrom<i128> + PartialOrd + Display> Form<N> for Whole<N> {
    fn read(&self, value: &Value<'_>, _: Option<&N>) -> Result<N, InputError> {
        value.whole(self.0.clone())
    }

    fn write(&self, value: &N) -> Option<String> {
        Some(value.to_string())
    }

    fn describe(&self, _: &mut Manual) -> String {
        limits(&self.0, self.1)
    }

    fn shape(&self) -> Shape {
        Shape::Whole(as_f64(&self.0), self.1)
    }

    fn change(&self, value: &mut N, _: &[&str], change: Change<'_>) {
        let (old, limits) = (*as_f64(&(*value..=*value)).start(), as_f64(&self.0));
        let new = change(old).round().clamp(*limits.start(), *limits.end());
        *value = N::try_from(new as i128).unwrap_or(*self.0.end());
    }
}

/// A list of a fixed length: the form of an item, and the names of the items, such as `"x, y"`.
#[derive(Debug)]
pub struct Numbers<F>(pub F, pub &'static str);

impl<T, F: Form<T>, const N: usize> Form<[T; N]> for Numbers<F> {
    fn read(&self, value: &Value<'_>, _: Option<&[T; N]>) -> Result<[T; N], InputError> {
        value.list(|item| self.0.read(item, None))
    }

    fn write(&self, value: &[T; N]) -> Option<String> {
        let items: Vec<_> = value.iter().filter_map(|item| self.0.write(item)).collect();
        Some(format!("[{}]", items.join(", ")))
    }

    fn describe(&self, manual: &mut Manual) -> String {
        format!("`[{}]`, each {}", self.1, self.0.describe(manual))
    }

    fn shape(&self) -> Shape {
        Shape::Row(Box::new(self.0.shape()), self.1.split(", ").collect())
    }
}

/// `true` or `false`.
#[derive(Debug)]
pub struct Switch;

impl Form<bool> for Switch {
    fn read(&self, value: &Value<'_>, _: Option<&bool>) -> Result<bool, InputError> {
        value.switch()
    }

    fn write(&self, value: &bool) -> Option<String> {
        Some(value.to_string())
    }

    fn describe(&self, _: &mut Manual) -> String {
        "`true` or `false`".to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Switch
    }
}

/// A name that the user makes up.
#[derive(Debug)]
pub struct Text;

impl Form<String> for Text {
    fn read(&self, value: &Value<'_>, _: Option<&String>) -> Result<String, InputError> {
        value.name()
    }

    fn write(&self, value: &String) -> Option<String> {
        Some(quote(value))
    }

    fn describe(&self, _: &mut Manual) -> String {
        "a name".to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Text
    }
}

/// Text of any length, and how the manual describes it.
#[derive(Debug)]
pub struct Prose(pub &'static str);

impl Form<String> for Prose {
    fn read(&self, value: &Value<'_>, _: Option<&String>) -> Result<String, InputError> {
        value.text().map(normal_text)
    }

    fn write(&self, value: &String) -> Option<String> {
        Some(quote(value))
    }

    fn describe(&self, _: &mut Manual) -> String {
        self.0.to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Prose
    }
}

/// A path, relative to the folder of the file that has it.
#[derive(Debug)]
pub struct FilePath;

impl Form<PathBuf> for FilePath {
    fn read(&self, value: &Value<'_>, _: Option<&PathBuf>) -> Result<PathBuf, InputError> {
        value.file()
    }

    fn write(&self, value: &PathBuf) -> Option<String> {
        Some(quote(&value.to_string_lossy()))
    }

    fn describe(&self, _: &mut Manual) -> String {
        "a path".to_owned()
    }

    fn shape(&self) -> Shape {
        Shape::Path
    }
}

/// One of some words. Each entry has the word, its value and its meaning. [`choice!`](crate::choice!) makes one.
#[derive(Debug)]
pub struct Choice<T: 'static>(pub &'static [(&'static str, T, &'static str)]);

impl<T: Copy + Debug + PartialEq> Form<T> for Choice<T> {
    fn read(&self, value: &Value<'_>, _: Option<&T>) -> Result<T, InputError> {
        let words: Vec<_> = self.0.iter().map(|&(word, ..)| word).collect();
        Ok(self.0[value.choice(&words)?].1)
    }

    /// A value that has no word is still written, so that the reader refuses it.
    fn write(&self, value: &T) -> Option<String> {
        Some(match self.0.iter().find(|(_, choice, _)| choice == value) {
            Some((word, ..)) => quote(word),
            None => quote(&format!("{value:?}")),
        })
    }

    fn describe(&self, _: &mut Manual) -> String {
        let lines: Vec<_> =
            self.0.iter().map(|(word, _, doc)| format!("`\"{word}\"`: {}", doc.trim())).collect();
        lines.join("<br>")
    }

    fn shape(&self) -> Shape {
        Shape::Choice(self.0.iter().map(|&(word, _, doc)| (word, doc.trim())).collect())
    }
}

fn limits(range: &RangeInclusive<impl Display>, unit: &str) -> String {
    format!("{} to {} {unit}", range.start(), range.end()).trim_end().to_owned()
}

/// The limits as they are printed, so that 0.1 does not become 0.10000000149.
fn as_f64(range: &RangeInclusive<impl Display>) -> RangeInclusive<f64> {
    let [low, high] = [range.start(), range.end()].map(|it| it.to_string().parse());
    low.unwrap_or(f64::MIN)..=high.unwrap_or(f64::MAX)
}
