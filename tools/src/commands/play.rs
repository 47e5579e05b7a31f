//! `throng host` and `throng join`.

use throng_frontend::network::Peer;
use throng_frontend::{Failure, Interrupt, SetUp, launch, note};

use super::windows;
use crate::multiplayer::{HostArguments, JoinArguments, PeerArguments, conclude};
use crate::reports::Progress;

pub fn host(arguments: &HostArguments, set_up: &SetUp) -> Result<(), Failure> {
    let (options, battle) = (&arguments.options, &arguments.battle);
    let set_up = &battle.contacts.add_to(set_up)?;
    let has_window = !arguments.dedicated && has_window(options);
    let open = || arguments.open(has_window || arguments.dedicated || options.spectate, set_up);
    Play { options, has_window, ticks: battle.ticks, as_json: battle.json }.run(open, set_up)
}

pub fn join(arguments: &JoinArguments, set_up: &SetUp) -> Result<(), Failure> {
    let set_up = &arguments.contacts.add_to(set_up)?;
    let options = &arguments.options;
    let play =
        Play { options, has_window: has_window(options), ticks: None, as_json: arguments.json };
    // The name stays locked until the match ends, so that no other guest of this user takes it.
    let mut name = None;
    play.run(|| arguments.open(&mut name, set_up), set_up)
}

fn has_window(options: &PeerArguments) -> bool {
    if !options.headless && !windows::has_display() {
        note(match cfg!(feature = "viewer") {
            true => "playing with no window, as there is no display",
            false => {
                "playing with no window, as this program was built without the feature `viewer`"
            }
        });
    }
    !options.headless && windows::has_display()
}

/// How this machine takes part in a match.
struct Play<'a> {
    options: &'a PeerArguments,
    has_window: bool,
    ticks: Option<u64>,
    as_json: bool,
}

impl Play<'_> {
    /// Plays a match to its end. If the window fails, the match goes on without one.
    fn run(
        &self,
        open: impl FnOnce() -> Result<Peer, Failure> + Send,
        set_up: &SetUp,
    ) -> Result<(), Failure> {
        let pool = launch::pool(self.options.run.threads)?;
        let mut peer = pool.install(open)?;
        let conclude = |peer: &mut Peer| conclude(peer, &self.options.run, self.as_json);
        let show =
            || windows::show_match(&mut peer, &self.options.picture, set_up, &pool, &conclude);
        self.has_window.then(show).flatten().unwrap_or_else(|| {
            pool.install(|| {
                self.run_headless(&mut peer);
                conclude(&mut peer)
            })
        })
    }

    fn run_headless(&self, peer: &mut Peer) {
        let mut progress: Option<Progress> = None;
        peer.session.set_ready(true);
        let interrupt = Interrupt::listen();
        while peer.session.ending().is_none() && !interrupt.has_arrived() {
            let update = peer.update();
            for line in &update.lines {
                progress.as_ref().map_or_else(|| note(line), |progress| progress.note(line));
            }
            if let Some(battle) = peer.battle().filter(|_| update.has_ticked) {
                let progress = progress.get_or_insert_with(|| Progress::new(battle, self.ticks));
                progress.show(battle, peer.session.game().stopwatch.ticks());
            }
            std::thread::sleep(peer.idle());
        }
    }
}
