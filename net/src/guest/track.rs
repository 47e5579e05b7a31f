//! The turns that a guest holds: each stays until it has been run and its hash has been confirmed.

use std::collections::VecDeque;

use throng_state::{Digest, StateHash};

use crate::Event;
use crate::turn::{Herald, Input};
use crate::wire::Malformed;

/// A host that keeps the rules comes nowhere near this, as a guest that is far behind skips ahead.
const MAX_WEIGHT: usize = 256 << 20;

#[derive(Debug, Default)]
pub struct Track {
    /// The tick of the oldest turn.
    first: u64,
    steps: VecDeque<Step>,
    weight: usize,
    herald: Herald,
}

#[derive(Debug)]
struct Step {
    input: Input,
    /// What the turn led to on the host, and here.
    theirs: Option<StateHash>,
    ours: Option<Digest>,
}

impl Step {
    fn weight(&self) -> usize {
        size_of::<Self>() + self.input.weight()
    }
}

impl Track {
    /// The tick of the next turn to come.
    pub fn end(&self) -> u64 {
        self.first + self.steps.len() as u64
    }

    /// The first turn of which something has yet to come.
    pub fn first_incomplete(&self) -> u64 {
        self.end() - u64::from(self.steps.back().is_some_and(|step| step.theirs.is_none()))
    }

    pub fn is_confirmed(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn input(&self, tick: u64) -> Option<&Input> {
        Some(&self.steps.get(tick.checked_sub(self.first)? as usize)?.input)
    }

    pub fn add_turn(&mut self, tick: u64, input: Input) -> Result<(), Malformed> {
        if tick != self.first_incomplete() || self.weight > MAX_WEIGHT {
            return Err(Malformed);
        }
        // After a reconnection, a turn whose hash had not come is sent again.
        if tick == self.end() {
            let step = Step { input, theirs: None, ours: None };
            self.weight += step.weight();
            self.steps.push_back(step);
        }
        Ok(())
    }

    pub fn add_hash(&mut self, tick: u64, hash: u64, to: &mut Vec<Event>) -> Result<(), Malformed> {
        let is_next = tick == self.first_incomplete();
        let step = self.steps.back_mut().filter(|it| is_next && it.theirs.is_none());
        let (step, hash) = (step.ok_or(Malformed)?, StateHash::from_bits(hash));
        step.theirs = Some(hash);
        self.herald.announce(tick, &step.input, hash, to);
        Ok(())
    }

    pub fn add_own(&mut self, tick: u64, digest: Digest) {
        self.steps[(tick - self.first) as usize].ours = Some(digest);
    }

    /// Forgets the turns that led to the same hash on both. If one did not, gives the tick of the
    /// state that it led to, and this machine's digest of that.
    pub fn confirm(&mut self) -> Option<(u64, Digest)> {
        while let Some(Step { theirs: Some(theirs), ours: Some(ours), .. }) = self.steps.front() {
            if ours.hash() != *theirs {
                return Some((self.first + 1, ours.clone()));
            }
            self.forget_oldest();
        }
        None
    }

    /// Forgets the turns before a tick, and what this machine made of the others.
    pub fn rewind(&mut self, tick: u64) {
        while self.first < tick && !self.steps.is_empty() {
            self.forget_oldest();
        }
        self.steps.iter_mut().for_each(|step| step.ours = None);
    }

    /// Forgets every turn. The next to come is that of this tick.
    pub fn restart(&mut self, tick: u64) {
        (self.first, self.steps, self.weight) = (tick, VecDeque::new(), 0);
    }

    fn forget_oldest(&mut self) {
        self.weight -= self.steps.pop_front().map_or(0, |step| step.weight());
        self.first += 1;
    }
}
