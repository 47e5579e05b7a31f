//! An attack clip, fitted to the times of one weapon.
//!
//! The part before the hit follows the weapon's timer. The battle's `Attacked` event then shows the hit itself, and the
//! rest plays on from the frame that was last shown. So the hit shows on its own tick even if an effect has changed the
//! weapon's times.

use std::hint::select_unpredictable as select;

use throng_battle::rules::{Attack, Rules};
use throng_battle::{AttackCycle, Phase};
use throng_render::Animation;
use throng_render::model::Clip;

/// The fraction bits of a fixed-point frame.
const FRACTION: u32 = 16;

/// Its times are in ticks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AttackPlayback {
    pub on_the_move: bool,
    has_clip: bool,
    /// The frame of the hit, and the frames per tick before and after it, all in fixed point.
    hit: u32,
    rising: u32,
    falling: u32,
    /// The frames of the clip that come after the hit.
    frames_after: u16,
    /// How long the part before the hit lasts.
    before: u32,
    /// The time to the hit from the end of the cooldown, and from the end of the aim.
    after_cooling: u32,
    after_aiming: u32,
}

impl AttackPlayback {
    /// It never shows.
    pub const NONE: Self = Self {
        on_the_move: false,
        has_clip: false,
        hit: 0,
        rising: 0,
        falling: 0,
        frames_after: 0,
        before: 0,
        after_cooling: 0,
        after_aiming: 0,
    };

    /// If the attack has no wind-up or no recovery, that part plays at the clip's own speed, within the cooldown.
    pub fn new(clip: &Clip, hit: f32, attack: &Attack, rules: &Rules) -> Self {
        let [aim, wind_up, recover, cooldown] =
            [attack.aim, attack.wind_up, attack.recover, attack.cooldown].map(|it| rules.ticks(it));
        let spare = |share: f32, most: u32| rules.ticks(clip.seconds() * share).min(most);
        let before = if wind_up > 0 { wind_up } else { spare(hit, aim + cooldown / 2) };
        let after = if recover > 0 { recover } else { spare(1.0 - hit, cooldown.div_ceil(2)) };
        let frame = |phase: f32| {
            let steps = phase * f32::from(clip.frames() - 1);
            (u32::from(clip.first()) << FRACTION) + (steps * (1 << FRACTION) as f32) as u32
        };
        let [start, hit, end] = [0.0, hit, 1.0].map(frame);
        // With half a frame added, dropping the fraction rounds to the nearest.
        let rounded_hit = hit + (1 << (FRACTION - 1));
        Self {
            on_the_move: attack.on_the_move,
            has_clip: true,
            hit: rounded_hit,
            rising: (hit - start) / before.max(1),
            falling: (end - hit) / after.max(1),
            frames_after: ((end >> FRACTION) - (rounded_hit >> FRACTION)) as u16,
            before,
            after_cooling: aim + wind_up,
            after_aiming: wind_up,
        }
    }

    /// Whether the clip shows before `tick` runs, and if so its frame. `shown` is the frame of the tick before.
    /// `is_engaged` is whether the weapon has a target in range.
    #[inline(always)]
    pub fn frame(
        &self,
        is_engaged: bool,
        cycle: AttackCycle,
        shown: u16,
        tick: u32,
    ) -> (bool, u16) {
        let (phase, is_running) = (cycle.phase(), cycle.end() >= tick);
        let (is_winding_up, is_recovering) =
            (phase == Phase::WINDING_UP, phase == Phase::RECOVERING);

        let rest = select(phase == Phase::AIMING, self.after_aiming, self.after_cooling);
        let until = cycle.end().wrapping_sub(tick).wrapping_add(1 + select(is_winding_up, 0, rest));
        let will_hit = is_engaged & !is_recovering & (is_winding_up | (until <= self.before));
        let coming = ((self.hit - until.min(self.before) * self.rising) >> FRACTION) as u16;

        let past = shown.wrapping_sub(self.hit_frame());
        let has_hit = (past < self.frames_after) | (is_engaged & is_recovering);
        // The tick's own fraction makes the whole frames of each step add up to the true speed.
        let step = (u32::from(tick.wrapping_mul(self.falling) as u16) + self.falling) >> FRACTION;
        let past = select(past <= self.frames_after, u32::from(past) + step, 0);
        let going = self.hit_frame() + past.min(self.frames_after.into()) as u16;

        (self.has_clip & is_running & (will_hit | has_hit), select(will_hit, coming, going))
    }

    /// Makes this tick's animation end on the frame of the hit.
    #[inline]
    pub fn show_hit(&self, animation: &mut Animation) {
        if self.has_clip {
            let ([_, last, fading], [weight, _]) = (animation.frames(), animation.weights());
            *animation = Animation::new([self.hit_frame(), last, fading], [weight, 0]);
        }
    }

    #[inline(always)]
    fn hit_frame(&self) -> u16 {
        (self.hit >> FRACTION) as u16
    }
}
