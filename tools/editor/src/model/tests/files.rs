//! Opening and saving lose nothing.

use std::fs;
use std::path::Path;

use throng_battle::Scenario;

use super::super::{Document, Leftover, Unsaved};
use super::{Bench, FIELD, Tool, walls};

const MOVING_AI: &[u8] =
    b"type octile\nheight 5\nwidth 6\nmap\n......\n......\n......\n......\n.....T\n";

fn with_file(name: &str) -> String {
    FIELD.replace("size = [20, 10]", &format!("file = \"{name}\""))
}

impl Bench {
    fn wall(&mut self, column: u8) {
        self.hand.radii = [0, 0];
        self.drag(Tool::Wall, &[[2.0 * f32::from(column) + 1.0, 1.0]]);
    }
}

#[test]
fn a_file_keeps_its_encoding_its_mark_and_its_line_ends() {
    let spellings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for spell in spellings {
        let mut bench = Bench::new(spell(FIELD));
        bench.set(&["units", "walker", "tags"], "[\"été\"]");
        bench.save();
        let expected = spell(&FIELD.replace("Brisk.\n", "Brisk.\ntags = [\"été\"]\n"));
        assert_eq!(fs::read(bench.path("field.toml")).unwrap(), expected);
        assert!(!bench.document.has_changes());
    }
}

#[test]
fn painting_never_changes_a_map_that_is_there() {
    let mut bench = Bench::beside(with_file("rooms.map"), &[("rooms.map", MOVING_AI)]);
    bench.wall(4);
    assert_eq!(walls(&bench.save()), [(4, 0), (5, 4)]);
    assert_eq!(fs::read(bench.path("rooms.map")).unwrap(), MOVING_AI);

    // A copy now shares the picture, which must outlive later saves. The later pictures do not pile up.
    fs::copy(bench.path("field.toml"), bench.path("copy.toml")).unwrap();
    for column in [0, 1, 2] {
        bench.wall(column);
        bench.save();
    }
    bench.set(&["seed"], "4");
    assert_eq!(walls(&bench.save()).len(), 5);
    assert_eq!(walls(&Scenario::load(bench.path("copy.toml")).unwrap()), [(4, 0), (5, 4)]);
    assert_eq!(
        bench.files(),
        ["copy.toml", "field.costs-2.png", "field.costs.png", "field.toml", "rooms.map"]
    );

    // Undo goes back past saves, to paint whose picture is gone and then to the first map.
    (0..2).for_each(|_| bench.document.undo());
    assert_eq!(walls(&bench.save()), [(0, 0), (1, 0), (4, 0), (5, 4)]);
    (0..3).for_each(|_| bench.document.undo());
    assert_eq!(walls(&bench.save()), [(5, 4)]);
    assert_eq!(bench.text(), with_file("rooms.map"));
}

#[test]
fn a_file_that_has_changed_is_replaced_only_when_that_is_asked_for() {
    let (mut bench, theirs) = (Bench::new(FIELD), FIELD.replace("seed = 3", "seed = 8"));
    let (own, other) = (bench.path("field.toml"), bench.path("other.toml"));
    bench.wall(9);
    for path in [&own, &other] {
        fs::write(path, &theirs).unwrap();
        assert!(matches!(bench.document.save(path, false), Err(Unsaved::Taken)));
        assert_eq!(fs::read_to_string(path).unwrap(), theirs);
    }
    assert_eq!(bench.files(), ["field.toml", "other.toml"]);
    bench.document.reload().unwrap();
    assert!(bench.text() == theirs && !bench.document.has_changes());
    bench.document.undo();
    assert_eq!(walls(&bench.save()), [(9, 0)]);
    bench.document.save(&other, true).unwrap();
    assert_eq!(walls(&Scenario::load(other).unwrap()), [(9, 0)]);
}

#[test]
fn a_save_that_fails_changes_nothing_and_another_folder_will_do() {
    let text = with_file("rooms.map").replace("speed = 4.0", "look = { model = \"ox.glb\" }");
    let mut bench = Bench::beside(&text, &[("rooms.map", MOVING_AI), ("ox.glb", b"")]);
    bench.drag(Tool::Raise, &[[5.0, 5.0]]);
    let (own, draft, files) =
        (bench.path("field.toml"), bench.document.draft().clone(), bench.files());
    let mut permissions = fs::metadata(&own).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&own, permissions).unwrap();
    // The last path's name is too long, though the name of its picture is not.
    let long = bench.path(&format!("a.{}", "b".repeat(300)));
    for path in [own.clone(), bench.path("missing/field.toml"), bench.path(""), long] {
        assert!(matches!(bench.document.save(&path, true), Err(Unsaved::Failed(_))), "{path:?}");
        assert!(bench.document.draft() == &draft && bench.document.has_changes());
        assert!(bench.document.path() == own && bench.files() == files);
    }
    assert_eq!(fs::read_to_string(&own).unwrap(), text);

    let elsewhere = tempfile::tempdir().unwrap();
    bench.document.save(&elsewhere.path().join("moved.toml"), false).unwrap();
    let moved = Scenario::load(elsewhere.path().join("moved.toml")).unwrap();
    let named =
        [bench.path("rooms.map"), elsewhere.path().join("moved.heights.png"), bench.path("ox.glb")];
    let whole = |path: &Path| path.canonicalize().unwrap();
    assert!(moved.files().map(whole).eq(named.iter().map(|it| whole(it))));
    assert!(moved.cells().unwrap().1.is_some());
    bench.document.undo();
    assert_eq!(walls(&bench.save()), [(5, 4)]);
}

