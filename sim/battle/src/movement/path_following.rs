//! Where a squad's task sends one of its members next.

use throng_flow::Way;
use throng_math::Vec2;

use crate::map::{Ground, Routes};
use crate::state::{Camp, KindRules, Roster, Squad, Task};

/// Within this many cells of its goal, a unit with an open way walks straight there.
const FINAL_APPROACH: f32 = 8.0;
/// A way of at most this many times the straight distance leads round only small things.
const DETOUR: f32 = 1.2;

pub(crate) struct Guide<'a> {
    pub roster: &'a Roster,
    pub ground: &'a Ground,
    pub routes: &'a Routes,
}

/// The part of a route that starts where a unit is.
pub(crate) struct Leg<'a> {
    pub aim: Aim<'a>,
    /// The cost of the rest of the route, in metres of open ground; `None` until it is known.
    pub left: Option<f32>,
    pub in_camp: bool,
}

pub(crate) enum Aim<'a> {
    /// It has no way to go.
    Nowhere,
    /// It is where an enemy was last seen, and has no target.
    Search,
    /// It keeps on as it was, until its field is ready.
    Onward,
    Along(Vec2),
    /// Straight to a point, to stop there.
    At(Vec2),
    /// Straight to its own place in a formation.
    Post(Vec2),
    /// With the crowd in a loose camp. If a wall hides its centre, this is the way round.
    Huddle(&'a Camp, Option<Vec2>),
}

impl Guide<'_> {
    /// `None` for a task that is not one of going somewhere.
    #[inline(always)]
    pub fn leg<'s>(&self, squad: &'s Squad, position: Vec2, post: Vec2) -> Option<Leg<'s>> {
        let goal = match squad.tasks.first()? {
            Task::Hold => return None,
            Task::March(march) => Some(squad.camp.as_ref().map_or(march.to, |camp| camp.centre)),
            Task::Attack(_) | Task::Seek => squad.lure,
        };
        let kind = &self.roster[squad.kind];
        let way = match squad.field() {
            Some(_) if goal.is_some() && self.ground.is_plain() => Way::Arrived,
            Some(field) => self.routes.way(field, position),
            None if kind.gait.flies => Way::Arrived,
            None => Way::NoRoute,
        };
        let straight = |end: Vec2| Leg {
            aim: Aim::At(end),
            left: Some(position.distance(end)),
            in_camp: false,
        };
        let leg = match (way, goal) {
            (Way::Toward { direction, distance }, _) => {
                Leg { aim: Aim::Along(direction), left: Some(distance), in_camp: false }
            }
            (Way::Arrived, Some(goal)) => straight(self.ground.bounds().clamp(goal)),
            (Way::Arrived, None) => Leg { aim: Aim::Search, left: Some(0.0), in_camp: false },
            (Way::Pending, goal) => {
                Leg { aim: goal.map_or(Aim::Onward, Aim::At), left: None, in_camp: false }
            }
            _ => Leg { aim: Aim::Nowhere, left: Some(0.0), in_camp: false },
        };
        Some(match (&squad.camp, leg.left, &leg.aim) {
            (Some(camp), Some(left), Aim::Along(_) | Aim::At(_)) => {
                let post = squad.has_posts().then_some(post);
                self.approach(camp, kind, position, post, left / self.ground.cell, leg)
            }
            _ => leg,
        })
    }

    /// Leaves the field for a straight line, once the camp is near and the way is open.
    #[inline(always)]
    fn approach<'s>(
        &self,
        camp: &'s Camp,
        kind: &KindRules,
        position: Vec2,
        post: Option<Vec2>,
        cells: f32,
        leg: Leg<'s>,
    ) -> Leg<'s> {
        let in_camp = cells <= camp.radius;
        let distance = position.distance(camp.centre);
        if post.is_none() && in_camp && distance <= camp.core {
            // Boulders must not keep a crowd from spreading round its centre, but a long wall does.
            let is_near = cells <= DETOUR * distance / self.ground.cell + FINAL_APPROACH;
            return match (self.ground.is_open(position, camp.centre, kind), &leg.aim) {
                (true, _) => Leg { aim: Aim::Huddle(camp, None), left: Some(distance), in_camp },
                (false, &Aim::Along(way)) if is_near => {
                    Leg { aim: Aim::Huddle(camp, Some(way)), in_camp, ..leg }
                }
                _ => Leg { in_camp, ..leg },
            };
        }
        let (aim, end) = match post {
            Some(post) if cells <= camp.radius + FINAL_APPROACH => (Aim::Post(post), post),
            None if cells <= FINAL_APPROACH => (Aim::At(camp.centre), camp.centre),
            _ => return Leg { in_camp, ..leg },
        };
        match self.ground.is_open(position, end, kind) {
            true => Leg { aim, left: Some(position.distance(end)), in_camp },
            false => Leg { in_camp, ..leg },
        }
    }
}
