//! Meshes with baked vertex animation: every vertex's position in every frame, ready to upload as a texture.
//!
//! A model stands on the origin and faces along +x, with z up and +y to its left. Those axes are
//! right-handed and the [world's](crate::Camera) are not, so whatever draws a model reverses its y.

mod bake;
mod gltf;
mod sprites;

pub use self::gltf::{Gltf, TeamMask};
pub use bake::Baker;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
pub use sprites::Sprites;

/// The largest number on each axis of a packed vector: 11, 11 and 10 bits.
const STEPS: Vec3 = Vec3::new(2047.0, 2047.0, 1023.0);

/// A baked mesh, from a [`Baker`].
#[derive(Clone, Debug)]
pub struct Model {
    vertices: Vec<Vertex>,
    levels: Vec<Vec<u32>>,
    /// For each level, the index at which its double-sided triangles start.
    first_double_sided: Vec<usize>,
    clips: Vec<Clip>,
    /// Empty if there is none.
    texture: Image,
    bounds: [Vec3; 2],
    positions: Vec<u32>,
    normals: Vec<u32>,
}

/// The attributes of a vertex that are the same in every frame. It is uploaded as it is, so its layout is fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// sRGB. It multiplies the texture, if there is one.
    pub colour: [u8; 3],
    /// How much the team's colour tints it. The texture's alpha is added to this.
    pub team_mask: u8,
    /// Texture coordinates. The texture repeats.
    pub uv: [f32; 2],
}

/// A run of frames, evenly spaced from the first moment of an animation to the last.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    first: u16,
    frames: u16,
    seconds: f32,
}

/// RGBA pixels, row after row from the top.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
}

/// Why a model cannot be used. It names the part that is at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

impl Model {
    /// The most vertices times frames.
    const MAX_SAMPLES: usize = 4096 * 4096;
    /// The most frames in all of its clips.
    pub const MAX_FRAMES: usize = u16::MAX as usize;

    /// The vertices of all its levels.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// For each level of detail, finest first: three indices a triangle, anticlockwise from outside.
    pub fn levels(&self) -> &[Vec<u32>] {
        &self.levels
    }

    /// A level's single-sided triangles, and its double-sided ones, whose backs are lit with reversed normals.
    ///
    /// # Panics
    /// If there is no such level.
    pub fn single_and_double_sided(&self, level: usize) -> [&[u32]; 2] {
        self.levels[level].split_at(self.first_double_sided[level]).into()
    }

    /// Its clips, in the order of their frames. There is at least one.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The clip with this name.
    pub fn clip(&self, name: &str) -> Option<&Clip> {
        self.clips.iter().find(|clip| clip.name == name)
    }

    /// The clip that holds a frame, or the last if none does.
    pub(crate) fn clip_at(&self, frame: u16) -> &Clip {
        &self.clips[self.clips.partition_point(|clip| clip.first <= frame) - 1]
    }

    /// How many frames its clips have in all.
    pub fn frames(&self) -> usize {
        self.positions.len() / self.vertices.len()
    }

    /// The texture: colours in sRGB, with a team mask for alpha.
    pub fn texture(&self) -> Option<&Image> {
        Some(&self.texture).filter(|image| !image.pixels.is_empty())
    }

