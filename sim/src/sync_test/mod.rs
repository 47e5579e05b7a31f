//! Finds the processor and the field at which a game stops being deterministic.

mod authors;
mod report;
mod stepper;

use std::fmt;
use std::num::NonZeroU64;

use rayon::ThreadPool;
pub use report::{Desync, Symptom, SyncError};
use stepper::{Checkpoint, Step, Stepper};

use crate::{Runner, Snapshot, SnapshotError, Stage, StateHash};

type Trace = Vec<(Step, Checkpoint)>;
type Resume<'a, G> = dyn FnMut(Snapshot) -> Result<G, SnapshotError> + 'a;

/// Runs each tick of a game three times, and compares the state after every processor.
///
/// - The *lead* is the game itself. It alone runs local processors and takes orders.
/// - A *checker* goes beside it, restored from its snapshot. Two take turns, and now and then one is
///   built anew, so whatever a checker keeps outside the snapshot is out of date.
/// - The *follower* runs each tick after the lead has run the next. By then the caller and all local
///   processors have had a turn, so whatever they pass on through a static has moved on.
///
/// `G` is a [`Runner`], or a type that holds one. The lead's hashes are those of an ordinary run.
///
/// ```
/// use throng_ecs::{Fragment, Processor, World};
/// use throng_sim::{Runner, Stage, SyncError, SyncTest};
///
/// #[derive(Clone, Copy, Fragment)]
/// #[channel(sim)]
/// struct Tide { height: u32 }
///
/// let mut test = SyncTest::new(|| {
///     let mut runner = Runner::new(World::new(), 15);
///     runner.world_mut().spawn((Tide { height: 0 },));
///     let mut hour = 0; // No snapshot holds this.
///     let rise = Processor::new("rise", move |world, _| {
///         hour += 1;
///         world.query::<&mut Tide>().iter().for_each(|tide| tide.height = hour);
///     });
///     runner.schedule_mut().push(Stage::Move, rise).unwrap();
///     runner
/// });
/// let Err(SyncError::Desync(desync)) = test.run(100) else { panic!("it passed") };
/// assert_eq!((desync.tick, desync.processor), (1, Some("rise")));
/// assert_eq!(desync.differences[0].to_string(), "entity 0v1: Tide.height: 2 != 1");
/// ```
pub struct SyncTest<'a, G = Runner> {
    lead: G,
    /// The checker whose turn is next comes first.
    checkers: [Option<G>; 2],
    follower: Option<G>,
    /// The steps of the tick that the follower has yet to run, each with the lead's result.
    trace: Trace,
    resume: Box<Resume<'a, G>>,
    rebuild_period: NonZeroU64,
    pool: Option<ThreadPool>,
    snapshot: Snapshot,
    has_failed: bool,
}

impl<'a, G: AsMut<Runner>> SyncTest<'a, G> {
    /// A test of the game that `build` makes. It is called for the lead, and then for each copy.
    pub fn new(mut build: impl FnMut() -> G + 'a) -> Self {
        Self::resuming(build(), move |snapshot| {
            let mut game = build();
            game.as_mut().restore(&snapshot).map(|()| game)
        })
    }

    /// A test of a game that has its own way to load a save. `resume` makes the copies, each from a
    /// snapshot that has been through the file form.
    pub fn resuming(
        lead: G,
        resume: impl FnMut(Snapshot) -> Result<G, SnapshotError> + 'a,
    ) -> Self {
        Self {
            lead,
            checkers: [None, None],
            follower: None,
            trace: Vec::new(),
            resume: Box::new(resume),
            rebuild_period: const { NonZeroU64::new(100).unwrap() },
            pool: None,
            snapshot: Snapshot::default(),
            has_failed: false,
        }
    }

    /// Sets how many ticks pass before a checker is built again. The default is 100.
    pub fn rebuilding_every(self, ticks: NonZeroU64) -> Self {
        Self { rebuild_period: ticks, ..self }
    }

    /// Runs the checkers on these threads. The lead and the follower use the current pool.
    pub fn checking_on(self, pool: ThreadPool) -> Self {
        Self { pool: Some(pool), ..self }
    }

    /// The game.
    pub fn lead(&self) -> &G {
        &self.lead
    }

    /// The game, to submit orders and to change local data. Only the test may step it.
    pub fn lead_mut(&mut self) -> &mut G {
        &mut self.lead
    }

    /// Takes `ticks` [`step`](Self::step)s, and then lets the follower [`catch_up`](Self::catch_up).
    pub fn run(&mut self, ticks: u64) -> Result<(), SyncError> {
        (0..ticks).try_for_each(|_| self.step().map(drop))?;
        self.catch_up()
    }

