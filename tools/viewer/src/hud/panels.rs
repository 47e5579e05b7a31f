//! The panels of text.

use std::time::Duration;

use egui::{Align2, Area, Color32, Context, Frame, Grid, Rect, RichText, Sense, Ui};
use throng_battle::rules::Stance;
use throng_battle::{Outcome, Team};
use throng_frontend::{Overlay, clock, count, game_time};
use throng_miniquad::Statistics;
use throng_render::View;

use super::{GOLD, colour_of, match_status, pieces, timeline};
use crate::app::controls::{self, Row, When};
use crate::app::display::Settings;
use crate::inspector::{self, Focus};
use crate::messages::{Report, Source};

const NOTICE: Duration = Duration::from_secs(5);
/// The most teams, and the most types in a selection, that are listed.
const MAX_LISTED: usize = 8;
const INSPECTOR_WIDTH: f32 = 380.0;
/// The height that the inspector leaves to the selection's panel, in points.
const SELECTION_HEIGHT: f32 = 165.0;

/// Draws the panels, and returns the timeline's rectangle if there is one.
pub fn draw(
    context: &Context,
    report: &Report,
    settings: &Settings,
    view: &View,
    statistics: &Statistics,
) -> Option<Rect> {
    let mut bar = None;
    if settings.shows(Overlay::Hud) {
        panel(context, Align2::LEFT_TOP, |ui| clock_and_teams(ui, report));
        panel(context, Align2::RIGHT_BOTTOM, |ui| selection(ui, report, settings));
        if let Source::Replay(line) = &report.source {
            panel(context, Align2::CENTER_BOTTOM, |ui| {
                bar = Some(timeline::draw(ui, line, report.rate))
            });
        }
        let notice =
            report.notice.as_ref().filter(|(when, _)| clock::now().abs_diff(*when) < NOTICE);
        if notice.is_some() || report.outcome.is_some() {
            panel(context, Align2::CENTER_TOP, |ui| {
                report.outcome.into_iter().for_each(|it| {
                    _ = ui.label(RichText::new(outcome_text(it, report)).size(28.0).color(GOLD))
                });
                notice.into_iter().for_each(|(_, text)| _ = ui.label(&**text));
            });
        }
    }
    if settings.shows(Overlay::Times) {
        panel(context, Align2::RIGHT_TOP, |ui| times(ui, report, settings, statistics));
    }
    if settings.shows(Overlay::Pieces) {
        panel(context, Align2::RIGHT_CENTER, |ui| pieces::draw(ui, report, settings, view));
    }
    if settings.shows(Overlay::Help) {
        panel(context, Align2::CENTER_CENTER, |ui| help(ui, report));
    } else if let Some(it) = report.match_status().filter(|_| settings.shows(Overlay::Hud)) {
        if it.is_in_lobby() {
            panel(context, Align2::CENTER_CENTER, |ui| match_status::lobby(ui, it, report));
        } else if !it.ending.is_empty() {
            panel(context, Align2::CENTER_CENTER, |ui| match_status::ending(ui, it));
        }
    }
    bar
}

/// Draws the inspector if it is open, and returns its rectangle. A link that is clicked is stored in `clicked_link`.
pub fn inspector(
    context: &Context,
    report: &Report,
    settings: &Settings,
    clicked_link: &mut Option<Focus>,
) -> Option<Rect> {
    let page = report.page.as_ref().filter(|_| settings.shows(Overlay::Inspector))?;
    let (screen, id) = (context.content_rect().size(), egui::Id::new("inspector"));
    let size =
        egui::vec2(INSPECTOR_WIDTH, screen.y - SELECTION_HEIGHT).min(egui::vec2(0.5, 1.0) * screen);
    let area = Area::new(id).anchor(Align2::RIGHT_TOP, [-10.0, 10.0]).fade_in(false);
    let contents = |ui: &mut Ui| {
        if report.match_status().is_some() && report.backdrop.fog.is_some() {
            ui.label("A player in a match with fog has no inspector");
            return;
        }
        ui.set_width(size.x);
        ui.set_height(size.y.clamp(50.0, f32::MAX));
        *clicked_link = inspector::show(ui, &settings.focus, page).or(clicked_link.take());
    };
    Some(area.show(context, |ui| frame(240).show(ui, contents)).response.rect)
}

pub fn swatch(ui: &mut Ui, team: Team) {
    colour_patch(ui, colour_of(team));
}

pub fn colour_patch(ui: &mut Ui, colour: Color32) {
    let (swatch, _) = ui.allocate_exact_size(egui::vec2(11.0, 14.0), Sense::empty());
    ui.painter().rect_filled(swatch.shrink2(egui::vec2(0.0, 1.5)), 2, colour);
}

pub fn control_table(ui: &mut Ui, name: &str, rows: &[Row]) {
    Grid::new(name).spacing([16.0, 4.0]).show(ui, |ui| {
        for &(control, meaning) in rows {
            ui.label(RichText::new(control).color(GOLD));
            ui.label(meaning);
            ui.end_row();
        }
    });
}

fn frame(opacity: u8) -> Frame {
    let fill = Color32::from_rgba_unmultiplied(14, 18, 26, opacity);
    Frame::new().fill(fill).corner_radius(5).inner_margin(9)
}

