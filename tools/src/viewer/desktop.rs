//! A window on this thread, and the simulation on another.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;
use std::{env, thread};

use miniquad::conf::{Conf, LinuxBackend};
use miniquad::{EventHandler, window};
use throng_scene::Art;

use super::SharedSetUp;
use super::app::{App, Link, window_settings};
use super::messages::{Report, Request};
use super::player::Player;
use super::set_up::Start;
use super::simulation::Simulation;
use crate::arguments::ViewArguments;
use crate::failure::Failure;
use crate::{launch, terminal};

const ADVICE: &str = "It needs X11 or Wayland, and OpenGL 3.3; on Debian or Ubuntu, `apt install libgl1 \
    libgl1-mesa-dri libglx-mesa0 libxi6 libxkbcommon0`. `--screenshot FILE.png` needs no display";

/// What the two threads leave for each other. A report that is not taken in time is replaced.
#[derive(Default)]
struct Mailbox {
    report: Option<Report>,
    failure: Option<Failure>,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Mailbox>>);

struct Remote {
    /// Weak, as some platforms never drop the app, and the simulation ends when this hangs up.
    requests: Weak<Sender<Request>>,
    /// It hangs up when the simulation fails or panics.
    life: Receiver<()>,
    mailbox: Shared,
}

pub fn has_display() -> bool {
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

pub fn run(arguments: &ViewArguments, set_up: &SharedSetUp) -> Result<(), Failure> {
    let pool = launch::pool(arguments.threads)?;
    if !has_display() {
        // A fault in the scenario is still worth more than this one.
        arguments.battle.written()?.as_ref().map(Art::load).transpose()?;
        return Err(Failure::Window(format!("there is no display to open a window on. {ADVICE}")));
    }
    let Start { mut simulation, settings, groups } = pool.install(|| arguments.start(set_up))?;
    let (mailbox, (requests, inbox), report) =
        (Shared::default(), mpsc::channel(), simulation.report());
    let (requests, (living, life)) = (Arc::new(requests), mpsc::channel());
    let remote = Remote { requests: Arc::downgrade(&requests), life, mailbox: mailbox.clone() };
    let title = format!("Throng: {}", arguments.battle.scenario.display());
    let mut conf = window_settings(title, arguments.size());
    conf.platform.linux_backend =
        if is_set("DISPLAY") { LinuxBackend::X11Only } else { LinuxBackend::WaylandOnly };
    thread::scope(|scope| {
        let _until_closed = requests;
        scope.spawn(|| {
            let _until_ended = living;
            pool.install(|| serve(&mut simulation, inbox, &mailbox));
        });
        open(conf, move || Box::new(App::new(remote, Player::new(settings, groups), report)))
    })?;
    mailbox.with(|it| it.failure.take()).map_or(Ok(()), Err)?;

    let json = simulation.summary()?;
    let (tick, hash) = (&json["tick"], json["hash"].as_str().unwrap_or_default());
    terminal::report(
        &format!("Closed at tick {tick}, with the hash {hash}.\n"),
        arguments.battle.json.then_some(json),
    )
}

/// Runs the battle until the window has gone, and its last request has been carried out.
fn serve(simulation: &mut Simulation, inbox: Receiver<Request>, mailbox: &Shared) {
    loop {
        let first = match inbox.recv_timeout(simulation.idle_time()) {
            Err(RecvTimeoutError::Disconnected) => return,
            received => received.ok(),
        };
        let is_asked = first.is_some();
        simulation.handle(first.into_iter().chain(inbox.try_iter()).collect());
        match simulation.work(Duration::MAX) {
            Ok(has_ticked) if has_ticked || is_asked => {
                let report = simulation.report();
                drop(mailbox.with(|it| it.report.replace(report)));
            }
            Ok(_) => {}
            Err(failure) => return mailbox.with(|it| it.failure = Some(failure)),
        }
    }
}

/// Miniquad panics if it cannot make a window, and there is no asking it first.
fn open(conf: Conf, app: impl FnOnce() -> Box<dyn EventHandler> + 'static) -> Result<(), Failure> {
    static IS_OPEN: AtomicBool = AtomicBool::new(false);
    let (usual, ours) = (panic::take_hook(), thread::current().id());
    panic::set_hook(Box::new(move |info| {
        if IS_OPEN.load(Ordering::Relaxed) || thread::current().id() != ours {
            usual(info);
        }
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        miniquad::start(conf, || {
            IS_OPEN.store(true, Ordering::Relaxed);
            app()
        })
    }));
    match (result, IS_OPEN.swap(true, Ordering::Relaxed)) {
        (Ok(()), _) => Ok(()),
        (Err(payload), true) => panic::resume_unwind(payload),
        (Err(payload), false) => {
            let cause = payload
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(payload.downcast_ref().copied());
            Err(Failure::Window(format!(
                "cannot open a window ({}). {ADVICE}",
                cause.unwrap_or("no reason given")
            )))
        }
    }
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

impl Shared {
    fn with<T>(&self, act: impl FnOnce(&mut Mailbox) -> T) -> T {
        act(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Link for Remote {
    fn exchange(&mut self, requests: Vec<Request>) -> Option<Report> {
        if let Some(sender) = self.requests.upgrade() {
            requests.into_iter().for_each(|request| _ = sender.send(request));
        }
        if self.life.try_recv() == Err(TryRecvError::Disconnected)
            || self.mailbox.with(|it| it.failure.is_some())
        {
            window::order_quit();
        }
        self.mailbox.with(|it| it.report.take())
    }

    fn fail(&mut self, failure: Failure) {
        self.mailbox.with(|it| it.failure = Some(failure));
    }
}
