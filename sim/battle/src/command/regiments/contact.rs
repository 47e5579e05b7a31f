//! Finds the enemies that are near a regiment, by searching from points round its edge.

use throng_ecs::Lookup;
use throng_math::{Vec2, max, min};

use crate::map::{Battlefield, FogOfWar};
use crate::state::{Anchor, Profile, Squad, SquadMember, Squads};

/// The points are at least this many metres apart, and there are at most this many on a side.
const LEAST_INTERVAL: f32 = 8.0;
const MAX_POINTS: f32 = 48.0;
/// A search gives up after this many enemies that do not count.
const PATIENCE: u32 = 16;

pub(super) struct Scout<'a> {
    pub battlefield: &'a Battlefield<'a>,
    pub fog: &'a FogOfWar,
    pub squads: &'a Squads,
    pub members: &'a Lookup<'a, &'static SquadMember>,
}

#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// The least distance from the regiment's edge to an enemy.
    pub gap: f32,
    /// The direction of the enemies, with the nearer counting more.
    pub way: Vec2,
}

impl Scout<'_> {
    /// The nearest enemy in view of a point that a squad could target, and that does not run away.
    pub fn nearest(&self, squad: &Squad, point: Vec2, reach: f32) -> Option<Vec2> {
        let Battlefield { roster, grid, .. } = self.battlefield;
        let (side, seeks) = (
            roster.side(squad.team),
            &roster.matchups(roster.of(squad.kind, squad.team, Profile(0))).seeks,
        );
        let counts = |index: usize, place: Vec2| {
            let unit = grid.units[index].unit;
            let is_routing = || {
                self.members
                    .get(unit.entity)
                    .and_then(|&it| self.squads.get(it))
                    .is_some_and(Squad::is_routing)
            };
            seeks[unit.kind.index()]
                && self.fog.shows(side, place, roster[unit.kind].gait.radius)
                && !is_routing()
        };
        self.battlefield
            .space()
            .nearest_rival(point, reach, side, PATIENCE, counts)
            .map(|index| grid.bodies[index].position)
    }

    /// `None` if no such enemy is within `reach` of the box round the anchor's slots.
    pub fn contact(&self, squad: &Squad, anchor: &Anchor, reach: f32) -> Option<Contact> {
        let (side, size) = (self.battlefield.roster.side(squad.team), anchor.high - anchor.low);
        if !self.battlefield.space().may_have_rival_near(
            anchor.position,
            anchor.reach() + reach,
            side,
        ) {
            return None;
        }
        let steps = size.map(|length| min(max((length / LEAST_INTERVAL).round(), 1.0), MAX_POINTS));
        let (mut gap, mut way) = (f32::INFINITY, Vec2::ZERO);
        for (x, y) in (0..=steps.x as u32).flat_map(|x| (0..=steps.y as u32).map(move |y| (x, y))) {
            if ![0, steps.x as u32].contains(&x) && ![0, steps.y as u32].contains(&y) {
                continue;
            }
            let point = anchor.place(anchor.low + size * Vec2::new(x as f32, y as f32) / steps);
            let Some(enemy) =
                self.nearest(squad, point, max(reach, 0.5 * (size / steps).max_element()))
            else {
                continue;
            };
            // From the middle line of the regiment, so that an enemy among its ranks still has a direction.
            let local = anchor.local(enemy);
            let inside = Vec2::new(
                min(max(local.x, anchor.low.x), anchor.high.x),
                min(max(local.y, anchor.low.y), anchor.high.y),
            );
            let (inset, distance) = (0.5 * min(size.x, size.y), local.distance(inside));
            let middle = Vec2::new(
                min(max(local.x, anchor.low.x + inset), anchor.high.x - inset),
                min(max(local.y, anchor.low.y + inset), anchor.high.y - inset),
            );
            gap = min(gap, distance);
            way += anchor.facing.rotate((local - middle).normalize_or_zero()) / (1.0 + distance);
        }
        (gap <= reach).then(|| Contact { gap, way: way.normalize_or(anchor.facing) })
    }
}
