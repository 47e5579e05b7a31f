//! Costs and heights that were painted as PNG files.

use std::io::Cursor;

use png::{BitDepth, Decoder, Transformations};

use crate::{CostGrid, HeightMap, SizeError};

/// The brightness of each pixel of a PNG. Its top row is row 0 of the map.
#[derive(Clone, Debug)]
pub struct Picture {
    /// Open ground of the picture's size.
    blank: CostGrid,
    levels: Vec<u16>,
}

/// Why some bytes are not a picture of a map.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PictureError {
    /// They are not a whole PNG file, for this reason.
    #[error("this is not a readable PNG: {0}")]
    Unreadable(String),
    /// It has too many pixels.
    #[error(transparent)]
    Size(#[from] SizeError),
}

impl Picture {
    /// Reads a PNG of any colour type and depth. A colour counts as the mean of its three channels,
    /// and transparency as if the picture lay on white.
    pub fn decode(bytes: &[u8]) -> Result<Self, PictureError> {
        let unreadable = |error: png::DecodingError| PictureError::Unreadable(error.to_string());
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::EXPAND);
        let (width, height) = decoder.read_header_info().map_err(unreadable)?.size();
        let blank = CostGrid::new(width, height)?;
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;

        let sample_bytes = if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 };
        let pixels = pixels.chunks_exact(sample_bytes * frame.color_type.samples());
        Ok(Self { blank, levels: pixels.map(|pixel| brightness(pixel, sample_bytes)).collect() })
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [u32; 2] {
        [self.blank.width(), self.blank.height()]
    }

    /// The picture as costs: 255 less the 8-bit grey, and at least 1. So black is a wall.
    pub fn costs(&self) -> CostGrid {
        let mut costs = self.blank.clone();
        for (cell, level) in self.blank.cells().zip(&self.levels) {
            costs.set(cell, (!level.to_be_bytes()[0]).max(CostGrid::OPEN));
        }
        costs
    }

    /// The picture as heights, from `low` for black to `high` for white.
    pub fn heights(&self, low: f32, high: f32) -> HeightMap {
        HeightMap::new(&self.blank, |cell| {
            let level = self.levels[self.blank.index(cell)];
            low + (high - low) * (f32::from(level) / f32::from(u16::MAX))
        })
    }
}

fn brightness(pixel: &[u8], sample_bytes: usize) -> u16 {
    const WHITE: u32 = u16::MAX as u32;
    // Repeating an 8-bit sample scales it to 16 bits exactly.
    let sample = |at: usize| {
        let bytes = &pixel[at * sample_bytes..][..sample_bytes];
        u32::from(u16::from_be_bytes([bytes[0], bytes[sample_bytes - 1]]))
    };
    let samples = pixel.len() / sample_bytes;
    let grey = if samples < 3 { sample(0) } else { (sample(0) + sample(1) + sample(2)) / 3 };
    let opacity = if samples.is_multiple_of(2) { sample(samples - 1) } else { WHITE };
    (WHITE - (WHITE - grey) * opacity / WHITE) as u16
}
