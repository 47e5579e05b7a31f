//! Edits, and what they leave alone.

use throng_battle::{Scenario, Shape};

use super::super::{ObjectKind, convert};
use super::{Edit, FIELD, Fixture, KeyPath, Tool};

#[test]
fn an_edit_changes_its_own_value_and_no_other_byte() {
    for name in Scenario::built_in() {
        let text = Scenario::built_in_text(name).unwrap().replace("\r\n", "\n");
        let mut fixture = Fixture::new(&text);
        fixture.step(Edit::Set(KeyPath::of(&["armies"]).index(0).key("team"), 77.into()));
        let changed: Vec<_> =
            text.lines().zip(fixture.text().lines()).filter(|(a, b)| a != b).collect();
        assert!(changed.len() == 1 && changed[0].1.contains("team = 77"), "{name}: {changed:?}");
        assert_eq!(fixture.text().len(), text.len() + 1, "{name}");
    }
    let mut fixture = Fixture::new(FIELD);
    fixture.set(&["units", "walker", "speed"], "5");
    assert_eq!(fixture.text(), FIELD.replace("4.0 # Brisk", "5.0 # Brisk"));
}

#[test]
fn new_keys_and_entries_are_written_as_their_neighbours_are() {
    let mut fixture = Fixture::new(FIELD);
    fixture.set(&["units", "walker", "resist", "fire"], "0.5");
    fixture.set(&["units", "walker", "resist", "ice"], "1");
    fixture.set(&["units", "big ox"], "{ radius = 1 }");
    fixture.drag(Tool::Add(ObjectKind::Obstacle), &[[10.3, 4.2], [13.6, 11.9]]);
    let more = "Brisk.\nresist = { fire = 0.5, ice = 1 }\n\n[units.\"big ox\"]\nradius = 1\n";
    assert_eq!(
        fixture.text(),
        FIELD.replace("Brisk.\n", more) + "\n[[obstacles]]\narea = [10, 4, 14, 12]\n"
    );

    let inline =
        "map.size = [9, 9]\nunits.a = {}\nobstacles = [\n  { area = [1, 1, 2, 2] }, # First.\n]";
    let mut fixture = Fixture::new(inline);
    fixture.drag(Tool::Add(ObjectKind::Obstacle), &[[3.0, 3.0], [5.0, 6.0]]);
    assert_eq!(fixture.text(), inline.replace("First.\n", "First.\n  { area = [3, 3, 5, 6] },\n"));
}

#[test]
fn no_edit_drops_a_comment() {
    let mut fixture = Fixture::new(FIELD);
    fixture.step(Edit::Remove(KeyPath::of(&["seed"])));
    fixture.step(Edit::Remove(KeyPath::of(&["units", "walker", "speed"])));
    fixture.drag(Tool::Wall, &[[20.0, 10.0]]);
    fixture.drag(Tool::Select, &[[5.0, 5.0]]);
    fixture.tools.delete(&mut fixture.document);
    let comments: Vec<_> = fixture.text().lines().filter(|line| line.starts_with('#')).collect();
    assert_eq!(comments, ["# A field.", "# In cells.", "# Brisk.", "# The only army."]);
    assert!(["seed", "speed", "size", "armies"].iter().all(|key| !fixture.text().contains(key)));

    // The two entries differ only inside a string, where a restored comment would become part of the string.
    let entry = |end: &str| format!("[[notes]]\ntext = '''\nsame\n{end}'''");
    let mut fixture = Fixture::new(format!("{} # Kept.\n{}\n", entry("one"), entry("two")));
    fixture.step(Edit::Remove(KeyPath::of(&["notes"]).index(0)));
    assert_eq!(fixture.document.root()["notes"][0]["text"].as_str(), Some("same\ntwo"));
    assert!(fixture.text().contains("# Kept.\n"));
}

#[test]
fn undo_and_redo_go_by_whole_gestures_through_text_and_paint() {
    let mut fixture = Fixture::new(FIELD);
    let mut drafts = vec![fixture.document.draft().clone()];
    for tool in [Tool::Wall, Tool::Raise, Tool::Add(ObjectKind::Army), Tool::Goal, Tool::Erase] {
        fixture.drag(tool, &[[12.0, 4.0], [15.0, 9.0], [20.0, 15.0]]);
        drafts.push(fixture.document.draft().clone());
    }
    // These change nothing, so they add no undo step.
    fixture.drag(Tool::Erase, &[[35.0, 2.0]]);
    fixture.drag(Tool::Select, &[[5.0, 5.0], [9.0, 9.0], [5.0, 5.0]]);
    for draft in drafts.iter().rev().skip(1) {
        assert!(fixture.document.has_changes() && fixture.document.draft() != draft);
        fixture.document.undo();
        assert!(fixture.document.draft() == draft);
    }
    assert!(fixture.text() == FIELD && !fixture.document.has_changes());
    assert_eq!(fixture.document.has_steps(), [false, true]);
    (0..5).for_each(|_| fixture.document.redo());
    assert!(fixture.document.draft() == &drafts[5]);
    fixture.document.undo();
    fixture.set(&["seed"], "4");
    assert_eq!(fixture.document.has_steps(), [true, false]);
}

