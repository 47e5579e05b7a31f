//! A crowd's contacts, within tiers and between them, beside those of the CPU.

use throng_crowd::gpu::{Contacts, Error};
use throng_crowd::{Ball, Body, Crowd, Gait, Method, Motion, Simd, Space, Walkers, Walls};
use throng_math::{Purpose, Random, Vec2, vec2};

use crate::GPU;

/// Each body's position and motion after a tick. A few bodies have the last radius.
fn settle(
    crowd: &mut Crowd,
    radii: &[f32],
    places: &[Vec2],
    contacts: Option<&mut Contacts>,
) -> (Vec<Vec2>, Vec<Motion>) {
    let walls = Walls::new(30, 30, 1.0, |_, _| false);
    let gaits: Vec<Gait> = radii.iter().map(|&radius| Gait::new(radius, 0.4)).collect();
    let gait = |at: usize| if at < 8 { radii.len() - 1 } else { 0 };
    let bodies =
        Vec::from_iter(places.iter().zip(0..).map(|(&it, at)| Body::new(it, gait(at) as u16, 0)));
    let mut space = Space::new(walls.extent(), &gaits, Simd::detect());
    space.build(&bodies);
    // Some are fixed.
    let ball =
        |(&place, at): (&Vec2, usize)| Ball::new(place, radii[gait(at)], (at % 7) as f32 / 3.0);
    let (tick, balls) =
        (crowd.begin(&space, &walls), Vec::from_iter(places.iter().zip(0..).map(ball)));
    let solved = match contacts {
        Some(contacts) => tick.solve_on(contacts, &balls),
        None => tick.solve(&balls),
    };
    let (mut positions, mut motions) = (places.to_vec(), vec![Motion::default(); places.len()]);
    solved.settle(Walkers::new(0, &mut positions, &mut vec![Vec2::X; places.len()], &mut motions));
    (positions, motions)
}

fn scattered(seed: u64, count: usize) -> Vec<Vec2> {
    let mut random = Random::new(seed, 0, 0, Purpose::new("test"));
    (0..count).map(|_| vec2(random.between(0.3, 29.7), random.between(0.3, 29.7))).collect()
}

#[test]
#[ignore = "needs a GPU adapter"]
fn one_tier_and_two_end_a_tick_with_the_bits_of_the_cpu() {
    let (mut crowd, mut contacts) = (Crowd::new(), Contacts::new(&GPU));
    for (radii, seed) in
        [&[0.4][..], &[0.4, 2.0], &[0.2], &[0.3, 0.7]].into_iter().cycle().zip(0..20)
    {
        let (places, before) =
            (scattered(seed, 300 + 97 * (seed as usize % 11)), contacts.iterations());
        let found = settle(&mut crowd, radii, &places, Some(&mut contacts));
        assert!(found == settle(&mut Crowd::new(), radii, &places, None), "{radii:?}, {seed}");
        assert!(
            found.0 != places && contacts.iterations() >= before + 4,
            "{:?}",
            contacts.failure()
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_cpu_makes_the_iterations_that_the_gpu_cannot_make_to_the_bit() {
    let pile = Vec::from_iter(scattered(1, 400).into_iter().map(|it| 0.01 * it + 9.0));
    let (on_one_point, at_the_edge) =
        (vec![Vec2::splat(9.0); 3], vec![vec2(1e-20, 9.0), vec2(3e-20, 9.0)]);
    let mut contacts = Contacts::new(&GPU);
    for places in [pile, on_one_point, at_the_edge, vec![Vec2::splat(9.0)]] {
        let found = settle(&mut Crowd::new(), &[0.4], &places, Some(&mut contacts));
        assert!(found == settle(&mut Crowd::new(), &[0.4], &places, None), "{places:?}");
        assert_eq!((contacts.iterations(), contacts.failure()), (0, None), "{places:?}");
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn what_the_gpu_cannot_do_is_done_by_the_cpu() {
    for (method, iterations, failure) in
        [(Method::GaussSeidel, 2, None), (Method::Jacobi, 65, Some(&Error::Iterations(65)))]
    {
        let (mut crowd, mut contacts, places) =
            (Crowd::new(), Contacts::new(&GPU), scattered(1, 600));
        crowd.configure(method, Some(iterations));
        let found = settle(&mut crowd, &[0.4], &places, Some(&mut contacts));
        assert!(found == settle(&mut crowd, &[0.4], &places, None), "{method:?}");
        assert_eq!(contacts.failure(), failure);
    }
}
