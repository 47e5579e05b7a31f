//! What a match needs of a game.

use throng_state::{Difference, Digest, Snapshot, StateHash};

use crate::{Fingerprint, Order};

/// Why a game could not do what it was asked. It ends the session.
pub type GameError = Box<dyn std::error::Error + Send + Sync>;

/// A deterministic game: the same state and orders give the same state on every machine.
///
/// A guest's game is asked only for its fingerprint until its first [`restore`](Self::restore), so
/// it can start empty and take its map and rules from the host.
pub trait Game {
    /// A copy of all that decides the game's future.
    type State: State;

    /// What another machine must have in common with this one.
    fn fingerprint(&self) -> Fingerprint;

    /// Runs one tick with these orders, and hashes the result.
    ///
    /// An order's bytes are whatever its player sent. The game must check that they make sense, and
    /// that they command only what belongs to the order's team.
    fn step(&mut self, orders: &[Order]) -> Result<Digest, GameError>;

    /// The hash of the state as it is.
    fn hash(&mut self) -> Result<StateHash, GameError>;

    /// Copies the state. This is on the tick's thread, so leave slow work to [`State::pack`].
    fn capture(&mut self) -> Result<Self::State, GameError>;

    /// Replaces the state with the host's. This may take minutes, as another thread keeps the link open.
    fn restore(&mut self, state: Self::State) -> Result<(), GameError>;

    /// Whether the match ends here. Only the host's game is asked.
    fn is_over(&self) -> bool {
        false
    }
}

/// A state that can be sent to another machine. These methods do not run on the tick's thread.
pub trait State: Sized + Send + 'static {
    /// Its bytes, compressed.
    fn pack(&self) -> Result<Vec<u8>, GameError>;

    /// The state that [`pack`](Self::pack) turned into these bytes.
    fn unpack(bytes: &[u8]) -> Result<Self, GameError>;

    /// How it differs from another, for a [`Report`](crate::Report).
    fn differences(&self, _other: &Self) -> Vec<Difference> {
        Vec::new()
    }
}

impl State for Snapshot {
    fn pack(&self) -> Result<Vec<u8>, GameError> {
        // LZ4, which the file form uses, has no entropy coding. Deflate adds that, and saves a fifth of the bytes.
        Ok(miniz_oxide::deflate::compress_to_vec(&self.to_bytes()?, 1))
    }

    fn unpack(bytes: &[u8]) -> Result<Self, GameError> {
        let file = miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, Self::MAX_BYTES);
        Ok(Self::from_bytes(&file.map_err(|cause| cause.to_string())?)?)
    }

    fn differences(&self, other: &Self) -> Vec<Difference> {
        self.diff(other)
    }
}
