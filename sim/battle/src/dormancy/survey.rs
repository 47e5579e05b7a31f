//! Finds the units that nothing can reach or see before the next survey.
//!
//! Each unit marks two coarse maps: one with its side, and one with its *mode*: at rest, in step, or restless. A unit may
//! be dormant if the first shows no other side in sight, and the second no other mode nearby. Units in step count as one
//! mode, whatever their regiments, as the boxes round those are compared first.

use throng_ecs::{Entity, World};
use throng_math::{Vec2, max};

use super::PERIOD;
use super::proximity::{Marks, Proximity};
use super::stillness::{Stillness, StillnessColumns};
use crate::command::regiments::steer::warning_gap;
use crate::command::regiments::traffic::{Footprint, Traffic};
use crate::map::{Ground, UnitGrid};
use crate::rules::MAX_PACE;
use crate::state::{
    Anchor, Carried, Dormancy, Facing, Footing, Kind, KindRules, Locomotion, Marcher, Movement,
    Position, Profile, RegimentId, Regiments, Resting, Roster, Routine, Routines, SpeedFactor,
    SquadMember, Squads, StructureTarget, Team,
};

const AT_REST: u16 = 1;
const IN_STEP: u16 = 2;
const RESTLESS: u16 = 4;
/// The ticks that a survey looks ahead. A unit that it wakes acts a tick later.
const LOOK_AHEAD: f32 = (PERIOD + 1) as f32;
/// A unit wakes while another is still this many metres off, to see it coming.
const ELBOW_ROOM: f32 = 1.5;
/// A unit at rest is clear of walls and of other units if this share of its radius is.
pub(super) const CLEAR_SHARE: f32 = 0.9;
/// Above this restraint a unit may stand only because its neighbours' pushes cancel, so none of them can be left out.
const UNPRESSED: f32 = 0.003;
/// A member of a formation has turned to its front from this cosine on.
const FACING_COSINE: f32 = 0.9999;

pub(super) struct Survey {
    /// The mode of each awake unit, by its row of the grid.
    awake: Vec<u16>,
    sides: Proximity,
    modes: Proximity,
}

/// A survey that is being made.
struct Surveyor<'a> {
    roster: &'a Roster,
    routines: &'a Routines<'a>,
    /// By squad: whether its regiment keeps clear of all others that march.
    is_clear: Vec<bool>,
    sides: Marks,
    modes: Marks,
}

impl Survey {
    pub fn new(world: &World, routines: &Routines<'_>) -> Self {
        let (roster, ground) = (&*world.resource::<Roster>(), &*world.resource::<Ground>());
        let (reaches, extent) =
            (Reaches::of(roster, &world.resource(), ground), ground.bounds().high);
        let units = world.resource::<UnitGrid>().bodies.len();
        let surveyor = Surveyor {
            roster,
            routines,
            is_clear: find_clear_squads(world, routines, roster),
            sides: Marks::new(extent, reaches.sight, units),
            modes: Marks::new(extent, reaches.touch, units),
        };
        let awake = surveyor.mark_the_awake(world);
        surveyor.mark_the_rest(world);
        Self { awake, sides: surveyor.sides.spread(), modes: surveyor.modes.spread() }
    }

    /// The dormant units that must wake: those at rest, and those in step.
    pub fn disturbed(&self, world: &World) -> [Vec<Entity>; 2] {
        let (roster, ground) = (&*world.resource::<Roster>(), &*world.resource::<Ground>());
        let all = || world.query::<(Entity, &Position, &Kind, &Team)>();
        [(all().with::<Resting>(), AT_REST), (all().with::<Carried>(), IN_STEP)].map(
            |(mut units, mode)| {
                let mut found = Vec::new();
                units.par_emit(&mut found, |chunk, found| {
                    for (entity, position, &kind, &team) in chunk {
                        if !self.is_quiet(
                            position.0,
                            mode,
                            roster.side(team),
                            &roster[kind],
                            ground,
                        ) {
                            found.push(entity);
                        }
                    }
                });
                found
            },
        )
    }

    /// The grid's rows of the awake units that may fall dormant: those at rest, and those in step.
    pub fn undisturbed(&self, world: &World) -> [Vec<usize>; 2] {
        let (roster, ground) = (&*world.resource::<Roster>(), &*world.resource::<Ground>());
        let grid = world.resource::<UnitGrid>();
        [AT_REST, IN_STEP].map(|mode| {
            let mut found = Vec::new();
            grid.walk::<(&Position, &Kind, &Team)>(world).par_emit(&mut found, |chunk, found| {
                for (row, (position, &kind, &team)) in chunk.span().zip(chunk) {
                    if self.awake[row] == mode
                        && self.is_quiet(position.0, mode, roster.side(team), &roster[kind], ground)
                    {
                        found.push(row);
                    }
                }
            });
            found
        })
    }

    #[inline]
    fn is_quiet(
        &self,
        position: Vec2,
        mode: u16,
        side: u8,
        kind: &KindRules,
        ground: &Ground,
    ) -> bool {
        let (gait, walls) = (&kind.gait, ground.walls_for(kind));
        let is_clear_of_walls = || match mode {
            AT_REST => {
                gait.flies || gait.speed == 0.0 || walls.fits(position, CLEAR_SHARE * gait.radius)
            }
            _ => walls.room(position) > gait.radius + ELBOW_ROOM + farthest_run(gait.speed, ground),
        };
        self.modes.at(position) == mode
            && self.sides.at(position) == side_bits(side)
            && is_clear_of_walls()
    }
}

/// How far a unit can go before the next survey, in metres.
#[inline]
fn farthest_run(speed: f32, ground: &Ground) -> f32 {
    speed * LOOK_AHEAD * if ground.has_surfaces() { MAX_PACE } else { 1.0 }
}

