//! A form for any table of a scenario, built from its declared keys. The only key that it knows by name is `extends`.

use egui::{Align, Button, Id, Label, Layout, RichText, Ui, vec2};
use throng_battle::{Key, Shape};
use throng_frontend::toml_items::keys_in;
use throng_viewer::ALARM;
use toml_edit::{Item, Value};

use super::values;
use crate::model::{Document, Edit, KeyPath, convert, fits};

/// The width of the column of labels, in points.
const LABEL_WIDTH: f32 = 134.0;
const ICON: f32 = 14.0;

pub struct Form<'d> {
    document: &'d Document,
    edits: Vec<Edit>,
    /// Where the values start on the screen.
    column: f32,
    /// Whether a table or a list that the file sets starts expanded.
    opens: bool,
}

/// One value of the form: what the file sets, and the default or inherited value that applies otherwise.
#[derive(Clone)]
struct Slot<'a> {
    key_path: KeyPath,
    written: Option<&'a Item>,
    fallback: Option<&'a Item>,
}

impl<'d> Form<'d> {
    pub fn show(ui: &mut Ui, document: &'d Document, shape: &Shape, table: KeyPath) -> Vec<Edit> {
        let (mut form, slot) = Self::at(ui, document, table);
        form.body(ui, shape, &slot);
        form.edits
    }

    /// Shows a form for some of a table's keys. The keys in `others` are left out.
    pub fn show_some(
        ui: &mut Ui,
        document: &'d Document,
        keys: &[Key],
        others: &[&str],
        key_path: KeyPath,
    ) -> Vec<Edit> {
        let (mut form, slot) = Self::at(ui, document, key_path);
        form.table(ui, keys, &slot, others);
        form.edits
    }

    fn at(ui: &Ui, document: &'d Document, key_path: KeyPath) -> (Self, Slot<'d>) {
        let (column, opens) = (ui.cursor().left() + LABEL_WIDTH, key_path != KeyPath::default());
        let slot = Slot { written: key_path.find(document.root()), key_path, fallback: None };
        (Self { document, edits: Vec::new(), column, opens }, slot)
    }

    /// The rows within a table or a list.
    fn body(&mut self, ui: &mut Ui, shape: &Shape, slot: &Slot<'_>) {
        match shape {
            Shape::Table(keys) => self.table(ui, &keys(), slot, &[]),
            Shape::Extensible(keys, table) => {
                let shape = Shape::Optional(Box::new(Shape::NameIn(table)));
                let extends = slot.key("extends");
                let about = "It starts as a copy of this type.";
                self.row(ui, "extends".into(), about, &shape, &extends);
                let parent =
                    || self.document.resolved()?.get(*table)?.get(extends.written?.as_str()?);
                self.table(ui, &keys(), &Slot { fallback: parent(), ..slot.clone() }, &["extends"]);
            }
            Shape::Named(inner) => {
                let mut names = Vec::from_iter(keys_in(slot.written));
                let inherited: Vec<_> =
                    keys_in(slot.fallback).filter(|it| !names.contains(it)).collect();
                names.extend(inherited);
                for &name in &names {
                    self.row(ui, name.into(), "", inner, &slot.key(name));
                }
                if let Some(name) = values::new_name(ui, Id::new(&slot.key_path), &names) {
                    let set = |value| Edit::Set(slot.key_path.key(&name), value);
                    self.edits.push(self.document.first_edit(inner, set));
                }
            }
            Shape::List(inner, most) => self.list(ui, inner, *most, slot),
            _ => {}
        }
    }

    fn table(&mut self, ui: &mut Ui, keys: &[Key], slot: &Slot<'_>, others: &[&str]) {
        for key in keys {
            let (inner, default) = (slot.key(key.name), key.default.as_deref());
            let default = default.and_then(|text| text.parse::<Value>().ok()).map(Item::Value);
            let inner = Slot { fallback: inner.fallback.or(default.as_ref()), ..inner };
            self.row(ui, key.name.into(), key.about, &key.shape, &inner);
        }
        let is_known =
            |name: &str| keys.iter().any(|key| key.name == name) || others.contains(&name);
        for name in keys_in(slot.written).filter(|name| !is_known(name)) {
            let label = RichText::new(name).color(ALARM);
            self.row(ui, label, "There is no such key.", &Shape::Any, &slot.key(name));
        }
    }

    fn list(&mut self, ui: &mut Ui, inner: &Shape, most: usize, slot: &Slot<'_>) {
        let (first, mut count) = (self.edits.len(), 0);
        while let Some(item) = slot.shown().and_then(|list| list.get(count)) {
            let item =
                Slot { key_path: slot.key_path.index(count), written: Some(item), fallback: None };
            count += 1;
            self.row(ui, count.to_string().into(), "", inner, &item);
        }
        if ui.add_enabled(count < most, Button::new("Add one")).clicked() {
            let push = |value| Edit::Push(slot.key_path.clone(), value);
            self.edits.push(self.document.first_edit(inner, push));
        }
        // A list replaces the inherited list as a whole, so the first change copies the inherited one.
        let inherited = slot.fallback.and_then(Item::as_array).filter(|it| !it.is_empty());
        if let Some(list) = inherited.filter(|_| slot.written.is_none() && self.edits.len() > first)
        {
            let copy = Value::from(list.clone()).decorated(" ", "");
            self.edits.insert(first, Edit::Set(slot.key_path.clone(), copy));
        }
    }

