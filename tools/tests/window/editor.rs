//! The editor in a real window, and the inspector in the viewer's.

use std::fs;
use std::process::Command;

use glam::{Vec2, vec2};
use throng_battle::rules::Area;
use throng_battle::{Battle, Scenario, Simd};

use super::platforms::{System, place};
use super::x_session::{SCENARIO, XSession, wait_for};
use super::{FIELD, letter_map, open, point_at, positions};

const SIZE: [u32; 2] = [900, 400];
const EXTENT: Vec2 = vec2(60.0, 40.0);
/// The colour of open, level ground in the editor.
const GRASS: [u8; 3] = [84, 120, 68];

/// The army's straight way to its goal is along y = 10.
const MARCH: &str = "# A march.\r
stalemate = 0\r
last_standing = false\r
\r
[map]\r
size = [30, 20]\r
cell = 2 # Metres.\r
\r
[units.walker]\r
speed = 8\r
\r
[[armies]]\r
unit = \"walker\"\r
team = 0\r
count = 12\r
area = [4, 6, 12, 14]\r
goal = [52, 10]\r
";

impl XSession {
    /// The corners of the map on the screen, found by its colour, if it is there.
    fn map(&self) -> Option<[Vec2; 2]> {
        let grass = (0_u32..).zip(self.pixels()).filter(|&(_, pixel)| pixel == GRASS);
        let grass =
            Vec::from_iter(grass.map(|(at, _)| vec2((at % SIZE[0]) as f32, (at / SIZE[0]) as f32)));
        let corners =
            grass.iter().map(|&it| [it, it + 1.0]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        corners.filter(|_| grass.len() > 20_000)
    }

    /// As `map`, but waits until it has the shape of the map. The screen may be read while it is half drawn.
    fn whole_map(&self, extent: Vec2) -> [Vec2; 2] {
        let is_whole = |size: Vec2| (size.x * extent.y / extent.x - size.y).abs() < 2.0;
        wait_for("the map", || self.map().filter(|[low, high]| is_whole(high - low)))
    }
}

fn editor() -> Command {
    let mut editor = Command::new(env!("CARGO_BIN_EXE_throng"));
    editor.args(["edit", SCENARIO, "--size", "900x400"]);
    editor
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn the_editor_shows_a_map_as_it_was_painted() {
    let folder = tempfile::tempdir().unwrap();
    let session =
        XSession::open(editor(), &letter_map::write(&folder.path().join("letter.png")), SIZE);
    let [low, high] = session.whole_map(letter_map::EXTENT);
    let pixel_of = |place| low + place / letter_map::EXTENT * (high - low);
    assert_eq!(letter_map::read(&session.pixels(), SIZE[0], pixel_of), letter_map::LETTER);
}

#[test]
#[ignore = "needs Xvfb, xdotool, setxkbmap and Mesa"]
fn the_editors_shortcuts_follow_the_letters_of_a_keyboard_or_else_their_places() {
    const WALL: [u8; 3] = [196, 200, 208];
    for (layout, w, z) in
        [("de", place::W, place::Y), ("fr", place::Z, place::W), ("ru", place::W, place::Z)]
    {
        let session = System::X11.open(layout, editor(), MARCH, SIZE);
        let [low, high] = session.whole_map(EXTENT);
        let middle = low.midpoint(high).as_uvec2();
        let wait_for_wall = |is_there: bool| {
            let pixel = || session.pixels()[(middle.y * SIZE[0] + middle.x) as usize];
            wait_for(layout, || ((pixel() == WALL) == is_there).then_some(()));
        };
        session.input(&format!("key {w} mousemove {} {} click 1", middle.x, middle.y));
        wait_for_wall(true);
        session.input(&format!("key ctrl+{z}"));
        wait_for_wall(false);
        session.input(&format!("key ctrl+shift+{z}"));
        wait_for_wall(true);
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool, setxkbmap, Weston and Mesa"]
fn a_notch_of_the_wheel_zooms_as_far_under_wayland_as_under_x11() {
    let [x11, wayland] = [System::X11, System::Wayland].map(|system| {
        let session = system.open("us", editor(), MARCH, SIZE);
        let before @ [low, high] = session.whole_map(EXTENT);
        let middle = low.midpoint(high).as_uvec2();
        session.input(&format!("mousemove {} {} click 5", middle.x, middle.y));
        let after =
            wait_for("the zoom", || Some(session.whole_map(EXTENT)).filter(|it| *it != before));
        (after[1] - after[0]).x / (high - low).x
    });
    assert!(x11 < 0.9 && (wayland - x11).abs() < 0.02, "{x11} and {wayland}");
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_painted_wall_and_a_placed_army_are_played_saved_and_run() {
    let mut session = XSession::open(editor(), MARCH, SIZE);
    let [low, high] = session.whole_map(EXTENT);
    let at = |x: f32, y: f32| {
        let pixel = (low + vec2(x, y) / EXTENT * (high - low)).round();
        format!("mousemove {} {}", pixel.x, pixel.y)
    };
    session.input(&format!("key w {} mousedown 1 {} mouseup 1", at(31.0, 1.0), at(31.0, 25.0)));
    session.input(&format!("key a {} mousedown 1 {} mouseup 1", at(44.0, 26.0), at(58.0, 38.0)));
    // A wall that would close the gap is undone.
    session.input(&format!(
        "key w {} mousedown 1 {} mouseup 1 key ctrl+z",
        at(31.0, 25.0),
        at(31.0, 39.0)
    ));

    session.input("key ctrl+p");
    wait_for("the viewer", || session.map().is_none().then_some(()));
    let played = session.save();
    assert_eq!(fs::read_to_string(session.path(SCENARIO)).unwrap(), MARCH);
    session.input("key ctrl+p");
    wait_for("the editor", || session.map());
    // It asks whether to save.
    session.input("key ctrl+q key Return");
    session.output();

    let text = fs::read_to_string(session.path(SCENARIO)).unwrap();
    assert!(
        text.starts_with("# A march.\r\n") && text.contains("cell = 2 # Metres.\r\n"),
        "{text}"
    );
    let saved = Scenario::load(session.path(SCENARIO)).unwrap();
    assert_eq!(saved.rules().armies[1].area, Area::new(44.0, 26.0, 58.0, 38.0));
    assert!(played.began_from(&saved) && played.alive() == 112);
    assert_eq!(session.json(&format!("run {SCENARIO} --ticks 1"))["alive"], 112);

    // The wall is 6 m thick and ends at y = 28, so the marching units must go around it.
    let mut battle = Battle::new(&saved, Simd::OFF).unwrap();
    let marchers =
        Vec::from_iter(positions(&battle, 0).into_iter().filter(|it| it.1.x < 20.0).map(|it| it.0));
    for _ in 0..220 {
        battle.step(&mut ());
        let positions = positions(&battle, 0);
        assert!(
            marchers
                .iter()
                .map(|id| positions[id])
                .all(|it| (it.x - 31.0).abs() > 3.0 || it.y > 28.0)
        );
    }
    let positions = positions(&battle, 0);
    assert!(
        marchers.len() == 12
            && marchers.iter().all(|id| positions[id].distance(vec2(52.0, 10.0)) < 6.0)
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn the_viewers_inspector_follows_clicks_and_changes_no_hash() {
    let mut session = open(FIELD, "--spectate --paused");
    // The panel is on the right, and its links are the only light blue there.
    let panel = |session: &XSession| -> Vec<bool> {
        let right = session.pixels().into_iter().enumerate().filter(|(at, _)| at % 640 > 330);
        right.map(|(_, [red, _, blue])| blue > 180 && red < blue / 2).collect()
    };
    let mut pages = vec![panel(&session)];
    let enemy = positions(&session.save(), 1).into_values().next().unwrap();
    for input in
        ["key i", &format!("{} click 1", point_at(enemy.extend(0.9))), "mousemove 400 27 click 1"]
    {
        session.input(input);
        let is_new = |page: &Vec<bool>| !pages.contains(page) && *page == panel(&session);
        let page = wait_for("another page", || Some(panel(&session)).filter(is_new));
        pages.push(page);
    }
    session.input("key space");
    session.until_tick(10);
    let closed = session.close();
    assert_eq!(
        session.json(&format!("run {SCENARIO} --ticks {}", closed["tick"]))["hash"],
        closed["hash"]
    );
}
