//! The viewer inside the editor's window, for one battle after another.

use std::fmt;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use miniquad::{Context, window};
use throng_battle::Scenario;
use throng_frontend::{Failure, SetUp, ViewArguments};

use super::{SharedMailbox, serve};
use crate::app::display::Display;
use crate::app::{App, Link};
use crate::messages::{Report, Request};
use crate::platform::WindowHandler;
use crate::simulation::start;

/// A viewer that can be started and stopped. It owns the window's only OpenGL context, which the editor borrows.
pub struct Embedded {
    /// Set while no battle is shown. A display never frees its GPU resources, so it is kept for the next battle.
    idle: Option<(Box<Context>, Option<Display>)>,
    playing: Option<(App<EmbeddedLink>, JoinHandle<()>, SharedMailbox)>,
}

/// The link to the battle's thread, which ends when this is dropped.
struct EmbeddedLink(Sender<Request>, SharedMailbox);

impl Embedded {
    /// Takes the OpenGL context of the window that is open.
    pub fn in_current_window() -> Self {
        Self { idle: Some((window::new_rendering_backend(), None)), playing: None }
    }

    /// The window's OpenGL context.
    pub fn gl(&mut self) -> &mut Context {
        let lent = self.playing.as_mut().map(|(app, ..)| &mut app.gl);
        lent.or(self.idle.as_mut().map(|(gl, _)| gl)).expect("one of the two has it").as_mut()
    }

    /// The handler for the window's events, while a battle is shown.
    pub fn app(&mut self) -> Option<&mut dyn WindowHandler> {
        Some(&mut self.playing.as_mut()?.0)
    }

    /// Shows this scenario in place of the one that the arguments name.
    pub fn play(
        &mut self,
        arguments: &ViewArguments,
        scenario: Scenario,
        set_up: &SetUp,
    ) -> Result<(), Failure> {
        self.stop();
        let mut simulation = start::battle(arguments, Some(scenario), set_up)?;
        let (report, mailbox) = (simulation.report(), SharedMailbox::default());
        let (requests, inbox) = mpsc::channel();
        let (line, theirs) = (EmbeddedLink(requests, mailbox.clone()), mailbox.clone());
        let thread = thread::spawn(move || serve(&mut simulation, inbox, &theirs));
        let app = |(gl, display)| App::with(line, &arguments.picture, report, gl, display);
        self.playing = self.idle.take().map(app).map(|app| (app, thread, mailbox));
        Ok(())
    }

    /// Closes the battle, if one is shown.
    pub fn stop(&mut self) {
        if let Some((mut app, ..)) = self.playing.take() {
            // Send the last requests, as a quick save may be among them.
            app.update();
            self.idle = Some((app.gl, app.display));
        }
    }

    /// If the battle has failed, stops it and returns the failure.
    pub fn check(&mut self) -> Result<(), Failure> {
        let Some((_, thread, mailbox)) = &self.playing else { return Ok(()) };
        let panic = || Failure::Other("the battle panicked; the terminal says why".to_owned());
        let ended = thread.is_finished().then(panic);
        let Some(failure) = mailbox.with(|it| it.failure.take()).or(ended) else { return Ok(()) };
        self.stop();
        Err(failure)
    }
}

impl fmt::Debug for Embedded {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Embedded")
    }
}

impl Link for EmbeddedLink {
    fn exchange(&mut self, requests: Vec<Request>) -> Option<Report> {
        requests.into_iter().for_each(|request| _ = self.0.send(request));
        self.1.with(|it| it.report.take())
    }

    fn fail(&mut self, failure: Failure) {
        self.1.with(|it| it.failure = Some(failure));
    }
}
