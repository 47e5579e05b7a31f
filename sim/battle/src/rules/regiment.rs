//! How regiments stand, and what they can bear: formations, `[shapes.NAME]` and a unit type's `morale`.

use throng_schema::{InputError, List, Needed, Number, Prose, Switch, Value, choice, table};

use super::SHARE;

/// The most shapes in a scenario, and the most rows and columns in one.
pub(super) const MAX_SHAPES: usize = 64;
/// The most regiments that one order can form.
pub(crate) const MAX_DIVISION: u16 = 1024;
pub(crate) const WIDTH: Number = Number(0.1..=100_000.0, "m");

choice! {
    /// The shape that units keep on the march and at its end.
    #[derive(throng_ecs::Encode)]
    pub enum Formation {
        /// None: they go as a crowd, and end in a round one.
        Loose = "loose",
        /// About sixteen times as wide as deep.
        Line = "line",
        /// In a square.
        Block = "block",
        /// In a triangle, point first.
        Wedge = "wedge",
        /// About six times as deep as wide.
        Column = "column",
        /// In a hollow circle that faces outward, and so has no flanks.
        Ring = "ring",
        /// In a line at twice the spacing. Shooters fall back from an enemy that comes near.
        Skirmish = "skirmish",
    }
}

choice! {
    /// Where a type stands in a regiment of several types.
    pub enum Place {
        /// In the first ranks.
        Front = "front",
        /// Behind those.
        Middle = "middle",
        /// In the last ranks.
        Rear = "rear",
        /// In a block at each side.
        Wings = "wings",
    }
}

table! {
    /// A formation of the scenario's own. It is scaled to hold all the members of a regiment.
    pub struct FormationShape where FormationShape::check {
        /// A picture of it, front row first: `#` where units stand, and `.` where none do. Left is the regiment's left.
        rows: Vec<String> = Vec::new() => Needed(List(Prose("a row of `#` and `.`"), MAX_SHAPES)),
    }
}

impl FormationShape {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let length = self.rows.first().map_or(0, String::len);
        let is_picture = self.rows.iter().flat_map(|row| row.chars()).all(|it| "#.".contains(it));
        table.refuse_if(!is_picture, "rows", "may have only `#` and `.`")?;
        let is_even = length <= MAX_SHAPES && self.rows.iter().all(|row| row.len() == length);
        let cause = format!("must be of one length, which is at most {MAX_SHAPES}");
        table.refuse_if(!is_even, "rows", &cause)?;
        let ends_well = self.rows.last().is_some_and(|row| row.contains('#'));
        table.refuse_if(!ends_well, "rows", "must end with a row that has a `#`")
    }
}

table! {
    /// What a unit can bear. A regiment has the mean of its members' numbers, and can break if most of them have any.
    /// Its morale starts at `nerve`. It wavers below 0.25, and routs below 0.
    #[derive(Copy)]
    pub struct Morale {
        /// Its morale with no cause for fear or hope.
        nerve: f32 = 1.0 => Number(0.0..=100.0, ""),
        /// What it would lose by the death of all its members. Deaths in the last few seconds count twice more.
        losses: f32 = 1.5 => WEIGHT,
        /// What it loses if all its fighting is on its flanks. Fighting in its rear counts twice.
        flanks: f32 = 0.8 => WEIGHT,
        /// What it loses, for some seconds, if a tenth of its members are struck by a charge.
        charges: f32 = 0.4 => WEIGHT,
        /// What it loses when it is worn out by some minutes of fighting hand to hand, or of running.
        fatigue: f32 = 0.3 => WEIGHT,
        /// What it loses if all its neighbours rout. It gains a quarter of this if they stand.
        neighbours: f32 = 0.6 => WEIGHT,
        /// What it gains while a leader is in it or in a neighbour, and loses for a while when its own last leader dies.
        leadership: f32 = 0.25 => WEIGHT,
        /// Whether the unit is a leader.
        leader: bool = false => Switch,
        /// It never rallies once it has lost this share of its members.
        shatters: f32 = 0.6 => SHARE,
    }
}

const WEIGHT: Number = Number(0.0..=100.0, "");