#[test]
fn a_scenario_with_a_fault_opens_and_can_be_mended() {
    let mut fixture = Fixture::new(FIELD.replace("speed", "sped"));
    assert!(fixture.document.scenario().unwrap_err().to_string().contains("did you mean `speed`"));
    fixture.drag(Tool::Wall, &[[21.0, 11.0]]);
    fixture.step(Edit::Remove(KeyPath::of(&["units", "walker", "sped"])));
    assert!(super::walls(&fixture.save()).contains(&(10, 5)));

    let odd = "map = 3\narmies = 'many'\nunits = [1]\nobstacles = [7]\n";
    let mut fixture = Fixture::new(odd);
    for tool in [Tool::Wall, Tool::Raise, Tool::Add(ObjectKind::Army), Tool::Select, Tool::Goal] {
        fixture.drag(tool, &[[0.0, 0.0], [9.0, 9.0]]);
    }
    assert_eq!(fixture.text(), odd);
}

#[test]
fn every_key_of_a_unit_can_be_given_a_first_value_that_is_within_its_limits() {
    let units = Scenario::keys().into_iter().find(|key| key.name == "units").unwrap().shape;
    let Shape::Named(unit) = units else { panic!("{units:?}") };
    let Shape::Extensible(keys, "units") = *unit else { panic!("{unit:?}") };
    for key in keys() {
        let mut fixture = Fixture::new(FIELD);
        let key_path = KeyPath::of(&["units", "walker", key.name]);
        let shape = if let Shape::Optional(inner) = &key.shape { inner } else { &key.shape };
        fixture
            .step(fixture.document.first_edit(shape, |value| Edit::Set(key_path.clone(), value)));
        assert!(key_path.find(fixture.document.root()).is_some(), "{}", key.name);
        fixture.document.scenario().unwrap();
    }

    let Shape::Optional(attack) = keys().into_iter().find(|it| it.name == "attack").unwrap().shape
    else {
        panic!()
    };
    let Shape::Table(keys) = *attack else { panic!() };
    let Shape::Optional(damage) = keys().into_iter().find(|it| it.name == "damage").unwrap().shape
    else {
        panic!()
    };
    let Shape::Either(both) = *damage else { panic!() };
    let ([plain, table], root) = (&*both, toml_edit::Item::None);
    let long = convert(&toml_edit::value(12), [plain, table], &root);
    assert_eq!(long.to_string(), "{ normal = 12 }");
    assert_eq!(convert(&toml_edit::value(long), [table, plain], &root).as_integer(), Some(12));
}

/// Adds each table that a form can add at or within `key_path`, as the form does, and checks the scenario after each.
fn add_tables(fixture: &mut Fixture, shape: &Shape, key_path: &KeyPath, added: &mut Vec<String>) {
    let (inner, place) = match shape {
        Shape::Optional(inner) => (&**inner, key_path.clone()),
        Shape::Named(inner) => (&**inner, key_path.key("first")),
        Shape::List(inner, _) => (&**inner, key_path.index(0)),
        other => (other, key_path.clone()),
    };
    let (Shape::Table(keys) | Shape::Extensible(keys, _)) = inner else { return };
    fixture.step(fixture.document.first_edit(inner, |value| match shape {
        Shape::List(..) => Edit::Push(key_path.clone(), value),
        _ => Edit::Set(place.clone(), value),
    }));
    if let Err(error) = fixture.document.scenario() {
        panic!("{place}: {error}");
    }
    added.push(place.to_string());
    keys().iter().for_each(|key| add_tables(fixture, &key.shape, &place.key(key.name), added));
}

#[test]
fn each_table_of_a_unit_an_effect_or_a_team_is_valid_as_soon_as_it_is_added() {
    let (mut fixture, mut added) = (Fixture::new(FIELD), Vec::new());
    for name in ["damage_types", "effects", "units", "teams"] {
        let key = Scenario::keys().into_iter().find(|key| key.name == name).unwrap();
        add_tables(&mut fixture, &key.shape, &KeyPath::of(&[name]), &mut added);
    }
    let expected = [
        "effects first changes 1",
        "units first attacks 1 turret",
        "units first abilities first",
        "units first auras 1",
        "units first defences first",
        "teams 1 upgrades 1",
    ];
    assert!(expected.iter().all(|path| added.iter().any(|it| it == path)), "{added:?}");
}
