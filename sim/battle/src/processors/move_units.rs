//! Each unit takes a step, is pushed out of its neighbours, and slides along any wall.

use throng_crowd::{Ball, Method, Simd, Solver};
use throng_ecs::{Commands, Fragment, World};
use throng_math::{Vec2, min};

use super::build_grid::UnitGrid;
use crate::rules::{KindRules, Rules};
use crate::terrain::Terrain;
use crate::unit::{Kind, Position};

/// A unit stops walking when the pressure against it reaches this share of the smallest radius in
/// the battle. So however deep a crowd is, those behind cannot press those in front together.
const YIELD_AT: f32 = 0.12;
/// A unit's step grows by at most this share of that radius in a tick, so that it feels the crowd
/// before it is deep in it.
const RUN_UP: f32 = 0.1;

/// The way that a unit wants to go, as a share of its full speed.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Heading")]
pub(crate) struct Heading(pub Vec2);

impl Heading {
    pub const STAND: Self = Self(Vec2::ZERO);
}

/// The share of its speed that the crowd lets a unit use.
#[derive(Clone, Copy, Debug, PartialEq, Fragment)]
#[channel(sim, name = "battle::Pace")]
pub(crate) struct Pace(pub f32);

impl Pace {
    pub const STILL: Self = Self(0.0);
}

pub(crate) fn new(simd: Simd) -> impl FnMut(&World, &mut Commands) {
    let (mut solver, mut balls) = (Solver::new(Method::Jacobi, 1, simd), Vec::new());
    move |world, _| run(world, &mut solver, &mut balls)
}

fn run(world: &World, solver: &mut Solver, balls: &mut Vec<Ball>) {
    let (rules, terrain) = (world.resource::<Rules>(), world.resource::<Terrain>());
    let units = world.resource::<UnitGrid>();
    let mut query = units.walk::<(&mut Position, &Kind, &Heading, &mut Pace)>(world);
    query.par_fill(balls, |chunk, balls| {
        for ((position, &kind, heading, pace), ball) in chunk.into_iter().zip(balls) {
            let kind = &rules[kind];
            let step = heading.0 * (pace.0 * kind.stride);
            *ball = Ball::new(position.0 + step, kind.radius, kind.inverse_mass);
        }
    });

    let method = if rules.contacts.gauss_seidel { Method::GaussSeidel } else { Method::Jacobi };
    // A longer step makes a deeper overlap, which takes more iterations to undo.
    let smallest_radius = 1.0 / rules.greatest(|kind| 1.0 / kind.radius);
    let needed = (4.0 * rules.greatest(|kind| kind.stride) / smallest_radius).round() as u32;
    solver.configure(method, rules.contacts.iterations.unwrap_or(needed.clamp(2, 8)));
    let solution = solver.solve(&units.grid, |index| balls[index]);

    // For its width, a heavy unit presses harder at the same overlap, so it must yield sooner.
    let lightness = |kind: &KindRules| kind.inverse_mass * kind.radius;
    let lightest = rules.greatest(lightness);
    let limit = |kind: &KindRules| YIELD_AT * smallest_radius * (lightness(kind) / lightest).sqrt();
    let limits: Vec<f32> = rules.kinds.iter().map(limit).collect();
    query.par_for_each(|chunk| {
        for (index, (position, &kind, heading, pace)) in chunk.span().zip(chunk) {
            let KindRules { radius, stride, .. } = rules[kind];
            position.0 = terrain.walls.slide(position.0, solution.position(index), radius);
            let allowed =
                1.0 - solution.pressure(index).against(heading.0) / limits[usize::from(kind.0)];
            pace.0 = min(pace.0 + RUN_UP * smallest_radius / stride, allowed.clamp(0.0, 1.0));
        }
    });
}
