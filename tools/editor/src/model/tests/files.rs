//! Opening and saving lose nothing.

use std::fs;
use std::path::Path;

use throng_battle::Scenario;

use super::super::{Document, OrphanedRecovery, SaveError};
use super::{FIELD, Fixture, Tool, walls};

const MOVING_AI: &[u8] =
    b"type octile\nheight 5\nwidth 6\nmap\n......\n......\n......\n......\n.....T\n";

fn with_file(name: &str) -> String {
    FIELD.replace("size = [20, 10]", &format!("file = \"{name}\""))
}

impl Fixture {
    fn wall(&mut self, column: u8) {
        self.tools.radii = [0, 0];
        self.drag(Tool::Wall, &[[2.0 * f32::from(column) + 1.0, 1.0]]);
    }
}

#[test]
fn a_file_keeps_its_encoding_its_mark_and_its_line_ends() {
    fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
    }
    let spellings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for spell in spellings {
        let mut fixture = Fixture::new(spell(FIELD));
        fixture.set(&["units", "walker", "tags"], "[\"été\"]");
        fixture.save();
        let expected = spell(&FIELD.replace("Brisk.\n", "Brisk.\ntags = [\"été\"]\n"));
        assert_eq!(fs::read(fixture.path("field.toml")).unwrap(), expected);
        assert!(!fixture.document.has_changes());
    }
}

#[test]
fn painting_never_changes_a_map_that_is_there() {
    let mut fixture = Fixture::beside(with_file("rooms.map"), &[("rooms.map", MOVING_AI)]);
    fixture.wall(4);
    assert_eq!(walls(&fixture.save()), [(4, 0), (5, 4)]);
    assert_eq!(fs::read(fixture.path("rooms.map")).unwrap(), MOVING_AI);

    // A copy now shares the picture, which must outlive later saves. The later pictures do not pile up.
    fs::copy(fixture.path("field.toml"), fixture.path("copy.toml")).unwrap();
    for column in [0, 1, 2] {
        fixture.wall(column);
        fixture.save();
    }
    fixture.set(&["seed"], "4");
    assert_eq!(walls(&fixture.save()).len(), 5);
    assert_eq!(walls(&Scenario::load(fixture.path("copy.toml")).unwrap()), [(4, 0), (5, 4)]);
    assert_eq!(
        fixture.files(),
        ["copy.toml", "field.costs-2.png", "field.costs.png", "field.toml", "rooms.map"]
    );

    // Undo goes back past saves, to paint whose picture is gone and then to the first map.
    (0..2).for_each(|_| fixture.document.undo());
    assert_eq!(walls(&fixture.save()), [(0, 0), (1, 0), (4, 0), (5, 4)]);
    (0..3).for_each(|_| fixture.document.undo());
    assert_eq!(walls(&fixture.save()), [(5, 4)]);
    assert_eq!(fixture.text(), with_file("rooms.map"));
}

#[test]
fn a_file_that_has_changed_is_replaced_only_when_that_is_asked_for() {
    let (mut fixture, theirs) = (Fixture::new(FIELD), FIELD.replace("seed = 3", "seed = 8"));
    let (own, other) = (fixture.path("field.toml"), fixture.path("other.toml"));
    fixture.wall(9);
    for path in [&own, &other] {
        fs::write(path, &theirs).unwrap();
        assert!(matches!(fixture.document.save(path, false), Err(SaveError::Conflict)));
        assert_eq!(fs::read_to_string(path).unwrap(), theirs);
    }
    assert_eq!(fixture.files(), ["field.toml", "other.toml"]);
    fixture.document.reload().unwrap();
    assert!(fixture.text() == theirs && !fixture.document.has_changes());
    fixture.document.undo();
    assert_eq!(walls(&fixture.save()), [(9, 0)]);
    fixture.document.save(&other, true).unwrap();
    assert_eq!(walls(&Scenario::load(other).unwrap()), [(9, 0)]);
}

