//! The editor's user interface. Each panel reads the document, and changes it only through edits.

mod autosave;
mod bar;
mod board;
mod canvas;
mod chart;
mod files;
mod form;
mod palette;
mod side;
#[cfg(test)]
mod tests;
mod texture;
mod values;

use autosave::Autosave;
use board::Board;
use canvas::Canvas;
use egui::{
    CentralPanel, Color32, Context, Frame, Id, Key, KeyboardShortcut, Modifiers, SidePanel,
    TopBottomPanel,
};
use files::Dialog;
use side::{Side, Tab};
use throng_battle::Scenario;
use throng_frontend::{Failure, SetUp, ViewArguments, clock};

use super::model::{Ask, Document, Hand, Preview, Previewer};

pub const CLOSE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Q);
const BACKDROP: Color32 = Color32::from_rgb(16, 19, 25);

pub struct Editor {
    /// What the window is to do next.
    pub wish: Option<Wish>,
    /// Why the window had to close.
    pub failure: Option<Failure>,
    document: Document,
    hand: Hand,
    previewer: Previewer,
    preview: Preview,
    canvas: Canvas,
    board: Board,
    side: Side,
    dialog: Option<Dialog>,
    /// The status bar's message, which shows until the next change.
    message: Option<(bool, String, u64)>,
    /// The text box that had the focus in the last pass.
    typing: Option<Id>,
    autosave: Autosave,
}

#[derive(Clone, Copy, Debug)]
pub enum Wish {
    Play,
    Edit,
    Close,
}

pub fn context() -> Context {
    let context = Context::default();
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.style_mut(|style| {
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.button_padding = egui::vec2(6.0, 2.0);
        style.spacing.item_spacing = egui::vec2(6.0, 4.0);
        style.spacing.indent = 12.0;
        let visuals = &mut style.visuals;
        visuals.text_cursor.blink = false;
        visuals.panel_fill = Color32::from_rgb(28, 32, 41);
        (visuals.window_fill, visuals.extreme_bg_color) = (visuals.panel_fill, BACKDROP);
        visuals.selection.bg_fill = Color32::from_rgb(44, 92, 160);
        visuals.selection.stroke.color = Color32::WHITE;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_gray(215);
        widgets.inactive.fg_stroke.color = Color32::from_gray(225);
        widgets.inactive.bg_fill = Color32::from_rgb(52, 58, 72);
        widgets.inactive.weak_bg_fill = widgets.inactive.bg_fill;
    });
    context
}

impl Editor {
    pub fn new(document: Document, set_up: SetUp) -> Self {
        Self {
            wish: None,
            failure: None,
            dialog: Dialog::offering_recovery(&document),
            autosave: Autosave::new(&document),
            document,
            hand: Hand::default(),
            previewer: Previewer::new(set_up),
            preview: Preview::default(),
            canvas: Canvas::default(),
            board: Board::default(),
            side: Side::default(),
            message: None,
            typing: None,
        }
    }

    /// Autosaves if that is due, and receives any finished preview. Returns whether to redraw.
    pub fn catch_up(&mut self) -> bool {
        let has_warned = self.autosave_if_due(clock::now());
        self.previewer.take().map(|preview| self.preview = preview).is_some() || has_warned
    }

    /// Runs one pass of egui.
    pub fn show(&mut self, context: &Context, is_playing: bool) {
        if is_playing {
            return self.way_back(context);
        }
        let revision = self.document.revision();
        self.end_step(context);
        self.shortcuts(context);
        let frame = Frame::side_top_panel(&context.style()).inner_margin(8);
        TopBottomPanel::top("bar").frame(frame).show(context, |ui| self.bar(ui));
        TopBottomPanel::bottom("status").show(context, |ui| self.status(ui));
        let (left, right) = (SidePanel::left("palette"), SidePanel::right("side"));
        let shows_map = self.side.tab != Tab::Graphs;
        if shows_map {
            left.frame(frame)
                .resizable(false)
                .exact_width(190.0)
                .show(context, |ui| self.palette(ui));
        }
        right
            .frame(frame)
            .default_width(350.0)
            .width_range(300.0..=700.0)
            .show(context, |ui| self.side(ui));
        CentralPanel::default().frame(Frame::new().fill(BACKDROP)).show(context, |ui| {
            match shows_map {
                true => self.map(ui),
                false => {
                    let edits = self.board.show(ui, &self.document);
                    self.document.edit(edits);
                }
            }
        });
        self.dialog(context);

        let focus = (self.side.tab == Tab::Inspector).then(|| self.side.focus.clone());
        self.previewer.ask(&self.document, Ask { flow: self.wanted_flow(), focus });
        if revision != self.document.revision() {
            context.request_repaint();
        }
    }

    /// The unsaved scenario, and the flags with which the viewer shows it.
    pub fn trial(&self) -> Result<(ViewArguments, Scenario), Failure> {
        let mut arguments = ViewArguments::default();
        arguments.battle.scenario = self.document.path().into();
        arguments.picture.camera = self.canvas.camera();
        Ok((arguments, self.document.scenario()?))
    }

    pub fn warn(&mut self, failure: &Failure) {
        self.message = Some((true, failure.to_string(), self.document.revision()));
    }

    /// Ends the undo step, unless a drag or the typing in one text box is still going on.
    fn end_step(&mut self, context: &Context) {
        let typing = context.memory(|memory| memory.focused());
        let is_same_box = std::mem::replace(&mut self.typing, typing) == typing && typing.is_some();
        let (is_down, is_new) =
            context.input(|it| (it.pointer.any_down(), it.pointer.any_pressed()));
        if !self.hand.is_gripping() && (is_new || !(is_down || is_same_box)) {
            self.document.end_step();
        }
    }
}
