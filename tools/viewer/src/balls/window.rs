//! Shows the GPU contact solver's scene in a window, in real time if the GPU is fast enough.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use miniquad::{Context, KeyCode, KeyMods, window};
use throng_frontend::{Failure, clock};

use super::renderer::BallRenderer;
use super::scene::{BallScene, RATE};
use crate::desktop;
use crate::platform::{Key, WindowHandler};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / RATE as u64);
/// The degrees that one press of an arrow key turns the camera.
const TURN: f32 = 5.0;

struct App {
    gl: Box<Context>,
    /// Shared, as some platforms never drop the app.
    scene: Rc<RefCell<BallScene>>,
    failure: Rc<RefCell<Option<Failure>>>,
    renderer: Option<BallRenderer>,
    /// When the last tick was due.
    ticked: Duration,
}

/// Opens a window, and returns when it is closed.
pub fn run(scene: &Rc<RefCell<BallScene>>, size: [u32; 2]) -> Result<(), Failure> {
    let (scene, failure) = (scene.clone(), Rc::new(RefCell::new(None)));
    let reported = failure.clone();
    desktop::open_window("balls", size, move || {
        let gl = window::new_rendering_backend();
        App { gl, scene, failure, renderer: None, ticked: clock::now() }
    })?;
    reported.take().map_or(Ok(()), Err)
}

impl App {
    fn draw_frame(&mut self) -> Result<(), Failure> {
        let (gl, scene, now) = (&mut *self.gl, &mut *self.scene.borrow_mut(), clock::now());
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            none => none.insert(BallRenderer::new(gl, scene).map_err(Failure::window)?),
        };
        if now >= self.ticked + TICK {
            // Time that a slow GPU has lost is not made up.
            self.ticked = (self.ticked + TICK).max(now - TICK);
            scene.advance()?;
            renderer.update(scene);
        }
        let ((width, height), fraction) =
            (window::screen_size(), (now - self.ticked).div_duration_f32(TICK));
        renderer.draw(gl, None, [width as u32, height as u32], fraction).map_err(Failure::window)
    }

    fn check(&self, result: Result<(), Failure>) {
        if let Err(failure) = result {
            self.failure.borrow_mut().get_or_insert(failure);
            window::order_quit();
        }
    }
}

impl WindowHandler for App {
    fn draw(&mut self) {
        let drawn = self.draw_frame();
        self.check(drawn);
    }

    fn key_down_event(&mut self, key: Key, _: KeyMods, _is_repeat: bool) {
        let Some(renderer) = &mut self.renderer else { return };
        match key.position {
            KeyCode::Left => renderer.turn -= TURN,
            KeyCode::Right => renderer.turn += TURN,
            KeyCode::Escape => window::order_quit(),
            _ => {}
        }
    }
}
