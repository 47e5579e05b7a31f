//! Finds the queues of marching units, and follows the route from each to what holds it up.

use rayon::prelude::*;
use throng_ecs::World;
use throng_flow::Cell;
use throng_math::{Vec2, max, min};
use throng_sim::par_tasks;
use throng_tasks::Scratch;

use crate::map::crowding::MOUTH;
use crate::map::{Ground, Routes};
use crate::state::{
    Bend, KindRules, Locomotion, Movement, Position, Roster, Squad, SquadMember, Squads, Task,
    rows_of,
};

/// A unit is held up from this restraint on.
const HELD_UP: f32 = 0.3;
/// The ground is looked at in squares of this many metres. One is in a queue if held-up units cover this share of it.
const SQUARE: f32 = 4.0;
const LEAST_COVER: f32 = 0.3;
/// A way is narrow if it is at most this many metres wide.
const NARROW: f32 = 10.0;
/// A queue comes at such a way from one side if this share of it does.
const ONE_SIDED: f32 = 0.8;
/// The cause of a queue is at most this many metres past its head. Those at a fight are not counted as waiting.
const BEYOND: f32 = 18.0;
/// A queue is followed for at most this many metres, in steps of this many cells.
const LONGEST_QUEUE: f32 = 150.0;
const STEP: f32 = 0.7;
/// A route bends at a wall where it has turned by this sine.
const BEND_SINE: f32 = 0.3;
/// An obstacle of at most this many metres makes no bend, as a crowd passes on both sides of it.
const BOULDER: f32 = 12.0;
/// A crowd rounds a corner this many times as wide as a square of it would be, and at most this many metres wide.
const BEND_WIDTH: f32 = 0.7;
const WIDEST_BEND: f32 = 16.0;

/// The held-up units in one square.
pub(super) struct Queue {
    /// That of one of them.
    pub member: SquadMember,
    /// The square metres that they take up.
    pub area: f32,
    /// The narrowest way on their route, up to a little past the head of the queue.
    pub narrow_way: Option<NarrowWay>,
    /// The first corner there.
    pub bend: Option<Bend>,
}

#[derive(Clone, Copy)]
pub(super) struct NarrowWay {
    /// In metres.
    pub width: f32,
    /// The ends of the line of cells across it.
    pub across: [Cell; 2],
}

#[derive(Clone, Copy)]
struct Waiter {
    square: [u32; 2],
    position: Vec2,
    member: SquadMember,
    area: f32,
}

pub(super) struct Gauge<'a> {
    pub roster: &'a Roster,
    pub ground: &'a Ground,
    pub routes: &'a Routes,
    pub squads: &'a Squads,
}

fn square_at(point: Vec2) -> [u32; 2] {
    [(point.y / SQUARE) as u32, (point.x / SQUARE) as u32]
}

/// Sorts the queues by door. A door keeps its bend only if its crowd comes from one side: from both, it is full as it is.
fn keep_bends_into_doors(queues: &mut [Queue]) {
    let door = |queue: &Queue| queue.narrow_way.map(|way| (way.across[0].y, way.across[0].x));
    queues.sort_by_key(door);
    for own in
        queues.chunk_by_mut(|a, b| door(a) == door(b)).filter(|own| own[0].narrow_way.is_some())
    {
        let total: f32 = own.iter().map(|it| it.area).sum();
        let has_most = |&side: &f32| {
            let turning = own.iter().filter(|it| it.bend.is_some_and(|bend| bend.outside == side));
            turning.map(|it| it.area).sum::<f32>() >= ONE_SIDED * total
        };
        let side = [-1.0, 1.0].into_iter().find(has_most);
        own.iter_mut()
            .for_each(|queue| queue.bend = queue.bend.filter(|it| Some(it.outside) == side));
    }
}

