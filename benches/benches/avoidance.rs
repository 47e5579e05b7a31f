//! Avoidance beside dodgy_2d's ORCA, and the cost of a few giants among many small units.
//!
//! `cargo bench -p throng-benches --features battle-peers --bench avoidance`. The status is 1 if
//! a target is missed. Lengths are in metres and times in ticks, and all runs on one thread.

use std::borrow::Cow;
use std::f32::consts::TAU;
use std::hint::black_box;
use std::process::ExitCode;

use dodgy_2d::AvoidanceOptions;
use throng_benches::{Targets, median, time};
use throng_crowd::{
    Agent, Ball, Body, Course, Crowd, Gait, Look, Motion, Neighbour, Simd, Space, Walkers, Walls,
};
use throng_math::{Vec2, cos, max, sin, vec2};
use throng_tests::on_threads;

const RADIUS: f32 = 0.4;
const SPEED: f32 = 0.2;
/// Each agent is given at most this many neighbours, from within this gap.
const NEIGHBOURS: (usize, f32) = (10, 5.0);
const ORCA: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 16.0, obstacle_time_horizon: 16.0 };
const TICKS: usize = 1200;

/// Appends a velocity for each agent.
type Contender<'a> = &'a dyn Fn(&mut Vec<Vec2>);

#[derive(Clone, Copy)]
struct Unit {
    body: Body,
    goal: Vec2,
    route: u16,
    motion: Motion,
    facing: Vec2,
}

impl Unit {
    fn new(position: Vec2, goal: Vec2, route: u16, gait: u16) -> Self {
        let (body, facing) = (Body::new(position, gait, 0), (goal - position).normalize());
        Self { body, goal, route, motion: Motion::default(), facing }
    }

    fn heading(&self) -> Vec2 {
        let way = self.goal - self.body.position;
        way / max(way.length(), SPEED)
    }
}

struct Field {
    units: Vec<Unit>,
    space: Space,
    walls: Walls,
    crowd: Crowd,
}

impl Field {
    fn new(units: &[Unit], gaits: &[Gait]) -> Self {
        let walls = Walls::new(400, 400, 1.0, |_, _| false);
        let (space, crowd) = (Space::new(walls.extent(), gaits, Simd::detect()), Crowd::new());
        let mut field = Self { units: units.to_vec(), space, walls, crowd };
        field.index();
        field
    }

    fn index(&mut self) {
        self.space.build(&self.units.iter().map(|unit| unit.body).collect::<Vec<_>>());
    }

    /// A whole tick, with a quarter of the units looking round.
    fn step(&mut self, number: usize) {
        let tick = self.crowd.begin(&self.space, &self.walls);
        let course = |unit: &Unit| Course::new(unit.heading(), unit.route, &unit.motion);
        let courses: Vec<_> = self.units.iter().map(course).collect();
        let turns = self.units.iter().enumerate().filter(|(at, _)| (at + number).is_multiple_of(4));
        let mut looks: Vec<_> =
            turns.map(|(index, it)| Look::new(index, it.body.position, false, it.motion)).collect();
        looks.chunks_mut(256).for_each(|looks| tick.look_round(&courses, looks));
        looks.iter().for_each(|look| self.units[look.index].motion = look.motion);
        let (mut positions, mut facings, mut motions): (Vec<_>, Vec<_>, Vec<_>) =
            self.units.iter().map(|it| (it.body.position, it.facing, it.motion)).collect();
        let mut balls = vec![Ball::default(); self.units.len()];
        tick.step(
            Walkers::new(0, &mut positions, &mut facings, &mut motions),
            &courses,
            &mut balls,
        );
        tick.solve(&balls).settle(Walkers::new(0, &mut positions, &mut facings, &mut motions));
        for (at, unit) in self.units.iter_mut().enumerate() {
            (unit.body.position, unit.facing, unit.motion) =
                (positions[at], facings[at], motions[at]);
        }
    }