    /// The bounding box of all frames.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.bounds
    }

    /// The bounding box of the coarsest level in the first frame.
    pub fn bounds_at_rest(&self) -> [Vec3; 2] {
        bounds(self.levels[self.levels.len() - 1].iter().map(|&it| self.position(0, it)))
    }

    /// Where a vertex is in a frame, to one part in 2,000 of the bounds.
    ///
    /// # Panics
    /// If there is no such frame or vertex.
    pub fn position(&self, frame: u16, vertex: u32) -> Vec3 {
        let [low, high] = self.bounds;
        let row = &self.positions[usize::from(frame) * self.vertices.len()..];
        low + (high - low) * unpack(row[..self.vertices.len()][vertex as usize])
    }

    /// A word for each vertex, frame after frame. From its lowest bit it holds x, y and z in 11, 11 and 10 bits, each
    /// as a fraction of the [`bounds`](Self::bounds).
    pub fn packed_positions(&self) -> &[u32] {
        &self.positions
    }

    /// The normals, packed like the positions, from -1 to 1. It is empty if the model is shaded flat.
    pub fn packed_normals(&self) -> &[u32] {
        &self.normals
    }

    /// A triangle's mean colour and team mask, each from 0 to 1.
    fn colour_of(&self, triangle: [u32; 3]) -> Vec4 {
        let corners = triangle.map(|index| self.vertices[index as usize]);
        let own = corners.iter().map(|it| it.colour_and_mask()).sum::<Vec4>() / 3.0;
        let texel =
            self.texture.texel(corners.iter().map(|it| Vec2::from(it.uv)).sum::<Vec2>() / 3.0);
        (own * texel).with_w((own.w + texel.w).min(1.0))
    }
}

impl Vertex {
    /// Each from 0 to 1.
    fn colour_and_mask(self) -> Vec4 {
        Vec3::from(self.colour.map(f32::from)).extend(self.team_mask.into()) / 255.0
    }
}

impl Clip {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its first frame in the model.
    pub fn first(&self) -> u16 {
        self.first
    }

    /// How many frames it has.
    pub fn frames(&self) -> u16 {
        self.frames
    }

    /// The clip's length at normal speed.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The frame nearest to a phase from 0 to 1.
    pub fn frame_at(&self, phase: f32) -> u16 {
        self.first + (phase.clamp(0.0, 1.0) * f32::from(self.frames - 1)).round() as u16
    }

    /// The phase, from 0 to 1, of one of the clip's frames.
    pub fn phase_of(&self, frame: u16) -> f32 {
        (f32::from(frame.saturating_sub(self.first)) / f32::from((self.frames - 1).max(1))).min(1.0)
    }
}

impl Image {
    /// White with no team mask: the texel that changes nothing.
    const NEUTRAL: [u8; 4] = [255, 255, 255, 0];

    /// Asks for each pixel by its column and row.
    pub fn from_fn([width, height]: [u32; 2], mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        Self { size: [width, height], pixels: places.map(|(x, y)| pixel(x, y)).collect() }
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// All of its pixels.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The colour and team mask of a repeating texture, each from 0 to 1. An empty texture is neutral.
    fn texel(&self, uv: Vec2) -> Vec4 {
        let pixel = if self.pixels.is_empty() { Self::NEUTRAL } else { self.sample(uv.fract_gl()) };
        Vec4::from(pixel.map(f32::from)) / 255.0
    }

    /// The pixel nearest to coordinates from 0 to 1, which are clamped. The image must not be empty.
    fn sample(&self, uv: Vec2) -> [u8; 4] {
        let along =
            |axis: usize| ((uv[axis] * self.size[axis] as f32) as u32).min(self.size[axis] - 1);
        self.pixel(along(0), along(1))
    }

    /// The pixel in a column and row.
    ///
    /// # Panics
    /// If that is outside it.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[y as usize * self.size[0] as usize..][..self.size[0] as usize][x as usize]
    }
}

/// The lowest and highest corners of the box round some points, of which there must be at least one.
pub(crate) fn bounds(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::MAX, Vec3::MIN], |[low, high], it| [low.min(it), high.max(it)])
}

/// Packs three fractions from 0 to 1.
fn pack(fractions: Vec3) -> u32 {
    let [x, y, z] = (fractions * STEPS + 0.5).to_array().map(|steps| steps as u32);
    x | y << 11 | z << 22
}

fn unpack(word: u32) -> Vec3 {
    Vec3::from([word & 2047, word >> 11 & 2047, word >> 22].map(|steps| steps as f32)) / STEPS
}
