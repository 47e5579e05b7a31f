//! Points and rectangles on the map.

use throng_ecs::Encode;
use throng_math::Vec2;

use throng_schema::{Form, InputError, Manual, Number, Numbers, Shape, Value};

/// Any point is at most this many metres from the origin, along each axis.
const REACH: f32 = 1e6;
const COORDINATE: Number = Number(-REACH..=REACH, "m");

/// A rectangle, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Encode)]
pub struct Area {
    /// The corner with the least x and y.
    pub low: Vec2,
    /// The corner with the greatest x and y.
    pub high: Vec2,
}

impl Area {
    /// From `(x0, y0)` to `(x1, y1)`.
    pub fn new(x0: f32, y0: f32, x1: f32, y1: f32) -> Self {
        Self { low: Vec2::new(x0, y0), high: Vec2::new(x1, y1) }
    }

    /// Whether a point is in it or on its edge.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        (point.cmpge(self.low) & point.cmple(self.high)).all()
    }

    pub(crate) fn at(point: Vec2) -> Self {
        Self { low: point, high: point }
    }

    /// Whether a scenario file could hold it.
    pub(crate) fn is_valid(self) -> bool {
        let all = Self::at(Vec2::ZERO).grow(REACH);
        all.contains(self.low) && all.contains(self.high) && self.low.cmple(self.high).all()
    }

    pub(crate) fn size(self) -> Vec2 {
        self.high - self.low
    }

    pub(crate) fn centre(self) -> Vec2 {
        (self.low + self.high) * 0.5
    }

    /// The point of the area that is nearest to `point`.
    #[inline]
    pub(crate) fn clamp(self, point: Vec2) -> Vec2 {
        Vec2::new(point.x.clamp(self.low.x, self.high.x), point.y.clamp(self.low.y, self.high.y))
    }

    /// Larger by `margin` on every side.
    #[inline]
    pub(crate) fn grow(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }
}

pub(super) struct Point;

impl Point {
    const FORM: Numbers<Number> = Numbers(COORDINATE, "x, y");
}

impl Form<Vec2> for Point {
    fn read(&self, value: &Value<'_>, _: Option<&Vec2>) -> Result<Vec2, InputError> {
        Self::FORM.read(value, None).map(Vec2::from_array)
    }

    fn write(&self, value: &Vec2) -> Option<String> {
        Self::FORM.write(&value.to_array())
    }

    fn describe(&self, _: &mut Manual) -> String {
        "`[x, y]` in m".to_owned()
    }

    fn shape(&self) -> Shape {
        Form::<[f32; 2]>::shape(&Self::FORM)
    }
}

pub(super) struct Rectangle;

impl Form<Area> for Rectangle {
    fn read(&self, value: &Value<'_>, _: Option<&Area>) -> Result<Area, InputError> {
        let [x0, y0, x1, y1] = Point::FORM.read(value, None)?;
        let backward = || value.fault("must be [x0, y0, x1, y1] with x0 <= x1 and y0 <= y1");
        Some(Area::new(x0, y0, x1, y1)).filter(|area| area.is_valid()).ok_or_else(backward)
    }

    fn write(&self, Area { low, high }: &Area) -> Option<String> {
        Point::FORM.write(&[low.x, low.y, high.x, high.y])
    }

    fn describe(&self, _: &mut Manual) -> String {
        "`[x0, y0, x1, y1]` in m".to_owned()
    }

    fn shape(&self) -> Shape {
        Form::<[f32; 4]>::shape(&Numbers(COORDINATE, "x0, y0, x1, y1"))
    }
}
