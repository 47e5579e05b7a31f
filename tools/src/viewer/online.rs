//! A network match in a window.
//!
//! Reading models, opening the window and drawing are each done on another thread than the one that
//! updates the session, so however slow they are, the other machines are not left without a word.

use std::path::Path;
use std::{panic, thread};

use rayon::ThreadPool;
use throng_scene::Art;

use super::drivers::{Driver, Networked};
use super::presenter::Presenter;
use super::quick_save::QuickSave;
use super::set_up::built_in_art;
use super::simulation::Simulation;
use super::{SharedSetUp, desktop};
use crate::failure::Failure;
use crate::multiplayer::{Meeting, SeatArguments};
use crate::terminal::note;

/// Names the quick save, as nothing that a host says may.
const SAVE: &str = "match";

/// One machine's part in a match.
pub struct Visit<'a> {
    pub seat: &'a SeatArguments,
    pub as_json: bool,
    pub is_host: bool,
    pub set_up: &'a SharedSetUp,
}

impl Visit<'_> {
    /// Shows a match until the window is closed, and concludes it. If there is no window to be had,
    /// it says so and gives `None`, and the match goes on.
    pub fn show(self, meeting: &mut Meeting, pool: &ThreadPool) -> Option<Result<(), Failure>> {
        let Self { seat, as_json, is_host, set_up } = self;
        let conclude = |meeting: &mut Meeting| pool.install(|| meeting.conclude(seat, as_json));
        let art = match pool.install(|| prepare(meeting)) {
            Ok(art) if meeting.session.ending().is_none() => art,
            prepared => return Some(prepared.and(conclude(meeting))),
        };
        let title = meeting.session.lobby().title().to_owned();
        let art = art.unwrap_or_else(|| built_in_art(|name, _| name == title));
        let saves = QuickSave::new(None, Path::new(SAVE), set_up.clone());
        let mut simulation = pool.install(|| {
            let mut driver = Networked::new(meeting, seat, as_json, is_host, saves);
            let viewer = driver.viewer();
            let mut presenter = driver.keep_alive_while(|battle| {
                let mut presenter = Presenter::new(battle, art, viewer);
                presenter.survey(battle);
                presenter
            });
            presenter.warn_if_led(driver.battle());
            Simulation { driver, presenter }
        });
        let shown = desktop::show(&mut simulation, &title, &seat.picture, pool);
        match (simulation.driver.into_conclusion(), shown) {
            (None, Err(failure @ (Failure::Window(_) | Failure::Gl(_)))) => {
                note(&format!("playing with no window: {failure}"));
                None
            }
            (conclusion, shown) => Some(conclusion.unwrap_or_else(|| conclude(meeting)).and(shown)),
        }
    }
}

/// Attends the match until it has a battle and a lobby or has ended, and meanwhile bakes the art of
/// this machine's copy of the scenario, if it has one.
fn prepare(meeting: &mut Meeting) -> Result<Option<Art>, Failure> {
    let scenario = meeting.scenario.take();
    let baker = thread::spawn(move || scenario.as_ref().map(Art::load).transpose());
    let is_open = |it: &Meeting| it.battle().is_some() && !it.session.lobby().slots().is_empty();
    let attend_until = |meeting: &mut Meeting, is_done: &dyn Fn(&Meeting) -> bool| {
        while meeting.session.ending().is_none() && !is_done(meeting) {
            thread::sleep(meeting.idle());
            meeting.update().lines.iter().for_each(|line| note(line));
        }
    };
    attend_until(meeting, &|_| baker.is_finished());
    let art = baker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?;
    attend_until(meeting, &is_open);
    Ok(art)
}
