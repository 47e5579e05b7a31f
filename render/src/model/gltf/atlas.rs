//! Packs textures and the team mask into one picture.
//!
//! A tile in an atlas cannot wrap, so it holds the whole region that its vertices span, repeats included.

use std::collections::BTreeMap;

use glam::{UVec2, UVec4, Vec2, uvec2};
use gltf::json::texture::WrappingMode;

use crate::model::{Image, Vertex};

const SIDE: u32 = 2048;
/// The padding in pixels around a tile, so that filtering does not read its neighbours.
const GUTTER: u32 = 4;

/// The source of a tile's pixels. With no image, the tile is white.
#[derive(Clone, Copy, PartialEq)]
pub struct Source {
    pub image: Option<u32>,
    pub wrap: [WrappingMode; 2],
    pub masked: bool,
}

pub struct Tile {
    pub source: Source,
    pub vertices: Vec<usize>,
}

/// A rectangle of a source.
struct Patch<'a> {
    image: Option<&'a Image>,
    mask: Option<&'a Image>,
    wrap: [WrappingMode; 2],
    /// The source's pixels in one unit of texture coordinates.
    density: Vec2,
    start: Vec2,
    span: Vec2,
}

/// Builds the atlas, and remaps the vertices' texture coordinates into it.
pub fn atlas(
    tiles: &[Tile],
    images: &BTreeMap<u32, Image>,
    mask: Option<&Image>,
    vertices: &mut [Vertex],
) -> Image {
    if images.is_empty() && tiles.iter().all(|tile| !tile.source.masked) {
        return Image::default();
    }
    let patches: Vec<_> = tiles.iter().map(|it| Patch::new(it, images, mask, vertices)).collect();
    // The model's texture repeats, so a lone source that does the same needs no tile.
    if let [patch] = &patches[..]
        && patch.wrap == [WrappingMode::Repeat; 2]
    {
        let whole = Patch { start: Vec2::ZERO, span: Vec2::ONE, ..*patch };
        let size = whole.size(1.0);
        return Image::from_fn(size.into(), |x, y| whole.pixel(uvec2(x, y).as_vec2(), size));
    }
    let mut scale = 1.0;
    let (sizes, (corners, extent)) = loop {
        let sizes: Vec<_> = patches.iter().map(|patch| patch.size(scale)).collect();
        match pack_shelves(&sizes) {
            Some(layout) => break (sizes, layout),
            // This ends, since `MAX_TEXTURES` tiles of one pixel fit.
            None => scale *= 0.95,
        }
    };
    let mut atlas = Image::from_fn(extent.into(), |_, _| Image::NEUTRAL);
    for (at, (patch, tile)) in patches.iter().zip(tiles).enumerate() {
        let (size, corner) = (sizes[at], corners[at]);
        for y in 0..size.y + 2 * GUTTER {
            let row = &mut atlas.pixels[((corner.y + y) * extent.x + corner.x) as usize..];
            for x in 0..size.x + 2 * GUTTER {
                row[x as usize] = patch.pixel(uvec2(x, y).as_vec2() - GUTTER as f32, size);
            }
        }
        for &vertex in &tile.vertices {
            let share = (Vec2::from(vertices[vertex].uv) - patch.start) / patch.span;
            let pixel = (corner + GUTTER).as_vec2() + share * size.as_vec2();
            vertices[vertex].uv = (pixel / extent.as_vec2()).into();
        }
    }
    atlas
}

/// The brightness of a mask at a point. A transparent pixel counts as black.
pub fn coverage(mask: &Image, uv: Vec2, wrap: [WrappingMode; 2]) -> u8 {
    let [red, green, blue, alpha] = sample(mask, uv, wrap).map(u32::from);
    ((red + green + blue) * alpha / (3 * 255)) as u8
}

impl<'a> Patch<'a> {
    fn new(
        tile: &Tile,
        images: &'a BTreeMap<u32, Image>,
        mask: Option<&'a Image>,
        vertices: &[Vertex],
    ) -> Self {
        let Source { image, wrap, masked } = tile.source;
        let (image, mask) = (image.map(|it| &images[&it]), mask.filter(|_| masked));
        let sizes = image.into_iter().chain(mask).map(|it| UVec2::from(it.size()));
        let density = sizes.fold(UVec2::ONE, UVec2::max).as_vec2();
        let places = tile.vertices.iter().map(|&at| Vec2::from(vertices[at].uv) * density);
        let low = places.clone().fold(Vec2::INFINITY, Vec2::min).floor();
        let high = places.fold(Vec2::NEG_INFINITY, Vec2::max).ceil();
        let (start, span) = (low / density, (high - low).max(Vec2::ONE) / density);
        Self { image, mask, wrap, density, start, span }
    }

    fn size(&self, scale: f32) -> UVec2 {
        let full = (self.span * self.density).min(Vec2::splat(SIDE as f32));
        (full * scale).round().as_uvec2().max(UVec2::ONE)
    }

    /// One pixel of the patch when it is resampled to `size`: the mean of up to 4 x 4 source pixels.
    fn pixel(&self, place: Vec2, size: UVec2) -> [u8; 4] {
        let step = self.span / size.as_vec2();
        let taps = (step * self.density).round().as_uvec2().clamp(UVec2::ONE, UVec2::splat(4));
        let mut sum = UVec4::ZERO;
        for tap in (0..taps.y).flat_map(|y| (0..taps.x).map(move |x| uvec2(x, y))) {
            let uv = self.start + (place + (tap.as_vec2() + 0.5) / taps.as_vec2()) * step;
            let mut pixel = self.image.map_or([255; 4], |image| sample(image, uv, self.wrap));
            pixel[3] = self.mask.map_or(0, |mask| coverage(mask, uv, self.wrap));
            sum += UVec4::from(pixel.map(u32::from));
        }
        (sum / taps.element_product()).to_array().map(|it| it as u8)
    }
}

/// The nearest pixel of an image that is not empty.
fn sample(image: &Image, uv: Vec2, wrap: [WrappingMode; 2]) -> [u8; 4] {
    image.sample(Vec2::from([0, 1].map(|axis| match wrap[axis] {
        WrappingMode::ClampToEdge => uv[axis],
        WrappingMode::MirroredRepeat => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        WrappingMode::Repeat => uv[axis] - uv[axis].floor(),
    })))
}

/// Shelf packing, tallest tile first. Returns the corner of each tile's gutter, and the size of the atlas.
fn pack_shelves(sizes: &[UVec2]) -> Option<(Vec<UVec2>, UVec2)> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|&at| std::cmp::Reverse(sizes[at].y));
    let mut corners = vec![UVec2::ZERO; sizes.len()];
    let (mut next, mut extent) = (UVec2::ZERO, UVec2::ZERO);
    for at in order {
        let size = sizes[at] + 2 * GUTTER;
        if next.x + size.x > SIDE {
            next = uvec2(0, extent.y);
        }
        corners[at] = next;
        extent = extent.max(next + size);
        next.x += size.x;
    }
    (extent.max_element() <= SIDE).then_some((corners, extent))
}
