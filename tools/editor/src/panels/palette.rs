//! The left panel: the tools, their settings, and a list of what is on the map.

use egui::{Button, ComboBox, DragValue, Grid, Key, RichText, ScrollArea, TextWrapMode, Ui};
use throng_battle::{Scenario, Team};
use throng_viewer::{GOLD, colour_of};
use toml_edit::Item;

use super::Editor;
use super::map_painter::colour;
use super::side::Tab;
use crate::model::{MapObject, ObjectKind, Tool, ToolState, names};

/// The largest radius of a brush, in cells.
pub const MAX_RADIUS: u32 = 64;

/// A tool, its label, its key, and what it does.
type Entry = (Tool, &'static str, Key, &'static str);

#[rustfmt::skip]
const TOOLS: [(&str, &[Entry]); 2] = [
    ("Place", &[
        (Tool::Select, "Select", Key::V, "Drag a thing, a corner or a goal. A right click sets the army's goal."),
        (Tool::Add(ObjectKind::Army), "Army", Key::A, "Click, or drag out its area."),
        (Tool::Goal, "Goal", Key::G, "Click where the selected army is to march."),
        (Tool::Add(ObjectKind::Obstacle), "Obstacle", Key::O, "Drag out a wall that can come and go."),
        (Tool::Add(ObjectKind::Building), "Building", Key::B, "Click to place a structure."),
        (Tool::Add(ObjectKind::Body), "Body", Key::D, "Click to place a loose body."),
        (Tool::Add(ObjectKind::Field), "Field", Key::F, "Click to place a field. It acts on buildings."),
    ]),
    ("Paint", &[
        (Tool::Wall, "Wall", Key::W, "Drag to paint walls."),
        (Tool::Raise, "Raise", Key::R, "Drag to raise the ground. Red cells are too steep to walk on."),
        (Tool::Cost, "Cost", Key::C, "Drag to paint ground that routes shun."),
        (Tool::Lower, "Lower", Key::L, "Drag to lower the ground."),
        (Tool::Erase, "Erase", Key::E, "Drag to clear walls and costs."),
        (Tool::Level, "Level", Key::T, "Drag to spread the height that you start on."),
    ]),
];

pub fn all_tools() -> impl Iterator<Item = Entry> {
    TOOLS.into_iter().flat_map(|(_, tools)| tools).copied()
}

impl Editor {
    pub(super) fn palette(&mut self, ui: &mut Ui) {
        let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
        for (heading, tools) in TOOLS {
            ui.colored_label(GOLD, heading);
            for pair in tools.chunks(2) {
                ui.horizontal(|ui| {
                    for &(tool, label, key, _) in pair {
                        let button = Button::new(label)
                            .shortcut_text(key.name())
                            .selected(self.tools.tool == tool);
                        if ui.add(button.min_size([width, 22.0].into())).clicked() {
                            self.tools.tool = tool;
                        }
                    }
                });
            }
            ui.add_space(4.0);
        }
        let entry = all_tools().find(|&(tool, ..)| tool == self.tools.tool);
        ui.weak(entry.map_or("", |(.., hint)| hint));
        Grid::new("settings").show(ui, |ui| settings(ui, &mut self.tools, self.document.root()));
        ui.separator();
        ui.colored_label(GOLD, "On the map");
        self.list(ui);
    }

    fn list(&mut self, ui: &mut Ui) {
        let root = self.document.root();
        let of =
            |kind: ObjectKind| (0..kind.count(root)).map(move |index| MapObject { kind, index });
        let objects: Vec<_> = ObjectKind::ALL.into_iter().flat_map(of).collect();
        let height = ui.spacing().interact_size.y;
        let area = ScrollArea::vertical().auto_shrink(false);
        area.show_rows(ui, height, objects.len(), |ui, rows| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
            for marker in objects[rows].iter().filter_map(|object| object.marker(root)) {
                let label = (RichText::new("■").color(colour(&marker)), &marker.label);
                if ui.selectable_label(self.tools.selected == Some(marker.object), label).clicked()
                {
                    (self.tools.selected, self.side.tab) = (Some(marker.object), Tab::Selection);
                }
            }
        });
    }
}

fn settings(ui: &mut Ui, tools: &mut ToolState, root: &Item) {
    let row = |ui: &mut Ui, label: RichText, value: DragValue<'_>| {
        ui.label(label);
        ui.add(value);
        ui.end_row();
    };
    if let Some(which) = tools.tool.brush() {
        let radius = DragValue::new(&mut tools.radii[which]).range(0..=MAX_RADIUS).speed(0.1);
        row(ui, "Radius in cells".into(), radius);
    }
    match tools.tool {
        Tool::Cost => row(ui, "Cost".into(), DragValue::new(&mut tools.cost).range(2..=254)),
        Tool::Raise | Tool::Lower => {
            let lift = DragValue::new(&mut tools.lift).range(0.1..=100.0).speed(0.1).suffix(" m");
            row(ui, "By".into(), lift);
        }
        Tool::Add(ObjectKind::Army) => {
            pick(ui, &mut tools.unit, &names(root, "units"));
            let team = RichText::new("Team").color(colour_of(Team(tools.team)));
            row(ui, team, DragValue::new(&mut tools.team).speed(0.05));
            let count = DragValue::new(&mut tools.count).range(1..=Scenario::MAX_UNITS);
            row(ui, "Count".into(), count);
        }
        Tool::Add(ObjectKind::Building) => {
            pick(ui, &mut tools.structure, &names(root, "structures"))
        }
        _ => {}
    }
}

fn pick(ui: &mut Ui, chosen: &mut String, names: &[&str]) {
    let shown = names.iter().find(|&&name| name == chosen).or(names.first());
    ui.label("Type");
    let list = ComboBox::from_id_salt("type").truncate();
    list.selected_text(*shown.unwrap_or(&"a new one")).show_ui(ui, |ui| {
        names.iter().for_each(|&name| _ = ui.selectable_value(chosen, name.to_owned(), name));
    });
    ui.end_row();
}
