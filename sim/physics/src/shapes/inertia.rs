//! Moments of inertia, from arithmetic and square roots alone.
//!
//! Parry finds principal axes with the platform's `acos` and `cos`, whose last bits differ between
//! machines. So it must never compute a hull's inertia, or add two masses.

use glam::{DMat3, DQuat, DVec3};
use rapier3d::dynamics::MassProperties;
use rapier3d::parry::shape::SharedShape;

/// Jacobi's method converges quadratically, and needs about five on three axes.
const SWEEPS: u32 = 8;

/// The mass of a convex shape.
pub fn of_shape(shape: &SharedShape, density: f32) -> MassProperties {
    // The other shapes have closed forms.
    let Some(hull) = shape.as_convex_polyhedron() else { return shape.mass_properties(density) };
    let (points, faces) = hull.to_trimesh();
    let (mut volume, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
    // Each face makes a tetrahedron with the origin.
    for face in faces {
        let [a, b, c] = face.map(|corner| points[corner as usize].as_dvec3());
        let (own, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
        volume += own;
        first += sum * (own / 4.0);
        second += (outer(a) + outer(b) + outer(c) + outer(sum)) * (own / 20.0);
    }
    let (centre, density) = (first / volume, f64::from(density));
    let spread = (second - outer(centre) * volume) * density;
    principal(volume * density, centre, inertia_of(spread))
}

/// The mass of some shapes together.
pub fn sum(parts: impl Iterator<Item = MassProperties> + Clone) -> MassProperties {
    let parts = parts.map(|it| (f64::from(it.mass()), it.local_com.as_dvec3(), it));
    let mass: f64 = parts.clone().map(|(mass, ..)| mass).sum();
    let centre = parts.clone().map(|(mass, centre, _)| centre * mass).sum::<DVec3>() / mass;
    let inertia = parts.fold(DMat3::ZERO, |all, (mass, own_centre, part)| {
        let own = part.reconstruct_inertia_matrix().as_dmat3();
        all + own + inertia_of(outer(own_centre - centre) * mass)
    });
    principal(mass, centre, inertia)
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// From the second moments of mass.
fn inertia_of(spread: DMat3) -> DMat3 {
    DMat3::IDENTITY * diagonal(spread).element_sum() - spread
}

fn diagonal(matrix: DMat3) -> DVec3 {
    DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z)
}

/// Jacobi's eigenvalue method: rotates the axes, a pair at a time, until the products of inertia vanish.
fn principal(mass: f64, centre: DVec3, mut inertia: DMat3) -> MassProperties {
    if mass <= 0.0 {
        return MassProperties::default();
    }
    let mut axes = DMat3::IDENTITY;
    for (p, q) in (0..SWEEPS).flat_map(|_| [(0, 1), (0, 2), (1, 2)]) {
        let (product, moments) = (inertia.col(p)[q], diagonal(inertia));
        if product.abs() <= 1e-14 * moments.element_sum().abs() {
            continue;
        }
        let cotangent = (moments[q] - moments[p]) / (2.0 * product);
        let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
        let (cosine, mut turn) = (1.0 / (tangent * tangent + 1.0).sqrt(), DMat3::IDENTITY);
        (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cosine, -tangent * cosine);
        (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (tangent * cosine, cosine);
        (inertia, axes) = (turn.transpose() * inertia * turn, axes * turn);
    }
    let (moments, axes) = (diagonal(inertia).abs(), DQuat::from_mat3(&axes).normalize());
    let (centre, moments) = (centre.as_vec3(), moments.as_vec3());
    MassProperties::with_principal_inertia_frame(centre, mass as f32, moments, axes.as_quat())
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use throng_math::{Purpose, Random};

    use super::*;

    #[test]
    fn hulls_and_their_sums_weigh_what_parry_says() {
        let mut random = Random::new(1, 0, 0, Purpose::new("inertia"));
        let hulls = (0..40).map(|number| {
            let mut point = || Vec3::from_array([3.0, 1.0, 2.0].map(|it| random.between(0.0, it)));
            let points: Vec<Vec3> = (0..10).map(|_| point() + number as f32 / 20.0).collect();
            SharedShape::convex_hull(&points).unwrap()
        });
        let mut pairs: Vec<_> =
            hulls.map(|it| [of_shape(&it, 7.0), it.mass_properties(7.0)]).collect();
        pairs.push([sum(pairs.iter().map(|it| it[0])), pairs.iter().map(|it| it[1]).sum()]);
        for pair @ [ours, theirs] in pairs {
            let [own, other] = pair.map(|it| it.reconstruct_inertia_matrix());
            assert!((ours.mass() / theirs.mass() - 1.0).abs() < 1e-4);
            assert!(ours.local_com.abs_diff_eq(theirs.local_com, 1e-4));
            assert!(own.abs_diff_eq(other, 1e-3 * other.x_axis.x), "{own} {other}");
        }
    }
}
