//! One-shot effects. They have a channel of their own, so none is lost when a frame is skipped.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec3;
use parking_lot::Mutex;

use crate::Camera;

/// Sparks and smoke with a smaller radius in pixels are not drawn.
const LEAST_PIXELS: f32 = 5.0;

/// Something that is shown once, and has no entity.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// The kind of effect.
    pub shape: Shape,
    /// Where it starts.
    pub position: Vec3,
    /// About its radius, in metres.
    pub size: f32,
    /// In sRGB.
    pub colour: [u8; 3],
    /// When it starts, as [`Frame::seconds`](crate::Frame::seconds) counts.
    pub seconds: f64,
}

/// The kinds of [`Effect`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A few sparks that fly apart.
    Sparks,
    /// A flash, and smoke that rises from it.
    Blast,
    /// A ring of dust along the ground.
    Dust,
    /// A streak of light to this point.
    Beam(Vec3),
    /// A number that rises and fades. More than six digits are shown as 999999.
    Number(u32),
    /// A glow on the ground, and a ring of lights that spreads and rises.
    Flash,
}

impl Effect {
    /// An effect that starts at `seconds`, with a radius of about `size` metres.
    pub fn new(shape: Shape, position: Vec3, size: f32, colour: [u8; 3], seconds: f64) -> Self {
        Self { shape, position, size, colour, seconds }
    }

    /// How many seconds the effect lasts.
    pub fn lifespan(&self) -> f32 {
        match self.shape {
            Shape::Sparks => 0.35,
            Shape::Beam(_) => 0.5,
            Shape::Number(_) => 0.8,
            Shape::Flash => 0.9,
            Shape::Dust => 1.2,
            Shape::Blast => 1.8,
        }
    }

    /// Whether the effect may be in a camera's view, and is large enough to see.
    pub fn shows_in(&self, camera: &Camera) -> bool {
        let (end, least_pixels) = match self.shape {
            Shape::Beam(end) => (end, 0.5),
            Shape::Number(_) => (self.position, 6.0),
            _ => (self.position, LEAST_PIXELS),
        };
        let (low, high, margin) = (self.position.min(end), self.position.max(end), 4.0 * self.size);
        self.size * camera.focal_length() >= least_pixels * camera.eye().distance(self.position)
            && camera.may_see(low - margin, high + margin)
    }
}

/// A queue of effects from the simulation to the renderer. Clones share one queue.
#[derive(Clone, Debug, Default)]
pub struct Effects(Arc<Mutex<Queue>>);

#[derive(Debug, Default)]
struct Queue {
    waiting: VecDeque<Effect>,
    camera: Option<Camera>,
}

impl Effects {
    /// Beyond this many effects, the oldest are dropped.
    const CAPACITY: usize = 4096;

    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// From now on, the queue accepts only effects that this camera would show.
    pub fn watch(&self, camera: Camera) {
        self.0.lock().camera = Some(camera);
    }

    /// Whether sparks of this size, at or below this height, could be large enough to see. If not, a sender can skip
    /// them.
    pub fn may_show(&self, size: f32, height: f32) -> bool {
        let camera = self.0.lock().camera;
        camera.is_none_or(|it| size * it.focal_length() >= LEAST_PIXELS * (it.eye().z - height))
    }

    /// Adds effects. If thousands are waiting, the oldest are dropped.
    pub fn send(&self, effects: impl IntoIterator<Item = Effect>) {
        // The lock is not held while the iterator runs, so the reader hardly waits.
        let camera = self.0.lock().camera;
        let is_wanted = |effect: &Effect| camera.as_ref().is_none_or(|it| effect.shows_in(it));
        let wanted: Vec<Effect> = effects.into_iter().filter(is_wanted).collect();
        let waiting = &mut self.0.lock().waiting;
        waiting.extend(&wanted[wanted.len().saturating_sub(Self::CAPACITY)..]);
        waiting.drain(..waiting.len().saturating_sub(Self::CAPACITY));
    }

    /// Takes all waiting effects, oldest first.
    pub fn take(&self) -> Vec<Effect> {
        std::mem::take(&mut self.0.lock().waiting).into()
    }
}
