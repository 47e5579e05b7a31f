//! Tests of the model, with no window. The engine's scenario reader checks what was saved.

mod files;
mod graphs;
mod map;
mod text;

use std::fs;
use std::path::PathBuf;

use glam::Vec2;
use tempfile::TempDir;
use throng_battle::{Battle, Scenario, Simd};

use super::{Document, Edit, KeyPath, Tool, ToolState};

/// Level ground of 40 by 20 m.
const FIELD: &str = r#"# A field.
seed = 3

[map]
size = [20, 10] # In cells.
cell = 2.0

[units.walker]
speed = 4.0 # Brisk.

# The only army.
[[armies]]
unit = "walker"
team = 0
count = 10
area = [2, 2, 8, 8]
goal = [37, 5]
"#;

struct Fixture {
    folder: TempDir,
    document: Document,
    tools: ToolState,
}

impl Fixture {
    fn new(contents: impl AsRef<[u8]>) -> Self {
        Self::beside(contents, &[])
    }

    /// Opens a scenario that has other files in its folder.
    fn beside(contents: impl AsRef<[u8]>, others: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        others.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        fs::write(folder.path().join("field.toml"), contents).unwrap();
        let document = Document::open(&folder.path().join("field.toml")).unwrap();
        Self { folder, document, tools: ToolState::default() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn text(&self) -> &str {
        self.document.draft().source.text()
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.folder.path()).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    fn step(&mut self, edit: Edit) {
        self.document.edit(vec![edit]);
        self.document.end_step();
    }

    fn set(&mut self, keys: &[&str], value: &str) {
        self.step(Edit::Set(KeyPath::of(keys), value.parse().unwrap()));
    }

    /// Presses at the first position, and drags through the rest.
    fn drag(&mut self, tool: Tool, positions: &[[f32; 2]]) {
        self.tools.tool = tool;
        self.tools.press(&mut self.document, positions[0].into(), 0.5);
        positions[1..].iter().for_each(|&it| self.tools.drag(&mut self.document, Vec2::from(it)));
        self.tools.release(&mut self.document);
    }

    fn save(&mut self) -> Scenario {
        let path = self.document.path().to_owned();
        self.document.save(&path, false).unwrap();
        Scenario::load(path).unwrap()
    }
}

/// The column and row of each wall.
fn walls(scenario: &Scenario) -> Vec<(u32, u32)> {
    let battle = Battle::new(scenario, Simd::OFF).unwrap();
    let map = battle.map();
    map.costs().cells().filter(|&cell| map.is_built(cell)).map(|cell| (cell.x, cell.y)).collect()
}
