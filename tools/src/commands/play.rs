//! `throng host` and `throng join`.

use std::sync::atomic::Ordering;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::contacts::Exact;
use crate::failure::Failure;
use crate::headless::Progress;
use crate::multiplayer::{HostArguments, JoinArguments, Meeting, SeatArguments};
use crate::terminal::note;
#[cfg(feature = "viewer")]
use crate::viewer::{desktop, online::Visit};
use crate::{SharedSetUp, launch, signals};

pub fn host(arguments: &HostArguments, set_up: &SharedSetUp) -> Result<(), Failure> {
    Exact::Match.check_flag(arguments.battle.contacts)?;
    let (seat, battle) = (&arguments.seat, &arguments.battle);
    let (pool, as_json) = (launch::pool(seat.run.threads)?, battle.json);
    if !arguments.dedicated && has_window(seat) {
        #[cfg(feature = "viewer")]
        return watch(
            pool.install(|| arguments.open(true, set_up))?,
            Visit { seat, as_json, is_host: true, set_up },
            battle.ticks,
            &pool,
        );
    }
    let open = || arguments.open(arguments.dedicated || seat.spectate, set_up);
    pool.install(|| attend(open()?, seat, battle.ticks, as_json))
}

pub fn join(arguments: &JoinArguments, set_up: &SharedSetUp) -> Result<(), Failure> {
    Exact::Match.check_flag(arguments.contacts)?;
    let (seat, as_json) = (&arguments.seat, arguments.json);
    let pool = launch::pool(seat.run.threads)?;
    if has_window(seat) {
        #[cfg(feature = "viewer")]
        return watch(
            pool.install(|| arguments.open(set_up))?,
            Visit { seat, as_json, is_host: false, set_up },
            None,
            &pool,
        );
    }
    pool.install(|| attend(arguments.open(set_up)?, seat, None, as_json))
}

#[cfg(not(feature = "viewer"))]
fn has_window(seat: &SeatArguments) -> bool {
    if !seat.headless {
        note("playing with no window, as this program was built without the feature `viewer`");
    }
    false
}

#[cfg(feature = "viewer")]
fn has_window(seat: &SeatArguments) -> bool {
    if !seat.headless && !desktop::has_display() {
        note("playing with no window, as there is no display");
    }
    !seat.headless && desktop::has_display()
}

/// Sees a match through in a window, or with none if that fails.
#[cfg(feature = "viewer")]
fn watch(
    mut meeting: Meeting,
    visit: Visit<'_>,
    ticks: Option<u64>,
    pool: &rayon::ThreadPool,
) -> Result<(), Failure> {
    let (seat, as_json) = (visit.seat, visit.as_json);
    let shown = visit.show(&mut meeting, pool);
    shown.unwrap_or_else(|| pool.install(|| attend(meeting, seat, ticks, as_json)))
}

/// Sees a match through with no window.
fn attend(
    mut meeting: Meeting,
    seat: &SeatArguments,
    ticks: Option<u64>,
    as_json: bool,
) -> Result<(), Failure> {
    let mut progress: Option<Progress> = None;
    meeting.session.set_ready(true);
    let is_interrupted = signals::listen(&[SIGINT, SIGTERM]);
    while meeting.session.ending().is_none() && !is_interrupted.load(Ordering::Relaxed) {
        let news = meeting.update();
        for line in &news.lines {
            progress.as_ref().map_or_else(|| note(line), |progress| progress.note(line));
        }
        if let Some(battle) = meeting.battle().filter(|_| news.has_ticked) {
            let progress = progress.get_or_insert_with(|| Progress::new(battle, ticks));
            progress.show(battle, meeting.session.game().stopwatch.ticks());
        }
        std::thread::sleep(meeting.idle());
    }
    drop(progress);
    meeting.conclude(seat, as_json)
}
