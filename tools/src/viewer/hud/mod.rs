//! All that is drawn over the battle.

mod marks;
mod painter;
mod panels;
mod readout;
mod standing;
mod timeline;

use std::sync::Arc;

use egui::{ColorImage, Pos2, RawInput, Rect, TextureHandle, TextureOptions, pos2};
use glam::{Vec2, vec2};
use miniquad::{Context, RenderPass};
use painter::Painter;
use throng_miniquad::Statistics;
use throng_render::View;

use super::display::Settings;
use super::messages::Report;
use crate::arguments::Overlay;
use crate::failure::Failure;

/// The longer side of the minimap, and its distance from the corner, in points.
const MINIMAP: (f32, f32) = (192.0, 12.0);

pub struct Hud {
    context: egui::Context,
    painter: Painter,
    /// The pixels in a point.
    density: f32,
    minimap: Option<(Arc<ColorImage>, TextureHandle)>,
    /// Where it was last drawn.
    inset: Option<Inset>,
    timeline: Option<Rect>,
}

/// The map's place on the screen, in points.
#[derive(Clone, Copy)]
struct Inset {
    rect: Rect,
    extent: Vec2,
}

impl Hud {
    pub fn new(gl: &mut Context) -> Result<Self, Failure> {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.style_mut(|style| {
            style.visuals.override_text_color = Some(egui::Color32::from_gray(235));
            (style.animation_time, style.wrap_mode) = (0.0, Some(egui::TextWrapMode::Extend));
            style.spacing.interact_size = egui::Vec2::ZERO;
        });
        Ok(Self {
            context,
            painter: Painter::new(gl)?,
            density: 1.0,
            minimap: None,
            inset: None,
            timeline: None,
        })
    }

    pub fn set_density(&mut self, pixels_in_a_point: f32) {
        self.density = pixels_in_a_point;
    }

    /// The place on the map that a pixel of the minimap shows.
    pub fn place_at(&self, pixel: Vec2) -> Option<Vec2> {
        let (Inset { rect, extent }, point) = (self.inset?, pos2(pixel.x, pixel.y) / self.density);
        let share = vec2(point.x - rect.left(), rect.bottom() - point.y)
            / vec2(rect.width(), rect.height());
        rect.contains(point).then(|| share * extent)
    }

    /// How far along the timeline a pixel is, if it is on it or just beside it.
    pub fn share_at(&self, pixel: Vec2) -> Option<f32> {
        let (bar, point) = (self.timeline?, pos2(pixel.x, pixel.y) / self.density);
        let share = (point.x - bar.left()) / bar.width();
        bar.expand(8.0).contains(point).then(|| share.clamp(0.0, 1.0))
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
        let screen = Rect::from_min_size(
            Pos2::ZERO,
            egui::vec2(camera.size().x, camera.size().y) / self.density,
        );
        let ground = report.backdrop.ground.as_ref().filter(|_| settings.shows(Overlay::Hud));
        self.inset = ground.map(|ground| Inset::new(ground.extent(), screen));
        let image = &report.roll_call.minimap;
        if self.minimap.as_ref().is_none_or(|(known, _)| !Arc::ptr_eq(known, image)) {
            let texture =
                self.context.load_texture("minimap", image.clone(), TextureOptions::LINEAR);
            self.minimap = Some((image.clone(), texture));
        }
        let mut input = RawInput {
            screen_rect: Some(screen),
            max_texture_side: Some(2048),
            ..RawInput::default()
        };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(self.density);
        let mut run = || {
            self.context.run(input.clone(), |context| {
                let minimap =
                    self.inset.zip(self.minimap.as_ref().map(|(_, texture)| texture.id()));
                marks::draw(context, report, settings, camera, minimap);
                self.timeline = panels::draw(context, report, settings, view, statistics);
            })
        };
        // A panel is measured unseen in its first pass, and a screenshot has only one picture.
        let mut output = run();
        if settings.frame_time.is_none() {
            (0..2).for_each(|_| output.append(run()));
        }
        let shapes = self.context.tessellate(output.shapes, self.density);
        self.painter.paint(gl, pass, shapes, &output.textures_delta, screen);
    }
}

impl Inset {
    fn new(extent: Vec2, screen: Rect) -> Self {
        let (size, margin) = (extent * MINIMAP.0 / extent.max_element(), MINIMAP.1);
        let corner = pos2(margin, screen.bottom() - margin - size.y);
        Self { rect: Rect::from_min_size(corner, egui::vec2(size.x, size.y)), extent }
    }

    fn point_of(&self, place: Vec2) -> Pos2 {
        let share = (place / self.extent).clamp(Vec2::ZERO, Vec2::ONE);
        self.rect.lerp_inside(egui::vec2(share.x, 1.0 - share.y))
    }
}
