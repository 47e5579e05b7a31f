//! The viewer on a desktop: a window on this thread, and the simulation on another.

mod embedded;
mod network;
mod replay;
pub mod screenshot;

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Duration;

pub use embedded::Embedded;
use miniquad::conf::{Conf, LinuxBackend, WaylandDecorations};
use miniquad::window;
pub use network::show_match;
use rayon::ThreadPool;
use throng_frontend::{Failure, Interrupt, PictureArguments, SetUp, ViewArguments, launch, report};
use throng_scene::Art;

use crate::app::{App, Link, window_settings};
use crate::messages::{Report, Request};
use crate::platform::{Adapter, Platform, WindowHandler, is_set};
use crate::simulation::drivers::{Driver, OfflineDriver};
use crate::simulation::{Simulation, start};

const ADVICE: &str = if cfg!(any(windows, target_os = "macos")) {
    "It needs a graphics driver with OpenGL 3.3"
} else {
    "It needs X11 or Wayland, and OpenGL 3.3; on Debian or Ubuntu, `apt install libgl1 \
    libgl1-mesa-dri libglx-mesa0 libxi6 libxkbcommon0`. `--screenshot FILE.png` needs no display"
};

/// What the two threads pass to each other. A report that is not taken in time is replaced.
#[derive(Default)]
struct Mailbox {
    report: Option<Report>,
    failure: Option<Failure>,
}

#[derive(Clone, Default)]
struct SharedMailbox(Arc<Mutex<Mailbox>>);

struct ThreadLink {
    /// The simulation ends when this channel closes. It is weak, as some platforms never drop the app.
    requests: Weak<Sender<Request>>,
    /// This channel closes when the simulation fails or panics.
    alive: Receiver<()>,
    mailbox: SharedMailbox,
    /// A signal closes the window, so that the replay and the outputs are finished.
    interrupt: Interrupt,
}

/// Whether there is a window system to open a window on.
pub fn has_display() -> bool {
    Platform::current() != Platform::Wayland || is_set("WAYLAND_DISPLAY")
}

/// Runs `throng view`.
pub fn view(arguments: &ViewArguments, set_up: &SetUp) -> Result<(), Failure> {
    match arguments.replay() {
        Some(path) => {
            let set_up = arguments.battle.contacts.add_to(set_up)?;
            run(arguments, || replay::start(arguments, path, &set_up))
        }
        None => run(arguments, || start::battle(arguments, arguments.optional_scenario()?, set_up)),
    }
}

/// Shows a battle or a replay, and reports the tick at which it was closed.
fn run<D: OfflineDriver + Send>(
    arguments: &ViewArguments,
    start: impl FnOnce() -> Result<Simulation<D>, Failure> + Send,
) -> Result<(), Failure> {
    if let Some(path) = &arguments.screenshot {
        return screenshot::run(arguments, path, start);
    }
    let pool = launch::pool(arguments.threads)?;
    if !has_display() {
        // An error in the scenario is more useful to report than the missing display.
        arguments.optional_scenario()?.as_ref().map(Art::load).transpose()?;
        return Err(Failure::Window(format!("there is no display to open a window on. {ADVICE}")));
    }
    let mut simulation = pool.install(start)?;
    let title = arguments.battle.scenario.display().to_string();
    show(&mut simulation, &title, &arguments.picture, &pool)?;

    let json = simulation.summary()?;
    // Print the report even if the recording or the replay has failed.
    let closed = simulation.driver.close();
    let (tick, hash) = (&json["tick"], json["hash"].as_str().unwrap_or_default());
    let text = format!("Closed at tick {tick}, with the hash {hash}.\n");
    report(&text, arguments.battle.json.then_some(json)).and(closed)
}

