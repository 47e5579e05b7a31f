//! Looks along a regiment's route: where to head so that its whole width passes, and how much room there is.
//!
//! A flow field leads one unit, and touches each corner. So the survey traces it ahead, measures the room to each side
//! of each point, and moves the point aside by as much as the formation would overlap a wall there.

use throng_flow::{FieldId, Way};
use throng_math::{Vec2, max, min};

use super::steer::small_obstacle;
use crate::map::{Ground, Routes};
use crate::state::{Anchor, KindRules};

/// The trace's step, in cells. It is short enough to land in every door.
const STEP: f32 = 0.7;
/// A regiment looks this many metres beyond its own front, and as far again as it is wide, up to `FARTHEST_LOOK`.
const LEAST_LOOK: f32 = 8.0;
const FARTHEST_LOOK: f32 = 40.0;
/// A formation keeps this many metres from a wall.
const MARGIN: f32 = 0.5;
/// A route that ends within this many cells of its goal ends at the goal itself.
const AT_GOAL: f32 = 2.5;

pub(super) struct Surveyor<'a> {
    pub ground: &'a Ground,
    pub routes: &'a Routes,
    pub kind: &'a KindRules,
    pub field: Option<FieldId>,
    /// `None` for a seek.
    pub goal: Option<Vec2>,
}

pub(super) struct Survey {
    /// The point to head for, and whether the route ends there.
    pub aim: Vec2,
    pub is_end: bool,
    /// The cost of the rest of the route.
    pub left: f32,
    /// The least width of the way ahead.
    pub room: f32,
}

/// A point of the route.
#[derive(Clone, Copy)]
struct Point {
    place: Vec2,
    direction: Vec2,
    left: f32,
    /// The metres from the anchor, along the route.
    along: f32,
}

enum Ending {
    /// The trace is as long as was asked, or has met a tile that is not ready.
    Open,
    At(Vec2),
    Nowhere,
}

/// Where a regiment that files through a narrow way can form again.
pub(super) enum Station {
    At(Vec2, Vec2),
    /// Not before this point.
    Beyond(Vec2),
    End(Vec2),
}

