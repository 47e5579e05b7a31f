//! The scenario's destructible structures: `[structures.NAME]` and `[[placements]]`.

use throng_math::Vec2;

use super::area::{Point, Rectangle};
use super::body::{ANGLE, COLOUR, CORNERS, LIFT, OFFSET, SIZE};
use super::{Area, FieldEffect, Material, SHARE};
use throng_schema::{
    InputError, List, NameIn, Needed, Nested, Number, Numbers, Optional, Switch, Value, Whole,
    choice, table,
};

const MAX_LEVELS: usize = 8;
const MAX_PIECES: u64 = 16_384;
const CELLS: Whole<u32> = Whole(1..=1024, "");
const THRESHOLDS: List<Number> = List(Number(0.001..=1e12, "N·s"), MAX_LEVELS);

table! {
    /// A type of structure: convex solids that are [cut into pieces](destruction.md).
    pub struct Structure where Structure::check {
        /// What it is made of. They may touch, but not overlap.
        solids: Vec<Solid> = Vec::new() => Needed(List(Nested, 1024)),
        /// The strain at which a piece of each level breaks off. Deeper levels reuse the last.
        thresholds: Vec<f32> = vec![5000.0] => THRESHOLDS,
        /// Pieces of deeper levels than this never break off. The first level is 0.
        max_level: u32 = 7 => Whole(0..=7, ""),
        /// Whether its pieces start out joined.
        clustering: bool = true => Switch,
        /// Each smallest piece that reaches into one of these is fixed until it breaks off.
        anchors: Vec<Anchor> = Vec::new() => List(Nested, 64),
        /// Its friction, bounce and density.
        material: Material = Material::default() => Nested,
        /// How it is drawn. It never changes the hash.
        colour: Option<[u8; 3]> = None => COLOUR,
    }
}

impl Structure {
    /// The most pieces that its cuts can make, at all levels.
    pub(super) fn pieces(&self) -> u64 {
        let of_solid = |solid: &Solid| {
            let cuts = solid.cuts.iter().rev();
            cuts.fold(0_u64, |below, cut| cut.cells().saturating_mul(below.saturating_add(1)))
        };
        self.solids.iter().map(|solid| of_solid(solid).max(1)).fold(0, u64::saturating_add)
    }

    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        table.refuse_if(self.solids.is_empty(), "solids", "must have at least one solid")?;
        table.refuse_if(
            self.thresholds.is_empty(),
            "thresholds",
            "must have at least one number",
        )?;
        let pieces = self.pieces();
        let too_many = || format!("is cut into {pieces} pieces; the limit is {MAX_PIECES}");
        if pieces > MAX_PIECES { Err(table.fault(&too_many())) } else { Ok(()) }
    }
}

table! {
    /// A convex part of a structure, measured from the structure's foot. Give a `size` or `points`.
    pub struct Solid where Solid::check {
        /// It is a box of this size.
        size: Option<[f32; 3]> = None => Optional(SIZE),
        /// It is the convex hull of these.
        points: Option<Vec<[f32; 3]>> = None => CORNERS,
        /// The middle of the box, or the origin of the points.
        centre: [f32; 3] = [0.0; 3] => OFFSET,
        /// How it is turned about that, from +x toward +y.
        facing: f32 = 0.0 => ANGLE,
        /// The first makes the pieces of level 0, the second cuts each of those, and so on.
        cuts: Vec<Cut> = Vec::new() => List(Nested, MAX_LEVELS),
        /// Solids hold together only within a group.
        group: u32 = 0 => Whole(0..=u32::MAX, ""),
        /// The state in which its pieces start.
        state: BodyState = BodyState::Dynamic => BodyState::FORM,
    }
}

impl Solid {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        table.need_one_of(
            "either a `size` or `points`",
            &[self.size.is_some(), self.points.is_some()],
        )
    }
}

table! {
    /// One level of fracture. Give `voronoi` or `slices`, for up to 1,024 cells.
    #[derive(Copy)]
    pub struct Cut where Cut::check {
        /// Into the Voronoi cells of this many sites, which the seed scatters.
        voronoi: Option<u32> = None => Optional(CELLS),
        /// Into this many cells along each axis.
        slices: Option<[u32; 3]> = None => Optional(Numbers(CELLS, "x, y, z")),
        /// How far the planes between slices are shifted and tilted.
        jitter: f32 = 0.0 => SHARE,
    }
}

impl Cut {
    fn cells(&self) -> u64 {
        let slices = self.slices.unwrap_or([1; 3]).into_iter();
        slices.chain(self.voronoi).map(u64::from).product()
    }

    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let given = [self.voronoi.is_some(), self.slices.is_some()];
        table.need_one_of("either `voronoi` or `slices`", &given)?;
        let (cells, most) = (self.cells(), u64::from(*CELLS.0.end()));
        table.refuse_if(cells > most, "slices", &format!("make {cells} cells; the limit is {most}"))
    }
}

table! {
    /// A box, measured from the structure's foot.
    #[derive(Copy)]
    pub struct Anchor {
        /// Its size.
        size: [f32; 3] = [1.0; 3] => Needed(SIZE),
        /// Its middle.
        centre: [f32; 3] = [0.0; 3] => OFFSET,
    }
}

choice! {
    /// How a piece or a body moves.
    #[derive(throng_ecs::Encode)]
    pub enum BodyState {
        /// It never moves.
        Static = "static",
        /// Only a game's code moves it.
        Kinematic = "kinematic",
        /// It falls, unless it is anchored or joined to what stands.
        Dynamic = "dynamic",
        /// It is dynamic, but at rest until something wakes it.
        Sleeping = "sleeping",
    }
}

table! {
    /// A structure on the map.
    pub struct Placement where Placement::check {
        /// Its type.
        structure: String = String::new() => Needed(NameIn("structures")),
        /// Where its foot is.
        at: Vec2 = Vec2::ZERO => Needed(Point),
        /// Its owner. The owner's enemies target it, with the weapons that have an `impact`.
        team: Option<u8> = None => Optional(super::TEAM),
        /// How far its foot is above the ground there.
        lift: f32 = 0.0 => LIFT,
        /// How it is turned, from +x toward +y.
        facing: f32 = 0.0 => ANGLE,
        /// The state in which all its pieces start. If left out, that of each solid.
        state: Option<BodyState> = None => Optional(BodyState::FORM),
        /// Its own damage thresholds. If left out, those of its type.
        thresholds: Option<Vec<f32>> = None => Optional(THRESHOLDS),
        /// This area, measured from `at` along the map's axes, is cleared of the walls that the
        /// battle starts with. So the structure can stand in for a stretch of wall at any scale.
        clears: Option<Area> = None => Optional(Rectangle),
        /// These act once, on it alone, as it is built. Their places are measured from its foot.
        fields: Vec<FieldEffect> = Vec::new() => List(Nested, 16),
    }
}

impl Placement {
    /// The area that it clears, on the map.
    pub(crate) fn clearing(&self) -> Option<Area> {
        self.clears.map(|Area { low, high }| Area { low: low + self.at, high: high + self.at })
    }

    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let is_empty = self.thresholds.as_ref().is_some_and(Vec::is_empty);
        table.refuse_if(is_empty, "thresholds", "must have at least one number")
    }
}
