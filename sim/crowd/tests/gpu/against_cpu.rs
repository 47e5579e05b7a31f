//! Flat balls, against the CPU's solver.

use throng_crowd::gpu::{self, Ball};
use throng_crowd::{Grid, Method, Pressure, Simd, Solver};
use throng_math::{Vec2, vec2};

use crate::{GPU, TOLERANCE, model, moved_to, scatter};

const EXTENT: Vec2 = vec2(30.0, 25.0);
const CELL: f32 = 1.0;

type Results = (Vec<Vec2>, Vec<Pressure>);

fn on_cpu(balls: &[Ball<Vec2>], extent: Vec2, iterations: u32) -> Results {
    let mut grid = Grid::new(extent, CELL);
    grid.build(&balls.iter().map(Ball::position).collect::<Vec<_>>());
    let mut solver = Solver::new(Method::Jacobi, iterations, Simd::detect());
    let solution = solver.solve(&grid, |index| {
        let ball = balls[index];
        throng_crowd::Ball::new(ball.position(), ball.radius(), ball.inverse_mass())
    });
    (0..balls.len()).map(|index| (solution.position(index), solution.pressure(index))).unzip()
}

fn on_gpu(solver: &mut gpu::Solver<Vec2>, balls: &[Ball<Vec2>], iterations: u32) -> Results {
    let (mut positions, mut pressures) = Results::default();
    solver.solve(balls, iterations, &mut positions).unwrap();
    solver.read_pressures(&mut pressures).unwrap();
    assert_eq!([positions.len(), pressures.len()], [balls.len(); 2]);
    (positions, pressures)
}

/// How many balls differ by more than `tolerance`, in position or in pressure.
fn differences(a: &Results, b: &Results, tolerance: f32) -> usize {
    let differs = |&index: &usize| {
        let is_felt_alike =
            |way| (a.1[index].against(way) - b.1[index].against(way)).abs() <= tolerance;
        let ways = [Vec2::X, Vec2::Y, Vec2::NEG_X];
        !(a.0[index].distance(b.0[index]) <= tolerance && ways.into_iter().all(is_felt_alike))
    };
    (0..a.0.len()).filter(differs).count()
}

#[test]
#[ignore = "needs a GPU adapter"]
fn one_iteration_gives_the_same_positions_and_pressures() {
    let mut solver = gpu::Solver::new(&GPU, EXTENT, CELL).unwrap();
    // Either side of a workgroup and of a tile of the sort, with buffers that grow and are reused.
    for count in [1, 2, 255, 256, 257, 2049, 1023, 1024, 1025, 300] {
        let balls = scatter(count as u64, count, EXTENT);
        let (found, expected) = (on_gpu(&mut solver, &balls, 1), on_cpu(&balls, EXTENT, 1));
        assert_eq!(differences(&found, &expected, TOLERANCE), 0, "of {count}");
        let pressed = found.1.iter().filter(|it| it.against(Vec2::ZERO) > 0.0).count();
        assert!(pressed >= count / 10, "only {pressed} of {count} touch");
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn so_it_does_for_enough_balls_and_cells_to_need_all_of_the_sort() {
    let extent = vec2(270.0, 260.0);
    let balls = scatter(1, 70_000, extent);
    let found = on_gpu(&mut gpu::Solver::new(&GPU, extent, CELL).unwrap(), &balls, 1);
    // One rounding is 0.03 mm this far out. Among so many, a pair may graze and count on one side only.
    let count = differences(&found, &on_cpu(&balls, extent, 1), 1e-4);
    assert!(count <= 4, "{count} differ");
}

/// A pair that has just been parted may or may not count as touching, which changes a mean. So here
/// a few balls go another way, and the whole must be as good.
#[test]
#[ignore = "needs a GPU adapter"]
fn four_iterations_agree_for_most_balls_and_leave_as_little_overlap() {
    let balls = scatter(2, 1500, EXTENT);
    let found = on_gpu(&mut gpu::Solver::new(&GPU, EXTENT, CELL).unwrap(), &balls, 4);
    let expected = on_cpu(&balls, EXTENT, 4);
    let count = differences(&found, &expected, 1e-3);
    assert!(count <= balls.len() / 50, "{count} differ");

    let left = |results: &Results| model::overlaps(&moved_to(&balls, &results.0)).sum::<f64>();
    let (at_first, found, expected) =
        (model::overlaps(&balls).sum::<f64>(), left(&found), left(&expected));
    assert!((found / expected - 1.0).abs() < 0.01, "{found} beside {expected}");
    assert!(found < 0.6 * at_first, "{found} of {at_first}");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn no_iterations_move_nothing_and_leave_no_pressure() {
    let (mut solver, balls) =
        (gpu::Solver::new(&GPU, EXTENT, CELL).unwrap(), scatter(3, 900, EXTENT));
    on_gpu(&mut solver, &balls, 2);
    assert_eq!(on_gpu(&mut solver, &balls, 0), on_cpu(&balls, EXTENT, 0));
}
