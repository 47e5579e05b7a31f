//! The panels of a network match: its lobby, its connection, and its end.

use egui::{Color32, Grid, Label, RichText, Ui};

use super::panels::{control_table, swatch};
use super::{ALARM, GOLD};
use crate::app::controls::lobby_keys;
use crate::messages::{MatchStatus, Place, Report};

const GREEN: Color32 = Color32::from_rgb(150, 255, 170);
const FAINT: Color32 = Color32::from_gray(160);
/// The most spectators that are named, and the most characters of a title.
const LISTED: usize = 6;
const TITLE: usize = 40;

pub fn lobby(ui: &mut Ui, standing: &MatchStatus, report: &Report) {
    let title: String = standing.title.chars().take(TITLE).collect();
    ui.label(RichText::new(format!("Lobby: {title}")).size(20.0));
    ui.add_space(6.0);
    Grid::new("slots").spacing([10.0, 5.0]).show(ui, |ui| {
        for (number, place) in standing.places.iter().enumerate() {
            ui.label(RichText::new(format!("Slot {number}")).color(GOLD));
            swatch(ui, place.team);
            ui.label(format!("Team {}", place.team.0));
            let you = if place.is_own { " (you)" } else { "" };
            match &place.name {
                Some(name) => ui.label(format!("{name}{you}")),
                None => ui.label(RichText::new("free").color(FAINT)),
            };
            match place {
                Place { is_ready: true, .. } => ui.label(RichText::new("ready").color(GREEN)),
                Place { is_present: true, .. } => ui.label(RichText::new("not ready").color(FAINT)),
                _ => ui.label(""),
            };
            ui.end_row();
        }
    });
    ui.add_space(6.0);
    if !standing.spectators.is_empty() {
        ui.label("Watching:");
        standing.spectators.iter().take(LISTED).for_each(|name| _ = ui.label(format!("   {name}")));
        if let more @ 1.. = standing.spectators.len().saturating_sub(LISTED) {
            ui.label(format!("   and {more} more"));
        }
    }
    if !standing.is_seated() {
        ui.label("You have no slot, and will watch.");
    }
    ui.label("The match begins when every slot is ready.");
    ui.add_space(6.0);
    control_table(ui, "lobby keys", &lobby_keys(report));
}

/// The state of the connection, which goes under the list of teams.
pub fn link(ui: &mut Ui, standing: &MatchStatus) {
    if !standing.ending.is_empty() {
        return;
    }
    ui.add_space(4.0);
    match standing.round_trip {
        Some(time) => _ = ui.label(format!("Round trip:  {} ms", time.as_millis())),
        None if standing.is_host => {}
        None => _ = ui.label(RichText::new("Reconnecting").color(ALARM)),
    }
    let unit = if standing.input_delay == 1 { "tick" } else { "ticks" };
    ui.label(format!("Input delay:  {} {unit}", standing.input_delay));
    if standing.resyncs > 0 {
        ui.label(format!("Resyncs:  {}", standing.resyncs));
    }
    let paused = standing.paused_by.iter().map(|name| format!("Paused by {name}"));
    let late = standing.is_host_late.then(|| "Waiting for the host".to_owned());
    let absent = standing.places.iter().filter_map(|place| match (&place.name, place) {
        (Some(name), Place { is_awaited: true, .. }) => Some(format!("Waiting for {name}")),
        (Some(name), Place { is_present: false, .. }) => Some(format!("{name} has dropped out")),
        _ => None,
    });
    paused.chain(late).chain(absent).for_each(|line| _ = ui.label(RichText::new(line).color(GOLD)));
}

pub fn ending(ui: &mut Ui, standing: &MatchStatus) {
    ui.set_max_width(0.8 * ui.ctx().content_rect().width());
    for (at, line) in standing.ending.iter().enumerate() {
        let text = RichText::new(line);
        ui.add(Label::new(if at == 0 { text.size(20.0).color(GOLD) } else { text }).wrap());
    }
    ui.label(RichText::new("Ctrl + Q: close the window").color(FAINT));
}
