//! The end of a match: what is kept, what is printed, and the exit status.

use serde_json::{Value, json};
use throng_net::{Ending, Report};

use super::game::SharedBattle;
use super::keepsakes::{Keepsakes, Kept};
use super::meeting::MAX_REPORTED;
use super::{Meeting, SeatArguments};
use crate::commands::diff;
use crate::commands::replay::joined;
use crate::failure::Failure;
use crate::terminal::{count, note, report};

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
        let (mut text, mut json) = (self.to_text(), self.to_json(&ending));
        let has_started = self.session.lobby().has_started();
        let broke_off = match ending {
            Ending::Finished => false,
            Ending::Left => self.is_host,
            _ => true,
        };
        let keepsakes = std::mem::replace(&mut self.keepsakes, Keepsakes::new(None));
        let SharedBattle { battle, stopwatch, .. } = self.session.game_mut();
        if let Some(battle) = battle.as_mut().filter(|_| has_started) {
            // A failure of either leaves the other's files whole.
            let kept = keepsakes.close(broke_off, seat.run.save.is_none().then_some(battle));
            let summary = seat.run.conclude(battle, stopwatch)?;
            let Kept { replay, save } = kept?;
            let save = save.or(seat.run.save.clone());
            self.files.extend(save.iter().chain(&replay).cloned());
            if let Some(path) = &replay {
                text += &format!("The replay is in {}.\n", path.display());
            }
            if let Some(path) = save.as_ref().filter(|_| broke_off) {
                text += &format!("To carry on: throng host {} --key TEXT\n", path.display());
            }
            [json["replay"], json["save"]] =
                [replay, save].map(|it| json!(it.map(|it| it.display().to_string())));
            report(&format!("{summary}\n{text}"), as_json.then(|| joined(summary.json(), json)))?;
        } else {
            keepsakes.discard();
        }
        match ending {
            Ending::Finished | Ending::Left => Ok(()),
            Ending::Refused(_) | Ending::Unreachable => Err(Failure::Match(ending.to_string())),
            _ => Err(Failure::Difference(ending.to_string())),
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
