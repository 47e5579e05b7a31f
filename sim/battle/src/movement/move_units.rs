//! Each unit steers, takes a step, is pushed out of its neighbours, and slides along any wall.

use bytemuck::{cast_ref, cast_slice_mut};
use throng_crowd::{Ball, Body, Course, Crowd, Look, Method, Motion, Walkers};
use throng_ecs::{Commands, World};
use throng_math::Vec2;
use throng_sim::Time;
use throng_tasks::Scratch;

use crate::map::{Ground, UnitGrid};
use crate::movement::contact_solver;
use crate::movement::manner::{Bearing, Manner, NO_ROUTE};
use crate::rules::ContactMethod;
use crate::state::{
    Conditions, Facing, Footing, Heading, Locomotion, Movement, PatchStagger, Position, Regiments,
    Roster, SpeedFactor, SquadMember, Squads, Stagger, keep_rows, now, rows_of,
};

/// A chaser that the crowd restrains this much has no room to swerve, and looks round half as often.
const JAMMED_RESTRAINT: f32 = 0.45;

/// A member of a formation avoids others only once the crowd restrains it this much.
const JOSTLED_RESTRAINT: f32 = 0.3;

pub(crate) fn new() -> impl FnMut(&World, &mut Commands) {
    let (mut crowd, mut courses, mut balls) = (Crowd::new(), Vec::new(), Vec::new());
    move |world, commands| {
        run(world, &mut crowd, &mut courses, &mut balls);
        super::carry::run(world, commands);
    }
}

fn run(world: &World, crowd: &mut Crowd, courses: &mut Vec<Course>, balls: &mut Vec<Ball>) {
    let (roster, ground, units) =
        (world.resource::<Roster>(), world.resource::<Ground>(), world.resource::<UnitGrid>());
    let number = world.resource::<Time>().tick();
    let (now, stagger) = (now(world), PatchStagger::new(roster.rules.seed, now(world)));
    let method = match roster.rules.contacts.method {
        ContactMethod::Jacobi => Method::Jacobi,
        ContactMethod::GaussSeidel => Method::GaussSeidel,
    };
    crowd.configure(method, roster.rules.contacts.iterations);
    crowd.set_backward(number % 2 == 1);
    let tick = crowd.begin(&units.awake, &ground.walls);
    let (squads, regiments) = (world.resource::<Squads>(), world.resource::<Regiments>());
    let scratch = Scratch::new();
    let manners = &*scratch.slice(
        squads
            .0
            .iter()
            .map(|it| it.as_ref().map_or(Manner::IDLE, |it| Manner::of(it, &roster, &regiments))),
    );
    let manner = |member: SquadMember| manners.get(member.0 as usize).unwrap_or(&Manner::IDLE);
    set_courses(world, &units, ground.changes_speed(), &manner, courses);

    let mut stepping =
        units.walk::<(&SquadMember, &Movement, Option<(&Heading, &mut Footing)>, Moving)>(world);
    stepping.par_fill(balls, |chunk, balls| {
        let first = chunk.span().start;
        let (members, movements, steering, (positions, facings, locomotions)) = chunk.slices();
        let Some(((headings, footings), locomotions)) = steering.zip(locomotions) else {
            for ((ball, position), body) in
                balls.iter_mut().zip(positions).zip(&units.bodies[first..])
            {
                *ball = Ball::new(position.0, roster.row(body.gait).gait.radius, 0.0);
            }
            return;
        };
        let motions: &mut [Motion] = cast_slice_mut(locomotions);
        let is_jammed = |row: usize, motion: &Motion| {
            (movements[row] == Movement::CHASING) & (motion.restraint > JAMMED_RESTRAINT)
        };
        let scratch = Scratch::new();
        let due = rows_of(&scratch, footings.iter().map(|footing| footing.next_look.is_due(now)));
        let due = keep_rows(due, |row| {
            let (footing, motion, Position(position)) =
                (&mut footings[row], &mut motions[row], positions[row]);
            footing.next_look = stagger.next(position, Stagger::PERIOD);
            if !headings[row].is_moving() {
                return false;
            } else if footing.has(Footing::IN_RANKS)
                && motion.restraint <= JOSTLED_RESTRAINT
                && manner(members[row]).bearings[movements[row].number()].keeps_slot
            {
                (motion.swerve, motion.lean) = (Vec2::ZERO, 0.0);
                footing.set(Footing::SIDE_ON, false);
                return false;
            }
            !is_jammed(row, motion) | stagger.include(position, 2 * Stagger::PERIOD)
        });
        let look = |row: usize| {
            let charging = movements[row] == Movement::CHASING;
            let (mut look, own) = (
                Look::new(first + row, positions[row].0, charging, motions[row]),
                manner(members[row]),
            );
            look.flank = if own.bearings[movements[row].number()].flows {
                own.left.dot(positions[row].0 - own.centre)
            } else {
                0.0
            };
            look
        };
        let looks = scratch.slice(due.iter().copied().map(look));
        tick.look_round(courses, looks);
        for look in &*looks {
            let row = look.index - first;
            motions[row] = look.motion;
            let doublings = look.calm.max(is_jammed(row, &look.motion).into());
            footings[row].next_look = stagger.next(look.position, Stagger::PERIOD << doublings);
            footings[row].set(Footing::SIDE_ON, look.is_side_on);
        }
        tick.step(walkers(first, (positions, facings, locomotions)), courses, balls);
    });
    drop(stepping);

    let solved = contact_solver::solve(world, tick, balls);
    units.walk::<Moving>(world).par_for_each(|chunk| {
        let first = chunk.span().start;
        if let (positions, facings, Some(locomotions)) = chunk.slices() {
            solved.settle(walkers(first, (&mut *positions, facings, locomotions)));
            if ground.has_barriers() {
                keep_off_closed_ground(positions, &units.bodies[first..], &roster, &ground);
            }
        }
    });
}

