//! Asks the X server about the keyboard. Miniquad does not share its connection, so this opens another.
#![expect(unsafe_code, reason = "calls Xlib")]
#![expect(non_snake_case, reason = "the names are Xlib's")]

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::ptr::null;

use super::Keymap;
use super::xkb::{KEYCODE_OFFSET, SCAN_CODES, Xkb};

type Display = *mut c_void;

miniquad::declare_module! {
    Xlib, "libX11.so.6", "libX11.so",
    ...
    ...
    fn XOpenDisplay(*const c_char) -> Display,
    fn XCloseDisplay(Display) -> c_int,
    fn XGetKeyboardMapping(Display, u8, c_int, *mut c_int) -> *mut c_ulong,
    fn XQueryKeymap(Display, *mut [u8; 32]) -> c_int,
    fn XFree(*mut c_void) -> c_int,
    ...
    ...
}

pub struct Connection {
    xlib: Xlib,
    xkb: Xkb,
    /// The display is open until this is dropped.
    display: Display,
}

impl Connection {
    pub fn open() -> Option<Self> {
        let (xlib, xkb) = (Xlib::try_load().ok()?, Xkb::try_load().ok()?);
        // SAFETY: null asks for the display that `DISPLAY` names.
        let display = unsafe { (xlib.XOpenDisplay)(null()) };
        (!display.is_null()).then(|| Self { xlib, xkb, display })
    }
}

impl Keymap for Connection {
    fn symbols(&mut self) -> Vec<Vec<char>> {
        let (first, count, mut width) = (KEYCODE_OFFSET as u8, SCAN_CODES as c_int, 0);
        // SAFETY: the display is open, and XKB gives every server these keycodes. The answer is null or
        // has `width` keysyms for each key, and is copied before it is freed.
        let keysyms = unsafe {
            let answer = (self.xlib.XGetKeyboardMapping)(self.display, first, count, &mut width);
            if answer.is_null() {
                return Vec::new();
            }
            let copy = std::slice::from_raw_parts(answer, SCAN_CODES * width as usize).to_vec();
            (self.xlib.XFree)(answer.cast());
            copy
        };
        let symbols = |key: &[c_ulong]| key.iter().map(|&it| self.xkb.char_of(it as u32)).collect();
        keysyms.chunks(width.max(1) as usize).map(symbols).collect()
    }

    fn is_down(&self, scan_code: usize) -> bool {
        let (keycode, mut bits) = (scan_code + KEYCODE_OFFSET, [0; 32]);
        // SAFETY: the display is open, and Xlib writes 32 bytes.
        unsafe { (self.xlib.XQueryKeymap)(self.display, &mut bits) };
        bits[keycode / 8] & (1 << (keycode % 8)) != 0
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: the display is open, and is not used again.
        unsafe { (self.xlib.XCloseDisplay)(self.display) };
    }
}
