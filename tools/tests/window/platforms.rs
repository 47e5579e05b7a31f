//! Other keyboards, other drivers and Wayland.

use std::process::Stdio;

use super::x_session::Process;
use super::*;

/// X11's numbers for the keys in the places of a US keyboard's.
pub mod place {
    pub const TWO: u8 = 11;
    pub const EQUAL: u8 = 21;
    pub const Q: u8 = 24;
    pub const W: u8 = 25;
    pub const Y: u8 = 29;
    pub const RIGHT_BRACKET: u8 = 35;
    pub const A: u8 = 38;
    pub const S: u8 = 39;
    pub const D: u8 = 40;
    pub const Z: u8 = 52;
    pub const COMMA: u8 = 59;
    pub const PERIOD: u8 = 60;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    X11,
    Wayland,
}

impl System {
    /// Starts a game with a keyboard of this layout. Weston fills the X server's screen, and takes its
    /// layout and its input.
    pub fn open(self, layout: &str, game: Command, scenario: &str, size: [u32; 2]) -> XSession {
        XSession::open_after(game, scenario, size, |session, game| {
            let set = session.command("setxkbmap").arg(layout).status();
            assert!(set.expect("setxkbmap is installed").success());
            if self == Self::Wayland {
                // A window hears where the pointer is only once that moves, and Weston loses track of a
                // move while it starts.
                session.input("mousemove 0 0");
                let mut weston = session.command("weston");
                weston.args(["--backend=x11-backend.so", "--shell=kiosk-shell.so", "--use-pixman"]);
                weston
                    .args(["--no-config", "--socket=wayland"])
                    .env("XDG_RUNTIME_DIR", session.path(""));
                weston.args([format!("--width={}", size[0]), format!("--height={}", size[1])]);
                session.servers.push(Process::start(weston.stderr(Stdio::null())));
                wait_for("Weston", || session.path("wayland").exists().then_some(()));
                game.env_remove("DISPLAY").env("WAYLAND_DISPLAY", session.path("wayland"));
                game.env("XDG_RUNTIME_DIR", session.path(""));
            }
        })
    }
}

impl XSession {
    /// Waits until the middle of a paused window is a place that passes a test. The group in the east
    /// must be selected.
    fn wait_for_camera(&self, east: &BTreeSet<Entity>, test: impl Fn(Vec2) -> bool) {
        wait_for("the camera", || {
            self.input("click 3");
            let mut battle = self.save();
            (0..200).for_each(|_| _ = battle.step(&mut ()));
            test(middle(&positions(&battle, 0), east)).then_some(())
        });
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool, setxkbmap, Weston and Mesa"]
fn the_viewers_keys_work_on_german_french_and_russian_keyboards() {
    use place::*;
    for (system, layout, full_stop, faster, q) in [
        (System::X11, "de", PERIOD.to_string(), RIGHT_BRACKET, Q),
        (System::X11, "fr", format!("shift+{COMMA}"), EQUAL, A),
        (System::X11, "ru", PERIOD.to_string(), EQUAL, Q),
        (System::Wayland, "fr", format!("shift+{COMMA}"), EQUAL, A),
        (System::Wayland, "ru", PERIOD.to_string(), EQUAL, Q),
    ] {
        println!("{system:?}, {layout}");
        let mut session =
            system.open(layout, windowed(&format!("view {SCENARIO} --paused")), FIELD, SIZE);
        session.input(&format!("key {faster} {full_stop} {TWO}"));
        let east =
            within(&positions(&session.until("a step", |it| it.runner().tick() == 1), 0), EAST);

        session.input(&format!("keydown {W}"));
        // Wayland does not say which of two Cyrillic keys has been released.
        if (system, layout) != (System::Wayland, "ru") {
            session.input(&format!("key {D}"));
        }
        session.wait_for_camera(&east, |place| place.y < 6.0);
        session.input(&format!("keyup {W} keydown {A}"));
        session.wait_for_camera(&east, |place| place.x < 6.0 && place.y < 6.0);
        session.input(&format!("keyup {A} keydown {S}"));
        session.wait_for_camera(&east, |place| place.x < 6.0 && place.y > 74.0);
        session.input(&format!("keyup {S} key ctrl+{q}"));
        assert_eq!(serde_json::from_str::<Value>(&session.output()).unwrap()["speed"], 2.0);
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool, setxkbmap, Weston and Mesa"]
fn under_wayland_units_cast_the_shadows_that_they_do_under_x11() {
    let giants = r#"
        map = { size = [60, 40], cell = 2 }
        units.giant = { radius = 5, height = 20 }
        armies = [{ unit = "giant", team = 0, count = 6, area = [30, 20, 90, 60] }]
    "#;
    let [x11, wayland] = [System::X11, System::Wayland].map(|system| {
        let session =
            system.open("us", windowed(&format!("view {SCENARIO} --paused")), giants, SIZE);
        // By the time that it answers, its first picture is whole.
        session.save();
        // Grass in shadow has only the blue light of the sky.
        let is_shaded =
            |[red, green, blue]: [f32; 3]| green < 95.0 && green > 1.2 * red && green > 1.2 * blue;
        let middle = session.pixels().into_iter().skip(640 * 100).take(640 * 150);
        let middle = middle.enumerate().filter(|(at, _)| (180..460).contains(&(at % 640)));
        middle.filter(|(_, pixel)| is_shaded(pixel.map(f32::from))).count()
    });
    assert!(x11 > 1000 && x11.abs_diff(wayland) < x11 / 10, "{x11} and {wayland} pixels");
}

#[test]
#[ignore = "needs Xvfb, xdotool and Mesa"]
fn a_context_of_opengl_3_1_is_refused_only_if_it_cannot_compile_the_shaders() {
    let mut game = windowed(&format!("view {SCENARIO} --paused"));
    game.env("MESA_GL_VERSION_OVERRIDE", "3.1");
    let mut session = XSession::open(game, FIELD, SIZE);
    let is_blue = |&&[red, green, blue]: &&[u8; 3]| blue / 2 > red && blue > green;
    // The army in the east is clear of the panels.
    let east = |pixels: Vec<[u8; 3]>| {
        pixels.chunks(640).flat_map(|it| &it[360..450]).filter(is_blue).count()
    };
    wait_for("units", || (east(session.pixels()) > 40).then_some(()));
    session.close();

    for command in ["view", "edit"] {
        let mut game = session.command(env!("CARGO_BIN_EXE_throng"));
        game.envs([("MESA_GL_VERSION_OVERRIDE", "3.1"), ("MESA_GLSL_VERSION_OVERRIDE", "140")]);
        let output = game.args([command, SCENARIO]).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{command}: {errors}");
        assert!(
            errors.starts_with("error: this needs OpenGL 3.3 or WebGL 2, and has 3.1"),
            "{errors}"
        );
        assert!(errors.contains("the driver refused"), "{errors}");
    }
}
