//! The balls' start positions and their simulation. The z axis is up, and with `--flat` all balls have the same y.

use std::time::Duration;

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use throng_crowd::Method;
use throng_crowd::gpu::{Arena, Ball, Error, Gpu, Groups, MAX_GROUP, Point, Solver};
use throng_frontend::{BallsArguments, Failure, GroupMethod, clock};
use throng_math::{Purpose, Random, min, pow};

pub const RADIUS: f32 = 0.5;
/// Ticks per second.
pub const RATE: u32 = 15;
const STEPS_IN_A_TICK: u32 = 6;
const ITERATIONS: u32 = 4;
const CELL: f32 = 2.5 * RADIUS;
/// The distance between balls at the start.
const SPACING: f32 = 2.2 * RADIUS;
/// In metres per second squared. A heap that is deeper than `DEPTH` gets less, or it would be crushed.
const GRAVITY: f32 = 9.8;
const DEPTH: f32 = 30.0;
const DAMPING: f32 = 0.998;

/// Runs a tick, and writes the new positions.
type Advance = Box<dyn FnMut(&mut Vec<Vec3>) -> Result<(), Error>>;

pub struct BallScene {
    /// The far corner of the box.
    pub extent: Vec3,
    pub positions: Vec<Vec3>,
    /// Each ball's colour band, which it shares with the balls that start near it.
    pub bands: Vec<u32>,
    pub tick: u64,
    /// The time that all ticks have taken.
    pub spent: Duration,
    advance: Advance,
}

/// Converts between the solver's points, in two or three dimensions, and the scene's.
trait Plane: Point + 'static {
    fn from_scene(point: Vec3) -> Self;
    fn to_scene(self) -> Vec3;
}

impl BallScene {
    pub fn new(gpu: &Gpu, arguments: &BallsArguments) -> Result<Self, Error> {
        let mut random = Random::new(0, 0, 0, Purpose::new("balls"));
        let mut jitter = |most: f32| {
            let [x, y, z] = [(); 3].map(|()| random.between(-most, most));
            vec3(x, if arguments.flat { 0.0 } else { y }, z)
        };
        let (count, group) = (arguments.count, MAX_GROUP as u32);
        let tower = Tower::new(count, arguments.flat);
        let start = |index: u32| match arguments.groups {
            // On an exact lattice the balls would never topple.
            None => (tower.position(index) + jitter(0.1 * RADIUS), tower.band(index)),
            // The balls of a group overlap, so the solver throws them apart.
            Some(_) => {
                (tower.position(index / group * group) + jitter(2.0 * RADIUS), index / group)
            }
        };
        let (positions, bands): (Vec<Vec3>, _) = (0..count).map(start).unzip();
        let begin = if arguments.flat { begin::<Vec2> } else { begin::<Vec3> };
        let advance = begin(gpu, &tower, &positions, arguments.groups)?;
        Ok(Self {
            extent: tower.extent(),
            positions,
            bands,
            tick: 0,
            spent: Duration::ZERO,
            advance,
        })
    }

    pub fn advance(&mut self) -> Result<(), Failure> {
        let start = clock::now();
        (self.advance)(&mut self.positions).map_err(Failure::other)?;
        self.tick += 1;
        self.spent += clock::now() - start;
        Ok(())
    }
}

/// Uploads the balls. After that, their positions are only read back.
fn begin<P: Plane>(
    gpu: &Gpu,
    tower: &Tower,
    positions: &[Vec3],
    groups: Option<GroupMethod>,
) -> Result<Advance, Error> {
    let steps = (RATE * STEPS_IN_A_TICK) as f32;
    let gravity = Vec3::NEG_Z * GRAVITY * min(1.0, DEPTH / tower.depth()) / (steps * steps);
    let extent = P::from_scene(tower.extent());
    let arena = Some(Arena::new(extent, P::from_scene(gravity), DAMPING)?);
    let balls: Vec<Ball<P>> =
        positions.iter().map(|&it| Ball::new(P::from_scene(it), RADIUS, 1.0)).collect();
    let Some(method) = groups else {
        let mut solver = Solver::new(gpu, extent, CELL)?;
        solver.set_arena(arena);
        solver.upload(&balls)?;
        return Ok(in_scene(move |points| {
            (0..STEPS_IN_A_TICK).try_for_each(|_| solver.step(ITERATIONS))?;
            solver.read(points)
        }));
    };
    let method = match method {
        GroupMethod::Jacobi => Method::Jacobi,
        GroupMethod::GaussSeidel => Method::GaussSeidel,
    };
    let sizes: Vec<u8> = balls.chunks(MAX_GROUP).map(|group| group.len() as u8).collect();
    let mut groups = Groups::new(gpu, method)?;
    groups.set_arena(arena);
    groups.upload(&balls, &sizes)?;
    Ok(in_scene(move |points| {
        (0..STEPS_IN_A_TICK).try_for_each(|_| groups.step(ITERATIONS))?;
        groups.read(points)
    }))
}

fn in_scene<P: Plane>(mut tick: impl FnMut(&mut Vec<P>) -> Result<(), Error> + 'static) -> Advance {
    let mut points = Vec::new();
    Box::new(move |positions| {
        tick(&mut points)?;
        positions.clear();
        positions.extend(points.iter().map(|point| point.to_scene()));
        Ok(())
    })
}

/// A block of balls, twice as high as it is wide, over the middle of the box.
struct Tower {
    /// The balls along each axis.
    sides: [u32; 3],
}

impl Tower {
    /// How many times wider the box is than the tower.
    const ROOM: f32 = 3.0;
    const BANDS: u32 = 6;

    fn new(count: u32, is_flat: bool) -> Self {
        let width = pow(count as f32 / 2.0, if is_flat { 0.5 } else { 1.0 / 3.0 }).ceil() as u32;
        let across = if is_flat { 1 } else { width };
        Self { sides: [width, across, count.div_ceil(width * across)] }
    }

    fn size(&self) -> Vec3 {
        Vec3::from(self.sides.map(|side| side as f32)) * SPACING
    }

    fn extent(&self) -> Vec3 {
        let [_, across, _] = self.sides;
        let extent = self.size() * vec3(Self::ROOM, Self::ROOM, 1.25);
        if across == 1 { extent.with_y(2.0 * RADIUS) } else { extent }
    }

    /// The approximate depth of the heap that the tower falls into.
    fn depth(&self) -> f32 {
        self.size().element_product() / self.extent().xy().element_product()
    }

    fn position(&self, index: u32) -> Vec3 {
        let ([width, across, _], room) = (self.sides, self.extent() - self.size());
        let at = [index % width, index / width % across, index / (width * across)];
        room * vec3(0.5, 0.5, 0.75) + (Vec3::from(at.map(|it| it as f32)) + 0.5) * SPACING
    }

    fn band(&self, index: u32) -> u32 {
        let [width, across, height] = self.sides;
        index / (width * across) * Self::BANDS / height
    }
}

impl Plane for Vec2 {
    fn from_scene(point: Vec3) -> Self {
        point.xz()
    }

    fn to_scene(self) -> Vec3 {
        vec3(self.x, RADIUS, self.y)
    }
}

impl Plane for Vec3 {
    fn from_scene(point: Vec3) -> Self {
        point
    }

    fn to_scene(self) -> Vec3 {
        self
    }
}
