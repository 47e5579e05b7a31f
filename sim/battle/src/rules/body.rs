//! The scenario's keys for rigid bodies: `[physics]`, `[[bodies]]` and a projectile's `impact`.

use throng_math::Vec2;

use super::area::Point;
use super::{BodyState, Rules, SHARE};
use throng_schema::{
    InputError, List, Needed, Nested, Number, Numbers, Optional, Value, Whole, table,
};

/// The most pieces in a scenario, at all levels.
const MAX_PIECES: u64 = 100_000;

const LENGTH: Number = Number(0.01..=1000.0, "m");
pub(super) const LIFT: Number = Number(-1000.0..=1000.0, "m");
pub(super) const ANGLE: Number = Number(-360.0..=360.0, "degrees");
pub(super) const SIZE: Numbers<Number> = Numbers(LENGTH, "x, y, z");
pub(super) const OFFSET: Numbers<Number> = Numbers(LIFT, "x, y, z");
pub(super) const CORNERS: Optional<List<Numbers<Number>>> = Optional(List(OFFSET, 64));
pub(super) const COLOUR: Optional<Numbers<Whole<u8>>> =
    Optional(Numbers(Whole(0..=u8::MAX, ""), "red, green, blue"));

table! {
    /// How bodies move, and how they meet units.
    #[derive(Copy)]
    pub struct Physics {
        /// The solver's steps in a tick.
        substeps: u32 = 4 => Whole(1..=64, ""),
        /// A loose body that is at least this heavy blocks units while it rests.
        blocking_mass: f32 = 10_000.0 => Number(0.0..=1e12, "kg"),
        /// Units step over what is lower than this.
        step_height: f32 = 0.5 => Number(0.0..=100.0, "m"),
        /// Units pass under a body that is this far above `step_height`.
        headroom: f32 = 2.0 => Number(0.01..=100.0, "m"),
        /// A body that is slower than this is at rest, and hurts nobody.
        resting_speed: f32 = 1.5 => Number(0.01..=1000.0, "m/s"),
        /// The normal damage that a unit takes for the momentum that a body gives it.
        harm: f32 = 0.1 => Number(0.0..=1e6, "health for each N·s"),
        /// A struck unit is pushed as far as that momentum would carry it in this time.
        stagger: f32 = 0.3 => Number(0.0..=10.0, "s"),
    }
}

table! {
    /// What a body is made of.
    #[derive(Copy)]
    pub struct Material {
        /// Its friction. Two bodies that touch use the mean of theirs.
        friction: f32 = 0.7 => Number(0.0..=100.0, ""),
        /// The share of speed that a bounce keeps.
        restitution: f32 = 0.0 => SHARE,
        /// Its density. The default is that of stone.
        density: f32 = 2400.0 => Number(1.0..=100_000.0, "kg/m³"),
    }
}

table! {
    /// A rigid body that does not break. Give a `size`, a `radius` or `points`.
    pub struct LooseBody where LooseBody::check {
        /// It is a box of this size.
        size: Option<[f32; 3]> = None => Optional(SIZE),
        /// It is a ball of this radius.
        radius: Option<f32> = None => Optional(LENGTH),
        /// It is the convex hull of these.
        points: Option<Vec<[f32; 3]>> = None => CORNERS,
        /// Where it starts.
        at: Vec2 = Vec2::ZERO => Needed(Point),
        /// How far its lowest point is above the ground there.
        lift: f32 = 0.0 => LIFT,
        /// How it is turned, from +x toward +y.
        facing: f32 = 0.0 => ANGLE,
        /// How fast it moves at the start.
        velocity: [f32; 3] = [0.0; 3] => Numbers(Number(-200.0..=200.0, "m/s"), "x, y, z"),
        /// The state in which it starts.
        state: BodyState = BodyState::Dynamic => BodyState::FORM,
        /// Its friction, bounce and density.
        material: Material = Material::default() => Nested,
        /// How it is drawn. It never changes the hash.
        colour: Option<[u8; 3]> = None => COLOUR,
    }
}

impl LooseBody {
    fn check(&self, table: &Value<'_>) -> Result<(), InputError> {
        let given = [self.size.is_some(), self.radius.is_some(), self.points.is_some()];
        table.need_one_of("just one of `size`, `radius` and `points`", &given)
    }
}

table! {
    /// How hard a projectile strikes a structure or a loose body.
    #[derive(Copy)]
    pub struct Impact {
        /// The strain on the piece that it hits, or the push that it gives a loose body.
        impulse: f32 = 0.0 => Needed(Number(0.0..=1e9, "N·s")),
        /// The strain fades to nothing this far from the middle of that piece.
        radius: f32 = 1.0 => Number(0.01..=500.0, "m"),
        /// The share of the strain that stays, and lowers a piece's threshold.
        wear: f32 = 0.0 => SHARE,
        /// How fast it throws loose pieces along its path. This fades as the strain does.
        scatter: f32 = 0.0 => Number(0.0..=200.0, "m/s"),
        /// If it hits rubble at rest, the pieces within this distance, and all under them, are removed.
        grind: f32 = 0.0 => Number(0.0..=50.0, "m"),
    }
}

impl Rules {
    /// Whether the battle has physics: it has structures, loose bodies or a `[physics]` table.
    #[cfg(feature = "physics")]
    pub(crate) fn has_bodies(&self) -> bool {
        self.physics.is_some() || !self.structures.is_empty() || !self.bodies.is_empty()
    }

    pub(super) fn check_bodies(&self, table: &Value<'_>) -> Result<(), InputError> {
        let given = [
            ("physics", self.physics.is_some()),
            ("structures", !self.structures.is_empty()),
            ("bodies", !self.bodies.is_empty()),
            ("fields", !self.fields.is_empty()),
        ];
        if let Some((key, _)) = given.iter().find(|it| it.1 && !cfg!(feature = "physics")) {
            let cause = "needs physics, but throng-battle was built without its `physics` feature";
            return Err(table.fault_in(key, cause));
        }
        // A structure type is fractured even if it is never placed.
        let pieces = self.structures.iter().map(|(name, structure)| {
            let placed = self.placements.iter().filter(|it| it.structure == *name).count();
            structure.pieces() * placed.max(1) as u64
        });
        let pieces: u64 = pieces.sum();
        let cause = format!("have {pieces} pieces on the map; the limit is {MAX_PIECES}");
        table.refuse_if(pieces > MAX_PIECES, "structures", &cause)?;
        let is_useless = !self.fields.is_empty() && self.placements.is_empty();
        table.refuse_if(is_useless, "fields", "act on structures, but there are no [[placements]]")
    }
}
