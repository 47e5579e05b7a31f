//! Queries by shape, for game code and for the battle's own damage.

use throng_crowd::Space;
use throng_ecs::{Ref, World};
use throng_math::{Vec2, Vec3, cos, max, min};
use throng_tasks::{Scratch, ScratchVec};

use crate::map::{GridUnit, Ground, UnitGrid};
use crate::state::{Capsule, Identity, KindRules, Roster, Team, Victim};

/// Spatial queries on the units and the ground. Each unit is an upright capsule. Results come
/// in the same order on every machine.
///
/// ```
/// use throng_battle::{Battle, Scenario, Simd};
/// use throng_math::vec3;
///
/// let mut battle = Battle::new(&Scenario::load("skirmish")?, Simd::detect())?;
/// let field = battle.battlefield();
/// let caught = field.sphere(vec3(30.0, 60.0, 0.0), 5.0);
/// assert!(caught.len() > 20 && caught.iter().all(|unit| unit.team.0 == 0));
/// # Ok::<(), throng_battle::InputError>(())
/// ```
#[derive(Debug)]
pub struct Battlefield<'w> {
    pub(crate) grid: Ref<'w, UnitGrid>,
    pub(crate) roster: Ref<'w, Roster>,
    pub(crate) ground: Ref<'w, Ground>,
    /// Whether searches find dormant units too.
    is_complete: bool,
}

/// A slice of an upright cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sector {
    /// Its apex.
    pub apex: Vec3,
    /// The direction of its middle.
    pub facing: Vec2,
    /// A unit's edge must be this near to the apex, across the ground.
    pub radius: f32,
    /// Its whole width in degrees, in which a unit's centre must be.
    pub angle: f32,
    /// A unit's feet must be at most this far above or below the apex.
    pub height: f32,
}

impl Sector {
    /// A sector with no limit of height.
    pub fn new(apex: Vec3, facing: Vec2, radius: f32, angle: f32) -> Self {
        Self { apex, facing, radius, angle, height: f32::INFINITY }
    }
}

/// What a ray or a sweep met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// `None` for a wall or the ground.
    pub unit: Option<Identity>,
    /// Where the ray, or the centre of the ball, had got to.
    pub point: Vec3,
    /// How far that is from the start.
    pub distance: f32,
}

/// A ball that moves in a straight line, among units that move too.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sweep {
    pub from: Vec3,
    pub to: Vec3,
    pub radius: f32,
    /// The share of the way at which something other than a unit stops the ball, or else 1.
    pub limit: f32,
    /// The farthest that a unit moves meanwhile.
    pub longest_step: f32,
    /// The ball passes through the units of this side.
    pub ignored_side: Option<u8>,
}

impl Sweep {
    #[inline]
    pub fn point_at(&self, share: f32) -> Vec3 {
        self.from + (self.to - self.from) * share
    }
}

impl<'w> Battlefield<'w> {
    /// For a processor, or for the code of an order. The battlefield has the units as they stood when the tick began.
    /// Between ticks, use [`Battle::battlefield`](crate::Battle::battlefield).
    pub fn of(world: &'w World) -> Self {
        Self::awake_unless(world, || true)
    }

    /// Its searches miss the dormant units. None of those is near a unit that moves, or in sight of an enemy.
    pub(crate) fn awake(world: &'w World) -> Self {
        Self::awake_unless(world, || false)
    }

    /// `needs_all` is asked only if any unit is dormant.
    pub(crate) fn awake_unless(world: &'w World, needs_all: impl FnOnce() -> bool) -> Self {
        if !world.resource::<UnitGrid>().is_current {
            world.resource_mut::<UnitGrid>().rebuild(world);
        }
        let grid = world.resource::<UnitGrid>();
        let is_complete = grid.has_dormant() && needs_all();
        let battlefield =
            Self { grid, roster: world.resource(), ground: world.resource(), is_complete };
        // It is built now, or each task of a parallel search would build it.
        battlefield.space();
        battlefield
    }

    #[inline]
    pub(crate) fn space(&self) -> &Space {
        if self.is_complete { self.whole_space() } else { &self.grid.awake }
    }

    /// With the dormant units, even if its own searches miss them.
    #[inline]
    pub(crate) fn whole_space(&self) -> &Space {
        if self.grid.has_dormant() {
            self.grid.complete(&self.roster, &self.ground)
        } else {
            &self.grid.awake
        }
    }

    /// The units that touch a ball.
    pub fn sphere(&self, centre: Vec3, radius: f32) -> Vec<Identity> {
        let mut found = Vec::new();
        self.in_sphere(centre, radius, |unit, _, _| found.push(unit));
        found
    }

    /// The units in a sector.
    pub fn sector(&self, sector: Sector) -> Vec<Identity> {
        let cosine = (sector.angle < 360.0).then(|| cos(0.5 * sector.angle.to_radians()));
        let (facing, mut found) = (sector.facing.normalize_or_zero(), Vec::new());
        self.space().touching(sector.apex.truncate(), sector.radius, |index| {
            let (unit, body) = self.unit(index);
            let offset = body.foot - sector.apex;
            if offset.z.abs() <= sector.height && is_ahead(facing, offset.truncate(), cosine) {
                found.push(unit);
            }
        });
        found
    }

    /// The units that touch a box whose sides lie along the axes.
    pub fn cuboid(&self, low: Vec3, high: Vec3) -> Vec<Identity> {
        let mut found = Vec::new();
        self.space().in_box(low.truncate(), high.truncate(), |index| {
            let (unit, body) = self.unit(index);
            found.extend((body.gap_to_box(low, high) == 0.0).then_some(unit));
        });
        found
    }

