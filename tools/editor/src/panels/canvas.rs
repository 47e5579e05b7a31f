//! The map in the middle of the window: panning, zooming, and using a tool on it.

use egui::{CursorIcon, Event, PointerButton, Pos2, Rect, Response, Sense, Ui};
use glam::{Vec2, vec2};
use throng_frontend::PictureArguments;
use throng_math::{exp, max};

use super::Editor;
use super::chart::Chart;
use super::side::Tab;
use super::texture::GroundTexture;
use crate::model::{Lattice, Tool};

/// In points: how near a handle is taken, the margin round the whole map, and from arrow to arrow.
const REACH: f32 = 8.0;
const MARGIN: f32 = 20.0;
const ARROWS: f32 = 20.0;
/// The least and the most points in a metre.
const SCALES: (f32, f32) = (0.01, 400.0);

pub struct Canvas {
    pub shows_flow: bool,
    /// The map position under the pointer.
    pub pointer: Option<Vec2>,
    /// Whether the whole map is kept in view. It is true until the user pans or zooms.
    is_fitted: bool,
    lens: Lens,
    texture: Option<GroundTexture>,
}

/// Converts between metres on the map and points on the screen. On both, y goes down.
#[derive(Clone, Copy)]
pub struct Lens {
    rect: Rect,
    centre: Vec2,
    /// Points per metre.
    pub scale: f32,
}

impl Default for Canvas {
    fn default() -> Self {
        let lens = Lens { rect: Rect::ZERO, centre: Vec2::ZERO, scale: 1.0 };
        Self { shows_flow: true, pointer: None, is_fitted: true, lens, texture: None }
    }
}

impl Canvas {
    pub fn fit(&mut self) {
        self.is_fitted = true;
    }

    /// A camera for the viewer that shows the same area, or `None` if the whole map is in view.
    pub fn camera(&self) -> Option<[f32; 5]> {
        let Lens { rect, centre, scale } = self.lens;
        (!self.is_fitted).then_some([
            centre.x,
            centre.y,
            rect.height() / scale,
            0.0,
            PictureArguments::USUAL_TILT,
        ])
    }

    fn steer(&mut self, ui: &Ui, response: &Response, extent: Vec2) {
        let lens = &mut self.lens;
        lens.rect = response.rect;
        if self.is_fitted {
            let room = vec2(lens.rect.width(), lens.rect.height()) - 2.0 * MARGIN;
            (lens.centre, lens.scale) =
                (extent / 2.0, max((room / extent).min_element(), SCALES.0));
        }
        if response.dragged_by(PointerButton::Middle)
            || response.dragged_by(PointerButton::Secondary)
        {
            lens.centre -= vec2(response.drag_delta().x, response.drag_delta().y) / lens.scale;
            self.is_fitted = false;
        }
        let turned = ui.input(|input| input.raw_scroll_delta.y);
        if let Some(point) = response.hover_pos().filter(|_| turned != 0.0) {
            let kept = lens.place(point);
            lens.scale = (lens.scale * exp(0.004 * turned)).clamp(SCALES.0, SCALES.1);
            lens.centre += kept - lens.place(point);
            self.is_fitted = false;
        }
        lens.centre = lens.centre.clamp(Vec2::ZERO, extent);
        self.pointer = response.hover_pos().map(|point| lens.place(point));
    }
}

impl Lens {
    pub fn point(&self, place: Vec2) -> Pos2 {
        let offset = (place - self.centre) * self.scale;
        self.rect.center() + egui::vec2(offset.x, offset.y)
    }

    pub fn place(&self, point: Pos2) -> Vec2 {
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
        self.canvas.steer(ui, &response, self.document.ground().extent());
        self.use_tool(ui, &response);

        let (ground, chart) = (self.document.ground(), Chart { painter, lens: self.canvas.lens });
        let texture = self.canvas.texture.take();
        let texture = GroundTexture::updated(texture, ui.ctx(), ground, &self.preview.closed);
        chart.ground(ground, self.canvas.texture.insert(texture).id());
        chart.preview(&self.preview);
        chart.things(&self.document, self.hand.selected);
        if let Some((which, place)) = self.hand.tool.brush().zip(self.canvas.pointer) {
            chart.brush(ground.cell, place, self.hand.radii[which]);
        }
    }

    /// The army whose flow field is shown (the selected one, or else the first), and a grid over the visible ground.
    pub(super) fn wanted_flow(&self) -> Option<(usize, Lattice)> {
        let army = self.hand.army().map_or(0, |army| army.index);
        let lens = self.canvas.lens;
        let corners = [lens.rect.left_top(), lens.rect.right_bottom()].map(|it| lens.place(it));
        let spacing = ((ARROWS / lens.scale / self.document.ground().cell).ceil() as u32).max(1);
        self.canvas.shows_flow.then_some((army, Lattice { corners, spacing }))
    }

    fn use_tool(&mut self, ui: &Ui, response: &Response) {
        let (hand, document, lens) = (&mut self.hand, &mut self.document, self.canvas.lens);
        let (pointer, events) = ui.input(|input| (input.pointer.clone(), input.events.clone()));
        let place = response.hover_pos().map(|point| lens.place(point));
        if place.is_some() && hand.tool != Tool::Select {
            ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
        if let Some(place) = place.filter(|_| pointer.primary_pressed()) {
            ui.memory_mut(|memory| memory.stop_text_input());
            hand.press(document, place, REACH / lens.scale);
            if hand.tool.brush().is_none() && hand.selected.is_some() {
                self.side.tab = Tab::Selection;
            }
        } else if let Some(place) = place.filter(|_| response.secondary_clicked()) {
            hand.send(document, place);
        } else if hand.is_gripping() && !pointer.primary_down() {
            hand.release(document);
        } else if hand.is_gripping() {
            let moves = events.iter().filter_map(|event| match event {
                Event::PointerMoved(point) => Some(lens.place(*point)),
                _ => None,
            });
            // A brush follows every move of the pointer. Other tools ignore a small shake during a click.
            if hand.tool.brush().is_some() {
                moves.for_each(|place| hand.drag(document, place));
            } else if let Some(place) =
                { moves }.next_back().filter(|_| pointer.is_decidedly_dragging())
            {
                hand.drag(document, place);
            }
        }
    }
}