    /// The velocities that we and dodgy_2d choose among the same neighbours, and the time of each.
    /// The third is ours again, one agent at a time, as a `Crowd` asks for it.
    fn choose(&self) -> [(Vec<Vec2>, f64); 3] {
        let (units, simd) = (&self.units, Simd::detect());
        let near = |at: usize| {
            let here = units[at].body.position;
            let mut near = self.space.nearest(here, NEIGHBOURS.0, |other| other != at);
            near.retain(|&other| units[other].body.position.distance(here) < NEIGHBOURS.1);
            near
        };
        let lists: Vec<Vec<usize>> = (0..units.len()).map(near).collect();
        let wanted: Vec<Vec2> = units.iter().map(|unit| unit.heading() * SPEED).collect();
        let convert = |vector: Vec2| dodgy_2d::Vec2::from(vector.to_array());
        let peer = |unit: &Unit| dodgy_2d::Agent {
            position: convert(unit.body.position),
            velocity: convert(unit.motion.velocity),
            radius: RADIUS,
            avoidance_responsibility: 1.0,
        };
        let peers: Vec<_> = units.iter().map(peer).collect();
        let borrow = |list: &Vec<usize>| list.iter().map(|&at| Cow::Borrowed(&peers[at])).collect();
        let peer_lists: Vec<Vec<_>> = lists.iter().map(borrow).collect();

        // Both read the same lists.
        let share = black_box(0.5);
        let agent = |at: usize| {
            let dodgy_2d::Agent { position, radius, .. } = peers[at];
            let neighbours = peer_lists[at].iter().map(move |other: &Cow<'_, dodgy_2d::Agent>| {
                Neighbour::new(
                    (other.position - position).to_array().into(),
                    other.velocity.to_array().into(),
                    radius + other.radius,
                    share,
                )
            });
            (Agent::new(wanted[at], units[at].motion.velocity), neighbours)
        };
        let theirs = |at: usize| -> Vec2 {
            let (near, wanted) = (&peer_lists[at], convert(wanted[at]));
            peers[at]
                .compute_avoiding_velocity(near, &[], wanted, SPEED, 1.0, &ORCA)
                .to_array()
                .into()
        };
        let agents = || (0..units.len()).map(agent);
        let ways: [Contender<'_>; 3] = [
            &|out| Agent::avoid_all(agents(), simd, out),
            &|out| out.extend((0..units.len()).map(theirs)),
            &|out| out.extend(agents().map(|(agent, neighbours)| agent.avoid(neighbours, simd))),
        ];
        ways.map(|choose| {
            // An untimed pass, or whichever came first would warm the cache for the others.
            let mut velocities = Vec::new();
            choose(&mut velocities);
            black_box(&mut velocities).clear();
            let nanoseconds = time(|| choose(&mut velocities));
            (velocities, nanoseconds)
        })
    }

    /// How many overlap another by more than a quarter of their radii.
    fn crushed(&self) -> usize {
        let is_crushed = |unit: &&Unit| {
            let mut touches = 0;
            self.space.touching(unit.body.position, 0.5 * RADIUS, |_| touches += 1);
            touches > 1
        };
        self.units.iter().filter(is_crushed).count()
    }
}

fn main() -> ExitCode {
    on_threads(1, || {
        let mut targets = Targets::default();
        let speed_ups = scenes().map(|(name, units)| (name, compare(name, &units)));
        let giants =
            [("with", 0), ("against", 1)].map(|(way, route)| (way, cost_of_giants(way, route)));
        println!();
        for (name, speed_up) in speed_ups {
            targets.at_least(&format!("{name}: dodgy_2d / ours"), speed_up, 5.0);
        }
        for (way, ratio) in giants {
            targets.at_most(&format!("a tick with giants marching {way} / without"), ratio, 1.2);
        }
        targets.status()
    })
}

