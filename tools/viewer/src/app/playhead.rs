//! Chooses the interpolation fraction between two ticks, so that motion is smooth though ticks arrive unevenly.

use std::time::Duration;

use throng_render::View;

/// The fraction at which the next tick should arrive. It is a little past 1, so that a tick that comes early still
/// starts at a fraction above 0.
const AIM: f32 = 1.1;
/// The part of the timing error that is corrected each time a tick arrives.
const GAIN: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Playhead {
    tick: u64,
    fraction: f32,
}

impl Playhead {
    pub fn new(tick: u64) -> Self {
        Self { tick, fraction: 1.0 }
    }

    /// The fraction to draw, `elapsed` after the last frame. `interval` is the time from tick to tick.
    pub fn advance(
        &mut self,
        elapsed: Duration,
        tick: u64,
        interval: Duration,
        is_paused: bool,
    ) -> f32 {
        self.fraction += elapsed.div_duration_f32(interval);
        let ticks = tick.checked_sub(std::mem::replace(&mut self.tick, tick));
        self.fraction = match ticks {
            Some(0) => self.fraction,
            Some(1) if is_paused => 0.0,
            Some(ticks) if !is_paused => {
                // A tick that is first seen now arrived, on average, half of `elapsed` ago.
                let due = AIM - 1.0 + 0.5 * elapsed.div_duration_f32(interval).clamp(0.0, 1.0);
                let carried = self.fraction - ticks as f32;
                carried + GAIN * (due - carried)
            }
            _ => 1.0,
        };
        self.fraction = self.fraction.clamp(0.0, if is_paused { 1.0 } else { View::MAX_FRACTION });
        self.fraction
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTERVAL: Duration = Duration::from_micros(66_667);

    /// The game time in ticks of each frame, when each tick is late by up to `jitter` ticks.
    fn play(fps: u32, jitter: f64) -> Vec<f64> {
        let late = |tick: u64| jitter * ((tick * 7919) % 13) as f64 / 12.0;
        let (mut playhead, mut tick) = (Playhead::new(0), 0);
        let picture = |number: u32| {
            while (tick + 1) as f64 + late(tick + 1) <= f64::from(number) * 15.0 / f64::from(fps) {
                tick += 1;
            }
            tick as f64
                + f64::from(playhead.advance(Duration::from_secs(1) / fps, tick, INTERVAL, false))
        };
        (0..10 * fps).map(picture).skip(2 * fps as usize).collect()
    }

    #[test]
    fn time_goes_on_evenly_at_any_frame_rate_though_ticks_come_unevenly() {
        for fps in [10, 24, 30, 60, 144] {
            let even = 15.0 / f64::from(fps);
            for step in play(fps, 0.15).windows(2).map(|pair| pair[1] - pair[0]) {
                assert!(
                    step > 0.0 && (step - even).abs() < 0.1 + 0.15 * even,
                    "{fps}: {step} for {even}"
                );
            }
        }
    }

    #[test]
    fn a_late_tick_is_guessed_at_only_so_far_and_a_pause_shows_the_tick_itself() {
        let mut playhead = Playhead::new(5);
        assert_eq!(
            playhead.advance(Duration::from_secs(9), 5, INTERVAL, false),
            View::MAX_FRACTION
        );
        assert_eq!(playhead.advance(Duration::ZERO, 5, INTERVAL, true), 1.0);
        assert_eq!(playhead.advance(Duration::ZERO, 2, INTERVAL, false), 1.0);
    }
}
