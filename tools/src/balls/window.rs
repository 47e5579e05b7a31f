//! Shows the balls in a window, in real time or as near to it as the GPU allows.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use miniquad::{Context, KeyCode, KeyMods, window};

use super::command::Show;
use super::picture::Picture;
use super::pour::RATE;
use crate::clock;
use crate::failure::Failure;
use crate::viewer::desktop;
use crate::viewer::platform::{Key, WindowHandler};

const TICK: Duration = Duration::from_nanos(1_000_000_000 / RATE as u64);
/// In degrees, for one press of an arrow key.
const TURN: f32 = 5.0;

struct App {
    gl: Box<Context>,
    /// Shared, as some platforms never drop the app.
    show: Rc<RefCell<Show>>,
    failure: Rc<RefCell<Option<Failure>>>,
    picture: Option<Picture>,
    /// When the last tick was due.
    ticked: Duration,
}

/// Opens a window, and returns when it is closed.
pub fn run(show: &Rc<RefCell<Show>>, size: [u32; 2]) -> Result<(), Failure> {
    let (show, failure) = (show.clone(), Rc::new(RefCell::new(None)));
    let left = failure.clone();
    desktop::open(desktop::settings("balls", size), move || {
        let gl = window::new_rendering_backend();
        App { gl, show, failure, picture: None, ticked: clock::now() }
    })?;
    left.take().map_or(Ok(()), Err)
}

impl App {
    fn next_picture(&mut self) -> Result<(), Failure> {
        let (gl, show, now) = (&mut *self.gl, &mut *self.show.borrow_mut(), clock::now());
        let picture = match &mut self.picture {
            Some(picture) => picture,
            none => none.insert(Picture::new(gl, &show.pour)?),
        };
        if now >= self.ticked + TICK {
            // Time that a slow GPU has lost is not made up.
            self.ticked = (self.ticked + TICK).max(now - TICK);
            show.advance()?;
            picture.follow(&show.pour);
        }
        let ((width, height), fraction) =
            (window::screen_size(), (now - self.ticked).div_duration_f32(TICK));
        Ok(picture.draw(gl, None, [width as u32, height as u32], fraction)?)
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
        let drawn = self.next_picture();
        self.check(drawn);
    }

    fn key_down_event(&mut self, key: Key, _: KeyMods, _is_repeat: bool) {
        let Some(picture) = &mut self.picture else { return };
        match key.place {
            KeyCode::Left => picture.turn -= TURN,
            KeyCode::Right => picture.turn += TURN,
            KeyCode::Escape => window::order_quit(),
            _ => {}
        }
    }
}
