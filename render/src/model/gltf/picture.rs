//! Decodes PNG and JPEG.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::{At, MAX_PIXELS, MAX_SIDE};
use crate::model::Image;

/// Decodes a picture of at least one pixel, and subtracts its pixels from `budget`.
pub fn decode(bytes: &[u8], budget: &mut usize) -> Result<Image, String> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => png(bytes, budget),
        [0xff, 0xd8, ..] => jpeg(bytes, budget),
        _ => Err("it is neither a PNG nor a JPEG".into()),
    }
}

fn png(bytes: &[u8], budget: &mut usize) -> Result<Image, String> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let size = decoder.read_header_info().at("bad PNG")?.size();
    check_size(size.into(), budget)?;
    let mut reader = decoder.read_info().at("bad PNG")?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut samples).at("bad PNG")?;
    image([frame.width, frame.height], &samples, frame.color_type.samples())
}

fn jpeg(bytes: &[u8], budget: &mut usize) -> Result<Image, String> {
    // Unless it is strict, the decoder fills a file that is cut short with grey.
    let options = DecoderOptions::default().set_strict_mode(true);
    let options = options.jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(Cursor::new(bytes), options);
    decoder.decode_headers().at("bad JPEG")?;
    let about = decoder.info().ok_or("bad JPEG: it has no size")?;
    let size = [about.width, about.height].map(u32::from);
    check_size(size, budget)?;
    let samples = decoder.decode().at("bad JPEG")?;
    image(size, &samples, decoder.output_colorspace().map_or(3, |it| it.num_components()))
}

fn check_size([width, height]: [u32; 2], budget: &mut usize) -> Result<(), String> {
    if ![width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Err(format!("it is {width} x {height}; the limit is {MAX_SIDE} x {MAX_SIDE}"));
    }
    let over = || format!("it takes the model past the limit of {MAX_PIXELS} pixels");
    *budget = budget.checked_sub((width * height) as usize).ok_or_else(over)?;
    Ok(())
}

fn image(size: [u32; 2], samples: &[u8], channels: usize) -> Result<Image, String> {
    if samples.is_empty() || samples.len() < (size[0] * size[1]) as usize * channels {
        return Err("it is cut short".into());
    }
    Ok(Image::from_fn(size, |x, y| {
        match samples[(y * size[0] + x) as usize * channels..][..channels] {
            [grey] => [grey, grey, grey, 255],
            [grey, alpha] => [grey, grey, grey, alpha],
            [red, green, blue] => [red, green, blue, 255],
            [red, green, blue, alpha, ..] => [red, green, blue, alpha],
            [] => [0; 4],
        }
    }))
}
