//! What a script's `find` takes, and a trigger's `count`.

use throng_math::Vec2;

use super::area::{Point, Rectangle};
use super::{Area, GROUP, TEAM};
use crate::rules::label::Label;
use throng_schema::{InputError, Number, Optional, Value, table};

table! {
    /// Which units to find. They must pass each key that is given.
    pub struct Filter where Filter::check {
        /// Only units of this team.
        team: Option<u8> = None => Optional(TEAM),
        /// Only units of this type or with this tag.
        only: Option<String> = None => Optional(Label),
        /// Only units in this group.
        group: Option<u16> = None => Optional(GROUP),
        /// Only units whose centres are in this area.
        region: Option<Area> = None => Optional(Rectangle),
        /// Only units whose centres are within `radius` of this place.
        near: Option<Vec2> = None => Optional(Point),
        /// The distance from `near`.
        radius: Option<f32> = None => Optional(Number(0.0..=1e6, "m")),
    }
}

impl Filter {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        match (self.near, self.radius) {
            (Some(_), None) => Err(table.missing("radius")),
            (None, Some(_)) => Err(table.missing("near")),
            _ => Ok(()),
        }
    }
}
