//! Cost against units, as an SVG picture.

use throng_math::ln;

use crate::clash::Costs;

const WIDTH: f64 = 640.0;
const HEIGHT: f64 = 340.0;
/// The edges of the area within the axes. The lines' names stand to the right of it.
const LEFT: f64 = 48.0;
const RIGHT: f64 = 530.0;
const TOP: f64 = 46.0;
const BOTTOM: f64 = 290.0;
/// The least distance between two names.
const LINE_HEIGHT: f64 = 15.0;

/// The name, colour and dashes of each line.
const LINES: [(&str, &str, &str); 3] = [
    ("one thread", "#0b62a4", "none"),
    ("two threads", "#c8540a", "none"),
    ("the floor", "#666", "5 4"),
];

/// `curve` is in order of size, and has at least two sizes.
pub fn svg(curve: &[Costs]) -> String {
    let values = |costs: &Costs| [costs.per_unit()[0], costs.per_unit()[1], costs.floor];
    let (first, last) = (&curve[0], &curve[curve.len() - 1]);
    let highest = curve.iter().flat_map(values).max_by(f64::total_cmp).unwrap_or(1.0);
    let step = round_step(highest);
    let steps = (highest / step).ceil();
    let span = |units: u32| f64::from(ln(units as f32 / first.units as f32));
    let x = |units: u32| LEFT + (RIGHT - LEFT) * span(units) / span(last.units);
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * value / (step * steps);

    let mut parts = vec![
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="12" fill="#333">"##
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        text(LEFT, 26.0, r#"font-size="14""#, "A tick of clash, in nanoseconds per unit"),
        text((LEFT + RIGHT) / 2.0, BOTTOM + 38.0, r#"text-anchor="middle""#, "units"),
    ];
    for value in (0..=steps as u32).map(|number| f64::from(number) * step) {
        parts.push(format!(r##"<path d="M{LEFT} {:.1}H{RIGHT}" stroke="#ddd"/>"##, y(value)));
        parts.push(text(LEFT - 8.0, y(value) + 4.0, r#"text-anchor="end""#, &value.to_string()));
    }
    for &Costs { units, .. } in curve {
        parts.push(text(x(units), BOTTOM + 18.0, r#"text-anchor="middle""#, &with_commas(units)));
    }

    let (mut from_the_top, mut name_at) = ([0, 1, 2], 0.0);
    from_the_top.sort_by(|&a, &b| values(last)[b].total_cmp(&values(last)[a]));
    for line in from_the_top {
        let (name, colour, dashes) = LINES[line];
        let points = || curve.iter().map(|costs| (x(costs.units), y(values(costs)[line])));
        let path = Vec::from_iter(points().map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ");
        parts.push(format!(
            r#"<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/>"#
        ));
        let dot = |(x, y)| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{colour}"/>"#);
        parts.extend(points().map(dot));
        let beside = y(values(last)[line]) + 4.0;
        name_at = std::cmp::max_by(beside, name_at + LINE_HEIGHT, f64::total_cmp);
        parts.push(text(RIGHT + 12.0, name_at, &format!(r#"fill="{colour}""#), name));
    }
    parts.join("\n") + "\n</svg>\n"
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{words}</text>"#)
}

/// The least of 1, 2, 5, 10, 20 and so on that reaches `highest` in six steps.
fn round_step(highest: f64) -> f64 {
    let steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u32.pow(power)));
    steps.map(f64::from).find(|step| 6.0 * step >= highest).unwrap_or(highest)
}

fn with_commas(number: u32) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", with_commas(thousands), number % 1000),
    }
}
