//! Scenario keys, each declared once: its type, default, limits and meaning.
//!
//! From that [`table!`] makes the public struct, its reader, its writer, its rows in the manual
//! and the [`Key`]s of an editor's forms.
//!
//! Rules built in Rust are checked by writing and reading them, and a snapshot holds them as text.
//! So there is one set of limits, and a save opens for as long as its scenario does.

mod collections;
mod scalars;
mod shape;
mod value;

pub(crate) use collections::{
    Defined, Extensible, Label, List, Named, Needed, Optional, Unwritten,
};
pub(crate) use scalars::{Choice, File, Number, Numbers, Prose, Switch, Text, Whole, quote};
pub use shape::{Key, Shape};
pub(crate) use value::{Document, Value, composed, normalised};

use crate::InputError;

/// How a key of type `T` is written.
pub(crate) trait Form<T> {
    /// `inherited` is what the key holds in the table that this one extends.
    fn read(&self, value: &Value<'_>, inherited: Option<&T>) -> Result<T, InputError>;

    /// The value as TOML on one line, or nothing if the key is to be left out.
    fn write(&self, value: &T) -> Option<String>;

    /// The same, even where `write` leaves out a value that is empty.
    fn spell(&self, value: &T) -> Option<String> {
        self.write(value)
    }

    /// Its unit and limits. A form that holds a table adds that table to the manual.
    fn describe(&self, manual: &mut Manual) -> String;

    fn is_needed(&self) -> bool {
        false
    }

    /// What an editor offers for it. The default is a box for TOML.
    fn shape(&self) -> Shape {
        Shape::Any
    }
}

/// A struct that [`table!`] made.
pub(crate) trait Table: Clone {
    const NAME: &str;
    const KEYS: &[&str];

    /// Reads the keys that it knows. Those that are left out come from `base`, or are defaults.
    fn read_keys(table: &Value<'_>, base: Option<&Self>) -> Result<Self, InputError>;

    /// A `key = value` for each key that has a value.
    fn pairs(&self) -> Vec<String>;

    /// Its keys, as data.
    fn keys() -> Vec<Key>;

    /// Its section of the manual.
    fn section(manual: &mut Manual) -> String;
}

/// A table within another.
pub(crate) struct Nested;

impl<T: Table> Form<T> for Nested {
    fn read(&self, value: &Value<'_>, inherited: Option<&T>) -> Result<T, InputError> {
        value.check_keys(T::KEYS)?;
        T::read_keys(value, inherited)
    }

    fn write(&self, value: &T) -> Option<String> {
        Some(format!("{{ {} }}", value.pairs().join(", ")))
    }

    fn describe(&self, manual: &mut Manual) -> String {
        if manual.0.iter().all(|(name, _)| *name != T::NAME) {
            let at = manual.0.len();
            manual.0.push((T::NAME, String::new()));
            manual.0[at].1 = T::section(manual);
        }
        format!("[{}](#{})", T::NAME, T::NAME.to_lowercase())
    }

    fn shape(&self) -> Shape {
        Shape::Table(T::keys)
    }
}

/// The name and text of each section, in the order in which they were first mentioned.
#[derive(Default)]
pub(crate) struct Manual(Vec<(&'static str, String)>);

impl Manual {
    /// The sections of a table and of all within it, as Markdown.
    pub fn of<T: Table>() -> String {
        let mut manual = Self::default();
        Form::<T>::describe(&Nested, &mut manual);
        manual.0.into_iter().map(|(name, text)| format!("\n## {name}\n\n{text}")).collect()
    }

    pub fn row<T>(&mut self, key: &str, form: &impl Form<T>, default: &T, doc: &str) -> String {
        let default = match form.write(default) {
            _ if form.is_needed() => "needed".to_owned(),
            Some(table) if table.starts_with('{') => String::new(),
            Some(text) => format!("`{text}`"),
            None => "none".to_owned(),
        };
        format!("| `{key}` | {} | {default} | {} |\n", form.describe(self), doc.trim())
    }
}

/// One key of a table.
pub(crate) fn read_key<T: Clone>(
    table: &Value<'_>,
    key: &str,
    form: &impl Form<T>,
    inherited: Option<&T>,
    default: T,
) -> Result<T, InputError> {
    match (table.get(key), inherited) {
        (Some(value), _) => form.read(&value, inherited),
        (None, Some(inherited)) => Ok(inherited.clone()),
        (None, None) if form.is_needed() => Err(table.missing(key)),
        (None, None) => Ok(default),
    }
}

/// Declares a table. Each key is `name: Type = default => form`. A function after `where` checks
/// the keys against each other.
macro_rules! table {
    (
        $(#[doc = $about:literal])*
        $(#[derive($($derive:ident),*)])?
        pub struct $name:ident $(where $check:path)? {
            $($(#[doc = $doc:literal])* $key:ident: $type:ty = $default:expr => $form:expr,)*
        }
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug, PartialEq $($(, $derive)*)?)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[doc = $doc])* pub $key: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        impl $crate::keys::Table for $name {
            const NAME: &str = stringify!($name);
            const KEYS: &[&str] = &[$(stringify!($key)),*];

            fn read_keys(
                table: &$crate::keys::Value<'_>,
                base: Option<&Self>,
            ) -> Result<Self, $crate::InputError> {
                let read = Self {$(
                    $key: $crate::keys::read_key(
                        table, stringify!($key), &$form, base.map(|base| &base.$key), $default,
                    )?,
                )*};
                $($check(&read, table)?;)?
                Ok(read)
            }

            fn pairs(&self) -> Vec<String> {
                let values = [$($crate::keys::Form::write(&$form, &self.$key)),*];
                let pairs = Self::KEYS.iter().zip(values);
                pairs.filter_map(|(key, value)| Some(format!("{key} = {}", value?))).collect()
            }

            fn keys() -> Vec<$crate::keys::Key> {
                let default = Self::default();
                vec![$($crate::keys::Key::new(stringify!($key), &$form, &default.$key, concat!($($doc),*))),*]
            }

            fn section(manual: &mut $crate::keys::Manual) -> String {
                let default = Self::default();
                let rows = [$(manual.row(stringify!($key), &$form, &default.$key, concat!($($doc),*))),*];
                let head = "| Key | Unit and limits | Default | Meaning |\n|---|---|---|---|";
                format!("{}\n\n{head}\n{}", concat!($($about),*).trim(), rows.concat())
            }
        }
    };
}
pub(crate) use table;

/// Declares an enum that is written as one of some words.
macro_rules! choice {
    (
        $(#[doc = $about:literal])*
        pub enum $name:ident { $($(#[doc = $doc:literal])* $variant:ident = $word:literal,)* }
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, throng_ecs::Encode)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])* $variant,)*
        }

        impl $name {
            pub(crate) const FORM: $crate::keys::Choice<Self> =
                $crate::keys::Choice(&[$(($word, Self::$variant, concat!($($doc),*))),*]);
        }
    };
}
pub(crate) use choice;