fn panel(context: &Context, anchor: Align2, contents: impl FnOnce(&mut Ui)) {
    let area =
        Area::new(egui::Id::new(anchor)).anchor(anchor, -10.0 * anchor.to_sign()).fade_in(false);
    area.interactable(false).show(context, |ui| frame(205).show(ui, contents));
}

fn clock_and_teams(ui: &mut Ui, report: &Report) {
    let (time, status) = (game_time(report.frame.tick(), report.rate), report.match_status());
    let reached = 1.0 / (report.interval.as_secs_f32() * report.rate as f32);
    let pace = match report.speed {
        _ if status.is_some_and(|it| it.is_in_lobby()) => "not begun".to_owned(),
        _ if status.is_some_and(|it| !it.ending.is_empty()) => "over".to_owned(),
        _ if report.is_paused => "paused".to_owned(),
        speed if reached < 0.9 * speed => format!("×{reached:.2} of ×{speed}"),
        speed => format!("×{speed}"),
    };
    ui.label(RichText::new(format!("{time}   {pace}")).size(16.0));
    for &(team, alive) in report.unit_summary.alive.iter().take(MAX_LISTED) {
        ui.horizontal(|ui| {
            swatch(ui, team);
            let is_hidden = report.backdrop.fog.is_some() && !report.friends.contains(&team);
            let note = if report.own.contains(&team) {
                " yours"
            } else if is_hidden {
                " in view"
            } else {
                ""
            };
            ui.label(format!("Team {}:  {}{note}", team.0, count(alive)));
        });
    }
    if !report.caption.is_empty() {
        ui.set_max_width(340.0);
        ui.add(egui::Label::new(RichText::new(&*report.caption).size(16.0).color(GOLD)).wrap());
    }
    status.into_iter().for_each(|it| match_status::connection(ui, it));
}

fn selection(ui: &mut Ui, report: &Report, settings: &Settings) {
    let selected = &report.unit_summary.selected;
    for (name, number) in selected.iter().take(MAX_LISTED) {
        ui.label(format!("{} {name}", count(*number)));
    }
    let hint = match selected.len() {
        _ if !When::Orders.holds(report) => "F1: help".to_owned(),
        0 => "Drag to select, right click to order.  F1: help".to_owned(),
        _ => format!("Formation: {:?}.  F: change", settings.formation),
    };
    ui.label(RichText::new(hint).color(GOLD));
    if selected.is_empty() || !When::Orders.holds(report) {
        return;
    }
    let stance = match report.unit_summary.stances[..] {
        [Stance::Aggressive] => "aggressive",
        [Stance::Defensive] => "defensive",
        [Stance::HoldFire] => "hold fire",
        _ => "mixed",
    };
    ui.colored_label(GOLD, format!("Stance: {stance}.  J, K, L: change"));
    if let Some(ability) = settings.ability(report) {
        let next = if report.unit_summary.abilities.len() > 1 { ".  T: next" } else { "" };
        ui.colored_label(GOLD, format!("Ability: {}.  R: use{next}", ability.name));
    }
}

fn outcome_text(outcome: Outcome, report: &Report) -> String {
    match outcome {
        Outcome::Victory(team) if report.friends.contains(&team) => "Victory".to_owned(),
        Outcome::Victory(team) => format!("Team {} has won", team.0),
        Outcome::ScriptFailed => "A script has failed".to_owned(),
        _ => "A draw".to_owned(),
    }
}

fn times(ui: &mut Ui, report: &Report, settings: &Settings, statistics: &Statistics) {
    const LONGEST: usize = 16;
    let milliseconds = |time: Duration| format!("{:.2} ms", time.as_secs_f64() * 1e3);
    let mut times = report.times.to_vec();
    let total: Duration = times.iter().map(|(_, time)| *time).sum();
    times.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
    let others = times.split_off(times.len().min(LONGEST)).iter().map(|(_, time)| *time).sum();
    ui.colored_label(GOLD, format!("Tick {}: {}", count(report.frame.tick()), milliseconds(total)));
    Grid::new("times").show(ui, |ui| {
        for (name, time) in times.into_iter().chain([("all others", others)]) {
            ui.label(name);
            ui.label(milliseconds(time));
            let (mut bar, _) = ui.allocate_exact_size(egui::vec2(80.0, 8.0), Sense::empty());
            bar.set_width(80.0 * time.div_duration_f32(total.max(Duration::from_nanos(1))));
            ui.painter().rect_filled(bar, 1, GOLD);
            ui.end_row();
        }
    });
    let Statistics { draw_calls, triangles, meshes, sprites, points, .. } = *statistics;
    let time =
        settings.frame_time.map_or(String::new(), |time| format!("{}, ", milliseconds(time)));
    ui.label(RichText::new(format!("Picture: {time}{draw_calls} draw calls")).color(GOLD));
    let [triangles, meshes, sprites, points] = [triangles, meshes, sprites, points].map(count);
    ui.label(format!("{triangles} triangles, {meshes} meshes\n{sprites} sprites, {points} points"));
}

fn help(ui: &mut Ui, report: &Report) {
    ui.horizontal_top(|ui| {
        for (name, rows) in ["gestures", "keys"].into_iter().zip(controls::help(report)) {
            control_table(ui, name, &rows);
            ui.add_space(12.0);
        }
    });
}
