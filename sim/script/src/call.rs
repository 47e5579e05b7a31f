//! A script's call of a function that is written in Rust.

use throng_ecs::Entity;
use throng_math::Vec2;

use crate::{Value, context};

/// The arguments of a call, by position from 0. Each getter's error is the message for the script.
///
/// # Panics
/// A getter panics if the function has no parameter at that position.
#[derive(Debug)]
pub struct Call<'a> {
    pub(crate) name: &'a str,
    pub(crate) arguments: Vec<Value>,
}

impl Call<'_> {
    /// Any value.
    pub fn value(&self, at: usize) -> &Value {
        &self.arguments[at]
    }

    /// A number, whole or not.
    pub fn number(&self, at: usize) -> Result<f64, String> {
        self.value(at).number().ok_or_else(|| self.expected(at, "a number"))
    }

    /// A whole number that fits `N`. Do not ask for a `usize`, whose range depends on the machine.
    pub fn whole<N: TryFrom<i64>>(&self, at: usize) -> Result<N, String> {
        let whole = self.value(at).whole().ok_or_else(|| self.expected(at, "a whole number"))?;
        N::try_from(whole).map_err(|_| self.expected(at, "within its limits"))
    }

    /// `true` or `false`.
    pub fn switch(&self, at: usize) -> Result<bool, String> {
        match *self.value(at) {
            Value::Switch(switch) => Ok(switch),
            _ => Err(self.expected(at, "true or false")),
        }
    }

    /// A string.
    pub fn text(&self, at: usize) -> Result<&str, String> {
        match self.value(at) {
            Value::Text(text) => Ok(text),
            _ => Err(self.expected(at, "text")),
        }
    }

    /// The id of a simulation entity, which may be dead.
    pub fn entity(&self, at: usize) -> Result<Entity, String> {
        match *self.value(at) {
            Value::Entity(entity) if !entity.is_local() => Ok(entity),
            _ => Err(self.expected(at, "an entity")),
        }
    }

    /// `[x, y]`, each within 10⁶ of 0.
    pub fn place(&self, at: usize) -> Result<Vec2, String> {
        let coordinate = |it: &Value| it.number().filter(|it| it.abs() <= 1e6).map(|it| it as f32);
        let place = match self.value(at) {
            Value::List(items) if items.len() == 2 => {
                coordinate(&items[0]).zip(coordinate(&items[1]))
            }
            _ => None,
        };
        place.map(Vec2::from).ok_or_else(|| self.expected(at, "a place, [x, y]"))
    }

    /// The message for an argument that is not what is `wanted`.
    pub fn expected(&self, at: usize, wanted: &str) -> String {
        let (name, found) = (self.name, self.value(at).quoted());
        format!("argument {} of `{name}` must be {wanted}, not {found}", at + 1)
    }

    /// Counts work against the turn's limit. A function should call this first if its time does not follow from the
    /// size of its arguments and its result.
    pub fn spend(&self, steps: u64) -> Result<(), String> {
        context::with(|context| context.meter.spend(steps))
    }
}
