//! The random numbers of the noise and random vector nodes.

use throng_math::{Purpose, Random, Vec3};

const NOISE: Purpose = Purpose::new("field noise");
const RANDOM_VECTOR: Purpose = Purpose::new("field random vector");

/// Value noise from 0 to 1: a draw at each whole point, blended by smoothstep between them.
pub(super) fn noise(seed: u32, point: Vec3) -> f32 {
    let cell = point.floor();
    let weight = (point - cell).map(|t| t * t * (3.0 - 2.0 * t));
    let [x, y, z] = cell.to_array().map(|whole| whole as i32 as u32);
    let corner = |dx: u32, dy: u32, dz: u32| {
        let column = u64::from(x.wrapping_add(dx)) << 32 | u64::from(y.wrapping_add(dy));
        Random::new(seed.into(), z.wrapping_add(dz).into(), column, NOISE).fraction()
    };
    let blend = |a: f32, b: f32, t: f32| a + (b - a) * t;
    let edge = |dy, dz| blend(corner(0, dy, dz), corner(1, dy, dz), weight.x);
    let face = |dz| blend(edge(0, dz), edge(1, dz), weight.y);
    blend(face(0), face(1), weight.z)
}

/// A vector of length 1. All directions are equally likely.
pub(super) fn direction(seed: u32, key: u64) -> Vec3 {
    let mut random = Random::new(seed.into(), 0, key, RANDOM_VECTOR);
    let z = random.between(-1.0, 1.0);
    (random.direction() * (1.0 - z * z).sqrt()).extend(z)
}
