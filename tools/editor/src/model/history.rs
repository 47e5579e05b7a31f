//! The undo and redo stacks, which hold whole drafts.

use std::collections::VecDeque;
use std::mem::replace;

use super::draft::Draft;

const MAX_STEPS: usize = 1000;
const MAX_BYTES: usize = 512 << 20;

#[derive(Debug, Default)]
pub struct History {
    /// Oldest first.
    past: VecDeque<Draft>,
    /// The next draft to redo is last.
    future: Vec<Draft>,
}

impl History {
    /// Records one step, and drops the oldest steps if there are too many.
    pub fn record(&mut self, before: Draft, now: &Draft) {
        self.future.clear();
        self.past.push_back(before);
        let (mut later, mut bytes) = (now, 0);
        let fitting = self.past.iter().rev().take(MAX_STEPS).take_while(|&draft| {
            bytes += draft.unshared_bytes(replace(&mut later, draft));
            bytes <= MAX_BYTES
        });
        let kept = fitting.count();
        self.past.drain(..self.past.len() - kept);
    }

    /// Whether there is a step to undo, and one to redo.
    pub fn has_steps(&self) -> [bool; 2] {
        [!self.past.is_empty(), !self.future.is_empty()]
    }

    pub fn undo(&mut self, draft: &mut Draft) {
        self.future.extend(self.past.pop_back().map(|earlier| replace(draft, earlier)));
    }

    pub fn redo(&mut self, draft: &mut Draft) {
        self.past.extend(self.future.pop().map(|later| replace(draft, later)));
    }

    pub fn drafts_mut(&mut self) -> impl Iterator<Item = &mut Draft> {
        self.past.iter_mut().chain(&mut self.future)
    }
}
