//! Edits, and what they leave alone.

use throng_battle::{Scenario, Shape};

use super::super::{Sort, blank, convert};
use super::{Bench, Edit, FIELD, Place, Tool};

#[test]
fn an_edit_changes_its_own_value_and_no_other_byte() {
    for name in Scenario::built_in() {
        let text = Scenario::built_in_text(name).unwrap().replace("\r\n", "\n");
        let mut bench = Bench::new(&text);
        bench.step(Edit::Set(Place::of(&["armies"]).index(0).key("team"), 77.into()));
        let changed: Vec<_> =
            text.lines().zip(bench.text().lines()).filter(|(a, b)| a != b).collect();
        assert!(changed.len() == 1 && changed[0].1.contains("team = 77"), "{name}: {changed:?}");
        assert_eq!(bench.text().len(), text.len() + 1, "{name}");
    }
    let mut bench = Bench::new(FIELD);
    bench.set(&["units", "walker", "speed"], "5");
    assert_eq!(bench.text(), FIELD.replace("4.0 # Brisk", "5.0 # Brisk"));
}

#[test]
fn new_keys_and_entries_are_written_as_their_neighbours_are() {
    let mut bench = Bench::new(FIELD);
    bench.set(&["units", "walker", "resist", "fire"], "0.5");
    bench.set(&["units", "walker", "resist", "ice"], "1");
    bench.set(&["units", "big ox"], "{ radius = 1 }");
    bench.drag(Tool::Add(Sort::Obstacle), &[[10.3, 4.2], [13.6, 11.9]]);
    let more = "Brisk.\nresist = { fire = 0.5, ice = 1 }\n\n[units.\"big ox\"]\nradius = 1\n";
    assert_eq!(
        bench.text(),
        FIELD.replace("Brisk.\n", more) + "\n[[obstacles]]\narea = [10, 4, 14, 12]\n"
    );

    let inline =
        "map.size = [9, 9]\nunits.a = {}\nobstacles = [\n  { area = [1, 1, 2, 2] }, # First.\n]";
    let mut bench = Bench::new(inline);
    bench.drag(Tool::Add(Sort::Obstacle), &[[3.0, 3.0], [5.0, 6.0]]);
    assert_eq!(bench.text(), inline.replace("First.\n", "First.\n  { area = [3, 3, 5, 6] },\n"));
}

#[test]
fn no_edit_drops_a_comment() {
    let mut bench = Bench::new(FIELD);
    bench.step(Edit::Remove(Place::of(&["seed"])));
    bench.step(Edit::Remove(Place::of(&["units", "walker", "speed"])));
    bench.drag(Tool::Wall, &[[20.0, 10.0]]);
    bench.drag(Tool::Select, &[[5.0, 5.0]]);
    bench.hand.delete(&mut bench.document);
    let comments: Vec<_> = bench.text().lines().filter(|line| line.starts_with('#')).collect();
    assert_eq!(comments, ["# A field.", "# In cells.", "# Brisk.", "# The only army."]);
    assert!(["seed", "speed", "size", "armies"].iter().all(|key| !bench.text().contains(key)));

    // The two entries differ only inside a string, where a restored comment would become part of the string.
    let entry = |end: &str| format!("[[notes]]\ntext = '''\nsame\n{end}'''");
    let mut bench = Bench::new(format!("{} # Kept.\n{}\n", entry("one"), entry("two")));
    bench.step(Edit::Remove(Place::of(&["notes"]).index(0)));
    assert_eq!(bench.document.root()["notes"][0]["text"].as_str(), Some("same\ntwo"));
    assert!(bench.text().contains("# Kept.\n"));
}

#[test]
fn undo_and_redo_go_by_whole_gestures_through_text_and_paint() {
    let mut bench = Bench::new(FIELD);
    let mut drafts = vec![bench.document.draft().clone()];
    for tool in [Tool::Wall, Tool::Raise, Tool::Add(Sort::Army), Tool::Goal, Tool::Erase] {
        bench.drag(tool, &[[12.0, 4.0], [15.0, 9.0], [20.0, 15.0]]);
        drafts.push(bench.document.draft().clone());
    }
    // These change nothing, so they add no undo step.
    bench.drag(Tool::Erase, &[[35.0, 2.0]]);
    bench.drag(Tool::Select, &[[5.0, 5.0], [9.0, 9.0], [5.0, 5.0]]);
    for draft in drafts.iter().rev().skip(1) {
        assert!(bench.document.has_changes() && bench.document.draft() != draft);
        bench.document.undo();
        assert!(bench.document.draft() == draft);
    }
    assert!(bench.text() == FIELD && !bench.document.has_changes());
    assert_eq!(bench.document.has_steps(), [false, true]);
    (0..5).for_each(|_| bench.document.redo());
    assert!(bench.document.draft() == &drafts[5]);
    bench.document.undo();
    bench.set(&["seed"], "4");
    assert_eq!(bench.document.has_steps(), [true, false]);
}

#[test]
fn a_scenario_with_a_fault_opens_and_can_be_mended() {
    let mut bench = Bench::new(FIELD.replace("speed", "sped"));
    assert!(bench.document.scenario().unwrap_err().to_string().contains("did you mean `speed`"));
    bench.drag(Tool::Wall, &[[21.0, 11.0]]);
    bench.step(Edit::Remove(Place::of(&["units", "walker", "sped"])));
    assert!(super::walls(&bench.save()).contains(&(10, 5)));

    let odd = "map = 3\narmies = 'many'\nunits = [1]\nobstacles = [7]\n";
    let mut bench = Bench::new(odd);
    for tool in [Tool::Wall, Tool::Raise, Tool::Add(Sort::Army), Tool::Select, Tool::Goal] {
        bench.drag(tool, &[[0.0, 0.0], [9.0, 9.0]]);
    }
    assert_eq!(bench.text(), odd);
}

#[test]
fn every_key_of_a_unit_can_be_given_a_first_value_that_is_within_its_limits() {
    let units = Scenario::keys().into_iter().find(|key| key.name == "units").unwrap().shape;
    let Shape::Named(unit) = units else { panic!("{units:?}") };
    let Shape::Extensible(keys, "units") = *unit else { panic!("{unit:?}") };
    for key in keys() {
        let mut bench = Bench::new(FIELD);
        let place = Place::of(&["units", "walker", key.name]);
        bench.step(Edit::Set(place.clone(), blank(&key.shape, bench.document.root())));
        if key.name == "attack" {
            bench.step(Edit::Set(place.key("damage"), 1.into()));
        }
        assert!(place.find(bench.document.root()).is_some(), "{}", key.name);
        bench.document.scenario().unwrap();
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
