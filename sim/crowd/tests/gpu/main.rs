//! The solver on a GPU. Mesa's software Vulkan will do: run these with `--ignored`.

mod against_cpu;
mod arena;
mod crowd;
mod groups;
mod limits;
mod model;
mod three_dimensions;

use std::sync::LazyLock;

use throng_crowd::gpu::{Ball, Gpu, Point};
use throng_math::{Purpose, Random, Vec2, Vec3, vec3};

/// How far a position may be from the right one, in metres. It is some five roundings at 30 m.
const TOLERANCE: f32 = 1e-5;

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap_or_else(|error| panic!("{error}")));

/// Lets a test be written once for two dimensions and for three.
trait TestPoint: Point + PartialEq {
    fn from_vec3(point: Vec3) -> Self;
    fn to_vec3(self) -> Vec3;
}

impl TestPoint for Vec2 {
    fn from_vec3(point: Vec3) -> Self {
        point.truncate()
    }

    fn to_vec3(self) -> Vec3 {
        self.extend(0.0)
    }
}

impl TestPoint for Vec3 {
    fn from_vec3(point: Vec3) -> Self {
        point
    }

    fn to_vec3(self) -> Vec3 {
        self
    }
}

/// Balls of many sizes and masses, some of them fixed, anywhere in a box and a little outside it.
fn scatter<P: TestPoint>(seed: u64, count: usize, extent: P) -> Vec<Ball<P>> {
    let mut random = Random::new(seed, 0, 0, Purpose::new("scatter"));
    // Any more would make piles of the outer cells, and a pile is only sampled.
    let margin = (0.05 * extent.to_vec3()).min(Vec3::ONE);
    let ball = |_| {
        let mut share = || random.fraction();
        let share = vec3(share(), share(), share());
        let position = P::from_vec3(share * (extent.to_vec3() + 2.0 * margin) - margin);
        let inverse_mass = if random.below(10) == 0 { 0.0 } else { random.between(0.1, 4.0) };
        Ball::new(position, random.between(0.2, 0.4), inverse_mass)
    };
    (0..count).map(ball).collect()
}

fn moved_to<P: TestPoint>(balls: &[Ball<P>], positions: &[P]) -> Vec<Ball<P>> {
    assert_eq!(balls.len(), positions.len());
    let moved = |(ball, &to): (&Ball<P>, &P)| Ball::new(to, ball.radius(), ball.inverse_mass());
    balls.iter().zip(positions).map(moved).collect()
}
