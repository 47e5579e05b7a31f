//! The host's recent turns, which each guest reads at its own pace.

use std::collections::VecDeque;

use throng_state::{Digest, StateHash};

use crate::turn::TurnInput;

const MAX_MEMORY: usize = 16 << 20;

#[derive(Debug)]
pub struct TurnLog {
    /// The tick of the oldest turn, and the hash of the state before it.
    first: u64,
    first_hash: StateHash,
    /// Only the newest can lack its digest, and only while it is being run.
    turns: VecDeque<(TurnInput, Option<Digest>)>,
    memory: usize,
    pub capacity: usize,
}

impl TurnLog {
    pub fn new(first: u64, first_hash: StateHash, capacity: usize) -> Self {
        Self { first, first_hash, turns: VecDeque::new(), memory: 0, capacity }
    }

    /// The tick of the next turn.
    pub fn end(&self) -> u64 {
        self.first + self.turns.len() as u64
    }

    /// Whether the log has every turn from this one on.
    pub fn reaches(&self, tick: u64) -> bool {
        (self.first..=self.end()).contains(&tick)
    }

    pub fn input(&self, tick: u64) -> Option<&TurnInput> {
        Some(&self.entry(tick)?.0)
    }

    /// The digest of the state after `tick` ticks.
    pub fn digest(&self, tick: u64) -> Option<&Digest> {
        self.entry(tick.checked_sub(1)?)?.1.as_ref()
    }

    pub fn hash(&self, tick: u64) -> Option<StateHash> {
        self.digest(tick).map(Digest::hash).or((tick == self.first).then_some(self.first_hash))
    }

    pub fn open(&mut self, input: TurnInput) {
        self.memory += input.memory();
        self.turns.push_back((input, None));
    }

    pub fn close(&mut self, digest: Digest) {
        self.turns.back_mut().expect("a turn is open").1 = Some(digest);
        while self.turns.len() > self.capacity || self.memory > MAX_MEMORY {
            let Some((input, Some(digest))) = self.turns.pop_front() else { break };
            self.memory -= input.memory();
            (self.first, self.first_hash) = (self.first + 1, digest.hash());
        }
    }

    fn entry(&self, tick: u64) -> Option<&(TurnInput, Option<Digest>)> {
        self.turns.get(usize::try_from(tick.checked_sub(self.first)?).ok()?)
    }
}
