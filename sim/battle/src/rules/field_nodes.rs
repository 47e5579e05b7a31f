//! The nodes of a field's graph, as an editor offers them. `throng-physics` checks them, and a test
//! holds the two together.

use crate::keys::{Key, Shape};

const MOST: f64 = 1e12;
const LEAST: f64 = 1e-12;
const FALLOFFS: [(&str, &str); 5] = [
    ("linear", "t"),
    ("none", "1"),
    ("squared", "t²"),
    ("inverse", "2t / (1 + t)"),
    ("logarithmic", "log₂(1 + t)"),
];
const WAVEFORMS: [(&str, &str); 4] = [
    ("cosine", "Rings without end."),
    ("gaussian", "One smooth ring."),
    ("falloff", "One ring with a sharp crest."),
    ("decay", "A front, with a tail behind it."),
];

/// A constant, or a node.
pub(super) fn input() -> Shape {
    Shape::Either(Box::new([Shape::Any, Shape::Node(nodes)]))
}

fn nodes() -> Vec<Key> {
    vec![
        Key::node("radial_falloff", "A scalar that fades from a centre.", || {
            [centre(), length("radius", "Where it ends.")].into_iter().chain(ramp()).collect()
        }),
        Key::node("plane_falloff", "A scalar that fades behind a plane.", || {
            let point = needed("point", vector(), "[0, 0, 0]", "A place on the plane.");
            let normal = needed("normal", vector(), "[0, 0, 1]", "The way that it faces.");
            [point, normal, length("distance", "Where it ends.")]
                .into_iter()
                .chain(ramp())
                .collect()
        }),
        Key::node("box_falloff", "A scalar that fades toward the sides of a box.", || {
            let sides = Shape::Row(Box::new(positive("m")), vec!["x", "y", "z"]);
            let size = needed("half_size", sides, "[4, 4, 4]", "From its centre to its sides.");
            let turn =
                key("rotation", vector(), "[0, 0, 0]", "Its axis times its angle in radians.");
            [centre(), size, turn].into_iter().chain(ramp()).collect()
        }),
        Key::node("radial_mask", "One integer within a ball, and another outside.", || {
            let inside = key("inside", whole(), "1", "The value within.");
            let outside = key("outside", whole(), "0", "The value elsewhere.");
            vec![centre(), length("radius", "Of the ball."), inside, outside]
        }),
        Key::node("wave", "A scalar that ripples out from a centre.", || {
            let form = key("form", Shape::Choice(WAVEFORMS.into()), "\"cosine\"", "Its shape.");
            let period = needed("period", positive("s"), "1", "The time to go one wavelength.");
            vec![centre(), form, magnitude(), length("wavelength", "From crest to crest."), period]
        }),
        Key::node("noise", "A scalar that varies smoothly at random.", || {
            let cell = key("cell", positive("m"), "1", "The size of its features.");
            ends().into_iter().chain([cell, seed()]).collect()
        }),
        Key::node("radial_vector", "A vector away from a centre.", || vec![centre(), magnitude()]),
        Key::node("random_vector", "A vector in a random direction.", || vec![magnitude(), seed()]),
        Key::node("uniform", "The same value everywhere.", || {
            vec![needed("value", Shape::Any, "1", "A number, or `[x, y, z]`.")]
        }),
        Key::node("add", "The sum of two fields.", pair),
        Key::node("subtract", "Their difference.", pair),
        Key::node("multiply", "Their product.", pair),
        Key::node("divide", "Their quotient.", pair),
        Key::node("cull", "A field, but only where another is not zero.", || {
            let sides = vec![("inside", "Where it is not zero."), ("outside", "Where it is.")];
            let keep = key("keep", Shape::Choice(sides), "\"inside\"", "Which part of the mask.");
            vec![operand("input", "1"), operand("mask", "1"), keep]
        }),
        Key::node("to_integer", "The whole part of a scalar.", || vec![operand("input", "1")]),
        Key::node("to_scalar", "An integer as a scalar.", || vec![operand("input", "1")]),
        Key::node("length", "The length of a vector.", || vec![operand("input", "[0, 0, 1]")]),
    ]
}

fn ramp() -> impl Iterator<Item = Key> {
    let falloff = key("falloff", Shape::Choice(FALLOFFS.into()), "\"linear\"", "Its curve.");
    let outside = key("outside", number(""), "0", "The value where it has ended.");
    [falloff, magnitude()].into_iter().chain(ends()).chain([outside])
}

fn ends() -> [Key; 2] {
    [key("low", number(""), "0", "The least."), key("high", number(""), "1", "The most.")]
}

fn pair() -> Vec<Key> {
    vec![operand("left", "1"), operand("right", "1")]
}

fn operand(name: &'static str, first: &str) -> Key {
    needed(name, input(), first, "A number, `[x, y, z]`, or a node.")
}

fn centre() -> Key {
    needed("centre", vector(), "[0, 0, 0]", "It is measured from the field's own place.")
}

fn length(name: &'static str, about: &'static str) -> Key {
    needed(name, positive("m"), "4", about)
}

fn magnitude() -> Key {
    key("magnitude", number(""), "1", "Its strength.")
}

fn seed() -> Key {
    key("seed", Shape::Whole(0.0..=u32::MAX.into(), ""), "0", "Another gives other draws.")
}

fn number(unit: &'static str) -> Shape {
    Shape::Number(-MOST..=MOST, unit)
}

fn positive(unit: &'static str) -> Shape {
    Shape::Number(LEAST..=MOST, unit)
}

fn whole() -> Shape {
    Shape::Whole(i32::MIN.into()..=i32::MAX.into(), "")
}

fn vector() -> Shape {
    Shape::Row(Box::new(number("")), vec!["x", "y", "z"])
}

fn key(name: &'static str, shape: Shape, default: &str, about: &'static str) -> Key {
    Key { name, about, shape, default: Some(default.to_owned()), is_needed: false }
}

fn needed(name: &'static str, shape: Shape, first: &str, about: &'static str) -> Key {
    Key { is_needed: true, ..key(name, shape, first, about) }
}
