//! The stages of a tick, and which processors run in each.

use throng_ecs::{Probe, Processor, ProcessorId, Subsystem, World};

use crate::{Flush, Stage};

/// The [`Stage`]s of a tick, each with a view of processors. Processors are known by their names.
#[derive(Debug)]
pub struct Schedule {
    pub(crate) subsystem: Subsystem,
    /// In the order in which they run: `Orders` first, and `PostSim` and `Network` last.
    stages: Vec<StagePlan>,
}

#[derive(Clone, Debug)]
struct StagePlan {
    stage: Stage,
    view: Vec<ProcessorId>,
    flush: Flush,
}

impl StagePlan {
    fn new(stage: Stage) -> Self {
        let flush = match stage {
            Stage::PostSim => Flush::All,
            Stage::Network => Flush::Nothing,
            _ => Flush::Spawns,
        };
        Self { stage, view: Vec::new(), flush }
    }
}

impl Default for Schedule {
    fn default() -> Self {
        let stages = Stage::ALL.iter().copied().map(StagePlan::new).collect();
        Self { subsystem: Subsystem::new(), stages }
    }
}

/// A change to a [`Schedule`] was refused, and the schedule is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScheduleError {
    /// No processor has this name.
    #[error("no processor is named `{0}`")]
    Unknown(String),
    /// Another processor has this name.
    #[error("a processor is already named `{0}`")]
    Taken(&'static str),
    /// A simulation processor was put after the hash.
    #[error("`{0}` would run after the hash: only a local processor can")]
    AfterHash(&'static str),
    /// The schedule does not have this stage.
    #[error("the schedule has no stage `{0:?}`")]
    UnknownStage(Stage),
    /// Two stages would have this one's name.
    #[error(
        "two stages would be named `{0:?}`; every tick has `Orders`, `PostSim` and `Network` already"
    )]
    StageTwice(Stage),
    /// A stage that has processors was left out.
    #[error("the stage `{0:?}` cannot be left out: the processor `{1}` is in it")]
    StageInUse(Stage, &'static str),
    /// The flush of `PostSim` or `Network` would change.
    #[error("the flush of `{0:?}` is fixed: a tick ends with all its commands applied")]
    FixedFlush(Stage),
}

/// Stages.
impl Schedule {
    /// Sets the stages that run between [`Stage::Orders`] and [`Stage::PostSim`], in place of the default six.
    ///
    /// A stage that the schedule already has keeps its processors and its flush. A new one ends with
    /// [`Flush::Spawns`]. Call it between ticks: if the stage that is next is left out, the tick goes on at `PostSim`.
    ///
    /// ```
    /// use throng_sim::{Flush, Schedule, Stage};
    ///
    /// const WORK: Stage = Stage::Named("Work");
    ///
    /// let mut schedule = Schedule::default();
    /// schedule.set_stages(&[WORK, Stage::Move])?;
    /// schedule.set_flush(WORK, Flush::All)?;
    /// let names: Vec<_> = schedule.stages().map(Stage::name).collect();
    /// assert_eq!(names, ["Orders", "Work", "Move", "PostSim", "Network"]);
    /// # Ok::<(), throng_sim::ScheduleError>(())
    /// ```
    pub fn set_stages(&mut self, stages: &[Stage]) -> Result<(), ScheduleError> {
        let all = [&[Stage::Orders], stages, &[Stage::PostSim, Stage::Network]].concat();
        for (at, &stage) in all.iter().enumerate() {
            if all[..at].iter().any(|earlier| earlier.name() == stage.name()) {
                return Err(ScheduleError::StageTwice(stage));
            }
        }
        for stage in self.stages().filter(|stage| !all.contains(stage)) {
            if let Some(name) = self.names(stage).next() {
                return Err(ScheduleError::StageInUse(stage, name));
            }
        }
        let plan = |stage| self.plan(stage).cloned().unwrap_or_else(|| StagePlan::new(stage));
        self.stages = all.into_iter().map(plan).collect();
        Ok(())
    }

    /// Sets which commands are applied at the end of a stage.
    pub fn set_flush(&mut self, stage: Stage, flush: Flush) -> Result<(), ScheduleError> {
        let plan = self.plan_mut(stage)?;
        if matches!(stage, Stage::PostSim | Stage::Network) && flush != plan.flush {
            return Err(ScheduleError::FixedFlush(stage));
        }
        plan.flush = flush;
        Ok(())
    }

    /// Every stage, in the order in which they run.
    pub fn stages(&self) -> impl ExactSizeIterator<Item = Stage> {
        self.stages.iter().map(|plan| plan.stage)
    }

