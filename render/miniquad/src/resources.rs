//! Textures, index buffers and streaming vertex buffers.

use bytemuck::{Pod, cast_slice};
use miniquad::{
    BufferId, BufferSource, BufferType, BufferUsage, Context, FilterMode, MipmapFilterMode,
    TextureId, TextureParams, TextureWrap,
};
use throng_render::model::Image;

/// How a texture is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sampling {
    Exact,
    /// Blended, with mipmaps.
    Smooth(TextureWrap),
}

pub(crate) fn texture(gl: &mut Context, image: &Image, sampling: Sampling) -> TextureId {
    let [width, height] = image.size();
    let (filter, mipmap_filter, wrap) = match sampling {
        Sampling::Exact => (FilterMode::Nearest, MipmapFilterMode::None, TextureWrap::Clamp),
        Sampling::Smooth(wrap) => (FilterMode::Linear, MipmapFilterMode::Linear, wrap),
    };

    let params = TextureParams {
        width,
        height,
        wrap,
        min_filter: filter,
        mag_filter: filter,
        mipmap_filter,
        ..Default::default()
    };
    let texture = gl.new_texture_from_data_and_format(image.pixels().as_flattened(), params);
    if sampling != Sampling::Exact {
        gl.texture_generate_mipmaps(texture);
    }
    texture
}

/// The number of words in a row of a [`data_texture`].
pub(crate) const ROW: usize = 4096;

/// Uploads words as a texture, from which a shader fetches them by index.
pub(crate) fn data_texture(gl: &mut Context, words: &[u32]) -> TextureId {
    let size = [words.len().clamp(1, ROW), words.len().div_ceil(ROW).max(1)].map(|it| it as u32);
    let word = |x: u32, y: u32| words.get(y as usize * ROW + x as usize).copied().unwrap_or(0);
    texture(gl, &Image::from_fn(size, |x, y| word(x, y).to_le_bytes()), Sampling::Exact)
}

pub(crate) fn vertices<T: Pod>(gl: &mut Context, vertices: &[T]) -> BufferId {
    gl.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, BufferSource::slice(vertices))
}

/// An index buffer and its length.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indices(pub BufferId, pub usize);

impl Indices {
    pub fn new(gl: &mut Context, indices: &[u32]) -> Self {
        let source = BufferSource::slice(indices);
        Self(gl.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, source), indices.len())
    }

    /// Indices for quads of four vertices each. A shader places the vertices by `gl_VertexID`.
    pub fn quads(gl: &mut Context, count: u32) -> Self {
        let corners =
            (0..count).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner));
        Self::new(gl, &corners.collect::<Vec<_>>())
    }
}

/// A vertex buffer that is replaced whole. It rotates among several buffers, so that a write need not wait for the
/// draws that read the last one.
#[derive(Debug, Default)]
pub(crate) struct Stream {
    buffers: [Option<BufferId>; 3],
    turn: usize,
}

impl Stream {
    pub fn write<T: Pod>(&mut self, gl: &mut Context, elements: &[T]) -> BufferId {
        let bytes: &[u8] = cast_slice(elements);
        self.turn = (self.turn + 1) % self.buffers.len();
        let slot = &mut self.buffers[self.turn];
        if let Some(small) = slot.take_if(|buffer| gl.buffer_size(*buffer) < bytes.len()) {
            gl.delete_buffer(small);
        }
        let buffer = *slot.get_or_insert_with(|| {
            // A driver may keep a `Stream` buffer in main memory, which is fast enough only for a small one.
            let usage =
                if bytes.len() < 1 << 17 { BufferUsage::Stream } else { BufferUsage::Immutable };
            let room = BufferSource::empty::<u8>(bytes.len().next_power_of_two().max(4096));
            gl.new_buffer(BufferType::VertexBuffer, usage, room)
        });
        gl.buffer_update(buffer, BufferSource::slice(bytes));
        buffer
    }

    pub fn delete(self, gl: &mut Context) {
        self.buffers.into_iter().flatten().for_each(|buffer| gl.delete_buffer(buffer));
    }
}
