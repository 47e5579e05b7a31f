//! The one spatial index that serves targeting, queries, avoidance and contacts.
//!
//! `bodies` and `units` are parallel arrays with a row for each unit: those that are awake in the ECS's iteration order,
//! and then the dormant ones. A [`Space`] sorts those row numbers into cells. That of the awake units is built in each
//! tick, and the complete one only in a tick that needs it.
//!
//! A row number is valid for the whole tick: spawns only append rows, despawns and sorts wait for the flush, and
//! [`UnitGrid::walk`] leaves out the rows that came after the build. Nothing here is hashed or saved.

use std::sync::OnceLock;

use parking_lot::Mutex;
use throng_crowd::{Body, Simd, Space};
use throng_ecs::{Census, Entity, Fetch, Query, Resource, World};
use throng_math::{Purpose, Random, Vec2};
use throng_sim::{Time, for_each_task};

use crate::map::Ground;
use crate::state::{
    Conditions, Dormancy, Elevation, Facing, FormationSlot, Identity, Kind, Movement, Position,
    Profile, Roster, SquadMember, Team,
};

/// Where the units stood when the tick began.
#[derive(Debug, Resource)]
#[channel(derived, name = "battle::UnitGrid")]
pub(crate) struct UnitGrid {
    pub awake: Space,
    complete: OnceLock<Space>,
    /// The complete space of an earlier tick, for its memory.
    spare: Mutex<Option<Space>>,
    /// How many of the rows are those of awake units.
    awake_rows: usize,
    offset: Vec2,
    pub bodies: Vec<Body>,
    pub units: Vec<GridUnit>,
    census: Census,
    /// The revision of the roster whose gaits the spaces have.
    revision: u64,
    /// Whether the grid was built in this tick. An older grid may differ between peers, and must not be read.
    pub is_current: bool,
    /// Whether it has units that the last tick's grid lacked.
    pub has_newcomers: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GridUnit {
    pub unit: Identity,
    pub z: f32,
}

impl UnitGrid {
    pub fn new(roster: &Roster, ground: &Ground, simd: Simd) -> Self {
        Self {
            awake: Space::new(ground.bounds().high, &roster.gaits(), simd),
            complete: OnceLock::new(),
            spare: Mutex::new(None),
            awake_rows: 0,
            offset: Vec2::ZERO,
            bodies: Vec::new(),
            units: Vec::new(),
            census: Census::default(),
            revision: roster.revision(),
            is_current: false,
            has_newcomers: false,
        }
    }

    /// The awake units, in the order of their indices.
    pub fn walk<'w, Q: Fetch>(&'w self, world: &'w World) -> Query<'w, Q> {
        let units = world.query().awake();
        if units.count() == self.awake_rows { units } else { units.as_of(&self.census) }
    }

    pub fn has_dormant(&self) -> bool {
        self.awake_rows < self.bodies.len()
    }

    #[inline]
    pub fn is_dormant(&self, row: usize) -> bool {
        row >= self.awake_rows
    }

    /// The space of all the units. It reads only what [`rebuild`](Self::rebuild) has noted, so it is the same whenever it
    /// is first asked for.
    #[inline]
    pub fn complete(&self, roster: &Roster, ground: &Ground) -> &Space {
        self.complete.get().unwrap_or_else(|| self.build_complete(roster, ground))
    }

    /// The build is outside the lock. A thread that waits for its tasks may take up another that asks for the space.
    #[cold]
    fn build_complete(&self, roster: &Roster, ground: &Ground) -> &Space {
        let spare = self.spare.lock().take();
        let mut space = spare.unwrap_or_else(|| {
            Space::new(ground.bounds().high, &roster.gaits(), self.awake.simd())
        });
        space.set_offset(self.offset);
        space.build(&self.bodies);
        self.complete.get_or_init(|| space)
    }

    pub fn rebuild(&mut self, world: &World) {
        let roster = world.resource::<Roster>();
        let spare = self.spare.get_mut();
        *spare = self.complete.take().or(spare.take());
        if std::mem::replace(&mut self.revision, roster.revision()) != roster.revision() {
            let extent = world.resource::<Ground>().bounds().high;
            (self.awake, *spare) = (Space::new(extent, &roster.gaits(), self.awake.simd()), None);
        }
        let (mut awake, mut dormant) = (all_units(world).awake(), all_units(world).dormant());
        (self.census, self.awake_rows) = (awake.census(), awake.count());
        let rows = self.awake_rows + dormant.count();
        self.bodies.resize(rows, Body::default());
        self.units.resize(rows, GridUnit::default());

        let (mut bodies, mut units) = (&mut self.bodies[..], &mut self.units[..]);
        let tasks = awake.chunks().chain(dormant.chunks()).map(|chunk| {
            let rows = ..chunk.span().len();
            let own = bodies.split_off_mut(rows).zip(units.split_off_mut(rows));
            (chunk, own.expect("there is an element for each row"))
        });
        let roster = &*roster;
        for_each_task(tasks, |(chunk, (bodies, units))| {
            let rows = chunk.into_iter().zip(bodies.iter_mut().zip(units));
            for ((entity, position, elevation, &kind, &team, &profile), (body, unit)) in rows {
                *body = Body::new(
                    position.0,
                    roster.row_number(kind, team, profile),
                    roster.side(team),
                );
                *unit = GridUnit { unit: Identity::new(entity, kind, team), z: elevation.z };
            }
        });
        self.offset = offset(roster.rules.seed, world.resource::<Time>().tick());
        self.awake.set_offset(self.offset);
        self.awake.build(&self.bodies[..self.awake_rows]);
        self.is_current = true;
    }
}

type GridColumns =
    (Entity, &'static Position, &'static Elevation, &'static Kind, &'static Team, &'static Profile);

/// It names every fragment that any caller of `walk` needs, so that all get the same rows.
fn all_units(world: &World) -> Query<'_, GridColumns> {
    let units = world.query().with::<Conditions>().with::<Movement>().with::<Facing>();
    units.with::<SquadMember>().with::<FormationSlot>()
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
