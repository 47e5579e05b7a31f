//! Names a key both by its physical position and by what it types, whatever the keyboard's layout.

use miniquad::{KeyCode, KeyMods};

/// The keys that a layout assigns its letters, digits and signs to. Each row has the scan code of its first key.
#[rustfmt::skip]
const ROWS: [(usize, &[KeyCode]); 4] = {
    use KeyCode::*;
    [
        (2, &[Key1, Key2, Key3, Key4, Key5, Key6, Key7, Key8, Key9, Key0, Minus, Equal]),
        (16, &[Q, W, E, R, T, Y, U, I, O, P, LeftBracket, RightBracket]),
        (30, &[A, S, D, F, G, H, J, K, L, Semicolon, Apostrophe, GraveAccent]),
        (43, &[Backslash, Z, X, C, V, B, N, M, Comma, Period, Slash]),
    ]
};

/// A key. Both of its names are those of a US keyboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    /// The key's physical position, for controls such as W A S D and the row of digits.
    pub position: KeyCode,
    /// The Latin letter or the sign that the key types, for shortcuts. If it types neither, this is its position, so
    /// that a Russian keyboard has every shortcut too.
    pub symbol: KeyCode,
}

/// What the window system knows of the keyboard.
pub trait Keymap {
    /// For each scan code, all that the key can type. The first entry is for the first layout with no modifier. A dead
    /// key types `'\0'`.
    fn symbols(&mut self) -> Vec<Vec<char>>;

    /// Whether a key is known to be down at this moment.
    fn is_down(&self, scan_code: usize) -> bool;
}

impl Key {
    /// With a keymap, miniquad's `code` is the key's first symbol. With none, it is the key's position.
    pub(super) fn new(
        code: KeyCode,
        typed: Option<char>,
        modifiers: KeyMods,
        keymap: Option<&mut (dyn Keymap + 'static)>,
    ) -> Self {
        if code != KeyCode::Unknown && positions().all(|(_, position)| position != code) {
            return Self { position: code, symbol: code };
        }
        let position =
            keymap.and_then(|it| find_position(&it.symbols(), code, typed)).unwrap_or(code);
        // Ctrl goes only with letters, and Hebrew has a sign in the place of Q. Ctrl with Alt is AltGr.
        let takes_signs = !modifiers.ctrl || modifiers.alt;
        let symbol = typed.and_then(|it| letter(it).or(sign(it).filter(|_| takes_signs)));
        Self { position, symbol: symbol.unwrap_or(position) }
    }
}

pub fn is_down(keymap: &dyn Keymap, position: KeyCode) -> bool {
    positions().any(|(scan_code, other)| other == position && keymap.is_down(scan_code))
}

/// The scan code and the position of each key in `ROWS`.
fn positions() -> impl Iterator<Item = (usize, KeyCode)> {
    ROWS.into_iter().flat_map(|(first, row)| (first..).zip(row.iter().copied()))
}

/// The position of the key whose first symbol has this code. If miniquad has no code, the typed character decides.
fn find_position(symbols: &[Vec<char>], code: KeyCode, typed: Option<char>) -> Option<KeyCode> {
    let is_typed =
        |it: &char| typed.is_some_and(|typed| typed.to_lowercase().eq(it.to_lowercase()));
    let keys = || {
        let all = positions()
            .filter_map(|(scan_code, position)| Some((position, symbols.get(scan_code)?)));
        all.filter(|(_, own)| own.first().is_some_and(|&first| code_of(first) == code))
    };
    let found = keys().find(|(_, own)| own.iter().any(is_typed));
    Some(found.or_else(|| keys().find(|_| code != KeyCode::Unknown))?.0)
}

/// Miniquad's code for a symbol. Its number is that of the symbol in ASCII, in upper case.
fn code_of(symbol: char) -> KeyCode {
    let found =
        positions().find(|&(_, code)| code as u32 == u32::from(symbol.to_ascii_uppercase()));
    found.map_or(KeyCode::Unknown, |(_, code)| code)
}

fn letter(typed: char) -> Option<KeyCode> {
    match typed {
        'a'..='z' | 'A'..='Z' => Some(code_of(typed)),
        // On Windows and macOS, Ctrl with a letter types the letter's number in the alphabet.
        '\u{1}'..='\u{1a}' => Some(code_of(char::from(b'a' - 1 + typed as u8))),
        _ => None,
    }
}

/// The signs that are shortcuts.
fn sign(typed: char) -> Option<KeyCode> {
    match typed {
        '+' => Some(KeyCode::Equal),
        '?' => Some(KeyCode::Slash),
        '=' | '-' | '.' | ',' | '[' | ']' | '/' => Some(code_of(typed)),
        _ => None,
    }
}
