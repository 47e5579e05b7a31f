//! Tables of keys, and the macros that declare them.
//!
//! A macro expands to two things for each key: a call of [`read_key`], and a [`Field`]. The rest of the code works on
//! [`Field`]s and is not generic, which keeps a game with hundreds of keys quick to compile.

use std::path::Path;

use crate::{Change, Document, Form, InputError, Key, Manual, Shape, Value};

/// A struct that [`table!`](crate::table!) has declared.
pub trait Table: Clone + Default {
    /// The struct's name, which heads its section of the manual.
    const NAME: &str;
    /// The struct's documentation.
    const ABOUT: &str;
    /// The names of its keys.
    const KEYS: &[&str];

    /// Reads the keys that it knows, and ignores others. A key that is left out comes from `base`, or is its default.
    fn read_keys(table: &Value<'_>, base: Option<&Self>) -> Result<Self, InputError>;

    #[doc(hidden)]
    fn fields(&self) -> Vec<Field<'_>>;

    /// Changes the number with a path of keys, such as `["attack", "range"]`, and keeps it within its limits. A path
    /// through a list, or through a table whose keys the user names, leads to each entry. A key with no value stays so.
    /// [`Shape::number_paths`] lists the paths.
    fn change(&mut self, path: &[&str], change: Change<'_>);

    /// Reads a whole file's text. `path` names it in errors, and the paths in it are relative to its folder.
    fn from_toml(text: &str, path: impl AsRef<Path>) -> Result<Self, InputError> {
        Nested.read(&Document::parse(text, path.as_ref())?.root(), None)
    }

    /// A `key = value` for each key that has a value.
    fn pairs(&self) -> Vec<String> {
        pairs(&self.fields())
    }

    /// Its keys, as data for an editor.
    fn keys() -> Vec<Key> {
        keys(&Self::default().fields())
    }
}

/// One key of a table, with its value.
#[expect(missing_debug_implementations, missing_docs, reason = "only the macro names it")]
pub struct Field<'a> {
    pub name: &'static str,
    pub about: &'static str,
    pub value: Box<dyn AnyValue + 'a>,
}

/// A form and a value of its type.
#[derive(Debug)]
pub struct FieldOf<'a, F, T>(pub F, pub &'a T);

/// A [`FieldOf`] with its types erased. The methods are those of [`Form`].
pub trait AnyValue {
    fn write(&self) -> Option<String>;
    fn describe(&self, manual: &mut Manual) -> String;
    fn is_needed(&self) -> bool;
    fn key(&self, name: &'static str, about: &'static str) -> Key;
}

impl<T, F: Form<T>> AnyValue for FieldOf<'_, F, T> {
    fn write(&self) -> Option<String> {
        self.0.write(self.1)
    }

    fn describe(&self, manual: &mut Manual) -> String {
        self.0.describe(manual)
    }

    fn is_needed(&self) -> bool {
        self.0.is_needed()
    }

    fn key(&self, name: &'static str, about: &'static str) -> Key {
        let key = Key::new(name, about, self.0.shape());
        Key { default: self.0.write_always(self.1), is_needed: self.is_needed(), ..key }
    }
}

fn pairs(fields: &[Field<'_>]) -> Vec<String> {
    fields.iter().filter_map(|it| Some(format!("{} = {}", it.name, it.value.write()?))).collect()
}

fn keys(defaults: &[Field<'_>]) -> Vec<Key> {
    defaults.iter().map(|field| field.value.key(field.name, field.about.trim())).collect()
}

/// Reads one key into `slot`, which holds the inherited value or the default.
#[inline(never)]
pub fn read_key<T>(
    table: &Value<'_>,
    key: &str,
    form: &impl Form<T>,
    slot: &mut T,
    is_inherited: bool,
) -> Result<(), InputError> {
    match table.get(key) {
        Some(value) => *slot = form.read(&value, is_inherited.then_some(slot))?,
        None if form.is_needed() && !is_inherited => return Err(table.missing(key)),
        None => {}
    }
    Ok(())
}

/// A table within another.
#[derive(Debug)]
pub struct Nested;

impl<T: Table> Form<T> for Nested {
    fn read(&self, value: &Value<'_>, inherited: Option<&T>) -> Result<T, InputError> {
        value.check_keys(T::KEYS)?;
        T::read_keys(value, inherited)
    }

    fn write(&self, value: &T) -> Option<String> {
        Some(format!("{{ {} }}", value.pairs().join(", ")))
    }

    fn describe(&self, manual: &mut Manual) -> String {
        manual.add(T::NAME, T::ABOUT, &T::default().fields())
    }

    fn shape(&self) -> Shape {
        Shape::Table(T::keys)
    }

    fn change(&self, value: &mut T, path: &[&str], change: Change<'_>) {
        value.change(path, change);
    }
}

/// Declares a struct that implements [`Table`]. Each key is `name: Type = default => form`, after its documentation.
///
/// `pub struct Name where Name::check` calls `check(&self, &Value) -> Result<(), InputError>` once the keys are
/// read, to check them against each other. One `#[derive(...)]` may follow the struct's documentation.
#[macro_export]
macro_rules! table {
    (
        $(#[doc = $about:literal])*
        $(#[derive($($derive:path),*)])?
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

        impl $crate::Table for $name {
            const NAME: &str = stringify!($name);
            const ABOUT: &str = concat!($($about),*);
            const KEYS: &[&str] = &[$(stringify!($key)),*];

            fn read_keys(
                table: &$crate::Value<'_>,
                base: Option<&Self>,
            ) -> Result<Self, $crate::InputError> {
                let mut read = base.cloned().unwrap_or_default();
                $($crate::read_key(table, stringify!($key), &$form, &mut read.$key, base.is_some())?;)*
                $($check(&read, table)?;)?
                Ok(read)
            }

            // Inline, so that no code is made for a table that is never changed.
            #[inline]
            fn change(&mut self, path: &[&str], change: $crate::Change<'_>) {
                match path {
                    $([stringify!($key), rest @ ..] => {
                        $crate::Form::change(&$form, &mut self.$key, rest, change)
                    })*
                    _ => {}
                }
            }

            fn fields(&self) -> Vec<$crate::Field<'_>> {
                vec![$($crate::Field {
                    name: stringify!($key),
                    about: concat!($($doc),*),
                    value: Box::new($crate::FieldOf($form, &self.$key)),
                }),*]
            }
        }
    };
}

/// Declares an enum that is written as one of some words. Each variant is `Name = "word"`, after its documentation.
/// The enum's form is its constant `FORM`.
#[macro_export]
macro_rules! choice {
    (
        $(#[doc = $about:literal])*
        $(#[derive($($derive:path),*)])?
        pub enum $name:ident { $($(#[doc = $doc:literal])* $variant:ident = $word:literal,)* }
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq $($(, $derive)*)?)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])* $variant,)*
        }

        impl $name {
            pub(crate) const FORM: $crate::Choice<Self> =
                $crate::Choice(&[$(($word, Self::$variant, concat!($($doc),*))),*]);
        }
    };
}
