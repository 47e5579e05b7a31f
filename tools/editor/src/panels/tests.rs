//! Tests of the panels, with no window. A widget is found by its text in egui's output.

use std::fs;
use std::time::Duration;

use egui::{Context, Event, Key, Modifiers, Pos2, Rect, vec2};
use miniquad::MouseButton;
use tempfile::TempDir;
use throng_battle::{Battle, Outcome, Scenario, Shape, Simd, Team};
use throng_frontend::SetUp;
use throng_viewer::Input;

use super::{Editor, WindowRequest};
use crate::model::Document;

const TYPES: &str = r#"map.size = [30, 30]
armies = [{ unit = "archer", team = 0, count = 4, area = [2, 2, 8, 8] }]

[units.archer]
extends = "spearman"

[units.spearman]
health = 77
attack = { range = 1.25, damage = 12, cooldown = 1.5 }
"#;

struct Screen {
    folder: TempDir,
    editor: Editor,
    context: Context,
    input: Input,
    texts: Vec<(String, Pos2)>,
}

impl Screen {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("field.toml"), TYPES).unwrap();
        Self::open(folder)
    }

    /// A new editor of the same file, as after a crash of this one.
    fn reopened(self) -> Self {
        drop(self.editor);
        Self::open(self.folder)
    }

    fn open(folder: TempDir) -> Self {
        let context = super::context();
        let document = Document::open(&folder.path().join("field.toml")).unwrap();
        let (editor, input) = (Editor::new(document, SetUp::new(|_| {})), Input::of(&context));
        let mut screen = Self { folder, editor, context, input, texts: Vec::new() };
        screen.settle();
        screen
    }

    /// Runs a pass for each event, and then two more: one to measure the result and one to draw it.
    fn settle(&mut self) {
        let mut idle = 0;
        while idle < 2 {
            idle += u32::from(self.input.is_empty());
            let input = self.input.take(Rect::from_min_size(Pos2::ZERO, vec2(1400.0, 1300.0)));
            let output = self.context.run(input, |context| self.editor.show(context, false));
            let text = |clipped: egui::epaint::ClippedShape| match clipped.shape {
                egui::Shape::Text(it) => {
                    Some((it.galley.text().to_owned(), it.visual_bounding_rect().center()))
                }
                _ => None,
            };
            self.texts = output.shapes.into_iter().filter_map(text).collect();
        }
    }

    /// The position of the last text drawn with these words, which is the one on top.
    fn find(&self, text: &str) -> Pos2 {
        let found = self.texts.iter().rfind(|(shown, _)| shown == text);
        found.unwrap_or_else(|| panic!("no `{text}` in {:?}", self.texts)).1
    }

    fn click_at(&mut self, point: Pos2) {
        self.input.point(point.into());
        self.input.button(MouseButton::Left, true, point.into());
        self.input.button(MouseButton::Left, false, point.into());
        self.settle();
    }

    fn click(&mut self, text: &str) {
        self.click_at(self.find(text));
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.input.point(from.into());
        self.input.button(MouseButton::Left, true, from.into());
        self.settle();
        self.input.point(to.into());
        self.settle();
        self.input.button(MouseButton::Left, false, to.into());
        self.settle();
    }

    fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.input.tap(modifiers, key);
        self.settle();
    }

    /// Types over a value, and leaves the box open.
    fn retype(&mut self, old: &str, new: &str) {
        self.click(old);
        new.chars().for_each(|symbol| self.input.push(Event::Text(symbol.into())));
        self.settle();
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }
}

#[test]
fn a_form_has_every_declared_key_and_writes_only_what_is_changed() {
    let mut screen = Screen::new();
    let units = Scenario::keys().into_iter().find(|key| key.name == "units").unwrap().shape;
    let Shape::Named(unit) = units else { panic!("{units:?}") };
    let Shape::Extensible(keys, _) = *unit else { panic!("{unit:?}") };
    assert!(
        keys().windows(2).all(|pair| screen.find(pair[0].name).y < screen.find(pair[1].name).y)
    );
    assert!(!screen.editor.document.has_changes());

    // These two values are inherited. A value that is still being typed is saved too.
    screen.retype("77", "250");
    screen.click("attack");
    screen.retype("1.25 m", "9999");
    screen.key(Modifiers::COMMAND, Key::S);
    let own = "\"spearman\"\nhealth = 250\nattack = { range = 500 }\n";
    assert_eq!(screen.file("field.toml"), TYPES.replace("\"spearman\"\n", own));
    screen.click("Undo");
    screen.click_at(Pos2::new(screen.find("250").x - 12.0, screen.find("attack").y));
    screen.click("Save");
    assert!(screen.file("field.toml").contains("health = 250\nattack = false\n"));
    (0..2).for_each(|_| screen.click("Undo"));
    screen.click("Save");
    assert_eq!(screen.file("field.toml"), TYPES);

    screen.click("Scenario");
    Scenario::keys().iter().take(20).for_each(|key| _ = screen.find(key.name));
    // A list that the rules leave out while it is empty.
    screen.click("bodies");
    screen.click("Add one");
    screen.click("Save");
    assert_eq!(
        screen.file("field.toml"),
        format!("{TYPES}\n[[bodies]]\nat = [0, 0]\nsize = [1, 1, 1]\n")
    );
}

