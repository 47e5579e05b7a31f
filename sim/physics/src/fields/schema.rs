//! The nodes of a graph and their keys. The reader takes its keys and defaults from here, and an editor its forms.

use throng_schema::{Choice, Form, Key, Shape};

use super::{Falloff, Waveform};

const MOST: f64 = 1e12;
const LEAST: f64 = 1e-12;

// The first word of each choice is its default.
pub(super) const FALLOFFS: Choice<Falloff> = Choice(&[
    ("linear", Falloff::Linear, "t"),
    ("none", Falloff::None, "1"),
    ("squared", Falloff::Squared, "t²"),
    ("inverse", Falloff::Inverse, "2t / (1 + t)"),
    ("logarithmic", Falloff::Logarithmic, "log₂(1 + t)"),
]);
pub(super) const WAVEFORMS: Choice<Waveform> = Choice(&[
    ("cosine", Waveform::Cosine, "Rings without end."),
    ("gaussian", Waveform::Gaussian, "One smooth ring."),
    ("falloff", Waveform::Falloff, "One ring with a sharp crest."),
    ("decay", Waveform::Decay, "A front, with a tail behind it."),
]);
pub(super) const KEEP_INSIDE: Choice<bool> =
    Choice(&[("inside", true, "Where it is not zero."), ("outside", false, "Where it is zero.")]);

/// What an editor offers for a graph, or for an input of a node: a constant, or a node.
pub fn graph_shape() -> Shape {
    Shape::Either(Box::new([Shape::Any, Shape::Node(nodes)]))
}

pub(super) fn nodes() -> Vec<Key> {
    vec![
        node("radial_falloff", "A scalar that fades from a centre.", || {
            [centre(), length("radius", "Where it ends.")].into_iter().chain(ramp()).collect()
        }),
        node("plane_falloff", "A scalar that fades behind a plane.", || {
            let point = needed("point", vector(), "[0, 0, 0]", "A place on the plane.");
            let normal = needed("normal", vector(), "[0, 0, 1]", "The way that it faces.");
            [point, normal, length("distance", "Where it ends.")]
                .into_iter()
                .chain(ramp())
                .collect()
        }),
        node("box_falloff", "A scalar that fades toward the sides of a box.", || {
            let sides = Shape::Row(Box::new(positive("m")), vec!["x", "y", "z"]);
            let size = needed("half_size", sides, "[4, 4, 4]", "From its centre to its sides.");
            let turn =
                key("rotation", vector(), "[0, 0, 0]", "Its axis times its angle in radians.");
            [centre(), size, turn].into_iter().chain(ramp()).collect()
        }),
        node("radial_mask", "One integer within a ball, and another outside.", || {
            let inside = key("inside", whole(), "1", "The value within.");
            let outside = key("outside", whole(), "0", "The value elsewhere.");
            vec![centre(), length("radius", "The ball's radius."), inside, outside]
        }),
        node("wave", "A scalar that ripples out from a centre.", || {
            let form = key("form", WAVEFORMS.shape(), "\"cosine\"", "Its shape.");
            let period = needed("period", positive("s"), "1", "The time to go one wavelength.");
            vec![centre(), form, magnitude(), length("wavelength", "From crest to crest."), period]
        }),
        node("noise", "A scalar that varies smoothly at random.", || {
            let cell = key("cell", positive("m"), "1", "The size of its features.");
            ends().into_iter().chain([cell, seed()]).collect()
        }),
        node("radial_vector", "A vector away from a centre.", || vec![centre(), magnitude()]),
        node("random_vector", "A vector in a random direction.", || vec![magnitude(), seed()]),
        node("uniform", "The same value everywhere.", || {
            vec![needed("value", Shape::Any, "1", "A number, or `[x, y, z]`.")]
        }),
        node("add", "The sum of two fields.", pair),
        node("subtract", "Their difference.", pair),
        node("multiply", "Their product.", pair),
        node("divide", "Their quotient.", pair),
        node("cull", "A field, but only where another is not zero.", || {
            let keep = key("keep", KEEP_INSIDE.shape(), "\"inside\"", "Which part of the mask.");
            vec![operand("input", "1"), operand("mask", "1"), keep]
        }),
        node("to_integer", "The whole part of a scalar.", || vec![operand("input", "1")]),
        node("to_scalar", "An integer as a scalar.", || vec![operand("input", "1")]),
        node("length", "The length of a vector.", || vec![operand("input", "[0, 0, 1]")]),
    ]
}

fn node(name: &'static str, about: &'static str, keys: fn() -> Vec<Key>) -> Key {
    Key::new(name, about, Shape::Table(keys))
}

fn ramp() -> impl Iterator<Item = Key> {
    let falloff = key("falloff", FALLOFFS.shape(), "\"linear\"", "Its curve.");
    let outside = key("outside", number(""), "0", "The value where it has ended.");
    [falloff, magnitude()].into_iter().chain(ends()).chain([outside])
}

fn ends() -> [Key; 2] {
    [key("low", number(""), "0", "The least."), key("high", number(""), "1", "The most.")]
}

fn pair() -> Vec<Key> {
    vec![operand("left", "1"), operand("right", "1")]
}

fn operand(name: &'static str, suggestion: &str) -> Key {
    needed(name, graph_shape(), suggestion, "A number, `[x, y, z]`, or a node.")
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
    key(
        "seed",
        Shape::Whole(0.0..=u32::MAX.into(), ""),
        "0",
        "Another seed gives other random values.",
    )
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
    let mut key = Key::new(name, about, shape);
    key.default = Some(default.to_owned());
    key
}

fn needed(name: &'static str, shape: Shape, suggestion: &str, about: &'static str) -> Key {
    let mut key = key(name, shape, suggestion, about);
    key.is_needed = true;
    key
}
