//! Walks on many threads whose results do not depend on the threads.

use throng_tasks::for_each_task;

use super::{Chunk, Fetch, Query};

/// Output that each chunk of a parallel walk writes on its own, to be joined in chunk order:
/// [`Commands`](crate::Commands), a `Vec` used as a typed queue, or a pair of sinks.
pub trait Sink: Default + Send {
    /// Adds what a later chunk wrote.
    fn merge(&mut self, later: Self);
}

impl<T: Send> Sink for Vec<T> {
    fn merge(&mut self, later: Self) {
        self.extend(later);
    }
}

impl<A: Sink, B: Sink> Sink for (A, B) {
    fn merge(&mut self, later: Self) {
        self.0.merge(later.0);
        self.1.merge(later.1);
    }
}

/// Parallel walks, on the current rayon pool. They cut a chunk into pieces of at most 1,024 rows,
/// unless `Q` writes a chunk fragment.
impl<Q: Fetch> Query<'_, Q> {
    /// Visits every chunk.
    pub fn par_for_each(&mut self, visit: impl Fn(Chunk<'_, Q>) + Sync) {
        for_each_task(self.tasks(), visit);
    }

    /// Visits every chunk with a sink of its own, then merges those into `sink` in chunk order.
    ///
    /// ```
    /// # use throng_ecs::{Commands, Entity, World};
    /// struct Health(i32);
    ///
    /// let mut world = World::new();
    /// world.spawn_batch((-5..5).map(|points| (Health(points),)));
    /// let mut commands = Commands::new();
    /// world.query::<(Entity, &Health)>().par_emit(&mut commands, |chunk, commands| {
    ///     for (entity, health) in chunk {
    ///         if health.0 <= 0 {
    ///             commands.despawn(entity);
    ///         }
    ///     }
    /// });
    /// commands.apply(&mut world);
    /// assert_eq!(world.len(), 4);
    /// ```
    pub fn par_emit<S: Sink>(&mut self, sink: &mut S, visit: impl Fn(Chunk<'_, Q>, &mut S) + Sync) {
        let chunks = self.tasks();
        let mut sinks = Vec::new();
        sinks.resize_with(chunks.len(), || None);
        for_each_task(chunks.into_iter().zip(&mut sinks), |(chunk, finished)| {
            // Neighbours in `sinks` share a cache line, so a task writes there only once.
            let mut own = S::default();
            visit(chunk, &mut own);
            *finished = Some(own);
        });
        sinks.into_iter().flatten().for_each(|later| sink.merge(later));
    }

    /// Resizes `output` to one element per entity, keeping its values, and visits each chunk with its own elements.
    pub fn par_fill<T: Default + Send>(
        &mut self,
        output: &mut Vec<T>,
        visit: impl Fn(Chunk<'_, Q>, &mut [T]) + Sync,
    ) {
        output.resize_with(self.count(), T::default);
        let mut rest = &mut output[..];
        let tasks = self.tasks().into_iter().map(|chunk| {
            let elements = rest.split_off_mut(..chunk.span().len());
            (chunk, elements.expect("there is an element for each row"))
        });
        for_each_task(tasks, |(chunk, elements)| visit(chunk, elements));
    }
}
