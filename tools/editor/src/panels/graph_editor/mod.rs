//! The node graph editor: a trigger or a field in the middle, and its selected block's form on the right.

mod drawing;
mod layout;

use egui::{ComboBox, ScrollArea, Ui};
use throng_battle::{Key, Scenario, Shape};
use throng_frontend::toml_items::items;

use super::form::Form;
use super::values::plain;
use crate::model::{Block, Document, Edit, KeyPath, graphs, initial_value};

#[derive(Default)]
pub struct GraphEditor {
    /// The root of the graph that is shown, and the selected block in it.
    graph: KeyPath,
    selected: Option<KeyPath>,
}

impl GraphEditor {
    pub fn show(&mut self, ui: &mut Ui, document: &Document) -> Vec<Edit> {
        let Some(graph) = self.shown(graphs(document.root())) else {
            ui.centered_and_justified(|ui| ui.weak("There are no triggers or fields yet."));
            return Vec::new();
        };
        let area = ScrollArea::both().id_salt(&graph.key_path).auto_shrink(false);
        area.show(ui, |ui| drawing::show(ui, &graph, &mut self.selected, document.root())).inner
    }

    pub fn side(&mut self, ui: &mut Ui, document: &Document) -> Vec<Edit> {
        let (all, mut edits) = (graphs(document.root()), Vec::new());
        ui.horizontal(|ui| {
            let shown = all.iter().find(|it| it.key_path == self.graph).or(all.first());
            let title = shown.map_or("none yet", |it| &it.title);
            let list = ComboBox::from_id_salt("graph").width(130.0).truncate();
            list.selected_text(title).show_ui(ui, |ui| {
                for graph in &all {
                    ui.selectable_value(&mut self.graph, graph.key_path.clone(), &graph.title);
                }
            });
            for (label, list) in [("New trigger", "triggers"), ("New field", "fields")] {
                if ui.button(label).clicked() {
                    edits.extend(self.add(list, document));
                }
            }
        });
        ui.separator();
        match self.shown(all).filter(|_| edits.is_empty()) {
            Some(graph) => self.block(ui, &graph, document),
            None => edits,
        }
    }

    pub fn delete(&mut self) -> Vec<Edit> {
        Vec::from_iter(self.selected.take().map(Edit::Remove))
    }

    fn shown(&self, mut all: Vec<Block>) -> Option<Block> {
        let at = all.iter().position(|graph| graph.key_path == self.graph).unwrap_or(0);
        (at < all.len()).then(|| all.swap_remove(at))
    }

    fn add(&mut self, list: &str, document: &Document) -> Option<Edit> {
        let root = document.root();
        let key = Scenario::keys().into_iter().find(|it| it.name == list)?;
        let Shape::List(shape, _) = key.shape else { return None };
        let count = items(root.get(list)).count();
        (self.graph, self.selected) = (KeyPath::of(&[list]).index(count), None);
        Some(Edit::Push(KeyPath::of(&[list]), initial_value(&shape, root)))
    }

    /// The form of the selected block, or else of the root.
    fn block(&mut self, ui: &mut Ui, graph: &Block, document: &Document) -> Vec<Edit> {
        self.selected.take_if(|key_path| graph.find(key_path).is_none());
        let block =
            self.selected.as_ref().and_then(|key_path| graph.find(key_path)).unwrap_or(graph);
        let (root, mut edits) = (document.root(), Vec::new());
        ui.horizontal(|ui| {
            ui.heading(&block.title);
            edits.extend(menu(ui, "Change to", &block.kinds, |kind| block.changed_to(kind, root)));
            edits.extend(menu(ui, "Put within", &block.kinds, |kind| block.wrapped_in(kind, root)));
            if ui.button("Delete").clicked() {
                self.selected = None;
                edits.push(Edit::Remove(block.key_path.clone()));
            }
        });
        if let Some(kind) = block.kinds.iter().find(|kind| kind.name == block.title) {
            ui.weak(plain(kind.about));
        }
        let wired = Vec::from_iter(block.sockets.iter().map(|it| it.key).chain(["node"]));
        let form = |ui: &mut Ui| {
            Form::show_some(ui, document, &block.keys, &wired, block.key_path.clone())
        };
        let area = ScrollArea::vertical().id_salt(&block.key_path).auto_shrink(false);
        edits.extend(area.show(ui, form).inner);
        edits
    }
}

/// A menu of the node kinds for which `edit` gives an edit. It is hidden if there are none.
fn menu(
    ui: &mut Ui,
    label: &str,
    kinds: &[Key],
    edit: impl Fn(&Key) -> Option<Edit>,
) -> Option<Edit> {
    let offered = Vec::from_iter(kinds.iter().filter(|kind| edit(kind).is_some()).cloned());
    if offered.is_empty() {
        return None;
    }
    edit(ui.menu_button(label, |ui| choose(ui, &offered)).inner??)
}

fn choose<'k>(ui: &mut Ui, kinds: &'k [Key]) -> Option<&'k Key> {
    let clicked = |kind: &&Key| ui.button(kind.name).on_hover_text(plain(kind.about)).clicked();
    kinds.iter().filter(clicked).fold(None, |_, kind| Some(kind))
}
