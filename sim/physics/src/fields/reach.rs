//! Finds conservative bounds on where a graph has a value, so that nothing outside them needs sampling.

use throng_math::Vec3;

use super::Field;
use super::node::{Node, Source};
use crate::fracture::Bounds;

/// Two boxes, which may be larger than they need be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    /// Outside it, the field is culled.
    pub present: Bounds,
    /// Outside it, the field is zero or culled.
    pub nonzero: Bounds,
}

impl<T> Field<T> {
    pub(crate) fn reach(&self) -> Reach {
        Reach::of(&self.nodes)
    }
}

impl Reach {
    const ALL: Self = Self { present: Bounds::ALL, nonzero: Bounds::ALL };

    fn join(self, other: Self, join: fn(Bounds, Bounds) -> Bounds) -> Self {
        let present = join(self.present, other.present);
        Self { present, nonzero: join(self.nonzero, other.nonzero) }
    }

    fn of(nodes: &[Node]) -> Self {
        let mut stack = Vec::new();
        for &node in nodes {
            let mut input = || stack.pop().unwrap_or(Reach::ALL);
            let reach = match node {
                Node::Source(source) => Reach { nonzero: support(source), ..Reach::ALL },
                Node::Convert(_) => input(),
                Node::Arithmetic(it) if it.is_additive() => input().join(input(), Bounds::union),
                // No value is infinite, and division by zero gives zero.
                Node::Arithmetic(_) => input().join(input(), Bounds::intersection),
                Node::Cull { keep_inside } => {
                    let mask = input();
                    let kept = if keep_inside { mask.nonzero } else { Bounds::ALL };
                    input().join(Reach { present: kept, nonzero: kept }, Bounds::intersection)
                }
            };
            stack.push(reach);
        }
        stack.pop().unwrap_or(Reach::ALL)
    }
}

/// A box outside which a source is zero.
fn support(source: Source) -> Bounds {
    let (centre, radius) = match source {
        Source::RadialMask { centre, radius, outside: 0, .. } => (centre, radius),
        Source::RadialFalloff { centre, radius, ramp } if ramp.outside == 0.0 => (centre, radius),
        Source::BoxFalloff { centre, half_size, ramp, .. } if ramp.outside == 0.0 => {
            (centre, half_size.length())
        }
        _ => return Bounds::ALL,
    };
    Bounds::safely_around(centre, Vec3::splat(radius))
}

#[cfg(test)]
mod tests {
    use glam::Quat;
    use throng_math::{Purpose, Random};

    use super::*;
    use crate::fields::{Falloff, Ramp, Sample};

    fn point(random: &mut Random, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| random.between(-reach, reach)))
    }

    fn graph(random: &mut Random, depth: u32) -> Field<f32> {
        let (centre, radius) = (point(random, 3.0), random.between(0.5, 3.0));
        let outside = i32::from(random.fraction() < 0.2);
        let ramp = Ramp::new(Falloff::None, 2.0).outside(outside as f32);
        let turn = Quat::from_scaled_axis(point(random, 2.0));
        let choice = random.bits() % if depth == 0 { 4 } else { 11 };
        let mut input = || graph(random, depth - 1);
        match choice {
            0 => Field::radial_mask(centre, radius, 1, outside).to_scalar(),
            1 => Field::radial_falloff(centre, radius, ramp),
            2 => Field::box_falloff(centre, turn, Vec3::splat(radius), ramp),
            3 => Field::plane_falloff(centre, Vec3::X, radius, ramp),
            4 => input() + input(),
            5 => input() - input(),
            6 => input() * input(),
            7 => input() / input(),
            8 => input().inside(input()),
            9 => input().outside(input()),
            _ => (Field::radial_vector(centre, 1.0) * input()).length(),
        }
    }

    #[test]
    fn no_graph_has_a_value_beyond_its_reach() {
        let (mut random, mut ruled_out) = (Random::new(1, 0, 0, Purpose::new("test")), [0; 2]);
        for _ in 0..1000 {
            let field = graph(&mut random, 3);
            let Reach { present, nonzero } = field.reach();
            for at in [(); 100].map(|()| point(&mut random, 6.0)) {
                let value = field.at(Sample::new(at));
                let is_beyond = [present, nonzero].map(|it| !it.touches(Bounds::new(at, at)));
                assert!(!is_beyond[0] || value.is_none(), "{field:?} at {at}");
                assert!(!is_beyond[1] || value.unwrap_or(0.0) == 0.0, "{field:?} at {at}");
                ruled_out = [0, 1].map(|it| ruled_out[it] + u32::from(is_beyond[it]));
            }
        }
        assert!(ruled_out[0] > 5_000 && ruled_out[1] > 25_000, "{ruled_out:?}");
    }
}
