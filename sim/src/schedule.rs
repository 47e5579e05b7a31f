//! Which processors run in each stage, and in what order.

use throng_ecs::{Probe, Processor, ProcessorId, Subsystem, World};

use crate::Stage;

/// A view of processors for each [`Stage`]. Processors are known by their names.
#[derive(Debug, Default)]
pub struct Schedule {
    pub(crate) subsystem: Subsystem,
    views: [Vec<ProcessorId>; Stage::ALL.len()],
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
}

impl Schedule {
    /// Adds a processor at the end of a stage.
    pub fn push(&mut self, stage: Stage, processor: Processor) -> Result<(), ScheduleError> {
        self.insert(stage, self.views[stage as usize].len(), processor)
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
        Ok(self.subsystem.replace(self.views[stage as usize][position], processor))
    }

    /// Stops running the named processor.
    pub fn remove(&mut self, name: &str) -> Result<(), ScheduleError> {
        let (stage, position) = self.find(name)?;
        self.views[stage as usize].remove(position);
        Ok(())
    }

    /// The names of a stage's processors, in order.
    pub fn names(&self, stage: Stage) -> impl Iterator<Item = &'static str> {
        self.views[stage as usize].iter().map(|&id| self.subsystem.processor(id).name())
    }

    /// Whether the named processor is a local one, which other machines need not have.
    pub fn is_local(&self, name: &str) -> Result<bool, ScheduleError> {
        let (stage, position) = self.find(name)?;
        Ok(self.subsystem.processor(self.views[stage as usize][position]).is_local())
    }

    pub(crate) fn run(&mut self, stage: Stage, world: &mut World, probe: &mut dyn Probe) {
        self.subsystem.run(&self.views[stage as usize], world, probe);
    }

    pub(crate) fn view(&self, stage: Stage) -> &[ProcessorId] {
        &self.views[stage as usize]
    }

    fn find(&self, name: &str) -> Result<(Stage, usize), ScheduleError> {
        let place =
            |&stage: &Stage| Some((stage, self.names(stage).position(|each| each == name)?));
        Stage::ALL.iter().find_map(place).ok_or_else(|| ScheduleError::Unknown(name.to_owned()))
    }

    fn insert(&mut self, stage: Stage, at: usize, new: Processor) -> Result<(), ScheduleError> {
        self.check(stage, &new, false)?;
        self.views[stage as usize].insert(at, self.subsystem.add(new));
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
