//! Gives each periodic task a tick of its own, so that no tick is much longer than the rest.

use throng_ecs::World;
use throng_sim::Time;

/// Ticks from one sort of the rows to the next. Units move a fraction of a cell in a tick.
pub(crate) const SORT_PERIOD: u64 = 32;
/// Each width of route has its hunts renewed this many ticks after the last width.
const HUNT_GAP: u64 = 5;

/// What is done once a second, by its tick in that second.
#[derive(Clone, Copy)]
pub(crate) enum Chore {
    Think,
    CountSquads,
    PitchCamps,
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

    pub fn is_due(self, chore: Chore) -> bool {
        self.tick % self.rate == chore as u64 % self.rate
    }

    /// Ticks from one look at where the hunted are to the next.
    pub fn hunt_period(self) -> u64 {
        2 * self.rate
    }

    /// Whether hunters of this class look now. Those with none follow no field.
    pub fn hunts(self, class: Option<u8>) -> bool {
        let (turn, period) = (class.map_or(0, |class| u64::from(class) + 1), self.hunt_period());
        self.tick % period == (turn * HUNT_GAP + HUNT_GAP - 1) % period
    }

    /// A sort waits for a tick that has nothing else, if one comes soon.
    pub fn sorts(self) -> bool {
        let due = self.tick / SORT_PERIOD * SORT_PERIOD;
        let mut soon = (0..HUNT_GAP).map(|wait| due.saturating_add(wait));
        // The rows start in the order of deployment, which is too slow to keep for even a tick.
        self.tick == soon.find(|&tick| tick == 0 || Self { tick, ..self }.is_free()).unwrap_or(due)
    }

    fn is_free(self) -> bool {
        self.tick % self.rate > Chore::PitchCamps as u64
            && self.tick % self.hunt_period() % HUNT_GAP != HUNT_GAP - 1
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
                    [Chore::Think, Chore::CountSquads, Chore::PitchCamps].map(|it| day.is_due(it));
                let [d, e, f] = [None, Some(0), Some(1)].map(|class| day.hunts(class));
                let tasks = [a, b, c, d, e, f, day.sorts()];
                totals.iter_mut().zip(tasks).for_each(|(total, task)| *total += u64::from(task));
                assert!(tasks.iter().filter(|&&task| task).count() <= 1, "tick {tick} at {rate}");
            }
            assert_eq!(totals[..6], [64, 64, 64, 32, 32, 32]);
            assert!(totals[6].abs_diff(2 * rate) <= 1);
        }
    }
}
