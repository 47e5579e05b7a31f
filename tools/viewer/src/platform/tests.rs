//! Feeds the adapter the events that miniquad gives on each platform.

use miniquad::KeyCode::{self, *};
use miniquad::{EventHandler, KeyMods, MouseButton};

use super::{Adapter, Key, Keymap, Platform, WindowHandler};

const NONE: KeyMods = KeyMods { shift: false, ctrl: false, alt: false, logo: false };
const SHIFT: KeyMods = KeyMods { shift: true, ..NONE };
const CTRL: KeyMods = KeyMods { ctrl: true, ..NONE };
const ALT_GR: KeyMods = KeyMods { alt: true, ..CTRL };
const COMMAND: KeyMods = KeyMods { logo: true, ..NONE };

/// A key's scan code, and all that it types.
type Layout = &'static [(usize, &'static str)];

const FRENCH: Layout = &[
    (2, "&1"),
    (3, "é2~"),
    (7, "-6|"),
    (16, "aA"),
    (17, "zZ"),
    (26, "\0"),
    (30, "qQ"),
    (44, "wW"),
];
const RUSSIAN: Layout = &[(17, "цЦ"), (32, "вВ"), (44, "яЯ"), (52, "юЮ"), (53, ".,")];
/// The second layout, in use, is German.
const US_AND_GERMAN: Layout = &[(21, "yYzZ"), (44, "zZyY")];

#[derive(Debug, PartialEq)]
enum Seen {
    /// A key's position and its symbol.
    Down(KeyCode, KeyCode),
    Up(KeyCode, KeyCode),
    Text(char),
    Click,
    Wheel(f32),
}

impl WindowHandler for Vec<Seen> {
    fn draw(&mut self) {}

    fn mouse_wheel_event(&mut self, notches: f32) {
        self.push(Seen::Wheel(notches));
    }

    fn mouse_button_down_event(&mut self, _: MouseButton, _: f32, _: f32) {
        self.push(Seen::Click);
    }

    fn char_event(&mut self, typed: char, _: KeyMods) {
        self.push(Seen::Text(typed));
    }

    fn key_down_event(&mut self, key: Key, _: KeyMods, _: bool) {
        self.push(Seen::Down(key.position, key.symbol));
    }

    fn key_up_event(&mut self, key: Key, _: KeyMods) {
        self.push(Seen::Up(key.position, key.symbol));
    }
}

