//! Draws a graph's blocks and wires, and handles clicks and drags on them.

use egui::epaint::CubicBezierShape;
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Color32, CornerRadius, FontId, Painter, Popup, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, vec2,
};
use throng_viewer::GOLD;
use toml_edit::Item;

use super::choose;
use super::layout::{GAP, Placed, arrange, edge};
use crate::model::{Block, Edit, KeyPath};

const MARGIN: f32 = 28.0;
const BODY: Color32 = Color32::from_rgb(38, 44, 56);
const WIRE: Color32 = Color32::from_rgb(140, 160, 190);
const DIM: Color32 = Color32::from_gray(170);
const ROOT_TITLE: Color32 = Color32::from_rgb(120, 78, 44);
const NODE_TITLE: Color32 = Color32::from_rgb(44, 92, 160);

pub fn show(ui: &mut Ui, graph: &Block, selected: &mut Option<KeyPath>, root: &Item) -> Vec<Edit> {
    let mut all = arrange(graph);
    let bounds = all.iter().fold(Rect::NOTHING, |bounds, it| bounds.union(it.rect)).expand(MARGIN);
    let shift = ui.allocate_space(bounds.size()).1.min - bounds.min;
    for placed in &mut all {
        placed.rect = placed.rect.translate(shift);
        placed.wired_to = placed.wired_to.map(|socket| socket + shift);
    }
    let (mut edits, mut held) = (Vec::new(), None);
    for placed in &all {
        let block = placed.block;
        draw(ui.painter(), placed, selected.as_ref() == Some(&block.key_path));
        let response =
            ui.interact(placed.rect, ui.id().with(&block.key_path), Sense::click_and_drag());
        if response.clicked() || response.drag_started() {
            *selected = Some(block.key_path.clone());
        }
        if response.dragged() || response.drag_stopped() {
            held = response.interact_pointer_pos().map(|at| (placed, at, response.drag_stopped()));
        }
        for (at, (socket, row, _)) in
            placed.sockets().enumerate().filter(|(_, it)| it.0.input.is_none())
        {
            let response = ui.interact(row, response.id.with(at), Sense::click());
            let kinds = (socket.kinds)();
            let menu = Popup::menu(&response).show(|ui| choose(ui, &kinds));
            if let Some(kind) = menu.and_then(|menu| menu.inner) {
                let (edit, key_path) = socket.filled_with(kind, root);
                edits.push(edit);
                *selected = Some(key_path);
            }
        }
    }
    if let Some((placed, pointer, is_dropped)) = held.filter(|it| it.0.wired_to.is_some()) {
        wire(ui.painter(), placed.plug(), pointer, GOLD);
        for (socket, row, side) in all.iter().flat_map(Placed::sockets) {
            let Some(moves) = placed.block.moved_to(socket, root) else { continue };
            ui.painter().circle_stroke(edge(row, side), 7.0, Stroke::new(2.0_f32, GOLD));
            if is_dropped && row.expand2(vec2(8.0, 0.0)).contains(pointer) {
                (edits, *selected) = (moves, None);
            }
        }
    }
    edits
}

fn draw(painter: &Painter, placed: &Placed<'_>, is_selected: bool) {
    let (block, top) = (placed.block, CornerRadius { nw: 5, ne: 5, sw: 0, se: 0 });
    painter.rect_filled(placed.rect, 5, BODY);
    let title_colour = if placed.wired_to.is_some() { NODE_TITLE } else { ROOT_TITLE };
    painter.rect_filled(placed.row(0), top, title_colour);
    if is_selected {
        painter.rect_stroke(placed.rect, 5, Stroke::new(2.0_f32, GOLD), StrokeKind::Outside);
    }
    write(painter, placed.row(0), -1.0, &block.title, Color32::WHITE);
    for (line, at) in block.lines.iter().zip(1..) {
        write(painter, placed.row(at), -1.0, line, DIM);
    }
    for (socket, row, side) in placed.sockets() {
        let (label, fill) = match socket.input {
            Some(_) => (socket.key.to_owned(), WIRE),
            None => (format!("+ {}", socket.key), BODY),
        };
        write(painter, row, side, &label, Color32::WHITE);
        painter.circle(edge(row, side), 4.0, fill, Stroke::new(1.5_f32, WIRE));
    }
    if let Some(socket) = placed.wired_to {
        wire(painter, placed.plug(), socket, WIRE);
        painter.circle_filled(placed.plug().0, 4.0, WIRE);
    }
}

/// Draws text on one line, truncated if necessary, aligned to one side of a row.
fn write(painter: &Painter, row: Rect, side: f32, text: &str, colour: Color32) {
    let room = row.shrink2(vec2(10.0, 0.0));
    let mut job = LayoutJob::simple_singleline(text.to_owned(), FontId::proportional(13.0), colour);
    job.wrap = TextWrapping::truncate_at_width(room.width());
    let galley = painter.layout_job(job);
    let left = if side < 0.0 { room.left() } else { room.right() - galley.size().x };
    painter.galley(Pos2::new(left, row.center().y - galley.size().y / 2.0), galley, colour);
}

fn wire(painter: &Painter, (plug, side): (Pos2, f32), end: Pos2, colour: Color32) {
    let bend = vec2(side * GAP.x / 2.0, 0.0);
    let (points, stroke) = ([plug, plug + bend, end - bend, end], Stroke::new(2.0_f32, colour));
    painter.add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke));
}
