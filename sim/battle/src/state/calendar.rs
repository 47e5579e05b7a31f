//! Gives each periodic task a tick of its own, so that no tick is much longer than the rest.

use throng_ecs::World;
use throng_sim::Time;

/// Ticks from one sort of the rows to the next. Units move a fraction of a cell in a tick.
pub(crate) const SORT_PERIOD: u64 = 32;
/// Each size class of route renews its pursuits this many ticks after the class before.
const PURSUIT_GAP: u64 = 5;

/// Work that is done once a second. Its number is its tick in that second.
#[derive(Clone, Copy)]
pub(crate) enum PeriodicTask {
    Think,
    CountSquads,
    /// Regiments are steered in the same tick.
    PitchCamps,
    SpreadAuras,
    GaugeCrowds = 6,
}

#[derive(Clone, Copy)]
pub(crate) struct Calendar {
    tick: u64,
    rate: u64,
}

impl Calendar {
    pub fn of(world: &World) -> Self {
        let time = world.resource::<Time>();
        Self { tick: time.tick(), rate: time.rate().into() }
    }

    pub fn is_due(self, task: PeriodicTask) -> bool {
        self.tick % self.rate == task as u64 % self.rate
    }

    /// Ticks between two updates of the goals of a pursuit.
    pub fn pursuit_period(self) -> u64 {
        2 * self.rate
    }

    /// Whether pursuers of this size class update their goals now. Units with no class follow no flow field.
    pub fn renews_pursuits(self, class: Option<u8>) -> bool {
        let (turn, period) = (class.map_or(0, |class| u64::from(class) + 1), self.pursuit_period());
        self.tick % period == (turn * PURSUIT_GAP + PURSUIT_GAP - 1) % period
    }

    /// Whether the rows are sorted now. A sort waits for a tick with no other periodic work, if one comes soon.
    pub fn sorts(self) -> bool {
        let due = self.tick / SORT_PERIOD * SORT_PERIOD;
        let mut soon = (0..PURSUIT_GAP).map(|wait| due.saturating_add(wait));
        // The rows start in the order of deployment, which is too slow to keep for even a tick.
        self.tick == soon.find(|&tick| tick == 0 || Self { tick, ..self }.is_free()).unwrap_or(due)
    }

    fn is_free(self) -> bool {
        self.tick % self.rate > PeriodicTask::PitchCamps as u64
            && self.tick % self.pursuit_period() % PURSUIT_GAP != PURSUIT_GAP - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_tick_but_the_first_has_two_tasks_and_none_is_left_out() {
        for rate in [10, 15, 20, 30, 60] {
            let mut totals = [0; 7];
            for tick in 1..=2 * rate * SORT_PERIOD {
                let day = Calendar { tick, rate };
                let [a, b, c] =
                    [PeriodicTask::Think, PeriodicTask::CountSquads, PeriodicTask::PitchCamps]
                        .map(|it| day.is_due(it));
                let [d, e, f] = [None, Some(0), Some(1)].map(|class| day.renews_pursuits(class));
                let tasks = [a, b, c, d, e, f, day.sorts()];
                totals.iter_mut().zip(tasks).for_each(|(total, task)| *total += u64::from(task));
                assert!(tasks.iter().filter(|&&task| task).count() <= 1, "tick {tick} at {rate}");
            }
            assert_eq!(totals[..6], [64, 64, 64, 32, 32, 32]);
            assert!(totals[6].abs_diff(2 * rate) <= 1);
        }
    }
}
