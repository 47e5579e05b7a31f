//! Draws the map, and what is on it.

use egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, TextureId, pos2,
};
use glam::{Vec2, Vec3, vec2};
use throng_battle::Team;
use throng_battle::rules::Rules;
use throng_math::max;
use throng_viewer::{GOLD, colour_of};

use super::canvas::Viewport;
use crate::model::{Document, Ground, MapObject, Marker, ObjectKind, Preview, markers};

/// Grid lines are drawn once a cell is this many points wide.
const MIN_GRID_SPACING: f32 = 14.0;
/// With more objects than this, only the selected one has a label.
const MAX_LABELS: usize = 60;

pub struct MapPainter {
    pub painter: Painter,
    pub viewport: Viewport,
}

pub fn colour(marker: &Marker) -> Color32 {
    match marker.object.kind {
        ObjectKind::Army => colour_of(Team(marker.team.unwrap_or(0))),
        ObjectKind::Obstacle => Color32::from_rgb(206, 210, 220),
        ObjectKind::Building => Color32::from_rgb(232, 200, 150),
        ObjectKind::Body => Color32::from_rgb(150, 220, 230),
        ObjectKind::Field => Color32::from_rgb(240, 130, 230),
    }
}

impl MapPainter {
    pub fn ground(&self, ground: &Ground, texture: TextureId) {
        let rect = self.viewport.area([Vec2::ZERO, ground.extent()]);
        let uv = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        self.painter.image(texture, rect, uv, Color32::WHITE);
        let side = ground.cell * self.viewport.scale;
        if side >= MIN_GRID_SPACING {
            let seen = self.painter.clip_rect().intersect(rect);
            let line = Stroke::new(1.0, Color32::from_black_alpha(36));
            let lines =
                |from: f32, cells: u32| (1..cells).map(move |cell| from + cell as f32 * side);
            for x in lines(rect.left(), ground.size.x).filter(|&x| seen.x_range().contains(x)) {
                self.painter.vline(x, seen.y_range(), line);
            }
            for y in lines(rect.top(), ground.size.y).filter(|&y| seen.y_range().contains(y)) {
                self.painter.hline(seen.x_range(), y, line);
            }
        }
    }

