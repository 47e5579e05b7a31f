//! The floor: the least that a plain crowd program does in a step, scalar and on one thread.
//!
//! Balls of radius 0.4 m, one to a square metre, are counting-sorted into 1 m cells and then given
//! one Jacobi pass. It uses nothing of the engine, so it does not get faster when the engine does.

use std::hint::black_box;

use throng_math::{Purpose, Random};

use crate::{median, time};

const DIAMETER: f32 = 0.8;

type Ball = (f32, f32);

/// The nanoseconds that a step takes for each of this many balls: the median of 15 steps.
pub fn floor(count: usize) -> f64 {
    let mut random = Random::new(1, 0, 0, Purpose::new("floor"));
    let metres = (count as f32).sqrt();
    let mut balls: Vec<Ball> =
        (0..count).map(|_| (random.between(0.0, metres), random.between(0.0, metres))).collect();
    // An empty border spares the pass any test for the edge.
    let stride = metres as usize + 3;
    let mut bins = Bins { stride, ends: vec![0; stride * stride], balls: balls.clone() };
    median((0..15).map(|_| {
        let nanoseconds = time(|| {
            bins.fill(&balls);
            bins.separate(black_box(&mut balls));
        });
        let mut wander = |at: f32| (at + random.between(-0.2, 0.2)).clamp(0.0, metres);
        balls.iter_mut().for_each(|ball| *ball = (wander(ball.0), wander(ball.1)));
        nanoseconds / count as f64
    }))
}

struct Bins {
    stride: usize,
    /// Where each cell's balls end.
    ends: Vec<u32>,
    balls: Vec<Ball>,
}

impl Bins {
    fn bin(&self, (x, y): Ball) -> usize {
        let last = self.stride - 3;
        ((y as usize).min(last) + 1) * self.stride + (x as usize).min(last) + 1
    }

    fn fill(&mut self, balls: &[Ball]) {
        self.ends.fill(0);
        for &ball in balls {
            let bin = self.bin(ball);
            self.ends[bin] += 1;
        }
        let mut total = 0;
        for end in &mut self.ends {
            total += std::mem::replace(end, total);
        }
        for &ball in balls {
            let bin = self.bin(ball);
            self.balls[self.ends[bin] as usize] = ball;
            self.ends[bin] += 1;
        }
    }

    fn separate(&self, output: &mut [Ball]) {
        for (&(x, y), output) in self.balls.iter().zip(output) {
            let home = self.bin((x, y));
            let (mut sum_x, mut sum_y, mut touching) = (0.0, 0.0, 0_u32);
            for middle in [home - self.stride, home, home + self.stride] {
                let run =
                    self.ends[middle.saturating_sub(2)] as usize..self.ends[middle + 1] as usize;
                for &(other_x, other_y) in &self.balls[run] {
                    let (dx, dy) = (x - other_x, y - other_y);
                    let squared = dx * dx + dy * dy;
                    if 0.0 < squared && squared < DIAMETER * DIAMETER {
                        let half = 0.5 * DIAMETER / squared.sqrt() - 0.5;
                        (sum_x, sum_y, touching) =
                            (sum_x + half * dx, sum_y + half * dy, touching + 1);
                    }
                }
            }
            let mean = 1.0 / touching.max(1) as f32;
            *output = (x + sum_x * mean, y + sum_y * mean);
        }
    }
}
