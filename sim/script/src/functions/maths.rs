//! Maths that gives the same bits everywhere. Each function is exact, or comes from `libm`.

use crate::dynamic::finite;
use crate::{Call, Library, Value};

pub(super) fn add(library: &mut Library) {
    library.pure("floor", 1, |call| rounded(call, f64::floor));
    library.pure("ceil", 1, |call| rounded(call, f64::ceil));
    library.pure("round", 1, |call| rounded(call, f64::round));
    library.pure("to_float", 1, |call| real(call.number(0)?));
    library.pure("abs", 1, |call| match *call.value(0) {
        Value::Whole(whole) if whole > i64::MIN => Ok(Value::Whole(whole.abs())),
        _ => real(call.number(0)?.abs()),
    });
    library.pure("min", 2, |call| Ok(either(call, call.number(1)? < call.number(0)?)));
    library.pure("max", 2, |call| Ok(either(call, call.number(1)? > call.number(0)?)));
    library.pure("sqrt", 1, |call| real(call.number(0)?.sqrt()));
    library.pure("sin", 1, |call| real(libm::sin(call.number(0)?)));
    library.pure("cos", 1, |call| real(libm::cos(call.number(0)?)));
    library.pure("atan2", 2, |call| real(libm::atan2(call.number(0)?, call.number(1)?)));
    library.pure("exp", 1, |call| real(libm::exp(call.number(0)?)));
    library.pure("ln", 1, |call| real(libm::log(call.number(0)?)));
    library.pure("pow", 2, |call| real(libm::pow(call.number(0)?, call.number(1)?)));
    library.pure("distance", 2, |call| Ok(call.place(0)?.distance(call.place(1)?).into()));
}

pub(super) fn whole(rounded: f64) -> Result<Value, String> {
    let whole = Value::Number(rounded).whole();
    whole.map(Value::Whole).ok_or_else(|| format!("{rounded:e} is too large for a whole number"))
}

fn rounded(call: &Call<'_>, round: fn(f64) -> f64) -> Result<Value, String> {
    match *call.value(0) {
        Value::Whole(already) => Ok(Value::Whole(already)),
        _ => whole(round(call.number(0)?)),
    }
}

fn real(number: f64) -> Result<Value, String> {
    finite(number).map(Value::Number)
}

/// A tie gives the first, even between the two zeroes.
fn either(call: &Call<'_>, is_second: bool) -> Value {
    call.value(usize::from(is_second)).clone()
}
