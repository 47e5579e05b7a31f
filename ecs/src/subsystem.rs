//! The owner of the processors. Nothing runs unless a view lists it.

use throng_tasks::for_each_task;

use crate::channel::Scope;
use crate::commands::Phase;
use crate::unwind::finally;
use crate::{Commands, Entity, Probe, Processor, Sink, World};

/// Names a processor within the [`Subsystem`] that it was added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProcessorId(usize);

/// Processors in the order in which they run. There is no other ordering.
pub type View = [ProcessorId];

/// Owns processors and the commands that they record, and runs [`View`]s of them.
///
/// ```
/// use throng_ecs::{Processor, Subsystem, World};
///
/// let mut subsystem = Subsystem::new();
/// let breed = subsystem.add(Processor::new("breed", |_, commands| _ = commands.spawn((1_u32,))));
/// let grow = subsystem.add(Processor::new("grow", |world, _| {
///     world.query::<&mut u32>().iter().for_each(|size| *size *= 2);
/// }));
///
/// let mut world = World::new();
/// subsystem.run(&[breed], &mut world, &mut ());
/// subsystem.apply_spawns(&mut world);
/// subsystem.run(&[grow, grow], &mut world, &mut ());
/// assert_eq!(world.query::<&u32>().iter().next(), Some(&4));
/// ```
#[derive(Debug, Default)]
pub struct Subsystem {
    processors: Vec<Processor>,
    commands: Commands,
}

impl Subsystem {
    /// A subsystem with no processors.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a processor.
    pub fn add(&mut self, processor: Processor) -> ProcessorId {
        self.processors.push(processor);
        ProcessorId(self.processors.len() - 1)
    }

    /// One of this subsystem's processors.
    pub fn processor(&self, id: ProcessorId) -> &Processor {
        &self.processors[id.0]
    }

    /// Puts another processor in this one's place in every view, and returns the old one.
    pub fn replace(&mut self, id: ProcessorId, processor: Processor) -> Processor {
        std::mem::replace(&mut self.processors[id.0], processor)
    }

    /// Runs each processor of the view in turn, or [side by side](Processor::reads) with the same result. The
    /// simulation's commands wait to be applied.
    pub fn run(&mut self, mut view: &View, world: &mut World, probe: &mut dyn Probe) {
        while let [first, ..] = view {
            let may_overlap = |id: &&ProcessorId| {
                self.processor(**id).access.is_some() && !self.processor(**id).is_local()
            };
            let declared = view.iter().take_while(may_overlap).count();
            match declared {
                0 => self.run_alone(*first, world, probe),
                _ => self.run_together(&view[..declared], world, probe),
            }
            view = &view[declared.max(1)..];
        }
    }

    /// Applies the waiting spawns, and counts those skipped; see [`Commands::apply_spawns`].
    pub fn apply_spawns(&mut self, world: &mut World) -> usize {
        world.in_scope(Scope::Simulation, |world| self.commands.apply_spawns(world))
    }

    /// Applies all waiting commands, and counts those skipped; see [`Commands::apply`].
    pub fn flush(&mut self, world: &mut World) -> usize {
        world.in_scope(Scope::Simulation, |world| self.commands.apply(world))
    }

    /// For the sync test: how many commands of a phase wait.
    #[doc(hidden)]
    pub fn waiting(&self, phase: Phase) -> usize {
        self.commands.waiting(phase)
    }

    /// For the sync test: applies commands of a phase until `subjects` has `count` entities. Counts those skipped.
    #[doc(hidden)]
    pub fn apply_until(
        &mut self,
        phase: Phase,
        count: usize,
        subjects: &mut Vec<Entity>,
        world: &mut World,
    ) -> usize {
        world.in_scope(Scope::Simulation, |world| {
            self.commands.apply_until(phase, count, subjects, world)
        })
    }

    /// Forgets the waiting commands, as after a restore.
    pub fn discard_commands(&mut self) {
        self.commands = Commands::new();
    }

    fn run_alone(&mut self, id: ProcessorId, world: &mut World, probe: &mut dyn Probe) {
        let processor = &mut self.processors[id.0];
        if processor.access.is_some() {
            world.group_start = world.fresh_mark();
        }
        probe.begin(processor.name());
        world.in_scope(processor.scope, |world| {
            if processor.is_local() {
                let mut commands = Commands::new();
                processor.run(world, &mut commands);
                commands.apply(world);
            } else {
                processor.run(world, &mut self.commands);
            }
        });
        probe.end(processor.name());
    }

    /// Runs processors that declare what they touch. Each records its own commands, and those are joined in list order.
    fn run_together(&mut self, view: &View, world: &mut World, probe: &mut dyn Probe) {
        world.group_start = world.fresh_mark();
        finally(
            &mut (self, Vec::from_iter(view.iter().map(|_| Commands::new()))),
            |(subsystem, buffers)| subsystem.run_waves(view, buffers, world, probe),
            |(subsystem, buffers)| {
                buffers.drain(..).for_each(|later| subsystem.commands.merge(later))
            },
        );
    }

    /// Each processor is in the first wave after all earlier ones that conflict with it.
    fn run_waves(
        &mut self,
        view: &View,
        buffers: &mut [Commands],
        world: &World,
        probe: &mut dyn Probe,
    ) {
        let access = |id: &ProcessorId| self.processor(*id).access.as_deref().expect("it declares");
        let mut waves = Vec::with_capacity(view.len());
        for id in view {
            let earlier = view
                .iter()
                .zip(&waves)
                .filter(|(it, _)| *it == id || access(it).conflicts(access(id)));
            waves.push(earlier.map(|(_, wave)| wave + 1).max().unwrap_or(0));
        }
        let _section = world.stores[0].ids.parallel_section();
        for wave in 0..=waves.iter().copied().max().unwrap_or(0) {
            let mut idle: Vec<_> = self.processors.iter_mut().map(Some).collect();
            let due = view.iter().zip(&mut *buffers).zip(&waves).filter(|(_, own)| **own == wave);
            let mut tasks: Vec<_> = due
                .map(|((id, buffer), _)| (idle[id.0].take().expect("once in a wave"), buffer))
                .collect();
            tasks.iter().for_each(|(processor, _)| probe.begin(processor.name()));
            for_each_task(&mut tasks, |(processor, commands)| processor.run(world, commands));
            tasks.iter().rev().for_each(|(processor, _)| probe.end(processor.name()));
        }
    }
}
