//! Gravity and walls.

use throng_crowd::Method;
use throng_crowd::gpu::{Arena, Ball, Groups, Solver};
use throng_math::{Vec3, vec2, vec3};

use crate::{GPU, TOLERANCE, model, moved_to};

#[test]
#[ignore = "needs a GPU adapter"]
fn a_ball_falls_from_rest_and_no_faster_than_its_radius() {
    let (extent, mut after) = (vec2(8.0, 16.0), Vec::new());
    let mut solver = Solver::new(&GPU, extent, 1.25).unwrap();
    solver.set_arena(Some(Arena::new(extent, vec2(0.0, -0.125), 0.5).unwrap()));
    let balls = [(1.0, 0.5, 1.0), (3.0, 0.0625, 1.0), (20.0, 0.5, 0.0)]
        .map(|(x, radius, inverse_mass)| Ball::new(vec2(x, 10.0), radius, inverse_mass));
    // The second upload must forget the first one's velocities.
    for iterations in [1, 0] {
        solver.upload(&balls).unwrap();
        (0..3)
            .try_for_each(|_| solver.step(iterations))
            .and_then(|()| solver.read(&mut after))
            .unwrap();
        let drop = 0.125 * (1.0 + 1.5 + 1.75);
        let expected = [vec2(1.0, 10.0 - drop), vec2(3.0, 10.0 - 3.0 * 0.0625), vec2(20.0, 10.0)];
        assert!((0..3).all(|it| after[it].distance(expected[it]) < TOLERANCE), "{after:?}");
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn balls_in_a_narrow_shaft_come_to_rest_one_on_another() {
    let extent = vec3(1.0, 1.0, 20.0);
    let arena = Some(Arena::new(extent, vec3(0.0, 0.0, -0.004), 0.95).unwrap());
    let balls = [1.0, 2.5, 4.0, 5.5].map(|z| Ball::new(vec3(-3.0, 2.0, z), 0.5, 1.0));
    let check = |after: &[Vec3]| {
        let expected = [0.5, 1.5, 2.5, 3.5].map(|z| vec3(0.5, 0.5, z));
        assert!((0..4).all(|it| after[it].distance(expected[it]) < 0.03), "{after:?}");
        assert!(model::overlaps(&moved_to(&balls, after)).all(|depth| depth < 0.015));
    };

    let (mut solver, mut after) = (Solver::new(&GPU, extent, 1.25).unwrap(), Vec::new());
    solver.set_arena(arena);
    solver.upload(&balls).unwrap();
    (0..100).try_for_each(|_| solver.step(8)).and_then(|()| solver.read(&mut after)).unwrap();
    check(&after);
    for method in [Method::Jacobi, Method::GaussSeidel] {
        let mut groups = Groups::new(&GPU, method).unwrap();
        groups.set_arena(arena);
        groups.upload(&balls, &[4]).unwrap();
        (0..100).try_for_each(|_| groups.step(8)).and_then(|()| groups.read(&mut after)).unwrap();
        check(&after);
    }
}

#[test]
fn an_arena_out_of_range_is_refused() {
    let refusal =
        |extent, gravity, keep| Arena::new(extent, gravity, keep).unwrap_err().to_string();
    assert_eq!(
        refusal(vec3(1.0, 0.0, 1.0), Vec3::ZERO, 1.0),
        "each side of [1, 0, 1] must be from 1e-9 to 1e9, not 0"
    );
    assert!(refusal(Vec3::ONE, Vec3::NAN, 1.0).starts_with("gravity must be"));
    assert!(refusal(Vec3::ONE, Vec3::ZERO, 1.5).ends_with("from 0 to 1, not 1.5"));
}
