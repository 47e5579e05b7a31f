//! A network match in a window.
//!
//! The session has its own thread, apart from loading models, opening the window and drawing. So however slow those
//! are, the other machines still get packets from this one.

use std::path::Path;
use std::{panic, thread};

use rayon::ThreadPool;
use throng_frontend::network::{Conclude, Peer};
use throng_frontend::{Failure, PictureArguments, SetUp, note};
use throng_scene::Art;

use super::replay::built_in_art;
use crate::desktop;
use crate::simulation::Simulation;
use crate::simulation::drivers::{Driver, NetworkDriver};
use crate::simulation::presenter::Presenter;
use crate::simulation::quick_save::QuickSave;

/// The stem of the quick save's name. It is fixed, as a host must not choose a file name on a guest's machine.
const SAVE: &str = "match";

/// Shows a match until the window is closed, and concludes it. If no window can be opened, it prints why and
/// returns `None`, and the caller goes on with the match.
pub fn show_match(
    peer: &mut Peer,
    picture: &PictureArguments,
    set_up: &SetUp,
    pool: &ThreadPool,
    conclude: Conclude<'_>,
) -> Option<Result<(), Failure>> {
    let finish = |peer: &mut Peer| pool.install(|| conclude(peer));
    let art = match pool.install(|| prepare(peer)) {
        Ok(art) if peer.session.ending().is_none() => art,
        prepared => return Some(prepared.and(finish(peer))),
    };
    let title = peer.session.lobby().title().to_owned();
    let art = art.unwrap_or_else(|| built_in_art(|name, _| name == title));
    let saves = QuickSave::new(None, Path::new(SAVE), set_up.clone());
    let mut simulation = pool.install(|| {
        let mut driver = NetworkDriver::new(peer, conclude, saves);
        let viewer = driver.viewer();
        let mut presenter = driver.keep_alive_while(|battle| {
            let mut presenter = Presenter::new(battle, art, viewer);
            presenter.reset_view(battle);
            presenter
        });
        presenter.warn_if_controlled(driver.battle());
        Simulation { driver, presenter }
    });
    let shown = desktop::show(&mut simulation, &title, picture, pool);
    match (simulation.driver.into_conclusion(), shown) {
        (None, Err(Failure::Window(failure))) => {
            note(&format!("playing with no window: {failure}"));
            None
        }
        (conclusion, shown) => Some(conclusion.unwrap_or_else(|| finish(peer)).and(shown)),
    }
}

/// Updates the match until it has a battle and a lobby, or has ended. Meanwhile another thread bakes the art of this
/// machine's copy of the scenario, if it has one.
fn prepare(peer: &mut Peer) -> Result<Option<Art>, Failure> {
    let scenario = peer.scenario.take();
    let baker = thread::spawn(move || scenario.as_ref().map(Art::load).transpose());
    let is_open = |it: &Peer| it.battle().is_some() && !it.session.lobby().slots().is_empty();
    let update_until = |peer: &mut Peer, is_done: &dyn Fn(&Peer) -> bool| {
        while peer.session.ending().is_none() && !is_done(peer) {
            thread::sleep(peer.idle());
            peer.update().lines.iter().for_each(|line| note(line));
        }
    };
    update_until(peer, &|_| baker.is_finished());
    let art = baker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?;
    update_until(peer, &is_open);
    Ok(art)
}
