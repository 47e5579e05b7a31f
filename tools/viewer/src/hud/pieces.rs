//! The overlay of pieces: a legend of their colours, and the values of the piece under the pointer.

use egui::{Color32, Grid, LayerId, RichText, Stroke, Ui, pos2};
use glam::Vec3;
use throng_frontend::{PIECE_STATES, count};
use throng_render::View;
use throng_scene::state_colour;

use super::GOLD;
use super::panels::colour_patch;
use crate::app::display::Settings;
use crate::messages::Report;
use crate::simulation::pieces::PieceInfo;

pub fn draw(ui: &mut Ui, report: &Report, settings: &Settings, view: &View) {
    for state in PIECE_STATES {
        let leaves = report.pieces.iter().filter(|it| it.is_leaf && it.state == state).count();
        ui.horizontal(|ui| {
            let [red, green, blue] = state_colour(state);
            colour_patch(ui, Color32::from_rgb(red, green, blue));
            ui.label(format!("{} {state}", count(leaves as u64)));
        });
    }
    let (camera, fraction) = (&view.camera, view.fraction.clamp(0.0, View::MAX_FRACTION));
    let pixel = settings.pointer.unwrap_or(0.5 * camera.size());
    let touches = report.frame.rigids().iter();
    let touches = touches.filter_map(|batch| batch.cast(camera.eye(), camera.ray(pixel), fraction));
    let piece = touches.min_by(|a, b| a.distance.total_cmp(&b.distance)).and_then(|touch| {
        report.pieces.iter().find(|it| (it.instance, it.number) == (touch.owner, touch.piece))
    });
    ui.add_space(6.0);
    let Some(piece) = piece else {
        ui.label(RichText::new("Point at a piece").color(GOLD));
        return;
    };
    let point = pos2(pixel.x, pixel.y) / ui.ctx().pixels_per_point();
    let painter = ui.ctx().layer_painter(LayerId::background());
    painter.circle_stroke(point, 7.0, Stroke::new(2.0, Color32::WHITE));
    numbers(ui, piece);
}

fn numbers(ui: &mut Ui, piece: &PieceInfo) {
    let vector = |it: Vec3, unit: &str| format!("{it:.2} {unit}");
    let amount = |it: f32, unit: &str| format!("{} {unit}", count(it.round() as u64));
    ui.label(RichText::new(format!("Piece {}, level {}", piece.number, piece.level)).color(GOLD));
    Grid::new("piece").show(ui, |ui| {
        for (name, value) in [
            ("instance", piece.instance.to_bits().to_string()),
            ("state", piece.state.to_string()),
            ("mass", amount(piece.mass, "kg")),
            ("position", vector(piece.position, "m")),
            ("velocity", vector(piece.linear_velocity, "m/s")),
            ("spin", vector(piece.angular_velocity, "rad/s")),
            ("collision impulse", amount(piece.collision_impulse, "N·s")),
            ("strain", amount(piece.strain, "N·s")),
            ("internal strain", amount(piece.internal_strain, "N·s")),
            ("threshold", amount(piece.threshold, "N·s")),
        ] {
            ui.label(name);
            ui.label(value);
            ui.end_row();
        }
    });
}
