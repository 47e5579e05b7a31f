//! A game with no ECS, whose state is every order that it has carried out.

use throng_ecs::Encode;
use throng_net::{Digest, Fingerprint, Game, GameError, Order, State, StateHash};
use twox_hash::XxHash3_64;

#[derive(Clone, Debug, PartialEq, Encode)]
pub struct Entry {
    pub tick: u64,
    pub slot: u8,
    pub team: u8,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Encode)]
pub struct LogState {
    pub tick: u64,
    pub entries: Vec<Entry>,
    /// A running hash of the entries.
    pub sum: u64,
    /// What the tests corrupt. It stays wrong.
    pub gold: u64,
    /// It makes a snapshot take many datagrams.
    pub padding: Vec<u8>,
}

pub struct LogGame {
    pub state: LogState,
    pub fingerprint: Fingerprint,
    pub last_tick: u64,
    /// The next so many ticks go wrong.
    pub faults: u32,
    /// The states in which one did.
    pub corrupted: Vec<u64>,
    pub captures: u32,
}

impl LogGame {
    pub fn new() -> Self {
        let (state, fingerprint) = (LogState::default(), Fingerprint::new(1));
        Self {
            state,
            fingerprint,
            last_tick: u64::MAX,
            faults: 0,
            corrupted: Vec::new(),
            captures: 0,
        }
    }

    pub fn with_padding(bytes: u32) -> Self {
        let padding = (0..bytes).map(|at| (at % 251) as u8).collect();
        Self { state: LogState { padding, ..LogState::default() }, ..Self::new() }
    }

    fn digest(&self) -> Digest {
        let LogState { tick, sum, gold, .. } = self.state;
        let parts = [("tick", tick), ("entries", sum), ("gold", gold)];
        let hash = StateHash::from_bits(XxHash3_64::oneshot(&bytes_of(&[tick, sum, gold])));
        Digest::new(hash, parts.map(|(name, hash)| (name.to_owned(), hash)))
    }
}

fn bytes_of(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

impl Game for LogGame {
    type State = LogState;

    fn fingerprint(&self) -> Fingerprint {
        self.fingerprint.clone()
    }

    fn step(&mut self, orders: &[Order]) -> Result<Digest, GameError> {
        let state = &mut self.state;
        for order in orders {
            let (slot, team, bytes) = (order.slot(), order.team(), order.bytes().to_vec());
            let entry = Entry { tick: state.tick, slot, team, bytes };
            state.sum = state.sum.rotate_left(5) ^ XxHash3_64::oneshot(&bytes_of(&entry));
            state.entries.push(entry);
        }
        state.tick += 1;
        if self.faults > 0 {
            (self.faults, state.gold) = (self.faults - 1, state.gold + 1);
            self.corrupted.push(state.tick);
        }
        Ok(self.digest())
    }

    fn hash(&mut self) -> Result<StateHash, GameError> {
        Ok(self.digest().hash())
    }

    fn capture(&mut self) -> Result<LogState, GameError> {
        self.captures += 1;
        Ok(self.state.clone())
    }

    fn restore(&mut self, state: LogState) -> Result<(), GameError> {
        self.state = state;
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.state.tick >= self.last_tick
    }
}

impl State for LogState {
    fn pack(&self) -> Result<Vec<u8>, GameError> {
        Ok(bytes_of(self))
    }

    fn unpack(mut bytes: &[u8]) -> Result<Self, GameError> {
        Ok(Self::decode(&mut bytes).ok_or("this is not a state")?)
    }
}
