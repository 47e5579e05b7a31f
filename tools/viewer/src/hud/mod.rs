//! The HUD: everything that is drawn over the battle.

mod input;
mod marks;
mod match_status;
mod painter;
mod panels;
mod pieces;
mod timeline;

use std::sync::Arc;

use egui::{Color32, ColorImage, Pos2, Rect, TextureHandle, TextureOptions, pos2};
use glam::{Vec2, vec2};
pub use input::Input;
use miniquad::{Context, RenderPass};
pub use painter::Painter;
use throng_battle::Team;
use throng_frontend::{Failure, Overlay};
use throng_miniquad::Statistics;
use throng_render::{View, team_colour};

use crate::app::display::Settings;
use crate::inspector::Focus;
use crate::messages::Report;

/// The minimap's longer side, in points on the screen and in pixels of its texture.
pub const MINIMAP_SIDE: f32 = 192.0;
const MINIMAP_MARGIN: f32 = 12.0;
const GREEN: Color32 = Color32::from_rgb(150, 255, 170);
/// The colour of headings and hints.
pub const GOLD: Color32 = Color32::from_rgb(255, 214, 120);
/// The colour of errors and warnings.
pub const ALARM: Color32 = Color32::from_rgb(255, 130, 115);

/// A team's colour, for egui.
pub fn colour_of(team: Team) -> Color32 {
    let [red, green, blue] = team_colour(team.0.into());
    Color32::from_rgb(red, green, blue)
}

pub struct Hud {
    context: egui::Context,
    painter: Painter,
    input: Input,
    minimap: Option<(Arc<ColorImage>, TextureHandle)>,
    /// Where the minimap, the timeline and the inspector were last drawn.
    minimap_area: Option<MinimapArea>,
    timeline: Option<Rect>,
    inspector: Option<Rect>,
    /// The link that has been clicked in the inspector.
    clicked_link: Option<Focus>,
}

/// The minimap's rectangle on the screen, in points, and the map's size in metres.
#[derive(Clone, Copy)]
struct MinimapArea {
    rect: Rect,
    extent: Vec2,
}

impl Hud {
    pub fn new(gl: &mut Context) -> Result<Self, Failure> {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.style_mut(|style| {
            style.visuals.override_text_color = Some(Color32::from_gray(235));
            style.animation_time = 0.0;
            style.wrap_mode = Some(egui::TextWrapMode::Extend);
            style.spacing.interact_size = egui::Vec2::ZERO;
            style.interaction.selectable_labels = false;
        });
        Ok(Self {
            input: Input::of(&context),
            context,
            painter: Painter::new(gl)?,
            minimap: None,
            minimap_area: None,
            timeline: None,
            inspector: None,
            clicked_link: None,
        })
    }

    pub fn set_dpi_scale(&mut self, dpi_scale: f32) {
        self.input.dpi_scale = dpi_scale;
    }

    /// Queues an event if the inspector is open, and returns whether the pixel is over the inspector.
    pub fn offer(&mut self, event: impl FnOnce(&mut Input), pixel: Vec2) -> bool {
        let Some(rect) = self.inspector else { return false };
        event(&mut self.input);
        rect.contains(self.to_point(pixel))
    }

    pub fn take_clicked_link(&mut self) -> Option<Focus> {
        self.clicked_link.take()
    }

    /// The map position that a pixel of the minimap shows.
    pub fn minimap_position(&self, pixel: Vec2) -> Option<Vec2> {
        let (MinimapArea { rect, extent }, point) = (self.minimap_area?, self.to_point(pixel));
        let fraction =
            vec2(point.x - rect.left(), point.y - rect.top()) / vec2(rect.width(), rect.height());
        rect.contains(point).then(|| fraction * extent)
    }

    /// A pixel's fraction along the timeline, if the pixel is on it or just beside it.
    pub fn timeline_fraction(&self, pixel: Vec2) -> Option<f32> {
        let (bar, point) = (self.timeline?, self.to_point(pixel));
        let fraction = (point.x - bar.left()) / bar.width();
        bar.expand(8.0).contains(point).then(|| fraction.clamp(0.0, 1.0))
    }

    fn to_point(&self, pixel: Vec2) -> Pos2 {
        pos2(pixel.x, pixel.y) / self.input.dpi_scale
    }

    pub fn draw(
        &mut self,
        gl: &mut Context,
        pass: Option<RenderPass>,
        report: &Report,
        settings: &Settings,
        view: &View,
        statistics: &Statistics,
    ) {
        let camera = &view.camera;
        let size = egui::vec2(camera.size().x, camera.size().y) / self.input.dpi_scale;
        let screen = Rect::from_min_size(Pos2::ZERO, size);
        let ground = report.backdrop.ground.as_ref().filter(|_| settings.shows(Overlay::Hud));
        self.minimap_area = ground.map(|ground| MinimapArea::new(ground.extent(), screen));
        let image = &report.unit_summary.minimap;
        if self.minimap.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, image)) {
            let texture =
                self.context.load_texture("minimap", image.clone(), TextureOptions::LINEAR);
            self.minimap = Some((image.clone(), texture));
        }
        // Egui uses a panel's first pass only to measure it, and a screenshot has just one frame.
        let mut passes: u32 = if settings.frame_time.is_none() { 3 } else { 1 };
        let mut output = egui::FullOutput::default();
        while passes > 0 || !self.input.is_empty() {
            output.append(self.context.run(self.input.take(screen), |context| {
                let minimap =
                    self.minimap_area.zip(self.minimap.as_ref().map(|(_, texture)| texture.id()));
                marks::draw(context, report, settings, camera, minimap);
                self.timeline = panels::draw(context, report, settings, view, statistics);
                self.inspector =
                    panels::inspector(context, report, settings, &mut self.clicked_link);
            }));
            passes = passes.saturating_sub(1);
        }
        let shapes = self.context.tessellate(output.shapes, self.input.dpi_scale);
        self.painter.paint(gl, pass, &shapes, &output.textures_delta, screen, self.input.dpi_scale);
    }
}

impl MinimapArea {
    fn new(extent: Vec2, screen: Rect) -> Self {
        let size = extent * MINIMAP_SIDE / extent.max_element();
        let corner = pos2(MINIMAP_MARGIN, screen.bottom() - MINIMAP_MARGIN - size.y);
        Self { rect: Rect::from_min_size(corner, egui::vec2(size.x, size.y)), extent }
    }

    fn point_of(&self, position: Vec2) -> Pos2 {
        let fraction = (position / self.extent).clamp(Vec2::ZERO, Vec2::ONE);
        self.rect.lerp_inside(egui::vec2(fraction.x, fraction.y))
    }
}
