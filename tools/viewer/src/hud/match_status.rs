//! The panels of a network match: its lobby, its connection, and its end.

use egui::{Color32, Grid, Label, RichText, Ui};

use super::panels::{control_table, swatch};
use super::{ALARM, GOLD, GREEN};
use crate::app::controls::lobby_keys;
use crate::messages::{MatchStatus, Report, SlotStatus};

const FAINT: Color32 = Color32::from_gray(160);
const MAX_SPECTATORS: usize = 6;
const MAX_TITLE_CHARS: usize = 40;

pub fn lobby(ui: &mut Ui, status: &MatchStatus, report: &Report) {
    let title: String = status.title.chars().take(MAX_TITLE_CHARS).collect();
    ui.label(RichText::new(format!("Lobby: {title}")).size(20.0));
    ui.add_space(6.0);
    Grid::new("slots").spacing([10.0, 5.0]).show(ui, |ui| {
        for (number, slot) in status.slots.iter().enumerate() {
            ui.label(RichText::new(format!("Slot {number}")).color(GOLD));
            swatch(ui, slot.team);
            ui.label(format!("Team {}", slot.team.0));
            let you = if slot.is_own { " (you)" } else { "" };
            match &slot.name {
                Some(name) => ui.label(format!("{name}{you}")),
                None => ui.label(RichText::new("free").color(FAINT)),
            };
            match slot {
                SlotStatus { is_ready: true, .. } => ui.label(RichText::new("ready").color(GREEN)),
                SlotStatus { is_present: true, .. } => {
                    ui.label(RichText::new("not ready").color(FAINT))
                }
                _ => ui.label(""),
            };
            ui.end_row();
        }
    });
    ui.add_space(6.0);
    if !status.spectators.is_empty() {
        ui.label("Watching:");
        for name in status.spectators.iter().take(MAX_SPECTATORS) {
            ui.label(format!("   {name}"));
        }
        if let more @ 1.. = status.spectators.len().saturating_sub(MAX_SPECTATORS) {
            ui.label(format!("   and {more} more"));
        }
    }
    if !status.is_seated() {
        ui.label("You have no slot, and will watch.");
    }
    ui.label("The match begins when every slot is ready.");
    ui.add_space(6.0);
    control_table(ui, "lobby keys", &lobby_keys(report));
}

/// The state of the connection, which goes under the list of teams.
pub fn connection(ui: &mut Ui, status: &MatchStatus) {
    if !status.ending.is_empty() {
        return;
    }
    ui.add_space(4.0);
    match status.round_trip {
        Some(time) => _ = ui.label(format!("Round trip:  {} ms", time.as_millis())),
        None if status.is_host => {}
        None => _ = ui.label(RichText::new("Reconnecting").color(ALARM)),
    }
    let unit = if status.input_delay == 1 { "tick" } else { "ticks" };
    ui.label(format!("Input delay:  {} {unit}", status.input_delay));
    if status.resyncs > 0 {
        ui.label(format!("Resyncs:  {}", status.resyncs));
    }
    let paused = status.paused_by.iter().map(|name| format!("Paused by {name}"));
    let late = status.is_host_late.then(|| "Waiting for the host".to_owned());
    let absent = status.slots.iter().filter_map(|slot| match (&slot.name, slot) {
        (Some(name), SlotStatus { is_awaited: true, .. }) => Some(format!("Waiting for {name}")),
        (Some(name), SlotStatus { is_present: false, .. }) => {
            Some(format!("{name} has dropped out"))
        }
        _ => None,
    });
    paused.chain(late).chain(absent).for_each(|line| _ = ui.label(RichText::new(line).color(GOLD)));
}

pub fn ending(ui: &mut Ui, status: &MatchStatus) {
    ui.set_max_width(0.8 * ui.ctx().content_rect().width());
    for (at, line) in status.ending.iter().enumerate() {
        let text = RichText::new(line);
        ui.add(Label::new(if at == 0 { text.size(20.0).color(GOLD) } else { text }).wrap());
    }
    ui.label(RichText::new("Ctrl + Q: close the window").color(FAINT));
}
