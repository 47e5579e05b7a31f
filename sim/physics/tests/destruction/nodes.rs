//! Each field node against its formula, worked out in `f64`.
#![allow(clippy::disallowed_methods, reason = "the standard library is the oracle")]

use std::f64::consts::TAU;

use glam::{DVec3, Quat};
use throng_math::{Purpose, Random, Vec3, vec3};
use throng_physics::fields::{Falloff, Field, MAX_NUMBER, Ramp, Sample, Waveform};

const CENTRE: Vec3 = vec3(1.0, -0.5, 0.25);

pub fn points(count: u64, reach: f32) -> impl Iterator<Item = Vec3> {
    (0..count).map(move |at| {
        let mut random = Random::new(1, 0, at, Purpose::new("test points"));
        Vec3::from([(); 3].map(|()| random.between(-reach, reach)))
    })
}

/// The formula takes the offset from `CENTRE`. The field is 0.7 s old.
#[track_caller]
fn assert_formula(field: &Field<f32>, formula: impl Fn(DVec3) -> f64) {
    for point in points(500, 4.0) {
        let found = f64::from(field.at(Sample::new(point).after(0.7)).unwrap());
        let exact = formula((point - CENTRE).as_dvec3());
        assert!((found - exact).abs() < 1e-4, "{found} is not {exact} at {point} in {field:?}");
    }
}

#[test]
fn each_falloff_follows_its_curve_in_each_region() {
    type Curve = fn(f64) -> f64;
    let curves: [(Falloff, Curve); 5] = [
        (Falloff::None, |_| 1.0),
        (Falloff::Linear, |t| t),
        (Falloff::Squared, |t| t.powi(2)),
        (Falloff::Inverse, |t| 2.0 - 2.0 / (1.0 + t)),
        (Falloff::Logarithmic, |t| (1.0 + t).log2()),
    ];
    for (falloff, curve) in curves {
        let ramp = Ramp::new(falloff, 4.0).between(0.25, 2.0).outside(-7.0);
        let value = |t: f64| if t > 0.0 && t <= 1.0 { 1.0 + 7.0 * curve(t) } else { -7.0 };
        assert_formula(&Field::radial_falloff(CENTRE, 3.0, ramp), |p| {
            value(1.0 - p.length() / 3.0)
        });
        assert_formula(&Field::plane_falloff(CENTRE, vec3(0.0, 3.0, 4.0), 2.0, ramp), |p| {
            value(1.0 + (0.6 * p.y + 0.8 * p.z) / 2.0)
        });
        let (turn, (sin, cos)) = (Quat::from_rotation_z(0.5), 0.5_f64.sin_cos());
        assert_formula(&Field::box_falloff(CENTRE, turn, vec3(3.0, 1.0, 2.0), ramp), |p| {
            let (x, y) = (cos * p.x + sin * p.y, cos * p.y - sin * p.x);
            value(1.0 - (x.abs() / 3.0).max(y.abs()).max(p.z.abs() / 2.0))
        });
    }
}

#[test]
fn each_wave_follows_its_form() {
    type Curve = fn(f64) -> f64;
    let forms: [(Waveform, Curve); 4] = [
        (Waveform::Cosine, |u| (TAU * u).cos()),
        (Waveform::Gaussian, |u| (-u * u).exp()),
        (Waveform::Falloff, |u| (1.0 - u.abs()).max(0.0)),
        (Waveform::Decay, |u| if u > 0.0 { 0.0 } else { u.exp() }),
    ];
    for (form, curve) in forms {
        // At 4 m/s, the front has gone 2.8 m.
        let wave = Field::wave(CENTRE, form, 3.0, 2.0, 0.5);
        assert_formula(&wave, |p| 3.0 * curve((p.length() - 2.8) / 2.0));
    }
}

#[test]
fn noise_blends_evenly_spread_lattice_values() {
    let noise = Field::noise(-2.0, 6.0, 0.5, 9);
    let lattice = |cell: DVec3| f64::from(noise.at(Sample::new(cell.as_vec3() * 0.5)).unwrap());
    assert_formula(&noise, |offset| {
        let point = (offset + CENTRE.as_dvec3()) / 0.5;
        let share = |corner: u32| {
            let cell =
                point.floor() + DVec3::from([1, 2, 4].map(|bit| f64::from(corner / bit % 2)));
            let near = 1.0 - (cell - point).abs();
            lattice(cell) * near.map(|t| 3.0 * t.powi(2) - 2.0 * t.powi(3)).element_product()
        };
        (0..8).map(share).sum()
    });
    let mut counts = [0; 8];
    for cell in points(4_000, 500.0) {
        counts[(lattice(cell.floor().as_dvec3()) + 2.0).floor() as usize] += 1;
    }
    assert!(counts.iter().all(|count| (420..580).contains(count)), "{counts:?}");
    let sample = Sample::new(CENTRE);
    assert_ne!(noise.at(sample), Field::noise(-2.0, 6.0, 0.5, 10).at(sample));
}

