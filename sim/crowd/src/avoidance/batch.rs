//! The choices of many agents, with an agent in each lane.
//!
//! A lane does what [`Agent::avoid`] does, in the same order, and nothing is summed across lanes.

use fearless_simd::dispatch;
use throng_math::{Vec2, vec2};

use super::agent::{MAX_NEIGHBOURS, PASSES};
use super::half_plane::{HalfPlanes, Neighbours, length, limit};
use super::{Agent, Neighbour};
use crate::Simd;

/// Each projection depends on the last, so it takes several vectors at once to keep the processor busy.
const LANES: usize = 32;

impl Agent {
    /// Appends to `velocities` what [`avoid`](Self::avoid) gives for each agent and its neighbours. It gives the same
    /// bits, and is faster.
    pub fn avoid_all<N: Iterator<Item = Neighbour>>(
        mut agents: impl Iterator<Item = (Self, N)>,
        simd: Simd,
        velocities: &mut impl Extend<Vec2>,
    ) {
        let mut batch = Batch::EMPTY;
        loop {
            let mut lanes = 0;
            batch.counts = [0; LANES];
            for (agent, neighbours) in agents.by_ref().take(LANES) {
                batch.set(lanes, agent, neighbours);
                lanes += 1;
            }
            batch.choose(simd);
            velocities.extend((0..lanes).map(|lane| batch.chosen.get(lane)));
            if lanes < LANES {
                return;
            }
        }
    }
}

/// Row `n` has the `n`th neighbour of each agent. Entries past an agent's count are stale, and are not used.
struct Batch {
    /// At first, the wanted velocities.
    chosen: Vectors,
    velocities: Vectors,
    counts: [i32; LANES],
    seen: [Neighbours<LANES>; MAX_NEIGHBOURS],
    planes: [HalfPlanes<LANES>; MAX_NEIGHBOURS],
}

impl Batch {
    const EMPTY: Self = Self {
        chosen: Vectors::ZERO,
        velocities: Vectors::ZERO,
        counts: [0; LANES],
        seen: [Neighbours::NONE; MAX_NEIGHBOURS],
        planes: [HalfPlanes::NONE; MAX_NEIGHBOURS],
    };

    #[inline(always)]
    fn set(&mut self, lane: usize, agent: Agent, neighbours: impl Iterator<Item = Neighbour>) {
        self.chosen.set(lane, agent.wanted);
        self.velocities.set(lane, agent.velocity);
        let mut count = 0;
        for (row, neighbour) in self.seen.iter_mut().zip(neighbours) {
            row.set(lane, neighbour);
            count += 1;
        }
        self.counts[lane] = count;
    }

    fn choose(&mut self, simd: Simd) {
        dispatch!(simd.level(), _simd => self.choose_in_lanes());
    }

    /// This must be inlined, to be compiled for the chosen instructions.
    #[inline(always)]
    fn choose_in_lanes(&mut self) {
        let rows = self.counts.into_iter().fold(0, i32::max) as usize;
        let (mut chosen, mut speeds) = (self.chosen, [0.0; LANES]);
        for (lane, speed) in speeds.iter_mut().enumerate() {
            *speed = length(chosen.get(lane));
        }
        for row in 0..rows.min(MAX_NEIGHBOURS) {
            self.planes[row] = self.seen[row].planes(
                |lane| self.velocities.get(lane),
                |lane| speeds[lane],
                |lane| (row as i32) < self.counts[lane],
            );
        }
        for _ in 0..PASSES {
            for planes in self.planes[..rows].iter().rev() {
                for lane in 0..LANES {
                    chosen.set(lane, planes.get(lane).project(chosen.get(lane)));
                }
            }
            for (lane, &speed) in speeds.iter().enumerate() {
                chosen.set(lane, limit(chosen.get(lane), speed));
            }
        }
        self.chosen = chosen;
    }
}

#[derive(Clone, Copy)]
struct Vectors {
    x: [f32; LANES],
    y: [f32; LANES],
}

impl Vectors {
    const ZERO: Self = Self { x: [0.0; LANES], y: [0.0; LANES] };

    #[inline(always)]
    fn get(&self, lane: usize) -> Vec2 {
        vec2(self.x[lane], self.y[lane])
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, vector: Vec2) {
        (self.x[lane], self.y[lane]) = (vector.x, vector.y);
    }
}
