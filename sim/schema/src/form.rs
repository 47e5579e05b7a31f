//! The trait behind every type of key.

use crate::{InputError, Manual, Shape, Value};

/// Gives a number's new value from its old one.
pub type Change<'a> = &'a dyn Fn(f64) -> f64;

/// How a key of type `T` is read, written and described.
pub trait Form<T> {
    /// Reads and checks a value. `inherited` is what the key holds in the table that this one extends.
    fn read(&self, value: &Value<'_>, inherited: Option<&T>) -> Result<T, InputError>;

    /// The value as TOML on one line, or `None` to leave the key out.
    fn write(&self, value: &T) -> Option<String>;

    /// As `write`, but an empty value is written too.
    fn write_always(&self, value: &T) -> Option<String> {
        self.write(value)
    }

    /// Its unit and limits, for the manual. A form that holds a table adds that table's section.
    fn describe(&self, manual: &mut Manual) -> String;

    /// Whether it is an error to leave the key out.
    fn is_needed(&self) -> bool {
        false
    }

    /// What an editor offers for the key. The default is a text box for TOML.
    fn shape(&self) -> Shape {
        Shape::Any
    }

    /// Changes the numbers that `path` leads to within a value. See [`Table::change`](crate::Table::change).
    fn change(&self, _value: &mut T, _path: &[&str], _change: Change<'_>) {}
}
