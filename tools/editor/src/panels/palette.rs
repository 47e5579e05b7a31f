//! The left panel: the tools, their settings, and a list of what is on the map.

use egui::{Button, ComboBox, DragValue, Grid, Key, RichText, ScrollArea, TextWrapMode, Ui};
use throng_battle::{Scenario, Team};
use throng_viewer::{GOLD, colour_of};
use toml_edit::Item;

use super::Editor;
use super::chart::colour;
use super::side::Tab;
use crate::model::{Hand, Sort, Thing, Tool, names};

/// The largest radius of a brush, in cells.
pub const MAX_RADIUS: u32 = 64;

/// A tool, its label, its key, and what it does.
type Entry = (Tool, &'static str, Key, &'static str);

#[rustfmt::skip]
pub const TOOLS: [(&str, &[Entry]); 2] = [
    ("Place", &[
        (Tool::Select, "Select", Key::V, "Drag a thing, a corner or a goal. A right click sets the army's goal."),
        (Tool::Add(Sort::Army), "Army", Key::A, "Click, or drag out its area."),
        (Tool::Goal, "Goal", Key::G, "Click where the selected army is to march."),
        (Tool::Add(Sort::Obstacle), "Obstacle", Key::O, "Drag out a wall that can come and go."),
        (Tool::Add(Sort::Building), "Building", Key::B, "Click to place a structure."),
        (Tool::Add(Sort::Body), "Body", Key::D, "Click to place a loose body."),
        (Tool::Add(Sort::Field), "Field", Key::F, "Click to place a field. It acts on buildings."),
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
                            .selected(self.hand.tool == tool);
                        if ui.add(button.min_size([width, 22.0].into())).clicked() {
                            self.hand.tool = tool;
                        }
                    }
                });
            }
            ui.add_space(4.0);
        }
        let entry = TOOLS.iter().flat_map(|(_, tools)| *tools).find(|it| it.0 == self.hand.tool);
        ui.weak(entry.map_or("", |it| it.3));
        Grid::new("settings").show(ui, |ui| settings(ui, &mut self.hand, self.document.root()));
        ui.separator();
        ui.colored_label(GOLD, "On the map");
        self.list(ui);
    }

    fn list(&mut self, ui: &mut Ui) {
        let root = self.document.root();
        let of = |sort: Sort| (0..sort.count(root)).map(move |index| Thing { sort, index });
        let things: Vec<_> = Sort::ALL.into_iter().flat_map(of).collect();
        let height = ui.spacing().interact_size.y;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            height,
            things.len(),
            |ui, rows| {
                ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
                for mark in things[rows].iter().filter_map(|thing| thing.mark(root)) {
                    let label = (RichText::new("■").color(colour(&mark)), &mark.label);
                    if ui.selectable_label(self.hand.selected == Some(mark.thing), label).clicked()
                    {
                        (self.hand.selected, self.side.tab) = (Some(mark.thing), Tab::Selection);
                    }
                }
            },
        );
    }
}

fn settings(ui: &mut Ui, hand: &mut Hand, root: &Item) {
    let row = |ui: &mut Ui, label: RichText, value: DragValue<'_>| {
        ui.label(label);
        ui.add(value);
        ui.end_row();
    };
    if let Some(which) = hand.tool.brush() {
        let radius = DragValue::new(&mut hand.radii[which]).range(0..=MAX_RADIUS).speed(0.1);
        row(ui, "Radius in cells".into(), radius);
    }
    match hand.tool {
        Tool::Cost => row(ui, "Cost".into(), DragValue::new(&mut hand.cost).range(2..=254)),
        Tool::Raise | Tool::Lower => row(
            ui,
            "By".into(),
            DragValue::new(&mut hand.lift).range(0.1..=100.0).speed(0.1).suffix(" m"),
        ),
        Tool::Add(Sort::Army) => {
            pick(ui, &mut hand.unit, &names(root, "units"));
            let team = RichText::new("Team").color(colour_of(Team(hand.team)));
            row(ui, team, DragValue::new(&mut hand.team).speed(0.05));
            row(ui, "Count".into(), DragValue::new(&mut hand.count).range(1..=Scenario::MAX_UNITS));
        }
        Tool::Add(Sort::Building) => pick(ui, &mut hand.structure, &names(root, "structures")),
        _ => {}
    }
}

fn pick(ui: &mut Ui, chosen: &mut String, names: &[&str]) {
    let shown = names.iter().find(|&&name| name == chosen).or(names.first());
    ui.label("Type");
    ComboBox::from_id_salt("type")
        .truncate()
        .selected_text(*shown.unwrap_or(&"a new one"))
        .show_ui(ui, |ui| {
            names.iter().for_each(|&name| _ = ui.selectable_value(chosen, name.to_owned(), name));
        });
    ui.end_row();
}