#[test]
fn a_save_to_another_folder_names_the_files_from_there() {
    let text = |up: &str| {
        let look = format!("look = {{ model = \"{up}ox.glb\", team_mask = \"Cloth\" }}");
        with_file(&format!("{up}rooms.map")).replace("speed = 4.0", &look)
    };
    let files: [(_, &[u8]); 2] = [("rooms.map", MOVING_AI), ("ox.glb", b"")];
    let mut bench = Bench::beside(text(""), &files);
    bench.set(&["seed"], "4");
    for (folder, up) in [("a/b", "../../"), ("c", "../"), ("", "")] {
        fs::create_dir_all(bench.path(folder)).unwrap();
        let to = bench.path(folder).join("copy.toml");
        bench.document.save(&to, false).unwrap();
        assert_eq!(fs::read_to_string(&to).unwrap(), text(up).replace("seed = 3", "seed = 4"));
        assert_eq!(walls(&Scenario::load(to).unwrap()), [(5, 4)]);
        bench.document.undo();
        assert_eq!(bench.text(), text(up));
        bench.document.redo();
    }

    bench.document = Document::open(&bench.path("a/b/copy.toml")).unwrap();
    let absolute = bench.path("ox.glb").to_str().unwrap().replace('\\', "/");
    bench.set(&["units", "walker", "look", "model"], &format!("'{absolute}'"));
    let elsewhere = tempfile::tempdir().unwrap();
    bench.document.save(&elsewhere.path().join("far.toml"), false).unwrap();
    let name = bench.folder.path().file_name().unwrap().to_str().unwrap();
    assert!(bench.text().contains(&format!("file = \"../{name}/rooms.map\"")), "{}", bench.text());
    assert!(bench.text().contains(&format!("model = '{absolute}'")));
}

#[test]
fn autosaved_paint_is_recovered_and_then_saved_under_the_scenarios_own_name() {
    let mut bench = Bench::beside(with_file("rooms.map"), &[("rooms.map", MOVING_AI)]);
    let own = bench.path("field.toml");
    bench.drag(Tool::Raise, &[[5.0, 5.0]]);
    for column in [0, 1, 2] {
        bench.wall(column);
        bench.document.autosave().unwrap();
    }
    assert!(bench.document.has_changes() && bench.document.path() == own);
    assert_eq!(bench.files().len(), 5, "pictures do not pile up: {:?}", bench.files());
    assert!(Leftover::find(&own).is_none(), "its editor is still open");

    let lost = bench.document.draft().clone();
    bench.document = Document::open(&own).unwrap();
    bench.document.recover(&Leftover::find(&own).unwrap()).unwrap();
    assert!(*bench.document.draft() == lost && Leftover::find(&own).is_none());
    bench.document.undo();
    assert!(!bench.document.has_changes());
    bench.document.redo();
    assert_eq!(walls(&bench.save()), [(0, 0), (1, 0), (2, 0), (5, 4)]);
    assert_eq!(bench.files(), ["field.costs.png", "field.heights.png", "field.toml", "rooms.map"]);
}

#[test]
fn a_recovery_file_goes_when_its_work_is_undone_or_deleted() {
    let mut bench = Bench::new(FIELD);
    let own = bench.path("field.toml");
    bench.wall(3);
    bench.document.autosave().unwrap();
    bench.document.undo();
    assert_eq!(bench.document.autosave().unwrap(), None);
    assert_eq!(bench.files(), ["field.toml"]);

    bench.document.redo();
    bench.document.autosave().unwrap();
    bench.document = Document::open(&own).unwrap();
    bench.document.discard(&Leftover::find(&own).unwrap()).unwrap();
    assert_eq!(bench.files(), ["field.toml"]);
}

#[test]
fn work_that_cannot_be_kept_beside_its_file_is_recovered_from_the_temporary_folder() {
    let (mut bench, namesake) = (Bench::new(FIELD), Bench::new(FIELD));
    let own = bench.path("gone/field.toml");
    fs::create_dir(bench.path("gone")).unwrap();
    bench.document.save(&own, false).unwrap();
    bench.wall(3);
    fs::remove_dir_all(bench.path("gone")).unwrap();
    let kept = bench.document.autosave().unwrap().unwrap().to_owned();

    fs::create_dir(bench.path("gone")).unwrap();
    bench.document = Document::open(&own).unwrap();
    assert!(Leftover::find(&namesake.path("field.toml")).is_none());
    bench.document.recover(&Leftover::find(&own).unwrap()).unwrap();
    assert_eq!(walls(&bench.save()), [(3, 0)]);
    assert!(!kept.exists());
}

#[test]
fn a_built_in_name_or_a_free_path_starts_a_new_file() {
    let document = Document::open(Path::new("skirmish")).unwrap();
    assert!(
        document.is_new()
            && !document.has_changes()
            && document.path() == Path::new("skirmish.toml")
    );
    assert_eq!(document.rules(), Some(Scenario::load("skirmish").unwrap().rules()));

    let mut bench =
        Bench::beside(FIELD, &[("rooms.map", MOVING_AI), ("broken.toml", b"\nseed = = 1")]);
    bench.document = Document::open(&bench.path("new.toml")).unwrap();
    assert!(!bench.path("new.toml").exists());
    assert_eq!(bench.save().rules().armies.len(), 2);
    assert_eq!(bench.document.free_path(), bench.path("new-2.toml"));

    fs::write(bench.path("large.toml"), "#".repeat((1 << 20) + 1)).unwrap();
    for (name, cause) in [
        ("rooms.map", "rooms.map:1: this is a map, not a scenario"),
        ("broken.toml", "broken.toml:2: this is not valid TOML"),
        ("large.toml", "larger than the limit of 1 MiB"),
        ("missing/new.toml", "cannot be written"),
        ("", "not a file"),
    ] {
        let failure = Document::open(&bench.path(name)).unwrap_err().to_string();
        assert!(failure.contains(cause), "{failure}");
    }
}