    /// Draws the flow field and the units, as one mesh.
    pub fn preview(&self, preview: &Preview) {
        let mut mesh = Mesh::default();
        let arrow_colour = Color32::from_rgba_unmultiplied(255, 250, 200, 130);
        for &(position, direction) in &preview.arrows {
            let (middle, ahead) =
                (self.viewport.point(position), egui::vec2(direction.x, direction.y).normalized());
            let (first, across) = (mesh.vertices.len() as u32, 3.0 * ahead.rot90());
            for corner in [6.5 * ahead, across - 5.0 * ahead, -2.5 * ahead, -across - 5.0 * ahead] {
                mesh.colored_vertex(middle + corner, arrow_colour);
            }
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first, first + 2, first + 3);
        }
        for &(position, radius, team) in preview.units.iter() {
            let side = egui::Vec2::splat(max(1.7 * radius * self.viewport.scale, 1.5));
            let dot = Rect::from_center_size(self.viewport.point(position), side);
            mesh.add_colored_rect(dot, colour_of(team));
        }
        self.painter.add(mesh);
    }

    pub fn objects(&self, document: &Document, selected: Option<MapObject>) {
        let markers = markers(document.root());
        for marker in &markers {
            self.marker(marker, selected == Some(marker.object), document.rules());
        }
        // A label that would cover another is left out. The selected object's label has priority.
        let (chosen, others): (Vec<_>, Vec<_>) =
            markers.iter().partition(|it| selected == Some(it.object));
        let mut taken = Vec::new();
        for marker in
            chosen.into_iter().chain(others.into_iter().filter(|_| markers.len() <= MAX_LABELS))
        {
            self.label(self.viewport.area(marker.corners).center_top(), &marker.label, &mut taken);
        }
    }

    fn marker(&self, marker: &Marker, is_selected: bool, rules: Option<&Rules>) {
        let (rect, colour) = (self.viewport.area(marker.corners), colour(marker));
        let edge = if is_selected { Stroke::new(2.0, GOLD) } else { Stroke::new(1.5, colour) };
        let ring = |usual| Stroke::new(2.0, if is_selected { GOLD } else { usual });
        if let Some(goal) = marker.goal.map(|goal| self.viewport.point(goal)) {
            let line = Stroke::new(1.5, colour.gamma_multiply(0.8));
            self.painter.line_segment([rect.clamp(goal), goal], line);
            self.painter.circle(goal, 6.0, colour, ring(Color32::WHITE));
        }
        if !marker.object.kind.has_area() {
            for corners in rules.into_iter().flat_map(|rules| solids(rules, marker)) {
                let corners = corners.map(|corner| self.viewport.point(corner)).into();
                self.painter.add(Shape::convex_polygon(corners, colour.gamma_multiply(0.6), edge));
            }
            self.painter.circle(rect.center(), 5.0, colour, ring(Color32::BLACK));
            return;
        }
        let opacity = if marker.object.kind == ObjectKind::Army { 0.2 } else { 0.55 };
        self.painter.rect(rect, 0, colour.gamma_multiply(opacity), edge, StrokeKind::Middle);
        let handles = [rect.left_top(), rect.right_top(), rect.left_bottom(), rect.right_bottom()];
        for handle in handles.into_iter().filter(|_| is_selected) {
            let square = Rect::from_center_size(handle, egui::Vec2::splat(8.0));
            self.painter.rect_filled(square, 1, GOLD);
        }
    }

    pub fn brush(&self, cell: f32, position: Vec2, radius: u32) {
        let middle = self.viewport.point(((position / cell).floor() + 0.5) * cell);
        let radius = (radius as f32 + 0.5) * cell * self.viewport.scale;
        self.painter.circle_stroke(middle, radius, Stroke::new(1.5, GOLD));
    }

    fn label(&self, foot: Pos2, text: &str, taken: &mut Vec<Rect>) {
        let text =
            self.painter.layout_no_wrap(text.into(), FontId::proportional(11.5), Color32::WHITE);
        let rect = Align2::CENTER_BOTTOM.anchor_size(foot - egui::vec2(0.0, 8.0), text.size());
        let patch = rect.expand2(egui::vec2(3.0, 1.0));
        if !taken.iter().any(|other| other.intersects(patch)) {
            taken.push(patch);
            self.painter.rect_filled(patch, 3, Color32::from_black_alpha(170));
            self.painter.galley(rect.min, text, Color32::WHITE);
        }
    }
}

/// The bounding box of each solid of a building, or of a loose body, seen from above.
fn solids(rules: &Rules, marker: &Marker) -> Vec<[Vec2; 4]> {
    let turn = |degrees: f32| Vec2::from_angle(degrees.to_radians());
    let outline = |size: Option<[f32; 3]>, points: &Option<Vec<[f32; 3]>>, facing: f32| {
        let half = Vec3::from(size.unwrap_or_default()).truncate() / 2.0;
        let points = points.iter().flatten().map(|&[x, y, _]| [vec2(x, y); 2]);
        let bounds = points.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = bounds.unwrap_or([-half, half]);
        [low, vec2(high.x, low.y), high, vec2(low.x, high.y)].map(|it| turn(facing).rotate(it))
    };
    let (at, index) = (marker.corners[0], marker.object.index);
    match (marker.object.kind, rules.placements.get(index), rules.bodies.get(index)) {
        (ObjectKind::Building, Some(placement), _) => {
            (rules.structures[&placement.structure].solids.iter())
                .map(|solid| {
                    let centre = Vec3::from(solid.centre).truncate();
                    let corners = outline(solid.size, &solid.points, solid.facing);
                    corners.map(|corner| at + turn(placement.facing).rotate(centre + corner))
                })
                .collect()
        }
        (ObjectKind::Body, _, Some(body)) => {
            let size = body.size.or(body.radius.map(|radius| [2.0 * radius; 3]));
            vec![outline(size, &body.points, body.facing).map(|corner| at + corner)]
        }
        _ => Vec::new(),
    }
}
