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
pub struct Books {
    pub tick: u64,
    pub entries: Vec<Entry>,
    /// A running hash of the entries.
    pub sum: u64,
    /// What the tests corrupt. It stays wrong.
    pub gold: u64,
    /// It makes a snapshot take many datagrams.
    pub ballast: Vec<u8>,
}

pub struct Ledger {
    pub books: Books,
    pub fingerprint: Fingerprint,
    pub last_tick: u64,
    /// The next so many ticks go wrong.
    pub faults: u32,
    /// The states in which one did.
    pub corrupted: Vec<u64>,
    pub captures: u32,
}

impl Ledger {
    pub fn new() -> Self {
        let (books, fingerprint) = (Books::default(), Fingerprint::new(1));
        Self {
            books,
            fingerprint,
            last_tick: u64::MAX,
            faults: 0,
            corrupted: Vec::new(),
            captures: 0,
        }
    }

    pub fn with_ballast(bytes: u32) -> Self {
        let ballast = (0..bytes).map(|at| (at % 251) as u8).collect();
        Self { books: Books { ballast, ..Books::default() }, ..Self::new() }
    }

    fn digest(&self) -> Digest {
        let Books { tick, sum, gold, .. } = self.books;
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

impl Game for Ledger {
    type State = Books;

    fn fingerprint(&self) -> Fingerprint {
        self.fingerprint.clone()
    }

    fn step(&mut self, orders: &[Order]) -> Result<Digest, GameError> {
        let books = &mut self.books;
        for order in orders {
            let (slot, team, bytes) = (order.slot(), order.team(), order.bytes().to_vec());
            let entry = Entry { tick: books.tick, slot, team, bytes };
            books.sum = books.sum.rotate_left(5) ^ XxHash3_64::oneshot(&bytes_of(&entry));
            books.entries.push(entry);
        }
        books.tick += 1;
        if self.faults > 0 {
            (self.faults, books.gold) = (self.faults - 1, books.gold + 1);
            self.corrupted.push(books.tick);
        }
        Ok(self.digest())
    }

    fn hash(&mut self) -> Result<StateHash, GameError> {
        Ok(self.digest().hash())
    }

    fn capture(&mut self) -> Result<Books, GameError> {
        self.captures += 1;
        Ok(self.books.clone())
    }

    fn restore(&mut self, books: Books) -> Result<(), GameError> {
        self.books = books;
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.books.tick >= self.last_tick
    }
}

impl State for Books {
    fn pack(&self) -> Result<Vec<u8>, GameError> {
        Ok(bytes_of(self))
    }

    fn unpack(mut bytes: &[u8]) -> Result<Self, GameError> {
        Ok(Self::decode(&mut bytes).ok_or("these are not books")?)
    }
}
