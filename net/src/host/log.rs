//! The host's recent turns, which each guest reads at its own pace.

use std::collections::VecDeque;

use throng_state::{Digest, StateHash};

use crate::turn::Input;

const MAX_WEIGHT: usize = 16 << 20;

#[derive(Debug)]
pub struct Log {
    /// The tick of the oldest turn, and the hash of the state before it.
    first: u64,
    first_hash: StateHash,
    /// Only the newest can lack its digest, and only while it is being run.
    turns: VecDeque<(Input, Option<Digest>)>,
    weight: usize,
    capacity: usize,
}

impl Log {
    pub fn new(first: u64, first_hash: StateHash, capacity: usize) -> Self {
        Self { first, first_hash, turns: VecDeque::new(), weight: 0, capacity }
    }

    /// The tick of the next turn.
    pub fn end(&self) -> u64 {
        self.first + self.turns.len() as u64
    }

    /// Whether every turn from this one on can be had.
    pub fn reaches(&self, tick: u64) -> bool {
        (self.first..=self.end()).contains(&tick)
    }

    pub fn input(&self, tick: u64) -> Option<&Input> {
        Some(&self.entry(tick)?.0)
    }

    /// That of the state in which so many ticks are complete.
    pub fn digest(&self, tick: u64) -> Option<&Digest> {
        self.entry(tick.checked_sub(1)?)?.1.as_ref()
    }

    pub fn hash(&self, tick: u64) -> Option<StateHash> {
        self.digest(tick).map(Digest::hash).or((tick == self.first).then_some(self.first_hash))
    }

    pub fn open(&mut self, input: Input) {
        self.weight += input.weight();
        self.turns.push_back((input, None));
    }

    pub fn close(&mut self, digest: Digest) {
        self.turns.back_mut().expect("a turn is open").1 = Some(digest);
        while self.turns.len() > self.capacity || self.weight > MAX_WEIGHT {
            let Some((input, Some(digest))) = self.turns.pop_front() else { break };
            self.weight -= input.weight();
            (self.first, self.first_hash) = (self.first + 1, digest.hash());
        }
    }

    fn entry(&self, tick: u64) -> Option<&(Input, Option<Digest>)> {
        self.turns.get(usize::try_from(tick.checked_sub(self.first)?).ok()?)
    }
}
