//! The right panel. Each tab is a function that reads the document and returns edits.

use egui::{Button, ComboBox, Id, ScrollArea, Ui};
use throng_battle::{Key, Scenario, Shape};
use throng_viewer::inspector::{self, Focus};

use super::Editor;
use super::form::Form;
use super::values::new_name;
use crate::model::{Document, Edit, KeyPath, MapObject, names};

const NO_PAGE: &str =
    "The inspector shows the battle before its first tick, once it can be set up.";

#[derive(Default)]
pub struct Side {
    pub tab: Tab,
    pub focus: Focus,
    /// The top-level table of types that is shown, and the name of one in it.
    table: String,
    name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    Selection,
    #[default]
    Types,
    Scenario,
    Graphs,
    Inspector,
}

impl Editor {
    pub(super) fn side(&mut self, ui: &mut Ui) {
        let (side, document) = (&mut self.side, &self.document);
        ui.horizontal(|ui| {
            for tab in [Tab::Selection, Tab::Types, Tab::Scenario, Tab::Graphs, Tab::Inspector] {
                ui.selectable_value(&mut side.tab, tab, format!("{tab:?}"));
            }
        });
        ui.separator();
        self.tools.selected.take_if(|object| object.marker(document.root()).is_none());
        let edits = match side.tab {
            Tab::Selection => selection(ui, document, &mut self.tools.selected),
            Tab::Types => types(ui, document, side),
            Tab::Scenario => form(ui, document, &Shape::Table(Scenario::keys), KeyPath::default()),
            Tab::Graphs => self.graph_editor.side(ui, document),
            Tab::Inspector => {
                match &self.preview.page {
                    Some(page) => {
                        if let Some(focus) = inspector::show(ui, &side.focus, page) {
                            side.focus = focus;
                        }
                    }
                    None => _ = ui.weak(NO_PAGE),
                }
                Vec::new()
            }
        };
        self.document.edit(edits);
    }
}

fn selection(ui: &mut Ui, document: &Document, selected: &mut Option<MapObject>) -> Vec<Edit> {
    let key =
        selected.and_then(|it| Scenario::keys().into_iter().find(|key| key.name == it.kind.key()));
    let (Some(object), Some(Key { name, shape: Shape::List(shape, _), .. })) = (*selected, key)
    else {
        ui.weak("Select something on the map, or in the list on the left.");
        return Vec::new();
    };
    let heading = ui.horizontal(|ui| {
        ui.heading(format!("{name}, number {}", object.index + 1));
        ui.button("Delete").clicked()
    });
    if heading.inner {
        *selected = None;
        return vec![Edit::Remove(object.key_path())];
    }
    form(ui, document, &shape, object.key_path())
}

/// The tab of types. It edits any top-level table whose entries are named tables.
fn types(ui: &mut Ui, document: &Document, side: &mut Side) -> Vec<Edit> {
    let entries = |key: Key| match key.shape {
        Shape::Named(shape) if matches!(*shape, Shape::Table(_) | Shape::Extensible(..)) => {
            Some((key.name, shape))
        }
        _ => None,
    };
    let root = document.root();
    let tables = Vec::from_iter(Scenario::keys().into_iter().filter_map(entries));
    let (table, shape) = tables.iter().find(|(name, _)| *name == side.table).unwrap_or(&tables[0]);
    let (known, mut edits) = (names(root, table), Vec::new());
    let name = known.iter().find(|&&name| name == side.name).or(known.first()).copied();
    ui.horizontal(|ui| {
        ComboBox::from_id_salt("table").width(90.0).selected_text(*table).show_ui(ui, |ui| {
            for &(name, _) in &tables {
                ui.selectable_value(&mut side.table, name.into(), name);
            }
        });
        let list = ComboBox::from_id_salt("name").width(120.0).truncate();
        list.selected_text(name.unwrap_or("none yet")).show_ui(ui, |ui| {
            for &name in &known {
                ui.selectable_value(&mut side.name, name.into(), name);
            }
        });
        if ui.add_enabled(name.is_some(), Button::new("Delete")).clicked() {
            edits.extend(name.map(|name| Edit::Remove(KeyPath::of(&[table, name]))));
        }
    });
    if let Some(new) = new_name(ui, Id::new("new type"), &known) {
        edits.push(
            document.first_edit(shape, |value| Edit::Set(KeyPath::of(&[table, &new]), value)),
        );
        side.name = new;
    }
    ui.separator();
    match name.filter(|_| edits.is_empty()) {
        Some(name) => form(ui, document, shape, KeyPath::of(&[table, name])),
        None => edits,
    }
}

fn form(ui: &mut Ui, document: &Document, shape: &Shape, key_path: KeyPath) -> Vec<Edit> {
    let area = ScrollArea::vertical().id_salt(&key_path).auto_shrink(false);
    area.show(ui, |ui| Form::show(ui, document, shape, key_path)).inner
}
