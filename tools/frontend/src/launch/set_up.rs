//! The hook through which a game adds its own rules.

use std::fmt;
use std::sync::Arc;

use throng_battle::{Battle, Simd};
use throng_state::{Migration, Snapshot, SnapshotError};

/// A game's changes to each battle, whether it is new, loaded, replayed or joined. Clones are cheap.
#[derive(Clone)]
pub struct SetUp(Arc<dyn Fn(&mut Battle) + Send + Sync>);

impl SetUp {
    /// Wraps the function that a game gives to `throng::main`.
    pub fn new(set_up: impl Fn(&mut Battle) + Send + Sync + 'static) -> Self {
        Self(Arc::new(set_up))
    }

    /// This set-up, and then one more step.
    #[must_use]
    pub fn then(&self, step: impl Fn(&mut Battle) + Send + Sync + 'static) -> Self {
        let first = self.clone();
        Self::new(move |battle| {
            first.apply(battle);
            step(battle);
        })
    }

    /// Calls [`Battle::resume`] with this set-up.
    pub fn resume(
        &self,
        snapshot: Snapshot,
        simd: Simd,
    ) -> Result<(Battle, Vec<Migration>), SnapshotError> {
        Battle::resume(snapshot, simd, &*self.0)
    }

    pub(super) fn apply(&self, battle: &mut Battle) {
        self.0(battle);
    }
}

impl fmt::Debug for SetUp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("SetUp")
    }
}