impl Surveyor<'_> {
    /// `None` while the route is not ready.
    pub fn survey(&self, anchor: &Anchor) -> Option<Survey> {
        let (from, width) = (anchor.position, anchor.width());
        if let Some(end) = self.goal.filter(|_| self.kind.gait.flies || self.ground.is_plain()) {
            let aim = self.ground.bounds().clamp(end);
            return Some(Survey {
                aim,
                is_end: true,
                left: from.distance(aim),
                room: f32::INFINITY,
            });
        }
        let (points, ending) =
            self.trace(from, anchor.high.x + LEAST_LOOK + min(width, FARTHEST_LOOK));
        let (left, room) = (points.first().map_or(0.0, |it| it.left), f32::INFINITY);
        match ending {
            Ending::At(end) if self.sees(from, end, width) => {
                return Some(Survey {
                    aim: end,
                    is_end: true,
                    left: max(left, from.distance(end)),
                    room,
                });
            }
            Ending::Nowhere if points.is_empty() => {
                return Some(Survey { aim: from, is_end: true, left, room });
            }
            _ => {}
        }
        let seen = points.iter().take_while(|point| self.sees(from, point.place, width)).last()?;
        let straight = (seen.place + seen.direction * STEP * self.ground.cell - from)
            .normalize_or(seen.direction);
        let mut survey = Survey {
            aim: from + straight * max(seen.along, LEAST_LOOK),
            is_end: false,
            left,
            room,
        };
        // The greatest turn away from a wall on each side, as its sine.
        let mut turns = [0.0; 2];
        for point in points.iter().filter(|point| point.left > 0.5 * width) {
            let (room, shift) = self.measure(point, width);
            survey.room = min(survey.room, room);
            let offset = point.place + point.direction.perp() * shift - from;
            let way = (offset + straight * max(0.0, LEAST_LOOK - offset.dot(straight)))
                .normalize_or(straight);
            if shift != 0.0 {
                let side = usize::from(shift > 0.0);
                turns[side] = max(turns[side], straight.perp_dot(way) * shift.signum());
            }
        }
        let sine = turns[1] - turns[0];
        let way = straight.rotate(Vec2::new(max(0.0, 1.0 - sine * sine).sqrt(), sine));
        if self.sees(from, from + way * LEAST_LOOK, width) {
            survey.aim = from + way * max(seen.along, LEAST_LOOK);
        }
        Some(survey)
    }

    /// For an anchor that is at or before a narrow way.
    pub fn station(&self, anchor: &Anchor) -> Station {
        let (width, behind) = (anchor.width(), LEAST_LOOK - anchor.low.x);
        let needed = behind + anchor.high.x + 2.0 * (LEAST_LOOK + min(width, FARTHEST_LOOK));
        let (points, ending) = self.trace(anchor.position, 2.0 * needed);
        let mut narrow =
            Point { place: anchor.position, direction: anchor.facing, left: 0.0, along: 0.0 };
        for (at, point) in points.iter().enumerate() {
            if self.measure(point, width).0 < width {
                narrow = *point;
            } else if point.along - narrow.along >= needed {
                let there = points[..=at]
                    .iter()
                    .find(|it| it.along >= narrow.along + behind)
                    .unwrap_or(point);
                let shift = self.measure(there, width).1;
                return Station::At(there.place + there.direction.perp() * shift, there.direction);
            }
        }
        match ending {
            Ending::At(end) => Station::End(end),
            Ending::Open | Ending::Nowhere => Station::Beyond(narrow.place),
        }
    }

    pub fn left_at(&self, place: Vec2) -> Option<f32> {
        match self.routes.way(self.field?, place) {
            Way::Toward { distance, .. } => Some(distance),
            Way::Pending => None,
            _ => Some(0.0),
        }
    }

    /// Whether only small obstacles are between two points.
    pub fn sees(&self, from: Vec2, to: Vec2, width: f32) -> bool {
        let (way, distance) = (self.ground.bounds().clamp(to) - from).normalize_and_length();
        let distance = distance - 0.05 * self.ground.cell;
        self.kind.gait.flies
            || self.ground.free_run(self.kind, from, way, distance, small_obstacle(width))
                >= distance
    }

    fn trace(&self, mut place: Vec2, length: f32) -> (Vec<Point>, Ending) {
        let (Some(field), step, mut points) = (self.field, STEP * self.ground.cell, Vec::new())
        else {
            return (Vec::new(), Ending::Nowhere);
        };
        while points.len() as f32 * step < length {
            let goal = self.goal.map(|goal| self.ground.bounds().clamp(goal));
            let goal = goal.filter(|&it| {
                it.distance(place) < AT_GOAL * self.ground.cell
                    && self.ground.is_unblocked(place, it, self.kind)
            });
            match (self.routes.way(field, place), goal) {
                (_, Some(goal)) => return (points, Ending::At(goal)),
                (Way::Toward { direction, distance }, _) => {
                    points.push(Point {
                        place,
                        direction,
                        left: distance,
                        along: points.len() as f32 * step,
                    });
                    place += direction * step;
                }
                (Way::Arrived, _) => {
                    return (
                        points,
                        Ending::At(self.ground.area_of(self.ground.cell_at(place)).centre()),
                    );
                }
                (Way::Pending, _) => break,
                _ => return (points, Ending::Nowhere),
            }
        }
        (points, Ending::Open)
    }

    /// The width of the way at a point, and how far to the left of it a formation's middle must pass.
    fn measure(&self, point: &Point, width: f32) -> (f32, f32) {
        let (half, across) = (0.5 * width + MARGIN, point.direction.perp());
        let run = |way| {
            self.ground.free_run(self.kind, point.place, way, 2.0 * half, small_obstacle(width))
        };
        let (left, right) = (run(across), run(-across));
        let shift = if left + right < 2.0 * half {
            0.5 * (left - right)
        } else {
            max(0.0, half - right) - max(0.0, half - left)
        };
        (left + right, shift)
    }
}
