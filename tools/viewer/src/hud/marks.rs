//! Draws the flow field, the selection box, the marker of the last order, and the minimap.

use std::f32::consts::TAU;

use egui::{Color32, Context, LayerId, Pos2, Rect, Shape, Stroke, StrokeKind, TextureId, pos2};
use glam::{Vec2, Vec3, vec2};
use throng_frontend::{Overlay, clock};
use throng_render::Camera;

use super::{GREEN, MinimapArea};
use crate::app::display::Settings;
use crate::messages::Report;

/// The seconds for which an order's marker shows.
const MARKER_SECONDS: f32 = 0.6;
/// The marker's first radius, as a share of the camera's distance.
const MARKER_RADIUS: f32 = 0.03;
const MARKER_SIDES: u8 = 32;
/// The least that a ray points down, so that one over the horizon still meets the ground.
const MIN_DIP: f32 = 0.02;

pub fn draw(
    context: &Context,
    report: &Report,
    settings: &Settings,
    camera: &Camera,
    minimap: Option<(MinimapArea, TextureId)>,
) {
    let Some(ground) = &report.backdrop.ground else { return };
    let painter = context.layer_painter(LayerId::background());
    let to_point = |pixel: Vec2| pos2(pixel.x, pixel.y) / context.pixels_per_point();
    let on_screen =
        |position: Vec2| camera.project(position.extend(ground.height_at(position))).map(to_point);

    let arrows = report.unit_summary.flow.iter().filter(|_| settings.shows(Overlay::Flow));
    for &(position, direction) in arrows {
        if let [Some(from), Some(to)] = [-0.5, 0.5].map(|end| on_screen(position + end * direction))
        {
            painter.arrow(from, to - from, Stroke::new(1.2, Color32::from_rgb(255, 250, 200)));
        }
    }
    if let Some((position, when)) = settings.marker {
        let remaining = 1.0 - clock::now().abs_diff(when).as_secs_f32() / MARKER_SECONDS;
        let radius = MARKER_RADIUS * settings.camera.distance * remaining;
        let angle = TAU / f32::from(MARKER_SIDES);
        let rim = |step: u8| position + Vec2::from_angle(angle * f32::from(step)) * radius;
        let ring: Option<Vec<Pos2>> = (0..MARKER_SIDES).map(|step| on_screen(rim(step))).collect();
        if let Some(ring) = ring.filter(|_| remaining > 0.0) {
            painter.add(Shape::closed_line(ring, Stroke::new(2.5, GREEN)));
        }
    }
    if let Some([a, b]) = settings.dragged {
        let rect = Rect::from_two_pos(to_point(a), to_point(b));
        let fill = GREEN.gamma_multiply(0.1);
        painter.rect(rect, 0, fill, Stroke::new(1.0, GREEN), StrokeKind::Inside);
    }
    if let Some((minimap_area, texture)) = minimap {
        painter.rect_filled(minimap_area.rect.expand(3.0), 3, Color32::from_black_alpha(190));
        let uv = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        painter.image(texture, minimap_area.rect, uv, Color32::WHITE);
        let corners =
            [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(1.0, 1.0), vec2(0.0, 1.0)].map(|corner| {
                let ray = camera.ray(corner * camera.size()).min(Vec3::new(1.0, 1.0, -MIN_DIP));
                let hit = camera.eye() + ray * (camera.target().z - camera.eye().z) / ray.z;
                minimap_area.point_of(hit.truncate())
            });
        for (at, &corner) in corners.iter().enumerate() {
            painter.line_segment([corner, corners[(at + 1) % 4]], Stroke::new(1.0, Color32::WHITE));
        }
    }
}
