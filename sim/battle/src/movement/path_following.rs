//! Path following: where a squad's task sends one of its units next.

use throng_flow::Way;
use throng_math::Vec2;

use crate::map::{Ground, Routes};
use crate::state::{Anchor, Camp, KindRules, Ranks, Regiments, Roster, Squad, Stage, Task};

/// Within this many cells of its goal, a unit walks straight there if nothing is in the way.
const FINAL_APPROACH: f32 = 8.0;
/// A route of at most this many times the straight distance only goes round small obstacles.
const DETOUR: f32 = 1.2;

pub(crate) struct PathFollower<'a> {
    pub roster: &'a Roster,
    pub ground: &'a Ground,
    pub routes: &'a Routes,
    pub regiments: &'a Regiments,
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
    /// The unit is ahead of its regiment.
    Wait,
    /// Its flow field is not ready. It keeps its heading, or if it has none it makes for this point.
    Onward(Option<Vec2>),
    Along(Vec2),
    /// Straight to a point, to stop there.
    At(Vec2),
    /// Straight to its post.
    Post(Vec2),
    /// Straight to where its slot is, and on with it.
    Slot(Vec2, &'a Anchor),
    /// With the crowd in a loose camp. If a wall hides the camp's centre, this has the direction round it.
    InCamp(&'a Camp, Option<Vec2>),
}

impl<'s> PathFollower<'s> {
    /// `None` if the squad is idle or holds.
    #[inline(always)]
    pub fn step(&self, squad: &'s Squad, position: Vec2, slot: Vec2) -> Option<PathStep<'s>> {
        let goal = match squad.tasks.first()? {
            Task::Hold => return None,
            Task::March(march) => Some(squad.camp.as_ref().map_or(march.to, |camp| camp.centre)),
            Task::Attack(_) | Task::Seek => squad.pursuit_point,
        };
        let kind = &self.roster[squad.kind];
        if squad.is_going_home() && self.ground.is_open(position, slot, kind) {
            let left = Some(position.distance(slot));
            return Some(PathStep { steering: Steering::Post(slot), left, in_camp: true });
        }
        let anchor = self.anchor_of(squad);
        if let Some(step) = anchor
            .filter(|_| squad.ranks.are_kept())
            .and_then(|it| self.to_slot(it, kind, position, slot))
        {
            return Some(step);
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
            (Way::Pending, goal) => {
                PathStep { steering: Steering::Onward(goal), left: None, in_camp: false }
            }
            _ => PathStep { steering: Steering::Nowhere, left: Some(0.0), in_camp: false },
        };
        Some(match (anchor, &squad.camp, step.left, &step.steering) {
            (Some(anchor), ..) => self.rejoin(anchor, kind, position, slot, step),
            (_, Some(camp), Some(left), Steering::Along(_) | Steering::At(_)) => {
                self.approach(camp, kind, position, left / self.ground.cell, step)
            }
            _ => step,
        })
    }

    #[inline]
    pub fn anchor_of(&self, squad: &Squad) -> Option<&'s Anchor> {
        self.regiments.anchor(squad.regiment).filter(|_| squad.ranks != Ranks::None)
    }

    /// `None` if something is between the unit and its slot.
    #[inline(always)]
    fn to_slot(
        &self,
        anchor: &'s Anchor,
        kind: &KindRules,
        position: Vec2,
        slot: Vec2,
    ) -> Option<PathStep<'s>> {
        let place = anchor.place(slot);
        let is_open = self.ground.is_unblocked(position, self.ground.bounds().clamp(place), kind);
        is_open.then(|| PathStep {
            steering: Steering::Slot(place, anchor),
            left: anchor.left.map(|left| left + position.distance(place)),
            in_camp: anchor.stage == Stage::Arrived,
        })
    }

    /// For a member of a formation that follows the route by itself: takes it to its slot, or has it wait for the rest.
    fn rejoin(
        &self,
        anchor: &'s Anchor,
        kind: &KindRules,
        position: Vec2,
        slot: Vec2,
        step: PathStep<'s>,
    ) -> PathStep<'s> {
        let Some((own, left)) =
            step.left.zip(anchor.left).filter(|_| anchor.stage != Stage::Filing)
        else {
            return step;
        };
        let near = anchor.reach() + FINAL_APPROACH * self.ground.cell;
        let in_camp = anchor.stage == Stage::Arrived && own <= near;
        let is_near = anchor.stage == Stage::Gathering && own <= left + near;
        match is_near.then(|| self.to_slot(anchor, kind, position, slot)).flatten() {
            Some(step) => step,
            None if own < left - near => PathStep { steering: Steering::Wait, ..step },
            None => PathStep { in_camp, ..step },
        }
    }

    /// Leaves the flow field for a straight line, once the camp is near and nothing is in the way.
    #[inline(always)]
    fn approach(
        &self,
        camp: &'s Camp,
        kind: &KindRules,
        position: Vec2,

        cells: f32,
        step: PathStep<'s>,
    ) -> PathStep<'s> {
        let in_camp = cells <= camp.radius;
        let distance = position.distance(camp.centre);
        if in_camp && distance <= camp.core {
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
        match cells <= FINAL_APPROACH && self.ground.is_open(position, camp.centre, kind) {
            true => PathStep { steering: Steering::At(camp.centre), left: Some(distance), in_camp },
            false => PathStep { in_camp, ..step },
        }
    }
}
