//! Solves the contacts of a whole [`Space`]: within each tier, and between tiers.

use throng_math::Vec2;
use throng_tasks::for_each_task;

use super::cross_tier::CrossTierPairs;
use super::{Ball, Method, Pressure, Solver};
use crate::space::{Label, Tier};
use crate::{Grid, Space};

/// A solver for each tier.
#[derive(Debug)]
pub(crate) struct TieredSolver {
    solvers: Vec<Solver>,
    /// For each two tiers that can touch.
    pairs: Vec<CrossTierPairs>,
    pub method: Method,
    /// With `None`, each tier makes as many as its speed needs.
    pub iterations: Option<u32>,
    pub is_backward: bool,
}

/// Makes the iterations of the fullest tier somewhere else, while the CPU makes those of the others.
pub(crate) trait Accelerator {
    /// Begins what [`Solver::run`] does. `is_new` is false if only positions have changed since the last call.
    fn start(&mut self, solver: &Solver, grid: &Grid, count: u32, is_new: bool);

    /// Waits, and writes the result. If it has none, it changes nothing and returns false.
    fn finish(&mut self, solver: &mut Solver, grid: &Grid) -> bool;
}

impl TieredSolver {
    pub const JACOBI: Self = Self {
        solvers: Vec::new(),
        pairs: Vec::new(),
        method: Method::Jacobi,
        iterations: None,
        is_backward: false,
    };

    /// Separates `balls`, which are by index.
    pub fn solve(
        &mut self,
        space: &Space,
        balls: &[Ball],
        mut accelerator: Option<&mut dyn Accelerator>,
    ) {
        self.load(space, balls);
        let Self { solvers, pairs, .. } = self;
        let tiers = &space.tiers[..];
        if pairs.is_empty() {
            return iterate(solvers, tiers, &mut accelerator, |all| (all, true));
        }
        // Tiers that need fewer iterations skip the first rounds, so that all end together.
        let rounds = solvers.iter().map(|solver| solver.iterations).max().unwrap_or(0);
        for left in (1..=rounds).rev() {
            iterate(solvers, tiers, &mut accelerator, |all| ((left <= all).into(), left == all));
            for pairs in &*pairs {
                let both = solvers.get_disjoint_mut(pairs.tiers).expect("the two tiers differ");
                let [large, small] = [both[0].iterations, both[1].iterations];
                if left <= large.max(small) {
                    // The small tier's first iteration has just measured which of its balls are packed.
                    pairs.correct(both, (left == small).then(|| &tiers[pairs.tiers[0]]));
                }
            }
        }
    }

    /// Gives each solver its balls, and finds the pairs between tiers.
    fn load(&mut self, space: &Space, balls: &[Ball]) {
        let (tiers, method) = (&space.tiers[..], self.method);
        self.solvers.resize_with(tiers.len(), || Solver::new(method, 0, space.simd));
        for_each_task(self.solvers.iter_mut().zip(tiers), |(solver, tier)| {
            solver.simd = space.simd;
            solver.set_backward(self.is_backward);
            solver.configure(method, self.iterations.unwrap_or(tier.params.iterations));
            let clear = solver.iterations == 0 || tiers.len() > 1;
            solver.load(&tier.grid, |index| balls[index], clear);
        });
        // Tiers are in order of size.
        let can_touch = (0..tiers.len())
            .flat_map(|large| (0..large).map(move |small| [large, small]))
            .filter(|&[large, small]| tiers[large].params.flies == tiers[small].params.flies);
        self.pairs.resize_with(can_touch.clone().count(), CrossTierPairs::default);
        for_each_task(self.pairs.iter_mut().zip(can_touch), |(pairs, numbers)| {
            pairs.find(tiers, &self.solvers, numbers)
        });
    }

    /// Writes the final position and pressure of the balls from index `first` on.
    pub fn gather(&self, space: &Space, first: usize, results: &mut [(Vec2, Pressure)]) {
        match &self.solvers[..] {
            [only] => gather(space, first, results, |_| only),
            all => gather(space, first, results, |label| &all[space.tier_of[label.gait()]]),
        }
    }
}

/// From all the iterations of a tier, `share` gives those to make now, and whether they are its first.
fn iterate(
    solvers: &mut [Solver],
    tiers: &[Tier],
    accelerator: &mut Option<&mut dyn Accelerator>,
    share: impl Fn(u32) -> (u32, bool) + Sync,
) {
    let count = |solver: &Solver| share(solver.iterations).0;
    let fullest = (0..tiers.len()).max_by_key(|&number| tiers[number].grid.len());
    let mut away = fullest.filter(|&number| count(&solvers[number]) > 0).zip(accelerator.as_mut());
    if let Some((number, accelerator)) = &mut away {
        let (count, is_new) = share(solvers[*number].iterations);
        accelerator.start(&solvers[*number], &tiers[*number].grid, count, is_new);
    }
    let skipped = away.as_ref().map(|(number, _)| *number);
    let here = solvers.iter_mut().zip(tiers).enumerate();
    let here = here.filter(|(number, (solver, _))| Some(*number) != skipped && count(solver) > 0);
    for_each_task(here, |(_, (solver, tier))| solver.run(&tier.grid, count(solver)));
    if let Some((number, accelerator)) = away {
        let (solver, grid) = (&mut solvers[number], &tiers[number].grid);
        if !accelerator.finish(solver, grid) {
            solver.run(grid, count(solver));
        }
    }
}

#[inline(always)]
fn gather<'a>(
    space: &Space,
    first: usize,
    results: &mut [(Vec2, Pressure)],
    solver_of: impl Fn(Label) -> &'a Solver,
) {
    for ((result, &label), index) in results.iter_mut().zip(&space.labels[first..]).zip(first..) {
        let (Solver { balls, pressures, .. }, rank) = (solver_of(label), space.ranks.of(index));
        *result = (Vec2::new(balls.x[rank], balls.y[rank]), pressures[rank]);
    }
}