#[test]
fn a_save_that_fails_changes_nothing_and_another_folder_will_do() {
    let text = with_file("rooms.map").replace("speed = 4.0", "look = { model = \"ox.glb\" }");
    let mut fixture = Fixture::beside(&text, &[("rooms.map", MOVING_AI), ("ox.glb", b"")]);
    fixture.drag(Tool::Raise, &[[5.0, 5.0]]);
    let (own, draft, files) =
        (fixture.path("field.toml"), fixture.document.draft().clone(), fixture.files());
    let mut permissions = fs::metadata(&own).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&own, permissions).unwrap();
    // The last path's name is too long, though the name of its picture is not.
    let long = fixture.path(&format!("a.{}", "b".repeat(300)));
    for path in [own.clone(), fixture.path("missing/field.toml"), fixture.path(""), long] {
        let saved = fixture.document.save(&path, true);
        assert!(matches!(saved, Err(SaveError::Failed(_))), "{path:?}");
        assert!(fixture.document.draft() == &draft && fixture.document.has_changes());
        assert!(fixture.document.path() == own && fixture.files() == files);
    }
    assert_eq!(fs::read_to_string(&own).unwrap(), text);

    let elsewhere = tempfile::tempdir().unwrap();
    fixture.document.save(&elsewhere.path().join("moved.toml"), false).unwrap();
    let moved = Scenario::load(elsewhere.path().join("moved.toml")).unwrap();
    let named = [
        fixture.path("rooms.map"),
        elsewhere.path().join("moved.heights.png"),
        fixture.path("ox.glb"),
    ];
    let whole = |path: &Path| path.canonicalize().unwrap();
    assert!(moved.files().map(whole).eq(named.iter().map(|it| whole(it))));
    assert!(moved.cells().unwrap().1.is_some());
    fixture.document.undo();
    assert_eq!(walls(&fixture.save()), [(5, 4)]);
}

#[test]
fn a_save_to_another_folder_names_the_files_from_there() {
    let text = |up: &str| {
        let look = format!("look = {{ model = \"{up}ox.glb\", team_mask = \"Cloth\" }}");
        with_file(&format!("{up}rooms.map")).replace("speed = 4.0", &look)
    };
    let files: [(_, &[u8]); 2] = [("rooms.map", MOVING_AI), ("ox.glb", b"")];
    let mut fixture = Fixture::beside(text(""), &files);
    fixture.set(&["seed"], "4");
    for (folder, up) in [("a/b", "../../"), ("c", "../"), ("", "")] {
        fs::create_dir_all(fixture.path(folder)).unwrap();
        let to = fixture.path(folder).join("copy.toml");
        fixture.document.save(&to, false).unwrap();
        assert_eq!(fs::read_to_string(&to).unwrap(), text(up).replace("seed = 3", "seed = 4"));
        assert_eq!(walls(&Scenario::load(to).unwrap()), [(5, 4)]);
        fixture.document.undo();
        assert_eq!(fixture.text(), text(up));
        fixture.document.redo();
    }

    fixture.document = Document::open(&fixture.path("a/b/copy.toml")).unwrap();
    let absolute = fixture.path("ox.glb").to_str().unwrap().replace('\\', "/");
    fixture.set(&["units", "walker", "look", "model"], &format!("'{absolute}'"));
    let elsewhere = tempfile::tempdir().unwrap();
    fixture.document.save(&elsewhere.path().join("far.toml"), false).unwrap();
    let name = fixture.folder.path().file_name().unwrap().to_str().unwrap();
    let saved = fixture.text();
    assert!(saved.contains(&format!("file = \"../{name}/rooms.map\"")), "{saved}");
    assert!(saved.contains(&format!("model = '{absolute}'")));
}

