//! Input at the limits, and past them.

use throng_crowd::Method;
use throng_crowd::gpu::{Ball, Error, Groups, MAX_BALLS, MAX_ITERATIONS, MAX_VALUE, Solver};
use throng_math::{Vec2, Vec3, vec2, vec3};

use crate::{GPU, model};

#[test]
#[ignore = "needs a GPU adapter"]
fn no_balls_give_no_results() {
    let mut solver = Solver::new(&GPU, Vec2::ONE, 1.0).unwrap();
    let (mut positions, mut pressures) = (vec![Vec2::ONE], vec![Default::default()]);
    solver.step(4).unwrap();
    solver.solve(&[], 4, &mut positions).and(solver.read_pressures(&mut pressures)).unwrap();
    assert!(positions.is_empty() && pressures.is_empty());
    for sizes in [&[][..], &[0, 0]] {
        let mut positions = vec![Vec3::ONE];
        Groups::new(&GPU, Method::Jacobi).unwrap().solve(&[], sizes, 4, &mut positions).unwrap();
        assert!(positions.is_empty());
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn what_is_refused_leaves_the_balls_as_they_were() {
    let (good, mut after) = (Ball::new(Vec2::ONE, 0.5, 1.0), Vec::new());
    let kept = [Ball::new(vec2(3.0, 4.0), 0.5, 1.0)];
    let mut solver = Solver::new(&GPU, Vec2::splat(5.0), 1.0).unwrap();
    let mut groups = Groups::new(&GPU, Method::Jacobi).unwrap();
    solver.upload(&kept).and(groups.upload(&kept, &[1])).unwrap();

    for bad in [
        Ball::new(vec2(f32::NAN, 0.0), 0.5, 1.0),
        Ball::new(vec2(0.0, f32::NEG_INFINITY), 0.5, 1.0),
        Ball::new(vec2(2.0 * MAX_VALUE, 0.0), 0.5, 1.0),
        Ball::new(Vec2::ONE, f32::NAN, 1.0),
        Ball::new(Vec2::ONE, -0.5, 1.0),
        Ball::new(Vec2::ONE, 0.5, f32::INFINITY),
    ] {
        assert_eq!(solver.upload(&[good, bad]), Err(Error::Ball(1)), "{bad:?}");
        assert_eq!(groups.upload(&[good, bad], &[1, 1]), Err(Error::Ball(1)), "{bad:?}");
    }
    assert_eq!(solver.upload(&vec![good; MAX_BALLS + 1]), Err(Error::TooMany(MAX_BALLS + 1)));
    assert_eq!(groups.upload(&[], &vec![0; MAX_BALLS + 1]), Err(Error::TooMany(MAX_BALLS + 1)));
    assert_eq!(groups.upload(&[good; 18], &[1, 17]), Err(Error::Group(1, 17)));
    assert_eq!(groups.upload(&[good; 3], &[1, 1]), Err(Error::Sizes(2, 3)));
    let too_many = Err(Error::Iterations(MAX_ITERATIONS + 1));
    assert_eq!(solver.solve(&[good], MAX_ITERATIONS + 1, &mut after), too_many);
    assert_eq!(groups.step(MAX_ITERATIONS + 1), too_many);

    solver.step(MAX_ITERATIONS).and_then(|()| solver.read(&mut after)).unwrap();
    assert_eq!(after, [kept[0].position()]);
    groups.step(MAX_ITERATIONS).and_then(|()| groups.read(&mut after)).unwrap();
    assert_eq!(after, [kept[0].position()]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_grid_out_of_range_is_refused_and_a_vast_one_gets_larger_cells() {
    for (side, cell) in [(0.0, 1.0), (f32::NAN, 1.0), (1e10, 1.0), (1.0, -1.0), (1.0, f32::NAN)] {
        assert!(matches!(Solver::new(&GPU, vec2(1.0, side), cell), Err(Error::Setting(_))));
    }
    assert_eq!(Solver::new(&GPU, vec2(8192.0, 1.0), 1.0).unwrap().cell_size(), 2.0);
    let cell = Solver::new(&GPU, Vec3::splat(1024.0), 1.0).unwrap().cell_size();
    assert!((4.0..4.1).contains(&cell), "{cell}");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn balls_far_outside_the_grid_still_meet_and_the_greatest_numbers_stay_finite() {
    let (mut solver, mut after) = (Solver::new(&GPU, Vec3::splat(4.0), 1.0).unwrap(), Vec::new());
    let places = [vec3(-20.0, 2.0, 25.0), vec3(-20.25, 2.1, 25.25), Vec3::splat(-MAX_VALUE)];
    let balls = places.map(|place| Ball::new(place, 0.5, 1.0));
    solver.solve(&balls, 1, &mut after).unwrap();
    assert_eq!(model::check_jacobi(&balls, &after), 1);

    let mut balls = Vec::new();
    for x in [0.0, 1e-30, 2e-15, 1.0, MAX_VALUE, -MAX_VALUE] {
        for radius in [0.0, 1e-20, MAX_VALUE] {
            balls.extend([0.0, 1e-8, MAX_VALUE].map(|it| Ball::new(x * Vec3::X, radius, it)));
        }
    }
    solver.solve(&balls, 8, &mut after).unwrap();
    assert_eq!(after.iter().filter(|it| it.is_finite()).count(), balls.len());
}
