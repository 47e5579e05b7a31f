//! The editor's user interface. Each panel reads the document, and changes it only through edits.

mod autosave;
mod canvas;
mod dialogs;
mod form;
mod graph_editor;
mod map_painter;
mod palette;
mod side;
#[cfg(test)]
mod tests;
mod texture;
mod toolbar;
mod values;

use autosave::Autosave;
use canvas::Canvas;
use dialogs::Dialog;
use egui::{
    CentralPanel, Color32, Context, Frame, Id, Key, KeyboardShortcut, Modifiers, SidePanel,
    TopBottomPanel,
};
use graph_editor::GraphEditor;
use side::{Side, Tab};
use throng_frontend::{Failure, SetUp, ViewArguments, clock};
use throng_viewer::Embedded;

use super::model::{Document, Preview, PreviewRequest, Previewer, ToolState};

pub const CLOSE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::Q);
const BACKDROP: Color32 = Color32::from_rgb(16, 19, 25);

pub struct Editor {
    /// What the window is to do next.
    pub request: Option<WindowRequest>,
    /// Why the window had to close.
    pub failure: Option<Failure>,
    document: Document,
    tools: ToolState,
    set_up: SetUp,
    previewer: Previewer,
    preview: Preview,
    canvas: Canvas,
    graph_editor: GraphEditor,
    side: Side,
    dialog: Option<Dialog>,
    /// The status bar's message, which shows until the next change.
    message: Option<Message>,
    /// The text box that had the focus in the last pass.
    typing: Option<Id>,
    autosave: Autosave,
}

struct Message {
    text: String,
    is_warning: bool,
    revision: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum WindowRequest {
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
            request: None,
            failure: None,
            dialog: Dialog::offering_recovery(&document),
            autosave: Autosave::new(&document),
            document,
            tools: ToolState::default(),
            previewer: Previewer::new(set_up.clone()),
            set_up,
            preview: Preview::default(),
            canvas: Canvas::default(),
            graph_editor: GraphEditor::default(),
            side: Side::default(),
            message: None,
            typing: None,
        }
    }

    /// Autosaves if that is due, and receives any finished preview. Returns whether to redraw.
    pub fn poll(&mut self) -> bool {
        let has_warned = self.autosave_if_due(clock::now());
        self.previewer.take().map(|preview| self.preview = preview).is_some() || has_warned
    }

    /// Runs one pass of egui.
    pub fn show(&mut self, context: &Context, is_playing: bool) {
        if is_playing {
            return self.back_button(context);
        }
        let revision = self.document.revision();
        self.end_step(context);
        self.shortcuts(context);
        let frame = Frame::side_top_panel(&context.style()).inner_margin(8);
        TopBottomPanel::top("bar").frame(frame).show(context, |ui| self.bar(ui));
        TopBottomPanel::bottom("status").show(context, |ui| self.status(ui));
        let shows_map = self.side.tab != Tab::Graphs;
        if shows_map {
            let left = SidePanel::left("palette").frame(frame).resizable(false).exact_width(190.0);
            left.show(context, |ui| self.palette(ui));
        }
        let right = SidePanel::right("side").frame(frame).default_width(350.0);
        right.width_range(300.0..=700.0).show(context, |ui| self.side(ui));
        CentralPanel::default().frame(Frame::new().fill(BACKDROP)).show(context, |ui| {
            if shows_map {
                return self.map(ui);
            }
            let edits = self.graph_editor.show(ui, &self.document);
            self.document.edit(edits);
        });
        self.dialog(context);

        let focus = (self.side.tab == Tab::Inspector).then(|| self.side.focus.clone());
        self.previewer.request(&self.document, PreviewRequest { flow: self.wanted_flow(), focus });
        if revision != self.document.revision() {
            context.request_repaint();
        }
    }

    /// Plays the unsaved scenario in the viewer.
    pub fn play(&self, viewer: &mut Embedded) -> Result<(), Failure> {
        let mut arguments = ViewArguments::default();
        arguments.battle.scenario = self.document.path().into();
        arguments.picture.camera = self.canvas.camera();
        viewer.play(&arguments, self.document.scenario()?, &self.set_up)
    }

    pub fn warn(&mut self, failure: &Failure) {
        self.set_message(failure.to_string(), true);
    }

    fn set_message(&mut self, text: String, is_warning: bool) {
        self.message = Some(Message { text, is_warning, revision: self.document.revision() });
    }

    /// Ends the undo step, unless a drag or the typing in one text box is still going on.
    fn end_step(&mut self, context: &Context) {
        let typing = context.memory(|memory| memory.focused());
        let is_same_box = std::mem::replace(&mut self.typing, typing) == typing && typing.is_some();
        let (is_down, is_new) =
            context.input(|it| (it.pointer.any_down(), it.pointer.any_pressed()));
        if !self.tools.is_dragging() && (is_new || !(is_down || is_same_box)) {
            self.document.end_step();
        }
    }
}
