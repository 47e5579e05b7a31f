//! Path following: where a squad's task sends one of its units next.

use throng_flow::Way;
use throng_math::Vec2;

use crate::map::{Ground, Routes};
use crate::state::{Camp, KindRules, Roster, Squad, Task};

/// Within this many cells of its goal, a unit walks straight there if nothing is in the way.
const FINAL_APPROACH: f32 = 8.0;
/// A route of at most this many times the straight distance only goes round small obstacles.
const DETOUR: f32 = 1.2;

pub(crate) struct PathFollower<'a> {
    pub roster: &'a Roster,
    pub ground: &'a Ground,
    pub routes: &'a Routes,
}

/// What a route says at a unit's position.
pub(crate) struct PathStep<'a> {
    pub steering: Steering<'a>,
    /// The cost of the rest of the route, in metres of open ground; `None` until it is known.
    pub left: Option<f32>,
    pub in_camp: bool,
}

pub(crate) enum Steering<'a> {
    /// The unit has no route.
    Nowhere,
    /// The unit is where an enemy was last seen, and has no target.
    Search,
    /// The unit keeps its heading until its flow field is ready.
    Onward,
    Along(Vec2),
    /// Straight to a point, to stop there.
    At(Vec2),
    /// Straight to its formation slot.
    Slot(Vec2),
    /// With the crowd in a loose camp. If a wall hides the camp's centre, this has the direction round it.
    InCamp(&'a Camp, Option<Vec2>),
}

impl PathFollower<'_> {
    /// `None` if the squad is idle or holds.
    #[inline(always)]
    pub fn step<'s>(&self, squad: &'s Squad, position: Vec2, slot: Vec2) -> Option<PathStep<'s>> {
        let goal = match squad.tasks.first()? {
            Task::Hold => return None,
            Task::March(march) => Some(squad.camp.as_ref().map_or(march.to, |camp| camp.centre)),
            Task::Attack(_) | Task::Seek => squad.pursuit_point,
        };
        let kind = &self.roster[squad.kind];
        if squad.is_going_home() && self.ground.is_open(position, slot, kind) {
            let left = Some(position.distance(slot));
            return Some(PathStep { steering: Steering::Slot(slot), left, in_camp: true });
        }
        let way = match squad.field() {
            Some(_) if goal.is_some() && self.ground.is_plain() => Way::Arrived,
            Some(field) => self.routes.way(field, position),
            None if kind.gait.flies => Way::Arrived,
            None => Way::NoRoute,
        };
        let straight = |end: Vec2| PathStep {
            steering: Steering::At(end),
            left: Some(position.distance(end)),
            in_camp: false,
        };
        let step = match (way, goal) {
            (Way::Toward { direction, distance }, _) => PathStep {
                steering: Steering::Along(direction),
                left: Some(distance),
                in_camp: false,
            },
            (Way::Arrived, Some(goal)) => straight(self.ground.bounds().clamp(goal)),
            (Way::Arrived, None) => {
                PathStep { steering: Steering::Search, left: Some(0.0), in_camp: false }
            }
            (Way::Pending, goal) => PathStep {
                steering: goal.map_or(Steering::Onward, Steering::At),
                left: None,
                in_camp: false,
            },
            _ => PathStep { steering: Steering::Nowhere, left: Some(0.0), in_camp: false },
        };
        Some(match (&squad.camp, step.left, &step.steering) {
            (Some(camp), Some(left), Steering::Along(_) | Steering::At(_)) => {
                let slot = squad.has_slots().then_some(slot);
                self.approach(camp, kind, position, slot, left / self.ground.cell, step)
            }
            _ => step,
        })
    }

    /// Leaves the flow field for a straight line, once the camp is near and nothing is in the way.
    #[inline(always)]
    fn approach<'s>(
        &self,
        camp: &'s Camp,
        kind: &KindRules,
        position: Vec2,
        slot: Option<Vec2>,
        cells: f32,
        step: PathStep<'s>,
    ) -> PathStep<'s> {
        let in_camp = cells <= camp.radius;
        let distance = position.distance(camp.centre);
        if slot.is_none() && in_camp && distance <= camp.core {
            // Boulders must not keep a crowd from spreading round its centre, but a long wall does.
            let is_near = cells <= DETOUR * distance / self.ground.cell + FINAL_APPROACH;
            return match (self.ground.is_open(position, camp.centre, kind), &step.steering) {
                (true, _) => PathStep {
                    steering: Steering::InCamp(camp, None),
                    left: Some(distance),
                    in_camp,
                },
                (false, &Steering::Along(way)) if is_near => {
                    PathStep { steering: Steering::InCamp(camp, Some(way)), in_camp, ..step }
                }
                _ => PathStep { in_camp, ..step },
            };
        }
        let (steering, end) = match slot {
            Some(slot) if cells <= camp.radius + FINAL_APPROACH => (Steering::Slot(slot), slot),
            None if cells <= FINAL_APPROACH => (Steering::At(camp.centre), camp.centre),
            _ => return PathStep { in_camp, ..step },
        };
        match self.ground.is_open(position, end, kind) {
            true => PathStep { steering, left: Some(position.distance(end)), in_camp },
            false => PathStep { in_camp, ..step },
        }
    }
}