    /// Runs one tick, and returns its hash. A panic in the tick is a [`Desync`] too, unless panics abort.
    ///
    /// # Panics
    /// If the test has already failed, which leaves the game in mid-tick.
    pub fn step(&mut self) -> Result<StateHash, SyncError> {
        self.attempt(|test, start| {
            if test.follower.is_none() {
                return test.run_beside_checker(start);
            }
            let trace = std::mem::take(&mut test.trace);
            let result = test.run_beside_checker(start);
            // The follower's tick is the earlier, so its fault comes first.
            test.run_follower(trace, start).and(result)
        })
    }

    /// Has the follower run the last tick, as the next step would. Call it at the end of a test. It
    /// panics as [`step`](Self::step) does.
    pub fn catch_up(&mut self) -> Result<(), SyncError> {
        self.attempt(|test, start| {
            let trace = std::mem::take(&mut test.trace);
            test.run_follower(trace, start)
        })
    }

    /// Takes the lead's snapshot, and does some work with a checkpoint of the same state.
    fn attempt<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &Checkpoint) -> Result<T, SyncError>,
    ) -> Result<T, SyncError> {
        let lead = self.lead.as_mut();
        assert!(!self.has_failed, "a sync test cannot go on once it has failed");
        assert!(lead.next_stage() == Stage::Orders, "a sync test cannot take over in mid-tick");
        assert!(
            !lead.is_rerunning(),
            "after a rollback, the lead must catch up before the test goes on"
        );
        lead.capture(&mut self.snapshot)?;
        let start = Checkpoint::of(lead)?;
        work(self, &start).inspect_err(|_| self.has_failed = true)
    }

    fn run_beside_checker(&mut self, start: &Checkpoint) -> Result<StateHash, SyncError> {
        self.restore_checker()?;
        let checker = self.checkers[0].as_mut().expect("it has been restored").as_mut();
        compare_between_ticks(start, &self.snapshot, checker, Symptom::Restore)?;

        let (lead, pool) = (self.lead.as_mut(), self.pool.as_ref());
        let (tick, steps) = (lead.tick(), Step::all(lead.schedule()));
        let (mut lead, mut checker) = (Stepper::new(lead), Stepper::new(checker));
        for step in steps {
            let ours = lead.take(step, None)?;
            let mut take = || checker.take(step, Some(&ours));
            let theirs = if let Some(pool) = pool { pool.install(take) } else { take() }?;
            if !ours.agrees_with(&theirs) {
                let desync = Desync::new(tick, step, Symptom::Checker);
                let state = Snapshot::of(lead.runner.world())?;
                return Err(desync.explained([&ours, &theirs], &state, checker.runner.world()));
            }
            self.trace.push((step, ours));
        }
        self.checkers.swap(0, 1);
        Ok(self.lead.as_mut().hash()?)
    }

    /// Brings the checker whose turn it is to the snapshot, and makes the follower at the start.
    fn restore_checker(&mut self) -> Result<(), SnapshotError> {
        let is_rebuilt = self.lead.as_mut().tick() % self.rebuild_period == 0;
        let mut load = || (self.resume)(Snapshot::from_bytes(&self.snapshot.to_bytes()?)?);
        if self.follower.is_none() {
            self.follower = Some(load()?);
        }
        match &mut self.checkers[0] {
            Some(checker) if !is_rebuilt => checker.as_mut().restore(&self.snapshot),
            slot => load().map(|checker| *slot = Some(checker)),
        }
    }

    /// Runs the tick that led to the snapshot. `end` is the lead's checkpoint of that state.
    fn run_follower(&mut self, trace: Trace, end: &Checkpoint) -> Result<(), SyncError> {
        let Some(follower) = self.follower.as_mut().map(G::as_mut) else { return Ok(()) };
        let (tick, mut first) = (follower.tick(), None);
        let mut stepper = Stepper::new(follower);
        // Fields can be compared only with the snapshot, so it goes on to the end of the tick.
        for (step, ours) in trace {
            match stepper.take(step, Some(&ours)) {
                Ok(theirs) if first.is_none() && !ours.agrees_with(&theirs) => {
                    first = Some((step, ours, theirs));
                }
                Ok(_) => {}
                Err(_) if first.is_some() => break,
                Err(error) => return Err(error),
            }
        }
        let Some((step, ours, theirs)) = first else {
            return compare_between_ticks(end, &self.snapshot, follower, Symptom::BetweenTicks);
        };
        let desync = Desync::new(tick, step, Symptom::Follower);
        Err(desync.explained([&ours, &theirs], &self.snapshot, follower.world()))
    }
}

fn compare_between_ticks(
    ours: &Checkpoint,
    lead: &Snapshot,
    copy: &mut Runner,
    symptom: Symptom,
) -> Result<(), SyncError> {
    let theirs = Checkpoint::of(copy)?;
    if ours.agrees_with(&theirs) {
        return Ok(());
    }
    let desync = Desync::new(copy.tick(), Step::Begin(Stage::Orders), symptom);
    Err(desync.explained([ours, &theirs], lead, copy.world()))
}

impl<G: fmt::Debug> fmt::Debug for SyncTest<'_, G> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SyncTest").field("lead", &self.lead).finish_non_exhaustive()
    }
}
