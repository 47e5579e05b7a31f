//! The grid solver, mostly in three dimensions, against the model.

use throng_crowd::gpu::{Ball, Solver};
use throng_math::{Vec2, Vec3, vec3};

use crate::{GPU, TOLERANCE, TestPoint, model, moved_to, scatter};

fn solve<P: TestPoint>(solver: &mut Solver<P>, balls: &[Ball<P>], iterations: u32) -> Vec<P> {
    let mut positions = Vec::new();
    solver.solve(balls, iterations, &mut positions).unwrap();
    positions
}

#[test]
#[ignore = "needs a GPU adapter"]
fn each_iteration_of_a_step_is_the_models() {
    let extent = vec3(12.0, 9.0, 10.0);
    // The cells leave room for all that the balls move.
    let (mut solver, balls) = (Solver::new(&GPU, extent, 1.6).unwrap(), scatter(1, 1500, extent));
    let mut before = balls.clone();
    for iterations in 1..=4 {
        let after = solve(&mut solver, &balls, iterations);
        assert!(model::check_jacobi(&before, &after) > 200);
        before = moved_to(&balls, &after);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn each_resident_step_builds_the_grid_again() {
    // One cell, a slab of them, and cells no wider than a ball.
    for (extent, cell) in
        [(Vec3::splat(4.0), 5.0), (vec3(20.0, 0.5, 9.0), 0.8), (vec3(5.0, 7.0, 9.0), 0.8)]
    {
        let (mut solver, mut after) = (Solver::new(&GPU, extent, cell).unwrap(), Vec::new());
        let mut balls = scatter(2, (2.0 * extent.element_product()) as usize, extent);
        solver.upload(&balls).unwrap();
        for _ in 0..4 {
            solver.step(1).and_then(|()| solver.read(&mut after)).unwrap();
            assert!(model::check_jacobi(&balls, &after) > 20);
            balls = moved_to(&balls, &after);
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_result_repeats_to_the_bit_even_in_a_pile() {
    let extent = Vec3::splat(8.0);
    let balls = [scatter(3, 2000, extent), scatter(4, 2000, Vec3::ONE)].concat();
    let [first, second] = [(); 2].map(|()| {
        let (mut solver, mut positions) = (Solver::new(&GPU, extent, 1.0).unwrap(), Vec::new());
        solver.upload(&balls).unwrap();
        (0..3).try_for_each(|_| solver.step(2)).and_then(|()| solver.read(&mut positions)).unwrap();
        positions
    });
    assert!(first == second && first.len() == balls.len());
}

fn separate_from_one_point<P: TestPoint>(middle: P) {
    let mut solver = Solver::new(&GPU, P::from_vec3(2.0 * middle.to_vec3()), 1.0).unwrap();
    let pair = solve(&mut solver, &[1.0, 3.0].map(|light| Ball::new(middle, 0.4, light)), 1);
    let [heavy, light] = [0, 1].map(|index| pair[index].to_vec3() - middle.to_vec3());
    assert!((heavy.length() - 0.2).abs() < TOLERANCE, "{heavy}");
    assert!(light.distance(-3.0 * heavy) < TOLERANCE, "{light} beside {heavy}");

    let (balls, mut positions) = (vec![Ball::new(middle, 0.4, 1.0); 100], Vec::new());
    solver.upload(&balls).unwrap();
    (0..40).try_for_each(|_| solver.step(8)).and_then(|()| solver.read(&mut positions)).unwrap();
    assert!(model::overlaps(&moved_to(&balls, &positions)).all(|depth| depth < 0.1));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn balls_on_one_point_part() {
    separate_from_one_point(Vec2::splat(8.0));
    separate_from_one_point(Vec3::splat(8.0));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_ball_in_a_pile_meets_a_bounded_number_of_others() {
    let (mut solver, mut pressures) =
        (Solver::new(&GPU, Vec2::splat(9.0), 1.0).unwrap(), Vec::new());
    // The bound grows with the number of balls that a cell can hold, but only so far.
    for (radius, bound) in [(0.5, 64.0), (1.0 / 1024.0, 1024.0)] {
        solve(&mut solver, &vec![Ball::new(Vec2::splat(4.5), radius, 1.0); 3000], 1);
        solver.read_pressures(&mut pressures).unwrap();
        // Each contact is two radii deep, and this is a quarter of their sum.
        let met = pressures.iter().map(|it| 2.0 * it.against(Vec2::ZERO) / radius);
        assert_eq!(met.filter(|met| (bound - 1.0..=bound).contains(met)).count(), 3000);
    }
}
