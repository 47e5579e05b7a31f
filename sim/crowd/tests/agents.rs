//! Avoidance alone, with no contacts to hide its faults.

use std::f32::consts::TAU;

use proptest::collection::vec;
use proptest::prelude::*;
use throng_crowd::{Agent, Neighbour, Simd};
use throng_math::{Vec2, cos, max, min, sin, vec2};

/// Often zero, for agents that stand, keep pace or share a point.
fn vector(most: f32) -> impl Strategy<Value = Vec2> {
    let part = || prop_oneof![1 => Just(0.0), 1 => Just(-0.0), 4 => -most..most];
    (part(), part()).prop_map(Vec2::from)
}

fn agent() -> impl Strategy<Value = (Agent, Vec<Neighbour>)> {
    let share = prop_oneof![Just(0.0), Just(0.5), Just(1.0), 0.0..1.0_f32];
    // With a lower bound such as 0.1, which is no multiple of the upper bound's ulp, proptest's sampler can panic.
    let neighbour = (vector(4.0), vector(0.3), 0.0625..2.0_f32, share).prop_map(
        |(offset, velocity, reach, share)| Neighbour::new(offset, velocity, reach, share),
    );
    (vector(0.3), vector(0.3), vec(neighbour, 0..30))
        .prop_map(|(wanted, velocity, neighbours)| (Agent::new(wanted, velocity), neighbours))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn choices_are_within_speed_and_the_same_singly_or_together(agents in vec(agent(), 0..100)) {
        let agents = || agents.iter().map(|(agent, near)| (*agent, near.iter().copied()));
        let bits = |velocity: Vec2| velocity.to_array().map(f32::to_bits);
        for simd in Simd::available() {
            let mut together = Vec::new();
            Agent::avoid_all(agents(), simd, &mut together);
            prop_assert_eq!(together.len(), agents().len());
            for ((agent, near), found) in agents().zip(together) {
                prop_assert!(found.length() <= 1.0001 * agent.wanted.length());
                prop_assert_eq!(bits(found), bits(agent.avoid(near.clone(), simd)));
                prop_assert_eq!(bits(found), bits(agent.avoid(near, Simd::OFF)));
            }
        }
    }
}

#[test]
fn a_ring_of_agents_swaps_sides_and_none_is_crushed() {
    let (reach, speed) = (0.8, 0.2);
    let angles = (0..24_u8).map(|at| f32::from(at) * TAU / 24.0);
    let starts: Vec<Vec2> = angles.map(|angle| vec2(cos(angle), sin(angle)) * 10.0).collect();
    let (mut positions, mut velocities) = (starts.clone(), vec![Vec2::ZERO; starts.len()]);
    let mut nearest = f32::INFINITY;
    for _ in 0..400 {
        let mut choose = |at: usize| {
            let see = |other: usize| {
                Neighbour::new(positions[other] - positions[at], velocities[other], reach, 0.5)
            };
            let mut near: Vec<_> = (0..starts.len()).filter(|&it| it != at).map(see).collect();
            near.sort_by(|a, b| a.offset.length().total_cmp(&b.offset.length()));
            nearest = min(nearest, near[0].offset.length());
            let way = -starts[at] - positions[at];
            let wanted = way * (speed / max(speed, way.length()));
            Agent::new(wanted, velocities[at]).avoid(near.into_iter(), Simd::detect())
        };
        velocities = (0..starts.len()).map(&mut choose).collect();
        positions.iter_mut().zip(&velocities).for_each(|(position, step)| *position += *step);
    }
    assert!(nearest > 0.75 * reach, "{nearest}");
    assert!(positions.iter().zip(&starts).all(|(end, start)| end.distance(-*start) < 0.1));
}
