//! Whether units stand in their places, with nothing to do.

use std::ops::Range;

use crate::state::{
    Anchor, Conditions, FormationSlot, Heading, IN_PLACE, Movement, Position, Target,
};

/// The query for a [`Stillness`].
pub(super) type StillnessColumns = (
    &'static Position,
    &'static FormationSlot,
    &'static Conditions,
    &'static Movement,
    Option<&'static Heading>,
    Option<&'static Target>,
);

type Slices<'a> = (
    &'a [Position],
    &'a [FormationSlot],
    &'a [Conditions],
    &'a [Movement],
    Option<&'a [Heading]>,
    Option<&'a [Target]>,
);

/// The rows of one chunk.
pub(super) struct Stillness<'a> {
    pub positions: &'a [Position],
    pub slots: &'a [FormationSlot],
    conditions: &'a [Conditions],
    pub movements: &'a [Movement],
    pub headings: Option<&'a [Heading]>,
    targets: Option<&'a [Target]>,
}

impl<'a> Stillness<'a> {
    pub fn new((positions, slots, conditions, movements, headings, targets): Slices<'a>) -> Self {
        Self { positions, slots, conditions, movements, headings, targets }
    }

    /// Whether all of these rows are still. Their slots are round the anchor, if there is one.
    #[inline]
    pub fn holds(&self, rows: Range<usize>, anchor: Option<&Anchor>) -> bool {
        let places = self.positions[rows.clone()].iter().zip(&self.slots[rows.clone()]);
        let is_at =
            |position: &Position, place| position.0.distance_squared(place) <= IN_PLACE * IN_PLACE;
        let are_in_place = match anchor {
            Some(anchor) => all(places, |(position, slot)| is_at(position, anchor.place(slot.0))),
            None => all(places, |(position, post)| is_at(position, post.0)),
        };
        are_in_place
            & all(&self.conditions[rows.clone()], |&it| it.can_act() | (it == Conditions::ASLEEP))
            & all(&self.movements[rows.clone()], |&it| it == Movement::IDLE)
            & self.headings.is_none_or(|own| all(&own[rows.clone()], |it| !it.is_moving()))
            & self.targets.is_none_or(|own| all(&own[rows], |it| it.is_none()))
    }
}

/// It never ends early, and so is vectorised.
#[inline]
fn all<T>(values: impl IntoIterator<Item = T>, test: impl Fn(T) -> bool) -> bool {
    values.into_iter().fold(true, |all, value| all & test(value))
}
