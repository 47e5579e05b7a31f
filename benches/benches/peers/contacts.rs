//! The same balls, walking into each other, in our solver and in rapier2d.
//!
//! They start as close as the units of `clash` and the balls of the floor: one to a square metre.
//! Each keeps trying to walk its own way. A step moves them and parts them, with nothing else.

use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use throng_benches::{Targets, time};
use throng_crowd::{Ball, Grid, Method, Simd, Solver};
use throng_math::{Purpose, Random, Vec2};
use throng_sim::Time;
use throng_tests::{Figure, Survey};

use crate::{OVERLAPS, overlaps};

const RADIUS: f32 = 0.4;
/// In metres a second.
const SPEED: f32 = 1.5;
const STEP: f32 = 1.0 / Time::DEFAULT_RATE as f32;
/// As in a tick of `clash`.
const ITERATIONS: u32 = 2;
/// The sides take turns, of enough steps for each to have the caches to itself.
const STEPS_IN_A_TURN: u32 = 10;
/// One more comes first, untimed, in which rapier builds its tree and its graph of contacts.
const TURNS: u32 = 3;
/// No ball can walk this far in all the steps.
const MARGIN: f32 = 8.0;

struct Walker {
    position: Vec2,
    velocity: Vec2,
}

trait Side {
    /// Makes a step, and gives the nanoseconds that count.
    fn step(&mut self) -> f64;
    fn positions(&self) -> Vec<Vec2>;
}

pub fn judge(count: u32, targets: &mut Targets) {
    let (across, mut random) = (count.isqrt() + 1, Random::new(1, 0, 0, Purpose::new("walkers")));
    let walker = |number: u32| {
        let place = Vec2::new((number % across) as f32, (number / across) as f32);
        let position = place + MARGIN + random.in_disc(0.5 - RADIUS);
        Walker { position, velocity: SPEED * random.direction() }
    };
    let walkers: Vec<Walker> = (0..count).map(walker).collect();
    let mut sides: [(&str, &mut dyn Side); 3] = [
        ("Throng, 2 iterations", &mut Ours::new(&walkers, across as f32 + 2.0 * MARGIN)),
        ("rapier2d, 1 iteration", &mut Rapier::new(&walkers, 1)),
        ("rapier2d, 4 iterations", &mut Rapier::new(&walkers, 4)),
    ];

    let (mut costs, mut surveys) = ([0.0; 3], [const { Vec::new() }; 3]);
    for turn in 0..=TURNS {
        for (at, (_, side)) in sides.iter_mut().enumerate() {
            let nanoseconds: f64 = (0..STEPS_IN_A_TURN).map(|_| side.step()).sum();
            if turn > 0 {
                costs[at] += nanoseconds / f64::from(TURNS * STEPS_IN_A_TURN * count);
                surveys[at].push(survey(&side.positions()));
            }
        }
    }
    println!("\nContacts of {count} balls\n{:24} ns per ball{OVERLAPS:>38}", "");
    for (at, (name, _)) in sides.iter().enumerate() {
        println!("  {name:<22}{:>12.1}  {}", costs[at], overlaps(&surveys[at]));
    }
    let fastest = std::cmp::min_by(costs[1], costs[2], f64::total_cmp);
    targets.at_least("a step of rapier2d at its fastest / ours", fastest / costs[0], 20.0);
}

fn survey(positions: &[Vec2]) -> Survey {
    let figure =
        |at: &Vec2| Figure { position: (*at).into(), radius: RADIUS, range: None, team: 0 };
    let survey =
        Survey::in_the_open(&Vec::from_iter(positions.iter().map(figure)), positions.len() as u64);
    assert!(survey.in_walls == 0 && survey.mean_overlap > 0.0, "the balls should be colliding");
    survey
}

struct Ours<'a> {
    walkers: &'a [Walker],
    positions: Vec<Vec2>,
    grid: Grid,
    solver: Solver,
}

impl<'a> Ours<'a> {
    fn new(walkers: &'a [Walker], side: f32) -> Self {
        let positions = walkers.iter().map(|walker| walker.position).collect();
        let solver = Solver::new(Method::Jacobi, ITERATIONS, Simd::detect());
        Self { walkers, positions, grid: Grid::new(Vec2::splat(side), 1.0), solver }
    }
}

impl Side for Ours<'_> {
    fn step(&mut self) -> f64 {
        let Self { walkers, positions, grid, solver } = self;
        time(|| {
            positions.iter_mut().zip(*walkers).for_each(|(at, it)| *at += it.velocity * STEP);
            grid.build(positions);
            let solution = solver.solve(grid, |at| Ball::new(positions[at], RADIUS, 1.0));
            positions.iter_mut().enumerate().for_each(|(at, it)| *it = solution.position(at));
        })
    }

    fn positions(&self) -> Vec<Vec2> {
        self.positions.clone()
    }
}

struct Rapier<'a> {
    walkers: &'a [Walker],
    bodies: Vec<RigidBodyHandle>,
    world: PhysicsWorld,
}

impl<'a> Rapier<'a> {
    /// Everything that balls on flat ground do not need is turned off.
    fn new(walkers: &'a [Walker], iterations: usize) -> Self {
        let mut world = PhysicsWorld { gravity: Vec2::ZERO, ..PhysicsWorld::new() };
        let parameters = &mut world.integration_parameters;
        parameters.dt = STEP;
        parameters.num_solver_iterations = iterations;
        // These only correct the velocities, which each step sets anew.
        parameters.num_internal_stabilization_iterations = 0;
        parameters.max_ccd_substeps = 0;
        parameters.contact_clustering = false;
        let insert = |walker: &Walker| {
            let body = RigidBodyBuilder::dynamic().translation(walker.position);
            let ball = ColliderBuilder::ball(RADIUS).friction(0.0);
            world.insert(body.lock_rotations().can_sleep(false), ball).0
        };
        Self { walkers, bodies: walkers.iter().map(insert).collect(), world }
    }
}

impl Side for Rapier<'_> {
    /// Setting the velocities and reading the positions are not counted, though ours are.
    fn step(&mut self) -> f64 {
        for (&body, walker) in self.bodies.iter().zip(self.walkers) {
            self.world.bodies[body].set_linvel(walker.velocity, false);
        }
        time(|| self.world.step())
    }

    fn positions(&self) -> Vec<Vec2> {
        self.bodies.iter().map(|&body| self.world.bodies[body].translation()).collect()
    }
}
