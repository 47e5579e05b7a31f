//! The end of a match: what is kept, what is printed, and the exit status.

use std::path::Path;

use serde_json::{Value, json};
use throng_net::{Ending, Game, Report};

use super::game::SharedBattle;
use super::keepsakes::{self, Keepsakes};
use super::meeting::MAX_REPORTED;
use super::{Meeting, SeatArguments};
use crate::commands::diff;
use crate::commands::replay::joined;
use crate::failure::Failure;
use crate::terminal::{count, note, program, report};

impl Meeting {
    /// Leaves the match unless it is over, writes what is to be kept, and reports. Call it once.
    pub fn conclude(&mut self, seat: &SeatArguments, as_json: bool) -> Result<(), Failure> {
        self.session.leave();
        let ending = loop {
            match self.session.ending() {
                Some(ending) => break ending.clone(),
                None => self.update().lines.iter().for_each(|line| note(line)),
            }
            std::thread::sleep(self.idle());
        };
        let keepsakes = std::mem::replace(&mut self.keepsakes, Keepsakes::new(None));
        let reported = if self.session.lobby().has_started() && self.battle().is_some() {
            self.sum_up(&ending, keepsakes, seat, as_json)
        } else {
            keepsakes.discard();
            Ok(())
        };
        let ended = match ending {
            Ending::Finished | Ending::Left => return reported,
            Ending::Refused(_) | Ending::Unreachable => Failure::Match(ending.to_string()),
            _ => Failure::Difference(ending.to_string()),
        };
        Failure::all([Err(ended), reported])
    }

    /// A file that cannot be kept is a failure only once the rest has been written and reported.
    fn sum_up(
        &mut self,
        ending: &Ending,
        keepsakes: Keepsakes,
        seat: &SeatArguments,
        as_json: bool,
    ) -> Result<(), Failure> {
        let broke_off = match ending {
            Ending::Finished => false,
            Ending::Left => self.is_host,
            _ => true,
        };
        let closed = keepsakes.close(broke_off);
        let replay = closed.as_ref().ok().and_then(Option::as_deref);
        if broke_off {
            self.return_to_confirmed(replay);
        }
        if let Some(tick) = self.session.game().corrupt_at {
            note(&format!("--corrupt-at did nothing, as no tick from {tick} on was run here"));
        }
        let (mut text, mut json) = (self.to_text(), self.to_json(ending));
        let SharedBattle { battle: Some(battle), stopwatch, .. } = self.session.game_mut() else {
            return Ok(());
        };
        let saved = seat.run.write_save(battle);
        let asked_for = seat.run.save.as_deref().filter(|_| saved.is_ok());
        let is_unsaved = broke_off && asked_for.is_none();
        let rescued = is_unsaved.then(|| keepsakes::save(battle, replay)).transpose();
        let save = rescued.as_ref().ok().and_then(Option::as_deref).or(asked_for);
        let written = seat.run.write_tables(battle);

        self.files.extend(save.iter().chain(&replay).map(|&path| path.to_owned()));
        if let Some(path) = replay {
            text += &format!("The replay is in {}.\n", path.display());
        }
        if let Some(path) = save.filter(|_| broke_off) {
            text += &format!("To carry on: {} host {} --key TEXT\n", program(), path.display());
        }
        [json["replay"], json["save"]] =
            [replay, save].map(|it| json!(it.map(Path::to_string_lossy)));
        let reported = seat.run.summary(battle, stopwatch).and_then(|summary| {
            report(&format!("{summary}\n{text}"), as_json.then(|| joined(summary.json(), json)))
        });
        Failure::all([closed.map(drop), saved, rescued.map(drop), written, reported])
    }

    /// A guest may have run a turn whose hash never came, or have gone astray. The replay has only
    /// what the host confirmed, so the battle is made again from that.
    fn return_to_confirmed(&mut self, replay: Option<&Path>) {
        let game = self.session.game_mut();
        if self.confirmed.is_none_or(|confirmed| game.hash().is_ok_and(|own| own == confirmed)) {
            return;
        }
        note("going back to the last tick that the host confirmed");
        let wound = replay.ok_or(Failure::Match("there is no replay".to_owned()));
        if let Err(failure) = wound.and_then(|replay| game.wind_up(replay)) {
            note(&format!(
                "that failed, so this machine's own state stands, unconfirmed: {failure}"
            ));
        }
    }

    fn to_text(&self) -> String {
        let (session, traffic) = (&self.session, self.session.traffic());
        let (resyncs, delay) = (session.resyncs(), session.lobby().input_delay());
        let [sent, received] = [traffic.sent, traffic.received].map(count);
        format!(
            "Resyncs: {resyncs}. Ticks of input delay: {delay}. UDP bytes: {sent} out, {received} in.\n"
        )
    }

    fn to_json(&self, ending: &Ending) -> Value {
        let session = &self.session;
        let ending = match ending {
            Ending::Finished => "finished",
            Ending::Left => "left",
            Ending::HostLeft | Ending::HostLost => "host_gone",
            Ending::Desynced(_) => "desynced",
            _ => "failed",
        };
        let report = |report: &Report| {
            let differences: Value =
                report.differences.iter().take(MAX_REPORTED).map(diff::json).collect();
            json!({
                "tick": report.tick, "fragments": report.fragments, "compared_at": report.compared_at,
                "count": report.count, "differences": differences,
            })
        };
        let snapshot = self.snapshot.map(|(bytes, tcp)| json!({ "bytes": bytes, "over_tcp": tcp }));
        json!({
            "resyncs": session.resyncs(),
            "ending": ending,
            "slot": session.slot(),
            "input_delay": session.lobby().input_delay(),
            "bytes_sent": session.traffic().sent,
            "bytes_received": session.traffic().received,
            "snapshot": snapshot,
            "reports": self.reports.iter().map(report).collect::<Value>(),
        })
    }
}
