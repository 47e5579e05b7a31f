//! A square map of 200 m on which a case is written once, and played turned or mirrored.

use throng_battle::orders::{Action, Selection, UnitOrder};
use throng_battle::{Battle, Event, RegimentId, Scenario, Simd};
use throng_ecs::Entity;
use throng_math::{Vec2, vec2};
use throng_sim::Player;

const CENTRE: Vec2 = vec2(100.0, 100.0);
const TYPES: &str = "
    units.porter = {}
    units.man = { attack = { range = 0.8, damage = 10, cooldown = 1 } }
    units.tough = { extends = 'man', health = 1e6 }
    units.archer = { attack = { range = 30, damage = 1, cooldown = 2 } }
";

/// Where a case's +x and +y point on the map.
#[derive(Clone, Copy, Debug)]
pub struct Frame(Vec2, Vec2);

pub const FRAMES: [Frame; 3] =
    [Frame(Vec2::X, Vec2::Y), Frame(Vec2::Y, Vec2::NEG_X), Frame(Vec2::NEG_X, Vec2::Y)];

impl Frame {
    pub fn way(self, way: Vec2) -> Vec2 {
        self.0 * way.x + self.1 * way.y
    }

    pub fn point(self, x: f32, y: f32) -> Vec2 {
        CENTRE + self.way(vec2(x, y) - CENTRE)
    }

    fn unturn(self, way: Vec2) -> Vec2 {
        vec2(self.0.dot(way), self.1.dot(way))
    }

    /// Each `<x, y>` and `<x, y, x, y>` becomes a point or an area of the map, and each `<@x, y>` a facing.
    fn apply(self, text: &str) -> String {
        let mut parts = text.split(['<', '>']);
        let mut out = parts.next().unwrap().to_owned();
        while let Some((numbers, after)) = parts.next().zip(parts.next()) {
            let all = Vec::from_iter(
                numbers
                    .trim_start_matches('@')
                    .split(',')
                    .map(|it| it.trim().parse::<f32>().unwrap()),
            );
            out += &match all[..] {
                [x, y] if numbers.starts_with('@') => {
                    format!("{}", self.way(vec2(x, y)).to_angle().to_degrees())
                }
                [x, y] => format!("{:?}", self.point(x, y).to_array()),
                [a, b, c, d] => {
                    let (one, other) = (self.point(a, b), self.point(c, d));
                    format!("{:?}", [one.min(other).to_array(), one.max(other).to_array()].concat())
                }
                _ => panic!("{numbers}"),
            };
            out += after;
        }
        out
    }
}

/// A unit, in the case's own frame.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub id: Entity,
    pub at: Vec2,
    pub facing: Vec2,
    pub lost: f32,
    pub regiment: RegimentId,
    pub is_routing: bool,
}

pub struct Plain {
    pub battle: Battle,
    pub frame: Frame,
    pub events: Vec<Event>,
}

/// Plays a case in each frame.
pub fn each(text: &str, check: impl Fn(&mut Plain)) {
    for (frame, seed) in FRAMES.into_iter().zip(11..) {
        println!("{frame:?}");
        check(&mut Plain::new(frame, &format!("seed = {seed}\n{text}")));
    }
}

impl Plain {
    pub fn new(frame: Frame, text: &str) -> Self {
        let map =
            if text.contains("map =") { "" } else { "map = { size = [100, 100], cell = 2.0 }" };
        let scenario =
            Scenario::parse(&format!("{map}{TYPES}{}", frame.apply(text)), "case").unwrap();
        Self { battle: Battle::new(&scenario, Simd::detect()).unwrap(), frame, events: Vec::new() }
    }

    pub fn run(&mut self, seconds: u32) -> &mut Self {
        for _ in 0..15 * seconds {
            self.battle.step(&mut ());
            let events = self.battle.events();
            let kept = events
                .all()
                .iter()
                .filter(|it| !matches!(it, Event::Hit { .. } | Event::Attacked { .. }));
            self.events.extend(kept.cloned());
        }
        self
    }

    /// The seconds until a test passes, which must be within `most`.
    #[track_caller]
    pub fn within(&mut self, most: u32, test: impl Fn(&Self) -> bool) -> u32 {
        (1..=most).find(|_| test(self.run(1))).expect("it took too long")
    }

    pub fn give(&mut self, units: Selection, action: Action) -> &mut Self {
        let tick = self.battle.runner().tick();
        self.battle.runner_mut().submit(tick, Player(0), &UnitOrder::new(units, action)).unwrap();
        self
    }

    /// The units of one team, by id. An empty name is any type.
    pub fn units(&self, team: u8, kind: &str) -> Vec<Unit> {
        let mut units = Vec::new();
        self.battle.for_each_unit(|it| {
            if it.team.0 == team && (kind.is_empty() || it.kind == kind) {
                units.push(Unit {
                    id: it.id,
                    at: CENTRE + self.frame.unturn(it.position - CENTRE),
                    facing: self.frame.unturn(it.facing),
                    lost: it.full_health - it.health,
                    regiment: it.regiment,
                    is_routing: it.is_routing,
                });
            }
        });
        units.sort_by_key(|unit| unit.id);
        units
    }

    /// The positions of the units of team 0.
    pub fn places(&self, kind: &str) -> Vec<Vec2> {
        self.units(0, kind).iter().map(|unit| unit.at).collect()
    }

    /// The share of those that pass a test.
    pub fn share(&self, kind: &str, test: impl Fn(Vec2) -> bool) -> f32 {
        let places = self.places(kind);
        places.iter().filter(|&&at| test(at)).count() as f32 / places.len() as f32
    }
}

pub fn mean(places: &[Vec2]) -> Vec2 {
    places.iter().sum::<Vec2>() / places.len() as f32
}

/// The sides of the box round some points.
pub fn size(places: &[Vec2]) -> Vec2 {
    places.iter().copied().reduce(Vec2::max).unwrap()
        - places.iter().copied().reduce(Vec2::min).unwrap()
}

/// The distance from each point to the nearest other, least first.
pub fn gaps(places: &[Vec2]) -> Vec<f32> {
    let nearest = |at: usize| {
        let others = places.iter().enumerate().filter(|it| it.0 != at);
        others.map(|it| it.1.distance(places[at])).min_by(f32::total_cmp).unwrap()
    };
    let mut gaps = Vec::from_iter((0..places.len()).map(nearest));
    gaps.sort_by(f32::total_cmp);
    gaps
}

#[track_caller]
pub fn assert_near(found: Vec2, expected: Vec2, slack: f32) {
    assert!(found.abs_diff_eq(expected, slack), "{found} is not {expected}");
}
