//! Impostors: small pictures of a model, which are drawn in its place far away.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4, vec2, vec3};

use super::{Image, Model};

/// The direction of the baked light. It is overhead, as a sprite is seen from any side.
const LIGHT: Vec3 = Vec3::Z;

/// A sheet of impostors: a model seen from 24 directions, in some of its frames.
///
/// The sheet has a row of tiles for each [`frame_step`](Self::frame_step) frames. In a row, tile
/// `pitch * YAWS + yaw` is seen from `yaw` eighths of a turn anticlockwise from the model's front, and
/// from `pitch + 0.5` thirds of the way to overhead. Alpha is 0 where there is nothing, and otherwise
/// 128 plus half the team mask.
#[derive(Clone, Debug)]
pub struct Sprites {
    sheet: Image,
    frame_step: usize,
    centre: Vec3,
    side: f32,
}

impl Sprites {
    /// The pixels along a side of a tile.
    pub const TILE: u32 = 24;
    /// The number of views round the model.
    pub const YAWS: u32 = 8;
    /// The number of views from low to high.
    pub const PITCHES: u32 = 3;
    const MAX_ROWS: usize = 32;

    /// Renders the sheet of a model that is multiplied by `scale`.
    pub fn new(model: &Model, scale: Vec3) -> Self {
        let [low, high] = model.bounds_at_rest().map(|corner| corner * scale);
        let centre = Vec3::Z * 0.5 * (low.z + high.z);
        let reach = |&index: &u32| (model.position(0, index) * scale).distance(centre);
        // Every pixel of a tile is shaded, so it is no larger than the model at rest needs.
        let side =
            2.05 * model.levels()[model.levels().len() - 1].iter().map(reach).fold(1e-6, f32::max);
        let frame_step = model.frames().div_ceil(Self::MAX_ROWS);
        let rows = model.frames().div_ceil(frame_step) as u32;
        let size = [Self::YAWS * Self::PITCHES, rows].map(|tiles| tiles * Self::TILE);
        let mut sheet = Image::from_fn(size, |_, _| [0; 4]);
        let level = model.levels().len().saturating_sub(2);
        let [single, double] = model.single_and_double_sided(level).map(|it| it.as_chunks().0);
        let backs: Vec<_> = double.iter().map(|&[a, b, c]| [a, c, b]).collect();
        let triangles = [single, double, &backs].concat();
        for row in 0..rows {
            let frame = (row as usize * frame_step) as u16;
            let place = |index: u32| (model.position(frame, index) * scale - centre) / side;
            let faces: Vec<Face> = (triangles.iter())
                .map(|&indices| Face::new(indices.map(place), model.colour_of(indices)))
                .collect();
            for tile in 0..Self::YAWS * Self::PITCHES {
                draw(&faces, tile, |x, y, colour| {
                    let (x, y) = (tile * Self::TILE + x, row * Self::TILE + y);
                    sheet.pixels[(y * size[0] + x) as usize] = colour;
                });
            }
        }
        Self { sheet, frame_step, centre, side }
    }

    /// All the tiles.
    pub fn sheet(&self) -> &Image {
        &self.sheet
    }

    /// How many frames share a row.
    pub fn frame_step(&self) -> usize {
        self.frame_step
    }

    /// The point above the model's origin that is in the middle of every tile.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// The metres along a side of a tile.
    pub fn side(&self) -> f32 {
        self.side
    }

    /// The mean colour and team mask of the first row, and the fraction of its pixels that are covered.
    pub fn mean(&self) -> ([u8; 4], f32) {
        let row = &self.sheet.pixels()[..(self.sheet.size()[0] * Self::TILE) as usize];
        let covered = row.iter().filter(|pixel| pixel[3] > 0);
        let count = covered.clone().count().max(1) as f32;
        let mean = covered.map(|pixel| Vec4::from(pixel.map(f32::from))).sum::<Vec4>() / count;
        let colour = mean.with_w(2.0 * (mean.w - 128.0)).to_array().map(|it| it as u8);
        (colour, count / row.len() as f32)
    }
}

struct Face {
    corners: [Vec3; 3],
    colour: [u8; 4],
}

impl Face {
    fn new(corners @ [a, b, c]: [Vec3; 3], colour: Vec4) -> Self {
        let light = 0.82 + 0.22 * (b - a).cross(c - a).normalize_or_zero().dot(LIGHT);
        let colour = (colour.truncate() * light * 255.0).extend(128.0 + 127.0 * colour.w);
        Self { corners, colour: colour.to_array().map(|it| it as u8) }
    }
}

fn draw(faces: &[Face], tile: u32, mut put: impl FnMut(u32, u32, [u8; 4])) {
    const SIDE: f32 = Sprites::TILE as f32;
    let yaw = Vec2::from_angle(TAU * (tile % Sprites::YAWS) as f32 / Sprites::YAWS as f32);
    let rise = ((tile / Sprites::YAWS) as f32 + 0.5) / Sprites::PITCHES as f32;
    let pitch = Vec2::from_angle(rise * TAU / 4.0);
    let (back, right) = ((yaw * pitch.x).extend(pitch.y), yaw.perp().extend(0.0));
    let down = right.cross(back);
    let mut depths = [f32::MIN; (Sprites::TILE * Sprites::TILE) as usize];
    for Face { corners, colour } in faces {
        let [a, b, c] = corners.map(|it| (vec2(it.dot(right), it.dot(down)) + 0.5) * SIDE);
        let (depth, area) = (Vec3::from(corners.map(|it| it.dot(back))), (c - a).perp_dot(b - a));
        if area <= 0.0 {
            continue;
        }
        let [low, high] =
            [a.min(b).min(c), a.max(b).max(c)].map(|it| it.round().min(Vec2::splat(SIDE)));
        for y in low.y as u32..high.y as u32 {
            for x in low.x as u32..high.x as u32 {
                let [a, b, c] = [a, b, c].map(|corner| corner - vec2(x as f32, y as f32) - 0.5);
                let fractions = vec3(c.perp_dot(b), a.perp_dot(c), b.perp_dot(a)) / area;
                let nearest = &mut depths[(y * Sprites::TILE + x) as usize];
                if fractions.min_element() >= 0.0 && fractions.dot(depth) > *nearest {
                    *nearest = fractions.dot(depth);
                    put(x, y, *colour);
                }
            }
        }
    }
}
