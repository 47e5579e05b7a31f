//! The map in the middle of the window: panning, zooming, and using a tool on it.

use egui::{CursorIcon, Event, PointerButton, Pos2, Rect, Response, Sense, Ui};
use glam::{Vec2, vec2};
use throng_frontend::PictureArguments;
use throng_math::{exp, max};

use super::Editor;
use super::map_painter::MapPainter;
use super::side::Tab;
use super::texture::GroundTexture;
use crate::model::{SampleGrid, Tool};

/// A handle is picked within this many points.
const REACH: f32 = 8.0;
const MARGIN: f32 = 20.0;
const ARROW_SPACING: f32 = 20.0;
/// In points per metre.
const MIN_SCALE: f32 = 0.01;
const MAX_SCALE: f32 = 400.0;

pub struct Canvas {
    pub shows_flow: bool,
    /// The map position under the pointer.
    pub pointer: Option<Vec2>,
    /// Whether the whole map is kept in view. It is true until the user pans or zooms.
    is_fitted: bool,
    viewport: Viewport,
    texture: Option<GroundTexture>,
}

/// Converts between metres on the map and points on the screen. On both, y goes down.
#[derive(Clone, Copy)]
pub struct Viewport {
    rect: Rect,
    centre: Vec2,
    /// Points per metre.
    pub scale: f32,
}

impl Default for Canvas {
    fn default() -> Self {
        let viewport = Viewport { rect: Rect::ZERO, centre: Vec2::ZERO, scale: 1.0 };
        Self { shows_flow: true, pointer: None, is_fitted: true, viewport, texture: None }
    }
}

impl Canvas {
    pub fn fit(&mut self) {
        self.is_fitted = true;
    }

    /// A camera for the viewer that shows the same area, or `None` if the whole map is in view.
    pub fn camera(&self) -> Option<[f32; 5]> {
        let Viewport { rect, centre, scale } = self.viewport;
        let distance = rect.height() / scale;
        (!self.is_fitted).then_some([
            centre.x,
            centre.y,
            distance,
            0.0,
            PictureArguments::DEFAULT_TILT,
        ])
    }

    fn pan_and_zoom(&mut self, ui: &Ui, response: &Response, extent: Vec2) {
        let viewport = &mut self.viewport;
        viewport.rect = response.rect;
        if self.is_fitted {
            let room = vec2(viewport.rect.width(), viewport.rect.height()) - 2.0 * MARGIN;
            viewport.centre = extent / 2.0;
            viewport.scale = max((room / extent).min_element(), MIN_SCALE);
        }
        if response.dragged_by(PointerButton::Middle)
            || response.dragged_by(PointerButton::Secondary)
        {
            viewport.centre -=
                vec2(response.drag_delta().x, response.drag_delta().y) / viewport.scale;
            self.is_fitted = false;
        }
        let turned = ui.input(|input| input.raw_scroll_delta.y);
        if let Some(point) = response.hover_pos().filter(|_| turned != 0.0) {
            let kept = viewport.position(point);
            viewport.scale = (viewport.scale * exp(0.004 * turned)).clamp(MIN_SCALE, MAX_SCALE);
            viewport.centre += kept - viewport.position(point);
            self.is_fitted = false;
        }
        viewport.centre = viewport.centre.clamp(Vec2::ZERO, extent);
        self.pointer = response.hover_pos().map(|point| viewport.position(point));
    }
}

impl Viewport {
    pub fn point(&self, position: Vec2) -> Pos2 {
        let offset = (position - self.centre) * self.scale;
        self.rect.center() + egui::vec2(offset.x, offset.y)
    }

    pub fn position(&self, point: Pos2) -> Vec2 {
        let offset = (point - self.rect.center()) / self.scale;
        self.centre + vec2(offset.x, offset.y)
    }

    pub fn area(&self, [a, b]: [Vec2; 2]) -> Rect {
        Rect::from_two_pos(self.point(a), self.point(b))
    }
}

impl Editor {
    pub(super) fn map(&mut self, ui: &mut Ui) {
        let (response, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        self.canvas.pan_and_zoom(ui, &response, self.document.ground().extent());
        self.use_tool(ui, &response);

        let (ground, map) =
            (self.document.ground(), MapPainter { painter, viewport: self.canvas.viewport });
        let texture = self.canvas.texture.take();
        let texture = GroundTexture::updated(texture, ui.ctx(), ground, &self.preview.closed);
        map.ground(ground, self.canvas.texture.insert(texture).id());
        map.preview(&self.preview);
        map.objects(&self.document, self.tools.selected);
        if let Some((which, position)) = self.tools.tool.brush().zip(self.canvas.pointer) {
            map.brush(ground.cell, position, self.tools.radii[which]);
        }
    }

    /// The army whose flow field is shown (the selected one, or else the first), and a grid over the visible ground.
    pub(super) fn wanted_flow(&self) -> Option<(usize, SampleGrid)> {
        let army = self.tools.army().map_or(0, |army| army.index);
        let viewport = self.canvas.viewport;
        let corners = [viewport.rect.left_top(), viewport.rect.right_bottom()]
            .map(|it| viewport.position(it));
        let cells = ARROW_SPACING / viewport.scale / self.document.ground().cell;
        let spacing = (cells.ceil() as u32).max(1);
        self.canvas.shows_flow.then_some((army, SampleGrid { corners, spacing }))
    }

    fn use_tool(&mut self, ui: &Ui, response: &Response) {
        let (tools, document, viewport) =
            (&mut self.tools, &mut self.document, self.canvas.viewport);
        let (pointer, events) = ui.input(|input| (input.pointer.clone(), input.events.clone()));
        let position = response.hover_pos().map(|point| viewport.position(point));
        if position.is_some() && tools.tool != Tool::Select {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
        if let Some(position) = position.filter(|_| pointer.primary_pressed()) {
            ui.memory_mut(|memory| memory.stop_text_input());
            tools.press(document, position, REACH / viewport.scale);
            if tools.tool.brush().is_none() && tools.selected.is_some() {
                self.side.tab = Tab::Selection;
            }
        } else if let Some(position) = position.filter(|_| response.secondary_clicked()) {
            tools.set_goal(document, position);
        } else if tools.is_dragging() && !pointer.primary_down() {
            tools.release(document);
        } else if tools.is_dragging() {
            let moves = events.iter().filter_map(|event| match event {
                Event::PointerMoved(point) => Some(viewport.position(*point)),
                _ => None,
            });
            // A brush follows every move of the pointer. Other tools ignore a small shake during a click.
            if tools.tool.brush().is_some() {
                moves.for_each(|position| tools.drag(document, position));
            } else if let Some(position) =
                { moves }.next_back().filter(|_| pointer.is_decidedly_dragging())
            {
                tools.drag(document, position);
            }
        }
    }
}
