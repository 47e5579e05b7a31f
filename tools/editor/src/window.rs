//! The window: the editor's panels, or the viewer while the scenario is played.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use egui::{ClippedPrimitive, FullOutput, Pos2, Rect};
use miniquad::{KeyMods, MouseButton, PassAction, window};
use throng_frontend::{Failure, Interrupt, note};
use throng_viewer::{Embedded, Input, Key, Painter, WindowHandler};

use super::keyboard;
use super::panels::{self, Editor, WindowRequest};

/// The sleep between two frames while nothing changes.
const IDLE_SLEEP: Duration = Duration::from_millis(25);

pub struct Window {
    editor: Rc<RefCell<Editor>>,
    viewer: Embedded,
    context: egui::Context,
    input: Input,
    painter: Option<Painter>,
    /// The last frame's shapes, and the screen that they were made for.
    shapes: Vec<ClippedPrimitive>,
    screen: Rect,
    interrupt: Interrupt,
}

impl Window {
    pub fn new(editor: Rc<RefCell<Editor>>) -> Self {
        let (context, mut viewer) = (panels::context(), Embedded::in_current_window());
        let painter = Painter::new(viewer.gl()).map_err(|failure| {
            editor.borrow_mut().failure = Some(failure);
            window::order_quit();
        });
        Self {
            editor,
            viewer,
            input: Input::of(&context),
            context,
            painter: painter.ok(),
            shapes: Vec::new(),
            screen: Rect::NOTHING,
            interrupt: Interrupt::listen_with_hangup(),
        }
    }

    /// Runs a pass of egui for each queued event, or one pass if there is none.
    fn run(&mut self) -> FullOutput {
        let mut output = FullOutput::default();
        loop {
            let (mut editor, is_playing) = (self.editor.borrow_mut(), self.viewer.app().is_some());
            let input = self.input.take(self.screen);
            output.append(self.context.run(input, |context| editor.show(context, is_playing)));
            if editor.request.is_some() {
                self.context.request_repaint();
            }
            let handled = match editor.request.take() {
                Some(WindowRequest::Play) => editor.play(&mut self.viewer),
                Some(WindowRequest::Edit) => {
                    self.viewer.stop();
                    Ok(())
                }
                Some(WindowRequest::Close) => {
                    window::order_quit();
                    return output;
                }
                None => Ok(()),
            };
            handled.unwrap_or_else(|failure: Failure| editor.warn(&failure));
            if self.input.is_empty() {
                return output;
            }
        }
    }

    fn forward(&mut self, event: impl FnOnce(&mut dyn WindowHandler)) {
        if let Some(app) = self.viewer.app() {
            event(app);
        }
    }
}

impl WindowHandler for Window {
    fn update(&mut self) {
        self.forward(|app| app.update());
        if let Err(failure) = self.viewer.check() {
            self.editor.borrow_mut().warn(&failure);
            self.context.request_repaint();
        }
        if self.interrupt.has_arrived() {
            // On some platforms nothing runs after the window has closed.
            self.editor.borrow_mut().end().unwrap_or_else(|failure| note(&failure.to_string()));
            window::order_quit();
        }
    }

    fn draw(&mut self) {
        let (dpi_scale, mut output) = (window::dpi_scale(), FullOutput::default());
        let screen =
            Rect::from_min_size(Pos2::ZERO, egui::Vec2::from(window::screen_size()) / dpi_scale);
        let has_changed = self.editor.borrow_mut().poll() || self.context.has_requested_repaint();
        if has_changed || !self.input.is_empty() || screen != self.screen {
            (self.screen, self.input.dpi_scale) = (screen, dpi_scale);
            output = self.run();
            self.shapes = self.context.tessellate(output.shapes, dpi_scale);
            keyboard::apply_output(output.platform_output);
        } else if self.viewer.app().is_none() {
            std::thread::sleep(IDLE_SLEEP);
        }
        if let Some(app) = self.viewer.app() {
            app.draw();
        } else {
            self.viewer.gl().begin_default_pass(PassAction::clear_color(0.0, 0.0, 0.0, 1.0));
            self.viewer.gl().end_render_pass();
        }
        let (gl, Some(painter)) = (self.viewer.gl(), &mut self.painter) else { return };
        painter.paint(gl, None, &self.shapes, &output.textures_delta, screen, dpi_scale);
        gl.commit_frame();
    }

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.input.point([x, y]);
        self.forward(|app| app.mouse_motion_event(x, y));
    }

    fn mouse_wheel_event(&mut self, notches: f32) {
        self.input.scroll(notches);
        self.forward(|app| app.mouse_wheel_event(notches));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.input.button(button, true, [x, y]);
        self.forward(|app| app.mouse_button_down_event(button, x, y));
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.input.button(button, false, [x, y]);
        self.forward(|app| app.mouse_button_up_event(button, x, y));
    }

    fn char_event(&mut self, symbol: char, held: KeyMods) {
        keyboard::text(&mut self.input, symbol, held);
    }

    fn key_down_event(&mut self, key: Key, held: KeyMods, is_repeat: bool) {
        keyboard::key(&mut self.input, key.symbol, held, true);
        self.forward(|app| app.key_down_event(key, held, is_repeat));
    }

    fn key_up_event(&mut self, key: Key, held: KeyMods) {
        keyboard::key(&mut self.input, key.symbol, held, false);
        self.forward(|app| app.key_up_event(key, held));
    }

    fn quit_requested_event(&mut self) -> bool {
        // Send the close shortcut through the queue, as earlier events in it may still make edits.
        self.viewer.stop();
        self.input.tap(panels::CLOSE.modifiers, panels::CLOSE.logical_key);
        false
    }

    fn focus_lost_event(&mut self) {
        self.input.modifiers = egui::Modifiers::NONE;
        self.forward(|app| app.focus_lost_event());
    }
}
