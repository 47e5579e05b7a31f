//! Each unit steers, takes a step, is pushed out of its neighbours, and slides along any wall.

use bytemuck::{cast_ref, cast_slice_mut};
use throng_crowd::{Ball, Course, Crowd, Look, Method, Motion, Walkers};
use throng_ecs::{Commands, Entity, World};
use throng_math::Vec2;
use throng_sim::Time;

use crate::map::{Ground, UnitGrid};
use crate::movement::contact_solver;
use crate::rules::ContactMethod;
use crate::state::{
    Conditions, Facing, Heading, Locomotion, Movement, Position, Roster, SpeedFactor, Squad,
    SquadMember, Squads, Stagger, rows_of,
};

/// A chaser that the crowd restrains this much has no room to swerve, and looks round half as often.
const JAMMED_RESTRAINT: f32 = 0.45;

pub(crate) fn new() -> impl FnMut(&World, &mut Commands) {
    let (mut crowd, mut courses, mut balls) = (Crowd::new(), Vec::new(), Vec::new());
    move |world, _| run(world, &mut crowd, &mut courses, &mut balls)
}

fn run(world: &World, crowd: &mut Crowd, courses: &mut Vec<Course>, balls: &mut Vec<Ball>) {
    let (roster, ground, units) =
        (world.resource::<Roster>(), world.resource::<Ground>(), world.resource::<UnitGrid>());
    let number = world.resource::<Time>().tick();
    let stagger = Stagger::new(roster.rules.seed, number, Stagger::PERIOD);
    let seldom = stagger.every_other(number);
    let method = match roster.rules.contacts.method {
        ContactMethod::Jacobi => Method::Jacobi,
        ContactMethod::GaussSeidel => Method::GaussSeidel,
    };
    crowd.configure(method, roster.rules.contacts.iterations);
    crowd.set_backward(number % 2 == 1);
    let tick = crowd.begin(&units.space, &ground.walls);
    set_courses(world, &units, courses);

    let mut stepping = units.walk::<(Entity, &Movement, Option<&Heading>, Moving)>(world);
    stepping.par_fill(balls, |chunk, balls| {
        let first = chunk.span().start;
        let (entities, movements, headings, (positions, facings, locomotions)) = chunk.slices();
        let Some((headings, locomotions)) = headings.zip(locomotions) else {
            for ((ball, position), body) in
                balls.iter_mut().zip(positions).zip(&units.bodies[first..])
            {
                *ball = Ball::new(position.0, roster.row(body.gait).gait.radius, 0.0);
            }
            return;
        };
        let motions: &mut [Motion] = cast_slice_mut(locomotions);
        let look = |row: usize| {
            let charging = movements[row] == Movement::CHASING;
            Look::new(first + row, positions[row].0, charging, motions[row])
        };
        let due = entities
            .iter()
            .zip(headings)
            .map(|(&entity, heading)| stagger.include(entity) & heading.is_moving());
        let mut due = rows_of(due);
        due.retain(|&row| {
            let is_jammed =
                (movements[row] == Movement::CHASING) & (motions[row].restraint > JAMMED_RESTRAINT);
            !is_jammed | seldom.include(entities[row])
        });
        let mut looks: Vec<Look> = due.into_iter().map(look).collect();
        units.space.read_ahead(first..first + entities.len(), 2, courses);
        tick.look_round(courses, &mut looks);
        looks.iter().for_each(|look| motions[look.index - first] = look.motion);
        tick.step(walkers(first, (positions, facings, locomotions)), courses, balls);
    });
    drop(stepping);

    let solved = contact_solver::solve(world, tick, balls);
    units.walk::<Moving>(world).par_for_each(|chunk| {
        let first = chunk.span().start;
        if let (positions, facings, Some(locomotions)) = chunk.slices() {
            solved.settle(walkers(first, (positions, facings, locomotions)));
        }
    });
}

fn set_courses(world: &World, units: &UnitGrid, courses: &mut Vec<Course>) {
    // Units that share a flow field are going to the same place.
    let squads = world.resource::<Squads>();
    let fields = squads.0.iter().map(|squad| squad.as_ref().and_then(Squad::field));
    let routes: Vec<u16> =
        fields.map(|field| field.map_or(u16::MAX, |field| field.to_bits() as u16)).collect();
    let mut all = units.walk::<(
        &SquadMember,
        &Conditions,
        Option<&Heading>,
        Option<&SpeedFactor>,
        Option<&Locomotion>,
    )>(world);
    all.par_fill(courses, |chunk, courses| {
        let (members, conditions, Some(headings), Some(speed_factors), Some(locomotions)) =
            chunk.slices()
        else {
            return courses.fill(Course::new(Vec2::ZERO, u16::MAX, &Motion::default()));
        };
        let paces = conditions
            .iter()
            .zip(speed_factors)
            .map(|(it, factor)| if it.can_act() { factor.0 } else { 0.0 });
        let rows = headings.iter().zip(paces).zip(members).zip(locomotions);
        for ((((heading, pace), member), locomotion), course) in rows.zip(courses) {
            let route = routes.get(member.0 as usize).copied().unwrap_or(u16::MAX);
            *course = Course::new(heading.0 * pace, route, cast_ref(locomotion));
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