    fn row(&mut self, ui: &mut Ui, label: RichText, about: &str, whole: &Shape, slot: &Slot<'_>) {
        let (shape, is_optional) = match whole {
            Shape::Optional(inner) => (&**inner, true),
            other => (other, false),
        };
        let is_off =
            |item: &Item| is_optional && item.as_bool() == Some(false) && !fits(shape, item);
        let shown = slot.shown().filter(|item| !is_off(item));
        let (shape, other) = match (shape, shown) {
            (Shape::Either(both), Some(item)) => {
                let which = usize::from(fits(&both[1], item));
                (&both[which], Some(&both[1 - which]))
            }
            // A value of the wrong type can be repaired as text.
            (_, Some(item)) if !fits(shape, item) => (&Shape::Any, None),
            _ => (shape, None),
        };
        let is_table = matches!(shape, Shape::Table(_) | Shape::Extensible(..) | Shape::Named(_));
        let has_body = shown.is_some() && (is_table || matches!(shape, Shape::List(..)));
        let (id, root) = (Id::new(&slot.key_path).with("open"), self.document.root());
        let was_open =
            ui.data(|data| data.get_temp(id)).unwrap_or(self.opens && slot.written.is_some());
        let mut is_open = was_open;

        let line = |ui: &mut Ui| {
            is_open ^= self.label(ui, label, about, slot, has_body.then_some(was_open));
            let mut is_on = shown.is_some();
            if is_optional
                && ui.checkbox(&mut is_on, ()).on_hover_text("Whether it has a value").changed()
            {
                is_open = true;
                self.edits.push(match (is_on, slot.fallback) {
                    (true, None) => self
                        .document
                        .first_edit(shape, |value| Edit::Set(slot.key_path.clone(), value)),
                    (false, Some(_)) if !matches!(shape, Shape::Switch) => {
                        Edit::Set(slot.key_path.clone(), false.into())
                    }
                    _ => Edit::Remove(slot.key_path.clone()),
                });
            }
            let Some(item) = shown else { return };
            // The button comes first, as a text box takes all the space that is left.
            let turned = other.filter(|_| {
                ui.small_button("↔").on_hover_text("Write it in its other form").clicked()
            });
            let mut value = values::show(ui, shape, item, root);
            if let Some(other) = turned {
                (value, is_open) = (Some(convert(item, [shape, other], root)), true);
            }
            self.edits.extend(value.map(|value| Edit::Set(slot.key_path.clone(), value)));
        };
        let line = |ui: &mut Ui| {
            ui.horizontal(|ui| {
                // The button at the right is placed first, and the rest of the row takes the space that is left.
                ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                    let remove = Button::new("×").frame(false).min_size(vec2(ICON, ICON));
                    let removed = ui.add_visible(slot.written.is_some(), remove);
                    ui.with_layout(Layout::left_to_right(Align::Min), line);
                    removed.on_hover_text("Take it out of the file").clicked()
                })
            })
        };
        if ui.push_id(&slot.key_path, line).inner.inner.inner {
            self.edits.push(Edit::Remove(slot.key_path.clone()));
        }
        if is_open != was_open {
            ui.data_mut(|data| data.insert_temp(id, is_open));
        }
        if has_body && is_open {
            ui.indent(id, |ui| self.body(ui, shape, slot));
        }
    }

    /// Draws a row's label, dimmed unless the file sets the key. Returns whether a click expanded or collapsed the row.
    fn label(
        &self,
        ui: &mut Ui,
        text: RichText,
        about: &str,
        slot: &Slot<'_>,
        is_open: Option<bool>,
    ) -> bool {
        let width = (self.column - ui.cursor().left()).clamp(50.0, LABEL_WIDTH);
        let size = vec2(width, ui.spacing().interact_size.y);
        let (rect, response) = ui.allocate_exact_size(size, egui::Sense::CLICK);
        if let Some(is_open) = is_open {
            let icon =
                egui::Rect::from_center_size(rect.left_center() + vec2(5.0, 0.0), vec2(10.0, 10.0));
            let icon = response.clone().with_new_rect(icon);
            egui::collapsing_header::paint_default_icon(ui, f32::from(is_open), &icon);
        }
        let within = egui::UiBuilder::new().max_rect(rect.with_min_x(rect.left() + ICON));
        let text = if slot.written.is_some() { text } else { text.weak() };
        ui.new_child(within.layout(Layout::left_to_right(Align::Center)))
            .add(Label::new(text).truncate());
        let response =
            if about.is_empty() { response } else { response.on_hover_text(values::plain(about)) };
        is_open.is_some() && response.clicked()
    }
}

impl<'a> Slot<'a> {
    fn shown(&self) -> Option<&'a Item> {
        self.written.or(self.fallback)
    }

    fn key(&self, key: &str) -> Self {
        let [written, fallback] = [self.written, self.fallback].map(|table| table?.get(key));
        Self { key_path: self.key_path.key(key), written, fallback }
    }
}
