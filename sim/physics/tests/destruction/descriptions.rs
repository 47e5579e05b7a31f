//! Untyped graphs, the limits on graphs, and their encoding.

use glam::Quat;
use throng_ecs::Encode;
use throng_math::Vec3;
use throng_physics::fields::{
    Argument, Description, Falloff, Field, MAX_DEPTH, MAX_NODES, Ramp, Sample, Waveform,
};

fn node(name: &str) -> Description {
    Description::new(name)
}

fn pair(name: &str, left: impl Into<Argument>, right: impl Into<Argument>) -> Description {
    node(name).with("left", left).with("right", right)
}

fn bytes(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

/// A graph with every node, in both forms.
fn every_node() -> (Description, Field<Vec3>) {
    let (c, ramp) = (Vec3::X, Ramp::new(Falloff::Linear, 1.0));
    let at = |name| node(name).with("centre", c);
    let ball = at("radial_falloff").with("radius", 3).with("falloff", "inverse");
    let ball = ball.with("magnitude", 2.0).with("low", 0.5).with("high", 4).with("outside", -1);
    let plane = node("plane_falloff").with("point", c).with("normal", Vec3::Z).with("distance", 2);
    let cube = at("box_falloff").with("half_size", Vec3::ONE).with("rotation", Vec3::Z);
    let wave = at("wave").with("form", "decay").with("wavelength", 2).with("period", 3);
    let noise = node("noise").with("high", 5).with("cell", 2).with("seed", 8);
    let scalar = pair("divide", pair("subtract", ball, plane), pair("add", cube, wave));
    let whole = pair("add", node("to_integer").with("input", noise), 2);
    let scalar = pair("multiply", scalar, node("to_scalar").with("input", whole));
    let length = node("length").with("input", node("uniform").with("value", c));
    let vector = pair("add", at("radial_vector").with("magnitude", 6), node("random_vector"));
    let input = pair("divide", pair("multiply", vector, scalar), pair("add", length, 1));
    let mask = at("radial_mask").with("radius", 0.5).with("inside", 3);
    let described = node("cull").with("input", input).with("mask", mask).with("keep", "outside");

    let inverse = Ramp::new(Falloff::Inverse, 2.0).between(0.5, 4.0).outside(-1.0);
    let scalar = (Field::radial_falloff(c, 3.0, inverse)
        - Field::plane_falloff(c, Vec3::Z, 2.0, ramp))
        / (Field::box_falloff(c, Quat::from_rotation_z(1.0), Vec3::ONE, ramp)
            + Field::wave(c, Waveform::Decay, 1.0, 2.0, 3.0))
        * (Field::noise(0.0, 5.0, 2.0, 8).to_integer() + Field::uniform(2)).to_scalar();
    let vector = Field::radial_vector(c, 6.0) + Field::random_vector(1.0, 0);
    let input = vector * scalar / (Field::uniform(c).length() + Field::uniform(1.0));
    (described, input.outside(Field::radial_mask(c, 0.5, 3, 0)))
}

#[test]
fn a_description_builds_the_same_graph_as_rust() {
    let (described, typed) = every_node();
    assert_eq!(described.build(), Ok(typed));
}

#[test]
fn a_refusal_names_the_place_and_the_cause() {
    let ball = || node("radial_falloff").with("centre", Vec3::ZERO);
    let cases = [
        (node("random_vector"), "field: `random_vector` gives a vector, but a scalar is needed"),
        (
            pair("add", 1.0, pair("multiply", 2.0, Vec3::X)),
            "field.right: `multiply` cannot take a scalar on the left and a vector on the right",
        ),
        (
            pair("add", node("length").with("input", node("noise")), 1.0),
            "field.left.input: it gives a scalar, but a vector is needed",
        ),
        (pair("add", 1.0, ball()), "field.right.radius: it is missing"),
        (pair("add", 1.0, f64::NAN), "field.right: NaN is not within 1e12 of 0"),
        (ball().with("radius", -1), "field.radius: -1.0 is not above 0"),
        (ball().with("radius", "big"), "field.radius: it must be a number"),
        (ball().with("radius", 1).with("radius", 2), "field.radius: it is given twice"),
        (ball().with("radius", 1).with("falloff", "cubic"), "field.falloff: it must be one of lin"),
        (ball().with("radios", 1), "field.radios: `radial_falloff` has no such key; it has centre"),
        (node("noise").with("seed", -1), "field.seed: -1 is out of range"),
        (node("blast"), "field: \"blast\" is no node; there are radial_falloff, "),
    ];
    for (description, expected) in cases {
        let error = description.build::<f32>().unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    let flat = Field::plane_falloff(Vec3::X, Vec3::ZERO, 1.0, Ramp::new(Falloff::None, 1.0));
    assert_eq!(flat.check().unwrap_err().place(), "plane_falloff.normal");
}

#[test]
fn the_limits_hold_in_rust_in_descriptions_and_in_decoding() {
    let one = || (node("uniform").with("value", 1.0), Field::uniform(1.0));
    let add = |a: (Description, Field<f32>), b: (_, _)| (pair("add", a.0, b.0), a.1 + b.1);
    let chain = |depth| (1..depth).fold(one(), |sum, _| add(sum, one()));
    let tree = (0..MAX_NODES.ilog2() - 1).fold(one(), |half, _| add(half.clone(), half));
    let cases = [
        (chain(MAX_DEPTH), None),
        (chain(MAX_DEPTH + 1), Some("a graph can be at most 32 nodes deep")),
        (tree.clone(), None),
        (add(tree, one()), Some("a graph can have at most 256 nodes")),
    ];
    for ((described, typed), cause) in cases {
        assert_eq!(typed.check().err().as_ref().map(|it| it.cause()), cause);
        assert_eq!(described.build::<f32>().err().as_ref().map(|it| it.cause()), cause);
        assert_eq!(Field::decode(&mut &bytes(&typed)[..]), cause.is_none().then_some(typed));
    }
}

#[test]
fn damaged_bytes_are_refused_or_still_give_finite_values() {
    let whole = bytes(&every_node().1);
    assert_eq!(Field::decode(&mut &whole[..]), Some(every_node().1));
    assert_eq!(Field::<f32>::decode(&mut &whole[..]), None);
    assert!((0..whole.len()).all(|end| Field::<Vec3>::decode(&mut &whole[..end]).is_none()));
    for bit in 0..8 * whole.len() {
        let mut damaged = whole.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let value =
            Field::<Vec3>::decode(&mut &damaged[..]).and_then(|it| it.at(Sample::new(Vec3::Y)));
        assert!(value.is_none_or(Vec3::is_finite), "bit {bit}");
    }
}
