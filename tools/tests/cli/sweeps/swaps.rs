//! A sweep swaps the sides only where that is the same match.

use serde_json::Value;

use super::{rows, with_raid};
use crate::program::Folder;

#[test]
fn a_siege_is_swept_only_as_written_unless_a_swap_is_asked_for() {
    let (folder, sweep) = (Folder::new(), "sweep siege --units 40 --seeds 2 --max-ticks 1");
    let (text, notes) = folder.run(0, sweep);
    assert!(rows(&folder, "sweep.csv").iter().all(|row| row["swapped"] == "false"));
    assert!(notes.contains("swapped, as that would be another match: the structures"), "{notes}");
    assert!(text.contains("in each setting: 2.\nEach seed was fought only as written"), "{text}");

    let (text, notes) = folder.run(0, &format!("{sweep} --swap --json"));
    let report: Value = serde_json::from_str(&text).unwrap();
    assert!(notes.contains("--swap pools two different matches"), "{notes}");
    assert!(report["swapped"] == true && report["matches"] == 4 && report["fought"] == 2);
    // The swapped rows stay in the file, and are not counted.
    let report = folder.json(&format!("{sweep} --json"));
    assert!(report["fought"] == 0 && report["settings"][0]["draws"] == 2, "{report}");

    let notes = folder.run(0, "run siege --units 40 --ticks 0 --swap").1;
    assert!(notes.contains("not the same match from the other side: the structures"), "{notes}");
    assert_eq!(folder.run(0, "run skirmish --units 40 --ticks 0 --swap").1, "");
}

#[test]
fn sides_are_swapped_only_if_all_that_stays_is_the_same_for_both() {
    // Half a turn takes (x, y) to (20 - x, 10 - y).
    const ARMIES: &str = "units.ox = {}
        structures.hut.solids = [{ size = [1, 1, 1] }]
        armies = [
            { unit = 'ox', team = 0, count = 1, area = [1, 1, 3, 3] },
            { unit = 'ox', team = 1, count = 1, area = [15, 4, 19, 9] },
        ]";
    let folder = Folder::new();
    let map = |rows: &str| format!("type octile\nheight 2\nwidth 4\nmap\n{rows}");
    folder.write("even.map", map("..@.\n.@.."));
    folder.write("mirrored.map", map(".@@.\n...."));
    #[cfg(feature = "viewer")]
    for (name, greys) in
        [("even.png", [0, 9, 5, 0, 0, 5, 9, 0]), ("slope.png", [0, 1, 2, 3, 0, 1, 2, 3])]
    {
        let encoder = png::Encoder::new(std::fs::File::create(folder.path(name)).unwrap(), 4, 2);
        encoder.write_header().unwrap().write_image_data(&greys).unwrap();
    }
    let walls = "{ area = [6, 0, 7, 4] }, { area = [13.2, 6, 14, 99] }";
    let doors = ["{ area = [6, 1, 7, 2], cost = 1 }", "{ area = [13, 8, 14, 9], cost = 1 }"];
    let huts = |facing: u8| {
        let second = format!("{{ structure = 'hut', at = [12, 7], facing = {facing} }}");
        format!("placements = [{{ structure = 'hut', at = [8, 3] }}, {second}]\n")
    };
    let trigger = |action: &str| {
        format!("triggers = [{{ event = {{ node = 'time', at = 9 }}, actions = [{action}] }}]")
    };
    let cases = [
        ("", None),
        ("map = { size = [20, 10], boulders.cover = 0.02, hills.height = 1 }", None),
        ("map.size = [40, 10]", Some("edges")),
        ("map = { size = [20, 10], rooms.size = 8 }", Some("rooms")),
        ("map = { file = 'even.map', cell = 5 }", None),
        ("map = { file = 'even.map', cell = 5.5 }", Some("cells")),
        ("map = { file = 'mirrored.map', cell = 5 }", Some("cells")),
        #[cfg(feature = "viewer")]
        ("map = { heights = { file = 'even.png', high = 9 }, cell = 5 }", None),
        #[cfg(feature = "viewer")]
        ("map = { heights = { file = 'slope.png', high = 9 }, cell = 5 }", Some("heights")),
        (&format!("obstacles = [{walls}, {}, {}]", doors[0], doors[1]), None),
        (&format!("obstacles = [{}, {walls}, {}]", doors[0], doors[1]), Some("obstacles")),
        (&format!("obstacles = [{walls}, {}]", doors[0]), Some("obstacles")),
        (&format!("obstacles = [{}]", walls.replace("4] }", "4], from = 5 }")), Some("obstacles")),
        (&huts(180), None),
        (&huts(0), Some("structures")),
        (&(huts(180) + "fields = [{ target = 'external_strain', field = 1 }]"), Some("fields")),
        ("bodies = [{ radius = 1, at = [10, 5] }]", None),
        ("bodies = [{ radius = 1, at = [10, 5], velocity = [1, 0, 0] }]", Some("bodies")),
        ("bodies = [{ radius = 1, at = [9, 5] }]", Some("bodies")),
        ("victories = [{ team = 0, occupy.area = [15, 1, 19, 3] }]", None),
        ("orders = [{ tick = 1, team = 0, action = 'move', to = [4, 4] }]", None),
        (&trigger("{ node = 'win', team = 0 }"), None),
        (&trigger("{ node = 'order', team = 0, action = 'move', to = [4, 4] }"), Some("trigger")),
        (&trigger("{ node = 'script', text = 'draw()' }"), Some("trigger")),
        ("scripts = [{ text = 'fn on_tick() {}' }]", Some("script")),
    ];
    for (number, (more, reason)) in cases.into_iter().enumerate() {
        let map = if more.starts_with("map") { "" } else { "map.size = [20, 10]" };
        folder.write("field.toml", format!("{map}\n{more}\n{ARMIES}"));
        let flags = format!("--seeds 1 --max-ticks 1 --out {number}.csv --json");
        let report = folder.json(&format!("sweep field.toml {flags}"));
        assert_eq!(report["matches"], if reason.is_some() { 1 } else { 2 }, "{more}");
        let stderr = report["asymmetry"].as_str().unwrap_or("nothing");
        assert!(stderr.contains(reason.unwrap_or("nothing")), "{more}: {stderr}");
    }
}

#[test]
fn one_uneven_setting_keeps_every_setting_from_being_swapped() {
    let flags = "--vary map.size=[20,10],[40,10] --seeds 1 --max-ticks 1 --json";
    assert_eq!(with_raid().json(&format!("sweep raid.toml {flags}"))["matches"], 2);
}
