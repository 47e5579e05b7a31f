//! Pairs each press of a key with what it types, and with its release.

use miniquad::{KeyCode, KeyMods};

use super::layout::{self, Key, Keymap};
use super::{Platform, WindowHandler};

pub struct Keyboard {
    platform: Platform,
    /// The keymap is opened at the first key press, when there is sure to be a keyboard.
    pub(super) keymap: Option<Box<dyn Keymap>>,
    /// A pending press and the character that it types, which arrive in either order.
    press: Option<Press>,
    typed: Option<char>,
    /// The keys that are down, each with miniquad's code for it.
    held: Vec<(KeyCode, Key)>,
}

struct Press {
    code: KeyCode,
    modifiers: KeyMods,
    is_repeat: bool,
}

impl Keyboard {
    pub fn new(platform: Platform) -> Self {
        Self { platform, keymap: None, press: None, typed: None, held: Vec::new() }
    }

    pub fn press(
        &mut self,
        code: KeyCode,
        modifiers: KeyMods,
        is_repeat: bool,
        handler: &mut impl WindowHandler,
    ) {
        self.flush(handler);
        self.press = Some(Press { code, modifiers, is_repeat });
        if self.platform.types_before_press() {
            self.flush(handler);
        }
    }

    pub fn type_char(&mut self, typed: char, modifiers: KeyMods, handler: &mut impl WindowHandler) {
        if self.press.is_some() || self.platform.types_before_press() {
            self.typed = Some(typed);
            self.flush(handler);
        } else {
            // An input method types with no press.
            handler.char_event(typed, modifiers);
        }
    }

    /// Delivers the pending press, if there is one. A later character will not be paired with it.
    pub fn flush(&mut self, handler: &mut impl WindowHandler) {
        let Some(Press { code, modifiers, is_repeat }) = self.press.take() else { return };
        self.keymap = self.keymap.take().or_else(|| self.platform.keymap());
        let typed = self.typed.take();
        let key = Key::new(code, typed, modifiers, self.keymap.as_deref_mut());
        self.held.retain(|(other, it)| (*other, it.position) != (code, key.position));
        self.held.push((code, key));
        handler.key_down_event(key, modifiers, is_repeat);
        typed.into_iter().for_each(|typed| handler.char_event(typed, modifiers));
    }

    pub fn release(&mut self, code: KeyCode, modifiers: KeyMods, handler: &mut impl WindowHandler) {
        self.flush(handler);
        let alike = self.held.iter().filter(|(other, _)| *other == code).count();
        if alike == 0 {
            // The key was pressed in another window.
            return handler.key_up_event(Key { position: code, symbol: code }, modifiers);
        }
        // On Linux all Cyrillic keys have one code, so only the keymap can tell which are still down.
        let keymap = self.keymap.as_deref().filter(|_| alike > 1);
        let is_down = |key: &Key| keymap.is_some_and(|it| layout::is_down(it, key.position));
        for (_, key) in self.held.extract_if(.., |(other, key)| *other == code && !is_down(key)) {
            handler.key_up_event(key, modifiers);
        }
    }

    /// Forgets the keys that are down, and sends no release events.
    pub fn release_all(&mut self) {
        self.held.clear();
    }
}
