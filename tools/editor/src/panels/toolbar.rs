//! The toolbar, its keyboard shortcuts, and the status bar.

use egui::{
    Align, Align2, Area, Button, Context, Id, Key, KeyboardShortcut, Label, Layout, Modifiers,
    RichText, Ui,
};
use throng_flow::CostGrid;
use throng_frontend::count;
use throng_viewer::{ALARM, GOLD};

use super::palette::{MAX_RADIUS, all_tools};
use super::side::Tab;
use super::{CLOSE, Editor, Message, WindowRequest};

const PLAY: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::P);
const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

#[derive(Clone, Copy, PartialEq)]
enum Command {
    Save,
    SaveAs,
    Undo,
    Redo,
    Play,
}

const COMMANDS: [(Command, &str, KeyboardShortcut); 5] = [
    (Command::Save, "Save", KeyboardShortcut::new(Modifiers::COMMAND, Key::S)),
    (Command::SaveAs, "Save as…", KeyboardShortcut::new(SHIFTED, Key::S)),
    (Command::Undo, "Undo", KeyboardShortcut::new(Modifiers::COMMAND, Key::Z)),
    (Command::Redo, "Redo", KeyboardShortcut::new(SHIFTED, Key::Z)),
    (Command::Play, "▶ Play", PLAY),
];

impl Editor {
    pub(super) fn bar(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let [can_undo, can_redo] = self.document.has_steps();
            for (command, label, keys) in COMMANDS {
                if matches!(command, Command::Undo | Command::Play) {
                    ui.separator();
                }
                let is_on = (can_undo || command != Command::Undo)
                    && (can_redo || command != Command::Redo);
                let button = ui.add_enabled(is_on, Button::new(label));
                if button.on_hover_text(ui.ctx().format_shortcut(&keys)).clicked() {
                    self.run(command);
                }
            }
            ui.separator();
            ui.checkbox(&mut self.canvas.shows_flow, "Flow field")
                .on_hover_text("F2. The way that the selected army takes, or else the first");
            if ui.button("Whole map").on_hover_text("Home").clicked() {
                self.canvas.fit();
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                match (self.document.has_changes(), self.document.is_new()) {
                    (true, _) => ui.colored_label(GOLD, "unsaved changes"),
                    (false, true) => ui.weak("a new file"),
                    (false, false) => ui.weak("saved"),
                };
                ui.add(Label::new(self.document.path().display().to_string()).truncate());
            });
        });
    }

    pub(super) fn status(&mut self, ui: &mut Ui) {
        self.message.take_if(|it| it.revision != self.document.revision());
        let alive = count(self.preview.alive);
        let (colour, text) = match (&self.message, &self.preview.error) {
            (Some(Message { is_warning: true, text, .. }), _) | (None, Some(text)) => {
                (ALARM, text.clone())
            }
            (Some(it), Some(error)) => {
                (ALARM, format!("{}, but it does not run: {error}", it.text))
            }
            (Some(it), None) => (GOLD, it.text.clone()),
            (None, None) => (ui.visuals().text_color(), format!("Units at the start: {alive}")),
        };
        let ground = self.document.ground();
        let under = self.canvas.pointer.and_then(|position| Some((position, ground.at(position)?)));
        let under = under.map_or(String::new(), |(position, (cost, height))| {
            let cost =
                if cost == CostGrid::WALL { "wall".to_owned() } else { format!("cost {cost}") };
            format!("x {:.1}   y {:.1}   height {height:.1} m   {cost}", position.x, position.y)
        });
        // Keep to one line, so that the map does not move under a brush when an error appears or goes.
        let size = egui::vec2(ui.available_width(), 22.0);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            ui.weak(under);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(text).color(colour)).truncate());
            });
        });
    }

    /// The button that returns to the editor. Nothing else is drawn over the viewer.
    pub(super) fn back_button(&mut self, context: &Context) {
        let text = format!("■ Back to the editor   {}", context.format_shortcut(&PLAY));
        let area = Area::new(Id::new("way back")).anchor(Align2::CENTER_BOTTOM, [0.0, -12.0]);
        // The button takes no focus, as the viewer needs Tab and Space.
        let button =
            Button::new(text).sense(egui::Sense::CLICK).wrap_mode(egui::TextWrapMode::Extend);
        let is_clicked = area.fade_in(false).show(context, |ui| ui.add(button).clicked()).inner;
        if is_clicked || context.input_mut(|input| input.consume_shortcut(&PLAY)) {
            self.request = Some(WindowRequest::Edit);
        }
    }

    pub(super) fn shortcuts(&mut self, context: &Context) {
        let is_hit = |keys: KeyboardShortcut| context.input_mut(|it| it.consume_shortcut(&keys));
        let is_key = |key| is_hit(KeyboardShortcut::new(Modifiers::NONE, key));
        if is_hit(CLOSE) {
            self.close();
        }
        if self.dialog.is_some() || self.tools.is_dragging() {
            return;
        }
        // A text box that has the focus has its own undo.
        let is_typing = context.wants_keyboard_input();
        // A shortcut also matches with Shift, so the shortcuts that need Shift are tried first.
        for (command, _, keys) in COMMANDS.into_iter().rev() {
            if !(is_typing && matches!(command, Command::Undo | Command::Redo)) && is_hit(keys) {
                self.run(command);
            }
        }
        if is_typing {
            return;
        }
        if is_hit(KeyboardShortcut::new(Modifiers::COMMAND, Key::Y)) {
            self.run(Command::Redo);
        } else if is_key(Key::Delete) || is_key(Key::Backspace) {
            match self.side.tab {
                Tab::Graphs => self.document.edit(self.graph_editor.delete()),
                _ => self.tools.delete(&mut self.document),
            }
        } else if is_key(Key::F2) {
            self.canvas.shows_flow ^= true;
        } else if is_key(Key::Home) {
            self.canvas.fit();
        } else if let Some((tool, ..)) = all_tools().find(|&(_, _, key, _)| is_key(key)) {
            self.tools.tool = tool;
        } else if let Some(radius) =
            self.tools.tool.brush().map(|which| &mut self.tools.radii[which])
        {
            let change = i32::from(is_key(Key::CloseBracket)) - i32::from(is_key(Key::OpenBracket));
            *radius = radius.saturating_add_signed(change).min(MAX_RADIUS);
        }
    }

    fn run(&mut self, command: Command) {
        match command {
            Command::Save => self.save(self.document.path().into(), false, false),
            Command::SaveAs => self.ask_for_path(String::new(), false),
            Command::Undo => self.document.undo(),
            Command::Redo => self.document.redo(),
            Command::Play => {
                // Autosave first, as a game's own code may hang or crash.
                self.autosave_now();
                self.request = Some(WindowRequest::Play);
            }
        }
    }
}