/// A layout, and the scan codes that are down.
struct FakeKeymap(Layout, &'static [usize]);

impl Keymap for FakeKeymap {
    fn symbols(&mut self) -> Vec<Vec<char>> {
        let mut symbols = vec![Vec::new(); 54];
        self.0.iter().for_each(|&(scan_code, own)| symbols[scan_code].extend(own.chars()));
        symbols
    }

    fn is_down(&self, scan_code: usize) -> bool {
        self.1.contains(&scan_code)
    }
}

fn adapter(platform: Platform, keymap: Option<FakeKeymap>) -> Adapter<Vec<Seen>> {
    let mut adapter = Adapter::new(platform, Vec::new());
    adapter.keyboard.keymap = keymap.map(|it| Box::new(it) as _);
    adapter
}

fn press(adapter: &mut Adapter<Vec<Seen>>, is_char_first: bool, stroke: Stroke) {
    let (code, modifiers, typed) = stroke;
    let [before, after] = if is_char_first { [typed, None] } else { [None, typed] };
    before.into_iter().for_each(|it| adapter.char_event(it, modifiers, false));
    adapter.key_down_event(code, modifiers, false);
    after.into_iter().for_each(|it| adapter.char_event(it, modifiers, false));
}

/// Miniquad's code for a key, the modifiers and what it types.
type Stroke = (KeyCode, KeyMods, Option<char>);

#[track_caller]
fn assert_key(
    platform: Platform,
    layout: Option<Layout>,
    stroke: Stroke,
    [position, symbol]: [KeyCode; 2],
) {
    let mut adapter = adapter(platform, layout.map(|it| FakeKeymap(it, &[])));
    press(&mut adapter, [Platform::X11, Platform::Browser].contains(&platform), stroke);
    adapter.key_up_event(stroke.0, NONE);
    let mut wanted = vec![Seen::Down(position, symbol)];
    wanted.extend(stroke.2.map(Seen::Text));
    wanted.push(Seen::Up(position, symbol));
    assert_eq!(adapter.handler, wanted, "{platform:?}: {stroke:?}");
}

#[test]
fn where_a_code_is_a_place_the_symbol_is_what_the_key_types() {
    for platform in [Platform::Windows, Platform::MacOs, Platform::Browser] {
        for (stroke, symbol) in [
            // German.
            ((Y, CTRL, Some('\u{1a}')), Z),
            ((Y, COMMAND, Some('z')), Z),
            ((Z, SHIFT, Some('Y')), Y),
            ((RightBracket, NONE, Some('+')), Equal),
            ((Slash, NONE, Some('-')), Minus),
            ((Key9, ALT_GR, Some(']')), RightBracket),
            // French.
            ((A, CTRL, Some('\u{11}')), Q),
            ((Key2, NONE, Some('é')), Key2),
            ((Comma, SHIFT, Some('.')), Period),
            ((LeftBracket, NONE, None), LeftBracket),
            // Russian, and Hebrew.
            ((G, NONE, Some('п')), G),
            ((Q, CTRL, Some('/')), Q),
            // These type what Ctrl with M or I does.
            ((Enter, NONE, Some('\r')), Enter),
            ((Tab, NONE, Some('\t')), Tab),
        ] {
            assert_key(platform, None, stroke, [stroke.0, symbol]);
        }
    }
}

#[test]
fn where_a_code_is_a_symbol_the_keymap_gives_the_place() {
    for platform in [Platform::X11, Platform::Wayland] {
        for (layout, stroke, wanted) in [
            (FRENCH, (Z, NONE, Some('z')), [W, Z]),
            (FRENCH, (Q, CTRL, Some('q')), [A, Q]),
            (FRENCH, (Unknown, NONE, Some('é')), [Key2, Key2]),
            (FRENCH, (Unknown, SHIFT, Some('1')), [Key1, Key1]),
            (FRENCH, (Minus, NONE, Some('-')), [Key6, Minus]),
            // A key for the volume must not be taken for the dead key.
            (FRENCH, (Unknown, NONE, None), [Unknown, Unknown]),
            (RUSSIAN, (Unknown, CTRL, Some('я')), [Z, Z]),
            (RUSSIAN, (Unknown, SHIFT, Some('Ц')), [W, W]),
            (RUSSIAN, (Unknown, NONE, Some('ю')), [Period, Period]),
            (RUSSIAN, (Period, SHIFT, Some(',')), [Slash, Comma]),
            (US_AND_GERMAN, (Y, CTRL, Some('z')), [Y, Z]),
        ] {
            assert_key(platform, Some(layout), stroke, wanted);
        }
    }
}

#[test]
fn of_two_keys_with_no_code_the_one_that_is_still_down_is_not_released() {
    let mut adapter = adapter(Platform::X11, Some(FakeKeymap(RUSSIAN, &[17])));
    ['ц', 'в'].into_iter().for_each(|it| press(&mut adapter, true, (Unknown, NONE, Some(it))));
    adapter.handler.clear();
    adapter.key_up_event(Unknown, NONE);
    assert_eq!(adapter.handler, [Seen::Up(D, D)]);
    // It has been pressed again, and that event is still to come.
    adapter.key_up_event(Unknown, NONE);
    assert_eq!(adapter.handler, [Seen::Up(D, D), Seen::Up(W, W)]);
}

#[test]
fn a_press_that_types_nothing_keeps_its_order_and_takes_no_later_text() {
    let mut adapter = adapter(Platform::Windows, None);
    adapter.key_down_event(LeftShift, SHIFT, false);
    adapter.mouse_button_down_event(MouseButton::Left, 0.0, 0.0);
    adapter.key_down_event(Key1, CTRL, false);
    adapter.update();
    adapter.char_event('g', NONE, false);
    let wanted =
        [Seen::Down(LeftShift, LeftShift), Seen::Click, Seen::Down(Key1, Key1), Seen::Text('g')];
    assert_eq!(adapter.handler, wanted);
}

#[test]
fn a_notch_of_the_wheel_is_one_on_every_platform() {
    for (platform, notch) in [
        (Platform::X11, 1.0),
        (Platform::Wayland, 10.0),
        (Platform::MacOs, 10.0),
        (Platform::Windows, 120.0),
        (Platform::Browser, 100.0),
    ] {
        let mut adapter = adapter(platform, None);
        [1.0, -0.25, 1.5].into_iter().for_each(|it| adapter.mouse_wheel_event(0.0, it * notch));
        assert_eq!(adapter.handler, [1.0, -0.25, 1.0].map(Seen::Wheel), "{platform:?}");
    }
}
