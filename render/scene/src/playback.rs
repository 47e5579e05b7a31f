//! Clips in a compact form, cheap enough to play for every unit in every tick.

use throng_ecs::Entity;
use throng_render::Animation;
use throng_render::model::{Clip, Model};

/// A clip's range of frames, and its speed at the battle's tick rate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Playback {
    pub first: u16,
    /// The number of frames, less one.
    pub steps: u16,
    /// The fraction of the clip that plays in a tick, where 2³² is all of it.
    speed: u32,
}

impl Playback {
    pub fn new(clip: &Clip, rate: f32) -> Self {
        let speed = (2_f32.powi(32) / (clip.seconds() * rate)) as u32;
        Self { first: clip.first(), steps: clip.frames() - 1, speed }
    }

    /// The idle clip, or else the rest pose, which is the last clip of a model from a file.
    pub fn idle(model: &Model, clip: Option<&Clip>, rate: f32) -> Self {
        let rest = Self { first: model.clips().last().map_or(0, Clip::first), steps: 0, speed: 0 };
        clip.map_or(rest, |clip| Self::new(clip, rate))
    }

    /// The frame after `ticks` of playing the clip once.
    pub fn once(self, ticks: u32) -> u16 {
        self.at(ticks as f32 * self.speed as f32 / 2_f32.powi(32))
    }

    #[inline(always)]
    pub fn looped(self, tick: u32, offset: u32) -> u16 {
        let phase = tick.wrapping_mul(self.speed).wrapping_add(offset);
        self.first + (((phase >> 16) * u32::from(self.steps)) >> 16) as u16
    }

    /// Continues the last tick's animation to a frame of this clip, with a fade if the clip has changed.
    #[inline(always)]
    pub fn play(self, last: Option<Animation>, frame: u16) -> Animation {
        match last {
            Some(last) if self.contains(last.frames()[0]) => last.then(frame),
            Some(last) => last.fade_to(frame),
            None => Animation::still(frame),
        }
    }

    #[inline(always)]
    pub fn at(self, phase: f32) -> u16 {
        self.first + ((phase * f32::from(self.steps) + 0.5) as u16).min(self.steps)
    }

    #[inline(always)]
    pub fn contains(self, frame: u16) -> bool {
        frame.wrapping_sub(self.first) <= self.steps
    }

    pub fn frozen_at(self, phase: f32) -> Self {
        Self { first: self.at(phase), steps: 0, speed: 0 }
    }
}

/// An offset for `looped` that keeps neighbours out of step.
#[inline(always)]
pub(crate) fn phase_offset(entity: Entity) -> u32 {
    entity.index().wrapping_mul(0x9E37_79B9)
}

/// The clip that a look gives a state, or else the one with the state's own name.
pub(crate) fn find<'m>(model: &'m Model, state: &str, given: Option<&str>) -> Option<&'m Clip> {
    let own = || model.clips().iter().find(|clip| clip.name().eq_ignore_ascii_case(state));
    given.and_then(|name| model.clip(name)).or_else(own)
}