#[test]
fn a_trigger_that_is_wired_with_the_pointer_plays_as_it_reads() {
    let mut screen = Screen::new();
    for text in ["Graphs", "New trigger", "+ actions", "draw", "+ actions", "win"] {
        screen.click(text);
    }
    let outcome = |screen: &Screen| {
        let mut battle =
            Battle::new(&screen.editor.document.scenario().unwrap(), Simd::OFF).unwrap();
        battle.step(&mut ());
        battle.script_failure().ok_or(battle.outcome()).unwrap_err()
    };
    // The two actions swap places.
    screen.drag(screen.find("draw"), screen.find("actions"));
    assert!(screen.find("win").y < screen.find("draw").y);
    screen.click("win");
    screen.retype("0", "7");
    assert_eq!(outcome(&screen), Some(Outcome::Victory(Team(7))));

    for text in ["+ conditions", "script", "Put within", "none", "Save"] {
        screen.click(text);
    }
    assert_ne!(outcome(&screen), Some(Outcome::Victory(Team(7))));
    let trigger = r#"
[[triggers]]
event = { node = "start" }
actions = [{ node = "win", team = 7 }, { node = "draw" }]
conditions = [{ node = "none", of = [{ node = "script", text = "true" }] }]
"#;
    assert_eq!(screen.file("field.toml"), format!("{TYPES}{trigger}"));

    screen.click("Delete");
    assert_eq!(outcome(&screen), Some(Outcome::Victory(Team(7))));
}

#[test]
fn a_box_of_text_with_a_button_beside_it_does_not_widen_the_panel() {
    let mut screen = Screen::new();
    let tab = screen.find("Graphs");
    for text in ["Graphs", "New field"] {
        screen.click(text);
    }
    screen.find("↔");
    assert_eq!(screen.find("Graphs"), tab);
}

#[test]
fn closing_asks_until_the_work_is_safe() {
    let mut screen = Screen::new();
    screen.retype("77", "5");
    screen.key(Modifiers::COMMAND, Key::Q);
    screen.click("Cancel");
    fs::write(screen.folder.path().join("field.toml"), "# Another's.\n").unwrap();
    screen.key(Modifiers::COMMAND, Key::Q);
    screen.click("Save");
    screen.find("The file has changed");
    screen.click("Save as…");
    assert!(screen.editor.request.is_none());
    screen.key(Modifiers::NONE, Key::Enter);
    assert!(matches!(screen.editor.request, Some(WindowRequest::Close)));
    assert_eq!(screen.file("field.toml"), "# Another's.\n");
    assert!(screen.file("field-2.toml").contains("health = 5\n"));
}

#[test]
fn a_window_that_goes_unasked_leaves_its_changes_in_another_file() {
    for is_discarded in [false, true] {
        let mut screen = Screen::new();
        screen.retype("77", "5");
        if is_discarded {
            screen.key(Modifiers::COMMAND, Key::Q);
            screen.click("Discard them");
        }
        screen.editor.end().unwrap();
        let kept = fs::read_to_string(screen.folder.path().join("field.unsaved.toml"));
        assert_eq!(
            kept.ok().map(|text| text.contains("health = 5\n")),
            (!is_discarded).then_some(true)
        );
        assert_eq!(screen.file("field.toml"), TYPES);
    }
}

#[test]
fn work_is_autosaved_and_the_next_editor_offers_it() {
    const OFFER: &str = "Recover the unsaved work?";
    let mut screen = Screen::new();
    let recovery = screen.folder.path().join("field.unsaved.toml");
    screen.retype("77", "5");
    for (seconds, is_kept) in [(100.0, false), (100.9, false), (101.0, true)] {
        screen.editor.autosave_if_due(Duration::from_secs_f64(seconds));
        assert_eq!(recovery.exists(), is_kept);
    }

    // After `Cancel`, the recovery file stays, whatever this editor then does.
    let mut screen = screen.reopened();
    screen.find(OFFER);
    screen.click("Cancel");
    screen.retype("77", "6");
    screen.key(Modifiers::COMMAND, Key::P);
    assert!(screen.file("field.unsaved-2.toml").contains("health = 6\n"));
    screen.key(Modifiers::COMMAND, Key::Q);
    screen.click("Discard them");

    let mut screen = screen.reopened();
    screen.click("Recover it");
    screen.find("unsaved changes");
    assert_eq!(screen.file("field.toml"), TYPES);
    screen.click("Save");
    assert!(screen.file("field.toml").contains("health = 5\n"));
    assert_eq!(fs::read_dir(screen.folder.path()).unwrap().count(), 1);
    assert!(screen.reopened().texts.iter().all(|(text, _)| text != OFFER));
}