fn scenes() -> [(&'static str, Vec<Unit>); 3] {
    let centre = Vec2::splat(200.0);
    let on_circle = |at: u16| {
        let out = vec2(cos(f32::from(at) * TAU / 200.0), sin(f32::from(at) * TAU / 200.0)) * 40.0;
        Unit::new(centre + out, centre - out, at, 0)
    };
    let block = |route: u16, ahead: Vec2| {
        (0..225_u16).map(move |at| {
            let place = vec2(
                f32::from(at / 15) - 23.0,
                f32::from(at % 15) - 7.0 + f32::from(at % 7) * 0.02,
            );
            let start = centre + ahead.rotate(place * 1.3);
            Unit::new(start, start + ahead * 60.0, route, 0)
        })
    };
    [
        ("circle swap", (0..200).map(on_circle).collect()),
        ("crossing", block(0, Vec2::X).chain(block(1, Vec2::Y)).collect()),
        ("head-on", block(0, Vec2::X).chain(block(1, Vec2::NEG_X)).collect()),
    ]
}

/// Plays a scene in each way, and returns how many times faster our choice is than dodgy_2d's.
fn compare(name: &str, units: &[Unit]) -> f64 {
    println!(
        "\n{:<28} arrived   95% by tick   crushed: mean   worst",
        format!("{name}, {} agents", units.len())
    );
    let (mut times, mut choices) = ([0.0; 3], 0);
    for (way, label) in ["ours, avoidance alone", "dodgy_2d", "ours, whole tick"].iter().enumerate()
    {
        let mut field = Field::new(units, &[Gait::new(RADIUS, SPEED)]);
        let (mut crushed, mut most_by) = (Vec::new(), None);
        // Those who arrive leave, so that nobody is timed standing still.
        while crushed.len() < TICKS && !field.units.is_empty() {
            if way < 2 {
                let chosen = field.choose();
                (times, choices) =
                    ([0, 1, 2].map(|it| times[it] + chosen[it].1), choices + field.units.len());
                for (unit, &velocity) in field.units.iter_mut().zip(&chosen[way].0) {
                    (unit.motion.velocity, unit.body.position) =
                        (velocity, unit.body.position + velocity);
                }
            } else {
                field.step(crushed.len());
            }
            field.units.retain(|unit| unit.body.position.distance(unit.goal) > 1.0);
            field.index();
            crushed.push(100.0 * field.crushed() as f32 / units.len() as f32);
            most_by = most_by.or((20 * field.units.len() <= units.len()).then_some(crushed.len()));
        }
        println!(
            "  {label:<26} {:>7} {:>13} {:>14.2}% {:>6.1}%",
            units.len() - field.units.len(),
            most_by.map_or("never".into(), |tick| tick.to_string()),
            crushed.iter().sum::<f32>() / crushed.len() as f32,
            crushed.iter().copied().fold(0.0, max),
        );
    }
    let [ours, theirs, singly] = times.map(|time| time / choices as f64);
    println!("  ns per agent: ours {ours:.0} ({singly:.0} one at a time), dodgy_2d {theirs:.0}");
    theirs / ours
}

/// The time of a tick with 20 giants among 100,000 tiny units, over that without them. The tiny are
/// on route 0, which leads east, and route 1 leads west.
fn cost_of_giants(way: &str, route: u16) -> f64 {
    let march = |at: Vec2, gait: u16| {
        Unit::new(at, at + Vec2::X * [1e3, -1e3][usize::from(gait * route)], gait * route, gait)
    };
    let lattice = |at: u32, columns: u32| vec2((at % columns) as f32, (at / columns) as f32);
    let giants: Vec<Unit> =
        (0..20).map(|at| march(lattice(at, 5) * vec2(50.0, 60.0) + 60.0, 1)).collect();
    let is_free = |at: &Vec2| giants.iter().all(|giant| giant.body.position.distance(*at) > 8.3);
    let places = (0..).map(|at| lattice(at, 330) * 0.8 + 30.0).filter(is_free);
    let tiny: Vec<Unit> = places.take(100_000).map(|at| march(at, 0)).collect();
    let gaits = [Gait::new(0.2, SPEED), Gait::new(8.0, SPEED)];
    let mut fields = [&tiny, &[&tiny[..], &giants].concat()].map(|units| Field::new(units, &gaits));
    // In turn, so that a slow spell of the machine hits both alike.
    let tick = |number| {
        fields.each_mut().map(|field| time(|| field.step(number)) + time(|| field.index()))
    };
    let times: Vec<[f64; 2]> = (0..120).map(tick).collect();
    let [without, with] = [0, 1].map(|it| median(times.iter().map(|pair| pair[it])) / 1e5);
    println!(
        "\n100,000 of radius 0.2, ns per unit: {without:.0} alone, {with:.0} with 20 of radius 8 marching {way}"
    );
    median(times.iter().map(|[without, with]| with / without))
}
