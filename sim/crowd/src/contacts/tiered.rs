//! Solves the contacts of a whole [`Space`]: within each tier, and between tiers.

use throng_math::Vec2;

use super::links::Links;
use super::{Ball, Method, Pressure, Solver};
#[cfg(feature = "gpu")]
use crate::gpu;
use crate::{Grid, Space};

/// A solver for each tier.
#[derive(Debug, Default)]
pub(crate) struct TieredSolver {
    solvers: Vec<Solver>,
    pub is_backward: bool,
}

impl TieredSolver {
    /// Separates `balls`, which are by index. Without `iterations`, each tier has what it needs.
    pub fn solve(
        &mut self,
        space: &Space,
        balls: &[Ball],
        method: Method,
        iterations: Option<u32>,
    ) {
        self.solve_by(space, balls, method, iterations, run);
    }

    /// The same, with the iterations within each tier on a GPU, whose grids reach to `extent`.
    #[cfg(feature = "gpu")]
    pub fn solve_on(
        &mut self,
        (contacts, extent): (&mut gpu::Contacts, Vec2),
        space: &Space,
        balls: &[Ball],
        iterations: Option<u32>,
    ) {
        let shape = |grid: &Grid| (extent, grid.cell_size());
        contacts.retain(|kept| space.tiers().iter().any(|tier| shape(&tier.grid) == kept));
        self.solve_by(space, balls, Method::Jacobi, iterations, |solver, grid, count| {
            let balls = (0..grid.len()).map(|rank| solver.balls.get(rank));
            let balls = balls.map(|it| gpu::Ball::new(it.position, it.radius, it.inverse_mass));
            let Some((positions, pressures)) = contacts.solve(shape(grid), balls, count) else {
                return run(solver, grid, count);
            };
            for (rank, &position) in positions.iter().enumerate() {
                (solver.balls.x[rank], solver.balls.y[rank]) = position.into();
            }
            solver.pressures[..pressures.len()].copy_from_slice(pressures);
        });
    }

    /// `iterate` does what [`run`] does.
    fn solve_by(
        &mut self,
        space: &Space,
        balls: &[Ball],
        method: Method,
        iterations: Option<u32>,
        mut iterate: impl FnMut(&mut Solver, &Grid, u32),
    ) {
        let tiers = space.tiers();
        self.solvers.resize_with(tiers.len(), || Solver::new(method, 0, space.simd()));
        for (solver, tier) in self.solvers.iter_mut().zip(tiers) {
            solver.simd = space.simd();
            solver.set_backward(self.is_backward);
            solver.configure(method, iterations.unwrap_or(tier.class.iterations));
            solver.load(
                &tier.grid,
                |index| balls[index],
                solver.iterations == 0 || tiers.len() > 1,
            );
        }
        // Tiers are in order of size.
        let links: Vec<Links> = (0..tiers.len())
            .flat_map(|large| (0..large).map(move |small| [large, small]))
            .filter(|&[large, small]| tiers[large].class.flies == tiers[small].class.flies)
            .map(|pair| Links::find(tiers, &self.solvers, pair))
            .collect();
        if links.is_empty() {
            // Nothing comes between a tier's iterations, so a GPU needs its balls only once.
            for (solver, tier) in self.solvers.iter_mut().zip(tiers) {
                iterate(solver, &tier.grid, solver.iterations);
            }
            return;
        }

        // Tiers that need few iterations sit out the first rounds, so that all end together.
        let rounds = self.solvers.iter().map(|solver| solver.iterations).max().unwrap_or(0);
        for left in (1..=rounds).rev() {
            for (solver, tier) in self.solvers.iter_mut().zip(tiers) {
                if left <= solver.iterations {
                    iterate(solver, &tier.grid, 1);
                }
            }
            for links in &links {
                let [large, small] = links.tiers.map(|tier| self.solvers[tier].iterations);
                // The first iteration of the small has just shown which of them are packed.
                if left == small {
                    links.make_bow_waves(self.pair(links), &tiers[links.tiers[0]]);
                }
                if left <= large.max(small) {
                    links.correct(self.pair(links));
                }
            }
        }
    }

    /// Where the balls from the index `first` on ended up, and how each is squeezed there.
    pub fn gather(&self, space: &Space, first: usize, results: &mut [(Vec2, Pressure)]) {
        let (mut labels, mut places) =
            (&space.labels()[first..][..results.len()], (first..).zip(results));
        while let Some(label) = labels.first() {
            let tier = space.tier_of(label.gait()).expect("a body has that gait");
            let (Solver { balls, pressures, .. }, grid) =
                (&self.solvers[tier], &space.tiers()[tier].grid);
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

    fn pair(&mut self, links: &Links) -> [&mut Solver; 2] {
        self.solvers.get_disjoint_mut(links.tiers).expect("links join two different tiers")
    }
}

/// Makes so many iterations within a tier, and leaves the pressures of the last.
fn run(solver: &mut Solver, grid: &Grid, count: u32) {
    (1..=count).for_each(|number| solver.iterate(grid, number == count));
}
