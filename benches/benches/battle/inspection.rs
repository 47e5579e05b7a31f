//! One more run of the measured ticks, which finds their serial share and checks that they are a
//! clash. Both would disturb the timed runs.

use throng_benches::{Targets, time};
use throng_ecs::Probe;
use throng_tests::Survey;

use crate::bout::{MEASURED, Start};
use crate::idle::IdleClock;

/// A battle of more units than this is surveyed only in every [`SPARSE`]th tick.
const LARGE: u64 = 100_000;
const SPARSE: u64 = 20;

#[derive(Default)]
pub struct Inspection {
    periods: String,
    surveys: Vec<Survey>,
    /// The nanoseconds of all ticks on two threads, and those for which the second had no job.
    wall: f64,
    idle: f64,
    idle_by_processor: Vec<(&'static str, f64)>,
}

impl Inspection {
    pub fn of(start: &Start) -> Self {
        let mut battle = start.battle();
        let period = if battle.spawned() > LARGE { SPARSE } else { 1 };
        IdleClock::lend(|clock| {
            let mut found = Self { periods: format!("{:?}", battle.periods()), ..Self::default() };
            let mut probe = IdleProbe { clock, started: 0.0, totals: Vec::new() };
            found.surveys.push(Survey::of(&battle));
            for tick in 1..=MEASURED {
                let idle = clock.now();
                found.wall += time(|| _ = battle.step(&mut probe));
                found.idle += clock.now() - idle;
                if tick.is_multiple_of(period) {
                    found.surveys.push(Survey::of(&battle));
                }
            }
            probe.totals.sort_by(|a, b| b.1.total_cmp(&a.1));
            Self { idle_by_processor: probe.totals, ..found }
        })
    }

    pub fn print(&self) {
        println!("  {}; {} surveys", self.periods, self.surveys.len());
        let idle = 100.0 * self.idle / self.wall;
        println!("  The second thread has no job for {idle:.1}% of a two-thread tick");
        let most = self.idle_by_processor.iter().take(6);
        let most = most.map(|&(name, idle)| format!("{name} {:.1}%", self.share_of_work(idle)));
        let serial = self.share_of_work(self.idle);
        println!("  So {serial:.1}% of the work is serial: {}", Vec::from_iter(most).join(", "));
    }

    pub fn judge(&self, targets: &mut Targets) {
        let least = |share: fn(&Survey) -> f64| {
            100.0 * self.surveys.iter().map(share).min_by(f64::total_cmp).unwrap_or(0.0)
        };
        assert!(self.surveys.iter().all(|survey| survey.in_walls == 0), "a unit is off the map");
        targets.at_least("alive, at the least, %", least(|it| it.alive), 80.0);
        targets.at_least("within reach of an enemy, %", least(|it| it.in_reach), 25.0);
        targets.at_least("uncrushed, %", least(|it| it.uncrushed), 99.0);
        targets.at_most("serial share of a tick, %", self.share_of_work(self.idle), 5.0);
    }

    /// Some time as a percentage of the two threads' work, which is the whole in Amdahl's law.
    fn share_of_work(&self, nanoseconds: f64) -> f64 {
        100.0 * nanoseconds / (2.0 * self.wall - self.idle)
    }
}

struct IdleProbe<'a> {
    clock: &'a IdleClock,
    started: f64,
    totals: Vec<(&'static str, f64)>,
}

impl Probe for IdleProbe<'_> {
    fn begin(&mut self, _: &'static str) {
        self.started = self.clock.now();
    }

    fn end(&mut self, name: &'static str) {
        let idle = self.clock.now() - self.started;
        match self.totals.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += idle,
            None => self.totals.push((name, idle)),
        }
    }
}