    /// The first thing on a line: a unit that passes `accept`, a wall or the ground.
    pub fn ray(
        &self,
        from: Vec3,
        to: Vec3,
        accept: impl FnMut(Identity) -> bool,
    ) -> Option<Contact> {
        self.sweep(from, to, 0.0, accept).into_iter().next()
    }

    /// The units that pass `accept` and that a moving ball touches, in order of contact. If the ball's centre meets a
    /// wall or the ground, that contact comes last, and the sweep ends there.
    pub fn sweep(
        &self,
        from: Vec3,
        to: Vec3,
        radius: f32,
        mut accept: impl FnMut(Identity) -> bool,
    ) -> Vec<Contact> {
        let blocked = self.ground.cast(from, to);
        let limit = blocked.unwrap_or(1.0);
        let sweep = Sweep { from, to, radius, limit, longest_step: 0.0, ignored_side: None };
        let scratch = Scratch::new();
        let mut touched = scratch.vec();
        self.sweep_among(&sweep, |unit| accept(unit).then_some(Vec2::ZERO), &mut touched);
        let contact = |share: f32, unit| Contact {
            unit,
            point: sweep.point_at(share),
            distance: (to - from).length() * share,
        };
        let units = touched.into_iter().map(|(share, unit)| contact(share, Some(unit)));
        units.chain(blocked.map(|share| contact(share, None))).collect()
    }

    /// Replaces `touched` by the units that a ball touches, in order, each with the share of the way at which it does.
    /// `step` gives a unit's own move meanwhile, or `None` to ignore the unit.
    #[inline]
    pub(crate) fn sweep_among(
        &self,
        sweep: &Sweep,
        mut step: impl FnMut(Identity) -> Option<Vec2>,
        touched: &mut ScratchVec<'_, (f32, Identity)>,
    ) {
        let Sweep { from, to, radius, limit, longest_step, ignored_side } = *sweep;
        touched.clear();
        let (start, end) = (from.truncate(), sweep.point_at(limit).truncate());
        self.space().rivals_along(start, end, radius + longest_step, ignored_side, |index| {
            let (unit, body) = self.unit(index);
            if min(from.z, to.z) - radius <= body.foot.z + body.height
                && let Some(step) = step(unit)
                && let travel = to - from - step.extend(0.0)
                && passes_near(start - body.position(), travel.truncate(), body.radius + radius)
                && let Some(share) = body.sweep(from, travel, radius)
                && share <= limit
            {
                touched.push((share, unit));
            }
        });
        touched.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    /// Up to `count` units that pass `accept`, by the distance across the ground to their edges.
    pub fn nearest(
        &self,
        point: Vec2,
        count: usize,
        mut accept: impl FnMut(Identity) -> bool,
    ) -> Vec<Identity> {
        let found = self.space().nearest(point, count, |index| accept(self.unit(index).0));
        found.into_iter().map(|index| self.unit(index).0).collect()
    }

    /// The height of the ground, without its walls.
    pub fn height_at(&self, point: Vec2) -> f32 {
        self.ground.height_at(point)
    }

    /// Whether two teams are the same or in one alliance.
    #[inline]
    pub fn are_allies(&self, a: Team, b: Team) -> bool {
        self.roster.side(a) == self.roster.side(b)
    }

    /// Visits each unit that touches a ball, with its gap from the centre.
    pub(crate) fn in_sphere(
        &self,
        centre: Vec3,
        radius: f32,
        mut visit: impl FnMut(Identity, Capsule, f32),
    ) {
        self.space().touching(centre.truncate(), radius, |index| {
            let (unit, body) = self.unit(index);
            let gap = body.gap(centre);
            if gap <= radius {
                visit(unit, body, gap);
            }
        });
    }

    /// The numbers of the unit at an index of the grid.
    #[inline]
    pub(crate) fn rules_of(&self, index: usize) -> &KindRules {
        self.roster.row(self.grid.bodies[index].gait)
    }

    #[inline]
    pub(crate) fn victim(&self, index: usize) -> Victim<'_> {
        let body = self.grid.bodies[index];
        self.victim_at(index, body.position, body.gait)
    }

    /// For a caller that has the unit's place and gait at hand.
    #[inline]
    pub(crate) fn victim_at(&self, index: usize, position: Vec2, gait: u16) -> Victim<'_> {
        let (GridUnit { unit, z }, rules) = (self.grid.units[index], self.roster.row(gait));
        let body = rules.body_at(position.extend(z));
        Victim { entity: unit.entity, team: unit.team, body, rules: Some(rules) }
    }

    #[inline]
    pub(crate) fn unit(&self, index: usize) -> (Identity, Capsule) {
        let (grid_unit, position) = (self.grid.units[index], self.grid.bodies[index].position);
        (grid_unit.unit, self.roster[grid_unit.unit.kind].body_at(position.extend(grid_unit.z)))
    }
}

/// False only if a point that moves from `from` by `travel` stays well over `reach` from the origin. It is much quicker
/// than a sweep.
#[inline]
fn passes_near(from: Vec2, travel: Vec2, reach: f32) -> bool {
    // No travel gives NaN, which is clamped to the start.
    let share = min(max(0.0, -from.dot(travel) / travel.length_squared()), 1.0);
    let reach = 1.01 * reach + 0.01;
    (from + travel * share).length_squared() <= reach * reach
}

/// Whether an offset is within the angle of `facing` that has this cosine. `None` is all round.
#[inline]
pub(crate) fn is_ahead(facing: Vec2, offset: Vec2, cosine: Option<f32>) -> bool {
    cosine.is_none_or(|cosine| facing.dot(offset) >= cosine * offset.length())
}
