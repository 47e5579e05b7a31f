//! A crowd's contacts, within tiers and between them, beside those of the CPU.

use throng_crowd::gpu::{Contacts, Error};
use throng_crowd::{Ball, Body, Crowd, Gait, Method, Motion, Simd, Space, Walkers, Walls};
use throng_math::{Purpose, Random, Vec2, vec2};

use crate::GPU;

/// Where some bodies that overlap started, and where they are after a tick.
fn settle(crowd: &mut Crowd, radii: &[f32], contacts: Option<&mut Contacts>) -> Vec<[Vec2; 2]> {
    let walls = Walls::new(30, 30, 1.0, |_, _| false);
    let gaits: Vec<Gait> = radii.iter().map(|&radius| Gait::new(radius, 0.4)).collect();
    let mut random = Random::new(1, 0, 0, Purpose::new("test"));
    let body = |at: usize| {
        let position = vec2(random.between(3.0, 27.0), random.between(3.0, 27.0));
        Body::new(position, u16::from(at < 8 && radii.len() > 1), 0)
    };
    let bodies: Vec<Body> = (0..600).map(body).collect();
    let mut space = Space::new(walls.extent(), &gaits, Simd::detect());
    space.build(&bodies);
    let ball = |body: &Body| Ball::new(body.position, radii[usize::from(body.gait)], 1.0);
    let (tick, balls) = (crowd.begin(&space, &walls), Vec::from_iter(bodies.iter().map(ball)));
    let solved = match contacts {
        Some(contacts) => tick.solve_on(contacts, &balls),
        None => tick.solve(&balls),
    };
    let mut positions: Vec<Vec2> = bodies.iter().map(|body| body.position).collect();
    let (facings, motions) = (&mut [Vec2::X; 600], &mut [Motion::default(); 600]);
    solved.settle(Walkers::new(0, &mut positions, facings, motions));
    bodies.iter().zip(positions).map(|(body, end)| [body.position, end]).collect()
}

#[test]
#[ignore = "needs a GPU adapter"]
fn one_tier_and_two_end_a_tick_where_the_cpu_has_them() {
    let (mut crowd, mut contacts) = (Crowd::new(), Contacts::new(&GPU));
    for radii in [&[0.4][..], &[0.4, 2.0], &[0.3]] {
        let expected = settle(&mut Crowd::new(), radii, None);
        let found = settle(&mut crowd, radii, Some(&mut contacts));
        let moved = found.iter().filter(|[start, end]| start.distance(*end) > 0.01).count();
        // A pair that has just been parted may count as touching for one solver only.
        let apart = found.iter().zip(&expected).filter(|(a, b)| a[1].distance(b[1]) > 0.01).count();
        assert!(moved > 300 && 10 * apart < moved, "{radii:?}: {apart} of {moved} differ");
        assert_eq!(contacts.failure(), None);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn what_the_gpu_cannot_do_is_done_by_the_cpu() {
    for (method, iterations, failure) in
        [(Method::GaussSeidel, 2, None), (Method::Jacobi, 65, Some(&Error::Iterations(65)))]
    {
        let (mut crowd, mut contacts) = (Crowd::new(), Contacts::new(&GPU));
        crowd.configure(method, Some(iterations));
        let found = settle(&mut crowd, &[0.4], Some(&mut contacts));
        assert!(found == settle(&mut crowd, &[0.4], None), "{method:?}");
        assert_eq!(contacts.failure(), failure);
    }
}
