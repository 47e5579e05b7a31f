//! Walks on many threads whose results do not depend on the threads.
#![expect(unsafe_code, reason = "cuts chunks up")]

use throng_tasks::{Scratch, ScratchVec, for_each_task};

use super::{Chunk, Fetch, Query};

/// The most rows in one task. It is fixed, so that the tasks do not depend on the threads.
const TASK_ROWS: usize = 1024;
/// Chunks that start within this many rows share a task.
const SHARED_TASK_ROWS: usize = 256;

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
impl<'w, Q: Fetch, const EXCLUSIVE: bool> Query<'w, Q, EXCLUSIVE> {
    /// Visits every chunk.
    #[track_caller]
    pub fn par_for_each(&mut self, visit: impl Fn(Chunk<'_, Q>) + Sync) {
        let _section = self.parallel_section();
        let scratch = Scratch::new();
        let chunks = self.cut_chunks(&scratch).into_iter();
        for_each_chunk(chunks.map(|chunk| (chunk, ())), |chunk, ()| visit(chunk));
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
    #[track_caller]
    pub fn par_emit<S: Sink>(&mut self, sink: &mut S, visit: impl Fn(Chunk<'_, Q>, &mut S) + Sync) {
        let _section = self.parallel_section();
        let scratch = Scratch::new();
        let chunks = self.cut_chunks(&scratch);
        let mut sinks = scratch.list(chunks.iter().map(|_| None));
        for_each_chunk(chunks.into_iter().zip(&mut sinks), |chunk, finished| {
            // Neighbours in `sinks` share a cache line, so a task writes there only once.
            let mut own = S::default();
            visit(chunk, &mut own);
            *finished = Some(own);
        });
        sinks.into_iter().flatten().for_each(|later| sink.merge(later));
    }

    /// Resizes `output` to one element per entity, keeping its values, and visits each chunk with its own elements.
    #[track_caller]
    pub fn par_fill<T: Default + Send>(
        &mut self,
        output: &mut Vec<T>,
        visit: impl Fn(Chunk<'_, Q>, &mut [T]) + Sync,
    ) {
        let _section = self.parallel_section();
        let scratch = Scratch::new();
        let chunks = self.cut_chunks(&scratch);
        output.resize_with(chunks.last().map_or(0, |last| last.span().end), T::default);
        let mut rest = &mut output[..];
        let tasks = chunks.into_iter().map(|chunk| {
            let elements = rest.split_off_mut(..chunk.span().len());
            (chunk, elements.expect("there is an element for each row"))
        });
        for_each_chunk(tasks, visit);
    }

    /// While this exists, no id can be reserved.
    fn parallel_section(&self) -> impl Sized + use<'w, Q, EXCLUSIVE> {
        self.raw.held.world.stores[0].ids.parallel_section()
    }

    /// The chunks, none longer than a task. A chunk stays whole if its pieces would write one chunk fragment.
    #[track_caller]
    fn cut_chunks<'s>(&'s mut self, scratch: &'s Scratch) -> ScratchVec<'s, Chunk<'s, Q>> {
        let max_rows =
            if self.raw.held.plan.chunk_writer().is_some() { usize::MAX } else { TASK_ROWS };
        let mut cut = scratch.vec();
        for mut chunk in self.chunks() {
            // SAFETY: if a term writes a chunk fragment, no chunk has more than `max_rows`.
            while let Some(front) = unsafe { chunk.split_off_front(max_rows) } {
                cut.push(front);
            }
            cut.push(chunk);
        }
        cut
    }
}

/// Visits each chunk with its own output. Short chunks share a task, as a task costs as much as many rows.
fn for_each_chunk<'q, Q: Fetch, T: Send>(
    chunks: impl Iterator<Item = (Chunk<'q, Q>, T)>,
    visit: impl Fn(Chunk<'q, Q>, T) + Sync,
) {
    let scratch = Scratch::new();
    let mut waiting = scratch.list(chunks.map(Some));
    let task_of =
        |it: &Option<(Chunk<'q, Q>, T)>| it.as_ref().map(|it| it.0.span().start / SHARED_TASK_ROWS);
    for_each_task(waiting.chunk_by_mut(|a, b| task_of(a) == task_of(b)), |task| {
        for (chunk, output) in task.iter_mut().filter_map(Option::take) {
            visit(chunk, output);
        }
    });
}
