//! How work is shared among threads.

use rayon::prelude::*;

/// Left alone, rayon hands a thread a quarter of all tasks for good, and the others wait for its end.
pub(crate) fn singly<I>(tasks: I) -> impl IndexedParallelIterator<Item = I::Item>
where
    I: IntoParallelIterator<Iter: IndexedParallelIterator>,
{
    tasks.into_par_iter().with_max_len(1)
}
