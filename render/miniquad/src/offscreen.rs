//! OpenGL with no window, through EGL.
#![expect(unsafe_code, reason = "loads and calls EGL")]

use std::ffi::c_void;
use std::fmt;
use std::ptr::null_mut;
use std::sync::OnceLock;

use khronos_egl as egl;
use miniquad::{Context, GlContext};

use crate::{GlError, raw};

type Egl = egl::DynamicInstance<egl::EGL1_5>;

const PLATFORM_DEVICE: u32 = 0x313F;
const PLATFORM_SURFACELESS: u32 = 0x31DD;

/// A context that draws to a [`Target`](crate::Target), on the first device that has OpenGL 3.3.
pub struct Offscreen {
    egl: &'static Egl,
    display: egl::Display,
    context: egl::Context,
    gl: GlContext,
}

impl Offscreen {
    /// Creates a context, which needs no display. The error says what to install.
    pub fn new() -> Result<Self, GlError> {
        let fault = |cause: &str| {
            GlError(format!(
                "cannot draw without a window: {cause}. Install EGL and an OpenGL 3.3 driver; on Debian \
                 or Ubuntu, `apt install libegl1 libgl1-mesa-dri` is enough, even with no GPU"
            ))
        };
        let egl = library().ok_or_else(|| fault("libEGL 1.5 was not found"))?;
        let devices = devices(egl).into_iter().map(|device| (PLATFORM_DEVICE, device));
        let (display, context) = (devices.chain([(PLATFORM_SURFACELESS, null_mut())]))
            .find_map(|(platform, device)| open(egl, platform, device))
            .ok_or_else(|| fault("no device offers OpenGL 3.3"))?;
        Ok(Self { egl, display, context, gl: GlContext::new() })
    }

    /// The context, made current. It has no default pass.
    pub fn context(&mut self) -> &mut Context {
        // The context has been current on this thread before, so this fails only if the device is lost.
        let _ = self.egl.make_current(self.display, None, None, Some(self.context));
        &mut self.gl
    }

    /// The name of the device.
    pub fn device(&mut self) -> String {
        raw::device_name(self.context())
    }
}

impl Drop for Offscreen {
    /// The display stays open, as other contexts may share it.
    fn drop(&mut self) {
        if self.egl.get_current_context() == Some(self.context) {
            let _ = self.egl.make_current(self.display, None, None, None);
        }
        let _ = self.egl.destroy_context(self.display, self.context);
    }
}

impl fmt::Debug for Offscreen {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Offscreen").finish_non_exhaustive()
    }
}

/// Loads EGL, and through it OpenGL's functions, once for all threads.
fn library() -> Option<&'static Egl> {
    static LIBRARY: OnceLock<Option<Egl>> = OnceLock::new();
    let load = || {
        // SAFETY: the system's libEGL is trusted to be EGL.
        let egl = unsafe { Egl::load_required() }.ok()?;
        miniquad::gl::load_gl_funcs(|name| {
            // SAFETY: miniquad only stores the pointer, and calls it by the signature of this name.
            egl.get_proc_address(name).map(|it| unsafe {
                std::mem::transmute::<extern "system" fn(), unsafe extern "C" fn()>(it)
            })
        });
        Some(egl)
    };
    LIBRARY.get_or_init(load).as_ref()
}

fn devices(egl: &Egl) -> Vec<*mut c_void> {
    type QueryDevices = extern "system" fn(i32, *mut *mut c_void, *mut i32) -> u32;
    let extensions = egl.query_string(None, egl::EXTENSIONS).unwrap_or_default().to_string_lossy();
    let query = egl.get_proc_address("eglQueryDevicesEXT");
    let Some(query) = query.filter(|_| extensions.contains("EGL_EXT_platform_device")) else {
        return Vec::new();
    };
    // SAFETY: that is the extension's signature.
    let query = unsafe { std::mem::transmute::<extern "system" fn(), QueryDevices>(query) };
    let (mut devices, mut count) = (vec![null_mut(); 16], 0);
    query(devices.len() as i32, devices.as_mut_ptr(), &mut count);
    devices.truncate(count as usize);
    devices
}

/// Makes a context, and makes it current.
fn open(egl: &Egl, platform: u32, device: *mut c_void) -> Option<(egl::Display, egl::Context)> {
    // SAFETY: the device is one that EGL gave for this platform, or null for the one that takes none.
    let display =
        unsafe { egl.get_platform_display(platform, device, &[egl::ATTRIB_NONE]) }.ok()?;
    egl.initialize(display).ok()?;
    egl.bind_api(egl::OPENGL_API).ok()?;
    let needs =
        [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
    let config = egl.choose_first_config(display, &needs).ok()??;
    let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
    let context = egl.create_context(display, config, None, &version).ok()?;
    egl.make_current(display, None, None, Some(context)).ok()?;
    Some((display, context))
}
