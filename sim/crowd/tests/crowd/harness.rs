//! A minimal caller of a [`Crowd`].

use std::ops::Range;

use throng_crowd::{Ball, Body, Course, Crowd, Gait, Look, Motion, Simd, Space, Walkers, Walls};
use throng_math::{Vec2, vec2};

/// Radius 0.4 m, and 3 m/s at 15 ticks a second.
pub fn soldier() -> Gait {
    Gait::new(0.4, 0.2)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub position: Vec2,
    pub facing: Vec2,
    pub motion: Motion,
    pub gait: u16,
    /// Also its route.
    pub side: u8,
    pub charging: bool,
    id: usize,
}

pub struct Harness {
    pub units: Vec<Unit>,
    pub walls: Walls,
    pub gaits: Vec<Gait>,
    pub space: Space,
    pub crowd: Crowd,
    /// The lengths of the runs into which the units are cut, over and over.
    pub run_lengths: &'static [usize],
    ticks: usize,
}

impl Harness {
    /// On 200 m by 100 m, in cells of 2 m.
    pub fn new(gaits: &[Gait], is_solid: impl Fn(u32, u32) -> bool) -> Self {
        let walls = Walls::new(100, 50, 2.0, is_solid);
        let (space, crowd) = (Space::new(walls.extent(), gaits, Simd::detect()), Crowd::new());
        let (units, gaits) = (Vec::new(), gaits.to_vec());
        Self { units, walls, gaits, space, crowd, run_lengths: &[usize::MAX], ticks: 0 }
    }

    pub fn in_the_open(gaits: &[Gait]) -> Self {
        Self::new(gaits, |_, _| false)
    }

    pub fn add(&mut self, gait: u16, side: u8, position: Vec2) {
        let (facing, motion, id) = (Vec2::X, Motion::default(), self.units.len());
        self.units.push(Unit { position, facing, motion, gait, side, charging: false, id });
    }

    /// Adds a block of units, a little out of line.
    pub fn add_block(
        &mut self,
        gait: u16,
        side: u8,
        low: Vec2,
        [columns, rows]: [u32; 2],
        spacing: f32,
    ) {
        for at in 0..columns * rows {
            let place =
                vec2((at % columns) as f32, (at / columns) as f32 + (at * 7 % 11) as f32 * 0.005);
            self.add(gait, side, low + place * spacing);
        }
    }

    pub fn tick(&mut self, heading: impl Fn(&Unit) -> Vec2) {
        self.index();
        let tick = self.crowd.begin(&self.space, &self.walls);
        let course = |unit: &Unit| Course::new(heading(unit), unit.side.into(), &unit.motion);
        let courses: Vec<_> = self.units.iter().map(course).collect();
        let turns = self
            .units
            .iter()
            .enumerate()
            .filter(|(_, it)| (it.id + it.id / 7 + self.ticks).is_multiple_of(4));
        let mut looks: Vec<_> = turns
            .map(|(index, it)| Look::new(index, it.position, it.charging, it.motion))
            .collect();
        tick.look_round(&courses, &mut looks);
        looks.iter().for_each(|look| self.units[look.index].motion = look.motion);
        let (mut positions, mut facings, mut motions): (Vec<_>, Vec<_>, Vec<_>) =
            self.units.iter().map(|it| (it.position, it.facing, it.motion)).collect();
        let mut balls = vec![Ball::default(); self.units.len()];
        let mut columns = (&mut positions[..], &mut facings[..], &mut motions[..]);
        for run in runs(self.run_lengths, balls.len()) {
            tick.step(walkers(&mut columns, run.clone()), &courses, &mut balls[run]);
        }
        let solved = tick.solve(&balls);
        runs(self.run_lengths, balls.len())
            .for_each(|run| solved.settle(walkers(&mut columns, run)));
        for (at, unit) in self.units.iter_mut().enumerate() {
            (unit.position, unit.facing, unit.motion) = (positions[at], facings[at], motions[at]);
        }
        self.ticks += 1;
    }

    pub fn run(&mut self, ticks: u32, heading: impl Fn(&Unit) -> Vec2) {
        (0..ticks).for_each(|_| self.tick(&heading));
    }

    /// The share that overlaps another by more than a quarter of their radii, by brute force.
    pub fn crushed(&self) -> f32 {
        let radius = |unit: &Unit| self.gaits[usize::from(unit.gait)].radius;
        let is_crushed = |unit: &&Unit| {
            self.units.iter().any(|other| {
                let least = 0.75 * (radius(unit) + radius(other));
                unit.id != other.id
                    && unit.position.distance_squared(other.position) < least * least
            })
        };
        self.units.iter().filter(is_crushed).count() as f32 / self.units.len() as f32
    }

    fn index(&mut self) {
        let body = |&Unit { position, gait, side, .. }: &Unit| Body::new(position, gait, side);
        self.space.build(&self.units.iter().map(body).collect::<Vec<_>>());
    }
}

fn runs(run_lengths: &[usize], count: usize) -> impl Iterator<Item = Range<usize>> {
    run_lengths.iter().cycle().scan(0, move |end, &length| {
        let start = *end;
        *end += length.min(count - start);
        (start < count).then_some(start..*end)
    })
}

fn walkers<'a>(
    (positions, facings, motions): &'a mut (&mut [Vec2], &mut [Vec2], &mut [Motion]),
    run: Range<usize>,
) -> Walkers<'a> {
    Walkers::new(
        run.start,
        &mut positions[run.clone()],
        &mut facings[run.clone()],
        &mut motions[run],
    )
}

/// Side 0 goes east, side 1 west, and the rest stand.
pub fn by_side(unit: &Unit) -> Vec2 {
    [Vec2::X, Vec2::NEG_X].get(usize::from(unit.side)).copied().unwrap_or(Vec2::ZERO)
}