#[test]
fn masks_and_radial_vectors_follow_the_offset() {
    let mask = Field::radial_mask(CENTRE, 3.0, 5, -2).to_scalar();
    assert_formula(&mask, |p| if p.length() < 3.0 { 5.0 } else { -2.0 });
    let pull = Field::radial_vector(CENTRE, -2.0);
    for point in points(100, 4.0) {
        let exact = (CENTRE - point) * 2.0 / point.distance(CENTRE);
        assert!(pull.at(Sample::new(point)).unwrap().abs_diff_eq(exact, 1e-5));
    }
    assert_eq!(pull.at(Sample::new(CENTRE)), Some(Vec3::ZERO));
}

#[test]
fn random_vectors_have_one_length_and_no_favoured_direction() {
    let field = Field::random_vector(3.0, 4);
    let draws = (0..4_000).map(|key| field.at(Sample::new(CENTRE).keyed(key)).unwrap());
    // On a sphere, each coordinate is uniform.
    let mut counts = [[0; 4]; 3];
    for draw in draws {
        assert!((draw.length() - 3.0).abs() < 1e-5);
        (0..3).for_each(|axis| counts[axis][((draw[axis] + 3.0) / 1.5001) as usize] += 1);
    }
    assert!(counts.as_flattened().iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    assert_ne!(field.at(Sample::new(CENTRE)), Field::random_vector(3.0, 5).at(Sample::new(CENTRE)));
}

#[test]
fn arithmetic_and_conversions_are_total() {
    let (at, int, real) = (Sample::new(CENTRE), Field::<i32>::uniform, Field::<f32>::uniform);
    let vector = |x, y, z| Field::uniform(vec3(x, y, z));
    assert_eq!(((int(7) + int(4) - int(2)) * int(-3) / int(2)).at(at), Some(-13));
    assert_eq!(((real(7.0) + real(4.0) - real(2.0)) * real(-3.0) / real(2.0)).at(at), Some(-13.5));
    let sum = vector(1.0, 2.0, 3.0) + vector(4.0, 4.0, 4.0) - vector(1.0, 0.0, 1.0);
    let scaled = sum * vector(1.0, 2.0, 3.0) / vector(2.0, 0.0, 3.0) * real(3.0) / real(2.0);
    assert_eq!(scaled.at(at), Some(vec3(3.0, 0.0, 9.0)));
    assert_eq!(vector(2.0, 3.0, 6.0).length().at(at), Some(7.0));
    assert_eq!(real(-2.9).to_integer().at(at), Some(-2));

    assert_eq!((int(1) / int(0)).at(at), Some(0));
    assert_eq!((int(i32::MIN) / int(-1) + int(1)).at(at), Some(i32::MAX));
    assert_eq!((real(0.0) / real(0.0)).at(at), Some(0.0));
    assert_eq!((real(1e12) / real(1e-40)).at(at), Some(MAX_NUMBER));
    assert_eq!(Field::wave(CENTRE, Waveform::Cosine, 1.0, 1.0, 1e-44).at(at.after(9.0)), Some(0.0));
}

#[test]
fn culling_leaves_no_value_and_sums_fill_the_gaps() {
    let (mask, real) = (Field::radial_mask(CENTRE, 3.0, 1, 0), Field::<f32>::uniform);
    let (near, far) = (real(2.0).inside(mask.clone()), real(5.0).outside(mask));
    for point in points(200, 4.0) {
        let (at, is_near) = (Sample::new(point), point.distance(CENTRE) < 3.0);
        assert_eq!(near.at(at), is_near.then_some(2.0));
        assert_eq!(far.at(at), (!is_near).then_some(5.0));
        assert_eq!((near.clone() - far.clone()).at(at), Some(if is_near { 2.0 } else { -5.0 }));
        assert_eq!((near.clone() + near.clone()).at(at), is_near.then_some(4.0));
        assert_eq!((near.clone() * real(3.0)).to_integer().at(at), is_near.then_some(6));
        assert_eq!(real(1.0).outside(near.clone()).at(at), (!is_near).then_some(1.0));
    }
}
