//! Calls to the page's script, `tools/web/site/throng.js`.
#![expect(unsafe_code, reason = "calls JavaScript")]

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    /// Returns the length of the query, and copies it out if it fits.
    fn throng_query(buffer: *mut u8, capacity: usize) -> usize;
    fn throng_fail(text: *const u8, length: usize);
    fn throng_show_json(text: *const u8, length: usize);
    safe fn throng_density() -> f32;
}

/// The names and values after the `?` in the page's address.
pub fn query() -> Vec<(String, String)> {
    // SAFETY: the script writes no more than the capacity that it is given.
    let copy = |buffer: &mut [u8]| unsafe { throng_query(buffer.as_mut_ptr(), buffer.len()) };
    let mut json = vec![0; copy(&mut [])];
    copy(&mut json);
    serde_json::from_slice(&json).expect("the script sends a list of pairs")
}

/// Shows a message in place of the battle. No more frames or input follow.
pub fn fail(text: &str) {
    // SAFETY: the script reads only these bytes, and copies them before it returns.
    unsafe { throng_fail(text.as_ptr(), text.len()) }
}

/// Sets the canvas's `data-json` attribute.
pub fn show_json(text: &str) {
    // SAFETY: the script reads only these bytes, and copies them before it returns.
    unsafe { throng_show_json(text.as_ptr(), text.len()) }
}

/// Pixels per point.
pub fn dpi_scale() -> f32 {
    throng_density()
}