    /// Which commands are applied at the end of a stage; `None` if the schedule does not have it.
    pub fn flush(&self, stage: Stage) -> Option<Flush> {
        self.plan(stage).map(|plan| plan.flush)
    }

    /// The stage that follows this one, in this tick or the next.
    pub(crate) fn stage_after(&self, stage: Stage) -> Stage {
        match self.stages().position(|each| each == stage) {
            Some(at) => self.stages[(at + 1) % self.stages.len()].stage,
            None => Stage::PostSim,
        }
    }

    fn plan(&self, stage: Stage) -> Option<&StagePlan> {
        self.stages.iter().find(|plan| plan.stage == stage)
    }

    fn plan_mut(&mut self, stage: Stage) -> Result<&mut StagePlan, ScheduleError> {
        let found = self.stages.iter_mut().find(|plan| plan.stage == stage);
        found.ok_or(ScheduleError::UnknownStage(stage))
    }
}

/// Processors.
impl Schedule {
    /// Adds a processor at the end of a stage.
    pub fn push(&mut self, stage: Stage, processor: Processor) -> Result<(), ScheduleError> {
        self.insert(stage, self.view(stage).len(), processor)
    }

    /// Adds a processor just before the named one, in its stage.
    pub fn insert_before(&mut self, name: &str, processor: Processor) -> Result<(), ScheduleError> {
        let (stage, position) = self.find(name)?;
        self.insert(stage, position, processor)
    }

    /// Adds a processor just after the named one, in its stage.
    pub fn insert_after(&mut self, name: &str, processor: Processor) -> Result<(), ScheduleError> {
        let (stage, position) = self.find(name)?;
        self.insert(stage, position + 1, processor)
    }

    /// Puts a processor in the place of the named one, and returns that.
    pub fn replace(
        &mut self,
        name: &str,
        processor: Processor,
    ) -> Result<Processor, ScheduleError> {
        let (stage, position) = self.find(name)?;
        self.check(stage, &processor, processor.name() == name)?;
        Ok(self.subsystem.replace(self.view(stage)[position], processor))
    }

    /// Stops running the named processor.
    pub fn remove(&mut self, name: &str) -> Result<(), ScheduleError> {
        let (stage, position) = self.find(name)?;
        self.plan_mut(stage)?.view.remove(position);
        Ok(())
    }

    /// The names of a stage's processors, in order.
    pub fn names(&self, stage: Stage) -> impl Iterator<Item = &'static str> {
        self.view(stage).iter().map(|&id| self.subsystem.processor(id).name())
    }

    /// Whether the named processor is a local one, which other machines need not have.
    pub fn is_local(&self, name: &str) -> Result<bool, ScheduleError> {
        let (stage, position) = self.find(name)?;
        Ok(self.subsystem.processor(self.view(stage)[position]).is_local())
    }

    pub(crate) fn run(
        &mut self,
        stage: Stage,
        with_local: bool,
        world: &mut World,
        probe: &mut dyn Probe,
    ) {
        let Some(plan) = self.stages.iter().find(|plan| plan.stage == stage) else { return };
        if with_local {
            self.subsystem.run(&plan.view, world, probe);
        } else {
            let mut view = plan.view.clone();
            view.retain(|&id| !self.subsystem.processor(id).is_local());
            self.subsystem.run(&view, world, probe);
        }
    }

    pub(crate) fn view(&self, stage: Stage) -> &[ProcessorId] {
        self.plan(stage).map_or(&[], |plan| &plan.view)
    }

    fn find(&self, name: &str) -> Result<(Stage, usize), ScheduleError> {
        let place = |stage| Some((stage, self.names(stage).position(|each| each == name)?));
        self.stages().find_map(place).ok_or_else(|| ScheduleError::Unknown(name.to_owned()))
    }

    fn insert(&mut self, stage: Stage, at: usize, new: Processor) -> Result<(), ScheduleError> {
        self.check(stage, &new, false)?;
        self.plan(stage).ok_or(ScheduleError::UnknownStage(stage))?;
        let id = self.subsystem.add(new);
        self.plan_mut(stage)?.view.insert(at, id);
        Ok(())
    }

    fn check(&self, stage: Stage, new: &Processor, same_name: bool) -> Result<(), ScheduleError> {
        if !same_name && self.find(new.name()).is_ok() {
            Err(ScheduleError::Taken(new.name()))
        } else if stage == Stage::Network && !new.is_local() {
            Err(ScheduleError::AfterHash(new.name()))
        } else {
            Ok(())
        }
    }
}
