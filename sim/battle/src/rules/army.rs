//! The scenario's `[[armies]]`: the units that enter the battle, where and when.

use throng_ecs::Encode;
use throng_math::Vec2;

use super::area::{Point, Rectangle};
use super::regiment::WIDTH;
use super::{Area, COUNT, FACING, Formation, GROUP, Rules, SECONDS, Stance, TEAM, Timetable};
use throng_schema::{
    Form, InputError, Manual, NameIn, Needed, Nested, Number, Optional, Shape, Value, Whole, table,
};

table! {
    /// Units of one type and team that enter the battle together.
    pub struct Army where Army::check {
        /// Their type.
        unit: String = String::new() => Needed(NameIn("units")),
        /// Their team.
        team: u8 = 0 => Needed(TEAM),
        /// How many there are, or how many are in the first wave.
        count: u32 = 0 => Needed(COUNT),
        /// Where they start, evenly spread. Units that do not fit go to the nearest free ground.
        area: Area = Area::default() => Needed(Rectangle),
        /// They start only in stripes of the area.
        stripes: Option<Stripes> = None => Optional(Nested),
        /// The direction that they face, from +x toward +y. If left out, their goal's point
        /// or else the middle of the map.
        facing: Option<f32> = None => Optional(FACING),
        /// Where they go, fighting what they meet. If left out, they hold, unless their type sleeps or
        /// patrols.
        goal: Option<Goal> = None => Optional(GoalForm),
        /// The shape that they keep on the way to their goal, and there.
        formation: Formation = Formation::Loose => Formation::FORM,
        /// A shape of the scenario's own, in place of a `formation`.
        shape: Option<String> = None => Optional(NameIn("shapes")),
        /// The width of that formation's front.
        width: Option<f32> = None => Optional(WIDTH),
        /// The armies of a team that have the same number here, and enter together, are one regiment.
        regiment: Option<u16> = None => Optional(GROUP),
        /// How readily they fight. If left out, as their type says.
        stance: Option<Stance> = None => Optional(Stance::FORM),
        /// The group that they start in.
        group: Option<u16> = None => Optional(GROUP),
        /// They come in timed waves, and not at the start.
        waves: Option<Waves> = None => Optional(Nested),
    }
}

impl Army {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let (has_formation, has_shape) = (self.formation != Formation::Loose, self.shape.is_some());
        table.refuse_if(has_formation && has_shape, "shape", "cannot go with `formation`")?;
        let is_loose = !has_formation && !has_shape;
        table.refuse_if(
            is_loose && self.width.is_some(),
            "width",
            "needs a `formation` or a `shape`",
        )
    }
    /// The ticks of its waves, if it comes in waves.
    pub(crate) fn timetable(&self, rules: &Rules) -> Option<Timetable> {
        self.waves.map(|waves| Timetable::new(rules, waves.start, waves.every, waves.times))
    }
}

table! {
    /// The parts of an area that an army starts in, measured along x from its low side.
    #[derive(Copy, Encode)]
    pub struct Stripes where Stripes::check {
        /// The width of a stripe.
        width: f32 = 1.0 => Needed(Number(0.1..=1e4, "m")),
        /// The distance from one stripe to the next; at least the width.
        period: f32 = 1.0 => Needed(Number(0.1..=1e6, "m")),
        /// The distance to the first stripe; at most the period.
        offset: f32 = 0.0 => Number(0.0..=1e6, "m"),
    }
}

impl Stripes {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        table.refuse_if(self.period < self.width, "period", "must be at least the width")?;
        table.refuse_if(self.offset > self.period, "offset", "must be at most the period")
    }
}

table! {
    /// When an army comes. A wave that has no room is cut down to what fits.
    #[derive(Copy)]
    pub struct Waves {
        /// The time of the first wave.
        start: f32 = 0.0 => SECONDS,
        /// The time from one wave to the next; at least a tick.
        every: f32 = 30.0 => SECONDS,
        /// How many waves come. 0 is no end.
        times: u32 = 1 => Whole(0..=1_000_000, ""),
        /// Each wave is larger than the one before by this share of the first.
        growth: f32 = 0.0 => Number(0.0..=100.0, ""),
    }
}

/// Where an army goes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// To this point, or as near as it can get.
    Point(Vec2),
    /// To the nearest enemy, wherever that is.
    Enemy,
}

struct GoalForm;

impl Form<Goal> for GoalForm {
    fn read(&self, value: &Value<'_>, _: Option<&Goal>) -> Result<Goal, InputError> {
        match value.text() {
            Ok(_) => value.choice(&["enemy"]).map(|_| Goal::Enemy),
            Err(_) => Point.read(value, None).map(Goal::Point),
        }
    }

    fn write(&self, value: &Goal) -> Option<String> {
        match value {
            Goal::Point(point) => Point.write(point),
            Goal::Enemy => Some("\"enemy\"".to_owned()),
        }
    }

    fn describe(&self, manual: &mut Manual) -> String {
        format!("{}, or `\"enemy\"` for the nearest enemy", Point.describe(manual))
    }

    fn shape(&self) -> Shape {
        let enemy = Shape::Choice(vec![("enemy", "The nearest enemy, wherever that is.")]);
        Shape::Either(Box::new([Point.shape(), enemy]))
    }
}