/// The metres between two centres from which units may matter to each other before the next survey.
struct Reaches {
    touch: f32,
    sight: f32,
}

impl Reaches {
    fn of(roster: &Roster, squads: &Squads, ground: &Ground) -> Self {
        let mut is_present = vec![false; roster.kinds.len()];
        squads.0.iter().flatten().for_each(|squad| is_present[squad.kind.index()] = true);
        let (mut radius, mut speed, mut sight) = (0.0, 0.0, 0.0);
        for row in roster.rows().filter(|row| is_present[row.kind.index()]) {
            (radius, speed) = (max(radius, row.gait.radius), max(speed, row.gait.speed));
            let waking = row.spec.sleep.map_or(0.0, |sleep| sleep.wake);
            sight = max(max(sight, row.sight), max(waking, warning_gap(row)));
        }
        let touch = 2.0 * (radius + farthest_run(speed, ground)) + ELBOW_ROOM;
        Self { touch, sight: touch + sight }
    }
}

fn find_clear_squads(world: &World, routines: &Routines<'_>, roster: &Roster) -> Vec<bool> {
    let (squads, regiments) = (world.resource::<Squads>(), world.resource::<Regiments>());
    let mut footprints = vec![None; regiments.0.len()];
    for (squad, routine) in squads.0.iter().zip(&routines.0) {
        if let (Some(squad), Routine::March(_)) = (squad, routine) {
            let own = regiments
                .get(squad.regiment)
                .and_then(|it| Footprint::of(squad.regiment, it, &roster[squad.kind], roster));
            footprints[squad.regiment.index()] = own.or(footprints[squad.regiment.index()]);
        }
    }
    let mut is_clear = Vec::from_iter(footprints.iter().map(Option::is_some));
    let traffic = Traffic::new(footprints.into_iter().flatten().collect());
    traffic.for_each_meeting(LOOK_AHEAD, |regiment: RegimentId| is_clear[regiment.index()] = false);
    let of = |regiment: RegimentId| is_clear.get(regiment.index()) == Some(&true);
    squads.0.iter().map(|squad| squad.as_ref().is_some_and(|it| of(it.regiment))).collect()
}

/// A side as 16 bits, such that no side's bits include all of another's.
#[inline]
fn side_bits(side: u8) -> u16 {
    u16::from_le_bytes([side, !side])
}

impl Surveyor<'_> {
    #[inline]
    fn mark(&self, position: Vec2, team: Team, mode: u16) {
        self.sides.mark(position, side_bits(self.roster.side(team)));
        self.modes.mark(position, mode);
    }

    #[inline]
    fn march_of(&self, member: SquadMember) -> Option<&Anchor> {
        match self.routines.of(member) {
            Routine::March(anchor) if self.is_clear[member.0 as usize] => Some(anchor),
            _ => None,
        }
    }

    /// Returns their modes.
    fn mark_the_awake(&self, world: &World) -> Vec<u16> {
        let (grid, mut modes) = (world.resource::<UnitGrid>(), Vec::new());
        let mut units = grid.walk::<(
            (&Kind, &Team, &Profile, &SquadMember, &Facing),
            Option<(&Locomotion, &SpeedFactor, &Footing)>,
            StillnessColumns,
        )>(world);
        units.par_fill(&mut modes, |chunk, modes| {
            let before = &grid.bodies[chunk.span()];
            let ((kinds, teams, profiles, members, facings), motions, columns) = chunk.slices();
            let units = Stillness::new(columns);
            for (row, &Position(position)) in units.positions.iter().enumerate() {
                let is_at_rest = |anchor: Option<&Anchor>| {
                    position == before[row].position
                        && motions.is_none_or(|(all, ..)| {
                            all[row].velocity == Vec2::ZERO && all[row].restraint < UNPRESSED
                        })
                        && anchor.is_none_or(|it| it.facing.dot(facings[row].0) > FACING_COSINE)
                        && units.holds(row..row + 1, anchor)
                };
                let is_in_step = || {
                    let (anchor, ((locomotions, factors, footings), headings)) =
                        self.march_of(members[row]).zip(motions.zip(units.headings))?;
                    let is_free = units.movements[row] == Movement::APPROACHING
                        && locomotions[row].restraint == 0.0;
                    let marcher = Marcher {
                        gait: &self.roster.of(kinds[row], teams[row], profiles[row]).gait,
                        position: before[row].position,
                        slot: units.slots[row].0,
                        velocity: locomotions[row].velocity,
                        heading: headings[row].0,
                        pace: factors[row].0 * footings[row].share(),
                    };
                    marcher.step_with(anchor).filter(|_| is_free)
                };
                modes[row] = match self.routines.of(members[row]) {
                    Routine::Rest(anchor) if is_at_rest(anchor) => AT_REST,
                    Routine::March(_) if is_in_step().is_some() => IN_STEP,
                    _ => RESTLESS,
                };
                self.mark(position, teams[row], modes[row]);
            }
        });
        modes
    }

    /// The dormant units, and the structures that units may attack.
    fn mark_the_rest(&self, world: &World) {
        let dormant = world.query::<(&Position, &Team, &SquadMember, Option<&Resting>)>();
        dormant.dormant().par_for_each(|chunk| {
            for (position, &team, &member, resting) in chunk {
                let marching = || self.march_of(member).map_or(RESTLESS, |_| IN_STEP);
                self.mark(position.0, team, resting.map_or_else(marching, |_| AT_REST));
            }
        });
        for (position, place) in &mut world.query::<(&Position, &StructureTarget)>() {
            self.mark(position.0, place.team, 0);
        }
    }
}
