//! Clips in a compact form, cheap enough to play for every unit in every tick.

use std::hint::select_unpredictable as select;

use throng_battle::Activity;
use throng_battle::rules::{Attack, Rules};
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

/// An attack clip, fitted to the attack's times, which are in ticks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AttackPlayback {
    /// The frame of the hit, and the frames per tick before and after it, all in 16.16 fixed point.
    hit: u32,
    rising: u32,
    falling: u32,
    /// The clip shows for fewer ticks than these before and after the hit. The default never shows.
    before: u32,
    after: u32,
    aim: u32,
    wind_up: u32,
    /// The cooldown just after a hit.
    cooldown_after_hit: u32,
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

impl AttackPlayback {
    /// If the attack has no wind-up or no recovery, that part plays at the clip's own speed, within the cooldown.
    pub fn new(clip: &Clip, hit: f32, attack: &Attack, rules: &Rules) -> Self {
        let [aim, wind_up, recover, cooldown] =
            [attack.aim, attack.wind_up, attack.recover, attack.cooldown].map(|it| rules.ticks(it));
        let spare = |share: f32, most: u32| rules.ticks(clip.seconds() * share).min(most);
        let before = if wind_up > 0 { wind_up } else { spare(hit, aim + cooldown / 2) };
        let after =
            if recover > 0 { recover } else { spare(1.0 - hit, cooldown.div_ceil(2)) }.max(1);
        let frame = |phase: f32| {
            (u32::from(clip.first()) << 16)
                + (phase * f32::from(clip.frames() - 1) * 65_536.0) as u32
        };
        let [start, hit, end] = [0.0, hit, 1.0].map(frame);
        let (rising, falling) = ((hit - start) / before.max(1), (end - hit) / after);
        Self {
            hit: hit + (1 << 15),
            rising,
            falling,
            before: before + 1,
            after,
            aim,
            wind_up,
            cooldown_after_hit: recover + cooldown,
        }
    }

    /// Whether the unit is about to hit or has just done so, and if so its frame.
    #[inline(always)]
    pub fn frame(&self, activity: Activity, timer: u32, cooldown: u32) -> (bool, u16) {
        let (is_waiting, since) =
            (activity == Activity::WAITING, self.cooldown_after_hit.wrapping_sub(cooldown));
        let has_hit = (since < self.after) & ((cooldown > 0) | is_waiting);
        let aiming =
            timer.max(1).wrapping_add(select(activity == Activity::AIMING, self.wind_up, 0));
        let until = select(is_waiting, cooldown.wrapping_add(self.aim + self.wind_up), aiming);
        let will_hit = (until < self.before)
            & (activity >= Activity::WINDING_UP)
            & (activity <= Activity::WAITING);
        let (past, coming) = (since.wrapping_mul(self.falling), until.wrapping_mul(self.rising));
        let frame = select(has_hit, self.hit.wrapping_add(past), self.hit.wrapping_sub(coming));
        (has_hit | will_hit, (frame >> 16) as u16)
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
