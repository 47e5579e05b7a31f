//! Solves the contacts of a whole [`Space`]: within each tier, and between tiers.

use throng_math::Vec2;

use super::links::Links;
use super::{Ball, Method, Pressure, Solver};
use crate::{Simd, Space};

/// A solver for each tier.
#[derive(Debug, Default)]
pub(crate) struct TieredSolver {
    solvers: Vec<Solver>,
}

impl TieredSolver {
    /// Separates `balls`, which are by index. Without `iterations`, each tier has what it needs.
    pub fn solve(
        &mut self,
        space: &Space,
        balls: &[Ball],
        method: Method,
        iterations: Option<u32>,
        simd: Simd,
    ) {
        let tiers = space.tiers();
        self.solvers.resize_with(tiers.len(), || Solver::new(method, 0, simd));
        for (solver, tier) in self.solvers.iter_mut().zip(tiers) {
            solver.configure(method, iterations.unwrap_or(tier.class.iterations));
            solver.load(&tier.grid, |index| balls[index]);
        }
        // Tiers are in order of size.
        let links: Vec<Links> = (0..tiers.len())
            .flat_map(|large| (0..large).map(move |small| [large, small]))
            .filter(|&[large, small]| tiers[large].class.flies == tiers[small].class.flies)
            .map(|pair| Links::find(tiers, &self.solvers, pair))
            .collect();

        // Tiers that need few iterations sit out the first rounds, so that all end together.
        let rounds = self.solvers.iter().map(|solver| solver.iterations).max().unwrap_or(0);
        for left in (1..=rounds).rev() {
            for (solver, tier) in self.solvers.iter_mut().zip(tiers) {
                if left <= solver.iterations {
                    solver.iterate(&tier.grid);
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

    /// Where a ball ended up, and how it is squeezed there.
    #[inline]
    pub fn result(&self, tier: usize, rank: usize) -> (Vec2, Pressure) {
        let Solver { balls, pressures, .. } = &self.solvers[tier];
        (Vec2::new(balls.x[rank], balls.y[rank]), pressures[rank])
    }

    fn pair(&mut self, links: &Links) -> [&mut Solver; 2] {
        self.solvers.get_disjoint_mut(links.tiers).expect("links join two different tiers")
    }
}
