//! Draws all live effects with one call.

use glam::Vec3;
use miniquad::Context;
use throng_render::{Camera, Effect, Shape};

use crate::GlError;
use crate::programs::{Pass, Program};
use crate::renderer::Painter;
use crate::resources::{Indices, Stream};

/// The number of quads for each effect. The shader places them.
const QUADS: u32 = 10;
/// An effect that starts more than this many seconds ahead is left over from before a restore.
const MAX_WAIT: f64 = 4.0;
/// Beyond this many effects, the oldest are dropped.
const MAX_LIVE: usize = 4096;

#[derive(Debug)]
pub(crate) struct Particles {
    live: Vec<Effect>,
    indices: Indices,
    stream: Stream,
}

impl Particles {
    pub fn new(gl: &mut Context) -> Self {
        Self { live: Vec::new(), indices: Indices::quads(gl, QUADS), stream: Stream::default() }
    }

    pub fn add(&mut self, effects: impl IntoIterator<Item = Effect>) {
        self.live.extend(effects);
        self.live.drain(..self.live.len().saturating_sub(MAX_LIVE));
    }

    pub fn draw(
        &mut self,
        painter: &mut Painter<'_>,
        camera: &Camera,
        now: f64,
    ) -> Result<(), GlError> {
        self.live.retain(|it| (-MAX_WAIT..it.lifespan().into()).contains(&(now - it.seconds)));

        let shown = self.live.iter().filter(|it| it.seconds <= now && it.shows_in(camera));
        let packed: Vec<[[f32; 4]; 3]> = shown.filter_map(|effect| pack(effect, now)).collect();
        if packed.is_empty() {
            return Ok(());
        }
        let buffer = self.stream.write(painter.gl, &packed);
        painter.draw(&Program::new(Pass::Effect), &[buffer], self.indices, packed.len())
    }
}

/// Packs an effect as `effect.glsl` reads it.
fn pack(effect: &Effect, now: f64) -> Option<[[f32; 4]; 3]> {
    let (shape, end) = match effect.shape {
        Shape::Sparks => (0.0, Vec3::ZERO),
        Shape::Blast => (1.0, Vec3::ZERO),
        Shape::Dust => (2.0, Vec3::ZERO),
        Shape::Beam(end) => (3.0, end),
        Shape::Number(number) => (4.0, Vec3::X * number.min(999_999) as f32),
        Shape::Flash => (5.0, Vec3::ZERO),
        _ => return None,
    };
    let age = (now - effect.seconds) as f32 / effect.lifespan();
    let colour = Vec3::from(effect.colour.map(f32::from)) / 255.0;
    let vectors = [effect.position.extend(age), end.extend(effect.size), colour.extend(shape)];
    Some(vectors.map(Into::into))
}
