//! Solves the contacts of a whole [`Space`]: within each tier, and between tiers.

use throng_math::Vec2;

use super::cross_tier::CrossTierPairs;
use super::{Ball, Method, Pressure, Solver};
#[cfg(feature = "gpu")]
use crate::gpu;
use crate::{Grid, Space};

/// A solver for each tier.
#[derive(Debug)]
pub(crate) struct TieredSolver {
    solvers: Vec<Solver>,
    pub method: Method,
    /// With `None`, each tier makes as many as its speed needs.
    pub iterations: Option<u32>,
    pub is_backward: bool,
}

impl TieredSolver {
    pub const JACOBI: Self =
        Self { solvers: Vec::new(), method: Method::Jacobi, iterations: None, is_backward: false };

    /// Separates `balls`, which are by index.
    pub fn solve(&mut self, space: &Space, balls: &[Ball]) {
        self.solve_by(space, balls, &mut Solver::run);
    }

    /// The same, with Jacobi's iterations within each tier on a GPU, whose grids reach to `extent`.
    #[cfg(feature = "gpu")]
    pub fn solve_on(
        &mut self,
        contacts: &mut gpu::Contacts,
        extent: Vec2,
        space: &Space,
        balls: &[Ball],
    ) {
        let shape = |grid: &Grid| (extent, grid.cell_size());
        contacts.retain(|kept| space.tiers.iter().any(|tier| shape(&tier.grid) == kept));
        self.solve_by(space, balls, &mut |solver, grid, count| {
            let balls = (0..grid.len()).map(|rank| solver.balls.get(rank));
            let balls = balls.map(|it| gpu::Ball::new(it.position, it.radius, it.inverse_mass));
            let Some((positions, pressures)) = contacts.solve(shape(grid), balls, count) else {
                return solver.run(grid, count);
            };
            for (rank, &position) in positions.iter().enumerate() {
                (solver.balls.x[rank], solver.balls.y[rank]) = position.into();
            }
            solver.pressures[..pressures.len()].copy_from_slice(pressures);
        });
    }

    /// `iterate` makes the iterations within a tier, as [`Solver::run`] does.
    fn solve_by(
        &mut self,
        space: &Space,
        balls: &[Ball],
        iterate: &mut dyn FnMut(&mut Solver, &Grid, u32),
    ) {
        let (tiers, method) = (&space.tiers[..], self.method);
        self.solvers.resize_with(tiers.len(), || Solver::new(method, 0, space.simd));
        for (solver, tier) in self.solvers.iter_mut().zip(tiers) {
            solver.simd = space.simd;
            solver.set_backward(self.is_backward);
            solver.configure(method, self.iterations.unwrap_or(tier.params.iterations));
            let clear = solver.iterations == 0 || tiers.len() > 1;
            solver.load(&tier.grid, |index| balls[index], clear);
        }
        // Tiers are in order of size.
        let pairs: Vec<CrossTierPairs> = (0..tiers.len())
            .flat_map(|large| (0..large).map(move |small| [large, small]))
            .filter(|&[large, small]| tiers[large].params.flies == tiers[small].params.flies)
            .map(|pair| CrossTierPairs::find(tiers, &self.solvers, pair))
            .collect();
        if pairs.is_empty() {
            // No cross-tier pass interrupts the iterations, so a GPU needs only one upload.
            for (solver, tier) in self.solvers.iter_mut().zip(tiers) {
                iterate(solver, &tier.grid, solver.iterations);
            }
            return;
        }

        // Tiers that need fewer iterations skip the first rounds, so that all end together.
        let rounds = self.solvers.iter().map(|solver| solver.iterations).max().unwrap_or(0);
        for rounds_left in (1..=rounds).rev() {
            for (solver, tier) in self.solvers.iter_mut().zip(tiers) {
                if rounds_left <= solver.iterations {
                    iterate(solver, &tier.grid, 1);
                }
            }
            for pairs in &pairs {
                let [large, small] = pairs.tiers.map(|tier| self.solvers[tier].iterations);
                // The small tier's first iteration has just measured which of its balls are packed.
                if rounds_left == small {
                    pairs.make_bow_waves(self.solvers_of(pairs), &tiers[pairs.tiers[0]]);
                }
                if rounds_left <= large.max(small) {
                    pairs.correct(self.solvers_of(pairs));
                }
            }
        }
    }

    /// Writes the final position and pressure of the balls from index `first` on.
    pub fn gather(&self, space: &Space, first: usize, results: &mut [(Vec2, Pressure)]) {
        let mut labels = &space.labels[first..][..results.len()];
        let mut places = (first..).zip(results);
        while let Some(label) = labels.first() {
            let tier = space.tier_of(label.gait()).expect("a body has that gait");
            let Solver { balls, pressures, .. } = &self.solvers[tier];
            let grid = &space.tiers[tier].grid;
            let run = match self.solvers.len() {
                1 => labels.len(),
                _ => labels.iter().take_while(|other| other.gait() == label.gait()).count(),
            };
            for (index, result) in places.by_ref().take(run) {
                let rank = grid.rank(index);
                *result = (Vec2::new(balls.x[rank], balls.y[rank]), pressures[rank]);
            }
            labels = &labels[run..];
        }
    }

    fn solvers_of(&mut self, pairs: &CrossTierPairs) -> [&mut Solver; 2] {
        self.solvers.get_disjoint_mut(pairs.tiers).expect("the two tiers differ")
    }
}
