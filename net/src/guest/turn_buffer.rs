//! The turns that a guest holds: each stays until it has been run and its hash has been confirmed.

use std::collections::VecDeque;

use throng_state::{Digest, StateHash};

use crate::Event;
use crate::turn::{TurnInput, TurnReporter};
use crate::wire::Malformed;

/// A correct host comes nowhere near this limit, as a guest that is far behind skips ahead.
const MAX_MEMORY: usize = 256 << 20;

#[derive(Debug, Default)]
pub struct TurnBuffer {
    /// The tick of the oldest turn.
    first: u64,
    turns: VecDeque<BufferedTurn>,
    memory: usize,
    reporter: TurnReporter,
}

#[derive(Debug)]
struct BufferedTurn {
    input: TurnInput,
    /// The hash after the turn on the host, and the digest on this machine.
    theirs: Option<StateHash>,
    ours: Option<Digest>,
}

impl BufferedTurn {
    fn memory(&self) -> usize {
        size_of::<Self>() + self.input.memory()
    }
}

impl TurnBuffer {
    /// The tick of the next turn to come.
    pub fn end(&self) -> u64 {
        self.first + self.turns.len() as u64
    }

    /// The first turn whose input or hash has not arrived.
    pub fn first_incomplete(&self) -> u64 {
        self.end() - u64::from(self.turns.back().is_some_and(|turn| turn.theirs.is_none()))
    }

    pub fn is_confirmed(&self) -> bool {
        self.turns.is_empty()
    }

    pub fn input(&self, tick: u64) -> Option<&TurnInput> {
        Some(&self.turns.get(tick.checked_sub(self.first)? as usize)?.input)
    }

    pub fn add_turn(&mut self, tick: u64, input: TurnInput) -> Result<(), Malformed> {
        if tick != self.first_incomplete() || self.memory > MAX_MEMORY {
            return Err(Malformed);
        }
        // After a reconnection, a turn whose hash had not come is sent again.
        if tick == self.end() {
            let turn = BufferedTurn { input, theirs: None, ours: None };
            self.memory += turn.memory();
            self.turns.push_back(turn);
        }
        Ok(())
    }

    pub fn add_hash(&mut self, tick: u64, hash: u64, to: &mut Vec<Event>) -> Result<(), Malformed> {
        let is_next = tick == self.first_incomplete();
        let turn = self.turns.back_mut().filter(|it| is_next && it.theirs.is_none());
        let (turn, hash) = (turn.ok_or(Malformed)?, StateHash::from_bits(hash));
        turn.theirs = Some(hash);
        self.reporter.report(tick, &turn.input, hash, to);
        Ok(())
    }

    pub fn add_own(&mut self, tick: u64, digest: Digest) {
        self.turns[(tick - self.first) as usize].ours = Some(digest);
    }

    /// Drops the turns whose hashes agree. At the first that does not, returns the tick after it and our digest.
    pub fn confirm(&mut self) -> Option<(u64, Digest)> {
        while let Some(BufferedTurn { theirs: Some(theirs), ours: Some(ours), .. }) =
            self.turns.front()
        {
            if ours.hash() != *theirs {
                return Some((self.first + 1, ours.clone()));
            }
            self.forget_oldest();
        }
        None
    }

    /// Drops the turns before a tick, and this machine's digests of the others.
    pub fn rewind(&mut self, tick: u64) {
        while self.first < tick && !self.turns.is_empty() {
            self.forget_oldest();
        }
        self.turns.iter_mut().for_each(|turn| turn.ours = None);
    }

    /// Forgets every turn. The next to come is that of this tick.
    pub fn restart(&mut self, tick: u64) {
        (self.first, self.turns, self.memory) = (tick, VecDeque::new(), 0);
    }

    fn forget_oldest(&mut self) {
        self.memory -= self.turns.pop_front().map_or(0, |turn| turn.memory());
        self.first += 1;
    }
}
