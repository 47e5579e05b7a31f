//! A replay's timeline, and the warnings about the replay.

use egui::{Color32, Label, Rect, RichText, Sense, Ui, vec2};
use throng_frontend::{count, game_time};

use super::{ALARM, GOLD};
use crate::messages::Timeline;

/// The points on each side that are left to the minimap and the selection.
const MARGIN: f32 = 230.0;
const MIN_WIDTH: f32 = 160.0;
const MAX_WIDTH: f32 = 720.0;
/// The most notes that are listed.
const MAX_LISTED: usize = 4;

/// Draws the timeline, and returns the rectangle of its bar.
pub fn draw(ui: &mut Ui, timeline: &Timeline, rate: u32) -> Rect {
    let width = (ui.ctx().content_rect().width() - 2.0 * MARGIN).clamp(MIN_WIDTH, MAX_WIDTH);
    ui.set_width(width);
    let notes = timeline.notes.iter().take(MAX_LISTED).map(|text| (text, GOLD));
    for (text, colour) in notes.chain(timeline.difference.iter().map(|text| (text, ALARM))) {
        ui.add(Label::new(RichText::new(text).color(colour)).wrap());
    }
    let (first, last) = (*timeline.ticks.start(), *timeline.ticks.end());
    let aim = timeline.goal.unwrap_or(timeline.at);
    let [now, end] = [aim, last].map(|tick| game_time(tick, rate));
    let word = if timeline.goal.is_some() { "seeking" } else { "tick" };
    ui.label(format!("{now} of {end}   {word} {}", count(aim)));

    let (bar, _) = ui.allocate_exact_size(vec2(width, 14.0), Sense::empty());
    let along = |tick: u64| {
        let fraction = tick.saturating_sub(first) as f32 / (last - first).max(1) as f32;
        bar.left() + width * fraction
    };
    let track = bar.shrink2(vec2(0.0, 4.0));
    ui.painter().rect_filled(track, 3, Color32::from_gray(90));
    ui.painter().rect_filled(track.with_max_x(along(timeline.at)), 3, GOLD);
    ui.painter().circle_filled(egui::pos2(along(aim), bar.center().y), 6.0, Color32::WHITE);
    bar
}
