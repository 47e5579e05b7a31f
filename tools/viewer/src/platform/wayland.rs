//! Gets the keymap from the Wayland compositor. Miniquad does not share its connection, so this opens another. That
//! connection has no window, and so gets no key events.
#![expect(unsafe_code, reason = "calls libwayland")]

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::fs::File;
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileExt;
use std::ptr::null;
use std::rc::Rc;

use super::Keymap;
use super::xkb::Xkb;

/// The numbers of requests and events in the protocol.
const DISPLAY_GET_REGISTRY: u32 = 1;
const REGISTRY_BIND: u32 = 0;
const REGISTRY_GLOBAL: u32 = 0;
const SEAT_GET_KEYBOARD: u32 = 1;
const KEYBOARD_KEYMAP: u32 = 0;

const SEAT: &CStr = c"wl_seat";
const SEAT_VERSION: u32 = 1;
/// A placeholder for the id of the object that a request creates.
const NEW_ID: *const c_void = null();

type Proxy = *mut c_void;
type Interface = *const c_void;
type Dispatcher = unsafe extern "C" fn(&Inbox, Proxy, u32, *const c_void, *const Argument) -> c_int;

miniquad::declare_module! {
    Client, "libwayland-client.so.0", "libwayland-client.so",
    ...
    wl_registry_interface: Interface,
    wl_seat_interface: Interface,
    wl_keyboard_interface: Interface,
    ...
    fn wl_display_connect(*const c_char) -> Proxy,
    fn wl_display_disconnect(Proxy),
    fn wl_display_roundtrip(Proxy) -> c_int,
    fn wl_proxy_add_dispatcher(Proxy, Dispatcher, *const Inbox, *const c_void) -> c_int,
    fn wl_proxy_destroy(Proxy),
    ...
    fn wl_proxy_marshal_constructor(Proxy, u32, Interface, ...) -> Proxy,
    ...
}

#[repr(C)]
union Argument {
    number: u32,
    file: c_int,
    text: *const c_char,
}

/// What the compositor has sent.
#[derive(Default)]
struct Inbox {
    assign_controllers: Cell<Option<u32>>,
    keymap: Cell<Option<Vec<u8>>>,
}

pub struct Connection {
    client: Client,
    xkb: Xkb,
    /// The display and the proxies are alive until this is dropped.
    display: Proxy,
    proxies: Vec<Proxy>,
    /// The dispatchers hold the inbox's address.
    inbox: Rc<Inbox>,
    symbols: Vec<Vec<char>>,
}

impl Connection {
    /// The first seat must have a keyboard.
    pub fn open() -> Option<Self> {
        let (client, xkb) = (Client::try_load().ok()?, Xkb::try_load().ok()?);
        // SAFETY: null asks for the compositor that `WAYLAND_DISPLAY` names.
        let display =
            Some(unsafe { (client.wl_display_connect)(null()) }).filter(|it| !it.is_null())?;
        let mut this = Self {
            client: client.clone(),
            xkb,
            display,
            proxies: Vec::new(),
            inbox: Rc::default(),
            symbols: Vec::new(),
        };
        let (request, inbox) = (client.wl_proxy_marshal_constructor, Rc::as_ptr(&this.inbox));
        // SAFETY: each request has the arguments that the protocol gives it, and goes to a proxy that
        // `keep` has checked. Each dispatcher suits its proxy, and the inbox outlives the proxies.
        unsafe {
            let interface = client.wl_registry_interface;
            let registry = this.keep(request(display, DISPLAY_GET_REGISTRY, interface, NEW_ID))?;
            (client.wl_proxy_add_dispatcher)(registry, on_registry_event, inbox, null());
            (client.wl_display_roundtrip)(display);
            let (interface, id, name) =
                (client.wl_seat_interface, this.inbox.assign_controllers.get()?, SEAT.as_ptr());
            let assign_controllers =
                request(registry, REGISTRY_BIND, interface, id, name, SEAT_VERSION, NEW_ID);
            let (assign_controllers, interface) =
                (this.keep(assign_controllers)?, client.wl_keyboard_interface);
            let keyboard =
                this.keep(request(assign_controllers, SEAT_GET_KEYBOARD, interface, NEW_ID))?;
            (client.wl_proxy_add_dispatcher)(keyboard, on_keyboard_event, inbox, null());
        }
        Some(this)
    }

    fn keep(&mut self, proxy: Proxy) -> Option<Proxy> {
        Some(proxy).filter(|it| !it.is_null()).inspect(|&it| self.proxies.push(it))
    }
}

impl Keymap for Connection {
    fn symbols(&mut self) -> Vec<Vec<char>> {
        // SAFETY: the display is alive.
        unsafe { (self.client.wl_display_roundtrip)(self.display) };
        if let Some(bytes) = self.inbox.keymap.take() {
            let text = CStr::from_bytes_until_nul(&bytes).ok();
            self.symbols = text.and_then(|text| self.xkb.parse(text)).unwrap_or_default();
        }
        self.symbols.clone()
    }

    fn is_down(&self, _: usize) -> bool {
        false
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: each is alive and is not used again, and the display goes last.
        unsafe {
            self.proxies.iter().for_each(|&proxy| (self.client.wl_proxy_destroy)(proxy));
            (self.client.wl_display_disconnect)(self.display);
        }
    }
}

unsafe extern "C" fn on_registry_event(
    inbox: &Inbox,
    _: Proxy,
    event: u32,
    _: *const c_void,
    arguments: *const Argument,
) -> c_int {
    if event == REGISTRY_GLOBAL && inbox.assign_controllers.get().is_none() {
        // SAFETY: this event starts with a number and a text, which is never null.
        let (id, name) = unsafe { ((*arguments).number, CStr::from_ptr((*arguments.add(1)).text)) };
        inbox.assign_controllers.set((name == SEAT).then_some(id));
    }
    0
}

unsafe extern "C" fn on_keyboard_event(
    inbox: &Inbox,
    _: Proxy,
    event: u32,
    _: *const c_void,
    arguments: *const Argument,
) -> c_int {
    if event == KEYBOARD_KEYMAP {
        // SAFETY: this event has a format, a file that is now ours to close, and that file's length.
        let (file, length) =
            unsafe { (File::from_raw_fd((*arguments.add(1)).file), (*arguments.add(2)).number) };
        let mut bytes = vec![0; length as usize];
        inbox.keymap.set(file.read_exact_at(&mut bytes, 0).is_ok().then_some(bytes));
    }
    0
}