/// The crowd knows only the walls that stop every walker.
fn keep_off_closed_ground(
    positions: &mut [Position],
    bodies: &[Body],
    roster: &Roster,
    ground: &Ground,
) {
    for (position, before) in positions.iter_mut().zip(bodies) {
        let (kind, walls) = (roster.row(before.gait), ground.walls_for(roster.row(before.gait)));
        if !kind.gait.flies && !walls.fits(position.0, kind.gait.radius) {
            position.0 = walls.slide(before.position, position.0, kind.gait.radius);
        }
    }
}

fn set_courses<'a>(
    world: &World,
    units: &UnitGrid,
    is_rough: bool,
    manner: &(impl Fn(SquadMember) -> &'a Manner + Sync),
    courses: &mut Vec<Course>,
) {
    let mut all = units.walk::<(
        (&SquadMember, &Conditions, &Movement),
        Option<(&Heading, &SpeedFactor, &Footing, &Locomotion)>,
    )>(world);
    all.par_fill(courses, |chunk, courses| {
        let (
            (members, conditions, movements),
            Some((headings, speed_factors, footings, locomotions)),
        ) = chunk.slices()
        else {
            return courses.fill(Course::new(Vec2::ZERO, NO_ROUTE, &Motion::default()));
        };
        let states = members.iter().zip(movements).zip(conditions.iter().zip(speed_factors));
        let rows = states.zip(headings.iter().zip(footings).zip(locomotions));
        for (
            (((&member, &movement), (conditions, factor)), ((heading, footing), locomotion)),
            course,
        ) in rows.zip(courses)
        {
            let manner = manner(member);
            let Bearing { route, makes_way, is_planted, keeps_slot, .. } =
                manner.bearings[movement.number()];
            let ground = if is_rough { footing.share() } else { 1.0 };
            let pace = if conditions.can_act() { factor.0 * ground * manner.pace } else { 0.0 };
            let is_in_ranks = keeps_slot & footing.has(Footing::IN_RANKS);
            *course = Course::new(heading.0 * pace, route, cast_ref(locomotion))
                .making_way(makes_way | is_in_ranks)
                .planted(is_planted)
                .side_on((footing.has(Footing::SIDE_ON) | is_in_ranks) & heading.is_moving());
        }
    });
}

/// A unit with no `Locomotion` never moves.
type Moving = (&'static mut Position, &'static mut Facing, Option<&'static mut Locomotion>);

fn walkers<'a>(
    first: usize,
    columns: (&'a mut [Position], &'a mut [Facing], &'a mut [Locomotion]),
) -> Walkers<'a> {
    Walkers::new(
        first,
        cast_slice_mut(columns.0),
        cast_slice_mut(columns.1),
        cast_slice_mut(columns.2),
    )
}
