//! The diagrams as SVG, in a page that needs no other file.

use crate::diagram::{Diagram, Edge, Node, Role};

/// The margin around a diagram, in pixels.
const MARGIN: f32 = 8.0;

pub fn html(diagrams: &[Diagram]) -> String {
    let menu = diagrams.iter().map(|it| format!("<a href=\"#{}\">{}</a>\n", it.id, it.title));
    include_str!("page.html")
        .replace("<!-- menu -->", &menu.collect::<String>())
        .replace("<!-- diagrams -->", &diagrams.iter().map(section).collect::<String>())
}

fn section(diagram: &Diagram) -> String {
    let Diagram { id, title, size, .. } = diagram;
    let [[left, width], [top, height]] = [0, 1].map(|axis| {
        let all = || diagram.nodes.iter().map(|node| centre(diagram, node)[axis]);
        let low = all().min_by(f32::total_cmp).unwrap_or_default();
        let high = all().max_by(f32::total_cmp).unwrap_or_default();
        [low - size[axis] / 2.0 - MARGIN, high - low + size[axis] + 2.0 * MARGIN]
    });
    // Words between backticks are code.
    let caption: String = (escaped(diagram.caption).split('`').enumerate())
        .map(|(at, it)| if at % 2 == 1 { format!("<code>{it}</code>") } else { it.to_owned() })
        .collect();
    let edges: String = diagram.edges.iter().map(|edge| arrow(diagram, edge)).collect();
    let nodes: String = (0..diagram.nodes.len()).map(|number| link(diagram, number)).collect();
    format!(
        "<section id=\"{id}\">\n<h2>{title}</h2>\n<p>{caption}</p>\n\
         <svg viewBox=\"{left} {top} {width} {height}\" width=\"{width}\" aria-label=\"{title}\">\n\
         {edges}{nodes}</svg>\n</section>\n"
    )
}

fn centre(diagram: &Diagram, node: &Node) -> [f32; 2] {
    [0, 1].map(|axis| node.at[axis] * diagram.pitch[axis])
}

/// An arrow: straight within a column, and otherwise a curve between the sides that face each other.
fn arrow(diagram: &Diagram, &Edge { from, to }: &Edge) -> String {
    let [[x0, y0], [x1, y1]] = [from, to].map(|end| centre(diagram, &diagram.nodes[end]));
    let [half_width, half_height] = diagram.size.map(|side| side / 2.0);
    let path = if x0 == x1 {
        let inset = half_height.copysign(y1 - y0);
        format!("M{x0} {}V{}", y0 + inset, y1 - inset)
    } else {
        let (inset, middle) = (half_width.copysign(x1 - x0), (x0 + x1) / 2.0);
        format!("M{} {y0}C{middle} {y0} {middle} {y1} {} {y1}", x0 + inset, x1 - inset)
    };
    format!("<path class=\"edge\" data-from=\"{from}\" data-to=\"{to}\" d=\"{path}\"/>\n")
}

fn link(diagram: &Diagram, number: usize) -> String {
    let node = &diagram.nodes[number];
    let ([x, y], [width, height]) = (centre(diagram, node), diagram.size);
    let role = match node.role {
        Role::Work => "work",
        Role::Data => "data",
        Role::Heading => "heading",
    };
    let [label, note, link] = [&node.label, node.note, &node.link].map(escaped);
    let text = if note.is_empty() {
        format!("<text>{label}</text>")
    } else {
        format!("<text y=\"-8\">{label}</text><text class=\"note\" y=\"10\">{note}</text>")
    };
    format!(
        "<a class=\"node {role}\" data-node=\"{number}\" href=\"{link}\" \
         transform=\"translate({x} {y})\">\
         <rect x=\"{}\" y=\"{}\" width=\"{width}\" height=\"{height}\" rx=\"5\"/>{text}</a>\n",
        -width / 2.0,
        -height / 2.0
    )
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
