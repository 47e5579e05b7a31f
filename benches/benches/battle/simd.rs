//! A contact pass on the balls of a `clash`, with SIMD and without.

use std::hint::black_box;

use throng_battle::Simd;
use throng_benches::{Targets, median, time};
use throng_crowd::{Ball, Grid, Method, Solver};
use throng_math::Vec2;
use throng_tests::{built_in, on_threads, run};

use crate::bout::{MEASURED, WARM_UP};

const PASSES: usize = 25;

/// A pass gathers the balls and makes one Jacobi iteration. The two ways take turns.
pub fn judge(units: u32, targets: &mut Targets) {
    let (mut battle, mut positions) = (built_in("clash", units, Simd::detect()), Vec::new());
    run(&mut battle, WARM_UP + MEASURED / 2);
    battle.for_each_unit(|unit| positions.push(unit.position));
    let passes = on_threads(1, || {
        let mut grid = Grid::new(positions.iter().copied().fold(Vec2::ONE, Vec2::max), 1.0);
        grid.build(&positions);
        let mut solvers = [Simd::OFF, Simd::detect()].map(|it| Solver::new(Method::Jacobi, 1, it));
        let ball = |at: usize| Ball::new(positions[at], 0.4, 1.0);
        let pass = |solver: &mut Solver| time(|| _ = black_box(solver.solve(&grid, ball)));
        [(); PASSES].map(|()| solvers.each_mut().map(pass))
    });
    let [scalar, simd] =
        [0, 1].map(|way| median(passes.map(|pass| pass[way])) / positions.len() as f64);
    let name = Simd::detect().name();
    println!("\nA contact pass, in ns per ball: {scalar:.1} scalar, {simd:.1} with {name}");
    targets.at_least("contact pass, scalar / SIMD", scalar / simd, 2.0);
}
