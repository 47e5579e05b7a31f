//! `throng sweep`: one battle over many seeds and values.
//!
//! A *setting* is one choice of the varied values. A *match* is a setting and a seed, with the sides swapped or not.
//! The [`Plan`] lists the matches, the [`Journal`] keeps a [`Row`](row::Row) for each finished match, and the
//! [`Standings`] are computed from the rows alone.

mod arguments;
mod journal;
mod plan;
mod row;
mod standings;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

pub use arguments::SweepArguments;
use journal::Journal;
use plan::{Match, Plan};
use standings::Standings;
use throng_frontend::{Failure, SetUp, count, launch, note, progress_bar, report};

pub fn run(arguments: &SweepArguments, set_up: &SetUp) -> Result<(), Failure> {
    let pool = launch::pool(arguments.threads)?;
    let plan = pool.install(|| Plan::new(arguments, set_up))?;
    let mut journal = pool.install(|| Journal::open(&arguments.out, &plan))?;
    let threads = pool.current_num_threads();
    drop(pool);
    if let Some(text) = plan.swap_note() {
        note(&text);
    }

    let (done, left): (Vec<Match>, Vec<Match>) =
        plan.matches().partition(|it| journal.row(*it).is_some());
    if !done.is_empty() {
        let (done, left, path) = (count(done.len()), count(left.len()), arguments.out.display());
        note(&format!("{path}: matches already fought: {done}; still to fight: {left}"));
    }
    run_matches(&plan, &left, threads, &mut journal)?;

    let standings = Standings::new(&plan, &journal);
    let text = format!("{standings}\nThe matches are in {}.\n", arguments.out.display());
    report(&text, arguments.json.then(|| standings.json(left.len())))
}

/// Runs each match on one thread, and appends its row as soon as it ends.
fn run_matches(
    plan: &Plan<'_>,
    matches: &[Match],
    threads: usize,
    journal: &mut Journal,
) -> Result<(), Failure> {
    let (bar, next) = (progress_bar(matches.len() as u64), &AtomicUsize::new(0));
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for _ in 0..threads.min(matches.len()) {
            // Each thread has its own pool. In a shared pool, a match that waited for a task would start another match.
            let (pool, sender) = (launch::pool(Some(1))?, sender.clone());
            scope.spawn(move || {
                while let Some(&one) = matches.get(next.fetch_add(1, Ordering::Relaxed))
                    && sender.send((one, pool.install(|| plan.run_match(one)))).is_ok()
                {
                }
            });
        }
        drop(sender);
        // A failure drops the receiver, which stops the threads.
        for (one, row) in receiver {
            journal.append(plan, one, row?)?;
            bar.inc(1);
        }
        Ok(())
    })
}
