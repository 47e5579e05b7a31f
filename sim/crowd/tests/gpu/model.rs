//! The rule of contacts in `f64`, over every pair.

use throng_crowd::gpu::Ball;

use crate::{TOLERANCE, TestPoint};

type Vector = [f64; 3];

/// A pair this near to touching may or may not count as a contact in `f32`.
const GRAZE: f64 = 1e-6;

fn centre(ball: &Ball<impl TestPoint>) -> Vector {
    ball.position().to_vec3().to_array().map(f64::from)
}

fn plus(a: Vector, times: f64, b: Vector) -> Vector {
    [0, 1, 2].map(|axis| a[axis] + times * b[axis])
}

fn distance(a: Vector, b: Vector) -> f64 {
    plus(a, -1.0, b).iter().map(|it| it * it).sum::<f64>().sqrt()
}

fn depth<P: TestPoint>([a, b]: [&Ball<P>; 2], [at, other]: [Vector; 2]) -> f64 {
    f64::from(a.radius()) + f64::from(b.radius()) - distance(at, other)
}

/// What the first of two balls must move by, if they are at these places and either can move.
fn correction<P: TestPoint>([a, b]: [&Ball<P>; 2], [at, other]: [Vector; 2]) -> Option<Vector> {
    let (own, depth) = (f64::from(a.inverse_mass()), depth([a, b], [at, other]));
    let both = own + f64::from(b.inverse_mass());
    let length = if depth > 0.0 { depth * own / both } else { 0.0 };
    (both > 0.0).then(|| plus([0.0; 3], length / distance(at, other), plus(at, -1.0, other)))
}

/// Checks that `after` is one Jacobi iteration on from `balls`, and gives the number of contacts.
///
/// A mean jumps when a contact is added, however slight, so any count of the grazes is accepted.
pub fn check_jacobi<P: TestPoint>(balls: &[Ball<P>], after: &[P]) -> usize {
    assert_eq!(balls.len(), after.len());
    let (centres, mut total) = (balls.iter().map(centre).collect::<Vec<_>>(), 0);
    for (index, ball) in balls.iter().enumerate() {
        let (mut sum, mut firm, mut grazes) = ([0.0; 3], 0, 0);
        for other in (0..balls.len()).filter(|&other| other != index) {
            let (pair, places) = ([ball, &balls[other]], [centres[index], centres[other]]);
            let depth = depth(pair, places);
            if let Some(by) = (depth > -GRAZE).then(|| correction(pair, places)).flatten() {
                sum = plus(sum, 1.0, by);
                *(if depth > GRAZE { &mut firm } else { &mut grazes }) += 1;
            }
        }
        let expected = |count: usize| plus(centres[index], 1.0 / count.max(1) as f64, sum);
        let is_right = (firm..=firm + grazes).any(|count| is_near(after[index], expected(count)));
        assert!(is_right, "ball {index} is at {}, not {:?}", after[index], expected(firm));
        total += firm;
    }
    total / 2
}

/// Checks that `after` is so many sweeps on from `balls`, each over the pairs in order.
pub fn check_gauss_seidel<P: TestPoint>(balls: &[Ball<P>], sweeps: u32, after: &[P]) {
    assert_eq!(balls.len(), after.len());
    let mut centres: Vec<Vector> = balls.iter().map(centre).collect();
    for _ in 0..sweeps {
        for (a, b) in pairs(balls.len()) {
            let by =
                |a: usize, b: usize| correction([&balls[a], &balls[b]], [centres[a], centres[b]]);
            if let Some((first, second)) = by(a, b).zip(by(b, a)) {
                (centres[a], centres[b]) =
                    (plus(centres[a], 1.0, first), plus(centres[b], 1.0, second));
            }
        }
    }
    for (&position, expected) in after.iter().zip(centres) {
        assert!(is_near(position, expected), "a ball is at {position}, not {expected:?}");
    }
}

/// The depth of each overlap.
pub fn overlaps<P: TestPoint>(balls: &[Ball<P>]) -> impl Iterator<Item = f64> {
    let pairs = pairs(balls.len()).map(|(a, b)| [&balls[a], &balls[b]]);
    pairs.map(|pair| depth(pair, pair.map(centre))).filter(|&depth| depth > 0.0)
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

fn is_near(position: impl TestPoint, expected: Vector) -> bool {
    distance(position.to_vec3().to_array().map(f64::from), expected) <= f64::from(TOLERANCE)
}
