//! `throng host` and `throng join`.

use crate::failure::Failure;
use crate::headless::Progress;
use crate::launch;
use crate::multiplayer::{HostArguments, JoinArguments, Meeting, SeatArguments};
use crate::terminal::note;
use crate::viewer::SharedSetUp;

pub fn host(arguments: &HostArguments, set_up: &SharedSetUp) -> Result<(), Failure> {
    let (seat, battle) = (&arguments.seat, &arguments.battle);
    launch::pool(seat.run.threads)?.install(|| {
        let meeting = arguments.open(arguments.dedicated, set_up)?;
        attend(meeting, seat, battle.ticks, battle.json)
    })
}

pub fn join(arguments: &JoinArguments, set_up: &SharedSetUp) -> Result<(), Failure> {
    launch::pool(arguments.seat.run.threads)?
        .install(|| attend(arguments.open(set_up)?, &arguments.seat, None, arguments.json))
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
    while meeting.session.ending().is_none() {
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
