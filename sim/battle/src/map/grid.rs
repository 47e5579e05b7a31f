//! The one spatial index that serves targeting, queries, avoidance and contacts.
//!
//! `bodies` and `units` are parallel arrays with a row for each unit, in the ECS's iteration order. `space` sorts those
//! row numbers into cells. A row number is valid for the whole tick: spawns only append rows, despawns and sorts wait
//! for the flush, and [`UnitGrid::walk`] leaves out the rows that came after the build. Nothing here is hashed or
//! saved. It is rebuilt in each tick, before anything reads it.

use throng_crowd::{Body, Simd, Space};
use throng_ecs::{Census, Entity, Fetch, Query, Resource, World};
use throng_math::{Purpose, Random, Vec2};
use throng_sim::Time;

use crate::map::Ground;
use crate::state::{
    Conditions, Elevation, Facing, Identity, Kind, Movement, Position, Profile, Roster,
    SquadMember, Team,
};

/// Where the units stood when the tick began.
#[derive(Debug, Resource)]
#[channel(derived, name = "battle::UnitGrid")]
pub(crate) struct UnitGrid {
    pub space: Space,
    pub bodies: Vec<Body>,
    pub units: Vec<GridUnit>,
    census: Census,
    /// The revision of the roster whose gaits `space` has.
    revision: u64,
    /// Whether the grid was built in this tick. An older grid may differ between peers, and must not be read.
    pub is_current: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GridUnit {
    pub unit: Identity,
    pub z: f32,
}

impl UnitGrid {
    pub fn new(roster: &Roster, ground: &Ground, simd: Simd) -> Self {
        Self {
            space: Space::new(ground.bounds().high, &roster.gaits(), simd),
            bodies: Vec::new(),
            units: Vec::new(),
            census: Census::default(),
            revision: roster.revision(),
            is_current: false,
        }
    }

    /// The units that are in the grid, in the order of their indices.
    pub fn walk<'w, Q: Fetch>(&'w self, world: &'w World) -> Query<'w, Q> {
        world.query().as_of(&self.census)
    }

    pub fn rebuild(&mut self, world: &World) {
        let roster = world.resource::<Roster>();
        if std::mem::replace(&mut self.revision, roster.revision()) != roster.revision() {
            let extent = world.resource::<Ground>().bounds().high;
            self.space = Space::new(extent, &roster.gaits(), self.space.simd());
        }
        // The census names every fragment that any caller of `walk` needs, so that all get the same rows.
        let query = world.query::<(Entity, &Position, &Elevation, &Kind, &Team, &Profile)>();
        let mut query =
            query.with::<Conditions>().with::<Movement>().with::<SquadMember>().with::<Facing>();
        self.census = query.census();
        query.par_fill(&mut self.bodies, |chunk, bodies| {
            for ((_, position, _, &kind, &team, &profile), body) in chunk.into_iter().zip(bodies) {
                *body = Body::new(
                    position.0,
                    roster.row_number(kind, team, profile),
                    roster.side(team),
                );
            }
        });
        query.par_fill(&mut self.units, |chunk, units| {
            for ((entity, _, elevation, &kind, &team, _), grid_unit) in chunk.into_iter().zip(units)
            {
                *grid_unit = GridUnit { unit: Identity::new(entity, kind, team), z: elevation.z };
            }
        });
        self.space.set_offset(offset(roster.rules.seed, world.resource::<Time>().tick()));
        self.space.build(&self.bodies);
        self.is_current = true;
    }
}

/// Shifts the cells, so that their edges favour no side. The shift along x changes in every tick. Along y it
/// depends only on the seed, as the ECS's rows are kept sorted by the grid's rows.
fn offset(seed: u64, tick: u64) -> Vec2 {
    const OFFSET: Purpose = Purpose::new("battle::grid offset");
    Vec2::new(
        Random::new(seed, tick, 0, OFFSET).fraction(),
        Random::new(seed, 0, 1, OFFSET).fraction(),
    )
}
