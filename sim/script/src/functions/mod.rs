//! The functions that scripts have in every game.

mod collections;
pub(crate) mod in_place;
mod maths;
pub(crate) mod reflection;

use throng_sim::Time;

use crate::{Library, Value, context};

pub(crate) fn add_built_in(library: &mut Library) {
    maths::add(library);
    collections::add(library);
    reflection::add(library);
    library.function("tick", 0, |_, _, _| {
        Ok(Value::Whole(context::with(|context| context.tick) as i64))
    });
    library.function("ticks", 1, |world, _, call| {
        maths::whole((call.number(0)? * f64::from(world.resource::<Time>().rate())).round())
    });
    library.function("random", 0, |_, _, _| {
        Ok(context::with(|context| context.random.fraction()).into())
    });
    library.function("random", 1, |_, _, call| match call.whole(0)? {
        0 => Err(call.expected(0, "at least 1")),
        bound => Ok(context::with(|context| context.random.below(bound)).into()),
    });
}
