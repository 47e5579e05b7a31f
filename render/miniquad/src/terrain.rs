//! The ground: one patch of quads, instanced over a quadtree so that distant patches are larger.

use std::sync::Arc;

use glam::{Vec2, Vec3, vec2, vec3};
use miniquad::{BufferId, Context, TextureId, TextureWrap};
use throng_render::model::Image;
use throng_render::{Backdrop, Camera, Fog, Ground};

use crate::GlError;
use crate::programs::{Pass, Program};
use crate::renderer::Painter;
use crate::resources::{Indices, Sampling, Stream, texture, vertices};

/// The quads along a side of a patch.
const QUADS: i32 = 16;
/// A patch is split while it is wider than this fraction of its distance.
const SPLIT: f32 = 0.4;

#[derive(Debug)]
pub(crate) struct Terrain {
    corners: BufferId,
    indices: Indices,
    patches: Stream,
    noise: TextureId,
    /// The ground, with its height texture and its paint.
    ground: Option<(Arc<Ground>, [TextureId; 2])>,
    fog: Option<(Arc<Fog>, TextureId)>,
}

impl Terrain {
    pub fn new(gl: &mut Context) -> Self {
        // The outermost ring is a skirt that hangs down, and hides the cracks between patches of different sizes.
        let places =
            (-1..=QUADS + 1).flat_map(|y| (-1..=QUADS + 1).map(move |x| vec2(x as f32, y as f32)));
        let inside = |place: Vec2| place.clamp(Vec2::ZERO, Vec2::splat(QUADS as f32));
        let corners: Vec<Vec3> =
            places.map(|it| inside(it).extend((inside(it) != it).into())).collect();
        let row = QUADS as u32 + 3;
        let firsts = (0..row - 1).flat_map(|y| (0..row - 1).map(move |x| y * row + x));
        let indices: Vec<u32> =
            firsts.flat_map(|at| [0, 1, row, row, 1, row + 1].map(|it| at + it)).collect();
        let noise =
            texture(gl, &Image::from_fn([256; 2], noise), Sampling::Smooth(TextureWrap::Repeat));
        let (corners, indices) = (vertices(gl, &corners), Indices::new(gl, &indices));
        Self { corners, indices, patches: Stream::default(), noise, ground: None, fog: None }
    }

    /// Uploads what has changed, and sets the ground's uniforms and textures for every shader.
    pub fn prepare(&mut self, painter: &mut Painter<'_>, Backdrop { ground, fog, .. }: &Backdrop) {
        let (gl, smooth) = (&mut *painter.gl, Sampling::Smooth(TextureWrap::Clamp));
        if let Some((_, stale)) = self.ground.take_if(|(own, _)| !is_same(own, ground)) {
            stale.into_iter().for_each(|texture| gl.delete_texture(texture));
        }
        if let Some((_, stale)) = self.fog.take_if(|(own, _)| !is_same(own, fog)) {
            gl.delete_texture(stale);
        }
        if let Some(ground) = ground {
            let mut load =
                || [&height_image(ground), ground.paint()].map(|it| texture(gl, it, smooth));
            let (_, textures) = self.ground.get_or_insert_with(|| (ground.clone(), load()));
            [painter.textures.heights, painter.textures.paint] = *textures;
            let ([low, high], extent) = (ground.range(), ground.extent());
            painter.uniforms.map = [extent.x, extent.y, ground.cell(), 1.0];
            painter.uniforms.heights = [low, high - low, 0.0, 0.0];
        }
        if let Some(fog) = fog {
            painter.textures.fog =
                self.fog.get_or_insert_with(|| (fog.clone(), texture(gl, &fog.veil, smooth))).1;
            painter.uniforms.heights[2..]
                .copy_from_slice(&fog.veil.size().map(|it| it as f32 * fog.cell));
        }
        painter.textures.noise = self.noise;
    }

