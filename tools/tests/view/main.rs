//! `throng view --screenshot`, and what `view` says when it cannot draw.

mod balls;
mod contacts;
#[path = "../support/letter_map.rs"]
mod letter_map;
#[path = "../support/program.rs"]
mod program;

use std::fs::File;
use std::io::BufReader;

use glam::{Vec2, vec2};
use program::Folder;

const SMALL: &str = "skirmish --units 200";
/// Leaves EGL's loader, if there is one, with no driver.
const NO_DRIVER: &[(&str, &str)] = &[("__EGL_VENDOR_LIBRARY_FILENAMES", "missing.json")];
/// It is not the name of any display, so nothing is connected to.
const DEAD_DISPLAY: &[(&str, &str)] = &[("DISPLAY", "dead")];

fn with_model(model: &str) -> String {
    format!(
        r#"map = {{ size = [20, 20] }}
armies = [{{ unit = "fox", team = 0, count = 5, area = [5, 5, 15, 15] }}]
[units.fox]
look = {{ model = "{model}" }}
"#
    )
}

/// Runs a command that must be refused, and gives its message.
fn refusal(folder: &Folder, environment: &[(&str, &str)], arguments: &str) -> String {
    let (_, errors) = folder.run_with(environment, 2, arguments);
    assert!(errors.starts_with("error: ") && !errors.contains("panicked"), "{arguments}: {errors}");
    errors
}