/// Opens a window, and runs the simulation until the window is closed.
fn show(
    simulation: &mut Simulation<dyn Driver + Send + '_>,
    title: &str,
    picture: &PictureArguments,
    pool: &ThreadPool,
) -> Result<(), Failure> {
    let (mailbox, report) = (SharedMailbox::default(), simulation.report());
    let (requests, inbox) = mpsc::channel();
    let requests = Arc::new(requests);
    let (alive_sender, alive) = mpsc::channel();
    let interrupt = Interrupt::listen();
    let weak_sender = Arc::downgrade(&requests);
    let link = ThreadLink { requests: weak_sender, alive, mailbox: mailbox.clone(), interrupt };
    let picture = picture.clone();
    thread::scope(|scope| {
        let _until_closed = requests;
        scope.spawn(|| {
            let _until_ended = alive_sender;
            pool.install(|| serve(simulation, inbox, &mailbox));
        });
        open_window(title, picture.size(), move || App::new(link, &picture, report))
    })?;
    mailbox.with(|it| it.failure.take()).map_or(Ok(()), Err)
}

/// Runs the battle until the window has closed, and its last request has been carried out.
fn serve(
    simulation: &mut Simulation<dyn Driver + Send + '_>,
    inbox: Receiver<Request>,
    mailbox: &SharedMailbox,
) {
    loop {
        let first = match inbox.recv_timeout(simulation.driver.idle_time()) {
            Err(RecvTimeoutError::Disconnected) => return,
            received => received.ok(),
        };
        let is_asked = first.is_some();
        let handled = simulation.handle(first.into_iter().chain(inbox.try_iter()).collect());
        match handled.and_then(|()| simulation.work(Duration::MAX)) {
            Ok(has_changed) if has_changed || is_asked => {
                let report = simulation.report();
                drop(mailbox.with(|it| it.report.replace(report)));
            }
            Ok(_) => {}
            Err(failure) => return mailbox.with(|it| it.failure = Some(failure)),
        }
    }
}

fn settings(title: &str, size: [u32; 2]) -> Conf {
    let mut conf = window_settings(format!("Throng: {title}"), size);
    conf.platform.linux_backend = match Platform::current() {
        Platform::X11 => LinuxBackend::X11Only,
        _ => LinuxBackend::WaylandOnly,
    };
    // Miniquad uses libdecor before libdecor is ready, and with its Cairo plugin then opens no window.
    conf.platform.wayland_decorations = WaylandDecorations::ServerOnly;
    conf
}

/// Opens a window for the handler that `app` makes, and returns when the window is closed.
///
/// Miniquad panics if it cannot make a window, and has no way to check first. That panic becomes an error.
pub fn open_window<H: WindowHandler + 'static>(
    title: &str,
    size: [u32; 2],
    app: impl FnOnce() -> H + 'static,
) -> Result<(), Failure> {
    static IS_OPEN: AtomicBool = AtomicBool::new(false);
    let (usual, ours) = (panic::take_hook(), thread::current().id());
    panic::set_hook(Box::new(move |info| {
        if IS_OPEN.load(Ordering::Relaxed) || thread::current().id() != ours {
            usual(info);
        }
    }));
    let result = panic::catch_unwind(AssertUnwindSafe(|| {
        miniquad::start(settings(title, size), || {
            IS_OPEN.store(true, Ordering::Relaxed);
            Box::new(Adapter::new(Platform::current(), app()))
        })
    }));
    match (result, IS_OPEN.swap(true, Ordering::Relaxed)) {
        (Ok(()), _) => Ok(()),
        (Err(payload), true) => panic::resume_unwind(payload),
        (Err(payload), false) => {
            let owned = payload.downcast_ref::<String>().map(String::as_str);
            let cause = owned.or(payload.downcast_ref().copied()).unwrap_or("no reason given");
            Err(Failure::Window(format!("cannot open a window ({cause}). {ADVICE}")))
        }
    }
}

impl SharedMailbox {
    pub fn with<T>(&self, act: impl FnOnce(&mut Mailbox) -> T) -> T {
        act(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Link for ThreadLink {
    fn exchange(&mut self, requests: Vec<Request>) -> Option<Report> {
        if let Some(sender) = self.requests.upgrade() {
            requests.into_iter().for_each(|request| _ = sender.send(request));
        }
        if self.alive.try_recv() == Err(TryRecvError::Disconnected)
            || self.mailbox.with(|it| it.failure.is_some())
            || self.interrupt.has_arrived()
        {
            window::order_quit();
        }
        self.mailbox.with(|it| it.report.take())
    }

    fn fail(&mut self, failure: Failure) {
        self.mailbox.with(|it| it.failure = Some(failure));
    }
}
