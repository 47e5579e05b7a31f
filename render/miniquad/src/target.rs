//! A picture in the GPU's memory, to draw to and read back.

use miniquad::{Context, RenderPass, TextureFormat, TextureId, TextureParams};
use throng_render::model::Image;

use crate::{GlError, raw};

/// The most pixels along a side, whatever the device allows.
const MAX_SIDE: u32 = 16_384;

/// An offscreen colour and depth buffer. It lasts as long as its context.
#[derive(Debug)]
pub struct Target {
    pass: RenderPass,
    resolved: TextureId,
    size: [u32; 2],
}

impl Target {
    /// Edges are smoothed with up to `samples` samples in a pixel. It fails if a side is 0, or longer
    /// than the device allows.
    pub fn new(gl: &mut Context, size: [u32; 2], samples: u32) -> Result<Self, GlError> {
        let ([width, height], [longest, most_samples]) = (size, raw::limits(gl));
        let longest = longest.min(MAX_SIDE);
        if size.iter().any(|side| !(1..=longest).contains(side)) {
            return Err(GlError(format!(
                "cannot draw {width} x {height} pixels; a side is from 1 to {longest}"
            )));
        }
        let samples = samples.min(most_samples).max(1);
        let mut texture = |format: TextureFormat, samples: u32| {
            let params = TextureParams { width, height, format, ..Default::default() };
            gl.new_render_texture(TextureParams { sample_count: samples as i32, ..params })
        };
        let (resolved, depth) =
            (texture(TextureFormat::RGBA8, 1), texture(TextureFormat::Depth32, samples));
        let pass = match (samples > 1).then(|| texture(TextureFormat::RGBA8, samples)) {
            Some(colour) => gl.new_render_pass_mrt(&[colour], Some(&[resolved]), Some(depth)),
            None => gl.new_render_pass(resolved, Some(depth)),
        };
        Ok(Self { pass, resolved, size })
    }

    /// The pass that draws to it.
    pub fn pass(&self) -> RenderPass {
        self.pass
    }

    /// Waits until all is drawn, as a benchmark must.
    pub fn finish(&self, gl: &mut Context) {
        raw::finish(gl);
    }

    /// What has been drawn.
    pub fn read(&self, gl: &mut Context) -> Image {
        let [width, height] = self.size;
        let mut rows = vec![[0_u8; 4]; width as usize * height as usize];
        gl.texture_read_pixels(self.resolved, rows.as_flattened_mut());
        Image::from_fn(self.size, |x, y| rows[((height - 1 - y) * width + x) as usize])
    }
}
