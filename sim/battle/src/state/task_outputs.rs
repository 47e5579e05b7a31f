//! Carries what parallel tasks produce back to their processor, with no call of the allocator in a steady tick.
//!
//! A task lists its output in its own [`Scratch`], and a copy goes into an arena that lasts as long as the processor
//! needs it. All processors share those arenas, so the memory is that of the largest and not of all together.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bumpalo_herd::Herd;
use parking_lot::Mutex;
use throng_ecs::{Chunk, Fetch, Query, RefMut, Resource, World};
use throng_tasks::{Scratch, ScratchVec, for_each_task};

/// After a processor has needed more bytes than this, the arenas are freed, so that a burst does not hold memory for ever.
const MAX_KEPT: usize = 8 << 20;

#[derive(Debug, Default, Resource)]
#[channel(derived, name = "battle::TaskOutputs")]
pub(crate) struct TaskOutputs {
    /// One for each thread that is at work.
    arenas: Herd,
    bytes: AtomicUsize,
}

/// The output of one chunk, in a list that has the chunks in the order in which they ended.
struct Finished<'a, T> {
    first_row: usize,
    items: &'a [T],
    earlier: Option<&'a Self>,
}

impl TaskOutputs {
    /// For one processor. What the last one left is forgotten.
    pub fn of(world: &World) -> RefMut<'_, Self> {
        let mut outputs = world.resource_mut::<Self>();
        if std::mem::take(outputs.bytes.get_mut()) > MAX_KEPT {
            outputs.arenas = Herd::new();
        }
        outputs.arenas.reset();
        outputs
    }

    /// Visits every chunk in parallel. Returns what each has added to its list, in the order of the chunks.
    pub fn of_chunks<Q: Fetch, T: Copy + Sync>(
        &self,
        query: &mut Query<'_, Q>,
        visit: impl Fn(Chunk<'_, Q>, &mut ScratchVec<'_, T>) + Sync,
    ) -> &[&[T]] {
        let last = Mutex::new(None);
        query.par_for_each(|chunk| {
            let (first_row, scratch) = (chunk.span().start, Scratch::new());
            let mut own = scratch.vec();
            visit(chunk, &mut own);
            if !own.is_empty() {
                let items = &*self.keep(&own);
                let finished =
                    self.arenas.get().alloc(Finished { first_row, items, earlier: None });
                let mut last = last.lock();
                finished.earlier = *last;
                *last = Some(&*finished);
            }
        });
        let scratch = Scratch::new();
        let mut all = scratch.list(std::iter::successors(last.into_inner(), |it| it.earlier));
        #[expect(clippy::disallowed_methods, reason = "no two chunks start at one row")]
        all.sort_unstable_by_key(|it| it.first_row);
        self.arenas.get().alloc_slice_fill_iter(all.iter().map(|it| it.items))
    }

    /// Runs the tasks in parallel. Returns what each has added to its list, in the order of the tasks.
    pub fn of_tasks<I: Sync, T: Copy + Send>(
        &self,
        tasks: &[I],
        run: impl Fn(&I, &mut ScratchVec<'_, T>) + Sync,
    ) -> &mut [&mut [T]] {
        let outputs =
            self.arenas.get().alloc_slice_fill_with(tasks.len(), |_| <&mut [T]>::default());
        for_each_task(tasks.iter().zip(&mut *outputs), |(task, output)| {
            let scratch = Scratch::new();
            let mut own = scratch.vec();
            run(task, &mut own);
            *output = self.keep(&own);
        });
        outputs
    }

    fn keep<T: Copy>(&self, items: &[T]) -> &mut [T] {
        self.bytes.fetch_add(size_of_val(items), Relaxed);
        self.arenas.get().alloc_slice_copy(items)
    }
}
