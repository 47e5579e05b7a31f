//! The end of a match: its output files, its report and the exit status.

use std::path::Path;

use serde_json::{Value, json};
use throng_frontend::network::{MAX_REPORTED, NetworkBattle, Peer, save_beside_replay};
use throng_frontend::{Failure, count, note, program, report};
use throng_net::{Ending, Report};

use crate::arguments::HeadlessArguments;
use crate::commands::diff;
use crate::reports::joined;

/// Leaves the match unless it is over, writes the output files, and reports. Call it once.
pub fn conclude(
    peer: &mut Peer,
    outputs: &HeadlessArguments,
    as_json: bool,
) -> Result<(), Failure> {
    let ending = peer.leave();
    let reported = if peer.session.lobby().has_started() && peer.battle().is_some() {
        write_and_report(peer, &ending, outputs, as_json)
    } else {
        peer.discard_replay();
        Ok(())
    };
    let ended = match ending {
        Ending::Finished | Ending::Left => return reported,
        Ending::Refused(_) | Ending::Unreachable => Failure::Match(ending.to_string()),
        _ => Failure::Difference(ending.to_string()),
    };
    Failure::all([Err(ended), reported])
}

/// A file that cannot be written fails the command, but only after the other files and the report are out.
fn write_and_report(
    peer: &mut Peer,
    ending: &Ending,
    outputs: &HeadlessArguments,
    as_json: bool,
) -> Result<(), Failure> {
    let broke_off = match ending {
        Ending::Finished => false,
        Ending::Left => peer.is_host,
        _ => true,
    };
    let closed = peer.close_replay(broke_off);
    let replay = closed.as_ref().ok().and_then(Option::as_deref);
    if let Some(tick) = peer.session.game().corrupt_at {
        note(&format!("--corrupt-at did nothing, as no tick from {tick} on was run here"));
    }
    let (mut text, mut json) = (to_text(peer), to_json(peer, ending));
    let NetworkBattle { battle: Some(battle), stopwatch, .. } = peer.session.game_mut() else {
        return Ok(());
    };
    let saved = outputs.write_save(battle);
    let asked_for = outputs.save.as_deref().filter(|_| saved.is_ok());
    let is_unsaved = broke_off && asked_for.is_none();
    let emergency_save = is_unsaved.then(|| save_beside_replay(battle, replay)).transpose();
    let save = emergency_save.as_ref().ok().and_then(Option::as_deref).or(asked_for);
    let written = outputs.write_tables(battle);

    peer.files.extend(save.iter().chain(&replay).map(|&path| path.to_owned()));
    if let Some(path) = replay {
        text += &format!("The replay is in {}.\n", path.display());
    }
    if let Some(path) = save.filter(|_| broke_off) {
        text += &format!("To carry on: {} host {} --key TEXT\n", program(), path.display());
    }
    [json["replay"], json["save"]] = [replay, save].map(|it| json!(it.map(Path::to_string_lossy)));
    let reported = outputs.summary(battle, stopwatch).and_then(|summary| {
        report(&format!("{summary}\n{text}"), as_json.then(|| joined(summary.json(), json)))
    });
    Failure::all([closed.map(drop), saved, emergency_save.map(drop), written, reported])
}

fn to_text(peer: &Peer) -> String {
    let (session, traffic) = (&peer.session, peer.session.traffic());
    let (resyncs, delay) = (session.resyncs(), session.lobby().input_delay());
    let [sent, received] = [traffic.sent, traffic.received].map(count);
    format!(
        "Resyncs: {resyncs}. Ticks of input delay: {delay}. UDP bytes: {sent} out, {received} in.\n"
    )
}

fn to_json(peer: &Peer, ending: &Ending) -> Value {
    let session = &peer.session;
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
    let snapshot = peer.snapshot.map(|(bytes, tcp)| json!({ "bytes": bytes, "over_tcp": tcp }));
    json!({
        "resyncs": session.resyncs(),
        "ending": ending,
        "slot": session.slot(),
        "input_delay": session.lobby().input_delay(),
        "bytes_sent": session.traffic().sent,
        "bytes_received": session.traffic().received,
        "snapshot": snapshot,
        "reports": peer.reports.iter().map(report).collect::<Value>(),
    })
}
