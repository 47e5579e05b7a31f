//! The few calls that miniquad does not wrap. Each takes the context, as proof that OpenGL is loaded.
#![expect(unsafe_code, reason = "calls OpenGL")]

use miniquad::{Context, gl};

/// Lets shaders size their points. OpenGL ES always does.
pub(crate) fn enable_point_sizes(_: &mut Context) {
    const PROGRAM_POINT_SIZE: u32 = 0x8642;
    /// Only a compatibility profile knows this, and needs it. Any other ignores it.
    const POINT_SPRITE: u32 = 0x8861;
    // SAFETY: it takes no pointer, and OpenGL checks the name.
    [PROGRAM_POINT_SIZE, POINT_SPRITE].into_iter().for_each(|name| unsafe { gl::glEnable(name) });
}

/// Miniquad cannot test depth without writing it.
pub(crate) fn write_depth(_: &mut Context, is_on: bool) {
    // SAFETY: it takes no pointer.
    unsafe { gl::glDepthMask(is_on.into()) }
}

/// Miniquad draws only by index, and one-point instances are many times slower than this.
///
/// The bound vertex buffers must have this many elements.
pub(crate) fn draw_points(_: &mut Context, count: usize) {
    // SAFETY: it takes no pointer, and the one caller has just bound buffers of this length.
    unsafe { gl::glDrawArrays(gl::GL_POINTS, 0, count as i32) }
}

/// Waits until all is drawn.
pub(crate) fn finish(_: &mut Context) {
    // SAFETY: it takes no argument.
    unsafe { gl::glFinish() }
}

/// The device's limits: the longest side of a texture, and the most samples in a pixel.
pub(crate) fn limits(_: &mut Context) -> [u32; 2] {
    const MAX_SAMPLES: u32 = 0x8D57;
    [gl::GL_MAX_TEXTURE_SIZE, MAX_SAMPLES].map(|name| {
        let mut value = 0;
        // SAFETY: each of these names has one value.
        unsafe { gl::glGetIntegerv(name, &mut value) };
        value as u32
    })
}

/// The name of the device.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn device_name(_: &mut Context) -> String {
    const RENDERER: u32 = 0x1F01;
    // SAFETY: OpenGL returns null, or a C string that lives as long as the context.
    unsafe {
        let name = gl::glGetString(RENDERER);
        let name = (!name.is_null()).then(|| std::ffi::CStr::from_ptr(name.cast()));
        name.unwrap_or_default().to_string_lossy().into_owned()
    }
}