/// The size and the pixels of a PNG file.
fn read(folder: &Folder, name: &str) -> ([u32; 2], Vec<[u8; 3]>) {
    let file = BufReader::new(File::open(folder.path(name)).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    assert_eq!(frame.color_type, png::ColorType::Rgb);
    ([frame.width, frame.height], bytes.as_chunks().0.to_vec())
}

/// How many pixels are of team 0's blue, and of team 1's red.
fn team_pixels(folder: &Folder, name: &str) -> [usize; 2] {
    let (_, pixels) = read(folder, name);
    let blue = pixels.iter().filter(|&&[red, green, blue]| blue / 2 > red && blue / 3 * 2 > green);
    let red = pixels.iter().filter(|&&[red, green, blue]| red / 2 > green.max(blue));
    [blue.count(), red.count()]
}

#[test]
fn bad_flags_are_refused_with_or_without_opengl() {
    let folder = Folder::new();
    folder.write("folder.png/file", "");
    for (flags, message) in [
        ("a.png --size 640", "write it like 1280x720"),
        ("a.png --size 0x10", "from 1 to 8192"),
        ("a.png --size 10x9000", "from 1 to 8192"),
        ("a.png --camera 1,2", "three to five numbers"),
        ("a.png --camera 1,2,-3", "a distance above 0"),
        ("a.png --camera 1,nan,3", "three to five numbers"),
        ("a.png --team 7", "there is no team 7, only 0, 1"),
        ("a.png --team 0 --spectate", "cannot be used with"),
        ("a.png --overlay mist", "possible values: hud"),
        ("a.jpg", "must end in .png"),
        ("missing/a.png", "missing/a.png: cannot be written"),
        ("folder.png", "folder.png: cannot be written"),
    ] {
        let errors = refusal(&folder, NO_DRIVER, &format!("view {SMALL} --screenshot {flags}"));
        assert!(errors.contains(message), "{flags}: {errors}");
    }
    assert!(!folder.path("a.png").exists());
}

#[test]
fn a_bad_model_gives_the_scenarios_line_and_the_cause() {
    let folder = Folder::new();
    folder.write("broken.glb", "glTF, but no more than that");
    for (model, cause) in [
        ("missing.glb", "missing.glb: cannot read it"),
        ("broken.glb", "broken.glb: "),
        ("dragon", "`dragon` is neither a .glb or .gltf file nor a built-in model"),
    ] {
        folder.write("a.toml", with_model(model));
        for command in ["check a.toml", "view a.toml", "view a.toml --screenshot a.png"] {
            let errors = refusal(&folder, NO_DRIVER, command);
            assert!(errors.contains("a.toml:4") && errors.contains(cause), "{command}: {errors}");
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems always have a display")]
fn with_nothing_to_draw_on_it_says_what_to_install() {
    let folder = Folder::new();
    for (environment, flags, message) in [
        (&[][..], "", "there is no display"),
        (DEAD_DISPLAY, "", "cannot open a window"),
        (NO_DRIVER, "--screenshot a.png", "cannot draw without a window"),
    ] {
        let errors = refusal(&folder, environment, &format!("view {SMALL} {flags}"));
        assert!(errors.contains(message) && errors.contains("apt install"), "{errors}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems always have a display")]
fn with_no_command_and_a_dead_display_the_battle_is_fought_unseen() {
    let (text, errors) = Folder::new().run_with(DEAD_DISPLAY, 0, "");
    assert!(
        errors.starts_with("note: cannot open a window") && !errors.contains("panicked"),
        "{errors}"
    );
    assert!(text.contains("hash"), "{text}");
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_screenshot_has_the_size_asked_for_and_both_teams() {
    let folder = Folder::new();
    folder.run(0, &format!("view {SMALL} --size 641x363 --screenshot a.png"));
    assert_eq!(read(&folder, "a.png").0, [641, 363]);
    let teams = team_pixels(&folder, "a.png");
    assert!(teams.iter().all(|&pixels| pixels > 100), "{teams:?}");
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn no_camera_team_or_overlay_changes_the_hash() {
    let (folder, battle) = (Folder::new(), "choke-point --units 300 --ticks 250 --json");
    let hash = &folder.json(&format!("run {battle}"))["hash"];
    let overlays =
        ["hud", "help", "flow", "grid", "times", "levels"].map(|it| format!("--overlay {it}"));
    let others = ["", "--camera 60,25,12,90,5", "--camera 0,0,5000", "--team 0", "--team 1"];
    let mut pictures = Vec::new();
    for flags in others.into_iter().chain(overlays.iter().map(String::as_str)) {
        let drawn =
            folder.json(&format!("view {battle} --size 320x200 --screenshot a.png {flags}"));
        assert_eq!((&drawn["hash"], &drawn["tick"]), (hash, &250.into()), "{flags}");
        let picture = read(&folder, "a.png");
        assert!(!pictures.contains(&picture), "`{flags}` changed nothing");
        pictures.push(picture);
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn frames_are_numbered_and_move_between_ticks() {
    let folder = Folder::new();
    let flags = "--ticks 30 --size 320x200 --frames 7 --fps 45 --screenshot a.png --json";
    let drawn = folder.json(&format!("view {SMALL} {flags}"));
    assert_eq!(drawn["hash"], folder.json(&format!("run {SMALL} --ticks 32 --json"))["hash"]);
    let pictures: Vec<_> = (1..=7).map(|it| read(&folder, &format!("a-000{it}.png"))).collect();
    assert!(pictures.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(!folder.path("a.png").exists() && !folder.path("a-0008.png").exists());
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn fog_hides_the_enemies_that_a_spectator_sees() {
    let folder = Folder::new();
    let seen = ["", "--team 0", "--team 1"].map(|team| {
        let flags = "--ticks 5 --camera 140,80,260 --size 640x360 --screenshot a.png";
        folder.run(0, &format!("view choke-point {flags} {team}"));
        team_pixels(&folder, "a.png").map(|pixels| pixels > 0)
    });
    assert_eq!(seen, [[true, true], [true, false], [false, true]]);
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_snapshot_stands_in_for_the_scenario() {
    let folder = Folder::new();
    folder.run(0, &format!("run {SMALL} --ticks 20 --save a.save"));
    let drawn = folder.json("view a.save --ticks 10 --size 640x360 --screenshot a.png --json");
    assert_eq!(drawn["hash"], folder.json(&format!("run {SMALL} --ticks 30 --json"))["hash"]);
    assert!(team_pixels(&folder, "a.png").iter().all(|&pixels| pixels > 100));
}

#[test]
fn flags_that_do_not_suit_a_replay_are_refused() {
    let folder = Folder::new();
    folder.run(0, &format!("run {SMALL} --ticks 10 --record a.replay"));
    for (arguments, message) in [
        ("a.replay --tick 11", "`--tick 11` is outside the replay's ticks, 0 to 10"),
        ("a.replay --seed 1", "a replay takes no --seed"),
        ("a.replay --team 7", "there is no team 7, only 0, 1"),
        ("a.replay --tick 8 --frames 6", "ends at tick 10, so `--frames` can be at most 5"),
        ("horde --load a.replay", "a replay of another scenario"),
    ] {
        let errors = refusal(&folder, NO_DRIVER, &format!("view {arguments} --screenshot a.png"));
        assert!(errors.contains(message), "{arguments}: {errors}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems always have a display")]
fn a_host_that_can_have_no_window_plays_with_none() {
    let host = format!("host {SMALL} --players 1 --port 0 --key k --ticks 3 --json");
    for environment in [&[][..], DEAD_DISPLAY] {
        let (json, errors) = Folder::new().run_with(environment, 0, &host);
        assert!(errors.contains("note: playing with no window"), "{errors}");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["tick"], 3);
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn pictures_from_a_replay_are_those_of_the_battle() {
    let (folder, battle) = (Folder::new(), "choke-point --units 300");
    folder.run(0, &format!("run {battle} --ticks 1150 --record a.replay"));
    // During the fighting, and then through the snapshot at tick 900.
    for flags in ["--tick 400 --team 1", "--tick 1140"] {
        let flags = format!("{flags} --size 320x200 --frames 2 --fps 10 --json");
        let [fought, replayed] = [(battle, "a"), ("a.replay", "b")].map(|(source, name)| {
            let drawn = folder.json(&format!("view {source} {flags} --screenshot {name}.png"));
            (drawn, [1, 2].map(|number| read(&folder, &format!("{name}-000{number}.png"))))
        });
        assert_eq!(fought.0, replayed.0, "{flags}");
        assert!(fought.1 == replayed.1, "{flags}");
    }
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_script_that_fails_in_a_replay_is_reported_after_its_picture() {
    let folder = Folder::new();
    let script = "script_steps = 5000\nscripts = [{ text = 'fn on_tick() { loop {} }' }]\n";
    folder.write("a.toml", format!("{script}{}", with_model("beast")));
    folder.run(2, "run a.toml --ticks 5 --record a.replay");
    let errors = folder.run(2, "view a.replay --tick 1 --size 64x64 --screenshot a.png").1;
    assert!(errors.contains("ran past the limit") && folder.path("a.png").exists(), "{errors}");
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn the_pieces_of_a_siege_are_framed_and_marked_and_the_hash_is_unchanged() {
    let (folder, battle) = (Folder::new(), "siege --units 300 --ticks 5 --json");
    let hash = &folder.json(&format!("run {battle}"))["hash"];
    // The pixels in the middle third that have the hue of a static piece.
    let look = |flags: &str| {
        let drawn =
            folder.json(&format!("view {battle} --size 900x500 --screenshot a.png {flags}"));
        assert_eq!(&drawn["hash"], hash, "{flags}");
        let (_, pixels) = read(&folder, "a.png");
        let middle = pixels.chunks(900).flat_map(|row| &row[300..600]).map(|it| it.map(f32::from));
        let is_marked = |[red, green, blue]: &[f32; 3]| {
            (1.25..1.55).contains(&(green / red)) && blue > &(1.35 * green)
        };
        middle.filter(is_marked).count()
    };
    let [plain, marked] = ["", "--overlay pieces"].map(look);
    assert!(marked > plain + 1000, "{plain} and {marked} pixels");
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_screenshot_has_the_numbers_of_the_piece_in_its_middle() {
    let folder = Folder::new();
    let panel = |density: u32, camera: &str| {
        let block = "[[placements]]\nstructure = 'block'\nat = [10, 10]\n[structures.block]";
        let keys = format!("solids = [{{ size = [2, 2, 2] }}]\nmaterial.density = {density}");
        folder.write("a.toml", format!("{}{block}\n{keys}", with_model("beast")));
        let flags = format!("--overlay pieces --size 800x400 --camera {camera}");
        folder.run(0, &format!("view a.toml --screenshot a.png {flags}"));
        read(&folder, "a.png").1
    };
    assert!(panel(500, "10,10,20") != panel(1000, "10,10,20"), "its mass is not shown");
    assert!(panel(500, "7,10,20") == panel(1000, "7,10,20"), "it is not in the middle");
}

#[test]
#[ignore = "needs EGL and Mesa"]
fn a_map_looks_as_it_was_painted_in_the_picture_and_in_the_minimap() {
    let folder = Folder::new();
    let look = |flags: &str| {
        folder.run(0, &format!("view a.toml --size 900x400 --screenshot a.png {flags}"));
        read(&folder, "a.png").1
    };
    for name in ["letter.png", "letter.map"] {
        folder.write("a.toml", letter_map::write(&folder.path(name)));
        // From 137 m, a metre is 4 pixels. A camera that turns left has the top of the map on its right.
        for (turn, right) in [(0, Vec2::X), (90, Vec2::Y)] {
            let pixel_of =
                |place| vec2(450.0, 200.0) + 4.0 * right.rotate(place - 0.5 * letter_map::EXTENT);
            let pixels = look(&format!("--camera 24,28,137,{turn},89"));
            assert_eq!(
                letter_map::read(&pixels, 900, pixel_of),
                letter_map::LETTER,
                "{name} at {turn}"
            );
        }
        // The minimap is 192 pixels high, and 12 from the bottom left corner.
        let pixels = look("--camera 24,28,500,0,89 --overlay hud");
        let pixel_of = |place| vec2(12.0, 196.0) + place * 192.0 / letter_map::EXTENT.y;
        assert_eq!(letter_map::read(&pixels, 900, pixel_of), letter_map::LETTER, "{name}");
        let [x, y] = pixel_of(vec2(40.0, 48.0)).to_array().map(|it| it as usize);
        let mut near = pixels.chunks(900).skip(y - 8).take(16).flat_map(|it| &it[x - 8..][..16]);
        assert!(near.any(|&[red, _, blue]| blue / 2 > red), "the army is elsewhere on the minimap");
    }
}
