//! Reads keymaps with libxkbcommon, which miniquad needs too.
#![expect(unsafe_code, reason = "calls libxkbcommon")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null;

/// X11 and Wayland number a key by its scan code plus this.
pub const KEYCODE_OFFSET: usize = 8;
/// Every key that a layout gives a letter to has a lower scan code.
pub const SCAN_CODES: usize = 54;
const TEXT_FORMAT: c_int = 1;

type Handle = *mut c_void;

miniquad::declare_module! {
    Xkb, "libxkbcommon.so.0", "libxkbcommon.so",
    ...
    ...
    fn xkb_keysym_to_utf32(u32) -> u32,
    fn xkb_context_new(c_int) -> Handle,
    fn xkb_context_unref(Handle),
    fn xkb_keymap_new_from_string(Handle, *const c_char, c_int, c_int) -> Handle,
    fn xkb_keymap_unref(Handle),
    fn xkb_keymap_num_layouts_for_key(Handle, u32) -> u32,
    fn xkb_keymap_num_levels_for_key(Handle, u32, u32) -> u32,
    fn xkb_keymap_key_get_syms_by_level(Handle, u32, u32, u32, *mut *const u32) -> c_int,
    ...
    ...
}

impl Xkb {
    /// What a keysym types, or `'\0'`.
    pub fn char_of(&self, keysym: u32) -> char {
        // SAFETY: it takes any number.
        char::from_u32(unsafe { (self.xkb_keysym_to_utf32)(keysym) }).unwrap_or_default()
    }

    /// The [symbols](super::Keymap::symbols) of a keymap's text, or `None` if the text is invalid.
    pub fn parse(&self, text: &CStr) -> Option<Vec<Vec<char>>> {
        // SAFETY: each handle is checked before it is used, and is freed once. The keymap keeps its own
        // reference to the context.
        unsafe {
            let context = Some((self.xkb_context_new)(0)).filter(|it| !it.is_null())?;
            let keymap = (self.xkb_keymap_new_from_string)(context, text.as_ptr(), TEXT_FORMAT, 0);
            (self.xkb_context_unref)(context);
            let keymap = Some(keymap).filter(|it| !it.is_null())?;
            let keys = (KEYCODE_OFFSET as u32..).take(SCAN_CODES);
            let symbols = keys.map(|key| self.symbols_of(keymap, key)).collect();
            (self.xkb_keymap_unref)(keymap);
            Some(symbols)
        }
    }

    /// # Safety
    /// The keymap must be alive.
    unsafe fn symbols_of(&self, keymap: Handle, key: u32) -> Vec<char> {
        let (mut symbols, mut keysyms) = (Vec::new(), null());
        // SAFETY: these take any key. A keysym is read only if the call has pointed to one.
        unsafe {
            for layout in 0..(self.xkb_keymap_num_layouts_for_key)(keymap, key) {
                for level in 0..(self.xkb_keymap_num_levels_for_key)(keymap, key, layout) {
                    let get = self.xkb_keymap_key_get_syms_by_level;
                    let count = get(keymap, key, layout, level, &mut keysyms);
                    symbols.push(if count > 0 { self.char_of(*keysyms) } else { '\0' });
                }
            }
        }
        symbols
    }
}
