//! Decides when ticks are due, for a player who can pause, step and change the speed.

use std::time::Duration;

use throng_frontend::clock;
use throng_sim::Pacer;

use crate::messages::{Control, Report};

const MIN_SPEED: f32 = 0.125;
const MAX_SPEED: f32 = 16.0;
/// The most ticks that can be due at once. A browser asks only once a frame.
const CATCH_UP: u32 = if cfg!(target_arch = "wasm32") { 4 } else { 1 };

pub struct Pace {
    pacer: Pacer,
    rate: u32,
    paced_at: Option<Duration>,
    /// The ticks that the pacer has asked for, and that have not begun.
    due: u32,
    /// When the tick under way began, and about how long one takes.
    began: Duration,
    cost: Duration,
}

impl Pace {
    pub fn new(rate: u32, is_paused: bool) -> Self {
        let mut pacer = Pacer::new(rate);
        pacer.set_max_catch_up(CATCH_UP);
        pacer.set_paused(is_paused);
        Self { pacer, rate, paced_at: None, due: 0, began: Duration::ZERO, cost: Duration::ZERO }
    }

    /// Changes the tick rate, and keeps the speed and the pause.
    pub fn set_rate(&mut self, rate: u32) {
        let mut pacer = Self::new(rate, self.is_paused()).pacer;
        pacer.set_speed(self.pacer.speed());
        (self.pacer, self.rate, self.due) = (pacer, rate, 0);
    }

    pub fn is_paused(&self) -> bool {
        self.pacer.is_paused()
    }

    /// Whether the battle is paused, or no tick has been asked for yet, as in a screenshot.
    pub fn is_stopped(&self) -> bool {
        self.is_paused() || self.paced_at.is_none()
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.pacer.set_paused(is_paused);
        self.due = 0;
    }

    /// Handles a pause, a single step or a change of speed.
    pub fn control(&mut self, control: Control) {
        match control {
            Control::TogglePause => self.set_paused(!self.is_paused()),
            Control::Step => {
                if !self.is_paused() {
                    self.set_paused(true);
                }
                self.pacer.single_step();
            }
            Control::ScaleSpeed(factor) => {
                self.pacer.set_speed((self.pacer.speed() * factor).clamp(MIN_SPEED, MAX_SPEED));
            }
            _ => {}
        }
    }

    /// Returns whether a tick is due. If so, the caller must run it.
    pub fn begin_tick(&mut self) -> bool {
        let now = clock::now();
        if self.due == 0 {
            let then = self.paced_at.replace(now).unwrap_or(now);
            self.due = self.pacer.advance(now.saturating_sub(then));
        }
        let Some(due) = self.due.checked_sub(1) else { return false };
        (self.due, self.began) = (due, now);
        true
    }

    pub fn end_tick(&mut self) {
        self.cost = (3 * self.cost + clock::now().saturating_sub(self.began)) / 4;
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn idle_time(&self) -> Duration {
        let left = self.period().mul_f32(1.0 - self.pacer.fraction());
        let spent = self.paced_at.map_or(left, |then| clock::now().saturating_sub(then));
        if self.is_paused() { self.period() } else { left.saturating_sub(spent) }
    }

    pub fn describe(&self, report: Report) -> Report {
        let (speed, is_paused) = (self.pacer.speed(), self.is_paused());
        Report { speed, is_paused, interval: self.period().max(self.cost), ..report }
    }

    fn period(&self) -> Duration {
        Duration::from_secs_f32(1.0 / (self.rate as f32 * self.pacer.speed()))
    }
}
