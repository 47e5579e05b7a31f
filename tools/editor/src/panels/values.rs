//! The widget for one value of each shape.

use std::ops::RangeInclusive;

use egui::{Button, ComboBox, DragValue, Id, Key, TextEdit, Ui};
use throng_battle::Shape;
use throng_frontend::toml_items::items;
use throng_math::max;
use throng_viewer::ALARM;
use toml_edit::{Item, Value};

use crate::model::{as_number, names, number};

/// Shows a value that fits its shape, and returns the new value if the user changes it.
pub fn show(ui: &mut Ui, shape: &Shape, item: &Item, root: &Item) -> Option<Value> {
    match shape {
        Shape::Number(limits, unit) => drag(ui, as_number(item)?, limits, unit, false),
        Shape::Whole(limits, unit) => drag(ui, as_number(item)?, limits, unit, true),
        Shape::Switch => {
            let is_on = item.as_bool()?;
            choose(ui, &is_on.to_string(), &[("true", ""), ("false", "")])
                .map(|word| (word == "true").into())
        }
        Shape::Text | Shape::Prose | Shape::Path => {
            let mut text = item.as_str()?.to_owned();
            let edit = match matches!(shape, Shape::Prose) {
                true => TextEdit::multiline(&mut text).code_editor().desired_rows(2),
                false => TextEdit::singleline(&mut text),
            };
            ui.add(edit.desired_width(f32::INFINITY)).changed().then(|| text.into())
        }
        Shape::Choice(words) => choose(ui, item.as_str()?, words).map(Value::from),
        Shape::NameIn(table) => {
            let known: Vec<_> = names(root, table).into_iter().map(|name| (name, "")).collect();
            choose(ui, item.as_str()?, &known).map(Value::from)
        }
        Shape::Row(inner, labels) => row(ui, inner, labels, item, root),
        Shape::List(..) => {
            let count = items(Some(item)).count();
            let text = if count == 0 { "none".to_owned() } else { format!("{count} in the list") };
            ui.horizontal(|ui| ui.weak(text));
            None
        }
        Shape::Named(_) | Shape::Table(_) | Shape::Extensible(..) => None,
        _ => toml(ui, item),
    }
}

/// A text box for the name of a new entry. Returns the name once it is entered.
pub fn new_name(ui: &mut Ui, id: Id, taken: &[&str]) -> Option<String> {
    let mut text: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    let row = ui.horizontal(|ui| {
        let typed =
            ui.add(TextEdit::singleline(&mut text).hint_text("a new name").desired_width(130.0));
        let is_free = !text.trim().is_empty() && !taken.contains(&text.trim());
        let is_entered = typed.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        ui.add_enabled(is_free, Button::new("Add")).clicked() || (is_free && is_entered)
    });
    if !row.inner {
        ui.data_mut(|data| data.insert_temp(id, text));
        return None;
    }
    Some(text.trim().to_owned())
}

/// The manual's Markdown as plain text, without backticks or link targets.
pub fn plain(markdown: &str) -> String {
    let (mut text, mut rest) = (String::new(), markdown);
    while let Some((start, after)) = rest.split_once("](")
        && let Some((before, words)) = start.rsplit_once('[')
    {
        text.extend([before, words]);
        rest = after.split_once(')').map_or("", |(_, rest)| rest);
    }
    (text + rest).replace('`', "")
}

fn drag(
    ui: &mut Ui,
    old: f64,
    limits: &RangeInclusive<f64>,
    unit: &str,
    is_whole: bool,
) -> Option<Value> {
    // A drag changes a large number faster.
    let least = if is_whole { 0.05 } else { 0.01 };
    let (mut new, speed) = (old, max(least, 0.005 * old.abs() as f32));
    let is_narrow = unit.chars().count() <= 7;
    let suffix = if is_narrow && !unit.is_empty() { format!(" {unit}") } else { String::new() };
    let value = DragValue::new(&mut new).range(limits.clone()).clamp_existing_to_range(false);
    let value = value.speed(speed).custom_formatter(|number, _| number.to_string()).suffix(suffix);
    ui.add(value).on_hover_text(format!("From {} to {} {unit}", limits.start(), limits.end()));
    if !is_narrow {
        ui.horizontal(|ui| ui.add(egui::Label::new(unit).truncate()));
    }
    (new != old && new.is_finite()).then(|| number(if is_whole { new.round() } else { new }))
}

fn choose<'w>(ui: &mut Ui, old: &str, words: &[(&'w str, &str)]) -> Option<&'w str> {
    let mut chosen = None;
    ComboBox::from_id_salt("choice").width(90.0).truncate().selected_text(old).show_ui(ui, |ui| {
        for &(word, about) in words {
            let entry = ui.selectable_label(word == old, word);
            let entry = if about.is_empty() { entry } else { entry.on_hover_text(plain(about)) };
            chosen = entry.clicked().then_some(word).or(chosen);
        }
    });
    chosen
}

/// Shows a fixed-length list with two items on each line, as the panel is narrow.
fn row(ui: &mut Ui, inner: &Shape, labels: &[&str], item: &Item, root: &Item) -> Option<Value> {
    let mut changed = None;
    ui.vertical(|ui| {
        for first in (0..labels.len()).step_by(2) {
            ui.horizontal(|ui| {
                for at in first..labels.len().min(first + 2) {
                    let shown = ui.push_id(at, |ui| show(ui, inner, &item[at], root));
                    shown.response.on_hover_text(labels[at]);
                    changed = shown.inner.map(|value| (at, value)).or(changed.take());
                }
            });
        }
    });
    let ((at, value), mut array) = (changed?, item.as_array()?.clone());
    array.replace(at, value);
    array.decor_mut().clear();
    Some(array.into())
}

/// Edits a value as TOML text. The typed text is not applied until it parses.
fn toml(ui: &mut Ui, item: &Item) -> Option<Value> {
    let id = ui.id().with("toml");
    let typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let written = || Some(item.clone().into_value().ok()?.decorated("", "").to_string());
    let mut text = typed.or_else(written)?;
    let colour = text.trim().parse::<Value>().is_err().then_some(ALARM);
    let edit =
        TextEdit::multiline(&mut text).font(egui::TextStyle::Monospace).text_color_opt(colour);
    let response = ui.add(edit.desired_rows(1).desired_width(f32::INFINITY));
    let value = text.trim().parse().ok().filter(|_| response.changed());
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
    }
    value
}