    pub fn draw(&mut self, painter: &mut Painter<'_>, camera: &Camera) -> Result<(), GlError> {
        let Some((ground, _)) = &self.ground else { return Ok(()) };
        // The corners of every patch fall on the middles of cells, where the heights are.
        let reach = ground.extent().max_element() + 40.0 * camera.eye().distance(camera.target());
        let step =
            ground.cell() * (reach / ground.cell() / QUADS as f32).log2().ceil().exp2().max(1.0);
        let mut patches = Vec::new();
        for quarter in [vec2(0.0, 0.0), vec2(-1.0, 0.0), vec2(0.0, -1.0), vec2(-1.0, -1.0)] {
            let corner = quarter * step * QUADS as f32 + 0.5 * ground.cell();
            add_patches(corner, step, ground, camera, &mut patches);
        }
        let buffers = [self.corners, self.patches.write(painter.gl, &patches)];
        painter.draw(&Program::new(Pass::Terrain), &buffers, self.indices, patches.len())
    }
}

fn is_same<T>(own: &Arc<T>, other: &Option<Arc<T>>) -> bool {
    other.as_ref().is_some_and(|other| Arc::ptr_eq(own, other))
}

/// Splits a square into patches, and adds the corner and the quad size of each visible one.
fn add_patches(corner: Vec2, step: f32, ground: &Ground, camera: &Camera, patches: &mut Vec<Vec3>) {
    let ([bottom, top], side) = (ground.range(), step * QUADS as f32);
    let (low, high) = (corner.extend(bottom), (corner + side).extend(top));
    if !camera.may_see(low, high) {
        return;
    }
    let is_rough =
        top > bottom && (corner.cmplt(ground.extent()) & high.truncate().cmpgt(Vec2::ZERO)).any();
    let limit =
        camera.eye().distance(camera.eye().clamp(low, high)) * if is_rough { SPLIT } else { 4.0 };
    if step < 1.5 * ground.cell() || side <= limit {
        return patches.push(corner.extend(step));
    }
    for quarter in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
        add_patches(corner + quarter * 0.5 * side, 0.5 * step, ground, camera, patches);
    }
}

/// For each cell: its height in 16 bits of the range, and the x and y of its normal.
fn height_image(ground: &Ground) -> Image {
    let [low, high] = ground.range();
    Image::from_fn(if high > low { ground.paint().size() } else { [1; 2] }, |x, y| {
        let at = |dx: i32, dy: i32| {
            ground.height_of(x.saturating_add_signed(dx), y.saturating_add_signed(dy))
        };
        let normal =
            vec3(at(-1, 0) - at(1, 0), at(0, -1) - at(0, 1), 2.0 * ground.cell()).normalize();
        let [coarse, fine] =
            (((at(0, 0) - low) / (high - low) * 65_535.0).round() as u16).to_be_bytes();
        [coarse, fine, (128.5 + 127.0 * normal.x) as u8, (128.5 + 127.0 * normal.y) as u8]
    })
}

/// Four channels of cloudy noise that tile every 256 pixels.
fn noise(x: u32, y: u32) -> [u8; 4] {
    let lattice = |x: u32, y: u32, seed: u32| {
        let mixed = (x | y << 8 | seed << 16).wrapping_mul(0x9E37_79B9);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B);
        ((mixed ^ mixed >> 13).wrapping_mul(0xC2B2_AE35) >> 24) as f32 - 127.5
    };
    let octave = |size: u32, seed: u32| {
        let ease =
            |at: u32| (1.0 - (std::f32::consts::PI * (at % size) as f32 / size as f32).cos()) / 2.0;
        let knot = |dx: u32, dy: u32| {
            lattice((x / size + dx) * size % 256, (y / size + dy) * size % 256, seed)
        };
        let row = |dy: u32| knot(0, dy) + (knot(1, dy) - knot(0, dy)) * ease(x);
        row(0) + (row(1) - row(0)) * ease(y)
    };
    [0, 8, 16, 24].map(|seed| {
        let octaves =
            [(32, 0.5), (16, 0.36), (8, 0.26), (4, 0.2), (2, 0.15)].into_iter().zip(seed..);
        (128.0 + octaves.map(|((size, weight), seed)| weight * octave(size, seed)).sum::<f32>())
            as u8
    })
}
