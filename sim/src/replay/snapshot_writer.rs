//! Compresses and writes a recorder's snapshots, on a thread of its own if there can be one.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::RecordedSnapshot;
use super::frame::FrameWriter;
use super::record::Record;

/// Snapshots are written in pieces of this size, so a tick waits for at most one piece.
const PIECE: usize = 64 << 10;
/// The most snapshots that wait, besides the one being written.
const MAX_WAITING: usize = 2;

pub type SharedWriter = Arc<Mutex<FrameWriter>>;

pub struct SnapshotWriter {
    writer: SharedWriter,
    queue: Arc<Queue>,
    thread: Option<JoinHandle<()>>,
}

impl SnapshotWriter {
    pub fn new(writer: SharedWriter) -> Self {
        let queue = Arc::new(Queue::default());
        let work = {
            let (writer, queue) = (writer.clone(), queue.clone());
            move || {
                while let Some(job) = queue.pop() {
                    // If this thread died, `add` would wait for room for ever.
                    if panic::catch_unwind(AssertUnwindSafe(|| write(job, &writer))).is_err() {
                        writer.lock().fail(ErrorKind::Other, &"writing a snapshot panicked");
                    }
                }
            }
        };
        let thread = thread::Builder::new().name("replay".into()).spawn(work).ok();
        Self { writer, queue, thread }
    }

    /// Queues a snapshot. If too many wait, it drops one whose tick `is_optional`, or else blocks until there is room.
    pub fn add(&mut self, job: RecordedSnapshot, is_optional: impl Fn(u64) -> bool) {
        if self.thread.is_none() {
            return write(job, &self.writer);
        }
        let mut waiting = self.queue.waiting.lock();
        waiting.jobs.push_back(job);
        self.queue.changed.notify_all();
        while waiting.jobs.len() > MAX_WAITING {
            match waiting.jobs.iter().position(|job| is_optional(job.tick)) {
                Some(at) => drop(waiting.jobs.remove(at)),
                None => self.queue.changed.wait(&mut waiting),
            }
        }
    }

    /// Waits until every snapshot is written.
    pub fn close(&mut self) {
        self.queue.waiting.lock().is_closed = true;
        self.queue.changed.notify_all();
        if let Some(thread) = self.thread.take() {
            // The thread leaves its failures with the writer.
            let _ = thread.join();
        }
    }
}

impl Drop for SnapshotWriter {
    fn drop(&mut self) {
        self.close();
    }
}

fn write(RecordedSnapshot { tick, hash, snapshot }: RecordedSnapshot, writer: &Mutex<FrameWriter>) {
    let bytes = match snapshot.to_bytes() {
        Ok(bytes) => bytes,
        Err(error) => return writer.lock().fail(ErrorKind::Other, &error),
    };
    drop(snapshot);
    let mut writer = writer.lock();
    for record in bytes.chunks(PIECE).map(Record::Piece).chain([Record::Snapshot { tick, hash }]) {
        if let Err(error) = writer.put(&[record]) {
            return writer.fail(ErrorKind::Other, &error);
        }
        // Let a waiting tick be written first.
        MutexGuard::bump(&mut writer);
    }
}

#[derive(Default)]
struct Queue {
    waiting: Mutex<Waiting>,
    changed: Condvar,
}

#[derive(Default)]
struct Waiting {
    jobs: VecDeque<RecordedSnapshot>,
    is_closed: bool,
}

impl Queue {
    /// Waits for a job; `None` once the queue is closed and empty.
    fn pop(&self) -> Option<RecordedSnapshot> {
        let mut waiting = self.waiting.lock();
        self.changed.wait_while(&mut waiting, |it| it.jobs.is_empty() && !it.is_closed);
        self.changed.notify_all();
        waiting.jobs.pop_front()
    }
}