impl Gauge<'_> {
    /// On plain ground no queue has a cause that a route could avoid.
    pub fn queues(&self, world: &World) -> Vec<Queue> {
        if self.ground.is_plain() {
            return Vec::new();
        }
        // One waiter speaks for each square.
        let mut squares = self.waiters(world);
        squares.sort_by_key(|it| it.square);
        squares.dedup_by(|later, first| {
            first.area += if later.square == first.square { later.area } else { 0.0 };
            later.square == first.square
        });
        squares.retain(|it| it.area > LEAST_COVER * SQUARE * SQUARE);
        let is_queue =
            |place: Vec2| squares.binary_search_by_key(&square_at(place), |it| it.square).is_ok();
        let mut queues: Vec<Queue> =
            par_tasks(&squares).filter_map(|waiter| self.follow(waiter, is_queue)).collect();
        keep_bends_into_doors(&mut queues);
        self.drop_bends_beside_doors(&mut queues);
        queues
    }

    /// Those who see the post of a door, but not the door, would swing wide of it and block it.
    fn drop_bends_beside_doors(&self, queues: &mut [Queue]) {
        let mut doors = Vec::from_iter(queues.iter().filter_map(|it| Some(it.narrow_way?.across)));
        doors.dedup();
        let posts =
            Vec::from_iter(doors.iter().flatten().map(|&end| self.ground.area_of(end).centre()));
        for queue in queues.iter_mut().filter(|it| it.narrow_way.is_none()) {
            queue.bend =
                queue.bend.filter(|it| posts.iter().all(|post| post.distance(it.corner) > NARROW));
        }
    }

    fn waiters(&self, world: &World) -> Vec<Waiter> {
        let (mut waiters, mut units) =
            (Vec::new(), world.query::<(&Position, &SquadMember, &Movement, &Locomotion)>());
        let (roster, ground, squads) = (self.roster, self.ground, self.squads);
        units.par_emit(&mut waiters, |chunk, waiters| {
            let (positions, members, movements, locomotions) = chunk.slices();
            let states = movements.iter().zip(locomotions);
            for &mut row in rows_of(
                &Scratch::new(),
                states.map(|(&it, own)| (it == Movement::APPROACHING) & (own.restraint > HELD_UP)),
            ) {
                let (Position(position), member) = (positions[row], members[row]);
                let Some(squad) = squads.get(member).filter(|it| !it.ranks.are_kept()) else {
                    continue;
                };
                let has_come = squad.camp.is_some_and(|camp| {
                    position.distance(camp.centre) < camp.radius * ground.cell
                        && ground.walls.is_clear(position, camp.centre)
                });
                let width = 2.0 * roster[squad.kind].gait.radius;
                waiters.extend((!has_come).then_some(Waiter {
                    square: square_at(position),
                    position,
                    member,
                    area: width * width,
                }));
            }
        });
        waiters
    }

    fn follow(&self, waiter: &Waiter, is_queue: impl Fn(Vec2) -> bool) -> Option<Queue> {
        let (squad, mut place) = (self.squads.get(waiter.member)?, waiter.position);
        let (kind, step, field) =
            (&self.roster[squad.kind], STEP * self.ground.cell, squad.field()?);
        let (mut beyond, mut narrowest, mut bend) = (0.0, None::<NarrowWay>, None);
        // The direction of the route a few steps back.
        let mut before = self.routes.peek(field, place)?;
        let mut overrun = 0.0;
        for _ in 0..(LONGEST_QUEUE / step) as u32 {
            // The route of a seek ends at the first enemy, who may stand in the mouth of a door.
            let onward = || {
                overrun += step;
                let is_open = overrun < MOUTH && !self.ground.walls_for(kind).is_solid(place);
                (squad.tasks.first() == Some(&Task::Seek) && is_open).then_some(before)
            };
            let Some(way) =
                self.routes.peek(field, place).or_else(onward).filter(|_| beyond < BEYOND)
            else {
                break;
            };
            let middle = self.ground.area_of(self.ground.cell_at(place)).centre();
            let room = self.ground.walls_for(kind).room(middle);
            if room < 0.5 * NARROW {
                narrowest = self.narrow_ways(kind, middle, way).fold(narrowest, |best, it| {
                    best.filter(|best| best.width <= it.width).or(Some(it))
                });
            }
            if bend.is_none() && room <= self.ground.cell && before.perp_dot(way).abs() > BEND_SINE
            {
                bend = self.bend(squad, kind, place, way, -before.perp_dot(way).signum());
            }
            (place, before) = (place + way * step, before.lerp(way, 0.3).normalize_or(way));
            beyond = if is_queue(place) { 0.0 } else { beyond + step };
        }
        let room = narrowest.map_or(f32::INFINITY, |way| way.width - 2.0 * kind.gait.radius);
        let bend = bend.map(|bend| Bend { width: min(bend.width, room), ..bend });
        let bend = bend.filter(|bend| bend.width > 4.0 * kind.gait.radius);
        Some(Queue { member: waiter.member, area: waiter.area, narrow_way: narrowest, bend })
    }

    /// The lines across a route at the middle of a cell, along its row or its column, that soon end in walls.
    fn narrow_ways(
        &self,
        kind: &KindRules,
        middle: Vec2,
        way: Vec2,
    ) -> impl Iterator<Item = NarrowWay> {
        let ground = self.ground;
        [Vec2::X, Vec2::Y].into_iter().filter(move |across| across.dot(way).abs() < 0.8).filter_map(
            move |across| {
                let run = |way| ground.free_run(kind, middle, way, NARROW, 0.0);
                let back = Some(run(-across)).filter(|&back| back < NARROW)?;
                let on = run(across);
                let width = ((back + on) / ground.cell).round() * ground.cell;
                let ends = [0.5 * ground.cell - back, on - 0.5 * ground.cell];
                (width > 0.0 && width <= NARROW).then(|| NarrowWay {
                    width,

                    across: ends.map(|end| ground.cell_at(middle + across * end)),
                })
            },
        )
    }

    /// `outside` is 1 if the outside of the turn is on the left.
    fn bend(
        &self,
        squad: &Squad,
        kind: &KindRules,
        corner: Vec2,
        way: Vec2,
        outside: f32,
    ) -> Option<Bend> {
        let (outward, near) = (way.perp() * outside, 3.0 * self.ground.cell);
        let is_wall =
            |way: Vec2| self.ground.free_run(kind, corner, way.normalize(), near, BOULDER) < near;
        [way - outward, -outward, -way - outward].into_iter().any(is_wall).then_some(())?;
        let wanted = min(
            BEND_WIDTH * 2.0 * kind.gait.radius * (squad.progress.members as f32).sqrt(),
            WIDEST_BEND,
        );
        let width =
            max(0.0, self.ground.free_run(kind, corner, outward, wanted + 1.0, BOULDER) - 1.0);
        Some(Bend { corner, outside, width, age: 0 })
    }
}