#[test]
fn autosaved_paint_is_recovered_and_then_saved_under_the_scenarios_own_name() {
    let mut fixture = Fixture::beside(with_file("rooms.map"), &[("rooms.map", MOVING_AI)]);
    let own = fixture.path("field.toml");
    fixture.drag(Tool::Raise, &[[5.0, 5.0]]);
    for column in [0, 1, 2] {
        fixture.wall(column);
        fixture.document.autosave().unwrap();
    }
    assert!(fixture.document.has_changes() && fixture.document.path() == own);
    assert_eq!(fixture.files().len(), 5, "pictures do not pile up: {:?}", fixture.files());
    assert!(OrphanedRecovery::find(&own).is_none(), "its editor is still open");

    let lost = fixture.document.draft().clone();
    fixture.document = Document::open(&own).unwrap();
    fixture.document.recover(&OrphanedRecovery::find(&own).unwrap()).unwrap();
    assert!(*fixture.document.draft() == lost && OrphanedRecovery::find(&own).is_none());
    fixture.document.undo();
    assert!(!fixture.document.has_changes());
    fixture.document.redo();
    assert_eq!(walls(&fixture.save()), [(0, 0), (1, 0), (2, 0), (5, 4)]);
    assert_eq!(
        fixture.files(),
        ["field.costs.png", "field.heights.png", "field.toml", "rooms.map"]
    );
}

#[test]
fn a_recovery_file_goes_when_its_work_is_undone_or_deleted() {
    let mut fixture = Fixture::new(FIELD);
    let own = fixture.path("field.toml");
    fixture.wall(3);
    fixture.document.autosave().unwrap();
    fixture.document.undo();
    assert_eq!(fixture.document.autosave().unwrap(), None);
    assert_eq!(fixture.files(), ["field.toml"]);

    fixture.document.redo();
    fixture.document.autosave().unwrap();
    fixture.document = Document::open(&own).unwrap();
    fixture.document.discard(&OrphanedRecovery::find(&own).unwrap()).unwrap();
    assert_eq!(fixture.files(), ["field.toml"]);
}

#[test]
fn work_that_cannot_be_kept_beside_its_file_is_recovered_from_the_temporary_folder() {
    let (mut fixture, namesake) = (Fixture::new(FIELD), Fixture::new(FIELD));
    let own = fixture.path("gone/field.toml");
    fs::create_dir(fixture.path("gone")).unwrap();
    fixture.document.save(&own, false).unwrap();
    fixture.wall(3);
    fs::remove_dir_all(fixture.path("gone")).unwrap();
    let kept = fixture.document.autosave().unwrap().unwrap().to_owned();

    fs::create_dir(fixture.path("gone")).unwrap();
    fixture.document = Document::open(&own).unwrap();
    assert!(OrphanedRecovery::find(&namesake.path("field.toml")).is_none());
    fixture.document.recover(&OrphanedRecovery::find(&own).unwrap()).unwrap();
    assert_eq!(walls(&fixture.save()), [(3, 0)]);
    assert!(!kept.exists());
}

#[test]
fn a_built_in_name_or_a_free_path_starts_a_new_file() {
    let document = Document::open(Path::new("skirmish")).unwrap();
    assert!(document.is_new() && !document.has_changes());
    assert_eq!(document.path(), Path::new("skirmish.toml"));
    assert_eq!(document.rules(), Some(Scenario::load("skirmish").unwrap().rules()));

    let mut fixture =
        Fixture::beside(FIELD, &[("rooms.map", MOVING_AI), ("broken.toml", b"\nseed = = 1")]);
    fixture.document = Document::open(&fixture.path("new.toml")).unwrap();
    assert!(!fixture.path("new.toml").exists());
    assert_eq!(fixture.save().rules().armies.len(), 2);
    assert_eq!(fixture.document.free_path(), fixture.path("new-2.toml"));

    fs::write(fixture.path("large.toml"), "#".repeat((1 << 20) + 1)).unwrap();
    for (name, cause) in [
        ("rooms.map", "rooms.map:1: this is a map, not a scenario"),
        ("broken.toml", "broken.toml:2: this is not valid TOML"),
        ("large.toml", "larger than the limit of 1 MiB"),
        ("missing/new.toml", "cannot be written"),
        ("", "not a file"),
    ] {
        let failure = Document::open(&fixture.path(name)).unwrap_err().to_string();
        assert!(failure.contains(cause), "{failure}");
    }
}
